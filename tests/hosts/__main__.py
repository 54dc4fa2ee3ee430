"""Runs pandas' and xarray's own installed tests through the accessors.

The arguments are pytest's, and paths start at the folder where the hosts are installed.
See docs/internals/building.md.
"""

import os
import sys
import tomllib
from importlib.metadata import distribution, version
from pathlib import Path

import pytest
from verdicts import Verdicts

HERE = Path(__file__).resolve().parent
PROJECT = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text())["project"]

for requirement in PROJECT["optional-dependencies"]["hosts"]:
    name, _, pinned = requirement.partition("==")
    if pinned and version(name) != pinned:
        sys.exit(f"The known differences are those of {requirement}, not of {version(name)}.")

os.chdir(distribution("pandas").locate_file(""))
options = [f"--config-file={HERE / 'pytest.ini'}", "--rootdir=.", "--confcutdir=."]
sys.exit(pytest.main([*options, *sys.argv[1:]], [Verdicts(HERE / "differences.toml")]))
