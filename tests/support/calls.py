"""The NumPy-style reductions, and what each of them takes."""

import inspect

import numpy as np

import ndreduce as nr

from .arrays import DTYPES, REALS, pick, random_axis, random_mask, scramble, summary

SKIPPING = (
    *("nansum", "nanprod", "nanmean", "nanvar", "nanstd"),
    *("nanmin", "nanmax", "nanargmin", "nanargmax"),
)
REDUCTIONS = (
    *(name.removeprefix("nan") for name in SKIPPING),
    *("ptp", "any", "all", "count_nonzero", "average"),
    *SKIPPING,
)


def takes(name, parameter):
    return parameter in inspect.signature(getattr(nr, name)).parameters


def taking(parameter):
    return [name for name in REDUCTIONS if takes(name, parameter)]


def native_dtypes(name):
    """Those for which a function has kernels."""
    return REALS if name.endswith(("prod", "min", "max", "ptp")) else DTYPES


def random_options(rng, name, array):
    """An axis, and perhaps keepdims, where, initial, ddof and weights."""
    options = {"axis": random_axis(rng, array.ndim, several="arg" not in name)}
    if rng.random() < 0.3:
        options["keepdims"] = pick(rng, (True, True, False))
    if takes(name, "where") and rng.random() < 0.3:
        options["where"] = random_mask(rng, array.shape)
    if takes(name, "initial") and rng.random() < (0.9 if "where" in options else 0.2):
        options["initial"] = pick(rng, (0, 1, 2, 1.5))
    if takes(name, "ddof") and rng.random() < 0.5:
        options[pick(rng, ("ddof", "correction"))] = pick(rng, (1, 1, 2, 0.5, -1))
    if takes(name, "weights"):
        options["returned"] = rng.random() < 0.5
        if rng.random() < 0.8:
            options["weights"] = random_weights(rng, array.shape, options["axis"])
    return options


def random_weights(rng, shape, axis):
    if axis is not None and rng.random() < 0.5:
        shape = [shape[i] for i in np.atleast_1d(axis)]
    weights = rng.integers(rng.random() < 0.8, 4, shape)
    return scramble(rng, np.asarray(weights, pick(rng, DTYPES)))


def call_summary(name, array, options):
    keywords = "".join(f", {key}={summary(value)}" for key, value in options.items())
    return f"{name}({summary(array)}{keywords})"
