"""The k best values along an axis. Those of a long line are among the best of its pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._core.domains import Axes
from ..._core.dtypes import FLOAT64, INDEX, Array, DType, is_long, native
from ..._core.line import LineKernel
from ..._core.operand import BARE_FIELDS, Operand
from ..arrays import moved
from ..prepared import prepared
from .axes import Selecting, select_into

PIECE = 2**14  # values, which stay in the cache
SHARE = 16  # a piece has at least so many times k values
FEW_PIECES = 4  # are not worth cutting


class Shortlisting(NamedTuple):
    """The step that gives a Shortlist along one axis."""

    k: int
    largest: bool

    def selecting(self, values: DType) -> Selecting:
        """Its outputs have a dtype that holds both the values and their places."""
        kernel = LineKernel("top_k", options=(self.largest,), skipna=True, width=2 * self.k + 1)
        return Selecting(kernel, native(values) if is_long(values) else FLOAT64)


class Shortlist(NamedTuple):
    """Along the last axis, best first. The gaps come last, and their values are NaN or 0."""

    values: Array
    places: Array
    present: Array

    @classmethod
    def of(cls, outputs: Array, dtype: DType) -> "Shortlist":
        """From those of the kernel, along the last axis."""
        k = outputs.shape[-1] // 2
        values, places, counts = outputs[..., :k], outputs[..., k:-1], outputs[..., -1:]
        present = np.ones(values.shape, bool)
        if np.count_nonzero(counts < k):
            present = np.arange(k, dtype=counts.dtype) < counts
            values = values if dtype.kind == "f" else np.where(present, values, 0)
        return cls(values.astype(dtype), places.astype(INDEX), present)


def shortlist(step: Shortlisting, operand: Operand, domain: Axes) -> Shortlist:
    """It has fewer than k if the axis does."""
    arrays = [moved(each, domain.axis, -1) for each in operand.whole_arrays()]
    *kept, length = arrays[0].shape
    piece = max(PIECE, SHARE * step.k)
    if length < FEW_PIECES * piece or 0 in kept:
        return of_lines(step, operand.with_arrays(arrays))
    cut = length - length % piece
    pieces = (each[..., :cut].reshape(*kept, -1, piece) for each in arrays)
    most = of_lines(step, operand.with_arrays(pieces))
    rest = of_lines(step, operand.with_arrays(each[..., cut:] for each in arrays))
    most.places[...] += np.arange(0, cut, piece)[:, None]
    rest.places[...] += cut
    return best_of(step, [Shortlist(*(each.reshape(*kept, -1) for each in most)), rest])


def of_lines(step: Shortlisting, operand: Operand) -> Shortlist:
    outputs = outputs_of(step, operand[:BARE_FIELDS])
    return Shortlist.of(outputs, native(operand.values.dtype))


@prepared
def outputs_of(step: Shortlisting, fields: tuple[Any, ...]) -> Array:
    values = (operand := Operand(*fields)).values
    kernel, dtype, _ = step._replace(k=min(step.k, values.shape[-1])).selecting(values.dtype)
    outputs = np.empty_like(values, dtype, subok=False, shape=(*values.shape[:-1], kernel.outputs))
    select_into(kernel, operand, (values.ndim - 1,), moved(outputs, -1, 0))
    return outputs


def best_of(step: Shortlisting, lists: Sequence[Shortlist]) -> Shortlist:
    """Of the lists of consecutive pieces."""
    values, places, present = (np.concatenate(each, -1) for each in zip(*lists, strict=True))
    best = shortlist(step, Operand(values, None if present.all() else present), Axes(-1))
    return best._replace(places=np.take_along_axis(places, best.places, -1))
