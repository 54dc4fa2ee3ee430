"""Two threads against one beside a busy process, and how soon Ctrl-C stops a call."""

import argparse
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

import ndreduce as nr

from .harness.cases import Array, sample
from .harness.libraries import use_threads
from .harness.report import figure, processor, table

SIZES = (10**4, 10**5, 3 * 10**5, 10**6, 3 * 10**6, 10**7, 3 * 10**7)
ROUNDS = 3
DELAY = 0.02  # seconds from the start of a call to the signal

# Each of these takes far longer than DELAY.
LONG_CALLS: dict[str, Callable[[Array], object]] = {
    "std": lambda a: nr.std(np.broadcast_to(a, (100, a.size))),
    "Accumulator.update": lambda a: nr.Accumulator().update(np.broadcast_to(a, (100, a.size))),
    "fuse": nr.fuse(lambda a: np.sin(a).sum()),
    "move_argmax, window 10": lambda a: nr.move_argmax(a, 10),
    "move_std, window 1e7": lambda a: nr.move_std(a, 10**7),
    "reduce_window, 31 x 31": lambda a: nr.reduce_window(a.reshape(5000, -1), "std", 31),
    "reduce_window, a function": lambda a: nr.reduce_window(a, np.add, 100, initial=0),
    "select_and_scatter": lambda a: nr.select_and_scatter(a, a[99:], 100),
}


@contextmanager
def busy_process() -> Iterator[None]:
    """It shares this process's cores, and does not outlive it."""
    code = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**5))"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            yield
        finally:
            process.kill()


def mean_time(call: Callable[[], object], threads: int, seconds: float) -> float:
    """The mean, since the best would hide the calls that waited for a core."""
    nr.set_num_threads(threads)
    calls, start = 0, time.perf_counter()
    while not calls or time.perf_counter() - start < seconds:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def contention_table(array: Array, seconds: float) -> str:
    rows = []
    with busy_process():
        for size in SIZES:
            call = partial(nr.std, array[:size])
            turns = [[mean_time(call, n, seconds) for n in (1, 2)] for _ in range(ROUNDS)]
            one, two = np.mean(turns, axis=0)
            rows.append([f"{size:,}", figure(one, 1e6), figure(two, 1e6), figure(two / one)])
    return table(["Values", "1 thread (µs)", "2 threads (µs)", "Ratio"], rows)


def latency(call: Callable[[], object], threads: int) -> float | None:
    """From the signal to KeyboardInterrupt. None if the call ended first."""
    nr.set_num_threads(threads)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, DELAY)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        return time.perf_counter() - start - DELAY
    return None


def latency_table(array: Array) -> str:
    rows = [
        [name, *(figure(latency(partial(call, array), n), 1e3) for n in (1, 2))]
        for name, call in LONG_CALLS.items()
    ]
    return table(["Call", "1 thread (ms)", "2 threads (ms)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.load", description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="of each turn (default: 0.5)")
    seconds = parser.parse_args().seconds
    try:
        use_threads(2)
    except ValueError as error:
        parser.error(str(error))
    array = sample("float64", (max(SIZES),))
    print(f"{processor()}; pinned to 2 cores\n\n### Mean time of std beside one busy process\n")
    print(contention_table(array, seconds), flush=True)
    print(f"\n### From Ctrl-C to KeyboardInterrupt\n\n{latency_table(array)}")


if __name__ == "__main__":
    main()
