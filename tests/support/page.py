"""docs/reference/statistics.md, from what each cell does."""

from collections import defaultdict
from pathlib import Path

import ndreduce as nr

from .contract.cells import Cell, offered, works
from .contract.domains import DOMAINS
from .contract.kinds import KINDS
from .contract.operations import OPERATIONS

PAGE = Path(__file__).parents[2] / "docs/reference/statistics.md"
HOW_TO_WRITE = "cd tests && python -m support.page"
TEXT = """# Statistics

Most statistics can be computed in several ways: along axes, in groups, in windows and so on. Use
this page to find out whether the way that you need is offered, and whether it takes your input.

## Where each one is offered

Each row is a statistic, and each column is a way to compute it. A cell has the name of the function
to call, or "yes" if you ask for the statistic by name or as a method. An empty cell means that it
is not offered.

The columns are the [plain functions](api.md), [`describe`](topics/streams.md#describe),
[groups](topics/groups.md), the [`Accumulator`](topics/streams.md#accumulator),
[fused functions](topics/fuse.md), three kinds of [windows](topics/windows.md), and
[running totals and exponential windows](topics/scans.md).

{offers}

A star marks a function that also has a `nan` form, such as `nansum`. In `describe`, groups and
`rolling`, you ask for a percentile by a name from `"p0"` to `"p100"`, such as `"p2.5"`. The row
`inverted_cdf` is `quantile` with that method, which is the only one that takes weights, and the row
`spearman` is `correlation` with that method. The row `rank` is the rank of a window's newest value;
to rank all the values of a line or a group, use [`rankdata`](topics/lines.md#ranks).

## What is refused

As a rule, everything in the table above takes masked arrays, Dask arrays, a Series, a DataFrame, a
DataArray, and the quantities of astropy and pint. The values may be dates, durations, integers
beyond 2⁵³, complex numbers or bfloat16. You can give weights, and you can have gaps (NaN or NaT)
skipped. [Containers](containers.md) describes the results.

The table below lists the exceptions. Find your input in the first column, and the others say which
statistics refuse it, and where. In each case the call raises an error, or the function has no
parameter for it. "Its function" means the statistic's own function, such as `nr.sum`. If that has
no `weights` or `skipna`, try `describe`, which often does.

{refusals}

A histogram refuses integers beyond 2⁵³ only if its edges are also beyond 2⁵³.

`tests/contract/test_cells.py` checks every case on this page against plain NumPy, and
`{command}` writes the page.
"""
QUOTED = {
    name: f"`{name}`" for name in ("describe", "Accumulator", "fuse", "rolling", "reduce_window")
}
# How the page words a domain or a trait, if not by its name.
WORDS = {
    **QUOTED,
    "function": "its function",
    "moving": "moving windows",
    "running": "running statistics",
    "exponential": "exponential windows",
    "masked": "a mask",
    "astropy": "astropy's units",
    "pint": "pint's units",
    "wide integers": "integers beyond 2⁵³",
    "complex": "complex values",
    "gaps": "gaps to skip",
}


def worded(names, last="or"):
    *most, final = (WORDS.get(name, name) for name in names)
    return f"{', '.join(most)} {last} {final}" if most else final


def capitalised(text):
    return text if text.startswith(("astropy", "pint", "bfloat16")) else text[0].upper() + text[1:]


def table(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def offer(operation, domain):
    if operation.name not in offered(domain.name):
        return ""
    if domain.prefix is None:
        return "yes"
    function = operation.function_after(domain.prefix)
    return f"`{function}`" + "\\*" * hasattr(nr, f"nan{function}")


def offers():
    heads = ["Statistic", *(QUOTED.get(name, capitalised(name)) for name in DOMAINS)]
    rows = [[x.name, *(offer(x, each) for each in DOMAINS.values())] for x in OPERATIONS.values()]
    return table([heads, *rows])


def candidates(kind, domain):
    """The operations that work for every simpler kind."""
    names = offered(domain)
    return [x for x in names if all(works(Cell(x, domain, each)) for each in kind.simpler())]


def refused_by(kind):
    """Pairs of what and where, in few phrases. What a simpler kind refuses is not said again."""
    possible = {domain: candidates(kind, domain) for domain in DOMAINS}
    refused = {
        domain: [name for name in names if not works(Cell(name, domain, kind))]
        for domain, names in possible.items()
    }
    closed = [domain for domain in DOMAINS if refused[domain] == possible[domain] != []]
    places = defaultdict(list)
    for name in OPERATIONS:
        where = [domain for domain in DOMAINS if name in refused[domain] and domain not in closed]
        if where:
            anywhere = all(name in refused[x] for x in DOMAINS if name in possible[x])
            places["anywhere" if anywhere else worded(where, "and")].append(name)
    phrases = [("everything", worded(closed, "and"))] if closed else []
    return phrases + [(", ".join(names), where) for where, names in places.items()]


def refusals():
    """Kinds that differ in one trait and refuse the same share a row."""
    lasts, firsts = defaultdict(list), defaultdict(list)
    for kind in filter(None, KINDS):
        for phrase in refused_by(kind):
            lasts[phrase, kind[:-1]].append(kind[-1])
    for (phrase, others), last in lasts.items():
        firsts[phrase, others[1:], tuple(last), bool(others)].extend(others[:1])
    rows = []
    for (phrase, middle, last, _), first in firsts.items():
        parts = [worded(each) for each in (first, middle, last) if each]
        rows.append([capitalised(" with ".join(parts)), *phrase])
    return table([["Input", "Is refused by", "Where"], *rows])


def page():
    return TEXT.format(command=HOW_TO_WRITE, offers=offers(), refusals=refusals())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
