"""What the moving and pooling suites need: oracles in plain NumPy, and the peers' pooling."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...harness.cases import Array


def by_doubling(combine: np.ufunc, values: Array, window: int, absent: float) -> Array:
    """Trailing windows down axis 0, from runs whose lengths are powers of two."""
    runs = np.concatenate([np.full((window - 1, *values.shape[1:]), absent), values])
    result, start = np.full(values.shape, absent), 0
    for length in (1 << bit for bit in range(window.bit_length())):
        if window & length:
            combine(result, runs[start : start + len(values)], out=result)
            start += length
        runs = combine(runs[:-length], runs[length:])
    return result


def moving(name: str, a: Array, window: int, min_count: int) -> Array:
    """The max, mean or sample std down axis 0, skipping NaN."""
    count = by_doubling(np.add, ~np.isnan(a), window, 0.0)
    if name == "max":
        result = by_doubling(np.fmax, a, window, np.nan)
    else:
        pivot = np.nanmean(a)
        d = np.nan_to_num(a - pivot)
        total = by_doubling(np.add, d, window, 0.0)
        result = pivot + total / count
        if name == "std":
            squares = by_doubling(np.add, d * d, window, 0.0)
            result = np.sqrt((squares - total * total / count) / (count - 1))
    return np.where(count < min_count, np.nan, result)


def taps(a: Array, window: int, stride: int) -> list[Array]:
    """Over the last two axes: a view for each tap, in row-major order."""
    views = sliding_window_view(a, (window, window), (-2, -1), writeable=True)
    return [views[..., ::stride, ::stride, i, j] for i, j in np.ndindex(window, window)]


def numpy_pool(a: Array, window: int, stride: int) -> Any:
    return np.max(taps(a, window, stride), 0)


def numpy_unpool(a: Array, source: Array, window: int, stride: int) -> Array:
    chosen, result = np.argmax(taps(a, window, stride), 0), np.zeros_like(a)
    for number, places in enumerate(taps(result, window, stride)):
        places += source * (chosen == number)
    return result


def torch_unpool(a: Any, source: Any, window: int, stride: int) -> Any:
    """Pooling with indices and its backward, without autograd's bookkeeping."""
    import torch

    geometry = [window] * 2, [stride] * 2, [0, 0], [1, 1], False
    _, indices = torch.ops.aten.max_pool2d_with_indices(a, *geometry)
    return torch.ops.aten.max_pool2d_with_indices_backward(source, a, *geometry, indices)


def jax_pool(a: Any, window: int, stride: int) -> Any:
    from jax import lax

    sizes, strides = (1, 1, window, window), (1, 1, stride, stride)
    return lax.reduce_window(a, -np.inf, lax.max, sizes, strides, "VALID")


def jax_unpool(a: Any, source: Any, window: int, stride: int) -> Any:
    """Once jitted, this is XLA's SelectAndScatter alone."""
    import jax

    return jax.vjp(lambda x: jax_pool(x, window, stride), a)[1](source)[0]
