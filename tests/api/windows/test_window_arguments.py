"""A wrong argument of a window function is named, and an absurd size is refused."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.oracles.windows import MOVING, move

import ndreduce as nr

A = np.ones((4, 5))

GEOMETRY = [
    *((ValueError, "window", value) for value in (0, -1, (2,), (2, 2, 2), (2, 0))),
    *((TypeError, "window", value) for value in (None, 2.0, "2", True, (2, 2.5))),
    *((ValueError, "window", value) for value in (2**62, 2**64, (2**40, 2**40))),
    *((ValueError, "strides", value) for value in (0, -1, (1,), 2**62, 2**64)),
    (TypeError, "strides", 1.5),
    *((ValueError, "padding", value) for value in ("full", [(1, 1)], [(1, 1), (1,)], (1, 1, 1))),
    *((ValueError, "padding", (n, n)) for n in (2**30, 2**62, -(2**62), 2**64)),
    *((TypeError, "padding", value) for value in (None, 1, (0.5, 1))),
    *((ValueError, "axis", value) for value in (2, -3, (0, 0), 2**40)),
    *((TypeError, "axis", value) for value in (1.0, "x", (0, None))),
    *((TypeError, "initial", value) for value in ("f8", [1, 2])),
]


@pytest.mark.parametrize(
    ("error", "name", "value"),
    [
        *GEOMETRY,
        *((ValueError, "window_dilation", value) for value in (0, (1,), 2**62)),
        *((ValueError, "base_dilation", value) for value in (0, (1,), 2**30, 2**62)),
        *((ValueError, "op", value) for value in ("mode", "argmax", "nan", "nannansum")),
        (TypeError, "op", 3),
        (ValueError, "initial", 1j),
        (TypeError, "a", A * 1j),
        (ValueError, "a", np.broadcast_to(1.0, 2**45)),
    ],
)
def test_reduce_window(error, name, value):
    with pytest.raises(error, match=rf"\b{name}\b"):
        nr.reduce_window(**{"a": A, "op": "sum", "window": 2, name: value})


@pytest.mark.parametrize(
    ("error", "name", "value"),
    [
        *GEOMETRY,
        *((ValueError, "source", value) for value in (1.0, A, np.ones((1, 4)), np.ones(12))),
        *((ValueError, name, "mean") for name in ("select", "scatter")),
        *((TypeError, name, None) for name in ("select", "scatter", "initial")),
    ],
)
def test_select_and_scatter(error, name, value):
    with pytest.raises(error, match=rf"\b{name}\b"):
        nr.select_and_scatter(**{"a": A, "source": np.ones((3, 4)), "window": 2, name: value})


@pytest.mark.parametrize(
    ("error", "name", "value"),
    [
        *((ValueError, "window", value) for value in (0, -1, 2**64)),
        *((TypeError, "window", value) for value in (2.0, None, (2,))),
        *((ValueError, "min_count", value) for value in (0, 3)),
        (TypeError, "min_count", 1.0),
        *((ValueError, "axis", value) for value in (2, -3, 2**40)),
        (TypeError, "axis", None),
        (TypeError, "a", A * 1j),
    ],
)
def test_moving(error, name, value):
    for statistic in MOVING:
        with pytest.raises(error, match=rf"\b{name}\b"):
            move(statistic, **{"a": A, "window": 2, name: value})


def test_ddof_is_an_integer():
    with pytest.raises(TypeError, match="ddof"):
        nr.move_std(A, 2, ddof=0.5)


@pytest.mark.parametrize(
    ("op", "initial"), [(np.add, None), ("mean", 0), ("max", 300), (np.add, 0.5)]
)
def test_a_missing_or_unusable_initial(op, initial):
    with pytest.raises(ValueError, match="initial"):
        nr.reduce_window(A.astype("u1"), op, 2, initial=initial)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x,
        lambda x, y: None,
        lambda x, y: (x, y),
        lambda x, y: "x",
        lambda x, y: max(x, y),
        lambda x, y: x + y.sum(),
        lambda x, y: x + np.cumsum(y),
        lambda x, y: x + y[::-1],
        lambda x, y: x + y[0],
        lambda x, y: x + np.ones(3),
    ],
)
def test_a_function_that_is_not_elementwise(function):
    with pytest.raises(TypeError, match=r"^op "):
        nr.reduce_window(A, function, 2, initial=0)
    for name in ("select", "scatter"):
        with pytest.raises(TypeError, match=f"^{name} "):
            nr.select_and_scatter(A, np.ones((3, 4)), 2, **{name: function})


def test_a_vast_window_over_a_short_array_costs_only_its_real_taps():
    for op, initial in (("sum", None), (np.add, 0)):
        found = nr.reduce_window([1, 2, 4], op, 2**43, padding="same", initial=initial)
        assert_array_equal(found, [7, 7, 7])
    assert nr.reduce_window([1, 2, 4], "std", 2**43).shape == (0,)


def test_vast_windows_that_are_far_apart_are_refused():
    with pytest.raises(ValueError, match="window is too large"):
        nr.reduce_window([1, 2, 4], "sum", 2**40, 2**30, (2**40, 2**40))


def test_the_largest_steps_do_not_overflow():
    step = 2**31 - 1
    found = nr.reduce_window([1, 2, 4], "sum", 2, step, window_dilation=step, base_dilation=step)
    assert_array_equal(found, [3, 6])


def test_padding_is_limited_over_all_axes_together():
    a, options = np.ones((4, 4)), {"padding": (2**21, 2**21), "strides": 2**20}
    with pytest.raises(ValueError, match="window is too large"):
        nr.reduce_window(a, "sum", 2**21, **options)
    with pytest.raises(ValueError, match="window is too large"):
        nr.select_and_scatter(a, np.ones((3, 3)), 2**21, **options)


def test_padding_is_limited_over_all_windows_that_go_tap_by_tap():
    a, options = np.ones((4, 4)), {"window": 600, "padding": (599, 599)}
    sums = nr.reduce_window(a, "sum", **options)  # in passes
    assert sums.sum() == 16 * 600**2
    with pytest.raises(ValueError, match="padding is too large"):
        nr.reduce_window(a, np.add, initial=0, **options)
    with pytest.raises(ValueError, match="padding is too large"):
        nr.select_and_scatter(a, sums, **options)
