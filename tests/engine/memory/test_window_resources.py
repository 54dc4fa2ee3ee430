"""Windows have the same bits on any threads and CPU target, and a fixed number of allocations."""

import pytest
from hypothesis import settings
from support.oracles.windows import KINDS, seeded_call
from support.processes import run_python

import ndreduce as nr

SEEDS = range(settings().max_examples // 30)

CALLS = [
    *(f"nr.move_{name}({{x}}, 20, axis=0)" for name in ("mean", "std", "max", "argmin")),
    "nr.move_var({x}.T, 300)",
    "nr.move_std({x}.view('i8'), 20, axis=0)",
    "nr.rolling().var({x}.ravel())",
    "nr.rolling().mean({x}, 0)",
    "nr.rolling(300, closed='left').skew({x}.ravel())",
    "nr.reduce_window({x}, 'max', 3, 2)",
    "nr.reduce_window({x}, 'mean', 2, padding='same')",
    "nr.reduce_window({x}, 'nanstd', (41, 15))",
    "nr.reduce_window({x}, lambda x, y: np.maximum(x, abs(y)), 2, initial=0)",
    "nr.median_filter({x}, 5, mode='wrap')",
    "nr.percentile_filter({x}, 10, (301, 1))",
    "nr.uniform_filter({x}, 25)",
    "nr.select_and_scatter({x}, {x}, 2, padding='same')",
    "nr.select_and_scatter({x}, {x}, 2, padding='same', select=np.less, scatter=np.fmax)",
]


@pytest.mark.parametrize("kind", KINDS)
def test_on_any_number_of_threads(kind):
    for seed in SEEDS:
        digest, found = seeded_call(kind, seed), set()
        for threads in (1, 2, 3, 7):
            nr.set_num_threads(threads)  # which also ends a spell of serial calls on a busy machine
            found.add(digest())
        assert len(found) == 1, seed


def test_on_every_cpu_target():
    code = f"""
        from support.oracles.windows import KINDS, seeded_call

        print(nr.build_info()["isa"])
        for kind in KINDS:
            for seed in {SEEDS}:
                print(kind, seed, seeded_call(kind, seed)())
    """
    outputs = []
    for isa in nr.build_info()["isas"]:
        used, *lines = run_python(code, NDREDUCE_ISA=isa).splitlines()
        assert (used, len(lines)) == (isa, len(KINDS) * len(SEEDS))
        outputs.append(lines)
    assert [lines for lines in zip(*outputs, strict=True) if len(set(lines)) > 1] == []


@pytest.mark.parametrize("threads", [1, 3])
def test_allocations_and_scratch_do_not_grow_with_the_windows(count_allocations, threads):
    setup = f"""
        nr.set_num_threads({threads})
        many = np.random.default_rng(0).uniform(0.9, 1.1, (24_000, 32))
        few = many[:6_000]
    """
    pairs = [[call.format(x=x) for x in ("few", "many")] for call in CALLS]
    usage = count_allocations(setup, [call for pair in pairs for call in pair])
    # Python's and OpenMP's caches move the count a little. One call for each box would add 250.
    assert [(b, usage[a], usage[b]) for a, b in pairs if usage[b].calls > usage[a].calls + 8] == []
    if threads == 1:  # otherwise, a larger input may give work to more of them
        growth = 18_000 * 32 * 8 + 2**16  # of the largest result, and a little
        assert [b for a, b in pairs if usage[b].peak > usage[a].peak + growth] == []
