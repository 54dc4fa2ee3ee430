"""How many times as slow each kind of data makes each function as ordinary data does."""

import argparse
import re
import warnings
from functools import partial

import numpy as np

import ndreduce as nr

from .harness.kinds import KINDS
from .harness.measure import best_in_turn
from .harness.report import processor, table

CALLS = (
    *(f"nr.{name}(a, axis)" for name in ("sum", "prod", "std", "nanstd", "max", "argmax")),
    *(f"nr.{name}(a, axis)" for name in ("logsumexp", "vector_norm", "median", "cumsum")),
    "nr.describe(a, axis, stats='kurtosis')",
    "nr.describe(a, axis, stats='std', weights=weights)",
    "nr.correlation(a, weights, axis)",
    "nr.sigma_clipped_stats(a, axis=axis)",
    *(f"nr.move_{name}(a, 20, 1, axis)" for name in ("mean", "std", "skew", "median")),
    "nr.move_corr(a, weights, 20, 1, axis)",
    "nr.ewm_std(a, span=20, axis=axis)",
    "groups.std(a, axis, skipna=True)",
)
SHAPES = {"series": (2**19,), "columns": (2**9, 2**10), "short": (8, 2**16)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.slowness", description=__doc__)
    add = parser.add_argument
    add("--calls", default="", metavar="REGEX")
    add("--dtype", choices=("float32", "float64"), default="float64")
    add("--over", type=float, default=0, metavar="RATIO", help="list only the calls that reach it")
    options = parser.parse_args()
    nr.set_num_threads(1)
    warnings.simplefilter("ignore")
    rows, random = [], np.random.default_rng(0)
    for layout, shape in SHAPES.items():
        ordinary = random.normal(1, 1, shape).astype(options.dtype)
        arrays = [kind(ordinary) for kind in KINDS.values()]
        groups = nr.groupby(np.arange(shape[0]) % 4)
        names = {"nr": nr, "axis": 0, "weights": random.random(shape), "groups": groups}
        for call in filter(re.compile(options.calls).search, CALLS):
            function = eval(f"lambda a: {call}", names)
            usual, *others = best_in_turn(2, *(partial(function, a) for a in arrays))
            if max(others) >= options.over * usual:
                rows.append([call, layout, *(f"{each / usual:.1f}" for each in others)])
    print(f"{processor()}; one thread; {options.dtype}\n")
    print(table(["Call", "Layout", *[*KINDS][1:]], rows, 2) if rows else "No call is that slow.")


if __name__ == "__main__":
    main()
