"""The passes that give a stencil's results, and the shapes of their tiles."""

import math
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...._core.domains import Window
from ...._core.dtypes import INDEX, Array, DType, Shape
from ...._core.table.row import Target
from .circuits import GREATEST, LEAST, combining, selecting

LINE = 64  # bytes
LANES = 8
TILE_BYTES = 2**15  # of all the parts of a plane, unless its windows need more
SUMS_BYTES = 2**18  # likewise for sums, which need no other plane
BOX_BYTES = 2**19  # likewise, between two passes
ROW_BYTES = 256  # that take as long as it takes to start a row
RANKED_VALUES = 2**7  # likewise. A set of ranks is quickest if many of them are in it
MOST_SORTED = 2**10  # taps in a circuit, whose planes would otherwise leave the cache
MOST_VALUES = 2**28  # beyond which a tile is not enlarged
MOST_REACHED = 3  # values for each output, in a tile that is added up along all axes

# In nanoseconds, roughly.
BYTE_COST = 0.015  # of a gate
PLANNING_COST = 500  # of a gate, as a share for each call
RANKING_COST = 15  # of a value
RUN_COST = 7  # of taps, for an output


class Form(IntEnum):
    """As in pyx/base/stencil.pxd."""

    KEYS, DOUBLES, PAIRS, WHOLES = range(4)


class Stencil(NamedTuple):
    target: Target
    form: Form
    loaded: DType
    taps: int
    skipna: bool = False
    counted: bool = False  # boxes differ in their number of values, and that matters
    percent: float = 0

    @property
    def width(self) -> int:
        """The bytes of all the parts of a value."""
        return self.loaded.itemsize * (1 + (self.form >= Form.PAIRS) + self.counted)

    @property
    def adds(self) -> bool:
        return self.form is not Form.KEYS


class Pass(NamedTuple):
    sizes: Shape
    tile: Shape
    gates: Array | None = None  # which sums do not need
    runs: Array | None = None  # where it goes by ranks, and so has no gates


class Tiling(NamedTuple):
    box: Shape
    passes: tuple[Pass, ...]


def rank_of(percent: float, count: int) -> int:
    return min(int(count * percent / 100), count - 1)


def sorting_is_quicker(stencil: Stencil, windows: Sequence[Window]) -> bool:
    """Whether a percentile should take a circuit, and not go by ranks."""
    sizes, outputs = [w.size for w in windows], math.prod(w.outputs for w in windows)
    gates = 1.3 * stencil.taps * math.log2(stencil.taps) * (2.5 if stencil.counted else 1)
    runs = stencil.taps / max(sizes) * max(sum(size > 1 for size in sizes) - 1, 1)
    by_gates = gates * (BYTE_COST * stencil.loaded.itemsize + PLANNING_COST / outputs)
    return stencil.taps <= MOST_SORTED and by_gates < RANKING_COST + RUN_COST * runs


@lru_cache(64)
def plan_passes(stencil: Stencil, windows: tuple[Window, ...], marks: bytes | None) -> Tiling:
    """`marks` are those of any footprint. The outer axes go first, which is quicker."""
    sizes, shape = tuple(w.size for w in windows), tuple(w.outputs for w in windows)
    turns = [[axis] for axis, size in enumerate(sizes) if size > 1]
    if marks is not None or stencil.target is Target.PERCENTILE or len(turns) < 2:
        box = tile_outputs(stencil, shape, sizes)
        return Tiling(box, (plan_pass(stencil, box, sizes, marks),))
    values = BOX_BYTES // stencil.width
    if stencil.adds:  # then one pass can take several axes, unless their margins are too wide
        box = outputs_reaching(shape, sizes, values, ROW_BYTES / stencil.loaded.itemsize, values)
        if math.prod(reached(box, sizes)) < MOST_REACHED * math.prod(box):
            return Tiling(box, (plan_pass(stencil, box, sizes, None),))
        if len(turns) > 2 and all(sizes[axis] < shape[axis] for (axis,) in turns[-2:]):
            turns[-2:] = [turns[-2] + turns[-1]]
    box = outputs_reaching(shape, sizes, values, 4 * ROW_BYTES / stencil.width, math.inf)
    kept = [min(n + w.size - 1, max(w.length + 2, n)) for n, w in zip(box, windows, strict=True)]
    passes = []
    for axes in turns:
        kept = [box[i] if i in axes else n for i, n in enumerate(kept)]
        own = tuple(size if i in axes else 1 for i, size in enumerate(sizes))
        passes.append(plan_pass(stencil, tile_outputs(stencil, tuple(kept), own), own, None))
    return Tiling(box, tuple(passes))


def tile_outputs(stencil: Stencil, shape: Shape, sizes: Shape) -> Shape:
    values, row_cost = TILE_BYTES // stencil.width, ROW_BYTES / stencil.loaded.itemsize
    if stencil.adds:
        values, row_cost = SUMS_BYTES // stencil.width, 4 * row_cost
        values *= 4 if LANES * sizes[-1] > values else 1  # each lane of a long line has a margin
    return outputs_reaching(shape, sizes, values, row_cost)


def plan_pass(stencil: Stencil, outputs: Shape, sizes: Shape, marks: bytes | None) -> Pass:
    tile = padded(reached(outputs, sizes), LINE // stencil.loaded.itemsize, stencil.adds)
    if stencil.adds:
        assert marks is None
        return Pass(sizes, tile)
    axis = max((axis for axis, size in enumerate(sizes) if size > 1), default=0)
    runs, step = runs_of(sizes, marks, axis, tile), math.prod(tile[axis + 1 :])
    if stencil.target is not Target.PERCENTILE:
        operator = LEAST if stencil.target is Target.MINIMUM else GREATEST
        return Pass(sizes, tile, combining(operator, runs, step))
    counts = range(stencil.taps, 0, -1) if stencil.counted else [stencil.taps]
    fewest = {rank_of(stencil.percent, count): count for count in counts}
    return Pass(sizes, tile, selecting(fewest, runs, step, stencil.loaded.kind == "f"))


def padded(tile: Shape, per_line: int, odd: bool) -> Shape:
    """The last long axis is filled up to whole cache lines. Sums run down the columns, which
    would crowd into a few sets of the cache unless the strides were odd numbers of lines."""
    for axis in reversed(range(len(tile))):
        unit = per_line // math.gcd(per_line, math.prod(tile[axis + 1 :]))
        if tile[axis] > 2 * unit:
            outer = (n | (odd and i > 0) for i, n in enumerate(tile[:axis]))
            return (*outer, (-(-tile[axis] // unit) | odd) * unit, *tile[axis + 1 :])
    return tile


@lru_cache(64)
def plan_ranks(windows: tuple[Window, ...], marks: bytes | None) -> Tiling:
    """It slides along the last axis, which should have the longest window."""
    sizes, shape = tuple(w.size for w in windows), tuple(w.outputs for w in windows)
    box = outputs_reaching(shape, sizes, RANKED_VALUES, sizes[-1] / 2)
    tile = reached(box, sizes)
    runs = runs_of(sizes, marks, len(sizes) - 1, tile)
    return Tiling(box, (Pass(sizes, tile, runs=runs[:, :1] + runs[:, 1:]),))


def reached(outputs: Sequence[int], sizes: Shape) -> Shape:
    return tuple(n + size - 1 for n, size in zip(outputs, sizes, strict=True))


def outputs_reaching(
    shape: Shape, sizes: Shape, values: int, row_cost: float, most: float = MOST_VALUES
) -> Shape:
    """Some outputs that reach about so many values, or more if their margins would be too wide.

    Starting from one output, it doubles along the axis where most is wasted: in margins, and in
    starting rows, each of which costs as much as some values do.
    """
    outputs = [1] * len(shape)
    costs = [size - 1 + row_cost / math.prod(shape[i + 1 :]) for i, size in enumerate(sizes)]
    while growing := [i for i, n in enumerate(outputs) if n < shape[i]]:
        axis = max(growing, key=lambda i: costs[i] / outputs[i])
        volume = math.prod(reached(outputs, sizes))
        if volume >= (most if 2 * costs[axis] > outputs[axis] else values):
            break
        outputs[axis] = min(2 * outputs[axis], shape[axis])
    return tuple(-(-n // -(-n // part)) for n, part in zip(shape, outputs, strict=True))


def runs_of(sizes: Shape, marks: bytes | None, axis: int, tile: Sequence[int]) -> Array:
    """Those of a footprint along its last axis with several taps, as circuits.py takes them."""
    places = np.zeros((), INDEX)
    for i in range(axis):
        places = np.add.outer(places, np.arange(sizes[i]) * math.prod(tile[i + 1 :]))
    if marks is None:
        return np.stack(np.broadcast_arrays(places.ravel(), 0, sizes[axis]), axis=1)
    footprint = np.frombuffer(marks, bool).reshape(-1, sizes[axis])
    rows, ends = np.diff(footprint, prepend=False, append=False).nonzero()
    return np.stack([places.ravel()[rows[::2]], ends[::2], ends[1::2]], axis=1)
