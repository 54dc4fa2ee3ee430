"""Runs SciPy's own installed tests of its five filters on ours. The arguments are pytest's."""

import inspect
import os
import sys
from collections import Counter
from functools import wraps
from importlib.metadata import distribution

import pytest
from scipy import ndimage

import ndreduce as nr

NAMES = {name for name in nr.__all__ if name.endswith("_filter")}
# The tests that must fail, each with its reason.
DIFFERENCES = {
    "test_multiple_modes_sequentially": "It expects SciPy's rounding of 7 / 25; ours is nearer.",
}


def names_in(test):
    """Those of the functions that it uses. Hypothesis keeps a property inside its wrapper."""
    inner = test.hypothesis.inner_test if hasattr(test, "hypothesis") else test
    return inspect.unwrap(inner).__code__.co_names


class Replacing:
    """SciPy's marks look its functions up, so those are replaced once the tests are collected."""

    def __init__(self):
        self.calls = Counter()

    def counted(self, name):
        @wraps(getattr(nr, name))
        def call(*args, **options):
            self.calls[name] += 1
            return getattr(nr, name)(*args, **options)

        return call

    def pytest_collection_modifyitems(self, items):
        ours = {id(getattr(ndimage, name)): self.counted(name) for name in NAMES}
        chosen = []
        for item in items:
            given = item.callspec.params if hasattr(item, "callspec") else {}
            replaced = {key: ours[id(x)] for key, x in given.items() if id(x) in ours}
            given.update(replaced)
            if replaced or not NAMES.isdisjoint(names_in(item.function)):
                chosen.append(item)
            if reason := DIFFERENCES.get(item.originalname):
                item.add_marker(
                    pytest.mark.xfail(reason=reason, strict=True, raises=AssertionError)
                )
        items[:] = chosen
        for function in ours.values():
            setattr(ndimage, function.__name__, function)

    def pytest_sessionfinish(self, session):
        print(f"\nCalls of ndreduce: {dict(self.calls)}")
        if self.calls.keys() != NAMES and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED


os.chdir(distribution("scipy").locate_file(""))
options = [
    "-q",
    "--tb=short",
    "-p",
    "no:cacheprovider",
    "--rootdir=.",
    f"--config-file={os.devnull}",
]
sys.exit(
    pytest.main([*options, "scipy/ndimage/tests/test_filters.py", *sys.argv[1:]], [Replacing()])
)
