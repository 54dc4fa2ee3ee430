"""Every domain: how to call an operation in it, and which values meet in each result."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

import ndreduce as nr

from .kinds import cycled, sample

LABELS = np.array([0, 1, 0, 2, 1, 1, -1, 0, 2, 2, 0, 1])
WINDOW, MIN_COUNT = 5, 3


@cache
def groups_of(length):
    return nr.groupby(cycled(LABELS, length), size=3)


def bound(function, operation, kind, **options):
    """A function of the values, or None if there is none with the parameters that this needs."""
    if kind.has("weights"):
        options.setdefault("weights", sample(kind).weights)
    options |= operation.options
    if function is None or options.keys() - parameters(function):
        return None
    partner = [sample(kind).partner] * operation.paired
    return lambda a: function(a, *partner, axis=0, **options)


@cache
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
    return lambda a: getattr(call(a), operation.stat.replace(".", "_"))


def histogram_options(kind):
    """As in NumPy, the weights have the shape of the values."""
    given = sample(kind)
    weights = np.broadcast_to(given.weights, given.a.shape[::-1]).T
    return {"bins": given.edges, "weights": weights if kind.has("weights") else None}


def function(operation, kind):
    if operation.name == "histogram":  # which always skips gaps
        call = bound(nr.histogram, operation, kind, **histogram_options(kind))
        return lambda a: tuple(call(a)[0].T)
    if operation.name == "clipping":  # likewise
        return bound(nr.sigma_clipped_stats, operation, kind)
    return skipping(operation.function_after(""), operation, kind)


def in_groups(operation, kind):
    groups, name = groups_of(len(sample(kind).numbers)), operation.function_after("")
    return described(groups.describe, operation, kind) or skipping(name, operation, kind, groups)


def stream(a, axis, stats, skipna=False, weights=None):
    """In three batches, of which the last is merged in."""
    totals = [nr.Accumulator(axis, stats=stats, skipna=skipna) for _ in range(2)]
    for i, rows in enumerate([slice(1), slice(1, len(a) // 2), slice(len(a) // 2, None)]):
        totals[i // 2].update(a[rows], weights=None if weights is None else weights[rows])
    totals[0].merge(totals[1])
    return totals[0].result()


def fused(operation, kind):
    """Its function, or `describe` where no function has the options."""
    call = function(operation, kind)
    if not call and hasattr(groups_of(0), operation.stat):  # they have all that describe has
        call = described(nr.describe, operation, kind)
    return call and nr.fuse(call)


def moving(operation, kind):
    function = getattr(nr, operation.function_after("move_"), None)
    return bound(function, operation, kind, window=WINDOW, min_count=MIN_COUNT)


def times_at(places):
    """Irregular ones, some of them equal."""
    return places - places % 3 // 2


@cache
def windows_of(length):
    return nr.rolling(WINDOW, times=times_at(np.arange(length)))


def rolling(operation, kind):
    windows = windows_of(len(sample(kind).numbers))
    name = operation.stat.replace(".", "_") or operation.name
    operation = operation._replace(options={}) if operation.stat else operation
    return bound(getattr(windows, name, None), operation, kind, min_count=MIN_COUNT)


def in_span(i, places):
    return (times_at(i) - WINDOW < times_at(places)) & (places <= i)


def in_boxes(operation, kind):
    options = {"op": "nan" * kind.has("gaps") + operation.stat, "strides": 2, "padding": (2, 2)}
    call = bound(nr.reduce_window, operation._replace(options={}), kind, window=WINDOW, **options)
    return call if operation.stat else None


def running(operation, kind):
    return skipping(operation.function_after("cum"), operation, kind)


def exponential(operation, kind):
    """With an alpha of a half, each value counts twice as often as the one before it."""
    function = getattr(nr, operation.function_after("ewm_"), None)
    options = {"bias": True} if "bias" in parameters(function) else {}
    return bound(function, operation, kind, alpha=0.5, min_count=MIN_COUNT, **options)


def everything(i, places):
    return np.ones_like(places)


class Domain(NamedTuple):
    name: str
    call: Callable  # from an operation and a kind to a function of the values, or None
    repeats: Callable = everything  # how often the value at each place counts in result i
    shape: Callable = lambda length: ()  # what takes the place of the axis in a result
    min_count: int = 1
    prefix: str | None = None  # of its functions' names, if it has one for each operation

    @property
    def keeps_shape(self):
        return self.shape(100) == (100,)


along = partial(Domain, shape=lambda length: (length,))
# fmt: off
DOMAINS = {domain.name: domain for domain in (
    Domain("function", function, prefix=""),
    Domain("describe", partial(described, nr.describe)),
    Domain("groups", in_groups, lambda i, at: cycled(LABELS, len(at)) == i, lambda _: (3,)),
    Domain("Accumulator", partial(described, stream)),
    Domain("fuse", fused),
    along("moving", moving, lambda i, at: (i - WINDOW < at) & (at <= i), min_count=MIN_COUNT,
          prefix="move_"),
    along("rolling", rolling, in_span, min_count=MIN_COUNT),
    Domain("reduce_window", in_boxes, lambda i, at: abs(at - 2 * i) <= WINDOW // 2,
           lambda length: ((length + 1) // 2,)),
    along("running", running, lambda i, at: at <= i, prefix="cum"),
    along("exponential", exponential, lambda i, at: (at <= i) * 2**at, min_count=MIN_COUNT,
          prefix="ewm_"),
)}
# fmt: on
