"""The process survives small stacks, a lack of threads, and a fork at any moment."""

import ctypes.util

import pytest
from support.host import SANITIZED, needs_glibc_malloc, needs_linux, needs_openmp
from support.processes import run_python
from support.workloads import digests


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer makes frames larger")
def test_every_walk_runs_on_the_stack_that_musl_gives_a_thread():
    code = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        from support.calls import REDUCTIONS
        from support.oracles.descriptions import EVERY
        from support.workloads import digests, sample

        def work():
            for dtype in ("f8", ">f4", "i2"):
                x = sample().astype(dtype)
                for axis in (None, 0, 1):
                    with np.errstate(all="ignore"):
                        nr.describe(x, axis, stats=EVERY)
                        for name in REDUCTIONS:
                            getattr(nr, name)(x, axis)
                    nr.sigma_clipped_stats(x[:200], maxiters=1, stdfunc="mad_std", axis=axis)
                    nr.cumsum(x, axis)
            return digests()

        threading.stack_size(128 << 10)
        with ThreadPoolExecutor(1) as pool:
            print(pool.submit(work).result())
    """
    assert run_python(code, NDREDUCE_NUM_THREADS="3", OMP_STACKSIZE="128K") == str(digests())


@needs_openmp
@needs_glibc_malloc
@pytest.mark.parametrize("stack", [{}, {"OMP_STACKSIZE": "100M"}])
@pytest.mark.parametrize("megabytes", [50, 300, 1000])
def test_a_call_runs_on_the_threads_that_there_is_room_for(stack, megabytes):
    code = f"""
        import resource

        x = np.broadcast_to(np.ones(2**13), (2**13, 2**13))
        with open("/proc/self/statm") as file:
            used = int(file.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + {megabytes} * 2**20,) * 2)
        for threads in (256, 2, 256):
            nr.set_num_threads(threads)
            print(nr.sum(x))
    """
    assert run_python(code, **stack).split() == [f"{2.0**26}"] * 3


FORK = """
    import ctypes, os, signal, threading, warnings

    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    {parent}
    if os.fork() == 0:
        signal.alarm(20)
        {child}
        os._exit(0)
    print(os.wait()[1], nr.sum(np.ones(2**21)))
"""


@needs_linux
@pytest.mark.skipif(not ctypes.util.find_library("gomp"), reason="needs libgomp")
def test_another_user_of_openmp_works_in_a_forked_child():
    code = FORK.format(
        parent="nr.set_num_threads(3); nr.sum(np.ones(2**21))",
        child="ctypes.CDLL('libgomp.so.1').GOMP_parallel(ctypes.CDLL(None).getpid, None, 3, 0)",
    )
    assert run_python(code) == f"0 {2.0**21}"


def test_a_lock_that_is_held_at_a_fork_is_free_in_the_child():
    code = FORK.format(
        parent="total, fused = nr.Accumulator(), nr.fuse(abs); "
        "total._lock().acquire(); fused._lock().acquire()",
        child="total.update(fused([-1.0])); assert total.result().mean == 1",
    )
    assert run_python(code) == f"0 {2.0**21}"


def test_a_child_takes_a_grouped_median_that_another_thread_was_preparing():
    """The other thread waits for good where it first reads the codes, to find the members."""
    parent = """
    class Waiting(np.ndarray):
        def ravel(self, *_):
            arrived.set()
            threading.Event().wait()

    arrived, groups = threading.Event(), nr.groupby([0, 0])
    groups._partition.codes = groups._partition.codes.view(Waiting)
    threading.Thread(target=groups.median, args=([1.0, 2.0],), daemon=True).start()
    arrived.wait()
    """
    code = FORK.format(parent=parent, child="assert nr.groupby([0, 0]).median([1.0, 2.0]) == 1.5")
    assert run_python(code) == f"0 {2.0**21}"
