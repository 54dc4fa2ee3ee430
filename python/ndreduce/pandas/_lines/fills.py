"""ffill and bfill, also within groups, and linear interpolation."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ..._accessor.refusals import as_reach, ascending_coordinates, require_among
from ..._accessor.stand_in import Method
from ..._api.windows.fills import filled
from ..._compat.fallback import call_host
from ..._core.domains import Gaps, Prefixes
from ..._core.dtypes import FLOAT64, Array
from ..._core.faults import NoKernel
from ..._core.table.row import Reach, Statistic
from ..._core.table.statistics import BFILL, FFILL, INTERPOLATE
from ..._operands.containers.arrow import is_arrow
from .._batches import Batch, batches, blocks_along, frame_at, order_of, require_bulk
from .._columns import (
    Block,
    Data,
    Part,
    assembled,
    axis_number,
    dtypes_of,
    gaps,
    require_values,
    typed,
    whole,
)
from .._groups.grouped import Grouped
from .._precedents import of_floats, precedent
from .._version import IS_PANDAS_2

AREAS = (None, "inside", "outside")
DIRECTIONS = {None: (1, 0), "forward": (1, 0), "backward": (0, 1), "both": (1, 1)}
FEW_ROWS, WIDE = 64, 2**10


def fill(row: Statistic, data: Data, /, axis: Any, limit: Any, limit_area: Any) -> Data:
    def kernel(values: Array) -> Any:
        found = filled(row, values, domain, reach)
        if limit_area is not None:
            outside = gaps(filled(BFILL if row is FFILL else FFILL, values, domain, Reach()))
            np.copyto(found, values, where=outside == (limit_area == "inside"))
        return found

    require_among(AREAS, limit_area=limit_area)
    if data.ndim == 2 and len(data) < FEW_ROWS and data.shape[1] > WIDE:
        raise NoKernel("pandas fills so few rows in the time that it takes to list their dtypes")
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
    if np.dtype(object) in dtypes_of(data):
        raise NoKernel("a column holds objects")
    axis = axis_number(data, axis)
    domain = Gaps(axis, None if method == "linear" else coordinates(data.axes[axis], method))
    forward, backward = (as_reach(limit).forward * x for x in DIRECTIONS[limit_direction])
    max_gap = 0 if limit_area == "outside" else np.inf
    reach = Reach(forward, backward, max_gap, outside=limit_area != "inside")
    options = {"limit": limit, "limit_direction": limit_direction, "limit_area": limit_area}
    kernel = partial(filled, row, domain=domain, reach=reach)
    return each_block(row, data, axis, kernel, method=method, **options)


def coordinates(index: Any, method: str) -> Array | None:
    if not isinstance(index.dtype, np.dtype | pd.DatetimeTZDtype):
        raise NoKernel(f"the index holds {index.dtype}")
    if index.dtype.kind not in ("mM" if method == "time" else "iufmM"):
        raise NoKernel(f"the method is {method!r}, and the index holds {index.dtype}")
    return ascending_coordinates(index)[0]


def is_gapless(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biu"


def suits(row: Statistic, dtype: Any) -> bool:
    """pandas fills a nullable column and its mask in one pass, which is quicker than two scans."""
    if row is INTERPOLATE:
        return dtype.kind in "biuf" and not is_arrow(dtype)
    return isinstance(dtype, np.dtype | pd.DatetimeTZDtype)


def each_block(
    row: Statistic, data: Data, axis: int, kernel: Callable[[Array], Array], **options: Any
) -> Data:
    """Columns that have no kernel go to pandas alone, with the options."""

    def parts_of(block: Block) -> list[Part]:
        dtype = precedent(row.name, block).dtype
        return typed(kernel(block.values), dtype)

    def of_batch(batch: Batch) -> list[Part]:
        if is_gapless(batch.dtype):
            return [frame_at(data, batch.places).reset_index(drop=True)]
        try:
            if not suits(row, batch.dtype):
                raise NoKernel(f"a column holds {batch.dtype}")
            return [part for block in batch.blocks(data) for part in parts_of(block)]
        except NoKernel as reason:
            call = partial(methodcaller(row.name, **options), frame_at(data, batch.places))
            return [call_host(row.name, reason, call).reset_index(drop=True)]

    require_values(data)
    dtypes = dtypes_of(data)
    distinct = {*dtypes}
    if all(map(is_gapless, distinct)) and (axis == 0 or len(distinct) == 1):
        return data.copy(deep=IS_PANDAS_2)  # later versions copy on writing
    if not any(suits(row, dtype) for dtype in distinct):
        raise NoKernel(f"the first column holds {dtypes[0]}, and no other has a kernel either")
    if axis == 1 and (len(distinct) > 1 or not isinstance(dtypes[0], np.dtype)):
        raise NoKernel("the rows are not of one of NumPy's dtypes")
    if axis == 1 or data.ndim == 1:
        parts, order = parts_of(whole(data)), None
    else:
        require_bulk(data)
        found = [*batches(data, [True] * len(dtypes))]
        parts = [part for batch in found for part in of_batch(batch)]
        order = order_of([batch.places for batch in found])
    return of_floats(row.name).finished(assembled(parts, data.index, data, order=order), data)


def fill_groups(row: Statistic, data: Data, grouped: Grouped, /, limit: Any) -> Data:
    require_bulk(data)
    reach, grouped, parts = as_reach(limit), grouped.observed(), []
    via = grouped.in_miniature(data)
    blocks, order = blocks_along(data)
    for block in blocks:
        model, values = precedent(row.name, block, via), block.values
        if model.dtype.kind == "f" and values.dtype.kind != "f":  # for the rows with no key
            values = values.astype(FLOAT64)
        parts += typed(filled(row, values, grouped.groups._prefixes(0), reach), model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)


FILLS = {row.name: Method(fill, row) for row in (FFILL, BFILL)}
FILLS["interpolate"] = Method(interpolate, INTERPOLATE)
GROUP_FILLS = {row.name: Method(fill_groups, row) for row in (FFILL, BFILL)}
