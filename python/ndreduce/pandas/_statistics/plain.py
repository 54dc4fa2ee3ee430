"""The short way for a statistic whose result needs nothing but pandas' dtype."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._accessor.stand_in import itself
from ..._core.domains import Axes
from ..._core.dtypes import Array, DType
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._operands.containers.arrow import is_arrow
from ..._ops.arrays import are_all
from .._columns.blocks import EVERYTHING, PLAIN, Block, computed
from .._columns.storage import gives_python_scalars
from .definitions import SHAPES, Options, name_of, operation_of
from .precedents import (
    gives_python_number,
    like_pandas,
    with_and_without_gaps,
)
from .slices import sources


class Plain(NamedTuple):
    """A statistic that is just the kernel's result in pandas' dtype, whatever the values are."""

    operation: Operation
    dtype: DType  # of pandas' result
    is_nullable: bool
    gives_python: bool  # numbers for a Series, as Arrow and bottleneck do

    def of_slices(self, block: Block, axis: int) -> Array:
        (result,) = computed(self.operation, block.numbers, None, Axes(axis))
        return result.astype(self.dtype, copy=False)  # type: ignore[no-any-return]

    def of_column(self, block: Block) -> Any:
        """As a Series gives it. None where a nullable array may have a rule of its own."""
        numbers, hidden, _ = block
        (value,) = computed(self.operation, numbers, hidden, EVERYTHING)
        if self.is_nullable:
            is_empty = hidden is not None and are_all(hidden)
            if is_empty or value != value or (not value and self.operation.rows[0].name in SHAPES):
                return None
        value = value if type(value) is self.dtype.type else self.dtype.type(value)
        if value != value:
            name, skipna = name_of(self.operation.rows[0]), self.operation.skipna
            return like_pandas(value, name, block.dtypes, 1, skipna)
        return value.item() if self.gives_python or gives_python_scalars() else value


@lru_cache(1024)
def plain_for(
    row: Statistic, dtypes: tuple[Any, ...], stored: DType, axis: int, options: Options
) -> Plain | None:
    is_nullable = not {*dtypes} <= PLAIN
    if stored not in PLAIN or row.locates or (is_nullable and not options.skipna):
        return None
    if options.min_count or sources((row,), stored, options, False) != (row,):
        return None
    model, gappy = with_and_without_gaps(name_of(row), dtypes, itself, axis=axis)
    operation = operation_of((row,), options, False)
    found = computed(operation, np.ones(1, stored), None, EVERYTHING)[0].dtype
    wanted = getattr(model.dtype, "numpy_dtype", model.dtype)
    counts_truths = stored.kind == "b" and wanted.kind == "u"  # as Arrow's totals of booleans do
    if gappy or not (found == wanted or found.kind == wanted.kind == "f" or counts_truths):
        return None
    is_python = gives_python_number(name_of(row), dtypes, 1, options.skipna, False)
    return Plain(operation, wanted, is_nullable, is_python or is_arrow(model.dtype))
