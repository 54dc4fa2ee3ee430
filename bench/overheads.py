"""What fuse costs: its first call, a cached call, and planning long functions."""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndreduce

from .harness.cases import Array, sample
from .harness.measure import best_in_turn
from .harness.report import figure, processor, table
from .suites.fused import errors

Function = Callable[[Array, Array], Any]
LONG = (300, 3000)


def losses(a: Array, b: Array) -> tuple[Any, Any, Any]:
    """Twenty operations, of which three are reductions."""
    d = a - b
    size = np.abs(d)
    relative = 2 * size / (np.abs(a) + np.abs(b) + 1e-9)
    huber = np.where(size < 1, 0.5 * d * d, size - 0.5)
    return huber.mean(), 100 * relative.std(), np.sqrt(((d / b) ** 2).mean())


def chain(operations: int, a: Array, b: Array) -> Any:
    """No two of its steps are the same, so none is shared. The last is a sum."""
    for step in range(1, operations):
        a = a * (1 - 1 / (step + 1)) if step % 2 else a + b
    return a.sum()


def first_call(function: Function, a: Array, b: Array) -> Any:
    return ndreduce.fuse(function)(a, b)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.overheads", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the best is kept (default: 5)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")

    a, b = (sample("float64", (5, 2), seed) for seed in (0, 1))
    cold = timeit.timeit(partial(first_call, losses, a, b), number=1)
    functions: dict[str, Function] = {
        "losses, 20 nodes": losses,
        "chain, 20 nodes": partial(chain, 20),
        "errors, 5 nodes": partial(errors, axis=0),
    }
    rows = []
    for name, function in functions.items():
        calls = (function, ndreduce.fuse(function), partial(first_call, function))
        plain, cached, first = best_in_turn(rounds, *(partial(call, a, b) for call in calls))
        rows.append([name, figure(plain, 1e6), figure(cached, 1e6), figure(first - plain, 1e3)])
    print(f"{processor()}; {ndreduce.build_info()['mode']} build; arrays of {a.size} values\n")
    print(table(["Function", "Undecorated (µs)", "Cached (µs)", "First call adds (ms)"], rows))
    print(f"\nThe first call in this process, of losses, took {figure(cold, 1e3)} ms.\n")

    plans = (partial(ndreduce.fuse(partial(chain, nodes)).explain, a, b) for nodes in LONG)
    rows = [
        [str(nodes), figure(seconds, 1e3), figure(seconds / nodes, 1e6)]
        for nodes, seconds in zip(LONG, best_in_turn(rounds, *plans), strict=True)
    ]
    print(table(["Nodes", "Planning (ms)", "For each node (µs)"], rows))


if __name__ == "__main__":
    main()
