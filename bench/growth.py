"""How time and scratch memory grow from 80 MB of input to 800 MB, or with a window's span."""

import argparse
import timeit
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import ndreduce as nr

from .harness.cases import Array, sample
from .harness.report import figure, processor, table
from .suites.windows.spans import irregular_times, seconds

COLUMNS = 2500
ROWS, SPANS = 4_000_000, [10**power for power in range(1, 7)]
Calls = dict[str, list[Callable[[], Any]]]  # for each row of a table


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


def best(call: Callable[[], Any]) -> float:
    return min(timeit.repeat(call, number=1, repeat=5))


def print_growth(headings: list[str], rows: Calls, per: str, scales: Any) -> None:
    """The seconds of each column's calls are multiplied by its scale."""
    times, sizes = [], []
    for name, calls in rows.items():
        times.append([name, *map(figure, np.multiply([*map(best, calls)], scales))])
        sizes.append([name, *(figure(scratch(call), 1e-3) for call in calls)])
    print(f"\n### Time for each {per}\n\n{table(['Call', *headings], times)}")
    print(f"\n### Scratch memory (kB)\n\n{table(['Call', *headings], sizes)}")


def by_size(megabytes: list[int]) -> None:
    print(f"float64 in {COLUMNS} columns")
    lengths = [size * 10**6 // (8 * COLUMNS) for size in megabytes]
    array = sample("float64", (max(lengths), COLUMNS))
    rows: Calls = {name: [partial(CALLS[name], array[:n]) for n in lengths] for name in CALLS}
    print_growth([f"{size} MB" for size in megabytes], rows, "GB (ms)", np.divide(1e6, megabytes))


def by_span() -> None:
    """The statistics have their bounds beforehand. The memory of the first row is the bounds."""
    print(f"{ROWS:,} float64 at irregular times, in spans of about so many rows")
    values, times = sample("float64", (ROWS,)), irregular_times(ROWS)
    makers: list[Callable[[], Any]] = [partial(nr.rolling, seconds(n), times=times) for n in SPANS]
    makers.append(nr.rolling)
    rows, windows = {"making the bounds": makers}, [make() for make in makers]
    for name in ("mean", "std", "median"):
        rows[name] = [partial(getattr(each, name), values) for each in windows]
    print_growth([*(f"{span:,}" for span in SPANS), "Expanding"], rows, "row (ns)", 1e9 / ROWS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    parser.add_argument("--megabytes", nargs="+", type=int, default=(80, 240, 800), metavar="MB")
    parser.add_argument("--spans", action="store_true", help="grow the windows, not the input")
    parser.add_argument("--threads", type=int, help="default: all")
    options = parser.parse_args()
    if min(options.megabytes) < 1:
        parser.error("--megabytes must be at least 1")
    try:
        nr.set_num_threads(options.threads)
    except ValueError as error:
        parser.error(str(error))

    print(f"{processor()}; threads: {nr.get_num_threads()}", end="; ")
    if options.spans:
        by_span()
    else:
        by_size(options.megabytes)


if __name__ == "__main__":
    main()
