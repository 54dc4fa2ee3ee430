"""Two jobs on arrays in memory, written after public code. Their steps were not chosen to suit
ndreduce. Reading the file counts, as does every other step that stays with the usual library."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .job import Job, Names, marked


def patches(shape: tuple[int, ...], count: int, random: np.random.Generator) -> Any:
    """A map of zones, numbered from 0. Each pixel belongs to the nearest of some random points."""
    from scipy import ndimage

    seeds = np.full(shape, -1)
    seeds.flat[random.choice(seeds.size, count, replace=False)] = np.arange(count)
    nearest = ndimage.distance_transform_edt(seeds < 0, return_distances=False, return_indices=True)
    return seeds[tuple(nearest)]


def temporary(name: str) -> Names:
    """The `path` of a file, which lasts as long as these names do."""
    folder = TemporaryDirectory()
    return {"folder": folder, "path": Path(folder.name, name)}


def heatwaves() -> Names:
    """Marine heatwaves in 10 years of daily sea temperatures: packed netCDF, xarray in memory."""
    import pandas as pd
    import xarray as xr
    from scipy import ndimage

    random, days = np.random.default_rng(0), pd.date_range("2011", "2020-12-31")
    t = np.arange(len(days))[:, None, None]
    noise = ndimage.gaussian_filter1d(random.normal(0, 3, (len(days), 24, 40)), 3, axis=0)
    values = (288 + 4 * np.sin(t * 2 * np.pi / 365.25) + t * 1e-4 + noise).astype("f4")
    values[:, 6:18, 10:30] = np.nan  # land
    coords = {"time": days, "lat": np.linspace(-57.5, 57.5, 24), "lon": np.arange(40) * 9.0}
    packing = {"dtype": "i2", "scale_factor": np.float32(0.01), "add_offset": np.float32(288)}
    encoding = {"sst": packing | {"_FillValue": -32768, "zlib": True, "complevel": 1}}
    sea, file = xr.DataArray(values, coords, name="sst"), temporary("sst.nc")
    sea.to_netcdf(file["path"], encoding=encoding)
    basins = patches((24, 40), 12, np.random.default_rng(1))
    return file | {
        "xr": xr,
        "area": np.cos(np.deg2rad(sea.lat)),
        "basins": xr.DataArray(basins, dims=("lat", "lon"), name="basin"),
    }


# The port only adds `.nr`.
HEATWAVES = {
    "sst": marked("xr.load_dataset(path).sst"),
    "climatology": marked("sst.nr.groupby('time.dayofyear').mean()"),
    "smooth": marked(
        "climatology.pad(dayofyear=15, mode='wrap').nr.rolling(dayofyear=31, center=True).mean()"
        ".isel(dayofyear=slice(15, -15))"
    ),
    "anomalies": marked("sst.nr.groupby('time.dayofyear') - smooth"),
    "trend": marked("anomalies.nr.polyfit('time', 1).polyfit_coefficients"),
    "detrended": marked("anomalies - xr.polyval(anomalies.time, trend)"),
    "threshold": marked(
        "detrended.rolling(time=5, center=True).construct('window')"
        ".nr.groupby('time.dayofyear').quantile(0.9, dim=['time', 'window'])"
    ),
    "hot": marked("detrended.nr.groupby('time.dayofyear') > threshold"),
    "spells": marked(
        "(total := hot.nr.cumsum('time')) - total.where(~hot).nr.ffill('time').fillna(0)"
    ),
    "longest spell": marked("spells.nr.resample(time='YS').max()"),
    "days a year": marked("hot.nr.resample(time='YS').sum()"),
    "mean intensity": marked("detrended.where(hot).nr.resample(time='YS').mean()"),
    "date of record": marked("detrended.nr.idxmax('time')"),
    "year by season": marked("detrended.nr.groupby(['time.year', 'time.season']).mean()"),
    "area in heatwave": marked("hot.where(sst.notnull()).nr.weighted(area).mean(('lat', 'lon'))"),
    "basin means": marked("detrended.nr.groupby(basins).mean()"),
    "index": marked(
        "detrended.sel(lat=slice(-5, 5), lon=slice(0, 60)).nr.weighted(area).mean(('lat', 'lon'))"
    ),
    "teleconnection": ("xr.corr(detrended, index, 'time')", "detrended.nr.corr(index, 'time')"),
    "monthly": marked("detrended.nr.resample(time='MS').mean()"),
    "rank of each month": marked("monthly.nr.rank('time', pct=True)"),
    "area quantiles": marked(
        "monthly.nr.weighted(area).quantile([0.1, 0.5, 0.9], dim=('lat', 'lon'))"
    ),
}


def calcium() -> Names:
    """Neurons in a two-photon movie: uint16 in HDF5, NumPy and SciPy."""
    import h5py
    from scipy import ndimage, stats

    def read(path: Path) -> Any:
        with h5py.File(path) as stored:
            return stored["movie"][:]

    random, file = np.random.default_rng(0), temporary("movie.h5")
    zones = patches((128, 128), 150, np.random.default_rng(1)) + 1
    cells = zones * (ndimage.minimum_filter(zones, 3) == ndimage.maximum_filter(zones, 3))
    spikes = ndimage.uniform_filter1d(random.poisson(0.02, (3000, 151)) * 4000.0, 10, axis=0)
    spikes[:, 0] = 0  # the background
    with h5py.File(file["path"], "w") as stored:
        movie = stored.create_dataset("movie", (3000, 128, 128), "u2", chunks=(50, 128, 128))
        for t in range(0, 3000, 500):
            movie[t : t + 500] = random.poisson(200 + spikes[t : t + 500][:, cells])
    return file | {
        "ndimage": ndimage,
        "stats": stats,
        "read": read,
        "cells": cells,
        "ids": np.arange(1, 151),
        "onsets": np.arange(30, 2900, 60),
    }


def as_in(library: str, line: str) -> tuple[str, str]:
    """A line with that library in place of the `nr` that it shows, and as it is."""
    return line.replace("nr.", f"{library}."), line


CALCIUM = {
    "movie": marked("read(path)"),
    "projections": (
        "movie.mean(0), movie.max(0), movie.std(0)",
        "nr.describe(movie, 0, stats=('mean', 'max', 'std'))",
    ),
    "bleaching curve": ("movie.mean((1, 2))", "nr.mean(movie, (1, 2))"),
    "binned": as_in("np", "nr.mean(movie.reshape(-1, 10, 128, 128), 1, dtype='f4')"),
    "despeckled": as_in("ndimage", "nr.median_filter(binned, (1, 3, 3))"),
    "blurred": marked("ndimage.gaussian_filter(despeckled, (0, 1, 1))"),
    "somata": as_in("ndimage", "blurred - nr.uniform_filter(blurred, (1, 25, 25))"),
    "resting image": as_in("np", "nr.percentile(blurred, 10, axis=0)"),
    "correlation image": (
        "((z := (somata - somata.mean(0)) / somata.std(0))[:, 1:, 1:] * z[:, :-1, 1:]).mean(0) / 2"
        " + (z[:, 1:, 1:] * z[:, 1:, :-1]).mean(0) / 2",
        "nr.correlation(somata[:, 1:, 1:], somata[:, :-1, 1:], 0) / 2"
        " + nr.correlation(somata[:, 1:, 1:], somata[:, 1:, :-1], 0) / 2",
    ),
    "brightest 5 frames": (
        "np.partition(somata, -5, axis=0)[-5:].mean(0)",
        "nr.top_k(somata, 5, axis=0).values.mean(0)",
    ),
    "display range": as_in("np", "nr.percentile(binned, [1, 99.8])"),
    "traces": (
        "np.array([movie[:, cells == cell].mean(1) for cell in ids])",
        "nr.groupby(cells, size=151).mean(movie, (1, 2)).T[ids]",
    ),
    "baseline": (
        "np.array([ndimage.percentile_filter(trace, 8, 601) for trace in traces])",
        "nr.percentile_filter(traces, 8, 601, axes=1)",
    ),
    "change": marked("(traces - baseline) / baseline"),
    "noise": as_in("stats", "nr.median_abs_deviation(change, axis=1, scale='normal')"),
    "skewness": ("stats.skew(change, axis=1)", "nr.describe(change, 1, stats='skew').skew"),
    "trial average": as_in("np", "nr.mean([movie[t - 10 : t + 30] for t in onsets], axis=0)"),
    "rank correlations": (
        "stats.spearmanr(change, axis=1).statistic",
        "nr.correlation_matrix(change, axis=1, method='spearman')",
    ),
}

JOBS = {"heatwaves": Job(heatwaves, HEATWAVES, 1e-6), "calcium": Job(calcium, CALCIUM, 1e-5)}
