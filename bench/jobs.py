"""Four users' jobs, each step as people write it today and with ndreduce, on all threads."""

import argparse
import importlib
import json
import math
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import ndreduce

from .measure import PAUSE
from .report import figure, processor, table
from .workloads import JOBS, Job


def numbers(result: Any) -> list[Any]:
    if isinstance(result, tuple | list):
        return [array for part in result for array in numbers(part)]
    if hasattr(result, "detach"):
        result = result.double()
    return [np.ma.filled(np.ma.asarray(np.asanyarray(result), float), np.nan)]


def compare(step: str, ours: Any, usual: Any, tolerance: float) -> None:
    """The usual way's error is in proportion to its largest result."""
    for found, wanted in zip(numbers(ours), numbers(usual), strict=True):
        allowed = tolerance * np.nanmax(np.abs(wanted))
        if found.shape != wanted.shape or not np.allclose(found, wanted, 0, allowed, True):
            raise SystemExit(f"{step}: ndreduce gives {found}, and the usual way {wanted}")


def seconds_of(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(job: Job, rounds: int) -> dict[str, list[float]]:
    """For each step, the best time of the usual way and of ours. The two run whole, in turn."""
    names = {"np": np, "nr": ndreduce, **job.data()}
    calls = {
        step: [eval(f"lambda: ({way})", names) for way in ways] for step, ways in job.steps.items()
    }
    for step, (usual, ours) in calls.items():
        compare(step, ours(), usual(), job.tolerance)
    best = {step: [math.inf, math.inf] for step in calls}
    for _ in range(rounds):
        for way in range(2):
            time.sleep(PAUSE)
            for step, ways in calls.items():
                best[step][way] = min(best[step][way], seconds_of(ways[way]))
    return best


def print_steps(name: str, steps: dict[str, list[float]]) -> None:
    whole = [sum(way) for way in zip(*steps.values(), strict=True)]
    rows = [
        [step, figure(usual, 1e3), figure(ours, 1e3), figure(usual / ours)]
        for step, (usual, ours) in (steps | {"Whole job": whole}).items()
    ]
    print(f"\n### {name} (ms)\n\n{table(['Step', 'Usual', 'ndreduce', 'Gain'], rows)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.jobs", description=__doc__)
    add = parser.add_argument
    add("--jobs", nargs="+", choices=JOBS, default=[*JOBS])
    add("--rounds", type=int, default=3, help="the best is kept (default: 3)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for accessor in ("ndreduce.pandas", "ndreduce.xarray"):
        importlib.import_module(accessor)
    warnings.simplefilter("ignore")
    setting = {"processor": processor(), "threads": ndreduce.get_num_threads()}
    print("{processor}; threads: {threads}".format(**setting), ndreduce.build_info()["isa"])
    results = {}
    for name in options.jobs:
        results[name] = measure(JOBS[name], options.rounds)
        print_steps(name, results[name])
    if options.json:
        options.json.write_text(json.dumps({**setting, "jobs": results}, indent=1) + "\n")


if __name__ == "__main__":
    main()
