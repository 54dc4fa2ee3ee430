"""One result from those of the blocks."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from .._core.domains import Axes, Domain, Groups
from .._core.dtypes import Array, Shape
from .._ops.groups.histograms import Binning
from .._ops.lines.shortlists import Shortlisting
from .._ops.reduce.blocks import Block
from .._ops.steps import Step
from .grid import shape_of
from .reader import Reader

# For each of a result's last axes, the kept axis of the values that it is, or else None.
Layout = list[int | None]


def layout_of(step: Step, reader: Reader, domain: Domain) -> Layout:
    layout: Layout = [*reader.kept]
    if isinstance(step, Binning | Shortlisting):
        layout.append(None)
    elif isinstance(domain, Groups):
        layout.insert(domain.place, None)
    elif not isinstance(domain, Axes) or domain.keepdims:
        layout = [i if i in reader.kept else None for i in range(len(reader.shape))]
    return layout


def collected(
    found: Iterable[tuple[Block, list[Sequence[Any]]]],
    shape: Shape,
    layout: Layout,
    out: Array | None = None,
) -> list[Sequence[Any]]:
    """The results of each step, from those of the blocks of a shape. `out` is used if it suits."""

    def allocate(part: Array | None) -> Array | None:
        if part is None:  # it was not wanted
            return None
        last = zip(layout, part.shape[-len(layout) :], strict=True)
        whole = (*part.shape[: -len(layout)], *(n if i is None else shape[i] for i, n in last))
        if out is not None and (out.shape, out.dtype) == (whole, part.dtype):
            return out
        return np.empty(whole, part.dtype)

    results: list[Sequence[Any]] = []
    for block, parts in found:
        if shape_of(block) == shape:
            return parts
        results = results or [[*map(allocate, each)] for each in parts]
        index = ..., *(slice(None) if i is None else block[i] for i in layout)
        for result, part in zip(chain(*results), chain(*parts), strict=True):
            if part is not None:
                result[index] = part
    return results
