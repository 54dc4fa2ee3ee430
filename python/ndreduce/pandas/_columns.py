"""From the columns of a Series or DataFrame to 2-D arrays, and from results back to columns."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from .._accessor.refusals import has_infinity
from .._api.axes.describe import describe
from .._core.domains import Axes, Domain
from .._core.dtypes import FLOAT64, Array
from .._core.faults import NoKernel
from .._core.masks import HIDING
from .._core.operand import Operand, Wrapping
from .._core.table.operation import Operation
from .._core.table.statistics import MEAN
from .._operands.containers.arrow import has_numpy_twin, is_arrow
from .._operands.containers.frames import NoNumbers, no_numbers, numpy_dtype
from .._operands.pipeline import compute
from .._ops.prepared import prepared
from .._ops.reduce.rows import may_be_wide
from ._storage import (
    FIRST,
    MASKED,
    Held,
    Placed,
    array_like,
    array_of,
    distinct_dtypes,
    end_to_end,
    frame_of,
    held,
    series_of,
    values_and_mask,
)
from ._storage import Data as Data
from ._storage import dtypes_of as dtypes_of

Part: TypeAlias = Any  # of a result: a 2-D ndarray of columns, or one column in an array of pandas'

AXES = {0: 0, "index": 0, "rows": 0, 1: 1, "columns": 1}
NOT_NULLABLE = np.dtype, pd.DatetimeTZDtype
AXIS_TYPES = int, str, np.integer
PLAIN = {*map(np.dtype, "?efd" + np.typecodes["AllInteger"])}  # which need no further look
AVERAGING, EVERYTHING = Operation((MEAN,)), Axes()


class Block(NamedTuple):
    numbers: Array  # with a column for each of pandas'
    hidden: Array | None  # where they are pd.NA, if any is
    dtypes: tuple[Any, ...]  # the distinct ones, as pandas has them

    @property
    def is_nullable(self) -> bool:
        return not all(isinstance(dtype, NOT_NULLABLE) for dtype in self.dtypes)

    @property
    def is_plainly_full(self) -> bool:
        """Whether its mask and dtype show that it has no gaps. Nullable floats have no NaN."""
        kinds = "biu" if isinstance(self.dtypes[0], np.dtype) or self.dtypes[1:] else "biuf"
        return self.hidden is None and self.numbers.dtype.kind in kinds

    def masked(self) -> Array:
        """For the public functions. A masked array takes longer to make than a small result."""
        return self.numbers if self.hidden is None else np.ma.MaskedArray(self.numbers, self.hidden)

    def doubles(self) -> Array:
        """What gives float64 results, with NaN for gaps. Integers with none keep their spread."""
        kind = self.numbers.dtype.kind
        if kind in "mM":
            raise NoKernel(f"no kernel takes {self.numbers.dtype} here")
        if self.hidden is not None:
            return np.where(self.hidden, np.float64("nan"), self.numbers)
        return np.asarray(self.numbers, FLOAT64 if kind == "f" else None)

    def has_gaps(self) -> bool:
        return self.hidden is not None or (not self.is_plainly_full and has_gaps(self.numbers))

    def column(self, place: int) -> "Block":
        hidden = None if self.hidden is None else any_or_none(self.hidden[:, place, None])
        return Block(self.numbers[:, place, None], hidden, self.dtypes)

    def one_by_one(self, result: Array) -> Iterator[tuple["Block", Array]]:
        """Each column, with its own column of a result."""
        return ((self.column(i), result[:, i, None]) for i in range(self.numbers.shape[1]))


@prepared
def computed(operation: Operation, numbers: Array, hidden: Array | None, domain: Domain) -> Any:
    """A result for each row of the operation, from the fields of a block that the domain fits."""
    if hidden is None:
        return compute(operation, Operand(numbers), domain)
    wrappings = (Wrapping(hidden=hidden),)
    return compute(operation, Operand(numbers, hidden.view(HIDING), wrappings=wrappings), domain)


def any_or_none(mask: Array | None) -> Array | None:
    return mask if mask is not None and np.count_nonzero(mask) else None


def axis_number(data: Data, axis: Any) -> int:
    if not isinstance(axis, AXIS_TYPES) or AXES.get(axis, 2) >= data.ndim:
        raise NoKernel(f"the axis is {axis!r}")
    return AXES[axis]


def only(data: Data, wanted: Callable[[Any], bool]) -> Data:
    """The columns whose dtype is wanted."""
    unwanted = {dtype for dtype in distinct_dtypes(data) if not wanted(dtype)}
    if unwanted and data.ndim == 1:
        raise NoKernel(f"the only column holds {data.dtype}")
    return data.iloc[:, [dtype not in unwanted for dtype in dtypes_of(data)]] if unwanted else data


def numbers(data: Data, numeric_only: bool) -> Data:
    return only(data, pd.api.types.is_numeric_dtype) if numeric_only else data


def require_plain(data: Data) -> None:
    if type(data) not in (pd.Series, pd.DataFrame):
        raise NoKernel(f"{type(data).__name__} has its own behaviour")


def require_values(data: Data) -> None:
    require_plain(data)
    if not (len(array_of(data)) if data.ndim == 1 else len(data.index) and len(data.columns)):
        raise NoKernel("there are no values")


def require_kernel(dtype: Any, data: Data, place: int) -> None:
    """For the dtype of the column at that place."""
    if has_own_rules(dtype):
        raise NoKernel(f"{dtype} has its own rules in pandas")
    try:
        numpy_dtype(dtype, None)
    except NoNumbers:
        raise no_numbers(dtype, data.name if data.ndim == 1 else data.columns[place]) from None


def has_own_rules(dtype: Any) -> bool:
    if is_arrow(dtype):
        return not has_numpy_twin(dtype) or dtype.numpy_dtype == np.float16
    return bool(dtype.kind == "c")


def block_of(data: Data, places: Array, arrays: Sequence[Held]) -> Block:
    """From the arrays that hold some columns of one dtype. It is a view if there is only one."""
    dtype = arrays[0].dtype
    if type(arrays[0]) is np.ndarray and dtype in PLAIN:
        array = end_to_end(arrays)
        return Block(array.T if array.ndim == 2 else array[:, None], None, (dtype,))
    if not isinstance(arrays[0], MASKED):
        require_kernel(dtype, data, places[0])
    values, mask = values_and_mask(end_to_end(arrays))
    mask = any_or_none(mask)
    if not isinstance(dtype, np.dtype) and dtype.kind == "f" and not is_finite(values, mask):
        raise NoKernel("a nullable column holds NaN or an infinity, and NaN is then not a gap")
    hidden = None if mask is None else mask.reshape(len(places), -1).T
    return Block(values.reshape(len(places), -1).T, hidden, (dtype,))


def whole(data: Data) -> Block:
    """All the columns, in the dtype to which they promote."""
    require_values(data)
    if data.ndim == 1:
        return block_of(data, FIRST, [array_of(data)])
    arrays, by_dtype = held(data), defaultdict(list)
    if len(arrays) == 1 and ascends(arrays[0][0]):
        return block_of(data, arrays[0][0], [arrays[0][1]])
    for places, array in sorted(arrays, key=lambda placed: placed[0][0]):
        by_dtype[array.dtype].append((places, array))
    own = [np.concatenate([places for places, _ in each]) for each in by_dtype.values()]
    blocks = [
        block_of(data, places, [array for _, array in each])
        for places, each in zip(own, by_dtype.values(), strict=True)
    ]
    return blocks[0] if len(own) == 1 and ascends(own[0]) else promoted(blocks, own)


def may_round(data: Data) -> bool:
    """Whether `whole` could round an integer. This is far quicker than to find which."""
    arrays = held(data)
    kinds = {array.dtype.kind for _, array in arrays}
    integers = (block_of(data, at, [array]) for at, array in arrays if array.dtype.kind in "iu")
    promotes = "f" in kinds or {"i", "u"} <= kinds
    return promotes and any(may_be_wide(block.numbers) for block in integers)


def ascends(places: Array) -> bool:
    return len(places) == 1 or not np.count_nonzero(places[:-1] > places[1:])


def promoted(blocks: Sequence[Block], places: Sequence[Array]) -> Block:
    """With each block's columns at its places."""
    dtypes = tuple(block.dtypes[0] for block in blocks)
    kinds = {dtype.kind for dtype in dtypes}
    is_plain = len(kinds) == 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes)
    if kinds & {"m", "M"} and len(dtypes) > 1 and not is_plain:
        raise NoKernel("there are dates or durations, and another dtype beside them")
    shape = len(blocks[0].numbers), sum(map(len, places))
    values = np.empty(shape, np.result_type(*(block.numbers.dtype for block in blocks)), "F")
    mask = None if all(x.hidden is None for x in blocks) else np.zeros(shape, bool, "F")
    for block, own in zip(blocks, places, strict=True):
        values[:, own] = block.numbers
        if mask is not None and block.hidden is not None:
            mask[:, own] = block.hidden
    return Block(values, mask, dtypes)


def is_finite(values: Array, mask: Array | None) -> bool:
    """Where they are not masked. Their mean is then finite too, since it never overflows."""
    (mean,) = computed(AVERAGING, values, mask, EVERYTHING)
    return math.isfinite(mean) or not len(values) or (mask is not None and bool(mask.all()))


def gaps(values: Array) -> Array:
    """Where they are masked, NaN or NaT."""
    plain = np.asarray(values)
    found: Array = np.isnan(plain) if plain.dtype.kind in "fmM" else np.zeros_like(plain, bool)
    return found if plain is values else found | np.ma.getmask(values)


def has_gaps(values: Array) -> bool:
    """Whether a plain array has NaN or NaT."""
    if values.dtype.kind != "f":
        return values.dtype.kind in "mM" and bool(np.isnat(values).any())
    return math.isnan(describe(values, stats="min").min)  # which needs no temporary


def finite(values: Array) -> Array:
    """With NaN for each infinity, for the methods in which pandas takes one for a gap."""
    return np.where(np.isinf(values), np.nan, values) if has_infinity(values) else values


def typed(result: Array, dtype: Any, hidden: Array | None = None) -> list[Part]:
    """Columns of that dtype, or as in pandas of a wider one if it cannot hold them.

    A result is missing where it is `hidden`, masked, NaN or NaT.
    """
    has_mask = not isinstance(dtype, np.dtype)
    if not has_mask and type(result) is np.ndarray and result.dtype == dtype and hidden is None:
        return [result]
    if dtype.kind == "O":
        raise NoKernel("the result holds objects")
    values, target = np.asarray(result), numpy_dtype(dtype, None)
    missing: Any = gaps(result) if has_mask else np.ma.getmask(result)
    missing = missing if hidden is None else missing | hidden
    cast = values.astype(target, copy=False)
    if cast is not values and target.kind in "biu":
        fits = ((cast == values) | missing).all(0)
        if has_mask and fits.any() and not fits.all():  # pandas takes these columns one by one
            columns = zip(values.T[..., None], missing.T[..., None], strict=True)
            return [typed(column, dtype, own)[0] for column, own in columns]
        cast = cast if fits.all() else values
    if has_mask:
        joined, rows = array_like(dtype, cast.ravel("F"), missing.ravel("F")), len(cast)
        if cast.shape[1] == 1:
            return [joined]
        return [joined[i * rows : (i + 1) * rows] for i in range(cast.shape[1])]
    if missing.any():
        cast = np.where(missing, np.array("NaT", target) if target.kind in "mM" else np.nan, cast)
    return [cast]


def assembled(
    parts: Sequence[Part], index: Any, like: Data, columns: Any = None, order: Array | None = None
) -> Data:
    """With the name of `like`, or by default its columns."""
    if like.ndim == 2:
        return framed(parts, index, like.columns if columns is None else columns, order)
    if is_bare(parts[0]):
        return series_of(flat(parts[0]), index.view(), like.name)
    return pd.Series(flat(parts[0]), index.view(), name=like.name, copy=False)


def is_bare(part: Part) -> bool:
    """Whether a result can hold it as it is. pandas may find another dtype for objects."""
    return part.dtype.kind != "O" if type(part) is np.ndarray else isinstance(part, ExtensionArray)


def framed(parts: Sequence[Part], index: Any, columns: Any, order: Array | None) -> Data:
    """`order` chooses among the parts' columns. Views of the labels keep a later renaming apart."""
    if not all(map(is_bare, parts)) or sum(map(width_of, parts)) != len(columns):
        return concatenated(parts, index, columns, order)
    places = np.arange(len(columns)) if order is None else order.argsort()
    return frame_of(placed_at(places, parts), index.view(), columns.view())


def width_of(part: Part) -> int:
    return part.shape[1] if part.ndim == 2 else 1


def placed_at(places: Array, parts: Sequence[Part]) -> list[Placed]:
    """As pandas holds them. The places are those of all their columns in turn."""
    arrays, stop = [], 0
    for part in parts:
        start, stop = stop, stop + width_of(part)
        if stop > start:
            arrays.append((places[start:stop], part.T if type(part) is np.ndarray else part))
    return arrays


def concatenated(parts: Sequence[Part], index: Any, columns: Any, order: Array | None) -> Data:
    """Likewise, where some parts are pandas' own results, or a column is chosen twice."""
    frames = []
    for are_columns, run in groupby(parts, lambda part: isinstance(part, ExtensionArray)):
        pieces = [*run]
        pieces = [dict(enumerate(pieces))] if are_columns else pieces  # one frame is quicker
        frames += [pd.DataFrame(piece, copy=False) for piece in pieces]
    frame = frames[0] if len(frames) == 1 else pd.concat(frames, axis=1)
    frame = frame if order is None else frame.take(order, axis=1)
    frame.index, frame.columns = index.view(), columns.view()
    return frame


def flat(part: Part) -> Any:
    return part.reshape(-1) if isinstance(part, np.ndarray) else part
