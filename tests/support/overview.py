"""docs/statistics.md, from the table. To write it: python tests/support/overview.py"""

from pathlib import Path

import ndreduce as nr
from ndreduce._core.table.row import Dated, Walk
from ndreduce._core.table.statistics import ROWS

PAGE = Path(__file__).parents[2] / "docs/statistics.md"
OTHER_NAMES = {"norm": "vector_norm", "mad": "median_abs_deviation"}
YES = "yes"
TEXT = """# Statistics

Each statistic against each way to use it. `tests/support/overview.py` writes this page.

{table}

Quantiles go wherever the median does, but for `reduce_window`; `describe` and groups name them
`p0` to `p100`. Whatever has a function or is in `describe` also takes masks and Dask arrays.
[Pairs](pairs.md), [exponential windows](scans.md), `move_rank` and histograms have only their own
functions.

"Weights" is `weights=` in `describe`, groups and an `Accumulator`; `average` and `quantile` also
take it, as in NumPy. `logsumexp`, `vector_norm` and `median_abs_deviation` take `skipna=True`.
"""


def function(name):
    return f"`{name}`" if name in nr.__all__ else ""


def ways(row):
    described = Walk.DESCRIBE in row.walks
    dates = {None: "", Dated.TOTAL: "durations"}.get(row.dated, YES)
    return {
        "Statistic": row.name,
        "Function": function(OTHER_NAMES.get(row.name, row.name)),
        "`nan` form": YES * hasattr(nr, f"nan{row.name}"),
        "`describe`, groups": YES * described,
        "Weights": YES * (described and not row.line),
        "`Accumulator`": YES * (Walk.STREAMS in row.walks),
        "`fuse`": YES * (not row.line),
        "Moving": function(f"move_{row.name}"),
        "`reduce_window`": YES * (Walk.BOXES in row.walks),
        "Running": function(f"cum{row.name}"),
        "Dates": dates,
    }


def page():
    rows = [ways(row) for row in ROWS]
    lines = [[*rows[0]], ["---"] * len(rows[0]), *([*row.values()] for row in rows)]
    return TEXT.format(table="\n".join(f"| {' | '.join(line)} |" for line in lines))


if __name__ == "__main__":
    PAGE.write_text(page())
