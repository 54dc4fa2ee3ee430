"""The site has a page for everything public. `make docs` checks the rest."""

import inspect
import runpy
from pathlib import Path

import pytest
from support.public import public

import ndreduce as nr

CONTENTS = Path(__file__).parents[2] / "docs" / "_site" / "contents.py"


def test_everything_has_a_page():
    pytest.importorskip("pandas"), pytest.importorskip("xarray")
    contents = runpy.run_path(str(CONTENTS))
    functions = " ".join(contents["FAMILIES"].values()).split()
    assert sorted([*functions, "Accumulator"]) == sorted(nr.__all__)
    shown = [owner for section in contents["classes"]().values() for owner in section.values()]
    classes = [each for each in public().values() if inspect.isclass(each)]
    assert {each.__doc__ for each in classes} == {each.__doc__ for each in shown}
