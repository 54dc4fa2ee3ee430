"""Pickles of results and functions. The sample was made by version 0.1.0; never write it again."""

import pickle
import pickletools
from pathlib import Path

import pytest
from support.processes import run_python

import ndreduce as nr

SAMPLE = Path(__file__).parents[1] / "samples/results-and-functions.pickle"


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


def test_a_description_names_the_module_that_every_release_has():
    assert modules_in(nr.describe([1.0])) == {"ndreduce._describe"}
