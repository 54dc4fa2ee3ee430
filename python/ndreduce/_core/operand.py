"""What an operation works on: the same record from the container to the kernels."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .dtypes import Array, DType, for_loading, native
from .lazy import is_traced


class Wrapping(NamedTuple):
    """What was taken off a variable's values, and goes back on their results."""

    host: Any = None  # the Series, DataFrame or DataArray
    masker: Callable[[Any, Any], Any] | None = None  # makes a masked array, if they were in one
    hidden: Array | None = None  # its mask, if it has one for each value
    unit: Any = None
    narrow: DType | None = None  # ml_dtypes' bfloat16, in which results are to be


BARE = Wrapping()


class Signature(NamedTuple):
    """All that a plan knows of an operand: the dtypes of its arrays, and a few facts."""

    values: DType
    mask: DType | None = None
    partner: DType | None = None
    weights: DType | None = None
    wide: bool = True
    positive: bool = False
    unchecked: bool = False  # the weights are traced, so the plan must check them

    @property
    def common(self) -> DType:
        """The dtype to which the variables promote."""
        values = native(self.values)
        return values if self.partner is None else np.result_type(values, self.partner)


class Operand(NamedTuple):
    """The other arrays broadcast against the values. Any of them may be lazy or traced."""

    values: Array  # of a dtype that has kernels, or bfloat16, dates or durations
    mask: Array | None = None  # see masks.py
    partner: Array | None = None  # the second variable of a pair
    weights: Array | None = None
    extras: tuple[Array, ...] = ()  # what else a plan loads, such as an initial value
    wide: bool = True  # there may be integers that float64 cannot hold, which take a slower way
    positive: bool = False  # no weight is zero

    # The way back to the containers.
    wrappings: tuple[Wrapping, ...] = (BARE,)  # one for each variable
    weight_unit: Any = None
    labels: Mapping[Any, Any] = {}  # of the axes; see _operands/alignment.py

    @property
    def wrapping(self) -> Wrapping:
        return self.wrappings[0]

    @property
    def is_bare(self) -> bool:
        """Whether its variables came as plain arrays, so that nothing goes back on a result."""
        return self.wrappings[0] is self.wrappings[-1] is BARE

    @property
    def is_dated(self) -> bool:
        partner = self.partner
        return self.values.dtype.kind in "mM" or (
            partner is not None and partner.dtype.kind in "mM"
        )

    @property
    def variables(self) -> tuple[Array, ...]:
        return (self.values,) if self.partner is None else (self.values, self.partner)

    @property
    def signature(self) -> Signature:
        values, mask, partner, weights = self[:4]
        return Signature(
            for_loading(values.dtype),
            None if mask is None else mask.dtype,
            None if partner is None else native(partner.dtype),
            None if weights is None else native(weights.dtype),
            self.wide,
            self.positive,
            weights is not None and is_traced(weights),
        )

    def arrays(self) -> tuple[Array, ...]:
        """Those that are there, in the order in which every plan loads them."""
        if self.mask is self.partner is self.weights is None:
            return (self.values, *self.extras)
        return (*[each for each in self[:4] if each is not None], *self.extras)

    def whole_arrays(self) -> tuple[Array, ...]:
        """Likewise, as views that all have the shape of the values."""
        shape = self.values.shape
        return tuple([a if a.shape == shape else np.broadcast_to(a, shape) for a in self.arrays()])

    def with_arrays(self, arrays: Iterable[Any]) -> "Operand":
        """An operand of others in their places, such as chunks of them. It has no way back."""
        given = iter(arrays)
        values = next(given)
        mask, partner, weights = (None if each is None else next(given) for each in self[1:4])
        return Operand(values, mask, partner, weights, tuple(given), self.wide, self.positive)


BARE_FIELDS = Operand._fields.index("wrappings")  # those before the way back
