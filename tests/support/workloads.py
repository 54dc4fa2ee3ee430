"""One call for each way through the package, of a float array with two axes."""

import hashlib

import numpy as np

import ndreduce as nr


@nr.fuse
def outliers(x, limit):
    return (np.abs(x - x.mean(0)) > limit * x.std(0)).sum(0), (x * limit).max(1)


def accumulate(x):
    total = nr.Accumulator(0)
    total.update(x)
    total.update(x[::2])
    return tuple(total.result())


def groups_of(length, size):
    """Scattered, and some places are in none."""
    return nr.groupby(np.arange(length) ** 2 % (size + 1) - 1, size=size)


WORKLOADS = {
    "std": nr.std,
    "nanmean": lambda x: nr.nanmean(x, 1, where=np.arange(x.shape[1]) > 0),
    "argmax": lambda x: nr.argmax(x, 1),
    "average": lambda x: nr.average(x, 1, x),
    "describe": lambda x: tuple(nr.describe(x, 0)),
    "Accumulator": accumulate,
    "fuse": lambda x: outliers(x, 1.5),
    "move_std": lambda x: nr.move_std(x, 3),
    "move_max": lambda x: nr.move_max(x, len(x) // 2, axis=0),
    "pooling": lambda x: nr.reduce_window(x, "max", 2, 2),
    "large windows": lambda x: nr.reduce_window(x, "mean", 21, padding="same"),
    "windows by a function": lambda x: nr.reduce_window(x, np.add, 2, 2, initial=0),
    "select_and_scatter": lambda x: nr.select_and_scatter(x, x[1::2, 1::2], 2, 2),
    "median": nr.median,
    "quantiles": lambda x: nr.nanquantile(x, [0.1, 0.5], 1),
    "weighted quantile": lambda x: nr.quantile(x, 0.3, method="inverted_cdf", weights=x),
    "clipping": lambda x: tuple(nr.sigma_clipped_stats(x, sigma=1.5, maxiters=2)),
    "clipped values": lambda x: nr.sigma_clip(x.reshape(8, -1), 1.5, axis=0, masked=False),
    "move_median": lambda x: nr.move_median(x, 3),
    "move_rank": lambda x: nr.move_rank(x[:, :2], len(x) // 2, axis=0),
    "ranks": lambda x: nr.rankdata(x, axis=1),
    "ranks of one line": lambda x: nr.rankdata(x, "dense"),
    "ranks in groups": lambda x: groups_of(x.size, 10).rankdata(x.ravel()),
    "top_k": lambda x: tuple(nr.top_k(x.ravel(), 9)),
    "mode": lambda x: tuple(nr.describe(x.round(4), stats=("mode", "nunique"))),
    "cumsum": lambda x: nr.cumsum(x, 1),
    "ewm_std": lambda x: nr.ewm_std(x, span=5, axis=0),
    "weights": lambda x: tuple(nr.describe(x, 0, stats=("mean", "std"), weights=x[:, :1])),
    "regression": lambda x: tuple(nr.regression(x[:, :1], x, 0)),
    "spearman": lambda x: nr.correlation(x, x[::-1], 0, method="spearman"),
    "spearman of a series": lambda x: nr.correlation(x, x[::-1], method="spearman"),
    "move_corr": lambda x: nr.move_corr(x, x[::-1], 3),
    "groups of rows": lambda x: tuple(groups_of(len(x), 2).describe(x, 0)),
    "groups of a series": lambda x: groups_of(x.size, 2).std(x.ravel()),
    "weighted groups": lambda x: groups_of(x.size, 10).mean(x.ravel(), weights=x.ravel()),
    "medians of groups": lambda x: groups_of(len(x), 2).median(x, 0),
    "totals in groups": lambda x: groups_of(x.size, 10).cumsum(x.ravel()),
    "ewm_std in groups": lambda x: groups_of(len(x), 2).ewm_std(x, 0, span=5),
    "spans": lambda x: tuple(nr.rolling(9, times=x[:, 0].cumsum()).describe(x, 0)),
    "expanding": lambda x: tuple(nr.rolling().describe(x.ravel(), stats=("std", "skew"))),
    "windows in groups": lambda x: nr.rolling(x.size // 9, groups=groups_of(x.size, 2)).std(
        x.ravel()
    ),
    "histogram": lambda x: nr.histogram(x, 5, (0, 2), weights=x),
}


def sample(shape=(600, 500), seed=0):
    """By default it is large enough to be split among threads."""
    return np.random.default_rng(seed).uniform(1, 2, shape)


def digest(result):
    parts = result if isinstance(result, tuple) else (result,)
    return hashlib.sha256(b"".join(np.asarray(part).tobytes() for part in parts)).hexdigest()[:16]


def digests(seed=0):
    x = sample(seed=seed)
    return [digest(call(x)) for call in WORKLOADS.values()]
