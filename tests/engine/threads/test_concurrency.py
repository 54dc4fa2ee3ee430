"""Python threads, limits set from outside, and child processes."""

import ctypes.util
import importlib.util
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from support.host import OPENMP, needs_linux, needs_openmp
from support.processes import run_python
from support.workloads import digests

import ndreduce as nr


def test_sixteen_python_threads_get_the_right_answers():
    nr.set_num_threads(1)
    expected = [digests(seed) for seed in range(4)]
    nr.set_num_threads(3)
    together = Barrier(16)

    def call(seed):
        together.wait()
        return digests(seed)

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(call, [*range(4)] * 4)) == expected * 4


@needs_openmp
@needs_linux
def test_calls_beside_another_start_no_threads():
    code = """
        import os, threading, time
        from concurrent.futures import ThreadPoolExecutor

        def threads():
            return len(os.listdir("/proc/self/task"))

        def call(_):
            together.wait()
            return nr.sum(np.broadcast_to(np.ones(1024), (1024, 1024)))

        nr.set_num_threads(3)
        before, together = threads(), threading.Barrier(16)
        endless = np.broadcast_to(np.arange(1000.0), (2**45, 1000))
        threading.Thread(target=nr.std, args=(endless,)).start()
        while threads() < before + 3:
            time.sleep(0.001)
        pool = ThreadPoolExecutor(16)
        print(*set(pool.map(call, range(16))), threads() - before, flush=True)
        os._exit(0)
    """
    assert run_python(code, timeout=60).split() == [f"{2.0**20}", str(3 + 16)]


@needs_openmp
@needs_linux
def test_threadpoolctl_limits_the_default_but_not_a_setting():
    pytest.importorskip("threadpoolctl")
    code = """
        import os, threadpoolctl

        default, before = nr.get_num_threads(), len(os.listdir("/proc/self/task"))
        with threadpoolctl.threadpool_limits(1, "openmp"):
            for setting in (None, 3):
                nr.set_num_threads(setting)
                nr.std(np.ones(2**21))
                print(nr.get_num_threads(), len(os.listdir("/proc/self/task")) - before)
        nr.set_num_threads(None)
        print(nr.get_num_threads() == default)
    """
    assert run_python(code).splitlines() == ["1 0", "3 2", "True"]


@needs_linux
def test_an_absurd_number_for_openmp_is_capped_by_the_cores():
    code = """
        import os

        print(nr.sum(np.ones(2**21)), nr.get_num_threads() <= len(os.sched_getaffinity(0)))
    """
    assert run_python(code, OMP_NUM_THREADS="100000") == f"{2.0**21} True"


def test_the_default_follows_the_quota():
    code = """
        import importlib

        nr._core.system.cpu_quota = lambda: 1
        importlib.reload(nr._api.runtime)
        print(nr.get_num_threads())
    """
    assert run_python(code, OMP_NUM_THREADS="8") == "1"


# Each of these runs a parallel region in the parent. Only the first imports ndreduce there.
PARENTS = {
    "ndreduce": "import ndreduce; ndreduce.sum(numpy.ones(2**21))",
    "libgomp": "ctypes.CDLL('libgomp.so.1').GOMP_parallel(ctypes.CDLL(None).getpid, None, 3, 0)",
    "torch": "import torch; torch.set_num_threads(3); torch.ones(2**21).exp().sum()",
}
POOLS = """
    import ctypes, multiprocessing, warnings, numpy

    warnings.simplefilter("ignore")  # of forking with threads, for one
    {parent}
    work = "__import__('support.workloads').workloads.digests()"
    threads = "__import__('ndreduce').get_num_threads()"
    for method in ("fork", "forkserver", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(*pool.map_async(eval, [work, threads]).get(timeout=100))
    print(eval(work), eval(threads))
"""


@needs_linux
@pytest.mark.parametrize("parent", PARENTS)
def test_multiprocessing_after_openmp_has_run(parent):
    if parent == "torch" and not importlib.util.find_spec("torch"):
        pytest.skip("needs torch")
    if parent == "libgomp" and not ctypes.util.find_library("gomp"):
        pytest.skip("needs libgomp")
    lines = run_python(POOLS.format(parent=PARENTS[parent]), imports="", NDREDUCE_NUM_THREADS="3")
    expected, team = digests(), 3 if OPENMP else 1
    assert lines.splitlines() == [f"{expected} {threads}" for threads in (1, 1, team, team)]


def test_many_threads_share_cold_caches_one_stream_and_one_fused_function():
    """Free-threaded Python runs these truly at once, if no module has turned the GIL back on."""
    code = """
        import sys, sysconfig, threading
        from concurrent.futures import ThreadPoolExecutor
        from support.workloads import WORKLOADS, digest, sample

        sys.setswitchinterval(1e-5)
        total, fused, together = nr.Accumulator(), nr.fuse(lambda x: x.sum()), threading.Barrier(8)
        x = sample((30, 20))

        def call(thread):
            together.wait()
            for n in range(1, 41):  # more shapes in all than a fused function keeps plans for
                assert fused(np.ones(n + 20 * thread)) == n + 20 * thread
                total.update([n])
            return tuple(digest(work(x)) for work in WORKLOADS.values())

        with ThreadPoolExecutor(8) as pool:
            assert len({*pool.map(call, range(8))}) == 1
        assert total.result().count == 8 * 40
        assert not (sysconfig.get_config_var("Py_GIL_DISABLED") and sys._is_gil_enabled())
    """
    run_python(code)
