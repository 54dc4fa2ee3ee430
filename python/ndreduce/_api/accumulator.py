"""Statistics of data that comes in batches."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._core.dtypes import FLOAT64, Array, Axis, DType, for_loading, native
from .._core.locks import ProcessLock
from .._core.masks import mask_dtype
from .._core.row import Walk
from .._core.statistics import STATISTICS, offered
from .._core.values import ALONE, Planes
from .._inputs import arguments
from .._inputs.mixed_frames import is_down_the_rows, rounded_columns
from .._inputs.operands import Gathered, gather
from .._inputs.tags import tags_of
from .._inputs.wrapping import Wrapping
from .._run import stored as formats
from .._run.backlog import Backlog, capacity, new_backlog
from .._run.describing import conclude, inputs_of
from .._run.float_mode import in_default_mode
from .._run.lazy import refuse_lazy
from .._run.states import Halves, States, squeezed
from .._run.summaries import UNIT, Summary, check_fit, joined
from .description import STATS, Arrays, Names, as_names, description

STREAMED = offered(Walk.STREAMS)
NOTHING = np.empty(0, FLOAT64)
WITH_WEIGHTS = Planes(weights=FLOAT64)


class Accumulator:
    """The statistics of `describe`, but for argmin and argmax, over batches along `axis`.

    The result is that of the batches joined together, as accurate as from one array. They must
    agree on the lengths and any labels of the other axes, and on any unit; their dtypes promote.
    An accumulator can be updated from several threads, and pickled.

    >>> total = nr.Accumulator(axis=0, stats=("count", "mean"))
    >>> total.update([[1.0, 10.0], [2.0, 20.0]])
    >>> total.update([[6.0, 60.0]])
    >>> total.result()
    Description(count=array([3, 3]), mean=array([ 3., 30.]))
    """

    def __init__(self, axis: Axis = None, *, stats: Names = STATS, skipna: bool = False) -> None:
        arguments.refuse_dimension(axis)
        if isinstance(axis, tuple):
            axis = tuple(arguments.as_integer("axis", item) for item in axis)
        elif axis is not None:
            axis = arguments.as_integer("axis", axis)
        self._axis: Axis = axis
        self._names = as_names(stats, STREAMED)
        self._skipna = bool(skipna)
        self._held: tuple[Summary | None, Backlog | None] = None, None
        self._lock = ProcessLock()

    def __repr__(self) -> str:
        return f"Accumulator(axis={self._axis}, stats={self._names}, skipna={self._skipna})"

    def update(
        self, batch: ArrayLike, *, weights: ArrayLike | None = None, where: ArrayLike = True
    ) -> None:
        """Add a batch. One that does not fit raises ValueError, and changes nothing.

        `weights` and `where` are as in `describe`. In a batch without weights, each is 1.
        """
        refuse_lazy(batch=batch, weights=weights, where=where)
        try:
            gathered = gather("an Accumulator", (batch,), self._axis, weights, where)
            self._check(batch, gathered)
            array, mask, beside, (wrapping,), *_ = gathered
            halves, _ = self._plan(for_loading(array.dtype), mask_dtype(mask), beside.planes)
        except TypeError as error:
            raise ValueError(f"the batch does not fit: {error}") from None
        axes = _native.reduced_axes(self._axis, array.ndim)
        shape = tuple(length for axis, length in enumerate(array.shape) if axis not in axes)
        facts = array.size > 0, weights is not None, tags_of(batch, wrapping, axes)
        known = None if self._axis is None else axes
        outline = Summary(States(shape, {}), frozenset([native(array.dtype)]), known, *facts)
        if mask is None and weights is None and capacity(halves, outline, array):
            self._postpone(halves, outline, axes, array)
        else:
            states = halves.summarise(inputs_of(array, mask, beside), axes)
            self._add(outline._replace(states=squeezed(states, axes)))

    def merge(self, other: "Accumulator") -> None:
        """Add all that another has seen. One that does not fit raises ValueError."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"can merge only an Accumulator, not {type(other).__name__}")
        summary = other._summary()
        seen = summary or self._summary()
        ndim = len(seen.states.shape + seen.axes) if seen and seen.axes is not None else None
        if self._settings(ndim) != other._settings(ndim):
            raise ValueError(f"cannot merge {other!r} into {self!r}")
        if summary is not None:
            self._add(summary)

    @in_default_mode
    def result(self, ddof: float = 0, min_count: int = 0) -> Arrays:
        """The statistics so far, as `describe` gives them. Before any batch, they are scalars."""
        refuse_lazy(ddof=ddof, min_count=min_count)
        min_count = arguments.as_integer("min_count", min_count, least=0)
        summary = self._summary()
        planes = WITH_WEIGHTS if summary and summary.weighted else ALONE
        halves, places = self._plan(summary.dtype if summary else FLOAT64, planes=planes)
        states = summary.states if summary else squeezed(halves.summarise((NOTHING,), (0,)), (0,))
        results, faults = halves.project(states, arguments.as_ddof(ddof))
        results = [results[place] for place in places]
        results = conclude(self._names, min_count, True, results, faults)
        wrapping = Wrapping(unit=summary.tags.get(UNIT) if summary else None)
        powers = (STATISTICS[name].units for name in self._names)
        return description(self._names, map(wrapping.restored, results, powers))

    def _check(self, batch: Any, gathered: Gathered) -> None:
        """Raises TypeError for what a stream would have to round, or to strip of a unit."""
        (wrapping,), unit = gathered.wrappings, gathered.weight_unit
        if gathered.data.dtype.kind in "mM":
            raise TypeError(f"an Accumulator takes numbers, not {gathered.data.dtype}")
        if unit is not None:
            raise TypeError(f"an Accumulator takes plain numbers as weights, not {unit}")
        if (rounded := rounded_columns(batch)) and is_down_the_rows(self._axis):
            raise TypeError(
                f"the integers in column {batch.columns[rounded[0][0]]!r} would be rounded beside "
                "the others; give them an Accumulator of their own, or call astype(float)"
            )
        for name in self._names if wrapping.unit is not None else ():
            wrapping.restored(np.float64(1), STATISTICS[name].units)  # some take no unit

    def _plan(
        self, dtype: DType, mask: DType | None = None, planes: Planes = ALONE
    ) -> tuple[Halves, tuple[int, ...]]:
        return formats.plan_stream(self._names, dtype, self._skipna, mask, planes)

    def _settings(self, ndim: int | None) -> tuple[Any, ...]:
        axes: Any = self._axis
        if axes is not None and ndim is not None:
            axes = _native.reduced_axes(axes, ndim)
        elif axes is not None:
            axes = set(axes) if isinstance(axes, tuple) else {axes}
        return axes, set(self._names), self._skipna

    def _summary(self) -> Summary | None:
        """Of all the batches. Any backlog stays, so that looking changes no later result."""
        summary, backlog = self._held
        return summary if backlog is None else joined(summary, backlog.summary())

    def _add(self, new: Summary) -> None:
        with self._lock():
            self._held = joined(self._summary(), new), None

    def _postpone(
        self, halves: Halves, outline: Summary, axes: tuple[int, ...], batch: Array
    ) -> None:
        with self._lock():
            summary, backlog = self._held
            if backlog is None or not backlog.takes(outline, batch):
                summary, backlog = self._summary(), new_backlog(halves, outline, axes, batch)
                if summary is not None:
                    check_fit(summary, outline)
            self._held = summary, backlog.followed_by(batch)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock():  # any backlog ends here, so that the copy goes on as this one does
            summary, _ = self._held = self._summary(), None
        return formats.write(self._axis, self._names, self._skipna, summary)

    def __setstate__(self, stored: Any) -> None:
        with formats.reading(stored):
            skipna = formats.read_flag(stored, "skipna")
            Accumulator.__init__(self, stored["axis"], stats=stored["stats"], skipna=skipna)
            formats.check_version(stored, self._names)
            if stored["summary"] is not None:
                self._add(self._read_summary(stored["summary"], formats.read_weighted(stored)))

    def _read_summary(self, stored: dict[str, Any], weighted: bool) -> Summary:
        dtype = formats.read_dtype(stored["dtype"])
        halves, _ = self._plan(dtype, planes=WITH_WEIGHTS if weighted else ALONE)
        states = formats.read_states(stored, halves)
        kept, reduced = len(states.shape), stored["reduced"]
        axes = None if self._axis is None else _native.reduced_axes(self._axis, kept + reduced)
        if reduced != len(axes or ()) or (axes is None and kept):
            raise ValueError("the shape does not go with the axis")
        filled = formats.read_flag(stored, "filled")
        dtypes, tags = formats.read_dtypes(stored), formats.read_tags(stored)
        summary = Summary(states, dtypes, axes, filled, weighted, tags)
        if summary.dtype != dtype:
            raise ValueError(f"its batches do not promote to {dtype}")
        return summary
