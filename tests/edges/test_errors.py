"""An error names its cause and the way out, and the accessors hide none of our own."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray as xr
from support.catalogue import SINGLES, assert_close

import ndreduce as nr
import ndreduce.pandas
import ndreduce.xarray
from ndreduce import _native

VALUES = np.random.default_rng(0).uniform(1, 2, (6, 3))


@pytest.mark.parametrize("name", SINGLES)
def test_a_sparse_array_works_or_is_named(name):
    sparse = scipy.sparse.csr_array(VALUES)
    if name in ("sum", "mean", "min", "max", "amin", "amax", "argmin", "argmax"):
        found = SINGLES[name](sparse, axis=0)
        found = found.toarray() if scipy.sparse.issparse(found) else found
        assert_close(np.ravel(found), SINGLES[name](VALUES, axis=0))
    else:
        with pytest.raises((TypeError, ValueError), match=r"sparse array.*\.toarray\(\)"):
            SINGLES[name](sparse, axis=0)


@pytest.mark.parametrize("name", SINGLES)
def test_the_name_of_a_dimension(name):
    with pytest.raises(TypeError, match=r"'time' is a name; the accessor \.nr"):
        SINGLES[name](xr.DataArray(VALUES, dims=("time", "x")), axis="time")


def test_pandas_own_names_of_axes_still_work():
    frame = pd.DataFrame(VALUES)
    assert_close(nr.mean(frame, "columns"), VALUES.mean(1))
    assert_close(nr.cumsum(frame, "index"), VALUES.cumsum(0))


@pytest.mark.parametrize("initial", [None, 0])
@pytest.mark.parametrize("op", [np.median, np.nanmean, np.max, nr.std])
def test_a_statistic_as_the_op_of_a_window(op, initial):
    with pytest.raises(TypeError, match=f'give its name instead: op="{op.__name__}"'):
        nr.reduce_window(VALUES, op, 2, initial=initial)


def test_or_of_a_scatter():
    with pytest.raises(TypeError, match='scatter="sum"'):
        nr.select_and_scatter(VALUES, VALUES, 1, scatter=np.sum)


@pytest.mark.parametrize("name", ["median", "mad", "p90"])
def test_weights_for_an_order_statistic_of_groups(name):
    with pytest.raises(ValueError, match=r"ndreduce\.quantile\(.*inverted_cdf.*method of groups"):
        getattr(nr.groupby([0, 1]), name)([1.0, 2.0], weights=[1, 2])


FRAME = pd.DataFrame({"k": [0, 1, 0], "v": [1.0, 2.0, 4.0]})
CUBE = xr.DataArray([1.0, 2.0, 4.0, 8.0], {"k": ("t", [0, 1, 0, 1])}, "t", "v")
CALLS = [
    *(f"frame.nr.{call}" for call in ("mean()", "quantile()", "cumsum()", "corr()", "idxmax()")),
    *(f"frame.nr.{opening}.mean()" for opening in ("groupby('k')", "rolling(2)", "ewm(1)")),
    *(
        f"{data}.nr.{call}"
        for data in ("cube", "cube.to_dataset()")
        for call in (
            *("mean()", "median()", "cumsum()", "argmax('t')", "describe()", "move_sum('t', 2)"),
            *("groupby('k').mean()", "rolling(t=2).mean()", "rolling_exp(t=2).mean()"),
            *("coarsen(t=2).mean()", "weighted(cube).mean()", "corr(cube)"),
        )
    ),
]
KERNELS = (
    "sweep",
    "launch_sweep",
    "sweep_groups",
    "reduce_group_lines",
    "reduce_lines",
    "scan_series",
    "slide_windows",
    "pool_windows",
)


@pytest.mark.parametrize("error", [TypeError, ValueError])
@pytest.mark.parametrize("call", CALLS)
def test_a_fault_of_ours_is_not_taken_for_a_missing_kernel(call, error, monkeypatch):
    def broken(*_):
        raise error("a fault of ours")

    for name in KERNELS:
        monkeypatch.setattr(_native, name, broken)
    with pytest.raises(error, match="a fault of ours"):
        eval(call, {"frame": FRAME, "cube": CUBE})
