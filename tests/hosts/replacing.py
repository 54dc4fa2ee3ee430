"""Runs another library's installed tests of some functions, with ours in their place."""

import inspect
import os
import sys
from collections import Counter
from functools import wraps
from importlib.metadata import distribution

import pytest


def names_in(test):
    """Those of the functions that it uses. Hypothesis keeps a property inside its wrapper."""
    inner = test.hypothesis.inner_test if hasattr(test, "hypothesis") else test
    codes = [inspect.unwrap(inner).__code__]
    for code in codes:
        codes.extend(filter(inspect.iscode, code.co_consts))  # the functions inside it
    return {name for code in codes for name in code.co_names}


class Replacing:
    """SciPy's marks look its functions up, so those are replaced once the tests are collected."""

    def __init__(self, module, ours, differences, also):
        self.module, self.ours, self.differences = module, ours, differences
        self.names = {*ours, *also}
        self.calls = Counter()

    def counted(self, name):
        @wraps(self.ours[name], updated=())
        def call(*args, **options):
            self.calls[name] += 1
            return self.ours[name](*args, **options)

        return call

    def pytest_collection_modifyitems(self, items):
        ours = {id(getattr(self.module, name)): self.counted(name) for name in self.ours}

        def replace_in(names):
            replaced = {key: ours[id(x)] for key, x in names.items() if id(x) in ours}
            names.update(replaced)
            return replaced

        chosen = []
        for item in items:
            given = item.callspec.params if hasattr(item, "callspec") else {}
            if replace_in(given) or not self.names.isdisjoint(names_in(item.function)):
                chosen.append(item)
            if item.originalname in self.differences:
                error, reason = self.differences[item.originalname]
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True, raises=error))
        items[:] = chosen
        for module in {self.module, *(item.module for item in items)}:
            replace_in(vars(module))

    def pytest_sessionfinish(self, session):
        print(f"\nCalls of the replacements: {dict(self.calls)}")
        if self.calls.keys() != self.ours.keys() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED


def run(file, module, ours, differences, *options, also=()):
    """`ours` has a replacement for some names in the module. The script's arguments are pytest's.

    `differences` has the tests that must fail, each with its error and the reason. The tests
    that run are those that use a replaced name, or one of `also`.
    """
    os.chdir(distribution(file.partition("/")[0]).locate_file(""))
    options += "-q", "--tb=short", "-p", "no:cacheprovider", "--rootdir=."
    arguments = [*options, f"--config-file={os.devnull}", file, *sys.argv[1:]]
    sys.exit(pytest.main(arguments, [Replacing(module, ours, differences, also)]))
