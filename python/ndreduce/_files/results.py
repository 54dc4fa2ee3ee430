"""One result from those of the blocks."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._core.domains import Axes, Domain, Groups
from .._core.dtypes import Array
from .._ops.reduce.blocks import Block
from .grid import Shape, shape_of
from .reader import Reader

# For each of a result's last axes, the kept axis of the values that it is, or else None.
Layout = list[int | None]


def layout_of(reader: Reader, domain: Domain) -> Layout:
    layout: Layout = [*reader.kept]
    if isinstance(domain, Groups):
        layout.insert(domain.place, None)
    elif not isinstance(domain, Axes) or domain.keepdims:
        layout = [i if i in reader.kept else None for i in range(len(reader.shape))]
    return layout


def assembled(
    found: Iterable[tuple[Block, Sequence[Any]]],
    shape: Shape,
    layout: Layout,
    out: Array | None = None,
) -> Sequence[Any]:
    """From the results of blocks of values of a shape. Some may be None. `out` may be used."""

    def allocate(part: Array) -> Array:
        last = zip(layout, part.shape[-len(layout) :], strict=True)
        whole = (*part.shape[: -len(layout)], *(n if i is None else shape[i] for i, n in last))
        if out is not None and (out.shape, out.dtype) == (whole, part.dtype):
            return out
        return np.empty(whole, part.dtype)

    results: list[Any] = []
    for block, parts in found:
        if shape_of(block) == shape:
            return parts
        results = results or [part if part is None else allocate(part) for part in parts]
        index = ..., *(slice(None) if i is None else block[i] for i in layout)
        for result, part in zip(results, parts, strict=True):
            if part is not None:
                result[index] = part
    return results


class Faults:
    """Those of all the blocks, so that they are reported once. It stands in for a conclusion."""

    def __init__(self) -> None:
        self.found = 0

    def add(self, faults: int) -> None:
        self.found |= faults

    def __call__(self, results: list[Any], faults: int) -> list[Any]:
        self.add(faults)
        return results
