"""bfloat16, and the tensors of PyTorch and JAX."""

import tracemalloc

import numpy as np
import pytest
from ml_dtypes import bfloat16
from support.arrays import scramble
from support.calls import REDUCTIONS

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

GROUPS = nr.groupby(np.arange(300) % 7)


def streamed(a):
    total = nr.Accumulator(0)
    total.update(a)
    return total.result()


CALLS = {
    **{name: lambda a, name=name: getattr(nr, name)(a, 0) for name in REDUCTIONS},
    "median": lambda a: nr.median(a, 1),
    "nanpercentile": lambda a: nr.nanpercentile(a, 30),
    "describe": lambda a: nr.describe(a, 1, stats=("count", "std", "min", "mad", "first")),
    "weights": lambda a: nr.describe(a, 1, weights=np.arange(300)),
    "logsumexp": nr.logsumexp,
    "vector_norm": lambda a: nr.vector_norm(a, 0, skipna=True),
    "clipped": lambda a: nr.sigma_clipped_stats(a, mask_value=1.0, axis=0),
    "sigma_clip": lambda a: nr.sigma_clip(a, 1.5, axis=0, masked=False),
    "cumsum": lambda a: nr.nancumsum(a, 1),
    "cummax": lambda a: nr.cummax(a, 0),
    "move_std": lambda a: nr.move_std(a, 5),
    "ewm_mean": lambda a: nr.ewm_mean(a, span=4),
    "reduce_window": lambda a: nr.reduce_window(a, "max", 3),
    "correlation": lambda a: nr.correlation(a, a[::-1], 1),
    "covariance_matrix": nr.covariance_matrix,
    "group mean": lambda a: GROUPS.mean(a, skipna=True),
    "group median": GROUPS.median,
    "histogram": lambda a: nr.histogram(a[1:], 5)[0],
}


@pytest.fixture(scope="module")
def halves():
    rng = np.random.default_rng(0)
    a = rng.uniform(0.8, 1.2, (90, 300)).astype(bfloat16)
    a[0, 3] = np.nan
    return a


def assert_identical(ours, theirs, dtype=np.float32):
    for got, wide in zip(
        *(x if isinstance(x, tuple) else (x,) for x in (ours, theirs)), strict=True
    ):
        assert got.dtype == (dtype if wide.dtype == np.float32 else wide.dtype)
        np.testing.assert_allclose(got.astype(float), wide.astype(got.dtype).astype(float), 1e-6)


@pytest.mark.parametrize("name", CALLS)
def test_bfloat16_is_float32_rounded(name, halves):
    wanted = CALLS[name](halves.astype(np.float32))
    assert_identical(CALLS[name](halves), wanted, bfloat16)
    scrambled = scramble(np.random.default_rng(1), halves.view(np.uint16), offset=1)
    if scrambled.dtype.isnative:
        assert_identical(CALLS[name](scrambled.view(bfloat16)), wanted, bfloat16)


def test_totals_of_bfloat16_do_not_stall():
    ones = np.ones(10_000, bfloat16)
    assert (nr.mean(ones), nr.sum(ones, dtype=np.float32)) == (1, 10_000)
    assert streamed(ones).mean == 1
    assert nr.mean(np.ma.masked_equal(np.arange(4), 0).astype(bfloat16)) == 2


@pytest.mark.parametrize("name", ["sum", "nanmean", "var", "std", "max", "cumsum"])
@pytest.mark.parametrize("values", [bfloat16, np.float32, np.int8])
def test_a_dtype_or_out_of_bfloat16_rounds_only_the_result(name, values):
    a = np.random.default_rng(0).integers(1, 5, (10_000, 2))
    function, wanted = getattr(nr, name), getattr(np, name)(a, 0).astype(np.float32)
    a, out = a.astype(values), np.empty(wanted.shape, bfloat16)
    assert function(a, 0, out=out) is out
    assert_identical(out, wanted, bfloat16)
    if name != "max":
        assert_identical(function(a, 0, dtype=bfloat16), wanted, bfloat16)
        assert_identical(
            function(np.ma.array(a), 0, dtype=bfloat16).view(np.ndarray), wanted, bfloat16
        )


def test_bfloat16_is_read_in_place():
    a = np.ones((4000, 1000), bfloat16)
    nr.set_num_threads(1)
    tracemalloc.start()
    nr.std(a, 0), nr.describe(a), nr.median(a, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 8


def torch_tensor(a):
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(a.astype(np.float32)).to(getattr(torch, a.dtype.name))
    return tensor.requires_grad_()


def jax_array(a):
    return pytest.importorskip("jax.numpy").asarray(a)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
@pytest.mark.parametrize("convert", [torch_tensor, jax_array])
def test_tensors_give_numpy_results(convert, dtype, halves):
    tensor, wide = convert(halves.astype(dtype)), halves.astype(np.float32)
    for name, call in (CALLS | {"stream": streamed}).items():
        if name != "correlation":  # tensors cannot be reversed
            assert_identical(call(tensor), call(wide))


@pytest.mark.parametrize("convert", [torch_tensor, jax_array])
def test_a_list_of_tensors(convert, halves):
    rows = [*convert(halves[1:4])]
    for call in (nr.mean, nr.median, nr.describe):
        assert_identical(call(rows, 0), call(halves[1:4].astype(np.float32), 0))


def test_another_device():
    tensor = pytest.importorskip("torch").ones(3, device="meta")
    for function in (nr.sum, nr.median, nr.describe, nr.cumsum):
        with pytest.raises(TypeError, match="this tensor is on meta"):
            function(tensor)


def test_tensors_as_other_arguments():
    torch = pytest.importorskip("torch")
    a = torch.tensor([1.0, 2.0, 6.0])
    assert nr.sum(a, where=a > 1) == 8
    assert nr.var(a, mean=torch.tensor(2.0)) == np.float32(17 / 3)
    assert nr.groupby(a.bfloat16()).keys.tolist() == [1, 2, 6]


def test_bfloat16_swapped_and_with_far_positions():
    dtype = np.dtype(pytest.importorskip("ml_dtypes").bfloat16)
    a = np.zeros(400, dtype)
    a[0] = 3
    assert float(nr.move_argmax(a, 400)[-1]) == 399
    assert nr.sum(a.view(np.uint16).byteswap().view(dtype.newbyteorder())) == 3
