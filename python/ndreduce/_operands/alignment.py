"""Which axes of several arguments meet, and the check that their names and labels agree."""

import math
import sys
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.lazy import UNKNOWN_CHUNKS, is_traced
from .axes import refuse_dimension
from .broadcasting import Shape, broadcast_shapes
from .containers.adapter import is_list
from .containers.hosts import is_pandas, is_xarray

Places = tuple[int, ...]
WAYS_OUT = (
    "this function pairs values by position. Use the accessor .nr, which aligns by label, "
    "or .to_numpy(), which drops the labels"
)


class Labels(NamedTuple):
    """What a container says of one of its axes."""

    length: int
    name: Any = None
    values: Any = None  # an Index of pandas'
    mixed: bool = False  # the items of a list disagree along it


Seen: TypeAlias = Mapping[tuple[int, bool], Labels]  # by the axes that they lie along


def labels_of(a: Any) -> list[Labels]:
    """One for each axis; or none, unless it is of pandas or xarray, or a list of such objects."""
    if a is None or type(a) is np.ndarray:
        return []
    if is_list(a):
        items = filter(None, map(labels_of, a)) if a and labels_of(a[0]) else ()
        inner = [reduce(joined, each) for each in zip(*items, strict=False)]
        return [Labels(len(a)), *inner] if inner else []
    if is_pandas(a):
        return [Labels(len(index), index.name, index) for index in a.axes]
    if not (is_xarray(a) or isinstance(a, getattr(sys.modules.get("xarray"), "Variable", ()))):
        return []
    coords = a.coords.variables if is_xarray(a) else {}
    indexes = {dim: each.to_index() for dim, each in coords.items() if each.dims == (dim,)}
    return [Labels(n, dim, indexes.get(dim)) for dim, n in zip(a.dims, a.shape, strict=True)]


def disagreement(first: Labels, second: Labels) -> str | None:
    if first.name is not None and second.name is not None and first.name != second.name:
        return f"the axis {first.name!r} meets the axis {second.name!r}"
    if first.values is None or second.values is None:
        return None
    same = not (first.mixed or second.mixed) and first.values.equals(second.values)
    return None if same else "two axes that meet have different labels"


def joined(first: Labels, second: Labels) -> Labels:
    """All that the two say of one axis."""
    name = second.name if first.name is None else first.name
    values = second.values if first.values is None else first.values
    mixed = first.mixed or second.mixed or disagreement(first, second) is not None
    return Labels(first.length, name, values, mixed)


def places_of(shapes: Sequence[Shape], axis: Any) -> list[Places]:
    """The axes of the whole that arrays of these shapes lie along, counted back from the end.

    One with just the shape of the reduced axes lies along those, as in numpy.average. Any other
    broadcasts.
    """
    ndim, places = max(map(len, shapes)), [tuple(range(-len(shape), 0)) for shape in shapes]
    if axis is None or all(len(shape) in (0, ndim) for shape in shapes):
        return places
    axes = tuple(each - ndim for each in normalize_axis_tuple(axis, ndim))
    whole = broadcast_shapes([shape for shape in shapes if len(shape) == ndim])
    reduced = repr(tuple(whole[each] for each in axes))  # Dask's unknown lengths are NaN
    return [
        axes if len(shape) < ndim and repr(shape) == reduced else own
        for shape, own in zip(shapes, places, strict=True)
    ]


def laid_along(axes: Places, array: Any) -> Any:
    """A view that broadcasts with its axes at those places, which count back from the end."""
    every = range(min(axes, default=0), 0)
    if axes == tuple(every):
        return array
    if is_traced(array):
        shape = tuple(array.shape[axes.index(axis)] if axis in axes else 1 for axis in every)
        return array._view(partial(laid_along, axes), shape)
    ordered = array.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return ordered[tuple(slice(None) if axis in axes else None for axis in every)]


def along_axes(weights: Any, shape: Shape, axes: Places | None) -> Any:
    """The weights of NumPy's own functions, which have the shape of the values or of the axes."""
    if repr(weights.shape) == repr(shape):
        return weights
    own = shape if axes is None or weights.ndim != len(axes) else [shape[i] for i in axes]
    if math.isnan(sum(own) + weights.size):
        raise ValueError(UNKNOWN_CHUNKS)
    if axes is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(
            "Shape of weights must be consistent with shape of a along specified axis."
        )
    return laid_along(tuple(axis - len(shape) for axis in axes), weights)


def meet(seen: Seen, labels: Sequence[Labels], places: Places | None = None) -> Seen:
    """Adds an argument's labels to those of the others, or raises ValueError if they disagree.

    By default its axes broadcast.
    """
    seen = dict(seen)
    for place, new in zip(places or range(-len(labels), 0), labels, strict=False):
        key = place, new.length == 1  # one value is repeated along an axis, whatever its label is
        old = seen.get(key)
        if old is not None and (reason := disagreement(old, new)):
            raise ValueError(f"{reason}, and {WAYS_OUT}")
        seen[key] = new if old is None else joined(old, new)
    return seen


def check_labels(arguments: Sequence[Any], axis: Any = None) -> None:
    """For arguments that have not been converted, and may yet go to NumPy."""
    labelled = [*filter(None, map(labels_of, arguments))]
    if len(labelled) > 1:
        seen: Seen = {}
        shapes = [tuple(x.length for x in each) for each in labelled]
        for labels, own in zip(labelled, places_of(shapes, axis), strict=True):
            seen = meet(seen, labels, own)


def check_axis_of(a: Any, axis: Any) -> None:
    """It must not be a name. Nor may it leave an axis along which a list's items disagree."""
    refuse_dimension(axis)
    if axis is not None and is_list(a) and (labels := labels_of(a)):
        axes = normalize_axis_tuple(axis, len(labels))
        if any(each.mixed for number, each in enumerate(labels) if number not in axes):
            raise ValueError(f"the items of the list have different labels, and {WAYS_OUT}")
