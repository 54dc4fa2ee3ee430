"""The calls to malloc and the peak memory of expressions, Python's own objects included."""

import ctypes
import gc
import json
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

from ..host import MALLOC
from ..processes import run_python


class Usage(NamedTuple):
    calls: int
    peak: int  # bytes, with those of the result


class AllocationCounter:
    def __init__(self, folder):
        self.library = str(folder / "allocations.so")
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-o", self.library, source], check=True)

    def __call__(self, setup, expressions):
        """The Usage of each expression, by its text. They see `np`, `nr` and what `setup` makes."""
        code = (
            f"{textwrap.dedent(setup)}\n"
            f"from {__name__} import print_usages\n"
            f"print_usages({list(expressions)!r}, globals())"
        )
        # Whether glibc maps a block varies from run to run, and then it counts as whole pages.
        settings = {"PYTHONMALLOC": MALLOC, "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0"}
        output = run_python(code, LD_PRELOAD=self.library, **settings)
        return {expression: Usage(*usage) for expression, usage in json.loads(output).items()}


def print_usages(expressions, names):
    """The least of three runs: the first ones fill caches and start threads."""
    counter = ctypes.CDLL(None)
    start, calls, peak = counter.start_counting, counter.counted_calls, counter.counted_peak
    calls.restype = peak.restype = ctypes.c_long
    gc.disable()
    usages = {}
    for expression in expressions:
        code = compile(expression, "<expression>", "eval")
        runs = []
        for _ in range(3):
            start()
            eval(code, names)
            runs.append((calls(), peak()))
        usages[expression] = min(runs)
    print(json.dumps(usages))
