"""Every public function that takes values, in one form of call for each kind of argument."""

from functools import partial

import numpy as np

import ndreduce as nr

from .calls import REDUCTIONS

HALVES = np.arange(6) // 3  # the labels of groups, for an axis of length 6


def along(name, *arguments, **options):
    return lambda *arrays, **more: getattr(nr, name)(*arrays, *arguments, **options, **more)


def in_groups(name, *arguments, **options):
    groups = nr.groupby(HALVES)
    return lambda *arrays, **more: getattr(groups, name)(*arrays, *arguments, **options, **more)


def rolled(name, *arguments, **options):
    """By time and within groups."""
    windows = nr.rolling(2.5, times=[0, 1, 3, 3, 4, 5], groups=nr.groupby(HALVES))
    return lambda *arrays, **more: getattr(windows, name)(*arrays, *arguments, **options, **more)


def streamed(a, axis, **options):
    total = nr.Accumulator(axis, stats=("mean", "var"))
    total.update(a, **options)
    return total.result()


def scattered(a, axis):
    return nr.select_and_scatter(a, np.ones(np.shape(a)), 1, axis=axis)


def filtered(name, *arguments, **options):
    return lambda a, axis: getattr(nr, name)(a, *arguments, 3, axes=axis, **options)


def prefixed(prefix, paired):
    names = (name for name in nr.__all__ if name.startswith(prefix))
    return [name for name in names if name.endswith(("cov", "corr")) == paired]


# call(a, axis=...) gives a result for each value.
WINDOWS = {
    **{name: along(name, 3, min_count=1) for name in prefixed("move_", False)},
    **{name: along(name, span=3) for name in prefixed("ewm_", False)},
    "move_quantile": along("move_quantile", 3, 0.25, min_count=1),
    **{f"groupby.{name}": in_groups(name) for name in ("cumsum", "cummax")},
    **{f"groupby.{name}": in_groups(name, span=3) for name in ("ewm_mean", "ewm_var")},
    "rankdata": along("rankdata", nan_policy="omit"),
    "groupby.rankdata": in_groups("rankdata", nan_policy="omit"),
    **{name: along(name) for name in ("ffill", "bfill", "interpolate")},
    **{f"groupby.{name}": in_groups(name) for name in ("ffill", "bfill")},
    "rolling": rolled("mean"),
    **{f"rolling.{name}": rolled(name) for name in ("std", "first", "argmax", "median", "rank")},
}
# call(a, b, axis=...)
PAIRED_WINDOWS = {
    **{name: along(name, 3, min_count=1) for name in prefixed("move_", True)},
    **{name: along(name, span=3) for name in prefixed("ewm_", True)},
    "groupby.ewm_cov": in_groups("ewm_cov", span=3),
    **{f"rolling.{name}": rolled(name) for name in ("covariance", "correlation")},
}
PAIRS = {
    **{name: along(name) for name in ("covariance", "correlation", "regression")},
    **{f"groupby.{name}": in_groups(name) for name in ("covariance", "correlation", "regression")},
    "spearman": along("correlation", method="spearman"),
    "groupby.spearman": in_groups("correlation", method="spearman"),
    **PAIRED_WINDOWS,
}
# call(x, y, weights=...), where each has one axis.
OF_VECTORS = {"histogram2d": along("histogram2d", 3)}
# call(a, axis=...)
QUANTILES = {
    **{name: along(name) for name in ("median", "nanmedian")},
    **{name: along(name, 0.3) for name in ("quantile", "nanquantile")},
    **{name: along(name, 30) for name in ("percentile", "nanpercentile")},
}
FILTERS = {
    **{f"{name}_filter": filtered(f"{name}_filter") for name in ("median", "minimum", "maximum")},
    "percentile_filter": filtered("percentile_filter", 40),
    "uniform_filter": filtered("uniform_filter", output=float),
}
SINGLES = {
    **{name: along(name) for name in (*REDUCTIONS, "amin", "amax", "logsumexp", "vector_norm")},
    **{name: along(name) for name in nr.__all__ if "cum" in name and name.islower()},
    **{name: along(name) for name in ("median_abs_deviation", "sigma_clipped_stats")},
    "sigma_clip": along("sigma_clip", 1.2, return_bounds=True),
    **{name: along(name) for name in ("covariance_matrix", "correlation_matrix")},
    "spearman_matrix": along("correlation_matrix", method="spearman"),
    **QUANTILES,
    **WINDOWS,
    "describe": along("describe", stats=("count", "mean", "std", "argmax", "skew", "mad")),
    "describe(mode)": along("describe", stats=("mode", "nunique")),
    "top_k": along("top_k", 2),
    "histogram": along("histogram", 3),
    "groupby": in_groups("describe", stats=("mean", "std", "argmin")),
    "groupby.quantile": in_groups("quantile", 0.3),
    "Accumulator": streamed,
    "reduce_window": along("reduce_window", "std", 3),
    "select_and_scatter": scattered,
    **FILTERS,
    **{f"{name}(a, a)": partial(lambda f, a, **o: f(a, a, **o), f) for name, f in PAIRS.items()},
}
# call(a, weights=..., axis=...). The weights count as repeats.
REPEATS = {
    "describe": along("describe", stats=("sum", "mean", "var")),
    "groupby": in_groups("mean"),
    "groupby.covariance": SINGLES["groupby.covariance(a, a)"],
    "Accumulator": streamed,
    **{name: SINGLES[f"{name}(a, a)"] for name in ("covariance", "correlation", "regression")},
}
WEIGHTED = REPEATS | {
    "average": along("average"),
    **{
        name: partial(call, method="inverted_cdf")
        for name, call in QUANTILES.items()
        if "median" not in name
    },
}
NO_VALUES = {"build_info", "fuse", "get_num_threads", "set_num_threads"}


def as_floats(result):
    values = np.asarray(result).astype(float)
    return np.where(result.mask, np.nan, values) if np.ma.isMaskedArray(result) else values


def assert_close(found, wanted, tolerance=1e-12):
    """Of arrays or tuples of them, whatever their containers. A masked result counts as NaN."""
    if isinstance(wanted, tuple):
        for pair in zip(found, wanted, strict=True):
            assert_close(*pair, tolerance)
        return
    found, wanted = map(as_floats, (found, wanted))
    np.testing.assert_allclose(found, wanted, tolerance, tolerance, strict=True)
