"""How time and scratch memory grow with the input, from 80 MB to 800 MB."""

import argparse
import timeit
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import ndreduce as nr

from .cases import Array, sample
from .report import figure, processor, table

COLUMNS = 2500


@cache
def scattered(count: int, size: int) -> Any:
    return nr.groupby(np.random.default_rng(2).integers(size, size=count, dtype="i4"), size=size)


@cache
def identifiers(count: int, size: int) -> Array:
    random = np.random.default_rng(2)
    return random.integers(2**62, size=size)[random.integers(size, size=count)]


CALLS: dict[str, Callable[[Array], Any]] = {
    "std": nr.std,
    "std of rows": lambda a: nr.std(a, 1),
    "std of columns": lambda a: nr.std(a, 0),
    "nanmean of 4 columns": lambda a: nr.nanmean(a.reshape(-1, 4), 0),
    "describe": nr.describe,
    "fuse": nr.fuse(lambda a: np.abs(a - 10).mean()),
    "move_std": lambda a: nr.move_std(a.ravel(), 100),
    "mean by month": lambda a: nr.groupby(np.arange(len(a)) // 30 % 12).mean(a, 0),
    "mean of 1,000 groups": lambda a: scattered(a.size, 1000).mean(a.ravel()),
    "std of groups of 40": lambda a: scattered(a.size, a.size // 40).std(a.ravel()),
    "median of groups of 40": lambda a: scattered(a.size, a.size // 40).median(a.ravel()),
    "finding keys of groups of 40": lambda a: nr.groupby(identifiers(a.size, a.size // 40)).codes,
}


def scratch(call: Callable[[], Any]) -> int:
    """The most bytes in use during a call, less those of its result."""
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - np.asarray(result).nbytes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    parser.add_argument("--megabytes", nargs="+", type=int, default=(80, 240, 800), metavar="MB")
    parser.add_argument("--threads", type=int, help="default: all")
    options = parser.parse_args()
    if min(options.megabytes) < 1:
        parser.error("--megabytes must be at least 1")
    try:
        nr.set_num_threads(options.threads)
    except ValueError as error:
        parser.error(str(error))

    lengths = [size * 10**6 // (8 * COLUMNS) for size in options.megabytes]
    array = sample("float64", (max(lengths), COLUMNS))
    times, sizes = [], []
    for name, function in CALLS.items():
        calls = [partial(function, array[:length]) for length in lengths]
        seconds = np.array([min(timeit.repeat(call, number=1, repeat=5)) for call in calls])
        times.append([name, *(figure(each, 1e6) for each in seconds / options.megabytes)])
        sizes.append([name, *(figure(scratch(call), 1e-3) for call in calls)])
    headings = ["Call", *(f"{size} MB" for size in options.megabytes)]
    print(f"{processor()}; threads: {nr.get_num_threads()}; float64 in {COLUMNS} columns")
    print(f"\n### Time for each GB (ms)\n\n{table(headings, times)}")
    print(f"\n### Scratch memory (kB)\n\n{table(headings, sizes)}")


if __name__ == "__main__":
    main()
