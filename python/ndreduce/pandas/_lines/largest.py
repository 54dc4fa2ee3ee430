"""nlargest and nsmallest: of a Series, of a frame's rows, and of each group."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._accessor.refusals import as_whole, require_among
from ..._accessor.stand_in import Kernel, Method
from ..._api.axes.top_k import best
from ..._core.domains import Axes, Groups, Partition
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._operands.gathering import gather
from ..._ops.lines.shortlists import Shortlist, Shortlisting
from .._columns.blocks import whole
from .._columns.gaps import gaps
from .._columns.selection import require_values
from .._columns.storage import Data
from .._groups.grouped import Grouped, levels_and_codes
from .._groups.keys.bins import without_freq
from .._summaries.requests import place_of

KEEPS = FIRST, LAST, ALL = "first", "last", "all"
MOST_CELLS = 16  # for each row, in a table that has n for each group


def of_series(largest: bool, data: Data, /, n: Any, keep: Any) -> Data:
    return data.take(chosen(data, n, keep, largest)[0])


def of_frame(largest: bool, data: Data, /, n: Any, columns: Any, keep: Any) -> Data:
    """pandas lets any further columns choose among the few rows that the first one leaves."""
    require_values(data)
    labels = columns if isinstance(columns, list) and columns else [columns]
    first = data.iloc[:, place_of(data.columns, labels[0])]
    if len(labels) == 1:
        return data.take(chosen(first, n, keep, largest)[0])
    if getattr(data.index, "freq", None) is not None:
        raise NoKernel("whether the rows keep their frequency depends on pandas' own steps")
    few = data.take(chosen(first, n, ALL, largest)[0])
    return (few.nlargest if largest else few.nsmallest)(n, columns, keep)


def of_groups(largest: bool, data: Data, grouped: Grouped, /, n: Any, keep: Any) -> Data:
    if not (grouped.as_index and grouped.sizes().any()):
        raise NoKernel("pandas has its own labels for this result")
    places, numbers = chosen(data, n, keep, largest, grouped)
    result = data.take(places)
    if numbers[0] != numbers[-1] and (np.diff(places) != 1).any():  # as pandas joins the groups
        result.index = without_freq(result.index)
    if grouped.group_keys:
        levels, codes = levels_and_codes(grouped.index)
        inner_levels, inner_codes = levels_and_codes(result.index)
        result.index = pd.MultiIndex(
            [*levels, *inner_levels],
            [*(each[numbers] for each in codes), *inner_codes],
            names=[*grouped.index.names, *data.index.names],
            verify_integrity=False,
        )
    return result


def chosen(
    column: Data, n: Any, keep: Any, largest: bool, grouped: Grouped | None = None
) -> tuple[Array, Array]:
    """The places of the best rows, group by group, and the group of each."""
    require_among(KEEPS, keep=keep)
    if as_whole("n", n) < 1:
        raise NoKernel(f"no kernel takes n={n}")
    values = whole(column).masked()[:, 0]
    partition = grouped.groups._partition if grouped else None
    sizes = (grouped.sizes() if grouped else np.array([len(values)]))[:, None]
    step = Shortlisting(min(int(n), int(sizes.max())), largest)
    if step.k * len(sizes) > MOST_CELLS * len(values):
        raise NoKernel("most groups have far fewer than n rows")
    if keep == LAST:
        places = with_last_ties(step, values, partition, sizes)
    else:
        places = table(step, values, partition).places
    rows = places[np.arange(step.k) < sizes]
    numbers = np.arange(len(sizes)).repeat(np.minimum(sizes[:, 0], step.k))
    if keep != ALL:
        return rows, numbers
    tied, own = later_ties(values, partition, np.where(sizes[:, 0] > n, places[:, -1], -1))
    numbers = np.concatenate([numbers, own])
    order = numbers.argsort(kind="stable")
    return np.concatenate([rows, tied])[order], numbers[order]


def table(step: Shortlisting, values: Array, partition: Partition | None) -> Shortlist:
    """With a row for each group, or else just one."""
    if partition is None:
        return best(step, gather("nlargest", (values[None],), 1), Axes(1))
    return best(step, gather("nlargest", (values,), 0), Groups((0,), partition))


def with_last_ties(
    step: Shortlisting, values: Array, partition: Partition | None, sizes: Array
) -> Array:
    """Even so, pandas keeps gaps in their order, and all the rows of a group that loses none."""
    backwards = partition and Partition(partition.codes[::-1], partition.size)
    _, places, present = table(step, values[::-1], backwards)
    places, turns = len(values) - 1 - places, present & (sizes > step.k)
    return places if turns.all() else np.where(turns, places, table(step, values, partition).places)


def later_ties(values: Array, partition: Partition | None, cuts: Array) -> tuple[Array, Array]:
    """The rows after each group's cut that tie with it, and their groups. A cut of -1 is none."""
    codes: Any = 0 if partition is None else partition.codes
    plain, at_cut = np.asarray(values), values[cuts]
    ties = plain == np.asarray(at_cut)[codes]
    if (cut_at_gap := gaps(at_cut)).any() or np.ma.is_masked(values):
        ties = np.where(cut_at_gap[codes], missing := gaps(values), ties & ~missing)
    rows = np.flatnonzero(ties)
    own = np.broadcast_to(codes, len(values))[rows]
    later = (own >= 0) & (cuts[own] >= 0) & (rows > cuts[own])
    return rows[later], own[later]


def both_ends(kernel: Kernel) -> dict[str, Method]:
    return {"nlargest": Method(partial(kernel, True)), "nsmallest": Method(partial(kernel, False))}


SERIES_LARGEST, FRAME_LARGEST = both_ends(of_series), both_ends(of_frame)
GROUPS_LARGEST = both_ends(of_groups)
