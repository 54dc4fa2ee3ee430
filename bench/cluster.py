"""A record larger than memory on a local Dask cluster, with xarray and flox, and with `.nr`."""

import argparse
import importlib
import logging
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
import pandas as pd
import xarray as xr
from distributed import Client, KilledWorker, get_client
from distributed.diagnostics import MemorySampler

from .harness.report import figure, processor, table
from .jobs.comparing import compare

WORKERS = 2
SIDE = 1024
PATIENCE = 300  # seconds
SAMPLED = {"y": slice(None, None, 64), "x": slice(None, None, 64)}


class Case(NamedTuple):
    call: Callable[[Any], Any]  # of a DataArray, or of its accessor
    by_hand: Any = None  # chunks that xarray is given first. With Dask's choice its workers die


CASES = {
    "mean": Case(lambda x: x.mean("time")),
    "monthly median": Case(lambda x: x.resample(time="MS").median()),
    "quantile": Case(lambda x: x.quantile(0.9, "time"), {"time": -1, "y": 16}),
    "monthly climatology": Case(lambda x: x.groupby("time.month").mean()),
    "daily climatology": Case(lambda x: x.groupby("time.dayofyear").mean()),
    "rolling std": Case(lambda x: x.rolling(time=7, min_periods=2).std()),
    "forward fill": Case(lambda x: x.ffill("time")),
}


class Run(NamedTuple):
    sample: Any
    seconds: float
    tasks: float  # for each chunk, beyond the one that makes it
    peak: float  # bytes, in all the workers' processes together


def local_cluster(memory: str) -> Any:
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    return Client(n_workers=WORKERS, threads_per_worker=1, memory_limit=memory, **options)


def scenes(block_info: Any = None) -> Any:
    """Noise, of which a quarter is missing. It stands in for reading a file."""
    shape, seed = block_info[None]["chunk-shape"], block_info[None]["chunk-location"]
    values = np.random.default_rng(seed).random(shape, np.float32)
    values -= 0.25
    with np.errstate(invalid="ignore"):
        return np.sqrt(values, out=values)


def record(days: int, chunk: tuple[int, int, int]) -> xr.DataArray:
    chunks = da.core.normalize_chunks(chunk, (days, SIDE, SIDE))
    values = da.map_blocks(scenes, chunks=chunks, meta=np.empty((0, 0, 0), np.float32))
    return xr.DataArray(values, {"time": pd.date_range("2021", periods=days)}, ("time", "y", "x"))


def run(case: Case, data: xr.DataArray, ours: bool) -> Run:
    """All of the result is computed, and a sample of each chunk is fetched."""
    with (sampler := MemorySampler()).sample("run", interval=0.1):
        start = time.perf_counter()
        result = case.call(data.nr if ours else data.chunk(case.by_hand or {}))
        sample = get_client().compute(result.isel(SAMPLED)).result(PATIENCE)
        seconds = time.perf_counter() - start
    tasks = len(result.data.dask) / data.data.npartitions - 1
    return Run(sample, seconds, tasks, sampler.to_pandas().max(axis=None))


def measured(case: Case, data: xr.DataArray, ours: bool, memory: str) -> Run | None:
    """On a new cluster, after a run on a corner, since numbagg compiles. None if it fails."""
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), local_cluster(memory):
        run(case, data[:64, :, :8], ours)
        try:
            return run(case, data, ours)
        except (KilledWorker, TimeoutError):
            return None


def row(name: str, data: xr.DataArray, memory: str) -> list[str]:
    usual, own = runs = [measured(CASES[name], data, ours, memory) for ours in (False, True)]
    gain = ""
    if usual and own:
        compare(name, own.sample, usual.sample, 1e-3)
        gain = figure(usual.seconds / own.seconds)
    cells = [
        (figure(x.seconds), f"{x.tasks:.1f}", f"{x.peak / 1e6:.0f}") if x else ("fails", "-", "-")
        for x in runs
    ]
    both = [", ".join(pair) for pair in zip(*cells, strict=True)]
    return [name, str(data.data.npartitions), *both, gain]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster", description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=CASES, default=[*CASES])
    add("--days", nargs="+", type=int, default=[110, 1100], help="the lengths of the record")
    add("--chunk", nargs=3, type=int, default=[10, 256, 512], metavar=("DAYS", "Y", "X"))
    add("--memory", default="1.1GB", help="for each of the two workers (default: 1.1GB)")
    options = parser.parse_args()
    importlib.import_module("ndreduce.xarray")
    warnings.simplefilter("ignore")
    print(f"{processor()}; Dask {dask.__version__}. Each pair is xarray's, then ndreduce's.")
    for days in options.days:
        data = record(days, tuple(options.chunk))
        rows = [row(name, data, options.memory) for name in options.cases]
        head = ["Case", "Chunks", "Time (s)", "Tasks a chunk", "Peak (MB)", "Gain"]
        print(f"\n### {days} days, {data.nbytes / 1e9:.2g} GB\n\n{table(head, rows)}", flush=True)


if __name__ == "__main__":
    main()
