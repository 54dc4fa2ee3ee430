"""Compare ndreduce.std with numpy.std, in time and in accuracy."""

import argparse
import math
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.format import open_memmap

from ..._core.dtypes import Array
from ..._core.originals import NUMPY
from ..axes.reductions import std
from ..runtime import build_info, get_num_threads
from .reference import reference_std, worst_error

Axis = tuple[int, ...] | None

TIMING_SECONDS = 0.15  # for each function on each array; a slower call is timed once
HEADINGS = ("array", "axis", "NumPy", "ndreduce", "speed-up", "NumPy error", "ndreduce error")
ROW = "{:<27} {:<9} {:>9} {:>9} {:>8} {:>13} {:>14}"
BUILT_IN: list[tuple[str, tuple[int, ...], Axis]] = [
    ("float64", (1024, 10, 1024), (1,)),
    ("float64", (2000, 2500), None),
    ("float32", (1_000_000, 3), (0,)),
    ("uint8", (32, 224, 224, 3), (0, 1, 2)),
]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, without the usage."""
        self.exit(2, f"ndreduce: error: {' '.join(message.split())}\n")


class Measurement(NamedTuple):
    seconds: float
    error: float


def main(arguments: Sequence[str] | None = None) -> None:
    parser = Parser(prog="python -m ndreduce", description=__doc__)
    parser.add_argument("file", nargs="?", metavar="FILE.npy", help="default: a few built-in cases")
    parser.add_argument("--axis", nargs="+", type=int, help="axes to reduce (default: all)")
    parser.add_argument("--ddof", type=int, default=0, metavar="N", help="divide by count - N")
    options = parser.parse_args(arguments)
    axis = tuple(options.axis) if options.axis else None

    try:
        if options.file is None:
            cases = [(sample(dtype, shape), axis or own) for dtype, shape, own in BUILT_IN]
        else:
            cases = [(load(options.file), axis)]
        for array, axis in cases:
            reduced_axes(array, axis)
    except ValueError as error:
        parser.error(str(error))

    print(describe_build(), "", ROW.format(*HEADINGS), sep="\n", flush=True)
    try:
        for array, axis in cases:
            print(compare(array, axis, options.ddof), flush=True)
    except MemoryError:
        parser.error("the results do not fit in memory; reduce more axes")
    print(
        "\nErrors are the worst over all results, in units in the last place (ulp), against a"
        "\nreference that has about twice the digits of float64."
    )


def sample(dtype: str, shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).uniform(100, 200, shape).astype(dtype, copy=False)


def load(path: str) -> Array:
    """Map the file read-only. Unlike numpy.load, this accepts no archive and no pickle."""
    try:
        with warnings.catch_warnings(action="ignore"):
            array: Array = np.asarray(open_memmap(path, mode="r"))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:  # NumPy's parser lets many types out of a damaged header
        raise ValueError(f"{path} is not a complete .npy file of numbers ({error})") from None
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{path} holds {array.dtype}, not numbers")
    if array.size == 0:
        raise ValueError(f"{path} holds no values: its shape is {array.shape}")
    return array


def reduced_axes(array: Array, axis: Axis) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(array.ndim))
    axes = tuple(each + array.ndim if each < 0 else each for each in axis)
    if not all(0 <= each < array.ndim for each in axes):
        raise ValueError(f"--axis is out of bounds for an array of shape {array.shape}")
    if len(set(axes)) < len(axes):
        raise ValueError("--axis names the same axis twice")
    return axes


def describe_build() -> str:
    info = build_info()
    return (
        f"std by NumPy {np.__version__} and ndreduce {info['version']} ({info['mode']} build, "
        f"{info['isa']}, {'OpenMP' if info['openmp'] else 'no OpenMP'}, "
        f"threads: {get_num_threads()}, {info['compiler']})"
    )


def compare(array: Array, axis: Axis, ddof: int) -> str:
    """One row of the table."""

    def measure(function: Callable[..., Any]) -> Measurement:
        best, deadline = math.inf, time.perf_counter() + TIMING_SECONDS
        while True:
            start = time.perf_counter()
            result = function(array, axis, ddof=ddof)
            end = time.perf_counter()
            best = min(best, end - start)
            if end >= deadline:
                return Measurement(best, worst_error(np.asarray(result), reference))

    # NaN, infinity and overflow show in the errors; warnings would repeat on every call.
    with warnings.catch_warnings(action="ignore"):
        # This goes first, so that neither function pays for the first read of a file.
        reference = reference_std(array, reduced_axes(array, axis), ddof)
        try:
            theirs = measure(NUMPY.std)
        except MemoryError:  # it makes a temporary at least as large as the array
            theirs = None
        ours = measure(std)

    return ROW.format(
        f"{array.dtype} {array.shape}",
        "all" if axis is None else ",".join(map(str, axis)),
        format_time(theirs.seconds) if theirs else "no memory",
        format_time(ours.seconds),
        f"{theirs.seconds / ours.seconds:.1f}x" if theirs else "-",
        f"{theirs.error:.3g} ulp" if theirs else "-",
        f"{ours.error:.3g} ulp",
    )


def format_time(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"
