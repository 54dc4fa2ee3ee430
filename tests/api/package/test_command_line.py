"""`python -m ndreduce`, and the reference that it measures errors against."""

import io
import pickle
import re
import statistics
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from support.host import SANITIZED

import ndreduce as nr
from ndreduce._api.comparison import command_line as command
from ndreduce._api.comparison import reference as _reference
from ndreduce._api.comparison.wide import Wide

VALUES = np.random.default_rng(0).normal(1e6, 1, (5, 6, 7))


@pytest.fixture(autouse=True)
def time_one_call(monkeypatch):
    monkeypatch.setattr(command, "TIMING_SECONDS", 0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "values.npy"


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def errors(output):
    return [float(error) for error in re.findall(r"(\S+) ulp", output)]


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        command.main([*map(str, arguments)])
    out, err = capsys.readouterr()
    assert stopped.value.code != 0
    assert out == ""
    assert len(err.splitlines()) == 1
    return err


def test_built_in_cases_show_the_build_times_and_errors():
    done = run("-m", "ndreduce")
    assert (done.returncode, done.stderr) == (0, "")
    for key in ("version", "mode", "isa", "compiler"):
        assert nr.build_info()[key] in done.stdout
    rows = re.findall(r"[\d.]+ [mu]?s +[\d.]+ [mu]?s +[\d.]+x +\S+ ulp +(\S+) ulp", done.stdout)
    assert len(rows) == len(command.BUILT_IN)
    assert max(map(float, rows)) <= 4


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (VALUES, ""),
        (VALUES, "--axis 1"),
        (VALUES, "--axis -1 0 --ddof 1"),
        (VALUES, "--axis 0 --ddof 5"),
        (np.asfortranarray(VALUES), "--axis 2"),
        (VALUES.astype(">f4"), "--axis 0"),
        (VALUES + 1j * VALUES[::-1], "--axis 0"),
        (VALUES > 1e6, ""),
        (2**60 + np.arange(5), ""),
        (np.full(1000, 0.1), ""),
        (np.array([1e300, -1e300]), ""),
        (np.array([[1, np.nan], [2, np.inf], [3, 4]]), "--axis 1"),
        (np.array(3.0), ""),
        (np.array([3e-320, 1e-321]), ""),
        (np.array([-(2**63), 2**63 - 1, 5]), ""),
    ],
)
def test_a_file(path, capsys, array, options):
    np.save(path, array)
    command.main([str(path), *options.split()])
    out, err = capsys.readouterr()
    assert f"{array.dtype} {array.shape}" in out
    _, ours = errors(out)
    assert ours <= 4
    assert err == ""
    assert path.read_bytes() == npy(array)


def test_the_options_reach_the_function_and_a_wrong_result_shows(path, capsys, monkeypatch):
    def wrong(a, axis, ddof):
        assert (axis, ddof) == ((0, 2), 3)
        assert not a.flags.owndata and not a.flags.writeable
        return np.std(a, axis, ddof=ddof) * (1 + 1e-12)

    monkeypatch.setattr(command, "std", wrong)
    np.save(path, VALUES)
    command.main([str(path), "--axis", "0", "2", "--ddof", "3"])
    theirs, ours = errors(capsys.readouterr().out)
    assert theirs < 100 < ours


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's RLIMIT_DATA")
@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer maps more than any such limit")
def test_a_file_larger_than_memory(path):
    array = np.lib.format.open_memmap(path, "w+", np.float64, (2**24,))  # 128 MB, sparse
    array[0] = 1
    array.flush()
    script = """
import re, resource, ndreduce
from ndreduce.__main__ import main
ndreduce.set_num_threads(1)
used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 2**26, used + 2**26))
main()
"""
    done = run("-c", script, path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "no memory" in done.stdout
    (ours,) = errors(done.stdout)
    assert ours <= 4


BAD_FILES = {
    "no bytes": b"",
    "text": b"1, 2, 3\n4, 5, 6\n",
    "archive": b"PK\x03\x04" + bytes(100),
    "truncated header": npy(VALUES)[:40],
    "damaged header": npy(VALUES).replace(b"}", b"("),
    "truncated values": npy(VALUES)[:-1],
    "strings": npy(np.array(["a", "b"])),
    "dates": npy(np.arange(3).astype("M8[s]")),
    "records": npy(np.zeros(3, "f8,i4")),
    "no values": npy(np.zeros((0, 3))),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file(path, capsys, kind):
    path.write_bytes(BAD_FILES[kind])
    assert path.name in refusal(capsys, path)


def test_a_missing_file_or_a_folder(path, capsys):
    assert "cannot read" in refusal(capsys, path)
    assert "cannot read" in refusal(capsys, path.parent)


class Loud:
    """Prints when it is unpickled."""

    def __reduce__(self):
        return print, ("unpickled",)


@pytest.mark.parametrize("serialise", [pickle.dumps, npy])
def test_nothing_is_unpickled(path, capsys, serialise):
    path.write_bytes(serialise(np.array([Loud()])))
    refusal(capsys, path)


@pytest.mark.parametrize("axis", ["3", "-4", "0 0", "2 -1", "x", "1.5", "", "9" * 30])
def test_a_bad_axis(path, capsys, axis):
    np.save(path, VALUES)
    assert "axis" in refusal(capsys, path, "--axis", *axis.split())


@pytest.mark.parametrize("block", [1, 4, 20, 100, 1000])
@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (2, 0), (0, 1, 2)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_reference_is_finer_than_float64(monkeypatch, block, axes, order):
    monkeypatch.setattr(_reference, "BLOCK", block)
    a = np.asarray(VALUES + 1e13, order=order)
    found = _reference.reference_std(a, axes, ddof=1)
    rows = np.moveaxis(a, axes, range(-len(axes), 0)).reshape(found.high.size, -1)
    for high, low, row in zip(found.high.flat, found.low.flat, rows, strict=True):
        variance = statistics.variance(map(Fraction, row))
        assert abs((Fraction(high) + Fraction(low)) ** 2 / variance - 1) < 2**-90


@pytest.mark.parametrize(
    ("result", "reference", "error"),
    [(1 + 2**-22, 1, 2), (np.nan, np.nan, 0), (np.nan, 1, np.inf), (1, np.nan, np.inf)],
)
def test_errors_are_in_ulps_of_the_result(result, reference, error):
    with np.errstate(all="ignore"):
        found = _reference.worst_error(np.float32([1, result]), Wide.of(np.array([1, reference])))
    assert found == error
