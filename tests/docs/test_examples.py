"""The examples in docstrings, and the pycon blocks of the README and the docs, give what they say.

They may use `np` and `nr` without importing them, and the docstrings of an accessor `pd` or `xr`.
The blocks of one page share their names.
"""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest
from support.public import public

import ndreduce as nr

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *```pycon\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
MODULES = ["ndreduce", *(each.name for each in pkgutil.walk_packages(nr.__path__, "ndreduce."))]
PUBLIC = public()
ALIASES = {"pandas": "pd", "xarray": "xr"}
PAGES = [
    page
    for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def assert_examples_hold(text, name, **names):
    test = doctest.DocTestParser().get_doctest(text, {"np": np, "nr": nr, **names}, name, name, 0)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append).failed, "".join(report)


def import_unless_optional(name):
    """Skips a module that needs another package which is absent, or another CPU."""
    if {*name.split(".")} & {"avx2", "avx512"} - {*nr.build_info()["isas"]}:
        pytest.skip("not for this CPU")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name.startswith("ndreduce"):
            raise
        pytest.skip(f"needs {error.name}")


@pytest.mark.parametrize("name", PUBLIC)
def test_public_docstrings(name):
    """doctest's finder would miss those that are made, wrapped, or given another module."""
    host, text = name.partition(".")[0], PUBLIC[name].__doc__
    assert doctest.DocTestParser().get_examples(text)
    names = {ALIASES[host]: importlib.import_module(host)} if host in ALIASES else {}
    assert_examples_hold(text, name, **names)


@pytest.mark.parametrize("name", [name for name in MODULES if not name.endswith("__main__")])
def test_other_docstrings(name):
    """One with a section of examples is public, or is what public ones are made from."""
    for test in doctest.DocTestFinder().find(import_unless_optional(name)):
        if "\nExamples\n" not in inspect.cleandoc(test.docstring):
            assert_examples_hold(test.docstring, test.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_pages(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_examples_hold("\n".join(BLOCK.findall(page.read_text("utf-8"))), page.name)


def test_a_wrong_example_fails():
    with pytest.raises(AssertionError, match="Expected"):
        assert_examples_hold(">>> nr.sum([1, 2])\nnp.int64(4)\n", "wrong")
