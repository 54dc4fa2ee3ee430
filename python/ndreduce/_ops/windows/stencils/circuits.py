"""Circuits of gates, each of which combines two planes at every place; see pyx/base/stencil.pxd.

Neighbouring boxes share most of their taps. So a gate that is needed again at another place, such
as one that sorts a column, is made only once, and its plane is read with a shift.

A footprint comes as runs of taps along one axis. Each has the place in the tile at which its row
of the box begins, and the columns at which it starts and stops.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ...._core.dtypes import INDEX, Array

LEAST, GREATEST, SPOIL, COPY = range(4)


class Wire(NamedTuple):
    """A plane of values, from some places further on."""

    source: int  # a gate's number, from 1; or minus the place at which the tile itself is read
    shift: int = 0
    part: int = 0  # of the tile

    def moved(self, places: int) -> "Wire":
        return Wire(self.source, self.shift + places, self.part)


TILE = Wire(0)


class Circuit:
    def __init__(self) -> None:
        self.gates: dict[tuple[int, Wire, Wire], int] = {}

    def gate(self, operator: int, a: Wire, b: Wire) -> Wire:
        shift = min(a.shift, b.shift)
        key = operator, a.moved(-shift), b.moved(-shift)
        return Wire(self.gates.setdefault(key, len(self.gates) + 1), shift)

    def run(self, operator: int, count: int, step: int) -> Wire:
        """Some evenly spaced taps, by doubling. The two halves may overlap."""
        if count == 1:
            return TILE
        half = self.run(operator, (count + 1) // 2, step)
        return self.gate(operator, half, half.moved(count // 2 * step))

    def sorted(self, wires: Sequence[list[Wire]]) -> list[Wire]:
        """Of lists that are each in order. Parts whose number is a power of two recur most."""
        if len(wires) == 1:
            return wires[0]
        half = 1 << (len(wires) - 1).bit_length() - 1
        return self.merged(self.sorted(wires[:half]), self.sorted(wires[half:]))

    def sorted_taps(self, runs: Array, step: int, part: int) -> list[Wire]:
        """Sorts each column of taps, across the runs, and merges the columns."""
        columns = defaultdict(list)
        for row, start, stop in runs.tolist():
            for column in range(start, stop):
                columns[column].append([Wire(-row, column * step, part)])
        return self.sorted([self.sorted(columns[column]) for column in sorted(columns)])

    def merged(self, a: list[Wire], b: list[Wire]) -> list[Wire]:
        """Batcher's odd-even merge, for any two lengths."""
        if not (a and b):
            return a + b
        if len(a) == len(b) == 1:
            return [self.gate(LEAST, a[0], b[0]), self.gate(GREATEST, a[0], b[0])]
        (first, *evens), odds = self.merged(a[::2], b[::2]), self.merged(a[1::2], b[1::2])
        middle = [wire for x, y in zip(odds, evens, strict=False) for wire in self.merged([x], [y])]
        return [first, *middle, *evens[len(odds) :], *odds[len(evens) :]]

    def table(self, result: Wire) -> Array:
        """The gates that a result needs, as the engine takes them."""
        if result.source < 1 or result.shift:
            self.gates[COPY, result, result] = len(self.gates) + 1
            result = Wire(len(self.gates))
        extras, planes = {result.source: 0}, {result.source: 1}
        rows: list[list[int]] = []
        free: list[int] = []
        unused = itertools.count(2)
        # Backwards, a gate's plane is taken at its last use, and is free again before the gate.
        for (operator, *wires), number in reversed(self.gates.items()):
            if number not in planes:
                continue
            row = [operator, planes[number]]
            if rows:  # then it may write over an operand
                free.append(planes.pop(number))
            for source, shift, part in wires:
                if source > 0:
                    extras[source] = max(extras.get(source, 0), extras[number] + shift)
                    if source not in planes:
                        planes[source] = free.pop() if free else next(unused)
                row += (planes[source], shift) if source > 0 else (-part, shift - source)
            rows.append([*row, extras[number]])
        return np.array(rows[::-1], INDEX)


def combining(operator: int, runs: Array, step: int) -> Array:
    """Combines all the taps, which are `step` places apart within a run."""
    circuit = Circuit()
    wires = (
        circuit.run(operator, stop - start, step).moved(row + start * step)
        for row, start, stop in runs.tolist()
    )
    return circuit.table(reduce(partial(circuit.gate, operator), wires))


def selecting(fewest: Mapping[int, int], runs: Array, step: int, has_nan: bool) -> Array:
    """Takes the highest of some ranks, each of which needs a number of values that are no gaps.

    In order, the tile's second part has the largest key in as many last places as there are values.
    """
    circuit, (lowest, *higher) = Circuit(), sorted(fewest)
    keys = circuit.sorted_taps(runs, step, 0)
    marks = circuit.sorted_taps(runs, step, 1) if higher else []
    result = keys[lowest]
    for rank in higher:
        candidate = circuit.gate(LEAST, keys[rank], marks[-fewest[rank]])
        result = circuit.gate(GREATEST, result, candidate)
    return circuit.table(circuit.gate(SPOIL, result, keys[-1]) if has_nan else result)
