"""Ctrl-C stops any call. These would run for hours, so the only clock is a generous timeout."""

import pytest
from support.processes import run_python

SCRIPT = """
    import math, pickle, signal
    import numpy.ma  # it cannot be imported once np.empty is replaced
    from numpy.lib.stride_tricks import as_strided

    def endless(*shape, value=1.5):
        return np.broadcast_to(value, shape)

    def empty(shape, dtype=float, real=np.empty):
        '''A result too large for memory keeps all its values in one place.'''
        if np.ndim(shape) == 0 or math.prod(shape) < 2**30:
            return real(shape, dtype)
        return as_strided(real(1, dtype), shape, [0] * len(shape))

    def empty_like(a, dtype=None, real=np.empty_like, **options):
        return real(a, dtype, **options) if a.size < 2**30 else empty(a.shape, dtype)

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
    "nr.quantile(endless(2**15, 2**30), 0.5, 1)",
    "nr.median_abs_deviation(endless(2**18, 2**24), 1)",
    "nr.move_median(endless(2**43), 5)",
    "nr.move_rank(endless(2**43), 5000)",
    "nr.reduce_window(endless(2**22, 2**22), 'median', 3)",
    "nr.cumsum(endless(2**43))",
    "nr.ewm_std(endless(2**35, 100), span=9, axis=0)",
    "nr.regression(endless(2**45, 1), endless(2**45, 3), 0, weights=2)",
    "nr.move_corr(endless(2**43), endless(2**43), 5)",
    "nr.groupby(np.arange(2**18) % 2).std(endless(2**18, 2**22), 0)",
    "nr.groupby(np.arange(2**18) % 9).std(endless(2**20, 2**18))",
    "nr.groupby(np.arange(2**18) % 2).median(endless(2**22, 2**18))",
    "nr.histogram(endless(2**50), 9, (0, 2))",
]


@pytest.mark.parametrize("call", CALLS)
def test_it_leaves_the_package_usable_and_an_accumulator_unchanged(call):
    assert run_python(SCRIPT.format(call=call), timeout=30).splitlines() == ["1000000.0 True"] * 2
