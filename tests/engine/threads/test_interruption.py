"""Ctrl-C stops any call, wherever it has got to. No test depends on how busy the machine is."""

import signal
import time
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
import pytest
from support.containers.xarrays import weighted_quantile
from support.processes import run_python

import ndreduce as nr
from ndreduce._ops import arrays
from ndreduce._ops.groups import sorting
from ndreduce._ops.windows import box_lines

SCRIPT = """
    import math, pickle, signal
    import numpy.ma  # it cannot be imported once np.empty is replaced
    import numpy.random  # an interruption during an import can be lost
    from numpy.lib.stride_tricks import as_strided

    def endless(*shape, value=1.5):
        return np.broadcast_to(value, shape)

    def empty(shape, dtype=float, real=np.empty):
        '''A result too large for memory keeps all its values in one place.'''
        if np.ndim(shape) == 0 or math.prod(shape) < 2**30:
            return real(shape, dtype)
        return as_strided(real(1, dtype), shape, [0] * len(shape))

    def empty_like(a, dtype=None, real=np.empty_like, **options):
        shape = options.get("shape", a.shape)
        return real(a, dtype, **options) if math.prod(shape) < 2**30 else empty(shape, dtype)

    np.empty, np.empty_like = empty, empty_like
    total = nr.Accumulator()
    total.update([1.0, 2.0, 4.0])
    before = pickle.dumps(total)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for threads in (1, 3):
        nr.set_num_threads(threads)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            {call}
        except KeyboardInterrupt:
            print(nr.sum(np.ones(10**6)), pickle.dumps(total) == before)
"""
CALLS = [
    "nr.nanstd(endless(2**50))",
    "nr.argmax(endless(2**35, 10**4), 0)",
    "nr.prod(endless(1000, 2**40, value=1), 1)",
    "nr.all(endless(2**50))",
    "nr.average(endless(2**50), weights=endless(2**50))",
    "nr.describe(endless(2**45, 3), 0)",
    "total.update(endless(2**50))",
    "nr.fuse(lambda x, y: np.exp(x - y).sum())(endless(2**25, 1), endless(2**25))",
    "nr.move_std(endless(2**43), 5)",
    "nr.move_max(endless(2**35, 1000), 100, axis=0)",
    "nr.move_max(endless(2**43), 2**32)",
    "nr.move_argmin(endless(2**36, 64), 2**27, axis=0)",
    "nr.move_sum(endless(2**45, value=1), 5)",
    "nr.reduce_window(endless(2**22, 2**22), 'max', 2, 2)",
    "nr.reduce_window(endless(2**22, 2**22), 'mean', 31)",
    "nr.reduce_window(endless(2**22, 2**22), 'sum', 2**21, 2**21)",
    "nr.reduce_window(endless(2**43), 'max', 2**32)",
    "nr.reduce_window(endless(2**22, 2**22), np.add, 3, initial=0)",
    "nr.reduce_window(endless(2**43), np.add, 2**43, initial=0)",
    "nr.select_and_scatter(endless(2**23), endless(2**22 + 1), 2**22)",
    "nr.median(endless(2**35, 25), 1)",
    "nr.sigma_clipped_stats(endless(2**30, 10**4), axis=1)",
    "nr.sigma_clip(endless(2**22, 2**22))",
    "nr.quantile(endless(2**15, 2**30), 0.5, 1)",
    "nr.median_abs_deviation(endless(2**18, 2**24), 1)",
    "nr.top_k(endless(2**30, 2**15), 2)",
    "nr.describe(endless(2**24, 2**20), 1, stats='mode')",
    "nr.move_median(endless(2**43), 5)",
    "nr.move_rank(endless(2**43), 5000)",
    "nr.rolling(9, times=np.arange(2**16)).mad(endless(2**27, 2**16))",
    "nr.reduce_window(endless(2**22, 2**22), 'median', 3)",
    "nr.median_filter(endless(2**22, 2**22), 3)",
    "nr.percentile_filter(endless(2**22, 2**22), 10, 101)",
    "nr.uniform_filter(endless(2**14, 2**14, 2**14), 31)",
    "nr.cumsum(endless(2**43))",
    "nr.ewm_std(endless(2**35, 100), span=9, axis=0)",
    "nr.regression(endless(2**45, 1), endless(2**45, 3), 0, weights=2)",
    "nr.correlation(endless(2**33, 999), endless(999), 1, method='spearman')",
    "nr.move_corr(endless(2**43), endless(2**43), 5)",
    "nr.groupby(np.arange(2**18) % 2).std(endless(2**18, 2**22), 0)",
    "nr.groupby(np.arange(2**18) % 9).std(endless(2**20, 2**18))",
    "nr.groupby(np.arange(2**18) % 2).median(endless(2**22, 2**18))",
    "nr.groupby(np.arange(2**18) % 9).cumsum(endless(2**22, 2**18))",
    "nr.rolling().std(endless(2**43))",
    "nr.rolling(2**31, closed='left').skew(endless(2**33))",
    "nr.rolling(5, times=np.arange(2**18)).mean(endless(2**18, 2**22), 0)",
    "nr.histogram(endless(2**50), 9, (0, 2))",
    "nr.histogram2d(endless(2**50), endless(2**50), 9, [(0, 2)] * 2)",
]


@pytest.mark.parametrize("call", CALLS)
def test_it_leaves_the_package_usable_and_an_accumulator_unchanged(call):
    """These would run for hours, so the only clock is a generous timeout."""
    assert run_python(SCRIPT.format(call=call), timeout=30).splitlines() == ["1000000.0 True"] * 2


def uniform(count):
    return np.random.default_rng(0).random(count)


def integers(high, count):
    return np.random.default_rng(1).integers(high, size=count)


def scattered(size, count):
    return nr.groupby(integers(size, count), size=size)


def clustered(count):
    """One far value gives all the others the same leading bits, so they are sorted once more."""
    return np.append(1e300, uniform(count - 1) + 1e9)


M = 2**20
# Each of these makes a call in which one task, or one step in NumPy, would be most of the work.
LONG_CALLS = {
    "move_median": lambda: partial(nr.move_median, uniform(2 * M), M),
    "move_quantile": lambda: partial(nr.move_quantile, clustered(2 * M), M, 0.3),
    "move_rank": lambda: partial(nr.move_rank, integers(2**62, 2 * M), M),
    "expanding quantiles": lambda: partial(
        nr.rolling().describe, uniform(2 * M), stats=("p10", "median", "mad")
    ),
    "ranks in a burst": lambda: partial(
        nr.rolling(1, times=np.arange(2 * M) // M, center=True).rank, uniform(2 * M)
    ),
    "rankdata": lambda: partial(nr.rankdata, uniform(3 * M), "dense"),
    "ranks of few values": lambda: partial(nr.rankdata, integers(2, 4 * M)),
    "grouped ranks": lambda: partial(scattered(M, 4 * M).rankdata, uniform(4 * M)),
    "spearman": lambda: partial(
        nr.correlation, uniform(2 * M), clustered(2 * M), method="spearman"
    ),
    "weighted quantile": lambda: partial(weighted_quantile, uniform(3 * M), uniform(3 * M), 0.3),
    "top_k of all": lambda: partial(nr.top_k, uniform(3 * M), 3 * M),
    "mode": lambda: partial(nr.describe, uniform(8 * M), stats="mode"),
    "expanding mode": lambda: partial(nr.rolling().mode, integers(M, M)),
    "median_filter": lambda: partial(nr.median_filter, uniform(2 * M), M),
    "uniform_filter": lambda: partial(nr.uniform_filter, uniform(9 * M).reshape(-1, 3072), 3000),
    "grouped std": lambda: partial(scattered(M, 6 * M).std, uniform(6 * M)),
    "grouped panel": lambda: partial(
        scattered(M, 4 * M).max, np.broadcast_to(np.ones(4), (4 * M, 4)), 0
    ),
    "grouped median": lambda: partial(scattered(M, 4 * M).median, uniform(4 * M)),
    "grouped scan": lambda: partial(scattered(M, 6 * M).ewm_std, uniform(6 * M), span=9),
    "one long gap": lambda: partial(nr.interpolate, np.r_[0, np.full(12 * M, np.nan, "f4"), 1]),
    "bounds": lambda: partial(nr.rolling, 9, times=np.arange(8 * M), groups=scattered(M, 8 * M)),
    "sparse labels": lambda: partial(nr.groupby, integers(2**62, 3 * M)),
    "float labels": lambda: partial(nr.groupby, np.append(uniform(2 * M), np.nan)),
    "date labels": lambda: partial(nr.groupby, integers(1000, 4 * M).astype("M8[D]")),
    "text labels": lambda: partial(nr.groupby, integers(2**62, M).astype("S19")),
    "object labels": lambda: partial(nr.groupby, integers(10**4, 4 * M).astype(object)),
    "several keys": lambda: partial(nr.groupby, *integers(100, (6, 2 * M))),
    "bins": lambda: partial(nr.groupby, uniform(M), bins=np.sort(uniform(M // 2))),
    "bins of dates": lambda: partial(
        nr.groupby, integers(10**5, 3 * M).astype("M8[s]"), bins=np.arange(10**5).astype("M8[s]")
    ),
    "histogram": lambda: partial(nr.histogram, uniform(M), np.sort(uniform(M // 2))),
}


@contextmanager
def signals_to(handler):
    """A signal comes after every few milliseconds that the process spends computing."""
    signal.signal(signal.SIGPROF, handler)
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, lambda *_: None)  # by default a late one ends the process


def deaf_stretches(call):
    """The CPU time that this thread takes from each chance to handle a signal to the next."""
    times = [time.thread_time()]
    with signals_to(lambda *_: times.append(time.thread_time())):
        call()
    return np.diff([*times, time.thread_time()])


@pytest.mark.parametrize("name", LONG_CALLS)
def test_no_stretch_of_a_long_call_is_deaf(name):
    """The bound grows with the call's time, and is never near the engine's own 50 ms."""
    nr.set_num_threads(1)
    stretches = deaf_stretches(LONG_CALLS[name]())
    assert stretches.max() < max(stretches.sum() / 5, 0.25)


def stop(call, chances):
    """Raises an exception in the call, if it has more than so many chances to handle a signal."""
    plan = []

    def handler(*_):
        if plan and plan.pop():
            raise InterruptedError

    with signals_to(handler), suppress(InterruptedError):
        plan += [True] + [False] * chances  # only now, since a signal may come at once
        call()
        plan.clear()


@pytest.mark.parametrize("name", ["median", "std", "move_rank"])
def test_a_call_that_was_stopped_can_be_made_again(name):
    """The groups are kept, so that any half-made members would be used."""

    def prepare():
        if name == "move_rank":
            return partial(nr.move_rank, clustered(M // 2), M // 8)
        return partial(getattr(scattered(M // 2, M), name), uniform(M))

    nr.set_num_threads(3)
    call = prepare()
    for chances in range(3):
        stop(call, chances)
    np.testing.assert_array_equal(call(), prepare()())


@pytest.mark.parametrize("dtype", ["i1", "i8", "u8", ">f4", "c16", "M8[D]", "U5", "T", object])
@pytest.mark.parametrize("spread", [3, 2000, 10**6])
def test_labels_that_are_taken_in_stretches_give_numpys_keys(monkeypatch, dtype, spread):
    monkeypatch.setattr(arrays, "STRETCH", 70)
    monkeypatch.setattr(sorting, "NUMBERS_AT_ONCE", 70)
    monkeypatch.setattr(sorting, "OTHERS_AT_ONCE", 70)
    labels = (integers(spread, 1500) - spread // 2).astype(dtype)
    values = uniform(len(labels))
    keys, codes = np.unique(labels, return_inverse=True)
    found = nr.groupby(labels)
    np.testing.assert_array_equal(found.keys, keys, strict=True)
    np.testing.assert_array_equal(found.codes, codes)
    np.testing.assert_array_equal(found.quantile(values, 1), found.max(values))


@pytest.mark.parametrize("dilation", [1, 2, 3])
@pytest.mark.parametrize("base_dilation", [1, 2, 3, 4])
def test_a_large_box_in_the_padding_is_read_in_place(monkeypatch, dilation, base_dilation):
    """To gather its taps would be one long step in NumPy. Here every box counts as large."""
    options = {"window_dilation": dilation, "base_dilation": base_dilation}
    call = partial(nr.reduce_window, uniform((4, 5)), "median", 3, 1, [(7, 2), (1, 6)], **options)
    expected = call()
    monkeypatch.setattr(box_lines, "MOST_GATHERED", 0)
    monkeypatch.delattr(box_lines, "copied_boxes")
    np.testing.assert_array_equal(call(), expected)
