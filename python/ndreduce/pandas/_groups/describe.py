"""The description of each group."""

from functools import partial
from typing import Any

import pandas as pd

from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from .._columns.blocks import Block
from .._columns.results import Part, typed
from .._columns.storage import Data
from .._stand_in import in_one_group
from .._statistics.definitions import name_of
from .._statistics.precedents import precedent
from .._statistics.slices import Reading
from .._summaries.requests import EVERY_DTYPE, Description, all_labels, described, with_attrs
from .._summaries.scope import Summary, alone
from .grouped import Grouped, product
from .scope import InGroups
from .several import under_columns


def describe(data: Data, grouped: Grouped, /, percentiles: Any, include: Any, exclude: Any) -> Data:
    chosen, description = described(data, include, exclude), Description.of(percentiles)
    if chosen.ndim == 2 and not chosen.columns.is_unique:
        raise NoKernel("pandas has its own rules where columns share a label")
    scope = Describing(chosen, grouped, ndim=1)
    summaries = scope.summaries(chosen, description.wanted(chosen))
    tables = [scope.by_label(summary, description, percentiles) for summary in summaries]
    labels = all_labels(tables, summaries)
    summaries = [*map(partial(scope.with_all, labels), summaries, tables)]
    result = scope.table(summaries, under_columns(chosen, labels))
    result = grouped.with_keys(unstacked(result) if grouped.as_index else result, data)
    return with_attrs(result, data, lambda few: in_one_group(few).describe())


def unstacked(result: Data) -> Data:
    """In the order in which `unstack` leaves the groups of several keys."""
    if result.index.nlevels == 1:
        return result
    places = pd.Series(range(len(result)), product(result.index, pd.RangeIndex(1))).unstack()
    return result.take(places[0])


class Describing(InGroups):
    """pandas describes each group as a frame, so all the results of a column have one dtype."""

    def parts(self, row: Statistic, block: Block, reading: Reading) -> list[Part]:
        dtype, result = precedent("describe", block).dtype, reading.statistic(row)
        if dtype.kind != "O":
            return typed(result, dtype)
        own = precedent(name_of(row), block).dtype
        return [pd.DataFrame(part).astype(object) for part in typed(result, own)]

    def by_label(
        self, summary: Summary, description: Description, percentiles: Any
    ) -> dict[str, list[Part]]:
        if not summary.refused:
            return {description.label(name): summary.found[name] for name in summary.names}
        whole = alone(
            "describe",
            self.data,
            summary.places,
            summary.reason,
            lambda columns: (
                self.host(columns).describe(percentiles, EVERY_DTYPE).reset_index(drop=True)
            ),
        )
        return {label: [whole.xs(label, 1, -1)] for label in whole.columns.unique(-1)}

    def with_all(
        self, labels: list[str], summary: Summary, table: dict[str, list[Part]]
    ) -> Summary:
        """What only the other columns have is missing."""
        if lacking := [label for label in labels if label not in table]:
            like = [pd.DataFrame(part) for part in next(iter(table.values()))]
            table |= {label: [x.iloc[:0].reindex(x.index) for x in like] for label in lacking}
        return summary._replace(names=(*labels,), found=table)
