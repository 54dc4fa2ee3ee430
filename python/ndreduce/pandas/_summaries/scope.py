"""Finds the statistics that are wanted of each column. What has no kernel goes to pandas alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from ..._compat.fallback import fall_back
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from .._columns.batches import Batch, batches, frame_at, order_of
from .._columns.blocks import Block
from .._columns.results import Part
from .._columns.selection import require_values
from .._columns.storage import Data
from .._statistics.definitions import row_of
from .._statistics.slices import Reading, Slices

Names: TypeAlias = tuple[str, ...]  # of pandas' methods, or of percentiles such as "p25"
Wanted: TypeAlias = Sequence[Names]  # for each column

REFUSALS = TypeError, ValueError, NotImplementedError, AttributeError  # by pandas


class Summary(NamedTuple):
    """Of some columns that have one dtype, and of which the same statistics are wanted."""

    places: Array  # among all the columns
    names: Names
    block: Block | None  # if the kernels take them
    found: dict[str, list[Part]]
    refused: dict[str, str]  # the other names, each with the reason

    @property
    def reason(self) -> str:
        return next(iter(self.refused.values()))


class Scope(ABC):
    """Which values of a column meet in one result: all of them, or those of a group."""

    @abstractmethod
    def slices(self, block: Block) -> Slices: ...

    @abstractmethod
    def parts(self, row: Statistic, block: Block, reading: Reading) -> list[Part]:
        """One statistic of a block, as pandas gives it."""

    @abstractmethod
    def by_pandas(self, name: str, columns: Data) -> list[Part]:
        """The same by pandas' own method, for a frame."""

    def tally(self, name: str, columns: Callable[[], Data]) -> list[Part]:
        """The same for a statistic that needs no numbers. It has none, unless a subclass does."""
        raise NoKernel(f"{name} has no kernel")

    def summaries(self, data: Data, wanted: Wanted) -> list[Summary]:
        """By the kernels. If they find nothing, pandas may as well have the whole call."""
        require_values(data)
        found = [self.tallied(self.of_batch(data, x), data) for x in batches(data, wanted)]
        if not any(summary.found for summary in found):
            raise NoKernel(found[0].reason if found else "there is no statistic")
        return found

    def completed(self, data: Data, wanted: Wanted) -> list[Summary]:
        """By pandas too."""
        return [self.complete(summary, data) for summary in self.summaries(data, wanted)]

    def complete(self, summary: Summary, data: Data) -> Summary:
        for name, reason in summary.refused.items():
            if not hasattr(pd.Series, name) and not hasattr(pd.api.typing.SeriesGroupBy, name):
                raise NoKernel(reason)
            by_pandas = partial(self.by_pandas, name)
            summary.found[name] = alone(name, data, summary.places, reason, by_pandas)
        return summary

    def of_batch(self, data: Data, batch: Batch) -> Summary:
        places, _, names = batch
        try:
            block = batch.block(data)
            slices = self.slices(block)
        except NoKernel as reason:
            return Summary(places, names, None, {}, dict.fromkeys(names, str(reason)))
        summary, rows = Summary(places, names, block, {}, {}), {}
        for name in names:
            try:
                rows[name] = row_of(name)
            except NoKernel as reason:
                summary.refused[name] = str(reason)
        reading = Reading(slices, (*rows.values(),))
        for name, row in rows.items():
            try:
                summary.found[name] = self.parts(row, block, reading)
            except NoKernel as reason:
                summary.refused[name] = str(reason)
        return summary

    def tallied(self, summary: Summary, data: Data) -> Summary:
        for name in [*summary.refused]:
            with suppress(NoKernel):
                summary.found[name] = self.tally(name, partial(frame_at, data, summary.places))
                del summary.refused[name]
        return summary


def alone(name: str, data: Data, places: Array, reason: str, call: Callable[[Data], Any]) -> Any:
    """Gives just those columns to pandas. If it refuses, it is to say why for the whole call."""
    columns = frame_at(data, places)
    try:
        return fall_back(
            f"{name} of {columns.columns.tolist()}", "pandas", reason, partial(call, columns)
        )
    except REFUSALS:
        raise NoKernel(reason) from None


def in_order(summaries: Sequence[Summary]) -> tuple[list[Part], Array | None]:
    """The parts, and what puts their columns in order: by place, and then as they were named."""
    parts = [part for each in summaries for name in each.names for part in each.found[name]]
    return parts, order_of([each.places for each in summaries for _ in each.names])
