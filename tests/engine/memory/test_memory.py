"""A call allocates a fixed number of times, never copies, and reads only its input."""

import pytest
from support.calls import REDUCTIONS
from support.processes import run_python

CALLS = [
    *(f"nr.{name}({{x}}, {{axis}})" for name in REDUCTIONS),
    "nr.nanstd({x}, {axis}, where=mask[: len({x})])",
    "nr.var({x}, {axis}, mean=0.5)",
    "nr.average({x}, {axis}, {x}, skipna=True)",
]


def test_the_counter_sees_allocations(count_allocations):
    few, many = count_allocations(
        "", [f"[np.ones(1000) for _ in range({n})]" for n in (1, 51)]
    ).values()
    assert many.calls >= few.calls + 50
    assert many.peak >= few.peak + 50 * 8000


@pytest.mark.parametrize("threads", [1, 3])
def test_allocations_do_not_grow_with_the_outputs(count_allocations, threads):
    setup = f"""
        nr.set_num_threads({threads})
        many = np.random.default_rng(0).uniform(0.9, 1.1, (200_000, 6))
        few, mask = many[:50_000], many > 0
        few_columns, many_columns = few.T.copy(), many.T.copy()
    """
    pairs = [[call.format(x=x, axis=1) for x in ("few", "many")] for call in CALLS]
    pairs += [[f"nr.{name}({x}_columns, 0)" for x in ("few", "many")] for name in REDUCTIONS]
    usage = count_allocations(setup, [call for pair in pairs for call in pair])
    # NumPy's and OpenMP's caches move the count a little either way. One call for each task
    # would add 7, and one for each tile hundreds.
    slack = 4
    assert [
        (b, usage[a], usage[b]) for a, b in pairs if usage[b].calls > usage[a].calls + slack
    ] == []


@pytest.mark.parametrize(
    "array",
    ["x", "x.astype('>f4')[::-1, ::2]", "np.asfortranarray(x, 'f2')", "(x + 1).astype('u1')"],
)
def test_scratch_does_not_grow_with_the_input(count_allocations, array):
    setup = f"""
        nr.set_num_threads(1)
        np.seterr(all="ignore")
        x = np.random.default_rng(0).uniform(0.9, 1.1, (40_000, 50))
        large = {array}
        small, mask = large[:10_000], large > 0
    """
    pairs = [
        [call.format(x=x, axis=axis) for x in ("small", "large")]
        for call in CALLS
        for axis in (None, 0)
    ]
    usage = count_allocations(setup, [call for pair in pairs for call in pair])
    # A block of states more, where the smaller array is a single chunk.
    assert [
        (b, usage[a], usage[b]) for a, b in pairs if usage[b].peak > usage[a].peak + 2**15
    ] == []
    assert max(each.peak for each in usage.values()) < 2**18


def test_scratch_is_bounded_on_threads(count_allocations):
    setup = """
        nr.set_num_threads(3)
        x = np.broadcast_to(np.linspace(0, 1, 1000), (50_000, 1000))
    """
    usage = count_allocations(setup, ["nr.std(x)", "nr.nanstd(x, 0)", "nr.argmax(x, 0)"])
    assert max(each.peak for each in usage.values()) < 2**21


def test_top_k_and_counts_of_small_integers_copy_no_long_line(count_allocations):
    setup = """
        nr.set_num_threads(1)
        x = np.arange(2**22) % 100
    """
    usage = count_allocations(setup, ["nr.top_k(x, 5)", "nr.describe(x, stats='mode')"])
    assert max(each.peak for each in usage.values()) < 2**21


def test_nothing_outside_the_input_is_read():
    """Arrays lie against pages that end the process if they are touched."""
    code = """
        import ctypes, mmap
        from support.calls import native_dtypes

        page, pages = mmap.PAGESIZE, 64
        memory = np.frombuffer(mmap.mmap(-1, (pages + 2) * page), np.uint8)
        for guard in (memory, memory[-page:]):
            assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), page, 0) == 0
        shapes = (1, 1), (1, 7), (5, 3), (33, 5), (3, 67), (301, 2), (19, 259)
        usable, calls = memory[page:-page], 0
        for name in ("sum", "nanstd", "max", "argmin", "any", "prod"):
            for dtype in native_dtypes(name):
                values = usable.view(dtype)
                values[...] = 1
                for rows, columns in shapes:
                    for part in (values[: rows * columns], values[-rows * columns :]):
                        x = part.reshape(rows, columns)
                        for view in (x, x[::-1, ::-2], x.view(dtype.newbyteorder())):
                            for axis in (None, 0, 1):
                                with np.errstate(all="ignore"):
                                    getattr(nr, name)(view, axis)
                                calls += 1
        print(calls)
    """
    assert int(run_python(code)) > 0
