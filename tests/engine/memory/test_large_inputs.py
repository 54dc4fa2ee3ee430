"""More values than 32 bits count, files mapped to memory, and NumPy's most dimensions."""

import numpy as np
import pytest
from support.calls import REDUCTIONS
from support.outcomes import assert_same_outcome, outcome
from support.processes import run_python

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

ROWS, COLUMNS = 2**20 + 1, 2**11


def test_counts_past_32_bits():
    array = np.broadcast_to(np.resize(np.uint8([1, 5]), COLUMNS), (ROWS, COLUMNS))
    assert array.size > 2**31
    assert nr.sum(array) == 3 * array.size
    assert nr.count_nonzero(array) == array.size


def test_moments_past_32_bits():
    array = np.broadcast_to(np.resize(np.float32([1, 5]), COLUMNS), (ROWS, COLUMNS))
    assert nr.var(array, dtype=float, ddof=array.size // 2) == 8


def test_positions_past_32_bits():
    """Overlapping rows, so that only the last value of the last row is the largest."""
    values = np.zeros(ROWS + COLUMNS - 1, np.uint8)
    values[-1] = 1
    array = np.lib.stride_tricks.sliding_window_view(values, COLUMNS)
    assert nr.argmax(array) == array.size - 1 > 2**31


def test_offsets_past_32_bits(tmp_path):
    sparse = np.memmap(tmp_path / "sparse", np.float64, "w+", shape=(5, 2**27 + 1))
    array = sparse[:, -40:]
    array[...] = np.arange(200).reshape(5, 40)
    for view in (array, array[::-2], array.T):
        for axis in (None, 0, 1):
            np.testing.assert_array_equal(nr.sum(view, axis), np.sum(view, axis))


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("dtype", ["<f8", ">i2"])
def test_a_read_only_memmap(tmp_path, name, dtype):
    array = np.random.default_rng(0).integers(1, 3, (20, 30)).astype(dtype)
    (tmp_path / "file").write_bytes(b"odd" + array.tobytes())
    mapped = np.memmap(tmp_path / "file", dtype, "r", offset=3, shape=array.shape)
    function = getattr(nr, name)
    for axis in (None, 0, 1):
        assert_same_outcome(outcome(function, mapped, axis), outcome(function, array, axis))


@pytest.mark.parametrize("name", REDUCTIONS)
def test_64_dimensions(name):
    flat = np.random.default_rng(0).choice([1.0, -1.0, 2.0], (3,) * 8)[(slice(None, None, 2),) * 8]
    spread = (slice(None), *[None] * 7) * 8
    array = flat.T[spread]
    for axis in (None, 0, 63, 32, *([] if "arg" in name else [tuple(range(0, 64, 16))])):
        for keepdims in (False, True):
            result, expected = (getattr(m, name)(array, axis, keepdims=keepdims) for m in (nr, np))
            assert result.shape == np.shape(expected)
            np.testing.assert_allclose(result.ravel(), np.ravel(expected), 1e-14)


@pytest.mark.parametrize("threads", [1, 3])
def test_truths_and_extremes_stop_once_they_know(threads):
    """Reading these to the end, or even counting their chunks, would take years."""
    code = f"""
        nr.set_num_threads({threads})
        for dtype in (bool, np.int16, np.float32):
            row = np.resize(np.array([0, 1, 1], dtype), 1000)
            endless = np.broadcast_to(row, (2**50, 1000))
            assert nr.any(endless) and not nr.all(endless)
            assert nr.any(endless, where=row > 0)
            assert nr.any(endless[:, 1::3], axis=0).all()
            assert not nr.all(endless[:, :12:3].T, axis=1).any()
        truth = np.broadcast_to([False, True], (2**50, 2))
        assert nr.max(truth) and not nr.min(truth)
        assert nr.argmax(truth[:, 1]) == nr.argmin(truth[:, 0]) == 0
        for dtype in "efd":
            spoiled = np.broadcast_to(np.array(np.nan, dtype), 2**50)
            assert np.isnan(nr.max(spoiled)) and np.isnan(nr.min(spoiled))
            assert nr.argmax(spoiled) == nr.argmin(spoiled) == 0
        print("stopped")
    """
    assert run_python(code, timeout=20) == "stopped"


def test_a_long_call_can_be_interrupted():
    code = """
        import signal

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for threads in (1, 3):
            nr.set_num_threads(threads)
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.05)
                nr.std(np.broadcast_to(np.arange(1000.0), (2**45, 1000)))
            except KeyboardInterrupt:
                print(nr.sum(np.ones(10**6)))
    """
    assert run_python(code, timeout=60).split() == ["1000000.0"] * 2
