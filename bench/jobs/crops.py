"""A year of satellite scenes over farmland: zarr, and xarray on a local Dask cluster. The job was
written after public code, and its steps were not chosen to suit ndreduce."""

from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from .arrays import patches, temporary
from .job import Job, Names, marked

DATES, SIDE, FIELDS = 48, 384, 400

STEPS = {
    "ndvi": marked("kept(ndvi_of(scenes))"),
    "clear_count": marked("ndvi.nr.count('time').compute()"),
    "monthly_median": marked("kept(ndvi.nr.resample(time='MS').median())"),
    "percentiles": (
        "ndvi.chunk(time=-1).quantile([0.1, 0.5, 0.9], 'time').compute()",
        "ndvi.nr.quantile([0.1, 0.5, 0.9], 'time').compute()",
    ),
    # Of a sixteenth of the scene, since xarray loops over the pixels in Python.
    "gaps_filled": (
        "kept(monthly_median.chunk(time=-1)[:, :96, :96].interpolate_na('time'))",
        "kept(monthly_median[:, :96, :96].nr.interpolate_na('time'))",
    ),
    "carried": marked("kept(ndvi.nr.ffill('time').nr.bfill('time'))"),
    "smooth": marked("kept(carried.nr.rolling(time=3, center=True, min_periods=1).mean())"),
    "date_of_peak": marked("smooth.nr.idxmax('time').compute()"),
    "field_means": marked("smooth.nr.groupby(fields).mean(method='map-reduce').compute()"),
    "field_spread": marked("smooth.nr.groupby(fields).std(method='map-reduce').compute()"),
    "texture": marked("monthly_median[[4, 6]].nr.rolling(y=5, x=5, center=True).std().compute()"),
    "overview": marked("monthly_median.nr.coarsen(y=4, x=4).mean().compute()"),
    "commonest_class": ("commonest(scenes.scl).compute()", "scenes.scl.nr.mode('time').compute()"),
    "red_against_nir": (
        "da.histogram2d(*bands(scenes), (edges, edges))[0].compute()",
        "nr.histogram2d(*bands(scenes), (edges, edges))[0].compute()",
    ),
}


def write_scenes(path: Path) -> None:
    import pandas as pd
    import xarray as xr
    from scipy import ndimage

    random, shape = np.random.default_rng(0), (DATES, SIDE, SIDE)
    peak = random.uniform(15, 33, FIELDS)[patches(shape[1:], FIELDS, random)]
    green = np.exp(-(((np.arange(DATES)[:, None, None] - peak) / 8) ** 2))
    cloudy = ndimage.zoom(random.random((DATES, 16, 16)), (1, 24, 24), order=0) < 0.35
    classes = np.where(green + random.normal(0, 0.1, shape) > 0.3, 4, 5)
    variables = {
        "red": (1500 - 1100 * green + random.normal(0, 60, shape)).astype("u2"),
        "nir": (2000 + 2500 * green + random.normal(0, 120, shape)).astype("u2"),
        "scl": np.where(cloudy, 9, classes).astype("u1"),
    }
    days, metres = pd.date_range("2023", periods=DATES, freq="7D"), np.arange(SIDE) * 10.0
    cube = xr.Dataset(
        {name: (("time", "y", "x"), band) for name, band in variables.items()},
        {"time": days, "y": -metres, "x": metres},
    )
    cube.chunk(time=8, y=192, x=192).to_zarr(path, consolidated=False)


def kept(lazy: Any) -> Any:
    """Under a new name, or a later round would find the result of the last."""
    from distributed import wait

    result = lazy.copy(data=lazy.data.map_blocks(np.asarray, name=uuid4().hex)).persist()
    wait(result)
    return result


def ndvi_of(scenes: Any) -> Any:
    clear = scenes[["red", "nir"]].where(scenes.scl.isin([4, 5, 6]))
    return ((clear.nir - clear.red) / (clear.nir + clear.red)).rename("ndvi")


def commonest(classes: Any) -> Any:
    import xarray as xr
    from scipy import stats

    return xr.apply_ufunc(
        lambda x: stats.mode(x, axis=-1).mode,
        classes.chunk(time=-1),
        input_core_dims=[["time"]],
        dask="parallelized",
        output_dtypes=[classes.dtype],
    )


def bands(scenes: Any) -> list[Any]:
    return [scenes[name].data[::4].ravel() for name in ("red", "nir")]


def crops() -> Names:
    import dask.array as da
    import xarray as xr

    file, fields = temporary("scenes.zarr"), patches((SIDE, SIDE), FIELDS, np.random.default_rng(1))
    write_scenes(file["path"])
    return {
        **file,
        **{each.__name__: each for each in (kept, ndvi_of, commonest, bands)},
        "da": da,
        "scenes": xr.open_zarr(file["path"], consolidated=False),
        "fields": xr.DataArray(fields, dims=("y", "x"), name="field"),
        "edges": np.linspace(0, 6000, 101),
    }


def cluster() -> Any:
    from ..cluster import local_cluster

    return local_cluster("1.7GB")


JOBS = {"crops": Job(crops, STEPS, 1e-3, setting=cluster)}
