"""pivot_table, which is `agg` of groups with some of the keys moved to the columns."""

from typing import Any

from ..._accessor.methods import by_kernel
from ..._core.faults import NoKernel
from .._columns.selection import require_values
from .._columns.storage import Data
from .._summaries.requests import as_name, place_of
from .keys.levels import is_categorical
from .opening import groupby


def pivot_table(
    data: Data,
    /,
    values: Any,
    index: Any,
    columns: Any,
    aggfunc: Any,
    fill_value: Any,
    observed: Any,
    sort: bool,
) -> Data:
    require_values(data)
    outer, inner, chosen = (labels_in(data, each) for each in (index, columns, values))
    keys = outer + inner
    if not (outer and chosen) or len({*keys, *chosen}) < len(keys + chosen):
        raise NoKernel("index and values do not name different columns")
    if type(observed) is not bool and any(is_categorical(data[key]) for key in keys):
        raise NoKernel("pandas 2 warns of its default for categories")
    if not all(isinstance(key, str) for key in keys):
        raise NoKernel("pandas may take the label of a key for the number of a level")
    groups = groupby(data, keys, None, True, sort, True, observed is True, True)[chosen]
    table = by_kernel(groups, as_name(aggfunc, groups))
    if table.ndim == 1 or (table := table.dropna(how="all")).empty:
        raise NoKernel("pandas has its own labels for this table")
    table = table.unstack(inner, fill_value=fill_value) if inner else table
    table = table.sort_index(axis=1) if sort is True else table
    table = table if fill_value is None else table.fillna(fill_value)
    if inner and not isinstance(values, list):
        table.columns = table.columns.droplevel(0)
    return table.dropna(how="all", axis=1).__finalize__(data)


def labels_in(data: Data, labels: Any) -> list[Any]:
    listed = [] if labels is None else labels if isinstance(labels, list) else [labels]
    for label in listed:
        place_of(data.columns, label)
    return listed
