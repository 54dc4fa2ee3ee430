"""What the batches of a stream must have in common: their unit, and the labels of the results."""

from typing import Any

from .._core.operand import Wrapping
from .._operands.containers.hosts import is_xarray
from .summaries import UNIT, Tags


def tags_of(batch: Any, wrapping: Wrapping, reduced: tuple[int, ...]) -> Tags:
    tags: Tags = {UNIT: wrapping.unit}
    host = wrapping.host
    if host is None:
        noted, indexes = getattr(batch, "unit", None), []  # as on astropy's CCDData
    elif is_xarray(host):
        noted, indexes = host.attrs.get("units"), [host.indexes.get(dim) for dim in host.dims]
        tags["dimensions"] = [str(dim) for axis, dim in enumerate(host.dims) if axis not in reduced]
    else:
        noted, indexes = None, host.axes
    if noted is not None and wrapping.unit is None:
        tags["stated unit"] = str(noted)
    for axis, index in enumerate(indexes):
        if axis not in reduced and index is not None:
            labels = index.tolist()
            tags[f"labels along axis {axis}"] = [*map(as_text, labels)]
            tags[f"kinds of label along axis {axis}"] = [*map(kind_of, labels)]
    return tags


def kind_of(label: Any) -> str:
    """This tells 1 from "1", which have the same text."""
    return "text" if isinstance(label, str) else "other"


def as_text(label: Any) -> str:
    """So that it can be stored, NaN equals itself, and 1.0 still equals 1."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
