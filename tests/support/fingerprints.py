"""Digests of the bits of seeded calls, to compare between settings and between processes."""

import hashlib

import numpy as np

import ndreduce as nr

from . import values
from .arrays import awkward, pick
from .calls import call_summary, native_dtypes, random_options
from .outcomes import outcome


def rough(rng, shape, dtype):
    """Values whose sums round, with some of all that takes a slow path."""
    if dtype.kind not in "fc":
        return values.whole_range(rng, shape, dtype)
    fill = pick(rng, (values.noise, values.few, *values.FINITE_FLOATS))
    specials = ((), (), (np.nan,), (0.0, -0.0), (np.nan, -np.nan, np.inf, -np.inf, 6e4))
    return values.sprinkled(fill, *pick(rng, specials))(rng, shape, dtype)


def cancelling(rng, shape):
    """Rows of many sizes, and then their negatives in reverse."""
    rows, columns = shape
    half = rng.standard_normal((rows // 2, columns))
    half *= 10.0 ** rng.integers(-20, 20, half.shape)
    return np.concatenate([half, -half[::-1], np.zeros((rows % 2, columns))])


def near_one(rng, shape, dtype):
    """Factors whose product rounds, and stays in range."""
    return 1 + values.normal(rng, shape) / 1000 if dtype.kind == "f" else rough(rng, shape, dtype)


def seeded_call(name, seed, sizes, offset=None):
    """An array and options. `offset` changes the array's address, and nothing else."""
    rng = np.random.default_rng([seed, *name.encode()])
    dtype = pick(rng, pick(rng, (native_dtypes(name), ("f4", "f8", "f8"))))
    fill = pick(rng, (rough, near_one)) if name.endswith("prod") else rough
    array = awkward(rng, fill, dtype, sizes, offset)
    options = random_options(rng, name, array)
    if name.startswith("nanarg"):
        options["fill_value"] = -1
    return array, options


def by_group(array, size, stats, **options):
    codes = np.random.default_rng(size).integers(-1, size, len(array))
    return np.array(nr.groupby(codes, size=size).describe(array, stats=stats, **options), float)


def counts(array, **options):
    return nr.histogram(array, **options)[0]


def by_time(array, window, stats, axis):
    times = np.random.default_rng(0).integers(3, size=len(array)).cumsum()
    return np.array(nr.rolling(window, times=times).describe(array, axis, stats=stats), float)


COMPOSED = {"groupby": by_group, "rolling": by_time, "histogram": counts}


def fingerprint(name, array, options):
    """The call in words, with its warnings or its exception, and a digest of its result."""
    result, error, warnings = outcome(COMPOSED.get(name) or getattr(nr, name), array, **options)
    digest = "" if error else hashlib.sha256(np.asarray(result).tobytes()).hexdigest()[:16]
    return f"{call_summary(name, array, options)} {error} {sorted(warnings)} {digest}"


def ordered_calls(seed):
    """Order statistics and scans of an array, as a name, the array and options for each."""
    rng = np.random.default_rng(seed)
    shapes = (9, 70), (130, 19), (700, 5), (3000, 1)
    shape = pick(rng, shapes) if seed % 20 else (270_000, 1)
    array = rough(rng, shape, np.dtype(pick(rng, ("f4", "f8", "f8", "i8", "u2"))))
    moving = {"window": int(rng.integers(1, min(len(array), 400))), "min_count": 1}
    calls = {
        "nanmedian": {},
        "nanquantile": {"q": rng.random(2).tolist()},
        "median_abs_deviation": {"skipna": True},
        "sigma_clipped_stats": {"sigma": 1.5, "stdfunc": pick(rng, ("std", "mad_std"))},
        "sigma_clip": {"sigma": 1.5, "masked": False},
        "move_quantile": {"q": rng.random(), **moving},
        "move_rank": moving,
        "rankdata": {"nan_policy": "omit"},
        "top_k": {"k": 7},
        "describe": {"stats": ("mode", "nunique")},
        "nancumsum": {},
        "cummax": {},
        "bfill": {"limit": 2},
        "interpolate": {},
        "ewm_std": {"span": 9},
        "ewm_mean": {"halflife": rng.uniform(0.1, 50)},
        "logsumexp": {"skipna": True},
        "vector_norm": {"ord": pick(rng, (1, 2, 2.5)), "skipna": True},
    }
    return [(name, array, {**options, "axis": 0}) for name, options in calls.items()]


def paired_and_grouped_calls(seed):
    """As ordered_calls, for weights, pairs, groups and histograms."""
    rng = np.random.default_rng(seed)
    shape = pick(rng, ((9, 70), (130, 19), (700, 3), (3000, 1))) if seed % 20 else (270_000, 1)
    dtype = np.dtype(pick(rng, ("f4", "f8", "f8", "i8", "u2")))
    array, other = rough(rng, shape, dtype), rough(rng, shape, dtype)
    weights = rng.random(shape) * (rng.random(shape) < 0.9)
    shared = {"weights": pick(rng, (None, weights)), "skipna": rng.random() < 0.5}
    moving = {"window": int(rng.integers(1, min(len(array), 400))), "min_count": 1}
    stats = pick(rng, (("sum", "std", "skew"), ("mean", "argmax", "last"), ("std", "min", "max")))
    calls = {
        "covariance": {"b": other, **shared},
        "regression": {"y": other, **shared},
        "move_corr": {"b": other, **moving},
        "move_std": moving,
        "move_kurtosis": moving,
        "describe": {"stats": ("std", "min", "max"), "skipna": shared["skipna"]},
        "ewm_corr": {"b": other, "span": 9},
        "groupby": {"size": pick(rng, (2, 7, 300)), "stats": stats, **shared},
        "rolling": {"window": pick(rng, (3, 70, 9000, None)), "stats": stats},
        "histogram": {"bins": pick(rng, (8, [-1, 0, 0, 3])), "range": (-2, 2), "weights": weights},
    }
    return [(name, array, {**options, "axis": 0}) for name, options in calls.items()]
