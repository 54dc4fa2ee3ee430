"""Look for cliffs: time random functions, shapes, dtypes, layouts and values against NumPy."""

import argparse
import itertools
import math
import time
import timeit
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple, TypeVar

import numpy as np

import ndreduce

from .cases import Array, Axis
from .kinds import KINDS, ORDINARY
from .report import figure, processor, table

T = TypeVar("T")

SKIPPING = ("sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax")
FUNCTIONS = (
    *SKIPPING,
    *("ptp", "any", "all", "count_nonzero", "average"),
    *(f"nan{name}" for name in SKIPPING),
    *("median", "nanmedian", "cumsum", "nancumsum", "cumprod"),
)
DTYPES = (
    *("float64", "float32") * 4,
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float16", "complex64", "complex128"),
)
LAYOUTS = ("C", "C", "C", "Fortran", "permuted", "stepped", "reversed", "cropped", "swapped")
MOST_BYTES = 800_000_000  # NumPy's temporaries take several times as much
TURN = 0.002  # seconds; quicker calls are timed in loops about this long


class Call(NamedTuple):
    number: int
    function: str
    dtype: str
    shape: tuple[int, ...]
    axis: Axis
    layout: str
    values: str


class Timing(NamedTuple):
    call: Call
    strides: tuple[int, ...]
    ours: float
    numpy: float

    @property
    def ratio(self) -> float:
        return self.ours / self.numpy


def pick(random: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def draw(number: int, options: argparse.Namespace) -> Call:
    """Sizes are spread evenly on a log scale, and so are the shares of the axes."""
    random = np.random.default_rng([options.seed, number])
    function = pick(random, options.functions)
    real_only = function.endswith(("prod", "min", "max", "ptp", "median", "cumsum"))
    dtypes = [
        dtype
        for dtype in DTYPES
        if not (real_only and "complex" in dtype) and (function, dtype) != ("ptp", "bool")
    ]
    dtype, layout = pick(random, dtypes), pick(random, LAYOUTS)
    size = math.exp(random.uniform(*np.log(options.sizes)))
    size = min(size, MOST_BYTES / np.dtype(dtype).itemsize / (2 if layout == "stepped" else 1))
    ndim = pick(random, (1, 2, 2, 2, 3, 3, 4))
    shape = tuple(round(size**share) for share in random.dirichlet(np.ones(ndim)))
    count = 1 if "arg" in function or "cum" in function else random.integers(1, max(ndim, 2))
    axes = tuple(sorted(random.permutation(ndim)[:count].tolist()))
    axis = None if random.random() < 0.2 else axes[0] if count == 1 else axes
    plain = np.dtype(dtype).kind != "f" or function in ("any", "all") or "nanarg" in function
    values = ORDINARY if plain or random.random() < 0.5 else pick(random, [*KINDS])
    return Call(number, function, dtype, shape, axis, layout, values)


def filled(call: Call, shape: Sequence[int]) -> Array:
    """Values that neither overflow a product nor let any or all stop early."""
    random, size = np.random.default_rng(call.number), math.prod(shape)
    count = min(size, 100_003)
    if call.function in ("any", "all"):
        values = np.full(count, float(call.function == "all"))
    elif np.dtype(call.dtype).kind in "fc":
        values = random.normal(1, 1e-4 if call.function.endswith("prod") else 1, count)
        if call.function.startswith("nan") and "arg" not in call.function:
            values[random.random(count) < 0.1] = np.nan
    else:
        values = random.integers(0, 2 if call.dtype == "bool" else 100, count).astype(float)
    dtype = np.dtype(call.dtype).newbyteorder("S" if call.layout == "swapped" else "=")
    array = np.empty((math.ceil(size / count), count), dtype)
    array[:] = KINDS[call.values](values.astype(call.dtype))
    return array.ravel()[:size].reshape(shape)


def make(call: Call) -> Array:
    random, shape = np.random.default_rng(call.number), call.shape
    if call.layout == "Fortran":
        return filled(call, shape[::-1]).T
    if call.layout == "permuted":
        order = random.permutation(len(shape))
        return filled(call, [shape[axis] for axis in order]).transpose(np.argsort(order))
    axis = int(random.integers(len(shape)))
    length, part = {
        "stepped": (2 * shape[axis], slice(None, None, 2)),
        "reversed": (shape[axis], slice(None, None, -1)),
        "cropped": (shape[axis] + 1, slice(1, None)),
    }.get(call.layout, (shape[axis], slice(None)))
    return filled(call, (*shape[:axis], length, *shape[axis + 1 :]))[
        (slice(None),) * axis + (part,)
    ]


def best(call: Callable[[], object]) -> float:
    """A slow call is timed once, and any other a few times more."""
    first = timeit.timeit(call, number=1)
    if first > 0.2:
        return first
    calls = math.ceil(TURN / timeit.timeit(call, number=1))
    return min(timeit.repeat(call, number=calls, repeat=2)) / calls


def measure(call: Call) -> Timing:
    array = make(call)
    numpy, ours = (
        best(partial(getattr(m, call.function), array, call.axis)) for m in (np, ndreduce)
    )
    return Timing(call, array.strides, ours, numpy)


def worst_table(timings: Sequence[Timing], count: int) -> str:
    rows = [
        [
            *map(str, (*timing.call, timing.strides)),
            *(figure(timing.ours, 1e6), figure(timing.numpy, 1e6), figure(timing.ratio)),
        ]
        for timing in sorted(timings, key=lambda timing: -timing.ratio)[:count]
    ]
    labels = [*(field.capitalize() for field in Call._fields), "Strides"]
    return table([*labels, "ndreduce (µs)", "NumPy (µs)", "Ratio"], rows, len(labels))


def summary_table(timings: Sequence[Timing]) -> str:
    decades: dict[int, list[float]] = {}
    for timing in timings:
        decade = int(math.log10(math.prod(timing.call.shape)))
        decades.setdefault(decade, []).append(timing.ratio)
    rows = [
        [
            f"1e{decade} to 1e{decade + 1}",
            str(len(ratios)),
            str(sum(ratio > 1.1 for ratio in ratios)),
            *(figure(summarise(ratios)) for summarise in (min, geometric_mean, max)),
        ]
        for decade, ratios in sorted(decades.items())
    ]
    return table(["Values", "Calls", "Over 1.1", "Best", "Mean", "Worst"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0)
    add("--seconds", type=float, default=45, help="start no call after this (default: 45)")
    add("--sizes", nargs=2, type=float, default=(10, 1e8), metavar=("LEAST", "MOST"))
    add("--functions", nargs="+", choices=FUNCTIONS, default=FUNCTIONS, metavar="NAME")
    add("--threads", type=int, default=1, help="default: 1, as NumPy has")
    add("--worst", type=int, default=25, metavar="N", help="calls to list (default: 25)")
    add("--only", nargs="+", type=int, metavar="NUMBER", help="repeat these, with the same options")
    options = parser.parse_args()
    if options.seed < 0 or not 1 <= options.sizes[0] <= options.sizes[1]:
        parser.error("the seed must be at least 0, and the sizes at least 1 and in order")
    try:
        ndreduce.set_num_threads(options.threads)
    except ValueError as error:
        parser.error(str(error))

    warnings.simplefilter("ignore")
    timings, deadline = [], time.perf_counter() + options.seconds
    for number in options.only or itertools.count():
        timings.append(measure(draw(number, options)))
        if time.perf_counter() > deadline:
            break
    print(f"{processor()}; threads: {options.threads}; seed {options.seed}.")
    print("Ratios are our time over NumPy's. Means are geometric.")
    print("", worst_table(timings, options.worst), "", summary_table(timings), sep="\n")


if __name__ == "__main__":
    main()
