"""Every function on arrays, against NumPy, and where it has none, SciPy, astropy or pandas."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import astropy.stats
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special, stats

from ..harness.cases import Array
from ..harness.kinds import KINDS, ORDINARY
from .trials import (
    FLOATS,
    LAYOUTS,
    REALS,
    Random,
    Trial,
    between,
    laid_out,
    ordinary,
    pick,
    shape_of,
)

NUMBERS = (*REALS, "complex64", "complex128")
MOST_SERIES = 1000  # of a matrix of pairs, and about the most of a frame


class Form(NamedTuple):
    """Our call and theirs, in these names:

    a, b        two arrays of one shape, and `weights` of that shape too
    axis        one axis, and `axes` None, one axis or several
    df, other   the lines of `a` and `b` along `axis`, as the columns of frames
    n           a count from 1 to the length of those lines, and `labels` one for each of their rows
    box         the small sides of a window, for each axis
    """

    ours: str
    theirs: str
    dtypes: tuple[str, ...] = REALS
    gaps: float = 0


def as_in(library: str, call: str, dtypes: tuple[str, ...] = REALS, gaps: float = 0) -> Form:
    return Form(f"nr.{call}", f"{library}.{call}", dtypes, gaps)


def with_nan_form(call: str, dtypes: tuple[str, ...] = REALS) -> list[Form]:
    gaps = 0 if call.startswith("arg") else 0.1  # NumPy refuses a slice of only NaN
    return [as_in("np", call, dtypes), as_in("np", f"nan{call}", dtypes, gaps)]


def by_pandas(ours: str, theirs: str) -> Form:
    return Form(f"nr.{ours}", f"df.{theirs}", (*FLOATS, "int32", "int64"), 0.1)


MOVING = ("sum", "mean", "var", "std", "min", "max", "median", "skew")
GROUPED = ("sum", "mean", "std", "min", "median", "first", "nunique")
# Functions that take several forms are drawn as often as the others.
FORMS: list[Form | list[Form]] = [
    *(x for f in ("sum", "mean", "var", "std") for x in with_nan_form(f"{f}(a, axes)", NUMBERS)),
    *(x for f in ("prod", "min", "max", "median") for x in with_nan_form(f"{f}(a, axes)")),
    *(x for f in ("argmin", "argmax", "cumsum", "cumprod") for x in with_nan_form(f"{f}(a, axis)")),
    *with_nan_form("quantile(a, 0.3, axes)"),
    *with_nan_form("percentile(a, [10, 50, 90], axes)"),
    *(as_in("np", f"{f}(a, axes)", NUMBERS) for f in ("any", "all", "count_nonzero")),
    as_in("np", "ptp(a, axes)"),
    [as_in("np", "average(a, axes)", NUMBERS), as_in("np", "average(a, axes, weights)")],
    [as_in("np", f"histogram(a, {bins})") for bins in ("n", "50, (0, 3)", "[0, 1, 2, 10, 100]")],
    as_in("np", "histogram2d(a.ravel(), b.ravel(), 20)"),
    as_in("np.linalg", "vector_norm(a, axis=axes)", NUMBERS),
    as_in("special", "logsumexp(a, axes)"),
    as_in("stats", "median_abs_deviation(a, axis)"),
    as_in("stats", "rankdata(a, axis=axis)"),
    as_in("astropy.stats", "sigma_clip(a, axis=axis)"),
    as_in("astropy.stats", "sigma_clipped_stats(a, axis=axes)"),
    *(as_in("ndimage", f"{f}_filter(a, box)") for f in ("median", "minimum", "maximum", "uniform")),
    as_in("ndimage", "percentile_filter(a, 20, box)"),
    Form("nr.cummin(a, axis)", "np.minimum.accumulate(a, axis)"),
    Form("nr.cummax(a, axis)", "np.maximum.accumulate(a, axis)"),
    Form("nr.top_k(a, min(n, 10), axis)", "best(a, min(n, 10), axis)"),
    Form("nr.describe(a, axes)", "a.mean(axes), a.std(axes), a.min(axes), a.max(axes)"),
    Form("nr.covariance(a, b, axes)", "(centered(a, axes) * centered(b, axes)).mean(axes)"),
    Form("nr.correlation(a, b, axis)", "stats.pearsonr(a, b, axis=axis)"),
    Form("nr.regression(a, b, axis)", "stats.linregress(a, b, axis=axis)"),
    Form("nr.covariance_matrix(series)", "np.cov(series, rowvar=False)"),
    Form("nr.correlation_matrix(series)", "np.corrcoef(series, rowvar=False)"),
    Form("nr.reduce_window(a, 'max', box, box)", "pooled(a, box)"),
    *(by_pandas(f"move_{f}(a, n, 1, axis)", f"rolling(n, 1).{f}()") for f in MOVING),
    by_pandas("move_kurtosis(a, n, 1, axis)", "rolling(n, 1).kurt()"),
    by_pandas("move_rank(a, n, 1, axis)", "rolling(n, 1).rank()"),
    by_pandas("move_quantile(a, n, 0.3, 1, axis)", "rolling(n, 1).quantile(0.3)"),
    *(by_pandas(f"move_arg{f}(a, n, 1, axis)", f"rolling(n, 1).{f}()") for f in ("min", "max")),
    *(
        by_pandas(f"move_{f}(a, b, n, 1, axis)", f"rolling(n, 1).{f}(other)")
        for f in ("cov", "corr")
    ),
    *(
        by_pandas(f"ewm_{f}(a, span=n, axis=axis)", f"ewm(span=n).{f}()")
        for f in ("mean", "var", "std")
    ),
    *(
        by_pandas(f"ewm_{f}(a, b, span=n, axis=axis)", f"ewm(span=n).{f}(other)")
        for f in ("cov", "corr")
    ),
    *(  # of floats, since pandas hands integers back without so much as a copy
        by_pandas(f"{f}(a, axis)", f"{f}()")._replace(dtypes=FLOATS)
        for f in ("ffill", "bfill", "interpolate")
    ),
    [
        by_pandas(f"rolling({window}).{f}(a, axis)", f"{theirs}.{f}()")
        for f in ("mean", "std", "max", "median")
        for window, theirs in (("n", "rolling(n)"), ("", "expanding()"))
    ],
    [
        by_pandas(f"groupby(labels).{f}(a, axis, skipna=True)", f"groupby(labels).{f}()")
        for f in GROUPED
    ],
    [
        by_pandas(f"groupby(labels).{f}(a, axis)", f"groupby(labels).{f}()")
        for f in ("cumsum", "cummax", "ffill")
    ],
]


def best(a: Array, k: int, axis: int) -> tuple[Array, Array]:
    places = np.argpartition(a, -k, axis).take(range(-k, 0), axis)
    places = np.take_along_axis(places, np.argsort(np.take_along_axis(a, places, axis), axis), axis)
    return np.take_along_axis(a, places, axis), places


def centered(a: Array, axes: Any) -> Any:
    return a - a.mean(axes, keepdims=True)


def pooled(a: Array, box: tuple[int, ...]) -> Any:
    boxes = sliding_window_view(a, box)[tuple(slice(None, None, side) for side in box)]
    return boxes.max(tuple(range(a.ndim, 2 * a.ndim)))


HELPERS = {
    **{"ndimage": ndimage, "special": special, "stats": stats, "astropy": astropy},
    **{"best": best, "centered": centered, "pooled": pooled},
}


def values_for(random: Random, form: Form, dtype: str, kind: str, count: int) -> Array:
    """They neither overflow a product nor let any or all stop early."""
    if form.ours.startswith(("nr.any", "nr.all")):
        return np.full(count, form.ours.startswith("nr.all"), dtype)
    values = ordinary(random, count, dtype, form.gaps)
    if "prod" in form.ours and values.dtype.kind == "f":
        values = 1 + (values - 1) / 10_000
    return KINDS[kind](values).astype(dtype)


def draw(random: Random, size: int) -> Trial:
    forms = pick(random, FORMS)
    form = pick(random, forms) if isinstance(forms, list) else forms
    dtype, layout = pick(random, form.dtypes), pick(random, LAYOUTS)
    shape = shape_of(random, size, pick(random, (1, 2, 2, 2, 3, 3, 4)))
    is_plain = np.dtype(dtype).kind != "f" or "nanarg" in form.ours or random.random() < 0.5
    kind = ORDINARY if is_plain else pick(random, [*KINDS])
    values = partial(values_for, random, form, dtype, kind)
    array = partial(laid_out, random, shape, layout, values)

    some = sorted(random.permutation(len(shape))[: random.integers(1, max(len(shape), 2))].tolist())
    axis = some[0]
    if "df" in form.theirs and size > MOST_SERIES * shape[axis]:  # pandas would take minutes
        axis = shape.index(max(shape))
    n = between(random, 1, shape[axis])
    options = {
        "axis": axis,
        "axes": None if random.random() < 0.2 else axis if len(some) == 1 else tuple(some),
        "n": n,
        "box": tuple(between(random, 1, min(side, 40 ** (1 / len(shape)))) for side in shape),
    }

    def lines(a: Array) -> Array:
        return np.moveaxis(a, axis, 0).reshape(shape[axis], -1).astype(dtype, copy=False)

    a = array()
    others: dict[str, Callable[[], Any]] = {
        "b": array,
        "weights": lambda: random.random(shape),
        "labels": lambda: random.integers(n, size=shape[axis]),
        "df": lambda: pd.DataFrame(lines(a)),
        "other": lambda: pd.DataFrame(lines(array())),
        "series": lambda: lines(a)[:, :MOST_SERIES],
    }
    used = compile(f"{form.ours}, {form.theirs}", "", "eval").co_names
    names = {name: make() for name, make in others.items() if name in used}
    shown = "".join(f"; {name} {value}" for name, value in options.items() if name in used)
    return Trial(
        form.ours,
        form.theirs,
        HELPERS | options | names | {"a": a},
        f"{dtype} {shape}; {layout}; {kind}{shown}",
    )
