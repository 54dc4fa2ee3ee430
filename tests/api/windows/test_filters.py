"""The filters, against sorting and exact arithmetic on each window, and against SciPy."""

import contextlib
import math
from fractions import Fraction
from functools import partial
from unittest import mock

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support import values
from support.arrays import INTEGERS, REALS, pick, seeds
from support.effort import examples
from support.oracles.exact import Exact, ulps
from support.oracles.window_values import random_fill
from support.oracles.windows import filled, forced
from support.planning import planned_afresh

import ndreduce as nr
from ndreduce._ops.windows.stencils import plans, walk

pytestmark = pytest.mark.usefixtures("native_only")

NAMES = ("median", "percentile", "minimum", "maximum", "uniform")
PADDINGS = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}
MODES = (*PADDINGS, "grid-mirror", "grid-wrap", "grid-constant")
IMAGE = np.random.default_rng(0).integers(0, 99, (9, 8))


def call(library, name, a, *arguments, **options):
    """The percentile is 30, unless it is among the options."""
    percentile = [options.pop("percentile", 30)] if name == "percentile" else []
    return getattr(library, f"{name}_filter")(a, *percentile, *arguments, **options)


@contextlib.contextmanager
def any_plan(rng):
    """Tiles and boxes may be tiny, and a percentile may go either way."""
    sizes = {"TILE_BYTES": 2**8, "BOX_BYTES": 2**9, "ROW_BYTES": 8, "RANKED_VALUES": 9}
    sizes["SUMS_BYTES"] = pick(rng, (2**8, 2**12))
    by_gates = rng.random() < 0.5
    with contextlib.ExitStack() as stack:
        if rng.random() < 0.6:
            stack.enter_context(mock.patch.multiple(plans, **sizes))
        for name in ("plan_passes", "plan_ranks"):
            stack.enter_context(mock.patch.object(walk, name, getattr(plans, name).__wrapped__))
        stack.enter_context(mock.patch.object(walk, "sorting_is_quicker", lambda *_: by_gates))
        stack.enter_context(planned_afresh())
        yield


def random_case(rng, name, most_taps=150):
    """A shape, and options that have an entry for each axis."""
    ndim = pick(rng, (1, 1, 2, 2, 2, 3, 4))
    shape = [pick(rng, (1, 2, 3, *rng.integers(1, 1500 ** (1 / ndim) + 2, 5))) for _ in range(ndim)]
    sizes, room = [], most_taps
    for _ in shape:
        sizes += [int(pick(rng, (1, min(3, room), *rng.integers(1, min(room, 99) ** 0.8 + 1, 3))))]
        room //= sizes[-1]
    sizes = rng.permutation(sizes).tolist()
    options = {"size": sizes, "mode": pick(rng, (*PADDINGS,)), "cval": int(rng.integers(2))}
    options["origin"] = [int(rng.integers(n)) - n // 2 if rng.random() < 0.4 else 0 for n in sizes]
    if name != "uniform" and rng.random() < 0.4:
        options["footprint"] = rng.random(options.pop("size")) < pick(rng, (0.2, 0.8))
        options["footprint"].flat[rng.integers(math.prod(sizes))] = True
    elif name not in ("median", "percentile") and rng.random() < 0.5:
        options["mode"] = [pick(rng, (*PADDINGS,)) for _ in shape]
    if name == "percentile":
        options["percentile"] = pick(rng, (0, 100, 1, 99.5, rng.uniform(0, 100)))
    return tuple(map(int, shape)), options


def taps_of(a, options, cval):
    """With a last axis for the values of each window."""
    footprint = options["footprint"] if "footprint" in options else np.ones(options["size"], bool)
    modes = np.broadcast_to(options["mode"], a.ndim)
    for axis, size in enumerate(footprint.shape):
        low, widths = size // 2 + options["origin"][axis], [(0, 0)] * a.ndim
        widths[axis] = low, size - 1 - low
        more = {"constant_values": cval} if modes[axis] == "constant" else {}
        a = np.pad(a, widths, PADDINGS[modes[axis]], **more)
    return sliding_window_view(a, footprint.shape)[..., footprint]


def random_input(rng, shape, dtype):
    """The values, where they are masked, and what the filter is given."""
    a = filled(rng, random_fill(rng, dtype), shape, dtype)
    if rng.random() < 0.7:
        return a, np.zeros(shape, bool), a
    hidden = rng.random(shape) < pick(rng, (0.1, 0.9))
    return a, hidden, np.ma.array(a, mask=hidden)


@pytest.mark.parametrize("name", NAMES[:4])
@examples(2)
@given(seeds)
def test_each_result_is_that_of_its_sorted_window(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    (shape, options), dtype = random_case(rng, name), pick(rng, REALS)
    a, hidden, given = random_input(rng, shape, dtype)
    with any_plan(rng):
        found = call(nr, name, given, **options)
    taps, gaps = taps_of(a, options, options["cval"]), taps_of(hidden, options, False)
    taps = np.take_along_axis(taps, np.lexsort((taps, gaps)), -1)
    count = (~gaps).sum(-1, keepdims=True)
    percent = {"median": 50, "minimum": 0, "maximum": 100}.get(name, options.get("percentile"))
    wanted = np.take_along_axis(taps, np.minimum(count * percent / 100, count - 1).astype(int), -1)
    last = np.take_along_axis(taps, count - 1, -1)
    wanted, present = np.where(last != last, last, wanted)[..., 0], count[..., 0] > 0
    assert (found.dtype, type(found)) == (dtype, type(given))
    assert_array_equal(np.ma.getmaskarray(found), ~present)
    assert_array_equal(np.asarray(found)[present], wanted[present])


@examples(5)
@given(seeds)
def test_each_mean_is_that_of_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    (shape, options), dtype = random_case(rng, "uniform", 900), pick(rng, (pick(rng, REALS), "f8"))
    a, hidden, given = random_input(rng, shape, dtype)
    result = np.dtype(pick(rng, (dtype, dtype, "f8")))
    with any_plan(rng):
        found = nr.uniform_filter(given, output=result, **options)
    taps, gaps = taps_of(a, options, options["cval"]), taps_of(hidden, options, False)
    assert found.dtype == result
    assert_array_equal(np.ma.getmaskarray(found), gaps.all(-1))
    rough = np.where(gaps, 0, taps / 2**11).sum(-1, dtype="f8") if result.kind != "f" else None
    if rough is not None and a.itemsize < 8:  # then that is exact, and all can be compared
        wanted = np.trunc(rough * 2**11 / np.maximum((~gaps).sum(-1), 1))
        assert_array_equal(np.ma.filled(found, 0), wanted)
    for index in zip(*(rng.integers(0, n, 8) for n in shape), strict=True):
        if (chosen := taps[index][~gaps[index]]).size:
            assert_mean(found[index], chosen)


def assert_mean(found, chosen):
    if found.dtype.kind != "f":
        assert int(found) == int(Fraction(sum(chosen.tolist()), chosen.size))
    elif not np.isfinite(chosen).all():
        assert_array_equal(found, sum(chosen[~np.isfinite(chosen)].tolist()))
    elif (chosen == chosen[0]).all():
        assert found == found.dtype.type(chosen[0])
    else:
        exact = Exact(chosen)
        assert ulps(found, exact.mean(), exact.sum_of_magnitudes() / exact.count) <= 2


@pytest.mark.parametrize("name", NAMES)
@examples(1 / 2)
@given(seeds)
def test_arguments_mean_what_they_do_to_scipy(name, seed):
    """SciPy's own results are wrong for some windows that are longer than the array."""
    rng = np.random.default_rng([seed, *name.encode()])
    a = rng.integers(0, 99, rng.integers(5, 9, rng.integers(2, 5))).astype(pick(rng, "fdiB"))
    axes = [int(axis) - a.ndim * int(rng.integers(2)) for axis in rng.permutation(a.ndim)]
    axes = axes[: rng.integers(1, a.ndim + 1)]
    sizes = rng.integers(3, 6, len(axes)) if len(axes) < 4 else [3] * 4
    options = {"size": sizes, "origin": rng.integers(-1, 2, len(axes)).tolist(), "axes": axes}
    options |= {"mode": pick(rng, MODES), "cval": 50.5 if name == "uniform" else 7, "output": "f8"}
    if name != "uniform" and rng.random() < 0.5:
        options["footprint"] = rng.random(options.pop("size")) < pick(rng, (0.7, 2))
        options["footprint"].flat[0] = True
    if name == "percentile":
        options["percentile"] = pick(rng, (-100, -20, 0, 33.3, 100))
    if name != "uniform" and rng.random() < 0.5:
        del options["output"]
    found, wanted = (call(library, name, a, **options) for library in (nr, ndimage))
    assert_allclose(found, wanted, 0, 1e-12, strict=True)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options",
    [
        {"size": (3,)},
        {"size": 3, "origin": 2},
        {"size": 4, "origin": (0, 2)},
        {"size": 3, "origin": 0.5},
        {"size": 3, "origin": (0, 0, 0)},
        {"size": 3, "mode": "edge"},
        {"size": 3, "mode": None},
        {"size": 3, "mode": ("wrap", "mirror")},
        {"size": 3, "mode": ("wrap",)},
        {"size": 3, "axes": (2,)},
        {"size": 3, "axes": (0, -2)},
        {"size": 3, "axes": 0.5},
        {"size": 3, "axes": ()},
        {"size": 3, "output": np.zeros((8, 9))},
        {"size": 3, "output": "U3"},
        {"size": 3, "output": np.broadcast_to(0, (9, 8))},
        {"size": 3, "cval": "a", "mode": "constant"},
        *({"size": size} for size in (0, -1, 1, (0, 3), 2.5, None)),
        *({"footprint": np.ones(shape)} for shape in (3, (3, 0), (2, 2, 2))),
        {"footprint": np.zeros((3, 3))},
        {"footprint": [0, 1, 1]},
        {"footprint": np.eye(3), "mode": ("wrap", "wrap")},
        {"footprint": np.eye(3), "size": 3},
    ],
    ids=str,
)
def test_errors_and_warnings_are_scipys(name, options):
    def outcome(library):
        try:
            return call(library, name, IMAGE * 1.0, **options).round(9).tolist()
        except Exception as error:
            return type(error)

    assert outcome(nr) == outcome(ndimage)


@pytest.mark.parametrize(
    ("error", "name", "options"),
    [
        (RuntimeError, "percentile", {"size": 3, "percentile": 101}),
        (ValueError, "percentile", {"size": 3, "percentile": np.nan}),
        (ValueError, "median", {"size": 10**6}),
        (ValueError, "maximum", {"size": (1, 10**12)}),
        (ValueError, "uniform", {"size": 10**6}),
        (ValueError, "minimum", {"size": 3, "mode": "constant", "cval": np.nan}),
        (ValueError, "uniform", {"mode": "constant", "cval": np.inf}),
    ],
)
def test_what_is_refused(error, name, options):
    with pytest.raises(error):
        call(nr, name, IMAGE, **options)


@pytest.mark.parametrize("name", NAMES)
def test_outputs(name):
    wanted = call(nr, name, IMAGE * 1.0, 3)
    for out in (np.empty((9, 8)), np.empty((8, 18)).T[::-2], np.empty((9, 8), ">f8")):
        assert call(nr, name, IMAGE, 3, output=out) is out
        assert_array_equal(out, wanted)
    own = IMAGE * 1.0
    assert_array_equal(call(nr, name, own, 3, output=own), wanted)
    assert_array_equal(call(nr, name, IMAGE, 3, output=np.uint8), wanted.astype("u1"), strict=True)
    for a in (da.from_array(IMAGE), np.ma.array(IMAGE)):
        with pytest.raises(TypeError, match="cannot hold"):
            call(nr, name, a, 3, output=own)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
def test_no_axes_and_no_values(name, shape):
    found = call(nr, name, np.full(shape, 3, "i2"), 3)
    assert type(found) is np.ndarray
    assert_array_equal(found, np.full(shape, 3, "i2"), strict=True)


def test_a_constant_that_the_values_cannot_hold():
    a, options = np.uint8([5, 6, 7]), {"size": 3, "mode": "constant"}
    assert_array_equal(nr.minimum_filter(a, cval=np.inf, **options), [5, 5, 6])
    assert_array_equal(nr.minimum_filter(a, cval=-1, **options), [0, 5, 0])
    assert_array_equal(nr.minimum_filter(a, cval=-0.5, output=float, **options), [-0.5, 5, -0.5])
    assert_array_equal(nr.uniform_filter(a, cval=-2, **options), [3, 6, 3])
    assert_array_equal(
        nr.median_filter(a, cval=np.nan, output="f4", **options), [np.nan, 6, np.nan]
    )
    assert nr.maximum_filter(a, cval=np.inf, output="i8", **options)[0] == 2**63 - 1
    large = np.uint32([2**32 - 1, 2**32 - 2, 2**32 - 3])
    assert nr.uniform_filter(large, cval=-1, **options)[1] == large[1]
    wide = np.uint64([2**64 - 3])
    assert nr.maximum_filter(wide, cval=2**64 - 2, **options) == 2**64 - 2
    assert nr.uniform_filter(wide, cval=2**64 - 6, **options) == 2**64 - 5


def test_complex_means():
    a, options = IMAGE + 1j * IMAGE[::-1], {"mode": "constant", "cval": 2 - 3j}
    assert_allclose(nr.uniform_filter(a, **options), ndimage.uniform_filter(a, **options))
    hiding = np.ma.array(a, mask=False)
    assert_array_equal(nr.uniform_filter(hiding, **options), nr.uniform_filter(a, **options))
    assert_array_equal(*(nr.reduce_window(x, np.add, 3, initial=0) for x in (hiding, a)))
    with pytest.warns(UserWarning, match="promoting") as caught:
        assert nr.uniform_filter(a, output=np.float32).dtype == np.complex64
    assert caught[0].filename == __file__
    with pytest.raises(TypeError, match="Complex"):
        nr.median_filter(a, 3)


def test_a_warning_names_the_callers_line():
    with pytest.warns(UserWarning, match="ignoring size") as caught:
        nr.median_filter(IMAGE, 3, np.eye(3))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@pytest.mark.parametrize(("shape", "size"), [((9000,), 3), ((9000,), 301), ((150, 160), (21, 12))])
def test_a_spike_leaves_no_trace_in_a_mean(dtype, shape, size):
    clean = np.random.default_rng(0).normal(100, 9, shape).astype(dtype)
    spoiled, marks = clean.copy(), np.zeros(shape)
    marks.flat[[0, 4321]] = 1
    untouched = nr.maximum_filter(marks, size) == 0
    wanted = nr.uniform_filter(clean, size, float)[untouched]
    for spike in [2**62] if dtype == "i8" else [1e30, np.nan, -np.inf]:
        spoiled[marks == 1] = spike
        assert_array_equal(nr.uniform_filter(spoiled, size, float)[untouched], wanted)


@pytest.mark.parametrize("size", [2, 5, (9, 1), (1, 30), (7, 40)])
def test_a_nan_whose_payload_is_in_its_last_bits(size):
    a = np.ones((20, 90))
    a.view("u8")[9, 50] = 0x7FF00000000007A2
    assert_array_equal(
        nr.uniform_filter(a, size), np.where(nr.maximum_filter(a != 1, size), np.nan, 1)
    )


@pytest.mark.parametrize("mode", PADDINGS)
@pytest.mark.parametrize("origin", [-20, -17, 0, 18, 20])
def test_extremes_of_a_window_far_longer_than_its_axis(mode, origin):
    options = {"size": (41, 1), "origin": (origin, 0), "mode": mode}
    wanted = taps_of(IMAGE[:5], options, 90).max(-1)
    assert_array_equal(nr.maximum_filter(IMAGE[:5], cval=90, **options), wanted)


@pytest.mark.parametrize("dtype", INTEGERS[4:])
def test_the_mean_of_millions_of_integers_is_exact(dtype):
    a = np.full((2, 3), np.iinfo(dtype).max, dtype)
    assert_array_equal(nr.uniform_filter(a, (3001, 3003)), a)
    a[0, 0] -= 1
    assert_array_equal(nr.uniform_filter(a, (3001, 3003)), np.full_like(a, a[0, 0]))


@pytest.mark.parametrize(
    ("name", "size"), [*((name, (5, 4)) for name in NAMES), ("median", (1, 301)), ("uniform", 41)]
)
def test_large_arrays_on_any_number_of_threads(name, size):
    a = np.random.default_rng(0).normal(size=(401, 403))
    nr.set_num_threads(1)
    found = call(nr, name, a, size)
    nr.set_num_threads(3)
    assert call(nr, name, a, size).tobytes() == found.tobytes()
    rows = slice(None, None, 40) if size == (1, 301) else slice(None)
    assert_allclose(found[rows], call(ndimage, name, a[rows], size), 0, 1e-14)


@pytest.mark.parametrize("name", NAMES)
@examples(1 / 6)
@given(seeds)
def test_dask_arrays_keep_their_chunks(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    shape, options = random_case(rng, name, 40)
    *_, a = random_input(rng, shape, pick(rng, INTEGERS))
    lazy = da.from_array(a, [max(n // pick(rng, (1, 2, 3)), 1) for n in shape], asarray=False)
    found, wanted = call(nr, name, lazy, **options), call(nr, name, a, **options)
    assert (found.chunks, found.dtype) == (lazy.chunks, wanted.dtype)
    found = found.compute(scheduler="synchronous")
    assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted))
    assert_array_equal(np.ma.filled(found, 0), np.ma.filled(wanted, 0))


@pytest.mark.parametrize("mode", PADDINGS)
@pytest.mark.parametrize("size", [2, 5, 8, 30])
def test_each_mode_across_chunks(mode, size):
    found = nr.uniform_filter(da.from_array(IMAGE, (3, 4)), size, float, mode, 5, -1)
    assert_array_equal(found.compute(), nr.uniform_filter(IMAGE, size, float, mode, 5, -1))


@pytest.mark.parametrize("name", NAMES)
def test_labels_are_kept(name):
    wanted = call(nr, name, IMAGE, (3, 1))
    frame = pd.DataFrame(IMAGE, [*"abcdefghi"], [*"stuvwxyz"])
    expected = pd.DataFrame(wanted, frame.index, frame.columns)
    pd.testing.assert_frame_equal(call(nr, name, frame, 3, axes=0), expected)
    pd.testing.assert_series_equal(call(nr, name, frame["s"], 3), expected["s"])
    mixed = {"t": "f4", "u": "u1"}
    found = call(nr, name, frame.astype(mixed), 3, axes=0)
    pd.testing.assert_frame_equal(found, expected.astype(mixed), atol=0.9 * (name == "uniform"))
    with pytest.raises(ValueError, match="no default axes"):
        call(nr, name, frame, 3)
    cube = xr.DataArray(IMAGE, {"y": range(9)}, ("y", "x"), "counts", {"units": "K"})
    for each in (cube, cube.chunk(4)):
        found = call(nr, name, each, (3, 1))
        assert found.chunks == each.chunks
        xr.testing.assert_identical(found, cube.copy(data=wanted))


def test_na_in_a_nullable_column_is_nan():
    found = nr.maximum_filter(pd.Series([None, 1, 2, 5], dtype="Int64"), 3)
    assert_array_equal(found, [np.nan, np.nan, 5, 5])


@pytest.mark.parametrize("name", NAMES)
def test_dates(name):
    ticks = IMAGE[0] + 2**60
    dates, options = ticks.astype("M8[ns]"), {"size": 3, "mode": "constant"}
    wanted = call(nr, name, ticks, cval=ticks[3], **options).astype("M8[ns]")
    assert_array_equal(call(nr, name, dates, cval=dates[3], **options), wanted, strict=True)
    dates[0] = wanted[:2] = np.datetime64("NaT", "ns")
    assert_array_equal(call(nr, name, dates, cval=dates[3], **options), wanted)
    with pytest.raises(TypeError, match="cval"):
        call(nr, name, dates, **options)


def test_a_constant_is_converted_to_the_unit():
    units = pytest.importorskip("astropy.units")
    found = nr.maximum_filter([1.0, 2.0, 3.0] * units.m, 3, mode="constant", cval=1 * units.km)
    assert (found == [1000, 3, 1000] * units.m).all()


@pytest.mark.parametrize("op", ["sum", "mean", "min", "max"])
@given(seeds)
def test_reduce_window_gives_the_same_by_stencils(op, seed):
    rng = np.random.default_rng([seed, *op.encode()])
    (shape, options), dtype = random_case(rng, "uniform"), pick(rng, REALS)
    fill = values.sprinkled(values.few, np.nan) if dtype.kind == "f" else values.few
    a = filled(rng, fill, shape, dtype)
    a = np.ma.array(a, mask=rng.random(shape) < 0.3) if rng.random() < 0.3 else a
    padding = pick(rng, ("same", "valid", rng.integers(-1, 5, (len(shape), 2)).tolist()))
    arguments = a, pick(rng, (op, f"nan{op}")), options["size"], None, padding
    with forced("taps"):
        wanted = nr.reduce_window(*arguments)
    with forced("stencil"), any_plan(rng):
        found = nr.reduce_window(*arguments)
    assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted))
    assert_array_equal(np.ma.filled(found, 0), np.ma.filled(wanted, 0), strict=True)


@pytest.mark.parametrize("name", ["median_filter", "minimum_filter", "maximum_filter"])
@pytest.mark.parametrize("hidden", [0, 0.7])
def test_dates_take_a_footprint(name, hidden):
    rng, call = np.random.default_rng(0), partial(getattr(nr, name), footprint=np.eye(3))
    ticks = rng.integers(99, size=(9, 8))
    ticks = np.ma.array(ticks, mask=rng.random(ticks.shape) < hidden) if hidden else ticks
    found, wanted = call(ticks.astype("M8[s]")), call(ticks).astype("M8[s]")
    assert found.tolist() == wanted.tolist()


def test_an_output_that_would_be_filled_only_as_a_copy_is_refused(tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "image.h5", "w") as file:
        for output in (file.create_dataset("smooth", IMAGE.shape, float), IMAGE.tolist()):
            with pytest.raises(TypeError, match="an array in memory"):
                nr.median_filter(IMAGE, 3, output=output)
