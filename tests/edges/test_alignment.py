"""Labels never disagree silently, and a short argument lies along the axis that is reduced."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.catalogue import (
    HALVES,
    OF_VECTORS,
    PAIRED_WINDOWS,
    PAIRS,
    REPEATS,
    SINGLES,
    WEIGHTED,
    WINDOWS,
    assert_close,
)

import ndreduce as nr

SQUARE = np.random.default_rng(0).uniform(1, 2, (6, 6))
OTHER = np.random.default_rng(1).uniform(1, 2, (6, 6))
LINE = OTHER[0]
MEETINGS = {
    **PAIRS,
    **{
        f"{name}(weights=)": lambda a, b, axis, call=call: call(a, weights=b, axis=axis)
        for name, call in WEIGHTED.items()
    },
}
OF_ONE_SHAPE = MEETINGS | {
    "histogram": lambda a, b, axis: nr.histogram(a, 3, weights=b, axis=axis),
    "describe(where=)": lambda a, b, axis: nr.describe(a, axis, where=b > 1.1),
    "nansum(where=)": lambda a, b, axis: nr.nansum(a, axis, where=b > 1.1),
    "nanvar(mean=)": lambda a, b, axis: nr.nanvar(a, axis, mean=b),
    "clipped(mask=)": lambda a, b, axis: nr.sigma_clipped_stats(a, b > 1.9, axis=axis),
    "a list": lambda a, b, axis: nr.median([a, b], axis),
}


def frame(values, index="abcdef"):
    return pd.DataFrame(values, [*index], [*"uvwxyz"])


def grid(values, dims=("lat", "lon"), **coords):
    return xr.DataArray(values, coords, dims)


@pytest.mark.parametrize("name", OF_ONE_SHAPE)
def test_labels_that_differ_are_refused(name):
    for a, b in (
        (frame(SQUARE), frame(OTHER, "fedcba")),
        (pd.Series(SQUARE[0]), pd.Series(LINE)[::-1]),
        (grid(SQUARE), grid(OTHER).T),
        (grid(SQUARE, lon=range(6)), grid(OTHER, lon=range(1, 7))),
        (grid(SQUARE, lat=[*"bacdef"]), frame(OTHER)),
    ):
        with pytest.raises(ValueError, match=r"\.nr, which aligns.*\.to_numpy\(\)"):
            OF_ONE_SHAPE[name](a, b, axis=0)


@pytest.mark.parametrize("name", OF_VECTORS)
def test_labels_of_vectors(name):
    call, x, y = OF_VECTORS[name], pd.Series(SQUARE[0]), pd.Series(LINE)
    assert_close(call(x, y, weights=y), call(SQUARE[0], LINE, weights=LINE))
    for partner, weights in (y[::-1], None), (y, y[::-1]):
        with pytest.raises(ValueError, match=r"\.nr, which aligns"):
            call(x, partner, weights=weights)


@pytest.mark.parametrize("name", sorted(OF_ONE_SHAPE.keys() - {"nansum(where=)", "nanvar(mean=)"}))
def test_labels_that_agree_or_are_absent_pair_by_position(name):
    call = OF_ONE_SHAPE[name]
    for a, b in (
        (frame(SQUARE), frame(OTHER)),
        (frame(SQUARE), OTHER),
        (grid(SQUARE, lon=range(6)), grid(OTHER)),
        (grid(SQUARE), frame(OTHER)),
    ):
        assert_close(call(a, b, axis=0), call(SQUARE, OTHER, axis=0))


@pytest.mark.parametrize("name", MEETINGS)
def test_a_line_lies_along_the_reduced_axis(name):
    call = MEETINGS[name]
    for a in (SQUARE, SQUARE[:, :4]):
        wanted = call(a, np.broadcast_to(LINE[:, None], a.shape), axis=0)
        assert_close(call(a, LINE, axis=0), wanted)
        assert_close(call(grid(a), grid(LINE, "lat"), axis=0), wanted)
    with pytest.raises(ValueError, match="'lat' meets the axis 'lon'"):
        call(grid(SQUARE), grid(LINE, "lon"), axis=0)


@pytest.mark.parametrize("name", PAIRS)
def test_either_of_a_pair_may_be_the_line(name):
    assert_close(PAIRS[name](LINE, SQUARE, axis=0), PAIRS[name](LINE[:, None], SQUARE, axis=0))


@pytest.mark.parametrize("name", REPEATS)
def test_the_mask_of_a_line_goes_with_it(name):
    call, hidden = REPEATS[name], np.arange(6) == 1
    wanted = call(SQUARE, weights=np.where(hidden, 0, LINE)[:, None], axis=0)
    assert_close(call(SQUARE, weights=np.ma.array(LINE, mask=hidden), axis=0), wanted)


def test_weights_follow_the_order_of_several_axes():
    cube = np.random.default_rng(0).normal(size=(6, 6, 6))
    for axis in (0, 1), (2, 0), (2, 1):
        wanted = np.average(cube, axis, OTHER)

        def mean(a, weights, axis=axis):
            return nr.describe(a, axis, weights=weights, stats="mean").mean

        assert_close(mean(cube, OTHER), wanted)
        assert_close(nr.fuse(mean)(cube, OTHER), wanted)
        assert_close(mean(da.from_array(cube, 4), da.from_array(OTHER, 3)).compute(), wanted)


def test_the_items_of_a_list_must_agree_only_where_they_are_paired():
    rising, falling = pd.Series(LINE), pd.Series(LINE)[::-1]
    assert nr.median([rising, falling]) == np.median(LINE)
    assert_close(nr.std([rising, falling], 1), np.full(2, LINE.std()))
    for call in (
        lambda: nr.mean([[rising], [falling]], 0),
        lambda: nr.correlation([rising, rising], falling, 1),
        lambda: nr.average([rising, falling], 1, rising),
        lambda: nr.correlation_matrix([rising, falling], 1),
        lambda: nr.select_and_scatter(rising, falling, 1),
    ):
        with pytest.raises(ValueError, match="different labels"):
            call()


@pytest.mark.parametrize("name", SINGLES)
def test_no_function_pairs_them_silently(name):
    rows = [pd.Series(row) for row in SQUARE[:5]]
    with pytest.raises(ValueError, match="items of the list have different labels"):
        SINGLES[name]([*rows, rows[0][::-1]], axis=0)


def test_other_shapes_broadcast():
    assert_close(nr.covariance(SQUARE[:4], LINE, 0), np.zeros(6))
    assert nr.correlation(frame(SQUARE), frame(OTHER)[["w"]], 0).shape == (6,)
    with pytest.raises(ValueError, match="meets the axis"):
        nr.describe(grid(SQUARE), weights=grid(LINE, "lat"))


@pytest.mark.parametrize("method", ["mean", "median"])
def test_groups_remember_the_labels_of_their_labels(method):
    groups = nr.groupby(pd.Series(HALVES, [*"abcdef"]))
    for kept in (groups, pickle.loads(pickle.dumps(groups))):
        call = getattr(kept, method)
        assert_close(call(frame(SQUARE), 0), call(SQUARE, 0))
        for wrong in (lambda f=call: f(frame(SQUARE)), lambda f=call: f(frame(SQUARE)[::-1], 0)):
            with pytest.raises(ValueError, match="different labels"):
                wrong()
    with pytest.raises(ValueError, match="meets the axis"):
        nr.groupby(grid(HALVES, "lat")).quantile(grid(SQUARE), 0.5)


@pytest.mark.parametrize("name", sorted({*WINDOWS, *PAIRED_WINDOWS} - {"rankdata"}))
def test_a_frame_has_no_default_axis_for_a_window(name):
    """rankdata is no window, and by default takes all the values, as in SciPy."""
    call = WINDOWS.get(name) or SINGLES[f"{name}(a, a)"]
    with pytest.raises(ValueError, match=f"({name.replace('.', '|')}) has no default axis.*axis=0"):
        call(frame(SQUARE))
    assert_close(call(frame(SQUARE), axis=-1), call(SQUARE))
    assert_close(call(pd.Series(LINE)), call(LINE))


def test_nor_for_a_box_of_one_size():
    with pytest.raises(ValueError, match="no default axis"):
        nr.reduce_window(frame(SQUARE), "mean", 3)
    with pytest.raises(ValueError, match="no default axis"):
        nr.select_and_scatter(frame(SQUARE), SQUARE, 1)
    assert nr.reduce_window(frame(SQUARE), "mean", (3, 1)).shape == (4, 6)


def test_a_stream_tells_a_number_from_its_text():
    total = nr.Accumulator(0)
    total.update(pd.DataFrame([[0, 10]], columns=[1, "1"]))
    for kept in (total, pickle.loads(pickle.dumps(total))):
        with pytest.raises(ValueError, match="kinds of label"):
            kept.update(pd.DataFrame([[10, 0]], columns=["1", 1]))


@pytest.mark.parametrize("labels", [[1, "1"], [b"a", "a"], [["1"], [1.0]], (True, "True")], ids=str)
def test_labels_of_two_kinds_are_not_merged(labels):
    with pytest.raises(TypeError, match="have an order"):
        nr.groupby(labels)


def test_wide_labels_are_not_rounded_by_a_gap():
    labels = [2**53 + 1, np.nan, 2**53]
    for given in (labels, pd.Series([2**53 + 1, None, 2**53], dtype=object).astype("category")):
        groups = nr.groupby(given)
        assert (groups.keys.tolist(), groups.codes.tolist()) == ([2**53, 2**53 + 1], [1, -1, 0])
    assert nr.groupby(["b", np.nan, "a"]).codes.tolist() == [1, -1, 0]
