"""The calls whose results are in tests/samples, as commit 0d372a8 pickled them."""

import numpy as np

import ndreduce as nr

ROWS = np.array([[1.0, 2.0, 4.0, 3.0, 2.0, 90.0], [5.0, 7.0, np.nan, 6.0, 9.0, 8.0]])
DAYS = np.array(["2001-01-31", "2001-02-01", "NaT", "2001-01-31", "2001-03-09", "2001"], "M8[D]")
LABELS = {
    "labels": ([7, -2, 7, 7, 40, -2], {}),
    "floats": ([0.5, np.nan, 0.5, 2.0, 2.0, -1.0], {}),
    "dates": (DAYS, {}),
    "map": ([[3, 3, 1, 1, 8, 8], [1, 1, 1, 3, 3, 3]], {}),
    "masked": (np.ma.masked_equal([4, 0, 4, 5, 0, 5], 0), {}),
    "text": (["b", "a", "b", "é", "a", "b"], {}),
    "objects": (np.array(["b", None, "b", "a", "a", None]), {}),
    "size": ([0, 3, -1, 3, 0, 1], {"size": 5}),
    "bins": ([0.0, 1.0, 2.5, 3.0, 9.0, 0.5], {"bins": [0, 1, 2, 3]}),
    "right": ([0.0, 1.0, 2.5, 3.0, 9.0, 0.5], {"bins": [0, 1, 2, 3], "right": True}),
    "months": (DAYS, {"bins": np.arange("2001-01", "2001-04", dtype="M8[M]")}),
}


def made():
    """What each file holds. To keep something more, add a file: these are never written again."""
    groups = {name: nr.groupby(labels, **options) for name, (labels, options) in LABELS.items()}
    stream = nr.Accumulator(1, skipna=True)
    stream.update(ROWS)
    return {
        "regressions": {
            "scalars": nr.regression(np.arange(6), ROWS[0]),
            "arrays": nr.regression(np.arange(6), ROWS, 1, skipna=True),
        },
        "clipped-stats": {
            "scalars": nr.sigma_clipped_stats(ROWS[0], sigma=2),
            "arrays": nr.sigma_clipped_stats(ROWS, sigma=2, axis=1),
        },
        "descriptions": {
            "scalars": nr.describe(ROWS[0]),
            "arrays": nr.describe(ROWS.astype("f4"), 1, stats=("p90", "argmax", "mad", "count")),
            "dates": nr.describe(DAYS, stats=("mean", "std"), skipna=True),
            "groups": groups["text"].describe(ROWS),
            "stream": stream.result(),
        },
        "groups": groups,
        "methods-of-groups": {
            name: getattr(groups["text"], name) for name in ("mean", "p90", "describe")
        },
    }
