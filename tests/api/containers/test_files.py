"""Variables in files are read in blocks, and give what their values in memory give."""

import subprocess
import sys
import tracemalloc
import warnings
from functools import partial

import dask.array as da
import numpy as np
import pytest
from support.catalogue import OF_VECTORS, PAIRS, SINGLES, WEIGHTED, assert_close
from support.containers.lazy import computed, never_computing
from support.containers.variables import Variable
from support.outcomes import form, outcome

import ndreduce as nr
from ndreduce._files import grid

SHAPE = (7, 6, 11)  # the catalogue's groups and times are for an axis of length 6
CHUNKS = {"cubes": (2, 2, 3), "across": (7, 1, 11), "along": (2, 6, 2), "contiguous": None}
WHOLE = {"select_and_scatter", "covariance_matrix", "correlation_matrix", "spearman_matrix"}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_BYTES", 96)
    monkeypatch.setattr(grid, "RUN_BYTES", 24)


def sample(kind, shape=SHAPE, seed=0):
    rng = np.random.default_rng(seed)
    whole = rng.integers(-9, 10, shape)  # with ties
    if kind == "dates":
        return np.where(whole == 4, np.datetime64("NaT", "s"), whole.astype("M8[s]"))
    if kind == "wide":
        return whole + 2**60
    if kind == "swapped":
        return whole.astype(">i2")
    if kind == "complex":
        return whole + 1j * whole[::-1]
    values = (whole / 4).astype(np.float32)
    if kind == "gaps":
        values[whole == 4] = values[2, :, 3] = np.nan
        return values.astype(">f8")
    hidden = np.zeros(shape, bool)
    if kind.startswith("masked"):
        hidden[-2:, 1:4, -3:] = hidden[-1, :, 5] = True
    return np.ma.array(whole.astype(np.int16) if kind == "masked integers" else values, mask=hidden)


KINDS = ("gaps", "swapped", "wide", "complex", "dates", "unmasked", "masked", "masked integers")


def assert_same(found, wanted):
    if isinstance(wanted, tuple):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair)
        return
    np.testing.assert_array_equal(np.ma.getmask(found), np.ma.getmask(wanted), strict=True)
    found, wanted = (np.asarray(x)[~np.ma.getmaskarray(x)] for x in (found, wanted))
    if wanted.dtype.kind in "fc":
        tolerance = 1e-6 if wanted.dtype.char in "fF" else 1e-12
        np.testing.assert_allclose(found, wanted, tolerance, tolerance)
    else:
        np.testing.assert_array_equal(found, wanted)


def assert_as_in_memory(call, *arguments, **options):
    def loaded(each):
        return each[...] if hasattr(each, "chunks") or hasattr(each, "chunking") else each

    found = outcome(call, *arguments, **options)
    wanted = outcome(call, *map(loaded, arguments), **{k: loaded(x) for k, x in options.items()})
    assert (found.error, found.warnings) == (wanted.error, wanted.warnings)
    if wanted.error is None:
        assert form(found.result, ordered=False) == form(wanted.result, ordered=False)
        assert_same(found.result, wanted.result)


@pytest.mark.usefixtures("small_blocks")
class TestInSmallBlocks:
    @pytest.mark.parametrize("name", SINGLES)
    def test_every_function_gives_what_it_gives_in_memory(self, name):
        for number, kind in enumerate(KINDS):
            for chunks in [*CHUNKS.values()][number % 2 :: 2]:
                assert_as_in_memory(SINGLES[name], Variable(sample(kind), chunks), axis=1)

    @pytest.mark.parametrize("axis", [None, (2, 0), -1, ()])
    @pytest.mark.parametrize("name", SINGLES)
    def test_other_axes(self, name, axis):
        for kind in "gaps", "masked":
            assert_as_in_memory(SINGLES[name], Variable(sample(kind), (2, 2, 3)), axis=axis)

    @pytest.mark.parametrize("name", sorted(SINGLES.keys() - WHOLE))
    def test_no_function_reads_it_whole(self, name):
        for kind in "swapped", "gaps", "masked":
            variable = Variable(sample(kind), (2, 2, 3))
            outcome(SINGLES[name], variable, axis=1)
            assert variable.largest <= 48

    @pytest.mark.parametrize("chunks", CHUNKS.values(), ids=CHUNKS)
    @pytest.mark.parametrize("name", sorted(SINGLES.keys() - WHOLE - {"histogram"}))
    def test_each_chunk_is_read_once(self, name, chunks):
        variable = Variable(sample("gaps"), chunks)
        outcome(SINGLES[name], variable, axis=1)
        assert (variable.reads == 1).all()

    @pytest.mark.parametrize("name", ["mean", "nanstd", "argmax", "median", "average", "describe"])
    def test_a_mask_takes_no_read_of_its_own(self, name):
        values = sample("masked")
        values[0, :, 0] = np.ma.masked
        variable = Variable(values, (2, 2, 3))
        SINGLES[name](variable, axis=1)
        assert (variable.reads == 1).all()

    @pytest.mark.parametrize("axis", [None, 0, 2, (0, 2)])
    @pytest.mark.parametrize("keepdims", [False, True])
    def test_against_numpy(self, axis, keepdims):
        values = np.random.default_rng(1).integers(0, 30, SHAPE).astype(float)
        variable, options = Variable(values, (2, 2, 3)), {"axis": axis, "keepdims": keepdims}
        names = ["sum", "std", "ptp", "median"] + ["argmax", "argmin"] * (axis != (0, 2))
        for name in names:
            assert_same(
                getattr(nr, name)(variable, **options), getattr(np, name)(values, **options)
            )
        center, chosen = values.mean(axis, keepdims=True) + 1, values[0] > 5
        for name, more in (
            ("sum", {"initial": 5, "where": chosen}),
            ("max", {"initial": 28, "where": chosen}),
            ("var", {"mean": center, "ddof": 1}),
            ("quantile", {"q": [[0.9, 0.1]]}),
        ):
            wanted = getattr(np, name)(values, **options, **more)
            assert_same(getattr(nr, name)(variable, **options, **more), wanted)

    def test_groups_over_two_axes_find_positions_in_the_whole(self):
        values, labels = sample("gaps"), np.random.default_rng(2).integers(-1, 5, (11, 7))
        stats = "count", "first", "last", "argmax", "var"
        call = partial(nr.groupby(labels, size=6).describe, stats=stats, skipna=True)
        assert_as_in_memory(call, Variable(values, (2, 2, 3)), (2, 0))

    @pytest.mark.parametrize("name", WEIGHTED)
    def test_weights_in_files(self, name):
        weights = np.abs(sample("swapped", seed=1))
        for kind in "gaps", "masked":
            for a in sample(kind), Variable(sample(kind), (2, 2, 3)):
                for w in weights, weights - 1, np.ma.masked_equal(weights, 3):
                    assert_as_in_memory(WEIGHTED[name], a, weights=Variable(w, (3, 2, 2)), axis=1)
        variable = Variable(weights, (2, 2, 3))
        WEIGHTED[name](sample("swapped"), weights=variable, axis=1)
        assert (variable.reads == 1).all()

    @pytest.mark.parametrize("name", PAIRS)
    def test_partners(self, name):
        a, b = Variable(sample("masked"), (2, 2, 3)), Variable(sample("gaps", seed=1), (3, 4, 2))
        for pair in (a, b), (b[...], a), (b, Variable(sample("wide")[0])), (Variable(b[...][0]), a):
            assert_as_in_memory(PAIRS[name], *pair, axis=1)

    @pytest.mark.parametrize("name", ["sum", "nanvar", "describe", "Accumulator"])
    def test_a_condition_in_a_file(self, name):
        for kind in "gaps", "masked":
            chosen = Variable(sample("swapped", seed=1) > -5, (2, 2, 3))
            outcome(SINGLES[name], Variable(sample(kind), (2, 2, 3)), where=chosen, axis=1)
            assert chosen.largest <= 48
            assert_as_in_memory(SINGLES[name], Variable(sample(kind)), where=chosen, axis=1)

    def test_histograms(self):
        x, y, w = (Variable(sample("swapped", (200,), seed), (7,)) for seed in range(3))
        assert_same(nr.histogram(x, 5, weights=w), np.histogram(x[...], 5, weights=w[...] + 0))
        assert_same(nr.histogram(x, "auto"), np.histogram(x[...], "auto"))
        assert_as_in_memory(OF_VECTORS["histogram2d"], x, y, weights=w)
        assert_as_in_memory(OF_VECTORS["histogram2d"], x[...], y)

    def test_out(self):
        values = sample("swapped")
        for name, axis in ("sum", 0), ("median", 1), ("cumsum", 1), ("cumsum", None):
            wanted = getattr(np, name)(values, axis)
            out = np.empty_like(wanted)
            assert getattr(nr, name)(Variable(values, (2, 2, 3)), axis, out=out) is out
            assert_same(out, wanted)
        out = np.empty(SHAPE, np.int16)
        assert nr.median_filter(Variable(values, (2, 2, 3)), (1, 3, 3), output=out) is out
        assert_same(out, nr.median_filter(values, (1, 3, 3)))

    def test_a_warning_is_given_once(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            nr.nanmean(Variable(np.full(SHAPE, np.nan), (2, 2, 3)), 1)
        assert len(caught) == 1

    def test_beside_dask(self):
        a, b = sample("masked"), sample("swapped", seed=1)
        found = nr.covariance(Variable(a, (2, 2, 3)), da.from_array(b, 4), axis=1)
        assert_same(found.compute(), nr.covariance(a, b, axis=1))

    @pytest.mark.parametrize("error", [OSError, TypeError])
    @pytest.mark.parametrize("name", SINGLES)
    def test_a_failed_read_passes_its_error_on(self, name, error):
        class Damaged(Variable):
            def __getitem__(self, index):
                found = super().__getitem__(index)
                if self.reads.flat[-1]:
                    raise error("a bad chunk")
                return found

        values = sample("swapped")[0] if name.endswith("matrix") else sample("swapped")
        with pytest.raises(error, match="a bad chunk"):
            SINGLES[name](Damaged(values, (7, 1, 11)[-values.ndim :]), axis=1)

    def test_stop_iteration_is_not_taken_for_the_last_block(self):
        class Exhausted(Variable):
            def __getitem__(self, index):
                return next(iter(())) if index[0].start else super().__getitem__(index)

        with pytest.raises(RuntimeError, match="StopIteration"):
            nr.sum(Exhausted(np.ones(SHAPE), (2, 2, 3)))

    def test_a_failed_read_leaves_an_accumulator_as_it_was(self):
        total, variable = nr.Accumulator(0, stats=("count",)), Variable(np.ones(SHAPE), (2, 2, 3))
        total.update(variable)
        variable.reads = None
        with pytest.raises(TypeError):
            total.update(variable)
        assert (total.result().count == 7).all()

    @pytest.mark.parametrize("shape", [(), (0, 50), (3,)])
    def test_a_small_variable_is_read_at_once(self, shape):
        variable = Variable(np.ones(shape))
        assert nr.sum(variable) == np.prod(shape)
        assert (variable.reads == 1).all()

    @pytest.mark.parametrize("chunks", [(2, 2, 3), None])
    def test_h5py(self, tmp_path, chunks):
        with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
            for kind in "gaps", "swapped", "complex":
                assert_is_read(file.create_dataset(kind, data=sample(kind), chunks=chunks))

    def test_zarr(self, tmp_path):
        zarr = pytest.importorskip("zarr", "3")
        for kind in "gaps", "dates":
            assert_is_read(zarr.create_array(tmp_path / kind, data=sample(kind), chunks=(4, 2, 6)))

    @pytest.mark.parametrize("chunks", [(2, 2, 3), None])
    @pytest.mark.parametrize("kind", ["unmasked", "masked"])
    @pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
    def test_netcdf(self, tmp_path, form, kind, chunks):
        with pytest.importorskip("netCDF4").Dataset(tmp_path / "a.nc", "w", format=form) as file:
            names = [file.createDimension(*each).name for each in zip("tyx", SHAPE, strict=True)]
            packed = file.createVariable("a", "i2", names, chunksizes=chunks, fill_value=-999)
            packed.scale_factor, packed.add_offset = np.float32(0.25), np.float32(0.5)
            packed[...] = sample(kind)
            assert nr.mean(packed) == pytest.approx(sample(kind).mean())
            assert_is_read(packed)
            packed.set_always_mask(False)
            assert_is_read(packed)
            packed.set_auto_maskandscale(False)
            assert_is_read(packed)


def assert_is_read(variable):
    for name in "mean", "argmax", "nanmedian", "cumsum", "describe", "groupby", "move_max":
        assert_as_in_memory(SINGLES[name], variable, axis=1)


@pytest.mark.parametrize(
    "call",
    [
        partial(nr.nanstd, axis=0),
        partial(nr.median, axis=0),
        partial(nr.describe, axis=(1, 2), stats=("mean", "p90")),
        partial(nr.groupby(np.arange(1000) // 400).mean, axis=0),
        partial(nr.histogram, bins=10),
        partial(nr.top_k, k=2, axis=0),
        lambda movie: nr.Accumulator(0).update(movie),
    ],
)
def test_memory_is_a_few_blocks(call, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_BYTES", 2**20)
    movie = Variable(np.broadcast_to(np.arange(64.0), (1000, 64, 64)), (5, 64, 64))
    tracemalloc.start()
    try:
        call(movie)
        assert tracemalloc.get_traced_memory()[1] < 6 * 2**20 < movie.values.nbytes / 5
    finally:
        tracemalloc.stop()


def test_no_library_is_imported():
    code = """if True:
        import sys, numpy as np, ndreduce as nr
        class Ones:
            shape, dtype, chunks, __array__ = (2**22,), np.dtype(float), (2**20,), None
            def __getitem__(self, index): return np.ones(index[0].stop - index[0].start)
        assert nr.sum(Ones()) == 2**22
        assert not {"h5py", "zarr", "netCDF4", "dask"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("options", [{}, {"asarray": False}, {"inline_array": True}], ids=str)
@pytest.mark.parametrize("masks", [True, False])
def test_a_packed_variable_in_dask(tmp_path, masks, options):
    values = sample("masked" if masks else "unmasked")
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "a.nc", "w") as file:
        names = [file.createDimension(*each).name for each in zip("tyx", SHAPE, strict=True)]
        packed = file.createVariable("a", "i2", names, fill_value=-999)
        packed.scale_factor = np.float32(0.25)
        packed[...] = values
        packed.set_auto_mask(masks)
        lazy = da.from_array(packed, 4, **options)
        assert lazy.dtype == np.int16
        for given, here in (lazy, values), (lazy[1:].rechunk(3).T, values[1:].T):
            for name in "sum", "max", "mean", "median", "cumsum":
                with never_computing():
                    found = getattr(nr, name)(given, 1)
                assert_close(computed(found), getattr(np.ma, name)(here, 1), 1e-6)
        assert computed(nr.sum(lazy > 0)) == (values > 0).sum()
        packed.set_auto_scale(False)
        assert computed(nr.max(da.from_array(packed, 4))).dtype == np.int16
