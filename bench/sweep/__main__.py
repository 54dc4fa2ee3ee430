"""Time random calls against the library that a user would otherwise call, and list the worst."""

import argparse
import importlib
import itertools
import math
import time
import timeit
import warnings
from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

import ndreduce

from ..harness.report import figure, processor, table
from .trials import Trial, between

FAMILIES = ("functions", "frames", "labelled")
TURN = 0.002  # seconds; quicker calls are timed in loops about this long
SLOW = 0.05  # seconds; a slower call is repeated less, and not at all if ours is far quicker
SLOWER, CLIFF = 1.1, 3


class Timing(NamedTuple):
    number: int
    call: str
    inputs: str
    size: int
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs


def best(timer: timeit.Timer, first: float) -> float:
    calls = math.ceil(TURN / first)
    return min(timer.repeat(1 if first > SLOW else 2, calls)) / calls


def measure(trial: Trial) -> list[float] | None:
    """Our time and theirs, or None if they refuse the call. A loss is timed again, as noise is
    what most losses are."""
    names = {"np": np, "nr": ndreduce, **trial.names}
    ours, theirs = (timeit.Timer(way, globals=names) for way in (trial.ours, trial.theirs))
    try:
        their_first = theirs.timeit(1)
    except Exception:  # each library refuses some dtypes and layouts in its own way
        return None
    seconds = [ours.timeit(1), their_first]
    if seconds[1] > SLOW > CLIFF * seconds[0]:
        return seconds
    for _ in range(3):
        seconds = [min(x, best(timer, x)) for timer, x in zip((ours, theirs), seconds, strict=True)]
        if seconds[0] < seconds[1]:
            break
    return seconds


def sweep(family: str, options: argparse.Namespace) -> Iterator[Timing]:
    draw = importlib.import_module(f".{family}", __package__).draw
    deadline = time.perf_counter() + options.seconds
    for number in options.only or itertools.count():
        random = np.random.default_rng([options.seed, number])
        size = between(random, *options.sizes)
        trial = draw(random, size)
        if options.calls in trial.ours and (seconds := measure(trial)):
            yield Timing(number, trial.ours, trial.inputs, size, *seconds)
        if time.perf_counter() > deadline:
            return


def worst_table(timings: Sequence[Timing], count: int) -> str:
    rows = [
        [*map(str, x[:3]), figure(x.ours, 1e6), figure(x.theirs, 1e6), figure(x.ratio)]
        for x in sorted(timings, key=lambda timing: -timing.ratio)[:count]
    ]
    return table(["Number", "Call", "Inputs", "Ours (µs)", "Theirs (µs)", "Ratio"], rows, 3)


def summary_table(timings: Sequence[Timing]) -> str:
    ratios: dict[str, list[float]] = {}
    for timing in sorted(timings, key=lambda timing: timing.size):
        decade = int(math.log10(timing.size))
        ratios.setdefault(f"1e{decade} to 1e{decade + 1}", []).append(timing.ratio)
    ratios["All"] = [timing.ratio for timing in timings]
    rows = [
        [
            sizes,
            *(str(sum(ratio > bound for ratio in each)) for bound in (0, SLOWER, CLIFF)),
            *(figure(summarise(each)) for summarise in (min, geometric_mean, max)),
        ]
        for sizes, each in ratios.items()
        if each
    ]
    labels = ["Values", "Calls", f"Over {SLOWER}", f"Over {CLIFF}", "Best", "Mean", "Worst"]
    return table(labels, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    add = parser.add_argument
    add("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    add("--seed", type=int, default=0)
    add("--seconds", type=float, default=45, help="for each family (default: 45)")
    add("--sizes", nargs=2, type=float, default=(10, 1e7), metavar=("LEAST", "MOST"))
    add("--calls", default="", metavar="TEXT", help="time only the calls that contain this")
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
    print(f"{processor()}; threads: {options.threads}; seed {options.seed}.")
    print("Ratios are our time over theirs. Means are geometric.")
    for family in options.families:
        timings = [*sweep(family, options)]
        tables = worst_table(timings, options.worst), summary_table(timings)
        print(f"\n### {family}", *tables, sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
