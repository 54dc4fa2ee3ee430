"""What a container costs beside the bare array, and what it gains on its own library."""

import argparse
import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

import ndreduce as nr

from .harness.cases import sample
from .harness.measure import best_in_turn, check
from .harness.report import figure, processor, table

SHAPE = (4000, 2500)
# The container, a call on it as `c`, the same on the bare array `a`, and the usual way.
CALLS = [
    ("masked", "nr.mean(c, 0)", "nr.mean(a, 0)", "c.mean(0)"),
    ("masked", "nr.mean(c)", "nr.mean(a)", "c.mean()"),
    ("masked", "nr.std(c, 0)", "nr.std(a, 0)", "c.std(0)"),
    ("masked", "nr.std(c)", "nr.std(a)", "c.std()"),
    ("masked", "nr.median(c, 0)", "nr.median(a, 0)", "np.ma.median(c, 0)"),
    ("DataFrame", "nr.nanstd(c, 0)", "nr.nanstd(a, 0)", "np.nanstd(c, 0)"),
    ("DataFrame", "nr.std(c, 0)", "nr.nanstd(a, 0)", "np.std(c, 0)"),
    ("DataFrame", "c.nr.std()", "nr.nanstd(a, 0, ddof=1)", "c.std()"),
    ("DataFrame", "c.nr.median()", "nr.nanmedian(a, 0)", "c.median()"),
    ("DataArray", "nr.std(c, 0)", "nr.nanstd(a, 0)", "np.std(c, 0)"),
    ("DataArray", "c.nr.std('t')", "nr.nanstd(a, 0)", "c.std('t')"),
    ("DataArray", "c.nr.median('t')", "nr.nanmedian(a, 0)", "c.median('t')"),
    ("tensor", "nr.std(c, 0)", "nr.std(a, 0)", "c.std(0, correction=0)"),
]


def containers() -> Iterator[tuple[str, Any, Any]]:
    """Each with its bare array."""
    import pandas as pd
    import torch
    import xarray as xr

    for accessor in ("ndreduce.pandas", "ndreduce.xarray"):
        importlib.import_module(accessor)
    torch.set_num_threads(1)
    a = sample("float64", SHAPE)
    yield "masked", np.ma.array(a, mask=np.random.default_rng(1).random(SHAPE) < 0.1), a
    frame = pd.DataFrame(a)
    yield "DataFrame", frame, frame.to_numpy()
    yield "DataArray", xr.DataArray(a, dims=("t", "x")), a
    yield "tensor", torch.from_numpy(a), a


def main() -> None:
    argparse.ArgumentParser(prog="python -m bench.containers", description=__doc__).parse_args()
    nr.set_num_threads(1)
    rows = []
    for name, container, bare in containers():
        names = {"np": np, "nr": nr, "c": container, "a": bare}
        for _, *expressions in (call for call in CALLS if call[0] == name):
            calls = [eval(f"lambda: {expression}", names) for expression in expressions]
            check(calls[0](), np.asarray(calls[2]()), expressions[0], 0)
            ours, plain, usual = best_in_turn(5, *calls)
            times = (figure(seconds, 1e3) for seconds in (ours, plain, usual))
            rows.append([name, expressions[0], *times, figure(ours / plain), figure(usual / ours)])
    print(f"{processor()}; one thread; float64 {SHAPE}; in ms\n")
    print(table(["Container", "Call", "ndreduce", "Bare array", "Usual", "Cost", "Lead"], rows, 2))


if __name__ == "__main__":
    main()
