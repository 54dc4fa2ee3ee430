"""What a user's `mypy --strict` makes of the package."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import ndreduce as nr
from ndreduce._api.results import Fields, Name, as_names
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered

# A line is wrong if, and only if, it says so. assert_type takes Any for no other type.
PROGRAM = """
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import ndreduce as nr

x: NDArray[np.float64] = np.ones((3, 4))

assert_type(nr.__version__, str)
assert_type(nr.sum(x), np.number[Any])
assert_type(nr.amax([1, 2]), np.number[Any])
assert_type(nr.std(x, ddof=1), np.floating[Any])
assert_type(nr.std(x, 0), NDArray[np.floating[Any]])
assert_type(nr.nanmean(x, keepdims=True), NDArray[np.inexact[Any]])
assert_type(nr.argmax(x), np.intp)
assert_type(nr.any(x, axis=(0,)), NDArray[np.bool])
assert_type(nr.logsumexp(x, 1), NDArray[np.floating[Any]])
assert_type(nr.vector_norm(x, ord=1), np.floating[Any])
assert_type(nr.covariance(x, x, ddof=1), np.floating[Any])
assert_type(nr.correlation(x, x, 0, weights=x), NDArray[np.floating[Any]])
assert_type(nr.covariance_matrix(x), NDArray[np.floating[Any]])
assert_type(nr.move_cov(x, x, 3), NDArray[np.floating[Any]])
assert_type(nr.average(x), np.inexact[Any])
assert_type(nr.average(x, 0, returned=True)[1], NDArray[np.inexact[Any]])
assert_type(nr.move_mean(x, 2), NDArray[np.floating[Any]])
assert_type(nr.reduce_window(x, "max", 2), np.ndarray[Any, Any])
assert_type(nr.describe(x).std, np.floating[Any])
assert_type(nr.describe(x).count, np.intp)
assert_type(nr.describe(x, 0, stats=("argmin", "last")).argmin, NDArray[np.intp])
assert_type(nr.Accumulator(0, stats=["var"]).result().var, NDArray[np.floating[Any]])
assert_type(nr.median(x), np.inexact[Any])
assert_type(nr.describe(x, stats=("p90",)).p90, np.floating[Any])
low, high = nr.describe(x, stats=("min", "max"))
total: float = float(nr.mean(x)) + float(high - low)

nr.describe(x).meen  # wrong
nr.describe(x, stats=("meen",))  # wrong
nr.describe(x, stats="meen")  # wrong
nr.Accumulator(stats=("meen",))  # wrong
nr.Accumulator().result().meen  # wrong
nr.mean(x, axes=0)  # wrong
nr.move_std(x, "3")  # wrong
text: str = nr.std(x)  # wrong
"""


def test_the_types_name_what_describe_offers():
    names = as_names(get_args(Name), Walk.DESCRIBE)
    assert {*offered(Walk.DESCRIBE), *(f"p{q}" for q in range(101))} <= {*names}
    declared = re.findall(r"\b([a-z]\w*)(?:: [A-Z]| =)", inspect.getsource(Fields))
    assert {*declared} == {name.replace(".", "_") for name in names}


def test_mypy_sees_results_and_misspellings(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(PROGRAM)
    # Without this, it would read all of Dask, which the package imports only when it must.
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-dask.*]\nfollow_imports = skip\n")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "user.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(Path(nr.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    flagged = {*re.findall(r"^(\S+:\d+): error", done.stdout, re.MULTILINE)}
    lines = enumerate(PROGRAM.splitlines(), 1)
    wrong = {f"user.py:{number}" for number, line in lines if line.endswith("# wrong")}
    assert flagged == wrong, done.stdout + done.stderr
