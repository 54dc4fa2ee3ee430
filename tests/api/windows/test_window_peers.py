"""Windows against bottleneck and JAX, where those are installed (the extra "crosscheck")."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import pick
from support.oracles.windows import MOVING, move, output_shape, random_geometry

import ndreduce as nr


@pytest.fixture(scope="module")
def jax():
    return pytest.importorskip("jax")


@pytest.mark.parametrize("name", MOVING)
@pytest.mark.parametrize("dtype", ["i4", "i8", "f4", "f8"])
def test_against_bottleneck(name, dtype):
    theirs = getattr(pytest.importorskip("bottleneck"), f"move_{name}")
    rng = np.random.default_rng([*name.encode(), *dtype.encode()])
    for _ in range(20):
        shape = pick(rng, ((600,), (30, 40), (5, 6, 7)))
        a = values.sprinkled(values.few, np.nan)(rng, shape, np.dtype(dtype))
        axis = int(rng.integers(-a.ndim, a.ndim))
        window = int(rng.integers(2, shape[axis] + 1))
        arguments = [a, window, pick(rng, (None, 2, window // 2 + 1)), axis]
        arguments += [pick(rng, (0, 1))] * (name in ("var", "std"))
        found, wanted = move(name, *arguments), theirs(*arguments)
        if name == "std":  # the root would magnify the error of bottleneck's running totals
            found, wanted = found**2, wanted**2
        assert_allclose(found, wanted, 0, 1e-3 if dtype == "f4" else 1e-11, strict=True)


def random_case(seed, dilated):
    """With settings for every axis, as JAX takes them.

    Its "same" ignores base dilation, and its gradient (not `dilated`) takes no negative padding.
    """
    rng = np.random.default_rng(seed)
    shape = pick(rng, ((40,), (13, 17), (7, 8, 9)))
    axes, options = random_geometry(rng, shape, dilated, volume=12)
    _, window, strides, padding, window_dilation, base_dilation = zip(*axes, strict=True)
    padding = [(0, 0) if pair == "valid" else pair for pair in padding]
    if "same" in padding:
        if max(base_dilation) > 1:
            return random_case(seed + 1000, dilated)
        padding = "same"
    elif not dilated and np.min(padding) < 0:
        return random_case(seed + 1000, dilated)
    theirs = (window, strides, padding, base_dilation, window_dilation)
    return rng.integers(-3, 4, shape).astype("f4"), output_shape(axes), options, theirs


@pytest.mark.parametrize("seed", range(24))
def test_reduce_window_against_jax(jax, seed):
    a, _, options, theirs = random_case(seed, dilated=True)
    op, identity, function = [
        ("sum", 0.0, jax.lax.add),
        ("max", -np.inf, jax.lax.max),
        ("min", np.inf, jax.lax.min),
    ][seed % 3]
    wanted = jax.lax.reduce_window(a, identity, function, *theirs)
    assert_array_equal(nr.reduce_window(a, op, **options), np.asarray(wanted), strict=True)


@pytest.mark.parametrize("seed", range(10))
def test_select_and_scatter_is_the_gradient_of_max_pooling_in_jax(jax, seed):
    a, shape, options, theirs = random_case(seed, dilated=False)
    source = np.random.default_rng(seed).integers(1, 99, shape).astype("f4")
    _, backward = jax.vjp(lambda x: jax.lax.reduce_window(x, -np.inf, jax.lax.max, *theirs), a)
    wanted = np.asarray(backward(source)[0])
    assert_array_equal(nr.select_and_scatter(a, source, **options), wanted, strict=True)
