"""`.nr.groupby` and `.nr.resample`."""

from operator import methodcaller
from typing import Any

import pandas as pd

from ..._core.faults import NoKernel
from .._columns.selection import require_plain
from .._columns.storage import Data
from .._version import IS_PANDAS_2
from .grouped import Grouped
from .keys import Key
from .keys.bins import Bins
from .keys.levels import Options, is_categorical
from .keys.reading import Reading, read_keys
from .resampling import bins_of
from .shells import Keying, shell_of
from .stand_ins import Resampler, groups_of


def groupby(
    data: Data,
    /,
    by: Any,
    level: Any,
    as_index: bool,
    sort: bool,
    group_keys: bool,
    observed: Any,
    dropna: bool,
) -> Any:
    if data.ndim == 1 and not as_index:
        raise NoKernel("a Series has no place for the key but its index")
    require_plain(data)
    readings, options = read_keys(data, by, level), Options(sort, observed in (True,), dropna)
    if IS_PANDAS_2:
        require_as_in_pandas_3(readings, options, as_index)
    values, rows = [each.values for each in readings], data
    if isinstance(by, pd.Grouper) and isinstance(values[0], Bins):
        rows, values = resampled_rows(data, values[0]), [values[0].of_rows_in_order()]
    elif isinstance(by, pd.Grouper):  # alone, it has its own options
        options = Options(by.sort, options.observed, by.dropna)
    if level is None:
        keys = [each.for_pandas for each in readings]
        by = keys if isinstance(by, list) and len(keys) == len(by) else keys[0]
    common = {"level": level, "as_index": as_index, "sort": sort, "group_keys": group_keys}
    columns = [each.column for each in readings if each.column is not None]
    shell = shell_of(rows, columns, observed, keys=by, dropna=dropna, **common)
    key = Key(values, options)
    opener = methodcaller("groupby", by, observed=shell.observed, dropna=dropna, **common)
    return groups_of(shell, Grouped(key, as_index, group_keys), Keying(data, opener, key))


def require_as_in_pandas_3(readings: list[Reading], options: Options, as_index: bool) -> None:
    if not as_index and any(each.column is not each.for_pandas for each in readings):
        raise NoKernel("pandas 2 leaves out a key that is not a column")
    has_categories = any(is_categorical(each.values) for each in readings)
    if has_categories and len(readings) > 1 and not options.observed:
        raise NoKernel("pandas 2 has other rules for the categories that don't occur")


def resampled_rows(data: Data, bins: Bins) -> Data:
    """Like pandas' own, they may share the data's columns, but no sort in place can move them."""
    if bins.order is not None:
        return bins.in_order(data)
    return data._consolidate() if data._mgr.is_consolidated() else data.copy(deep=False)


def resample(
    data: Data,
    /,
    rule: Any,
    closed: Any,
    label: Any,
    on: Any,
    level: Any,
    origin: Any,
    offset: Any,
    group_keys: bool,
) -> Any:
    require_plain(data)
    options = {"closed": closed, "label": label, "origin": origin, "offset": offset, "level": level}
    bins = bins_of(data, rule, on, options)
    shell = shell_of(resampled_rows(data, bins), [] if on is None else [on], group_keys=group_keys)
    key = Key([bins.of_rows_in_order()], Options())
    opener = methodcaller("resample", rule, on=on, group_keys=group_keys, **options)
    return Resampler(shell, Grouped(key, True, group_keys), opener=Keying(data, opener, key))
