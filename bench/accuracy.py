"""The worst errors of ndreduce and NumPy on some hard cases, against exact arithmetic."""

import argparse
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

import ndreduce

from .harness.cases import Array
from .harness.report import table


def cases() -> Iterator[tuple[str, str, Array, int]]:
    """A function, its data in words, the data, and the axis."""
    random = np.random.default_rng(0)
    tall = random.uniform(100, 200, (1_000_000, 3))
    yield "std", "float64 (1000, 1000), normal", random.normal(0, 1, (1000, 1000)), 1
    yield "sum", "float64 (1000000, 3), 100 to 200", tall, 0
    yield "mean", "float32 (1000000, 3), 100 to 200", tall.astype(np.float32), 0
    yield "std", "float32 (1000000, 3), 100 to 200", tall.astype(np.float32), 0
    yield "std", "float64 (100000, 3), 1e12 ± 1", random.normal(1e12, 1, (100_000, 3)), 0
    yield "std", "int64 (1000, 3), 2**60 ± 1000", 2**60 + random.integers(-1000, 1001, (1000, 3)), 0
    yield "std", "float64 (1000, 3), ± 1e200", random.normal(0, 1e200, (1000, 3)), 0


def exact(function: str, values: Array) -> Fraction:
    """The square root is right to 128 bits, and all else is exact."""
    ratios = [value.as_integer_ratio() for value in values.tolist()]
    scale, count = max(denominator for _, denominator in ratios), len(ratios)
    integers = [numerator * (scale // denominator) for numerator, denominator in ratios]
    total = sum(integers)
    if function == "std":
        spread = count * sum(x * x for x in integers) - total**2
        return Fraction(math.isqrt(spread << 256), count * scale << 128)
    return Fraction(total, scale * count if function == "mean" else scale)


def error(result: Any, truth: Fraction) -> float:
    """In units in the last place of the result's type."""
    if not np.isfinite(result):
        return math.inf
    unit = float(np.spacing(result.dtype.type(float(abs(truth)))))
    return float(abs(Fraction(float(result)) - truth) / Fraction(unit))


def in_words(ulps: float) -> str:
    if math.isinf(ulps):
        return "overflows"
    return f"{ulps:.1f}" if ulps < 100 else f"{ulps:,.0f}" if ulps < 1e6 else f"{ulps:.0e}"


def main() -> None:
    argparse.ArgumentParser(prog="python -m bench.accuracy", description=__doc__).parse_args()
    rows = []
    for function, name, array, axis in cases():
        truths = [exact(function, values) for values in np.moveaxis(array, axis, -1)]
        with np.errstate(over="ignore"):
            results = [getattr(module, function)(array, axis) for module in (ndreduce, np)]
        worst = [max(map(error, result, truths)) for result in results]
        rows.append(
            [f"`{function}(a, {axis})`", name.replace("**", r"\*\*"), *map(in_words, worst)]
        )
    print(table(["Call", "Data", "ndreduce (ulp)", "NumPy (ulp)"], rows, labels=2))


if __name__ == "__main__":
    main()
