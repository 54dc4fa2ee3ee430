"""Every method of pandas' accessor, against pandas."""

import importlib.util
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import ndreduce.pandas  # noqa: F401

from .trials import Random, Trial, between, ordinary, pick

NUMPY = ("float64",) * 5 + ("float32", "float32", "int64", "int64", "int32", "uint8", "bool")
NULLABLE = "Float64", "Float64", "Float32", "Int64", "Int64", "Int16", "boolean"
ARROW = tuple(
    f"{name}[pyarrow]" for name in ("double", "double", "float", "int64", "int32", "bool")
)
HAS_ARROW = importlib.util.find_spec("pyarrow") is not None
FAMILIES = (NUMPY, NUMPY, NUMPY, NULLABLE, *[ARROW] * HAS_ARROW)
MOST_COLUMNS, MOST_PAIRED = 2000, 30
MOST_LOOPED = 300  # groups or rows, where pandas takes them one by one in Python

MOMENTS = "count()", "sum()", "mean()", "mean()", "var()", "std()", "sem()", "min()", "max()"
COMMON = *MOMENTS, "median()", "quantile(0.9)", "agg(['mean', 'std', 'max'])"
SHAPES = "skew()", "kurt()"
ENDS = "first()", "last()", "nunique()"
TRUTHS = "prod()", "any()", "all()", "idxmin()", "idxmax()"
RUNNING = "cumsum()", "cumprod()", "cummin()", "cummax()", "rank()", "ffill()", "bfill()"
EITHER_AXIS = *COMMON, *SHAPES, *TRUTHS, *RUNNING, "nunique()", "mode()", "interpolate()"
OF_BOTH = *EITHER_AXIS, "describe()", "fillna(0)"
OF_SERIES = *OF_BOTH, "nlargest(5)", "sort_values()", "corr(other)", "corr(other, 'spearman')"
OF_FRAMES = *OF_BOTH, "nsmallest(5, 0)", "sort_values(0)", "corrwith(other)", "fillna(fills)"
PAIRS = "cov()", "corr()"
OF_BINS = *COMMON, *ENDS, "prod()", "size()", "ohlc()", "transform('mean')"
NEIGHBOURS = "shift()", "diff()", "pct_change()", "head(2)", "tail(2)"
OF_GROUPS = *OF_BINS, *SHAPES, *TRUTHS, *RUNNING, *NEIGHBOURS, "cumcount()"
OF_WINDOWS = *COMMON, *SHAPES, *ENDS, "rank()"
OF_DECAYS = "mean()", "mean()", "var()", "std()"
KEYS: dict[str, Callable[[Any], Any]] = {
    "small integers": lambda codes: codes,
    "identifiers": lambda codes: codes * (2**40 + 1),
    "floats": lambda codes: codes / 4,
    "dates": lambda codes: pd.to_datetime(codes, unit="D"),
    "nullable integers": lambda codes: pd.array(codes, "Int64"),
    "categories": lambda codes: pd.Categorical(words(codes)),
    "strings": lambda codes: words(codes),
    "objects": lambda codes: words(codes).astype(object),
    **({"Arrow's integers": lambda codes: pd.array(codes, "int64[pyarrow]")} if HAS_ARROW else {}),
}


def words(codes: Any) -> Any:
    return pd.Index([f"key {i}" for i in range(codes.max() + 1)])[codes]


def column(random: Random, rows: int, dtype: str, gaps: float) -> Any:
    declared = pd.api.types.pandas_dtype(dtype)
    if isinstance(declared, np.dtype):
        return ordinary(random, rows, dtype, gaps)
    values = pd.Series(ordinary(random, rows, str(declared.numpy_dtype)), dtype=declared)
    return values.mask(random.random(rows) < gaps).array if gaps else values.array


def table(random: Random, size: int, widest: int) -> tuple[Any, str]:
    """A Series or a frame with a row for each second, and its description."""
    family, gaps = pick(random, FAMILIES), pick(random, (0, 0.1))
    width = between(random, 1, min(size // 5, widest)) if random.random() < 0.6 else 0
    rows, dtypes = size // max(width, 1), [pick(random, family)]
    if width > 1 and random.random() < 0.3:
        dtypes.append(pick(random, family if random.random() < 0.7 else NUMPY))
    index = pd.date_range("2020", periods=rows, freq="s")
    columns = {i: column(random, rows, dtypes[i % len(dtypes)], gaps) for i in range(width or 1)}
    data = pd.DataFrame(columns, index) if width else pd.Series(columns[0], index)
    return data, f"{' and '.join(dtypes)} {data.shape}{', gaps' * bool(gaps)}"


def keys(random: Random, data: Any, most: int) -> tuple[list[Any], str]:
    """One or two, with at most so many combinations."""
    count, chosen, told = pick(random, (1, 1, 1, 2)), [], []
    for _ in range(count):
        kind = pick(random, [*KEYS])
        size = between(random, 2, min(len(data) // 2, most) ** (1 / count))
        codes, is_sorted = random.integers(size, size=len(data)), random.random() < 0.25
        values = KEYS[kind](np.sort(codes) if is_sorted else codes)
        chosen.append(pd.Series(values, data.index, getattr(values, "dtype", None)))
        told.append(f"{size}{' sorted' * is_sorted} {kind}")
    return chosen, " and ".join(told)


def window(random: Random, rows: int) -> str:
    length = between(random, 2, rows / 2)
    opener = pick(random, [*[f"rolling({length})"] * 3, f"rolling('{length}s')", "expanding()"])
    if random.random() < 0.2:
        return f"ewm(span={length}).{pick(random, OF_DECAYS)}"
    return f"{opener}.{pick(random, OF_WINDOWS[: -2 if length * rows > 1e8 else None])}"


def whole(random: Random, data: Any) -> str:
    if data.ndim == 1:
        return pick(random, OF_SERIES)
    if random.random() < 0.75:
        return pick(random, OF_FRAMES)
    call = pick(random, EITHER_AXIS)
    if len(data) > MOST_LOOPED and call.startswith(("agg", "mode", "nunique", "interpolate")):
        return call
    return call[:-1] + ("axis=1)" if call.endswith("()") else ", axis=1)")


def draw(random: Random, size: int) -> Trial:
    kind = pick(random, ["whole"] * 6 + ["groups"] * 6 + ["window"] * 3 + ["bins", "pairs", "few"])
    data, inputs = table(random, size, MOST_PAIRED if kind in ("pairs", "few") else MOST_COLUMNS)
    rows, other = len(data), pd.Series(ordinary(random, len(data), "float64"), data.index)
    names = {"data": data, "other": other, "fills": dict.fromkeys(pd.DataFrame(data), 1)}
    bins = f"resample('{between(random, 2, rows)}s')"
    if kind in ("groups", "few"):
        names["keys"], told = keys(random, data, MOST_LOOPED if kind == "few" else rows)
        inputs += f", by {told}"
    if kind == "whole":
        call = whole(random, data)
    elif kind == "groups":
        call = f"groupby(keys).{pick(random, OF_GROUPS)}"
    elif kind == "window":
        call = window(random, rows)
    elif kind == "bins":
        call = f"{bins}.{pick(random, OF_BINS)}"
    elif kind == "pairs":
        opener = pick(random, ["", f"rolling({between(random, 2, rows / 2)}).", "ewm(span=9)."])
        partner = "other" if opener or data.ndim == 1 else ""
        call = f"{opener}{pick(random, ('cov', 'corr'))}({partner})"
    else:
        looped = "describe()", "nlargest(3)" if data.ndim == 1 else pick(random, PAIRS)
        inner = [*looped, f"{bins}.mean()", *[window(random, math.isqrt(rows) + 4)] * 4]
        call = f"groupby(keys).{pick(random, inner)}"
    return Trial(f"data.nr.{call}", f"data.{call}", names, inputs)
