"""ffill and bfill, also within groups, linear interpolation, and fillna."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ... import _native
from ..._accessor.refusals import as_reach, ascending_coordinates, require_among
from ..._accessor.stand_in import Method
from ..._api.windows.fills import filling
from ..._compat.fallback import fall_back
from ..._core.domains import Gaps, Prefixes
from ..._core.dtypes import FLOAT32, FLOAT64, Array
from ..._core.faults import NoKernel
from ..._core.table.row import Reach, Statistic
from ..._core.table.statistics import BFILL, FFILL, INTERPOLATE
from ..._operands.containers.arrow import is_arrow
from ..._ops.arrays import contiguous
from .._columns.batches import batched, blocks_along
from .._columns.blocks import Block, computed, whole
from .._columns.gaps import gaps
from .._columns.results import Part, assembled, placed_at, typed
from .._columns.selection import axis_number, require_values
from .._columns.storage import (
    Data,
    Held,
    Placed,
    columns_at,
    distinct_dtypes,
    held,
    lacks_gaps,
    series_of,
    snapshot,
    with_columns,
)
from .._groups.grouped import Grouped
from .._scans import typed_in_places
from .._statistics.precedents import of_floats, precedent
from .._summaries.requests import place_of
from .._version import IS_PANDAS_2

AREAS = (None, "inside", "outside")
DIRECTIONS = {None: (1, 0), "forward": (1, 0), "backward": (0, 1), "both": (1, 1)}


def filled(row: Statistic, block: Block, domain: Prefixes | Gaps, reach: Reach) -> Any:
    return computed(filling(row, reach), block.numbers, block.hidden, domain)[0]


def fill(row: Statistic, data: Data, /, axis: Any, limit: Any, limit_area: Any) -> Data:
    def kernel(block: Block) -> Any:
        found = filled(row, block, domain, reach)
        if limit_area is not None:
            outside = gaps(filled(BFILL if row is FFILL else FFILL, block, domain, Reach()))
            np.copyto(found, block.numbers, where=outside == (limit_area == "inside"))
        return found

    require_among(AREAS, limit_area=limit_area)
    domain, reach = Prefixes(0 if axis is None else axis_number(data, axis)), as_reach(limit)
    return each_block(row, data, domain.axis, kernel, limit=limit, limit_area=limit_area)


def interpolate(
    row: Statistic,
    data: Data,
    /,
    method: Any,
    axis: Any,
    limit: Any,
    limit_direction: Any,
    limit_area: Any,
) -> Data:
    require_among(("linear", "time", "index", "values"), method=method)
    require_among(DIRECTIONS, limit_direction=limit_direction)
    require_among(AREAS, limit_area=limit_area)
    if np.dtype(object) in distinct_dtypes(data):
        raise NoKernel("a column holds objects")
    axis = axis_number(data, axis)
    domain = Gaps(axis, None if method == "linear" else coordinates(data.axes[axis], method))
    forward, backward = (as_reach(limit).forward * x for x in DIRECTIONS[limit_direction])
    max_gap = 0 if limit_area == "outside" else np.inf
    reach = Reach(forward, backward, max_gap, outside=limit_area != "inside")
    options = {"limit": limit, "limit_direction": limit_direction, "limit_area": limit_area}
    kernel = partial(filled, row, domain=domain, reach=reach)
    return each_block(row, data, axis, kernel, method=method, **options)


def fillna(data: Data, /, value: Any) -> Data:
    """Of NumPy's floats, with numbers that they can hold. pandas has a rule for each other case."""
    require_values(data)
    constants, arrays = constants_for(data, value), []
    for places, array in held(data):
        if lacks_gaps(array):
            continue
        if type(array) is not np.ndarray or array.dtype not in (FLOAT32, FLOAT64):
            raise NoKernel(f"a column holds {array.dtype}")
        own = constants[places].astype(array.dtype, copy=False)
        if array.dtype == FLOAT32 and not np.array_equal(own, constants[places], equal_nan=True):
            raise NoKernel("float32 cannot hold a value")
        series = contiguous(array).reshape(len(places), -1)
        arrays.append((places.copy(), _native.fill_constants(series, own)))
    if not arrays:
        return unchanged(data)
    if data.ndim == 1:
        return series_of(arrays[0][1].reshape(-1), data.index.view(), data.name).__finalize__(data)
    return with_columns(data, arrays).__finalize__(data)


def unchanged(data: Data) -> Data:
    """A result with the same values. In pandas 3 it shares them until either is written to."""
    return data.copy(deep=True) if IS_PANDAS_2 else snapshot(data)


def constants_for(data: Data, value: Any) -> Array:
    """One for each column, which is NaN if it is to keep its gaps."""
    if data.ndim == 1 or not isinstance(value, dict | pd.Series):
        return np.array([as_constant(value)] * (len(data.columns) if data.ndim == 2 else 1))
    constants = np.full(len(data.columns), np.nan)
    for label, each in reversed([*value.items()]):  # of those with one label, the first fills
        if not math.isnan(constant := as_constant(each)):
            constants[place_of(data.columns, label)] = constant
    return constants


def as_constant(value: Any) -> float:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)
    if not (isinstance(value, float | np.float32) or (is_whole and abs(int(value)) <= 2**24)):
        raise NoKernel(f"no kernel fills gaps with this {type(value).__name__}")
    return float(value)


def coordinates(index: Any, method: str) -> Array | None:
    if not isinstance(index.dtype, np.dtype | pd.DatetimeTZDtype):
        raise NoKernel(f"the index holds {index.dtype}")
    if index.dtype.kind not in ("mM" if method == "time" else "iufmM"):
        raise NoKernel(f"the method is {method!r}, and the index holds {index.dtype}")
    return ascending_coordinates(index)[0]


def stays(row: Statistic, array: Held) -> bool:
    """To interpolate nullable integers makes them floats, even if they have no gap."""
    return lacks_gaps(array) and (row is not INTERPOLATE or type(array) is np.ndarray)


def suits(row: Statistic, dtype: Any) -> bool:
    """pandas fills a nullable column and its mask in one pass, which is quicker than two scans."""
    if row is INTERPOLATE:
        return dtype.kind in "biuf" and not is_arrow(dtype)
    return isinstance(dtype, np.dtype | pd.DatetimeTZDtype)


def each_block(
    row: Statistic, data: Data, axis: int, kernel: Callable[[Block], Array], **options: Any
) -> Data:
    """Columns that have no kernel go to pandas alone, with the options."""

    def parts_of(block: Block) -> list[Part]:
        dtype = precedent(row.name, block).dtype
        return typed(kernel(block), dtype)

    def of_columns() -> Iterator[Placed]:
        refused: dict[str, list[Array]] = defaultdict(list)
        for batch in batched([(placed, row) for placed in gappy], len(data.index)):
            try:
                if not suits(row, batch.dtype):
                    raise NoKernel(f"a column holds {batch.dtype}")
                yield from placed_at(batch.places.copy(), parts_of(batch.block(data)))
            except NoKernel as reason:
                refused[str(reason)].append(batch.places)
        for why, each in refused.items():
            places = np.sort(np.concatenate(each))
            call = partial(methodcaller(row.name, **options), columns_at(data, places))
            yield places, fall_back(row.name, "pandas", why, call)

    require_values(data)
    dtypes = distinct_dtypes(data) if axis == 1 else ()
    if len(dtypes) > 1 or not all(isinstance(dtype, np.dtype) for dtype in dtypes):
        raise NoKernel("the rows are not of one of NumPy's dtypes")
    if not (gappy := [placed for placed in held(data) if not stays(row, placed[1])]):
        return unchanged(data)
    if not any(suits(row, array.dtype) for _, array in gappy):
        raise NoKernel(f"a column holds {gappy[0][1].dtype}, and no other with gaps has a kernel")
    if axis == 1 or data.ndim == 1:
        result = assembled(parts_of(whole(data)), data.index, data)
    else:
        result = with_columns(data, [*of_columns()])
    return of_floats(row.name).finished(result, data)


def fill_groups(row: Statistic, data: Data, grouped: Grouped, /, limit: Any) -> Data:
    reach, grouped, parts = as_reach(limit), grouped.observed(), []
    via = grouped.in_miniature(data)
    blocks, order = blocks_along(data)
    for block in blocks:
        model, domain, hidden = precedent(row.name, block, via), grouped.prefixes(data), None
        if block.hidden is not None and block.numbers.dtype.kind in "biu":
            # These have no NaN to show which gaps are left, so their mask is filled too.
            # A call that is given one array twice would not be prepared.
            hidden = filled(row, block._replace(numbers=block.hidden.copy()), domain, reach)
        parts += typed_in_places(filled(row, block, domain, reach), model.dtype, hidden, domain)
    return model.finished(assembled(parts, data.index, data, order=order), data)


FILLS = {row.name: Method(fill, row) for row in (FFILL, BFILL)}
FILLS["interpolate"] = Method(interpolate, INTERPOLATE)
FILLS["fillna"] = Method(fillna)
GROUP_FILLS = {row.name: Method(fill_groups, row) for row in (FFILL, BFILL)}
