"""Imports go down the layers only, and nothing but the table knows a statistic by its name."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ndreduce as nr
from ndreduce._core.table.statistics import STATISTICS

FOLDER = Path(nr.__file__).parent
DEPTHS = {
    "xarray": 1,
    "pandas": 1,
    "_accessor": 2,
    "_api": 3,
    "_compat": 4,
    "_streams": 5,
    "_operands": 6,
    "_execute": 7,
    "_dask": 8,
    "_files": 8,
    "_fuse": 8,
    "_ops": 9,
    "_native": 10,
    "_core": 11,
}


def name_of(file):
    parts = file.relative_to(FOLDER.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


FILES = {name_of(file): file for file in sorted(FOLDER.rglob("*.py"))}


def nodes(module):
    return ast.walk(ast.parse(FILES[module].read_text("utf-8")))


def imports(module):
    """Those of this package, even inside a function."""
    package = module if FILES[module].stem == "__init__" else module.rpartition(".")[0]
    found = set()
    for node in nodes(module):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            inner = (f"{source}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else source for name in inner}
    return {name for name in found - {module} if name.partition(".")[0] == "ndreduce"}


def layer(module):
    """The files at the top of the package are above all the layers."""
    name = f"{module}.".split(".")[1]
    return name if name in DEPTHS else None


def test_every_folder_is_a_layer():
    assert {file.parent.name for file in FOLDER.glob("*/__init__.py")} == DEPTHS.keys() - {
        "_execute"
    }


@pytest.mark.parametrize("module", FILES)
def test_imports_go_down(module):
    for other in imports(module):
        below = DEPTHS.get(layer(other), 0) > DEPTHS.get(layer(module), 0)
        assert below or layer(other) == layer(module), other


def test_there_are_no_circles():
    graphlib.TopologicalSorter({module: imports(module) for module in FILES}).prepare()


@pytest.mark.parametrize("module", FILES)
def test_only_native_reaches_inside_native(module):
    if layer(module) != "_native":
        assert not [name for name in imports(module) if name.startswith("ndreduce._native.")]


@pytest.mark.parametrize("module", FILES)
def test_no_comparison_names_a_statistic(module):
    names = STATISTICS.keys() - {"count"}  # which is also the role of a field
    for node in nodes(module):
        if isinstance(node, ast.Compare | ast.MatchValue):
            constants = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
            assert not constants & names, ast.unparse(node)
