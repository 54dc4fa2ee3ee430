"""What more threads gain on one long series."""

import argparse
import math
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import ndreduce

from .harness.cases import SERIES, WINDOWS, sample
from .harness.measure import take_turn
from .harness.report import figure, processor, table
from .suites.windows.spans import irregular_times, seconds


def best(call: Callable[[], Any], counts: tuple[int, ...], rounds: int) -> list[float]:
    """The seconds on each number of threads, timed in turn."""
    least = [math.inf] * len(counts)
    for _ in range(rounds):
        for i, threads in enumerate(counts):
            ndreduce.set_num_threads(threads)
            least[i] = min(least[i], take_turn(timeit.Timer(call)))
    return least


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__)
    parser.add_argument("--threads", type=int, default=2, help="against one (default: 2)")
    parser.add_argument("--rounds", type=int, default=10, help="the best is kept (default: 10)")
    options = parser.parse_args()
    if min(options.threads, options.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")

    a, rows = sample("float64", (SERIES,)), []
    calls = {
        (name, str(window)): partial(getattr(ndreduce, name), a, window)
        for name in ("move_max", "move_std", "move_mean")
        for window in WINDOWS
    }
    span = ndreduce.rolling(seconds(1000), times=irregular_times(SERIES))
    for label, windows in {"a span of 1000": span, "expanding": ndreduce.rolling()}.items():
        for name in ("mean", "std", "median"):
            calls[f"rolling {name}", label] = partial(getattr(windows, name), a)
    for labels, call in calls.items():
        one, many = best(call, (1, options.threads), options.rounds)
        rows.append([*labels, figure(one, 1e3), figure(many, 1e3), figure(one / many)])
    print(f"{processor()}; {ndreduce.build_info()['mode']} build; {a.dtype} {a.shape}\n")
    headings = ["Function", "Window", "1 thread (ms)", f"{options.threads} threads (ms)", "Gain"]
    print(table(headings, rows))


if __name__ == "__main__":
    main()
