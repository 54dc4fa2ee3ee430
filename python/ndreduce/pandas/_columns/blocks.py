"""From the columns of a Series or DataFrame to 2-D arrays that the kernels can read."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._core.domains import Axes, Domain
from ..._core.dtypes import FLOAT64, Array
from ..._core.faults import NoKernel
from ..._core.masks import HIDING
from ..._core.operand import Operand, Wrapping
from ..._core.table.operation import Operation
from ..._core.table.statistics import MEAN
from ..._operands.containers.arrow import has_numpy_twin, is_arrow
from ..._operands.containers.frames import NoNumbers, no_numbers, numpy_dtype
from ..._operands.pipeline import compute
from ..._ops.prepared import prepared
from ..._ops.reduce.extremes import may_be_wide
from .gaps import has_gaps
from .selection import require_values
from .storage import (
    FIRST,
    MASKED,
    Data,
    Held,
    array_of,
    end_to_end,
    held,
    values_and_mask,
)

NOT_NULLABLE = np.dtype, pd.DatetimeTZDtype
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
