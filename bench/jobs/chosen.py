"""Four jobs that we chose, with a kernel for each step."""

from typing import Any

import numpy as np

import ndreduce as nr

from .job import Job, Names, accessed


def climate() -> Names:
    import xarray as xr

    random = np.random.default_rng(0)
    days = np.arange("2001-01-01", "2011-01-01", dtype="M8[D]").astype("M8[ns]")
    season = 5 * np.sin(np.arange(len(days)) * 2 * np.pi / 365.25)
    values = (random.normal(288, 2, (len(days), 48, 96)) + season[:, None, None]).astype("f4")
    values[:, 12:36, 20:68] = np.nan  # land
    coords = {"time": days, "lat": np.linspace(-88, 88, 48), "lon": np.arange(96) * 3.75}
    sea = xr.DataArray(values, coords, name="temperature")
    scenes = random.random((24, 768, 768), np.float32)
    scenes[random.random(scenes.shape) < 0.3] = np.nan  # cloud
    return {
        "xr": xr,
        "sea": sea,
        "lazy": sea.chunk(time=365),
        "area": np.cos(np.deg2rad(sea.lat)),
        "index": xr.DataArray(season + random.normal(size=len(days)), {"time": days}),
        "scenes": xr.DataArray(scenes, dims=("time", "y", "x")),
    }


def finance() -> Names:
    import pandas as pd

    random, days, stocks = np.random.default_rng(0), 2520, 1500
    market = random.normal(0, 0.01, days)
    values = market[:, None] + random.standard_t(4, (days, stocks)) * 0.015
    listed = random.integers(days // 2, size=stocks) * (random.random(stocks) < 0.3)
    values[(np.arange(days)[:, None] < listed) | (random.random(values.shape) < 0.01)] = np.nan
    returns = pd.DataFrame(values, pd.bdate_range("2015-01-01", periods=days))
    return {
        "returns": returns,
        "market": pd.Series(market, returns.index),
        "prices": (1 + returns).cumprod(),
        "stocks": returns.T,
        "sectors": random.integers(11, size=stocks),
        "largest": returns.iloc[:, :500],
    }


def astronomy() -> Names:
    from astropy import stats
    from scipy import ndimage

    random = np.random.default_rng(0)

    def exposure(*shape: int) -> Any:
        hits = (random.random(shape) < 0.002) * random.exponential(5000, shape)
        return (random.normal(1000, 30, shape) + hits).astype(">f4")

    frames, image = exposure(15, 768, 768), exposure(2048, 2048)
    return {
        "stats": stats,
        "ndimage": ndimage,
        "frames": frames,
        "flagged": np.ma.masked_greater(frames, 1200),
        "image": image,
        "boxes": image.reshape(32, 64, 32, 64),
    }


def learning() -> Names:
    import torch

    torch.manual_seed(0)

    def torch_channels(batches: Any) -> Any:
        count = total = squares = 0
        for batch in batches:
            x = batch.float()
            count += x[..., 0].numel()
            total, squares = total + x.sum((0, 1, 2)), squares + (x * x).sum((0, 1, 2))
        return total / count, (squares / count - (total / count) ** 2) ** 0.5

    def our_channels(batches: Any) -> Any:
        total = nr.Accumulator((0, 1, 2), stats=("mean", "std"))
        for batch in batches:
            total.update(batch)
        return total.result()

    return {
        "torch": torch,
        "torch_channels": torch_channels,
        "our_channels": our_channels,
        "batches": torch.randint(256, (256, 224, 224, 3), dtype=torch.uint8).split(32),
        "layers": [torch.randn(2048, 2048).to(kind) for kind in (torch.half, torch.bfloat16) * 2],
        "logits": torch.randn(512, 32_000) * 3,
        "activations": torch.randn(4096, 3072),
    }


ROLLING = "returns.rolling(60, min_periods=20)"
JOBS = {
    "Climate, xarray": Job(
        climate,
        {
            "mean": accessed("sea.mean('time')"),
            "std": accessed("sea.std('time')"),
            "monthly climatology": accessed("sea.groupby('time.month').mean()"),
            "the same on Dask": accessed("lazy.groupby('time.month').mean().compute()"),
            "area-weighted mean": accessed("sea.weighted(area).mean(('lat', 'lon'))"),
            "area-weighted std": accessed("sea.weighted(area).std(('lat', 'lon'))"),
            "90th percentile": accessed("sea.quantile(0.9, 'time')"),
            "median composite": accessed("scenes.median('time')"),
            "correlation": ("xr.corr(sea, index, 'time')", "sea.nr.corr(index, 'time')"),
            "monthly means": accessed("sea.resample(time='MS').mean()"),
            "rolling mean": accessed("sea.rolling(time=30).mean()"),
            "coarsen": accessed("sea.coarsen(lat=4, lon=4).mean()"),
        },
        1e-4,
    ),
    "Finance, pandas": Job(
        finance,
        {
            **{
                f"rolling {call.partition('(')[0]}": accessed(f"{ROLLING}.{call}")
                for call in (
                    "mean()",
                    "std()",
                    "cov(market)",
                    "corr(market)",
                    "median()",
                    "rank()",
                    "max()",
                )
            },
            "EWM std": accessed("returns.ewm(span=30).std()"),
            "cross-section mean": accessed("returns.mean(axis=1)"),
            "cross-section std": accessed("returns.std(axis=1)"),
            "cross-section median": accessed("returns.median(axis=1)"),
            "sector mean": accessed("stocks.groupby(sectors).mean()"),
            "sector std": accessed("stocks.groupby(sectors).std()"),
            "cummax": accessed("prices.cummax()"),
            "covariance of 500": accessed("largest.cov()"),
        },
        1e-9,
    ),
    "Astronomy, astropy": Job(
        astronomy,
        {
            "frame medians": ("np.median(frames, (1, 2))", "nr.median(frames, (1, 2))"),
            **{
                step: (f"stats.sigma_clipped_stats({given})", f"nr.sigma_clipped_stats({given})")
                for step, given in (
                    ("clipped stack", "frames, axis=0"),
                    ("clipped boxes", "boxes, axis=(1, 3)"),
                    ("clipped image", "image"),
                )
            },
            "MAD map": (
                "stats.median_absolute_deviation(frames, 0)",
                "nr.median_abs_deviation(frames, 0)",
            ),
            "masked mean": ("flagged.mean(0)", "nr.mean(flagged, 0)"),
            "masked std": ("flagged.std(0)", "nr.std(flagged, 0)"),
            "maximum filter": (
                "ndimage.maximum_filter(image, 5)",
                "nr.reduce_window(image, 'max', 5, padding='same')",
            ),
        },
        1e-4,
    ),
    "Machine learning, PyTorch": Job(
        learning,
        {
            "channel statistics": ("torch_channels(batches)", "our_channels(batches)"),
            "layer statistics": (
                "[(x.mean(), x.std(), x.min(), x.max()) for x in map(torch.Tensor.float, layers)]",
                "[nr.describe(x, stats=('mean', 'std', 'min', 'max'), ddof=1) for x in layers]",
            ),
            "row norms": ("activations.norm(dim=1)", "nr.vector_norm(activations, 1)"),
            "logsumexp": ("logits.logsumexp(1)", "nr.logsumexp(logits, 1)"),
            "clipping percentiles": (
                "np.percentile(activations.numpy(), [0.1, 99.9])",
                "nr.percentile(activations, [0.1, 99.9])",
            ),
            "histogram": (
                "activations.histc(2048, -6, 6)",
                "nr.histogram(activations, 2048, (-6, 6))[0]",
            ),
        },
        2e-3,
    ),
}
