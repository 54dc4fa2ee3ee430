"""Windows by a plain loop over the tap formula, random geometries, and seeded calls."""

import contextlib
import hashlib
import itertools
import math
from typing import NamedTuple
from unittest import mock

import numpy as np

import ndreduce as nr
from ndreduce._ops.windows import boxes

from ..arrays import REALS, pick, scramble
from ..fingerprints import near_one, rough
from ..planning import planned_afresh

MOVING = ("sum", "mean", "var", "std", "min", "max", "argmin", "argmax")
PLAIN_OPS = ("sum", "prod", "mean", "var", "std", "min", "max")
OPS = (*PLAIN_OPS, *(f"nan{name}" for name in PLAIN_OPS))
ENGINES = ("taps", "passes", "stencil")


def move(name, *arguments, **options):
    return getattr(nr, f"move_{name}")(*arguments, **options)


def forced(engine):
    """A context in which named ops take one way, whatever it costs."""
    if engine is None:
        return contextlib.nullcontext()
    patch = mock.patch.multiple(
        boxes,
        passes_are_quicker=lambda _: engine == "passes",
        stencil_is_quicker=lambda _: engine == "stencil",
    )
    return planned_afresh(patch)


class Along(NamedTuple):
    """The geometry of one axis, written out again from XLA's definition."""

    length: int
    window: int = 1
    strides: int = 1
    padding: tuple[int, int] | str = (0, 0)
    window_dilation: int = 1
    base_dilation: int = 1

    def extents(self):
        """The padding at the start, and the number of outputs."""
        dilated = (self.length - 1) * self.base_dilation + 1 if self.length else 0
        span = (self.window - 1) * self.window_dilation + 1
        if self.padding == "same":
            outputs = math.ceil(dilated / self.strides)
            return max((outputs - 1) * self.strides + span - dilated, 0) // 2, outputs
        low, high = (0, 0) if self.padding == "valid" else self.padding
        return low, len(range(0, low + dilated + high - span + 1, self.strides))

    def taps(self, output):
        """The indices of an output's real taps."""
        start = output * self.strides - self.extents()[0]
        positions = (start + k * self.window_dilation for k in range(self.window))
        indices = (p // self.base_dilation for p in positions if p % self.base_dilation == 0)
        return [i for i in indices if 0 <= i < self.length]


def output_shape(axes):
    return tuple(along.extents()[1] for along in axes)


def each_window(axes, rng=None, most=60):
    """Each output's index with its taps' along each axis; with `rng`, only some outputs."""
    shape = output_shape(axes)
    indices = np.ndindex(shape)
    if rng and math.prod(shape) > most:
        drawn = rng.integers(shape, size=(most, len(shape))).tolist()
        indices = [(0,) * len(shape), tuple(n - 1 for n in shape), *map(tuple, drawn)]
    for index in indices:
        yield index, [along.taps(i) for along, i in zip(axes, index, strict=True)]


def gathered(array, taps):
    """In row-major order."""
    return np.ravel(array[np.ix_(*taps)])


def scatter_by_loop(a, source, axes, select, scatter, result):
    for index, taps in each_window(axes):
        chosen = None
        for place in itertools.product(*taps):
            if chosen is None or not select(a[chosen], a[place]):
                chosen = place
        if chosen is not None:
            result[chosen] = scatter(result[chosen], source[index].astype(result.dtype))
    return result


def small_shape(rng):
    ndim = pick(rng, (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5))
    longest = (0, 60, 20, 9, 6, 4)[ndim]
    return tuple(int(rng.integers(rng.random() > 0.03, longest + 1)) for _ in range(ndim))


def large_shape(rng):
    """Of several boxes and tasks."""
    shapes = ((150_000,), (300, 530), (3000, 37), (20_000, 3), (9, 140, 150), (70, 40, 45))
    return tuple(rng.permutation(pick(rng, shapes)).tolist())


def random_geometry(rng, shape, dilated=True, volume=40):
    """An Along for each axis, and the arguments that say so."""
    chosen, options = range(len(shape)), {}
    if shape and rng.random() < 0.5:
        chosen = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist()
        options["axis"] = tuple(i - len(shape) * int(rng.integers(2)) for i in chosen)
    named = pick(rng, ("valid", "same", None, None))
    axes = [Along(length) for length in shape]
    for i in chosen:
        longest = min(shape[i] + 2, round(volume ** (1 / len(chosen))) + 1)
        window = int(rng.integers(1, longest + 1))
        stride, *dilations = (pick(rng, (1, 1, 1, 1, 2, 2, 3, 4, 6)) for _ in range(3))
        padding = named or tuple(rng.integers(-2, window + 3, 2).tolist())
        dilations = [n if dilated and rng.random() < 0.6 else 1 for n in dilations]
        axes[i] = Along(shape[i], window, stride, padding, *dilations)
    for name in Along._fields[1 : None if dilated else -2]:
        options[name] = [getattr(axes[i], name) for i in chosen]
    return axes, {**options, "padding": named or options["padding"]}


def filled(rng, fill, shape, dtype):
    """Read-only, in any layout."""
    dtype = np.dtype(dtype)
    array = scramble(rng, np.asarray(fill(rng, shape, dtype), dtype))
    array.flags.writeable = False
    return array


FILTERS = ("median_filter", "maximum_filter", "uniform_filter")
KINDS = (*(f"move_{name}" for name in MOVING), *OPS, "function", "scatter", *FILTERS)


def seeded_call(kind, seed):
    """A function of no arguments, large enough for threads, that gives a digest of its result."""
    rng = np.random.default_rng([seed, *kind.encode()])
    shape, dtype = large_shape(rng), pick(rng, (pick(rng, REALS), "f4", "f8", "f8"))
    array = filled(rng, near_one if kind.endswith("prod") else rough, shape, dtype)
    axes, options = random_geometry(rng, shape, kind != "scatter")
    function, arguments, engine = nr.reduce_window, [kind], pick(rng, ENGINES)
    if kind.startswith("move_"):
        function, arguments = getattr(nr, kind), [pick(rng, (3, 20, 700)), 1]
        options = {"axis": int(rng.integers(len(shape))), "center": rng.random() < 0.5}
    elif kind in FILTERS:
        function, arguments = getattr(nr, kind), [pick(rng, (3, 12, 45))]
        options = {"axes": range(len(shape))[-1 - (arguments[0] < 45) :], "mode": "mirror"}
    elif kind == "function":
        arguments, options["initial"] = [lambda x, y: x * 0.75 + np.isfinite(y)], 0
    elif kind == "scatter":
        function, arguments = nr.select_and_scatter, [rng.standard_normal(output_shape(axes))]

    def digest():
        with forced(engine):
            return hashlib.sha256(function(array, *arguments, **options).tobytes()).hexdigest()

    return digest
