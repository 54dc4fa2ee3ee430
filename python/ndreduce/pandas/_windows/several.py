"""Several statistics of the same windows: agg."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ..._accessor.methods import by_kernel
from ..._accessor.stand_in import Method, StandIn
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from .._columns.batches import batches
from .._columns.results import framed
from .._columns.selection import require_values
from .._columns.storage import Data, dtypes_of
from .._groups.several import under_columns
from .._summaries.requests import Request, as_names, by_labels, is_list
from .columns import AnyWindows, down_the_rows
from .layout import Layout


def aggregate(
    stand_in: StandIn,
    data: Data,
    windows: AnyWindows,
    layout: Layout,
    /,
    func: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Data:
    if isinstance(func, str):
        return by_kernel(stand_in, func, *args, **kwargs)
    if args or (func is None) != bool(kwargs):
        raise NoKernel("no kernel takes these arguments for several statistics")
    require_values(data)
    layout.require_same_times(stand_in._data.obj)
    columns = layout.columns(data, numeric_only=False)
    if is_list(func) and columns.shape == data.shape:
        columns, names = data, as_names(func, stand_in)
        request = Request([(i, name) for i in range(len(dtypes_of(data))) for name in names])
        labels = under_columns(data, names)
    elif data.ndim == 2 and (func is None or isinstance(func, dict)):
        request, labels = by_labels(stand_in, columns, func, kwargs)
    else:
        raise NoKernel(f"no kernel takes this {type(func).__name__} for these columns")
    parts, cells = as_requested(columns, windows, request)
    order = np.array([cells[cell] for cell in request.cells])
    is_in_order = np.array_equal(order, np.arange(len(cells)))
    index = layout.chosen_labels(data)
    return framed([*map(layout.rows, parts)], index, labels, None if is_in_order else order)


def as_requested(
    data: Data, windows: AnyWindows, request: Request
) -> tuple[list[Array], Mapping[tuple[int, str], int]]:
    """The results, and for each column and name the place among those."""
    parts, cells = [], []
    for batch in batches(data, request.wanted(data)):
        slide = partial(windows.statistics, [*map(windows.named, batch.wanted)])
        parts += down_the_rows(slide, batch.block(data).doubles())
        cells += [(place, name) for name in batch.wanted for place in batch.places.tolist()]
    return parts, {cell: number for number, cell in enumerate(cells)}


AGGREGATES = dict.fromkeys(("agg", "aggregate"), Method(aggregate, composite=True))
