"""What pandas makes of a few equal values.

The dtype of its result, and whether that keeps `attrs`, depend on the method, the dtypes, any
gaps, the order of the keys and pandas' version. Asking it once is shorter than a table, and cannot
go out of date.
"""

import math
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._accessor.stand_in import itself
from ..._api.axes.describe import describe
from ..._compat.arguments import require_statistic
from ..._core.dtypes import FLOAT64
from ..._core.faults import NoKernel
from ..._core.table.statistics import STATISTICS
from ..._operands.containers.frames import column_like, numpy_dtype
from .._columns.blocks import Block, whole
from .._columns.results import flat, typed
from .._columns.storage import Data, dtypes_of, gives_python_scalars

ROWS = 4  # the fewest that have a kurtosis
NUMBERS = np.floating, np.integer, np.bool


class Precedent(NamedTuple):
    dtype: Any
    keeps_attrs: bool
    value: Any

    def finished(self, result: Data, source: Data) -> Data:
        return result.__finalize__(source) if self.keeps_attrs else result


class TwoGroups(NamedTuple):
    """Of a frame, or of its first column."""

    ndim: int = 2
    is_sorted: bool = False
    lacks_a_key: bool = False  # in the second row

    def __call__(self, frame: Data) -> Any:
        keys = np.arange(len(frame)) % 2
        keys = np.sort(keys) if self.is_sorted else keys
        keys = np.where(np.arange(len(frame)) == 1, np.nan, keys) if self.lacks_a_key else keys
        return (frame if self.ndim == 2 else frame[0]).groupby(keys)


class Uneven(NamedTuple):
    """What `via` makes of floats whose statistics their own dtype cannot hold closely."""

    via: Any

    def __call__(self, frame: Data) -> Any:
        scale = 1 if frame[0].dtype == np.float16 else 2**20
        factors = scale * (np.arange(len(frame)) ** 3 * 2 + 1 / 3)
        return self.via(frame.mul(factors, axis=0).astype(frame.dtypes))


def first_column(frame: Data) -> Data:
    return frame[0]


def rolled(frame: Data) -> Any:
    return frame.rolling(ROWS)


def precedent(name: str, block: Block, via: Any = itself, **options: Any) -> Precedent:
    """For the method of what `via` makes of a frame. It looks for gaps only if they matter."""
    full, gappy = with_and_without_gaps(name, block.dtypes, via, **options)
    found = gappy if gappy and block.has_gaps() else full
    own = block.dtypes[0]  # equal dtypes can have the time zones of different libraries
    return found._replace(dtype=own) if own.kind == "M" and own == found.dtype else found


@lru_cache(1024)
def with_and_without_gaps(
    name: str, dtypes: tuple[Any, ...], via: Any, **options: Any
) -> tuple[Precedent, Precedent | None]:
    """The one without, and then the one with if its dtype differs."""
    full, gappy = (ask(name, dtypes, via, gap, **options) for gap in (False, True))
    return full, gappy if gappy.dtype != full.dtype else None


def of_floats(name: str, via: Any = itself, **options: Any) -> Precedent:
    """For what does not depend on the dtype."""
    return ask(name, (FLOAT64,), via, False, **options)


def like_pandas(value: Any, name: str, dtypes: tuple[Any, ...], ndim: int, skipna: bool) -> Any:
    """A single result. Some of pandas' are Python's numbers, and more are if it has bottleneck."""
    if type(value) is np.timedelta64:
        return value if isinstance(dtypes[0], np.dtype) else pd.Timedelta(value)
    if not isinstance(value, NUMBERS):
        return value
    is_python = gives_python_number(name, dtypes, ndim, skipna, math.isnan(value))
    return value.item() if is_python or gives_python_scalars() else value


@lru_cache(1024)
def gives_python_number(
    name: str, dtypes: tuple[Any, ...], ndim: int, skipna: bool, is_nan: bool
) -> bool:
    if not hasattr(pd.DataFrame, name):
        return False
    frame = samples(dtypes, is_nan)
    frame = frame.iloc[:1] if is_nan and skipna else frame
    options: dict[str, Any] = {} if skipna else {"skipna": False}
    call = getattr(frame[0], name) if ndim == 1 else partial(getattr(frame, name), axis=None)
    return type(call(**options)) in (bool, int, float)


@cache
def takes_both_axes(name: str) -> bool:
    """Whether axis=None means that."""
    method = getattr(pd.DataFrame(np.ones((ROWS, 1))), name, None)
    return method is None or np.ndim(method(axis=None)) == 0


@lru_cache(1024)
def ask(name: str, dtypes: tuple[Any, ...], via: Any, gap: bool, **options: Any) -> Precedent:
    frame = samples(dtypes, gap)
    frame.attrs = {"kept": True}
    if (call := getattr(via(frame), name, None)) is None:
        return Precedent(own_dtype(name, whole(frame)), True, None)
    try:
        result = call(**options)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise NoKernel(f"pandas refuses these dtypes or options: {error}") from None
    return Precedent(dtypes_of(result)[0], bool(result.attrs), result.to_numpy().flat[-1])


@lru_cache(1024)
def of_corrwith(pairs: tuple[tuple[Any, Any], ...], axis: int) -> Precedent:
    """For two frames whose columns meet in these pairs of dtypes. The attrs are the second's."""
    left, right = (samples(dtypes, False) for dtypes in zip(*pairs, strict=True))
    right.attrs = {"kept": True}
    try:
        result = left.corrwith(right, axis)
    except (TypeError, ValueError, NotImplementedError, ZeroDivisionError) as error:
        raise NoKernel(f"pandas refuses these dtypes: {error}") from None
    return Precedent(result.dtype, bool(result.attrs), None)


def own_dtype(name: Any, block: Block) -> Any:
    """For a statistic that pandas lacks: that of `describe`, and nullable if the values are."""
    require_statistic(STATISTICS[name], block.numbers.dtype)
    found = np.asarray(describe(block.masked(), 0, stats=name, skipna=True)[0])
    for dtype in block.dtypes:
        if not isinstance(dtype, np.dtype):
            return column_like(dtype, found, found != found).dtype
    return found.dtype


def samples(dtypes: tuple[Any, ...], gap: bool) -> Data:
    return pd.DataFrame({place: sample(dtype, gap) for place, dtype in enumerate(dtypes)})


def sample(dtype: Any, gap: bool) -> Any:
    ones = np.ones((2 * ROWS + 1, 1), numpy_dtype(dtype, None))
    column = pd.Series(flat(typed(ones, dtype)[0]))
    if gap and (dtype.kind in "fmM" or not isinstance(dtype, np.dtype)):
        column.iloc[0] = None
    return column
