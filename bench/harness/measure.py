"""Measure one case: check our result, warm up, then time the contenders in turn."""

import math
import time
import timeit
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .cases import Array, Benchmark, Case
from .libraries import LIBRARIES, OURS
from .read import plain_read

READ = "read"
PAUSE = 0.02  # seconds before a turn: the last contender's workers spin for about half of this
TURN = 0.025  # the least that a contender runs in one round
BATCH = 0.001  # quicker calls are timed in loops about this long
SMALLEST_READ = 2**20  # bytes; below this a read would mostly time the call through ctypes


@dataclass(frozen=True)
class Result:
    group: str
    case: str
    inputs: str
    constants: Mapping[str, Any]
    seconds: dict[str, float]  # the best of each contender, and of the read
    refusals: dict[str, str]  # why a peer has no time

    @property
    def lead(self) -> float | None:
        """The fastest peer's time over ours."""
        peers = [seconds for name, seconds in self.seconds.items() if name not in (OURS, READ)]
        return min(peers) / self.seconds[OURS] if peers else None

    @property
    def limit(self) -> float | None:
        """Our time over the plain read's."""
        return self.seconds[OURS] / self.seconds[READ] if READ in self.seconds else None


def measure(benchmark: Benchmark, case: Case, contenders: list[str], rounds: int) -> Result:
    inputs, constants = case.inputs(), {**benchmark.helpers, **case.constants}
    given = {name: benchmark.convert(array) for name, array in inputs.items()}
    timers, refusals = {}, {}
    for name in contenders:
        expression, names = LIBRARIES[name].prepare(benchmark.contenders[name], given, constants)
        try:
            answer = eval(expression, names)  # also the warm-up
        except Exception as error:  # peers refuse some axes and dtypes, each in its own way
            if name == OURS:
                raise
            refusals[name] = f"{type(error).__name__}: {error}".splitlines()[0]
            continue
        if name == OURS:
            check(
                answer,
                expected(benchmark, inputs, constants),
                f"{benchmark.title}, {case.name}",
                benchmark.floor,
            )
        timers[name] = timeit.Timer(expression, globals=names)
    if sum(array.nbytes for array in inputs.values()) >= SMALLEST_READ:
        timers[READ] = timeit.Timer(plain_read(inputs.values()))

    seconds = dict.fromkeys(timers, math.inf)
    for _ in range(rounds):
        for name, timer in timers.items():
            time.sleep(PAUSE)
            seconds[name] = min(seconds[name], take_turn(timer))
    described = ", ".join(f"{array.dtype} {array.shape}" for array in inputs.values())
    return Result(case.group, case.name, described, case.constants, seconds, refusals)


def take_turn(timer: timeit.Timer) -> float:
    """The best time for one call."""
    best, calls, deadline = math.inf, 1, time.perf_counter() + TURN
    while True:
        elapsed = timer.timeit(calls)
        best = min(best, elapsed / calls)
        if time.perf_counter() >= deadline:
            return best
        if elapsed < BATCH:
            calls *= 2


def best_in_turn(rounds: int, *calls: Callable[[], Any]) -> list[float]:
    """The seconds of each."""
    turns = [[take_turn(timeit.Timer(call)) for call in calls] for _ in range(rounds)]
    return [min(seconds) for seconds in zip(*turns, strict=True)]


def expected(benchmark: Benchmark, inputs: dict[str, Array], constants: dict[str, Any]) -> Any:
    widened = {name: array.astype(np.float64, copy=False) for name, array in inputs.items()}
    oracle = benchmark.oracle or benchmark.contenders["NumPy"]
    return eval(*LIBRARIES["NumPy"].prepare(oracle, widened, constants))


def check(found: Any, wanted: Any, label: str, floor: float) -> None:
    if isinstance(wanted, tuple):
        for pair in zip(found, wanted, strict=True):
            check(pair[0], pair[1], label, floor)
        return
    found = np.asarray(found)
    # The least tolerance allows for the oracle's own rounding.
    tolerance = max(2 * float(np.finfo(found.dtype).eps), 1e-9) if found.dtype.kind == "f" else 0
    if found.shape != np.shape(wanted) or not np.allclose(found, wanted, tolerance, floor, True):
        raise SystemExit(f"{label}: ndreduce gives {found}, and NumPy in float64 {wanted}")
