"""Pickles of results, groups and functions. Earlier releases made the samples: never write them."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.pickled import LABELS, ROWS, made
from support.processes import run_python

import ndreduce as nr
from ndreduce._operands.groups import bins, labels

SAMPLES = Path(__file__).parents[2] / "samples"
SAMPLE = SAMPLES / "results-and-functions.pickle"
RESULTS = ("regressions", "clipped-stats", "descriptions")
FILES = (*RESULTS, "groups", "methods-of-groups")


def test_the_sample_opens():
    stored = pickle.loads(SAMPLE.read_bytes())
    assert stored["description"]._asdict() == {"count": 2, "mean": 2, "argmax": 1}
    assert all(function is getattr(nr, name) for name, function in stored["functions"].items())
    assert stored["fused"]([1.0, 3.0]) == 4  # it is a fused sum


def test_it_opens_before_the_package_is_imported():
    code = f"""
        import pathlib, pickle

        print(pickle.loads(b"cndreduce._windows.moving\\nmove_sum\\n.").__name__)
        pickle.loads(pathlib.Path({str(SAMPLE)!r}).read_bytes())
    """
    assert run_python(code, imports="") == "move_sum"


def modules_in(value):
    codes = pickletools.genops(pickle.dumps(value, 3))
    names = {name.split()[0] for code, name, _ in codes if code.name == "GLOBAL"}
    return {name for name in names if name.startswith("ndreduce")}


@pytest.mark.parametrize("name", nr.__all__)
def test_a_function_is_pickled_by_its_public_place(name):
    function = getattr(nr, name)
    assert modules_in(function) == {"ndreduce"}
    assert pickle.loads(pickle.dumps(function)) is function


def opened(file):
    return pickle.loads((SAMPLES / f"{file}.pickle").read_bytes())


def renewed(file):
    """What this release makes of the sample, when it pickles it in turn."""
    return pickle.loads(pickle.dumps(opened(file)))


def assert_same_result(found, wanted):
    assert type(found) is type(wanted)
    if isinstance(wanted, tuple):
        assert found._fields == wanted._fields
        for pair in zip(found, wanted, strict=True):
            assert_same_result(*pair)
    elif wanted.dtype.kind == "f":
        assert_allclose(found, wanted, 4 * np.finfo(wanted.dtype).eps, strict=True)
    else:
        assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("read", [opened, renewed])
@pytest.mark.parametrize("file", RESULTS)
def test_results_open_whole(file, read):
    found, wanted = read(file), made()[file]
    assert found.keys() == wanted.keys()
    for name in wanted:
        assert_same_result(found[name], wanted[name])


@pytest.mark.parametrize("read", [opened, renewed])
@pytest.mark.parametrize("form", LABELS)
def test_groups_open_and_still_work(form, read):
    found, wanted = read("groups")[form], made()["groups"][form]
    assert type(found) is type(wanted)
    assert_same_result(found.keys, wanted.keys)
    assert_same_result(found.codes, wanted.codes)
    assert not (found.keys.flags.writeable or found.codes.flags.writeable)
    options = {"stats": ("count", "mean", "argmax", "median"), "skipna": True}
    assert_same_result(found.describe(ROWS, **options), wanted.describe(ROWS, **options))
    assert_same_result(found.quantile(ROWS, [0.2, 1]), wanted.quantile(ROWS, [0.2, 1]))


@pytest.mark.parametrize("read", [opened, renewed])
def test_methods_of_groups_open_and_still_work(read):
    found = read("methods-of-groups")
    for name, method in made()["methods-of-groups"].items():
        assert_same_result(found[name](ROWS), method(ROWS))


@pytest.mark.parametrize("file", FILES)
def test_a_sample_opens_in_a_process_that_has_only_numpy(file):
    code = f"""
        import pathlib, pickle, sys

        sys.modules.update(dict.fromkeys(["dask", "pandas", "scipy", "xarray"]))  # as if absent
        assert "ndreduce" not in sys.modules
        found = pickle.loads(pathlib.Path({str(SAMPLES / f"{file}.pickle")!r}).read_bytes())
        print(ascii(found))
    """
    assert run_python(code, imports="") == ascii(opened(file))


def test_accumulators_and_fused_functions_name_only_the_package():
    plain, weighted = (nr.Accumulator(1, stats=("count", "std", "first")) for _ in range(2))
    assert modules_in(plain) == {"ndreduce"}
    plain.update(ROWS)
    weighted.update(ROWS, weights=np.arange(6))
    fused = nr.fuse(nr.nanstd)
    fused(ROWS)  # so that it has a plan
    assert modules_in([plain, weighted, fused]) == {"ndreduce"}


@pytest.mark.parametrize("file", ["groups", "methods-of-groups"])
def test_new_groups_name_only_the_package(file):
    new = made()
    new["groups"]["text"].median(ROWS)  # so that it keeps its order
    assert modules_in([new[file], opened(file)]) == {"ndreduce"}


@pytest.mark.parametrize("options", [{"size": 4}, {"bins": [0, 2, 4]}], ids=str)
def test_groups_of_lazy_labels(options):
    da = pytest.importorskip("dask.array")
    groups = nr.groupby(da.from_array(np.array([1, 2, 1, 3]), 2), **options)
    assert modules_in(groups) == {"ndreduce"}
    assert_array_equal(pickle.loads(pickle.dumps(groups)).codes, groups.codes)


def test_groups_of_several_keys_name_only_the_package():
    da = pytest.importorskip("dask.array")
    codes = np.array([1, 2, 1, 3])
    lazy = nr.groupby(codes, da.from_array(codes, 2), size=(4, 4))
    assert modules_in([lazy, nr.groupby(codes, [*"abab"])]) == {"ndreduce"}


@pytest.mark.parametrize("name", ["encode", "checked_codes", "bin_codes"])
def test_the_tasks_of_earlier_lazy_groups_are_found(name):
    """Most of such a pickle is Dask's, so a sample would open only with the Dask that made it."""
    function = getattr(bins if "bin" in name else labels, name)
    assert pickle.loads(f"cndreduce._inputs.labels\n{name}\n.".encode()) is function
