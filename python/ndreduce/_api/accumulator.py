"""Statistics of data that comes in batches."""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as arguments
from . import _engine, _stored
from ._describe import KNOWN, STATS, as_names, conclude, description, plan_description, with_count
from ._float_mode import in_default_mode
from ._lazy import refuse_lazy
from ._states import Halves, States, halves, merge, shape_of, squeezed
from ._types import FLOAT64, Axis, DType, native

STREAMED = tuple(name for name in KNOWN if not name.startswith("arg"))
NOTHING = np.empty(0, FLOAT64)


class Accumulator:
    """The statistics of `describe`, but for argmin and argmax, over batches along `axis`.

    The result is that of the batches joined together, as accurate as from one array. They must
    agree on the lengths of the other axes; their dtypes promote. An accumulator can be updated
    from several threads, and pickled.

    >>> total = nr.Accumulator(axis=0, stats=("count", "mean"))
    >>> total.update([[1.0, 10.0], [2.0, 20.0]])
    >>> total.update([[6.0, 60.0]])
    >>> total.result()
    Description(count=array([3, 3]), mean=array([ 3., 30.]))
    """

    __module__ = "ndreduce"  # pickles name the public place

    def __init__(
        self, axis: Axis = None, *, stats: Iterable[str] = STATS, skipna: bool = False
    ) -> None:
        if isinstance(axis, tuple):
            axis = tuple(arguments.as_integer("axis", item) for item in axis)
        elif axis is not None:
            axis = arguments.as_integer("axis", axis)
        self._axis: Axis = axis
        self._names = as_names(stats, STREAMED)
        self._skipna = bool(skipna)
        self._summary: Summary | None = None
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"Accumulator(axis={self._axis}, stats={self._names}, skipna={self._skipna})"

    def update(self, batch: ArrayLike) -> None:
        """Add a batch. One that does not fit raises ValueError, and changes nothing."""
        refuse_lazy(batch=batch)
        try:
            array, mask = arguments.as_values("an Accumulator", batch, True)
            steps = self._halves(native(array.dtype), masked=mask is not None)
        except TypeError as error:
            raise ValueError(f"the batch does not fit: {error}") from None
        axes = _engine.reduced_axes(self._axis, array.ndim)
        states = steps.summarise((array,) if mask is None else (array, mask), axes)
        known = None if self._axis is None else axes
        self._add(Summary(squeezed(states, axes), native(array.dtype), known, array.size > 0))

    def merge(self, other: "Accumulator") -> None:
        """Add all that another has seen. One that does not fit raises ValueError."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"can merge only an Accumulator, not {type(other).__name__}")
        summary = other._summary
        seen = summary or self._summary
        ndim = len(shape_of(seen.states) + seen.axes) if seen and seen.axes is not None else None
        if self._settings(ndim) != other._settings(ndim):
            raise ValueError(f"cannot merge {other!r} into {self!r}")
        if summary is not None:
            self._add(summary)

    @in_default_mode
    def result(self, ddof: float = 0, min_count: int = 0) -> Any:
        """The statistics so far, as `describe` gives them. Before any batch, they are scalars."""
        refuse_lazy(ddof=ddof, min_count=min_count)
        min_count = arguments.as_integer("min_count", min_count, least=0)
        summary = self._summary
        steps = self._halves(summary.dtype if summary else FLOAT64)
        states = summary.states if summary else squeezed(steps.summarise((NOTHING,), (0,)), (0,))
        results, faults = steps.project(states, arguments.as_ddof(ddof))
        return description(self._names, conclude(self._names, min_count, True, results, faults))

    def _halves(self, dtype: DType, masked: bool = False) -> Halves:
        names = with_count(self._names)
        return halves(plan_description(names, dtype, self._skipna, masked, wraps=False))

    def _settings(self, ndim: int | None) -> tuple[Any, ...]:
        axes: Any = self._axis
        if axes is not None and ndim is not None:
            axes = _engine.reduced_axes(axes, ndim)
        elif axes is not None:
            axes = set(axes) if isinstance(axes, tuple) else {axes}
        return axes, set(self._names), self._skipna

    def _add(self, new: Summary) -> None:
        with self._lock:
            self._summary = new if self._summary is None else joined(self._summary, new)

    def __getstate__(self) -> dict[str, Any]:
        return _stored.write(self._axis, self._names, self._skipna, self._summary)

    def __setstate__(self, stored: Any) -> None:
        with _stored.reading(stored):
            skipna = _stored.read_flag(stored, "skipna")
            Accumulator.__init__(self, stored["axis"], stats=stored["stats"], skipna=skipna)
            if stored["summary"] is not None:
                self._summary = self._read_summary(stored["summary"])

    def _read_summary(self, stored: dict[str, Any]) -> Summary:
        dtype = _stored.read_dtype(stored)
        states = _stored.read_states(stored, self._halves(dtype))
        kept, reduced = len(shape_of(states)), stored["reduced"]
        axes = None if self._axis is None else _engine.reduced_axes(self._axis, kept + reduced)
        if reduced != len(axes or ()) or (axes is None and kept):
            raise ValueError("the shape does not go with the axis")
        return Summary(states, dtype, axes, _stored.read_flag(stored, "filled"))


