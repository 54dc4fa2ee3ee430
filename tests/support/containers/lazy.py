"""Dask arrays in awkward chunks, and a guard against computing them."""

import pickle
from concurrent.futures import Executor, Future

import cloudpickle
import dask
import dask.array as da
import numpy as np
import pytest


def never_computing():
    """A context in which only `computed` may run tasks."""
    return dask.config.set(scheduler=lambda *_, **__: pytest.fail("something was computed"))


def computed(result, scheduler="synchronous"):
    """A lazy array or a tuple of them. Each must be what it said it would be."""
    if not isinstance(result, tuple):
        return computed((result,), scheduler)[0]
    assert all(isinstance(each, da.Array) for each in result)
    found = dask.compute(*result, scheduler=scheduler)
    for lazy, array in zip(result, found, strict=True):
        assert (lazy.dtype, lazy.ndim) == (array.dtype, array.ndim)
        assert np.all(np.isnan(lazy.shape) | np.equal(lazy.shape, array.shape))
    return getattr(result, "_make", tuple)(found)


def random_sizes(rng, length, most):
    """Lengths that add up to one. Some may be zero."""
    cuts = np.sort(rng.integers(0, length + 1, rng.integers(most)))
    return tuple(np.diff([0, *cuts, length]).tolist())


def chunked(rng, array):
    most = {1: 12, 2: 4}.get(array.ndim, 2)
    return da.from_array(array, tuple(random_sizes(rng, n, most) for n in array.shape), name=False)


def sent(value):
    """As a cluster may deliver it: its arrays are views of a message, unaligned and read-only."""
    buffers = []
    message = cloudpickle.dumps(value, 5, buffer_callback=buffers.append)
    return pickle.loads(message, buffers=[memoryview(b"x" + x.raw())[1:] for x in buffers])


class Sending(Executor):
    """A scheduler under which every task, with its inputs, is `sent`."""

    _max_workers = 1

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*sent(arguments)))
        return future
