"""Time a job's steps in each way, and print them."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from statistics import geometric_mean
from typing import Any

import numpy as np

import ndreduce

from ..harness.measure import PAUSE
from ..harness.report import figure, table
from .comparing import compare
from .job import Job, Names

Seconds = dict[str, float]  # of each way: "usual", "ours" and perhaps "polars"
HEADINGS = {"usual": "Usual", "ours": "ndreduce", "polars": "Polars"}


def compiled(line: str, names: Names) -> Callable[[], Any]:
    call: Callable[[], Any] = eval(f"lambda: ({line})", names)
    return call


def seconds_of(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(job: Job, rounds: int, with_polars: bool) -> dict[str, Seconds]:
    """For each step, the best time of each way. The ways run whole, in turn."""
    names = {"np": np, "nr": ndreduce, **job.data()}
    own = names.copy()
    calls: dict[str, dict[str, Callable[[], Any]]] = {"usual": {}, "ours": {}}
    if job.polars and with_polars:
        converted = job.polars.data(names)
        calls["polars"] = {step: compiled(job.polars.steps[step], converted) for step in job.steps}
    for step, (usual, ours) in job.steps.items():
        calls["usual"][step], calls["ours"][step] = compiled(usual, names), compiled(ours, own)
        wanted = calls["usual"][step]()
        compare(step, compiled(ours, names)(), wanted, job.tolerance)
        if step.isidentifier() and step not in names:
            names[step], own[step] = wanted, calls["ours"][step]()
    best = {step: dict.fromkeys(calls, math.inf) for step in job.steps}
    for _ in range(rounds):
        for way, steps in calls.items():
            time.sleep(PAUSE)
            for step, call in steps.items():
                best[step][way] = min(best[step][way], seconds_of(call))
    return best


def total(steps: Iterable[Seconds]) -> Seconds:
    first, *others = steps
    return {way: first[way] + sum(other[way] for other in others) for way in first}


def counted(steps: Mapping[str, Seconds], left_out: Collection[str]) -> Seconds:
    return total(seconds for step, seconds in steps.items() if step not in left_out)


def print_table(title: str, label: str, lines: Mapping[str, Seconds]) -> None:
    ways = [way for way in HEADINGS if way in next(iter(lines.values()))]
    peers = [way for way in ways if way != "ours"]
    rows = [
        [
            name,
            *(figure(seconds[way], 1e3) for way in ways),
            *(figure(seconds[way] / seconds["ours"]) for way in peers),
        ]
        for name, seconds in lines.items()
    ]
    headings = [label, *(HEADINGS[way] for way in ways), *["Gain", "Over Polars"][: len(peers)]]
    print(f"\n### {title} (ms)\n\n{table(headings, rows)}", flush=True)


def print_steps(name: str, steps: dict[str, Seconds], left_out: Collection[str] = ()) -> None:
    lines = {f"{step} *" if step in left_out else step: steps[step] for step in steps}
    lines["Whole job"] = total(steps.values())
    if left_out:
        lines["Without the steps marked *"] = counted(steps, left_out)
    print_table(name, "Step", lines)


def print_together(title: str, jobs: dict[str, Seconds]) -> None:
    whole = total(jobs.values())
    mean = {way: geometric_mean(job[way] for job in jobs.values()) for way in whole}
    print_table(title, "Job", jobs | {"Sum": whole, "Geometric mean": mean})
