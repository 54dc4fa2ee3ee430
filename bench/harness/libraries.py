"""The contenders' libraries. Peers are optional, and are imported only after `use_threads`."""

import importlib.metadata
import importlib.util
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import ndreduce

from .cases import Array

OURS = "ndreduce"
Names = dict[str, Any]


@dataclass(frozen=True)
class Library:
    module: str
    alias: str  # its name in expressions
    distribution: str = ""  # its name to pip, if that is not the package's

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    def version(self) -> str | None:
        """None if it is not installed."""
        if importlib.util.find_spec(self.package) is None:
            return None
        if self.package == OURS:  # a build in place has no metadata
            return str(ndreduce.build_info()["version"])
        return importlib.metadata.version(self.distribution or self.package)

    def prepare(
        self, expression: str, inputs: Mapping[str, Array], constants: Mapping[str, Any]
    ) -> tuple[str, Names]:
        """The expression to time and its names, with the inputs in the library's own type."""
        return expression, {self.alias: importlib.import_module(self.module), **constants, **inputs}


class Torch(Library):
    def prepare(
        self, expression: str, inputs: Mapping[str, Array], constants: Mapping[str, Any]
    ) -> tuple[str, Names]:
        import torch

        torch.set_num_threads(ndreduce.get_num_threads())
        tensors: Names = {name: torch.from_numpy(array) for name, array in inputs.items()}
        return super().prepare(expression, tensors, constants)


class Jax(Library):
    """Jitted, with x64. Its arrays are contiguous copies, made before the timing."""

    def prepare(
        self, expression: str, inputs: Mapping[str, Array], constants: Mapping[str, Any]
    ) -> tuple[str, Names]:
        import jax

        jax.config.update("jax_enable_x64", True)
        _, names = super().prepare(expression, {}, {"jax": jax, **constants})
        arguments = ", ".join(inputs)
        names["jitted"] = jax.jit(eval(f"lambda {arguments}: ({expression})", names))
        names |= {name: jax.numpy.array(array) for name, array in inputs.items()}
        return f"jax.block_until_ready(jitted({arguments}))", names


class Polars(Library):
    """For whole series only. NaN becomes null."""

    def prepare(
        self, expression: str, inputs: Mapping[str, Array], constants: Mapping[str, Any]
    ) -> tuple[str, Names]:
        import polars

        flat = {name: array for name, array in inputs.items() if array.ndim == 1}
        series: Names = {
            name: polars.Series(array, nan_to_null=True) for name, array in flat.items()
        }
        return super().prepare(expression, series, constants)


class TaLib(Library):
    """For series of float64 with no gaps, since after one NaN all its results are NaN."""

    def prepare(
        self, expression: str, inputs: Mapping[str, Array], constants: Mapping[str, Any]
    ) -> tuple[str, Names]:
        whole = {name: array for name, array in inputs.items() if not np.isnan(array).any()}
        return super().prepare(expression, whole, constants)


LIBRARIES = {
    OURS: Library("ndreduce", "nr"),
    "NumPy": Library("numpy", "np"),
    "bottleneck": Library("bottleneck", "bn"),
    "numbagg": Library("numbagg", "numbagg"),
    "reducers": Library("reducers", "reducers"),
    "PyTorch": Torch("torch", "torch"),
    "JAX": Jax("jax.numpy", "jnp"),
    "numexpr": Library("numexpr", "ne"),
    "Polars": Polars("polars", "pl"),
    "pandas": Library("pandas", "pd"),
    "TA-Lib": TaLib("talib", "talib", "TA-Lib"),
    "flox": Library("flox", "flox"),
    "fast-histogram": Library("fast_histogram", "fast_histogram"),
    "SciPy": Library("scipy", "scipy"),
    "astropy": Library("astropy.stats", "stats"),
    "Dask": Library("dask.array", "da"),
}


def in_chunks(array: Array) -> Any:
    """A Dask array, cut into eight along its first axis."""
    import dask.array as da

    return da.from_array(array, {0: -(-len(array) // 8)}, name=False)


def compute(lazy: Any) -> Any:
    return lazy.compute(scheduler="threads", num_workers=ndreduce.get_num_threads())


def use_threads(threads: int) -> None:
    """Give every library the same threads. JAX has no switch, so the process is pinned."""
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        if threads > len(cores):
            raise ValueError(f"this process has only {len(cores)} cores")
        os.sched_setaffinity(0, cores[-threads:])
    elif threads != os.cpu_count():
        raise ValueError("this platform cannot pin a process to some of its cores")
    for variable in (
        "OMP_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "RAYON_NUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "POLARS_MAX_THREADS",
    ):
        os.environ[variable] = str(threads)
    os.environ["JAX_PLATFORMS"] = "cpu"
    ndreduce.set_num_threads(threads)
    if ndreduce.get_num_threads() != threads:
        raise ValueError("this build of ndreduce has no OpenMP")
