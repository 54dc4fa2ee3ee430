"""Threads, the CPU target, and what is read at import."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.host import OPENMP, needs_linux, needs_openmp
from support.processes import run_python

import ndreduce as nr
from ndreduce._api import runtime
from ndreduce._core import system


def test_build_info():
    info = nr.build_info()
    assert info.keys() == {"version", "mode", "openmp", "compiler", "isa", "isas"}
    assert info["version"] == nr.__version__
    assert re.fullmatch(r"\d+\.\d+\.\d+", nr.__version__)
    assert info["mode"] in ("release", "debug")
    assert info["isa"] in info["isas"]
    assert info["isas"][0] == "baseline"


def test_the_setting_is_for_the_whole_process():
    default = nr.get_num_threads()
    for threads in (1, np.int64(5), 256):
        nr.set_num_threads(threads)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(nr.get_num_threads).result() == (threads if OPENMP else 1)
    nr.set_num_threads(None)
    assert nr.get_num_threads() == default


@pytest.mark.parametrize(
    ("threads", "error"),
    [*((n, ValueError) for n in (0, -1, 257, 2**70)), *((n, TypeError) for n in (2.0, "2", True))],
)
def test_a_wrong_number_of_threads_changes_nothing(threads, error):
    nr.set_num_threads(1)
    with pytest.raises(error, match="number of threads"):
        nr.set_num_threads(threads)
    assert nr.get_num_threads() == 1


@needs_openmp
@needs_linux
def test_threads_start_only_for_large_calls():
    code = """
        import os

        before = len(os.listdir("/proc/self/task"))
        for threads, size in ((1, 2**21), (7, 1000), (7, 2**21)):
            nr.set_num_threads(threads)
            nr.std(np.ones(size))
            print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run_python(code).split() == ["0", "0", "6"]


@needs_openmp
def test_the_variable_for_threads_is_the_default():
    code = """
        print(nr.get_num_threads())
        nr.set_num_threads(1)
        nr.set_num_threads(None)
        print(nr.get_num_threads())
    """
    assert run_python(code, NDREDUCE_NUM_THREADS="37").split() == ["37", "37"]


def test_the_default_follows_openmp():
    assert run_python("print(nr.get_num_threads())", OMP_NUM_THREADS="1") == "1"


@needs_linux
def test_the_default_follows_the_affinity():
    code = """
        import os

        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(nr.get_num_threads())
    """
    assert run_python(code, OMP_NUM_THREADS="8") == "1"


@needs_openmp
def test_a_smaller_team_than_was_asked_for():
    code = "print(nr.sum(np.arange(2**21)))"
    total = run_python(code, NDREDUCE_NUM_THREADS="7", OMP_THREAD_LIMIT="2")
    assert int(total) == 2**20 * (2**21 - 1)


def test_the_best_target_is_the_default():
    assert run_python("print(nr.build_info()['isa'])") == nr.build_info()["isas"][-1]


@pytest.mark.parametrize(
    ("usable", "quick", "setting", "warns"),
    [
        (["baseline"], True, "", True),
        (["baseline"], True, "baseline", False),
        (["baseline"], False, "", False),
        (["baseline", "avx2"], True, "", False),
    ],
)
def test_only_a_fall_to_the_quick_baseline_warns(
    monkeypatch, recwarn, tmp_path, usable, quick, setting, warns
):
    note = tmp_path / "note"
    if quick:
        note.touch()
    monkeypatch.setattr(runtime, "QUICK_NOTE", note)
    monkeypatch.setattr(runtime._native, "usable_targets", lambda: usable)
    monkeypatch.setenv("NDREDUCE_ISA", setting)
    assert runtime.requested_isa() == usable[-1]
    assert ["NDREDUCE_TARGETS=all" in str(each.message) for each in recwarn] == [True] * warns


@pytest.mark.parametrize(
    ("variable", "value", "valid"),
    [
        ("NDREDUCE_ISA", "mmx", "baseline"),
        *(("NDREDUCE_NUM_THREADS", text, "1 to 256") for text in ("0", "257", "two")),
    ],
)
def test_a_wrong_variable_is_told_the_valid_values(variable, value, valid):
    with pytest.raises(ChildProcessError, match=f"ValueError: {variable} is '{value}'.*{valid}"):
        run_python("", **{variable: value})


FORK = """
    import os, signal, warnings

    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    {before}
    if os.fork() == 0:
        signal.alarm(60)
        import ndreduce as nr
        nr.set_num_threads(3)
        print(nr.sum(np.ones(2**21)), nr.get_num_threads(), flush=True)
        os._exit(0)
    print(os.wait()[1])
"""


def test_a_forked_child_does_not_wait_for_its_parents_threads():
    code = FORK.format(before="nr.set_num_threads(3); nr.sum(np.ones(2**21))")
    assert run_python(code).split() == [f"{2.0**21}", "1", "0"]


@needs_linux
def test_nor_does_one_that_is_the_first_to_import():
    code = FORK.format(before="")
    assert run_python(code, imports="import numpy as np\n").split() == [f"{2.0**21}", "1", "0"]


def mock_root(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return root


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/a/b", {"a/cpu.max": "300 100", "a/b/cpu.max": "800 100", "c/cpu.max": "1 100"}, 3),
        ("0::/a:b", {"a:b/cpu.max": "400 100"}, 4),
        ("0::/", {"cpu.max": "100 0"}, None),
        ("0::/", {"cpu.max": "nonsense"}, None),
        ("nonsense\n\n0::/", {"cpu.max": "200 100"}, 2),
        ("0::/", {}, None),
        (
            "5:cpuset:/x\n4:cpu,cpuacct:/pod/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "500", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            5,
        ),
        (
            "4:cpuacct,cpu:/",
            {"cpu,cpuacct/cpu.cfs_quota_us": "300", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            3,
        ),
        ("4:cpu:/", {"cpuset/cpu.cfs_quota_us": "1", "cpuset/cpu.cfs_period_us": "1"}, None),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, None),
    ],
)
def test_cpu_quota(tmp_path, groups, files, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    assert system.cpu_quota(mock_root(tmp_path, {"proc/self/cgroup": groups, **files})) == quota


@pytest.mark.parametrize(("flags", "forked"), [(0x400040, True), (0x400000, False)])
def test_the_flag_of_a_fork(tmp_path, flags, forked):
    stat = f"12 (odd) name 1 2) R 1 12 12 0 -1 {flags} 100 0"
    assert system.is_forked(mock_root(tmp_path, {"proc/self/stat": stat})) is forked


def test_a_host_that_tells_nothing(tmp_path):
    assert system.cpu_quota(tmp_path) is None
    assert not system.is_forked(tmp_path)


@pytest.mark.parametrize(
    ("environment", "size"),
    [
        ({}, 0),
        ({"OMP_STACKSIZE": "512"}, 2**19),
        ({"OMP_STACKSIZE": " 3 m ", "GOMP_STACKSIZE": "1"}, 3 * 2**20),
        ({"OMP_STACKSIZE": "20000B"}, 20000),
        ({"OMP_STACKSIZE": "large", "GOMP_STACKSIZE": "1G"}, 2**30),
        *(({"OMP_STACKSIZE": text}, 0) for text in ("", "-1", "1T", "9" * 19 + "G", "9" * 5000)),
    ],
)
def test_openmp_stack_size(environment, size):
    assert system.openmp_stack_size(environment) == size
