"""Every domain: how to call an operation in it, and which values meet in each result."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import ndreduce as nr

from .kinds import NUMBERS, WEIGHTS, sample

LABELS = np.array([0, 1, 0, 2, 1, 1, -1, 0, 2, 2, 0, 1])
GROUPS = nr.groupby(LABELS, size=3)
PLACES = np.arange(len(NUMBERS))
AGES = PLACES[:, None] - PLACES  # of each value, at each result
WINDOW, MIN_COUNT = 5, 3


def bound(function, operation, kind, **options):
    """A function of the values, or None if there is none with the parameters that this needs."""
    if kind.has("weights"):
        options.setdefault("weights", WEIGHTS)
    options |= operation.options
    if function is None or options.keys() - parameters(function):
        return None
    partner = [sample(kind).partner] * operation.paired
    return lambda a: function(a, *partner, axis=0, **options)


def parameters(function):
    return inspect.signature(function).parameters.keys() if function else ()


def skipping(name, operation, kind, owner=nr):
    """The function of that name. It skips gaps by its `nan` form or by `skipna`."""
    if kind.has("gaps") and not hasattr(owner, f"nan{name}"):
        return bound(getattr(owner, name, None), operation, kind, skipna=True)
    return bound(getattr(owner, "nan" * kind.has("gaps") + name, None), operation, kind)


def described(describe, operation, kind):
    if not operation.stat:
        return None
    options = {"stats": operation.stat, "skipna": kind.has("gaps")}
    call = bound(describe, operation._replace(options={}), kind, **options)
    return lambda a: call(a)[0]


def function(operation, kind):
    if operation.name == "histogram":
        options = {"bins": sample(kind).edges}
        if kind.has("weights"):  # as in NumPy, they have the shape of the values
            options["weights"] = np.broadcast_to(WEIGHTS, sample(kind).a.shape[::-1]).T
        call = bound(nr.histogram, operation, kind, **options)
        return lambda a: tuple(call(a)[0].T)
    if operation.name == "clipping":  # which always skips gaps
        return bound(nr.sigma_clipped_stats, operation, kind)
    return skipping(operation.function or operation.name, operation, kind)


def in_groups(operation, kind):
    name = operation.function or operation.name
    return described(GROUPS.describe, operation, kind) or skipping(name, operation, kind, GROUPS)


def stream(a, axis, stats, skipna=False, weights=None, where=None, **options):
    """In three batches, of which the last is merged in."""
    totals = [nr.Accumulator(axis, stats=stats, skipna=skipna) for _ in range(2)]
    for i, rows in enumerate([slice(1), slice(1, 7), slice(7, None)]):
        extras = {"weights": weights, "where": where}
        extras = {name: each[rows] for name, each in extras.items() if each is not None}
        totals[i // 2].update(a[rows], **extras)
    totals[0].merge(totals[1])
    return totals[0].result(**options)


def fused(operation, kind):
    call = function(operation, kind)
    if not call and hasattr(GROUPS, operation.stat):  # which has a method for all that describe has
        call = described(nr.describe, operation, kind)
    return call and nr.fuse(call)


def moving(operation, kind):
    function = getattr(nr, f"move_{operation.short or operation.name}", None)
    return bound(function, operation, kind, window=WINDOW, min_count=MIN_COUNT)


def in_boxes(operation, kind):
    options = {"op": "nan" * kind.has("gaps") + operation.stat, "strides": 2, "padding": (2, 2)}
    call = bound(nr.reduce_window, operation._replace(options={}), kind, window=WINDOW, **options)
    return call if operation.stat else None


def running(operation, kind):
    return skipping(f"cum{operation.name}", operation, kind)


def exponential(operation, kind):
    """With an alpha of a half, each value counts twice as often as the one before it."""
    function = getattr(nr, f"ewm_{operation.short or operation.name}", None)
    options = {"bias": True} if "bias" in parameters(function) else {}
    return bound(function, operation, kind, alpha=0.5, min_count=MIN_COUNT, **options)


class Domain(NamedTuple):
    name: str
    call: Callable  # from an operation and a kind to a function of the values, or None
    repeats: np.ndarray  # how often each value counts in each result along the axis
    min_count: int = 1

    @property
    def keeps_shape(self):
        return self.repeats.shape == AGES.shape


WHOLE = np.ones(len(PLACES), int)
DOMAINS = [
    Domain("function", function, WHOLE),
    Domain("describe", partial(described, nr.describe), WHOLE),
    Domain("groups", in_groups, np.arange(3)[:, None] == LABELS),
    Domain("Accumulator", partial(described, stream), WHOLE),
    Domain("fuse", fused, WHOLE),
    Domain("moving", moving, (AGES >= 0) & (AGES < WINDOW), MIN_COUNT),
    Domain("reduce_window", in_boxes, abs(AGES[::2]) <= WINDOW // 2),
    Domain("running", running, AGES >= 0),
    Domain("exponential", exponential, (AGES >= 0) * 2**PLACES, MIN_COUNT),
]
DOMAINS = {domain.name: domain for domain in DOMAINS}
