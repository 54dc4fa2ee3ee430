"""`rank`, of columns, of rows and within groups."""

from typing import Any

import numpy as np

from ..._accessor.refusals import require_among
from ..._accessor.stand_in import itself
from ..._api.axes.ranks import ranking_row
from ..._core.domains import Lines
from ..._core.faults import NoKernel
from ..._core.line import GAP_RANKS, TIES, ranks
from ..._core.table.operation import Operation
from ..._operands.containers.mixed_frames import rounded_columns
from .._columns.batches import blocks_along
from .._columns.blocks import computed, may_round
from .._columns.results import assembled, typed
from .._columns.selection import axis_number, numbers
from .._columns.storage import Data
from .._groups.grouped import Grouped
from .._statistics.precedents import first_column, precedent

METHODS = {name: name for name in (*TIES, "dense")} | {"first": "ordinal"}


def rank(
    data: Data,
    /,
    axis: Any,
    method: str,
    numeric_only: bool,
    na_option: str,
    ascending: bool,
    pct: bool,
) -> Data:
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    if axis == 1 and may_round(data) and rounded_columns(data):
        raise NoKernel("a row has both floats and integers that no float can hold")
    via = itself if data.ndim == 2 else first_column
    return ranked(data, Lines(axis), via, method, na_option, ascending, pct)


def rank_groups(
    data: Data, grouped: Grouped, /, method: str, ascending: bool, na_option: str, pct: bool
) -> Data:
    grouped = grouped.observed()
    domain, via = Lines(*grouped.prefixes(data)), grouped.in_miniature(data)
    return ranked(data, domain, via, method, na_option, ascending, pct)


def ranked(
    data: Data, domain: Lines, via: Any, method: Any, na_option: Any, ascending: Any, pct: Any
) -> Data:
    require_among(METHODS, method=method)
    require_among(GAP_RANKS, na_option=na_option)
    if not all(isinstance(flag, int | np.bool) for flag in (ascending, pct)):
        raise NoKernel("ascending and pct must be true or false")
    row = ranking_row(ranks(METHODS[method], bool(ascending), bool(pct), na_option))
    (blocks, order), parts = blocks_along(data, domain.axis), []
    for block in blocks:
        model = precedent("rank", block, via, method=method, na_option=na_option, pct=pct)
        (found,) = computed(Operation((row,), skipna=True), block.numbers, block.hidden, domain)
        parts += typed(found, model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)
