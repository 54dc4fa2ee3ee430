"""Statistics of data that comes in batches."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._core.dtypes import FLOAT64, Array, Axis, DType, native
from .._core.lazy import refuse_lazy
from .._core.operand import Operand, Signature
from .._core.system import ProcessLock
from .._core.table.operation import Finish, Part
from .._core.table.row import Walk
from .._core.table.statistics import rows_of
from .._execute import summarise
from .._operands.arguments import as_ddof, as_integer
from .._operands.axes import refuse_dimension
from .._operands.containers.files import reading_files
from .._operands.containers.mixed_frames import is_down_the_rows, rounded_columns
from .._operands.containers.units import with_units
from .._operands.containers.wrapping import restored
from .._operands.gathering import gather
from .._ops.float_mode import in_default_mode
from .._ops.reduce.rows import COUNTED, Concluding
from .._ops.reduce.states import StatePlan, States, squeezed
from .._streams import stored as formats
from .._streams.backlog import Backlog, capacity, new_backlog
from .._streams.summaries import UNIT, Summary, check_fit, joined
from .._streams.tags import tags_of
from .docstrings.glossary import documented, of_several
from .docstrings.statistics import bullets
from .results import STATS, Arrays, Names, as_names, description

NOTHING = np.empty(0, FLOAT64)


of_streams = (documented | of_several).extended(f"""
Parameters
----------
stats : str or sequence of str
    The names of the statistics, from these:

{bullets(Walk.STREAMS)}
""")


@of_streams
class Accumulator:
    """Statistics of data that comes in batches, without keeping the data.

    The result is that of `describe` on the batches joined together, and is as accurate. An
    accumulator can be updated from several threads, pickled, and merged with another.

    Parameters
    ----------
    axis : int or tuple of int
        The axes of each batch to reduce. By default, all of them.

    Examples
    --------
    >>> total = nr.Accumulator(axis=0, stats=("count", "mean"))
    >>> total.update([[1.0, 10.0], [2.0, 20.0]])
    >>> total.update([[6.0, 60.0]])
    >>> total.result()
    Description(count=array([3, 3]), mean=array([ 3., 30.]))
    """

    def __init__(self, axis: Axis = None, *, stats: Names = STATS, skipna: bool = False) -> None:
        refuse_dimension(axis)
        if isinstance(axis, tuple):
            axis = tuple(as_integer("axis", item) for item in axis)
        elif axis is not None:
            axis = as_integer("axis", axis)
        self._axis: Axis = axis
        self._names = as_names(stats, Walk.STREAMS)
        self._skipna = bool(skipna)
        self._held: tuple[Summary | None, Backlog | None] = None, None
        self._lock = ProcessLock()

    def __repr__(self) -> str:
        return f"Accumulator(axis={self._axis}, stats={self._names}, skipna={self._skipna})"

    @reading_files
    @of_streams
    def update(
        self, batch: ArrayLike, *, weights: ArrayLike | None = None, where: ArrayLike = True
    ) -> None:
        """Add a batch of values. Batches with and without weights mix: without, each is 1.

        Parameters
        ----------
        batch : array_like
            Numbers, in memory or in a file. All batches must agree on the lengths and any labels of
            the axes that are not reduced, and on any unit. Their dtypes promote together.

        Returns
        -------
        None

        Raises
        ------
        ValueError
            If the batch does not fit. The accumulator is then unchanged.

        Examples
        --------
        >>> total = nr.Accumulator(stats="mean")
        >>> total.update([1.0, 2.0])
        >>> total.update([4.5, 99.0], weights=[2, 0])
        >>> total.result().mean
        np.float64(3.0)
        """
        refuse_lazy(batch=batch, weights=weights, where=where)
        try:
            operand = gather("an Accumulator", (batch,), self._axis, weights, where)
            self._check(batch, operand)
            plan, *_ = formats.plan_stream(self._names, operand.signature, self._skipna)
        except TypeError as error:
            raise ValueError(f"the batch does not fit: {error}") from None
        array = operand.values
        axes = _native.reduced_axes(self._axis, array.ndim)
        shape = tuple(length for axis, length in enumerate(array.shape) if axis not in axes)
        facts = array.size > 0, weights is not None, tags_of(batch, operand.wrapping, axes)
        known = None if self._axis is None else axes
        outline = Summary(States(shape, {}), frozenset([native(array.dtype)]), known, *facts)
        if operand.mask is None and weights is None and capacity(plan, outline, array):
            self._postpone(plan, outline, axes, array)
        else:
            states = summarise(plan, operand, axes)
            self._add(outline._replace(states=squeezed(states, axes)))

    def merge(self, other: Accumulator) -> None:
        """Add all that another accumulator has seen, such as one from another process.

        Parameters
        ----------
        other : Accumulator
            It has the same axes, `stats` and `skipna`, and is left as it was.

        Returns
        -------
        None

        Raises
        ------
        ValueError
            If its settings or its batches don't fit. This accumulator is then unchanged.

        Examples
        --------
        >>> total, part = nr.Accumulator(stats="max"), nr.Accumulator(stats="max")
        >>> total.update([1, 5])
        >>> part.update([8, 2])
        >>> total.merge(part)
        >>> total.result().max
        np.int64(8)
        """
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
    @of_streams
    def result(self, ddof: float = 0, min_count: int = 0) -> Arrays:
        """The statistics of all the batches so far. More batches may follow.

        Returns
        -------
        Description
            A named tuple with a field for each of `stats`, as from `describe`. Before any batch,
            the fields are scalars.

        Examples
        --------
        >>> total = nr.Accumulator(stats=("count", "var"))
        >>> total.update([1.0, 3.0])
        >>> total.result(ddof=1)
        Description(count=np.int64(2), var=np.float64(2.0))
        """
        min_count = as_integer("min_count", min_count, least=0)
        summary = self._summary()
        plan, parts, finishes = (
            self._plan(summary.dtype, summary.weighted) if summary else self._plan(FLOAT64)
        )
        states = summary.states if summary else squeezed(plan.summarise((NOTHING,), (0,)), (0,))
        conclude = Concluding(len(parts), parts.index(COUNTED), min_count)
        results = conclude(*plan.project(states, as_ddof(ddof)))
        found, unit = dict(zip(parts, results, strict=True)), summary and summary.tags.get(UNIT)
        finals = zip(finishes, rows_of(self._names), strict=True)
        return description(self._names, (with_units(f(found), [unit], x.units) for f, x in finals))

    def _check(self, batch: Any, operand: Operand) -> None:
        """Raises TypeError for what a stream would have to round, or to strip of a unit."""
        unit = operand.weight_unit
        if operand.is_dated:
            raise TypeError(f"an Accumulator takes numbers, not {operand.values.dtype}")
        if unit is not None:
            raise TypeError(f"an Accumulator takes plain numbers as weights, not {unit}")
        if (rounded := rounded_columns(batch)) and is_down_the_rows(self._axis):
            raise TypeError(
                f"the integers in column {batch.columns[rounded[0][0]]!r} would be rounded beside "
                "the others; give them an Accumulator of their own, or call astype(float)"
            )
        for row in rows_of(self._names) if operand.wrapping.unit is not None else ():
            restored(np.float64(1), operand, row.units)  # some take no unit

    def _plan(
        self, dtype: DType, weighted: bool = False
    ) -> tuple[StatePlan, tuple[Part, ...], list[Finish]]:
        signature = Signature(dtype, weights=FLOAT64 if weighted else None)
        return formats.plan_stream(self._names, signature, self._skipna)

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
        self, plan: StatePlan, outline: Summary, axes: tuple[int, ...], batch: Array
    ) -> None:
        with self._lock():
            summary, backlog = self._held
            if backlog is None or not backlog.takes(outline, batch):
                summary, backlog = self._summary(), new_backlog(plan, outline, axes, batch)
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
        plan, *_ = self._plan(dtype, weighted)
        states = formats.read_states(stored, plan)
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
