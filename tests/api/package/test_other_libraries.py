"""SciPy's and astropy's own installed tests of the functions that have their signatures."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["scipy_filters", "scipy_ranks", "astropy_clipping"])
def test_their_own_tests_pass(name):
    pytest.importorskip(name.partition("_")[0])
    script = Path(__file__).parents[2] / "hosts" / f"{name}.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
