"""Nothing is rounded, wrapped or truncated on its way to a kernel or back."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from support.catalogue import QUANTILES, SINGLES, assert_close

import ndreduce as nr

OFFSETS = np.array([3, 0, 8, 1, 7, 5])
MIXED = pd.DataFrame({"x": OFFSETS / 4, "id": 2**60 + OFFSETS, "n": OFFSETS, "y": -OFFSETS / 8})
# Rounding the column first leaves these within their error bounds, or as pandas itself has them.
LEVELS = ("sum", "prod", "mean", "average", "min", "max", "median", "tile", "norm", "logsumexp")
SPREADS = [
    name
    for name in SINGLES
    if ("arg" in name or not name.endswith(LEVELS))
    and name not in ("Accumulator", "histogram", "select_and_scatter", "any", "all")
    and "matrix" not in name
]


def column(result, place):
    if isinstance(result, tuple):
        return tuple(column(each, place) for each in result)
    return np.asarray(result)[..., place]


@pytest.mark.parametrize("name", SPREADS)
def test_wide_integers_keep_their_spread_beside_floats(name):
    found = SINGLES[name](MIXED, axis=0)
    for place, label in enumerate(MIXED):
        alone = SINGLES[name](MIXED[[label]].to_numpy(), axis=0)
        if name in ("std", "var", "argmin", "argmax"):  # pandas' own defaults apply
            alone = SINGLES[name](MIXED[[label]], axis=0)
        assert_close(column(found, place), column(alone, 0))


def test_and_in_matrices_and_the_accessor():
    import ndreduce.pandas  # noqa: F401

    wanted = np.cov(MIXED.assign(id=OFFSETS).T)
    assert_close(nr.covariance_matrix(MIXED, ddof=1), wanted)
    assert_close(MIXED.nr.cov(), wanted)
    assert_close(nr.correlation_matrix(MIXED)[1], np.array([1.0, 1, 1, -1]))
    assert_close(MIXED.nr.corrwith(MIXED["x"]), np.array([1.0, 1, 1, -1]))


def test_their_total_does_not_wrap():
    frame = MIXED.assign(id=2**62 + OFFSETS)
    assert nr.nansum(frame, 0)[1] == nr.describe(frame, 0, stats="sum").sum[1] == 6 * 2.0**62


def test_a_stream_refuses_to_round_them():
    with pytest.raises(ValueError, match="column 'id' would be rounded"):
        nr.Accumulator(0).update(MIXED)


@pytest.mark.parametrize("name", ["cummin", "cummax"])
def test_running_extremes_keep_each_columns_dtype(name):
    frame = MIXED.assign(flag=OFFSETS > 2, day=OFFSETS.astype("M8[s]"), small=np.int8(OFFSETS))
    pd.testing.assert_frame_equal(getattr(nr, name)(frame, 0), getattr(frame, name)())


@pytest.mark.parametrize("name", SINGLES)
def test_a_nullable_array_is_as_its_series(name):
    series = pd.Series([1, None, 3, 8, 2, 5], dtype="Int64")
    if name.startswith(("nan", "move", "ewm", "describe", "groupby")):
        assert_close(SINGLES[name](series.array, axis=0), SINGLES[name](series, axis=0))
    elif name in QUANTILES:
        assert np.isnan(SINGLES[name](series.array, axis=0))


@pytest.mark.parametrize("dtype", [float, np.longdouble])
@pytest.mark.parametrize("name", QUANTILES)
def test_a_quantile_is_not_truncated_into_out(name, dtype):
    out = np.full(1, 7)
    with pytest.raises(TypeError, match="would truncate"):
        QUANTILES[name](np.array([[1], [2]], dtype), axis=0, out=out)
    assert out == 7


def test_whole_quantiles_still_fit():
    out = np.zeros((), int)
    assert nr.median([1, 2, 9], out=out) is out == 2
    assert nr.quantile([1, 3, 9], 0.6, out=out, method="lower") is out == 3


@pytest.mark.parametrize("right", [False, True])
@pytest.mark.parametrize(
    ("labels", "edges", "codes"),
    [
        ("2020 2030 NaT|ns", "2000 2021 2300|D", [0, 1, -1]),
        ("2020 2030|ns", "1500 1600 2000 2500 9999|Y", [2, 2]),
        ("1500 2020 2300 2604 NaT|s", "2000 2021 2200|ns", [-1, 0, -1, -1, -1]),
    ],
)
def test_date_bins_do_not_wrap(labels, edges, codes, right):
    labels, edges = (
        np.array(text.split(), f"M8[{unit}]")
        for text, unit in (each.split("|") for each in (labels, edges))
    )
    assert nr.groupby(labels, bins=edges, right=right).codes.tolist() == codes
    counts, found = nr.histogram(labels[~np.isnat(labels)], edges)
    assert counts.tolist() == [codes.count(i) for i in range(len(edges) - 1)]
    np.testing.assert_array_equal(found, edges, strict=True)


def test_signed_and_unsigned_bins_are_compared_exactly():
    labels = np.array([2**62, 2**62 + 1], np.uint64)
    assert nr.groupby(labels, bins=[0, 2**62 + 1, 2**62 + 9]).codes.tolist() == [0, 1]


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_histograms_of_wide_weights_are_exact(dtype, native_only):
    random = np.random.default_rng(0)
    values, limits = random.uniform(0, 3, 70_000), np.iinfo(dtype)
    weights = random.integers(limits.min, limits.max, len(values), dtype)
    wanted = [weights[values.astype(int) == i].sum() for i in range(3)]
    lazy = (da.from_array(each, 30_000) for each in (values, weights))
    for a, w in (values, weights), lazy:
        found = np.asarray(nr.histogram(a, [0, 1, 2, 3], weights=w)[0])
        np.testing.assert_array_equal(found, np.array(wanted, dtype), strict=True)


DURATIONS = np.array([3, "NaT", 1, 8], "m8[s]")


@pytest.mark.parametrize(
    "name", ["nansum", "nanmean", "nanmin", "nanmax", "nanargmin", "nanargmax"]
)
def test_nan_forms_skip_nat_with_any_option(name):
    function = getattr(nr, name)
    wanted = function(DURATIONS)
    without = function(np.delete(DURATIONS, 1))
    assert wanted == (without + 1 if name.startswith("nanarg") else without)
    assert function(DURATIONS, out=np.zeros((), wanted.dtype)) == wanted
    if name in ("nansum", "nanmin", "nanmax"):
        assert function(DURATIONS, initial=wanted * (name != "nansum")) == wanted


def test_so_does_a_running_total():
    for given in (DURATIONS, [*DURATIONS]):
        assert nr.nancumsum(given).astype(int).tolist() == [3, 3, 4, 12]


@pytest.mark.parametrize("name", ["nanargmin", "nanargmax"])
def test_a_lazy_position_never_points_at_a_gap(name):
    for gaps in (np.array(["NaT"] * 2, "m8[s]"), np.ma.array([np.nan, 1], mask=[0, 1])):
        lazy = getattr(nr, name)(da.from_array(gaps, 1, asarray=False))
        with pytest.raises(ValueError, match="All-NaN"):
            lazy.compute()
