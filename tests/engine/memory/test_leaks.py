"""Calls leave nothing behind, whether they succeed, are refused or run out of memory."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from support.host import MALLOC, needs_glibc_malloc
from support.processes import run_python

import ndreduce as nr


def leaks(code):
    """The bytes and references that the code prints.

    malloc runs without its cache of freed chunks, which it counts as in use.
    """
    imports = "import numpy as np, ndreduce as nr\n"
    imports += "from support import workloads\nfrom support.memory import leaks\n"
    settings = {"PYTHONMALLOC": MALLOC, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    return tuple(map(int, run_python(code, imports, **settings).split()))


@pytest.fixture(scope="module")
def shortage(tmp_path_factory):
    library = str(tmp_path_factory.mktemp("shortage") / "shortage.so")
    source, headers = (
        Path(__file__).parents[2] / "support/memory/shortage.c",
        sysconfig.get_path("include"),
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-I", headers, "-o", library, source], check=True)
    return library


@needs_glibc_malloc
def test_a_leak_is_seen():
    code = """
        kept, x = [], np.ones(3)
        print(*leaks.left_behind(lambda: kept.append(x[:]), 1000, [x]))
    """
    size, references = leaks(code)
    assert size > 1000 * (64 if MALLOC == "malloc" else 16)  # a view, or its shape and strides
    assert references == 1000


@needs_glibc_malloc
def test_100_000_calls():
    code = """
        x, out, total = workloads.sample((4, 6)), np.zeros(6), nr.Accumulator(0)
        gaps, huge, mask = x * np.nan, x * 8e307, x > 1.5
        total.update(x)
        power = nr.fuse(lambda x, n: (x**n).sum())
        np.seterr(all="raise")
        good = [
            *(lambda call=call: call(x) for call in workloads.WORKLOADS.values()),
            *(lambda name=name: getattr(nr, name)(x) for name in ("sum", "nanmax", "ptp", "any")),
            lambda: nr.var(x, 0, out=out, where=mask | True, mean=x[0]),
            lambda: nr.min(x, (0, 1), keepdims=True, initial=0),
            lambda: nr.std(x + 1j),
            lambda: nr.sum(x.astype(object)),
            lambda: total.update(x),
        ]
        bad = [
            (np.exceptions.AxisError, lambda: nr.std(x, 2)),
            (ValueError, lambda: nr.std(x, (0, 0))),
            (TypeError, lambda: nr.sum(x, 0.5)),
            (ValueError, lambda: nr.sum(x, 1, out=out)),
            (ValueError, lambda: nr.sum(x, where=mask.T)),
            (ValueError, lambda: nr.max(x[:0])),
            (ValueError, lambda: nr.nanargmax(gaps)),
            (RuntimeWarning, lambda: nr.nanmean(gaps, 0)),
            (FloatingPointError, lambda: nr.sum(huge)),
            (FloatingPointError, lambda: power(huge, 3.0)),
            (ZeroDivisionError, lambda: nr.average(x, weights=x * 0)),
            (ValueError, lambda: total.update(x.T)),
            (ValueError, lambda: nr.move_sum(x, 2, 3)),
            (ValueError, lambda: nr.select_and_scatter(x, x, 2)),
            (ValueError, lambda: nr.covariance(x, x, weights=-x)),
            (ValueError, lambda: nr.groupby([0, 2], size=2)),
            (ValueError, lambda: nr.histogram(x, [2, 1])),
        ]

        def work():
            for call in good:
                call()
            for error, call in bad:
                try:
                    call()
                except error:
                    continue
                raise AssertionError(f"no {error}")

        rounds = 100_000 // len(good + bad) + 1
        print(rounds, *leaks.left_behind(work, rounds, [x, out, total, gaps, huge, mask]))
    """
    rounds, size, references = leaks(code)
    # Caches move both a little. Any one call that leaked would add 32 bytes, or 1, in each round.
    assert size < 16 * rounds
    assert references < rounds / 4


@needs_glibc_malloc
def test_a_failed_allocation_raises_memory_error_and_leaks_nothing(shortage):
    code = f"""
        import ctypes

        library, x = ctypes.PyDLL({shortage!r}), workloads.sample((50, 40))
        calls = workloads.WORKLOADS
        expected = {{name: workloads.digest(call(x)) for name, call in calls.items()}}

        def work():
            for name, call in calls.items():
                assert leaks.starve(library, call, x) > 0, name
                assert workloads.digest(call(x)) == expected[name], name

        print(*leaks.left_behind(work, 100, [x]))
    """
    size, references = leaks(code)
    assert size < 100 * 512  # half of the smallest block that is refused, in each round
    assert references < 100 / 2


@pytest.mark.parametrize(
    "call",
    [
        lambda x: nr.std(x, ()),
        lambda x: nr.describe(x, ()),
        lambda x: nr.Accumulator(()).update(x),
        nr.fuse(lambda x: x + 1),
        lambda x: nr.move_sum(x, 2),
        lambda x: nr.reduce_window(x, "max", 1),
        lambda x: nr.select_and_scatter(x, x, 1),
    ],
)
def test_a_result_that_no_memory_can_hold(call):
    """It would fill the whole address space, so not even overcommitting grants it."""
    with pytest.raises(MemoryError):
        call(np.broadcast_to(1.0, (2**22, 2**22)))
