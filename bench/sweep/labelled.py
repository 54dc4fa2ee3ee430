"""Every method of xarray's accessor, against xarray with flox, numbagg and bottleneck.

numbagg has as many threads as we do. It compiles each function when that is first called, which is
not counted but takes much of a short sweep.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
import pandas as pd
import xarray as xr

import ndreduce.xarray

from .trials import LAYOUTS, REALS, Random, Trial, between, laid_out, ordinary, pick, shape_of

DIMS = ("time", "lat", "lon", "level")
MOST_VARIABLES = 100
MOST_TAPS = 2e8  # in all the windows, which xarray may read one by one

TOTALS = ("sum", "prod", "mean", "var", "std", "min", "max", "median", "count")
TRUTHS = ("any", "all")
GROUPS = (
    "groupby(labels)",
    "groupby('time.month')",
    "groupby(['time.year', 'time.season'])",
    "groupby(zones)",
    "groupby_bins(heights, 7)",
    "resample(time=period)",
)
OF_GROUPS = (*(f"{f}()" for f in (*TOTALS, *TRUTHS, "first", "last")), "quantile([0.1, 0.9])")

# What follows `data.nr.`, in kinds that are each drawn as often. The names are:
#
# dim       one dimension, and `dims` None, one or several
# n         a count from 1 to the length of `dim`, and `box` a small one for each of `dims`
# labels    `n` different ones along `dim`, and `heights` and `weights` numbers along it
# zones     labels along the last two dimensions
# other     a DataArray like the data, and `normal` one for each month
CALLS = [
    [f"{f}(dims)" for f in TOTALS],
    [f"{f}(dims)" for f in (*TOTALS, *TRUTHS)],
    ["quantile(0.3, dims)", "quantile([0.1, 0.5, 0.9], dims)", "rank(dim)"],
    [f"{kind}{f}(dim)" for kind in ("arg", "idx") for f in ("min", "max")],
    ["cumsum(dim)", "cumprod(dim)", *(f"cumulative(dim).{f}()" for f in TOTALS)],
    ["ffill(dim)", "bfill(dim)", "ffill(dim, limit=n)", "interpolate_na(dim)"],
    *([f"{groups}.{call}" for groups in GROUPS for call in OF_GROUPS],) * 3,
    [f"groupby(labels).{f}()" for f in ("cumsum", "cumprod")]
    + [f"groupby('time.month') {sign} normal" for sign in "->"],
    [f"rolling({{dim: n}}, {options}).{f}()" for f in TOTALS for options in ("1", "center=True")],
    [f"rolling(box, 1).{f}()" for f in TOTALS],
    [f"coarsen(box, {edge!r}).{f}()" for f in (*TOTALS, *TRUTHS) for edge in ("trim", "pad")],
    [
        f"rolling_exp({{dim: n}}).{call}"
        for call in ("mean()", "var()", "std()", "cov(other)", "corr(other)")
    ],
    [f"weighted(weights).{f}(dims)" for f in ("sum", "mean", "var", "std")]
    + ["weighted(weights).quantile([0.1, 0.9], dim)"],
    ["corr(other, dims)", "cov(other, dims)", "corr(other, dim, weights)", "polyfit(dim, 1)"],
]
FUNCTIONS = ("corr(", "cov(")  # of xarray, which take only DataArrays


def coordinates(sizes: dict[str, int]) -> dict[str, Any]:
    """The times span from some days to some decades."""
    step = "D" if sizes["time"] < 20_000 else "10min"
    times = pd.date_range("2001", periods=sizes["time"], freq=step)
    return {dim: np.arange(size) * 0.25 for dim, size in sizes.items()} | {"time": times}


def draw(random: Random, size: int) -> Trial:
    numba.set_num_threads(min(ndreduce.get_num_threads(), numba.config.NUMBA_NUM_THREADS))
    call = pick(random, pick(random, CALLS))
    is_array = call.startswith(FUNCTIONS) or random.random() < 0.6
    count = 1 if is_array else between(random, 1, min(MOST_VARIABLES, size / 10))
    dtype, layout, gaps = pick(random, REALS), pick(random, LAYOUTS), pick(random, (0, 0.1))
    shape = shape_of(random, size // count, pick(random, (1, 2, 2, 3, 3, 3, 4)))
    sizes = dict(zip(DIMS, shape, strict=False))
    coords = coordinates(sizes)

    def array() -> xr.DataArray:
        values = laid_out(random, shape, layout, partial(ordinary, random, dtype=dtype, gaps=gaps))
        return xr.DataArray(values, coords, [*sizes], attrs={"units": "K"})

    def along(dims: list[str], values: Any, name: str) -> xr.DataArray:
        own = {dim: coords[dim] for dim in dims}
        return xr.DataArray(values(size=[sizes[dim] for dim in dims]), own, dims, name)

    some = [DIMS[i] for i in random.permutation(len(shape))[: random.integers(1, len(shape) + 1)]]
    dim, n = some[0], between(random, 1, sizes[some[0]])
    window = sizes[dim] if "cumulative" in call else n if "rolling({" in call else 1
    if window * size > MOST_TAPS:
        return draw(random, size)
    options = {
        "dim": dim,
        "dims": None if random.random() < 0.2 else dim if len(some) == 1 else some,
        "n": n,
        "box": {each: between(random, 1, min(sizes[each], 30 ** (1 / len(some)))) for each in some},
        "period": pick(random, ("5D", "MS", "YS")),
    }
    data = array() if is_array else xr.Dataset({f"v{i}": array() for i in range(count)})
    others: dict[str, Callable[[], Any]] = {
        "labels": lambda: along([dim], partial(random.integers, n), "label"),
        "zones": lambda: along([*sizes][-2:], partial(random.integers, 12), "zone"),
        "heights": lambda: along([dim], random.random, "height"),
        "weights": lambda: along([dim], random.random, "weight"),
        "other": array,
        "normal": lambda: data.nr.groupby("time.month").mean(),
    }
    ours = f"data.nr.{call}"
    theirs = (
        f"xr.{call.replace('(', '(data, ', 1)}" if call.startswith(FUNCTIONS) else f"data.{call}"
    )
    used = compile(ours, "", "eval").co_names
    names = {name: make() for name, make in others.items() if name in used}
    shown = "".join(f"; {name} {value}" for name, value in options.items() if name in used)
    holder = "DataArray" if is_array else f"Dataset of {count}"
    return Trial(
        ours,
        theirs,
        options | names | {"xr": xr, "data": data},
        f"{holder}; {dtype} {shape}; {layout}; gaps {gaps}{shown}",
    )
