"""The bits of a result depend on no setting: not threads, the CPU target, or the address."""

import numpy as np
import pytest
from hypothesis import given, settings
from support.arrays import LARGE, seeds
from support.calls import REDUCTIONS
from support.effort import examples
from support.fingerprints import fingerprint, seeded_call
from support.processes import run_python

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

EXAMPLES = settings().max_examples


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(1 / 12)
@given(seeds)
def test_on_any_number_of_threads(name, seed):
    array, options = seeded_call(name, seed, LARGE)
    found = set()
    for threads in (1, 2, 3, 7):
        nr.set_num_threads(threads)  # which also ends a spell of serial calls on a busy machine
        found.add(fingerprint(name, array, options))
    assert len(found) == 1


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(1 / 4)
@given(seeds)
def test_at_any_address(name, seed):
    calls = (seeded_call(name, seed, None, offset) for offset in (0, 1, 8, 16, 36))
    assert len({fingerprint(name, *call).replace(", unaligned", "") for call in calls}) == 1


def test_on_every_cpu_target():
    code = f"""
        from support.arrays import LARGE
        from support.fingerprints import fingerprint, seeded_call

        print(nr.build_info()["isa"])
        for name in {REDUCTIONS}:
            for seed in range({EXAMPLES}):
                print(fingerprint(name, *seeded_call(name, seed, None if seed % 30 else LARGE)))
    """
    outputs = []
    for isa in nr.build_info()["isas"]:
        used, *lines = run_python(code, timeout=5 * EXAMPLES, NDREDUCE_ISA=isa).splitlines()
        assert (used, len(lines)) == (isa, len(REDUCTIONS) * EXAMPLES)
        outputs.append(lines)
    assert [lines for lines in zip(*outputs, strict=True) if len(set(lines)) > 1] == []


@pytest.mark.parametrize("calls", ["ordered_calls", "paired_and_grouped_calls"])
def test_other_walks_on_every_cpu_target(calls):
    code = f"""
        from support.fingerprints import fingerprint, {calls}

        for seed in range(60):
            for call in {calls}(seed):
                print(fingerprint(*call))
    """
    outputs = [run_python(code, NDREDUCE_ISA=isa).splitlines() for isa in nr.build_info()["isas"]]
    assert [lines for lines in zip(*outputs, strict=True) if len(set(lines)) > 1] == []


def test_xarrays_weighted_quantile_on_any_target_and_threads():
    code = """
        from support.fingerprints import rough
        from support.workloads import digest
        from support.containers.xarrays import weighted_quantile

        rng = np.random.default_rng(0)
        for shape in (9, 70), (700, 5), (600, 500), (270_000, 1):
            for dtype in map(np.dtype, ("f4", "f8", "i8")):
                values, weights = rough(rng, shape, dtype), rng.random(shape).round(1)
                print(digest(weighted_quantile(values, weights, [0, 0.3, 0.5])))
    """
    isas = nr.build_info()["isas"]
    runs = [(isas[0], "3"), *((isa, "1") for isa in isas)]
    found = {run_python(code, NDREDUCE_ISA=isa, NDREDUCE_NUM_THREADS=n) for isa, n in runs}
    assert len(found) == 1


def test_sums_that_are_all_rounding_errors_on_every_cpu_target():
    """Leftover rows fill only a part of a vector, and which part depends on the target."""
    code = """
        import hashlib, pickle
        from support.fingerprints import cancelling

        for rows in range(35, 200):
            for columns in (1, 2, 3, 6):
                array = cancelling(np.random.default_rng(rows), (rows, columns))
                stream = nr.Accumulator(0, stats=("sum", "std"))
                stream.update(array)
                bits = nr.sum(array, 0).tobytes() + pickle.dumps(stream)
                print(rows, columns, hashlib.sha256(bits).hexdigest())
    """
    first, *others = (run_python(code, NDREDUCE_ISA=isa) for isa in nr.build_info()["isas"])
    assert all(other.splitlines() == first.splitlines() for other in others)


@pytest.mark.parametrize("name", ["sum", "mean", "std", "nanstd", "prod"])
def test_however_a_small_call_is_written(name):
    function = getattr(nr, name)
    for length in range(1, 140):
        a = np.random.default_rng(length).normal(size=length)
        ways = (function(a, 0), function(a=a), function(list(a)), function(a, keepdims=True)[0])
        assert {*ways} == {function(a)}


def test_under_another_rounding_mode():
    """Other libraries leave such modes set."""
    code = """
        import ctypes, ctypes.util, platform

        upward = {"x86_64": 0x800}.get(platform.machine(), 0x400000)
        set_rounding = ctypes.CDLL(ctypes.util.find_library("m")).fesetround
        x = np.random.default_rng(0).standard_normal((3000, 100))
        calls = [(f, a) for f in (nr.sum, nr.std) for a in (x, x[:9], x.astype("f4"))]
        before = [f(a, 0).tobytes() for f, a in calls]
        assert set_rounding(upward) == 0
        print(before == [f(a, 0).tobytes() for f, a in calls], np.add(1, 1e-30) > 1)
    """
    assert run_python(code) == "True True"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", [nr.var, nr.std, nr.nanvar])
def test_a_complex_spread_without_freedom_is_the_usual_nan(function):
    """That of 0 / 0 is negative on x86, and positive on Arm."""
    assert function(np.array([1 + 2j]), ddof=1).tobytes() == np.float64("nan").tobytes()


def test_which_zero_is_the_largest_does_not_depend_on_alignment():
    aligned = np.full(270_000, -1.0)
    shifted = np.zeros(aligned.nbytes + 1, "u1")[1:].view("f8")
    for place in range(8191, 270_000, 8192):
        aligned[:] = -1
        aligned[place : place + 2] = 0.0, -0.0
        shifted[:] = aligned
        assert nr.max(aligned).tobytes() == nr.max(shifted).tobytes()
