"""Cython's imports go down too, and show where each name comes from."""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2] / "pyx"
FILES = sorted(file.relative_to(ROOT).as_posix() for file in ROOT.rglob("*.p[xy][dx]"))


def imports(file):
    """The path of each module in pyx/, and whether all its names are taken."""
    for dots, name, names in re.findall(
        r"^from (\.+)(\S+) c?import (.*)", (ROOT / file).read_text("utf-8"), re.MULTILINE
    ):
        path = os.path.join(file, *[".."] * len(dots), *name.split("."))
        yield Path(os.path.normpath(path)).as_posix(), names == "*"


@pytest.mark.parametrize("file", FILES)
def test_imports_go_down_and_no_walk_imports_another(file):
    top, folder, *_ = file.split("/")
    allowed = {
        "base": (),
        "kernels": ("kernels/",),
        "engine": ("engine/core/", f"engine/{folder}/"),
    }
    for path, _ in imports(file):
        assert path.startswith(("base/", *allowed[top])), path


@pytest.mark.parametrize("file", FILES)
def test_only_the_shared_vocabulary_is_imported_whole(file):
    for path, whole in imports(file):
        assert not whole or path.startswith(("base/", "kernels/driver/", "kernels/order/keys")), (
            path
        )
