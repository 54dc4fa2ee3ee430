"""The table of benchmarks: for each suite, its cases and what each contender computes.

A contender is a Python expression, which timeit compiles into its loop, so no wrapper is timed.
It may use the case's inputs and constants and its library's names (libraries.py), and may give
a tuple of results:

    {"ndreduce": "errors(a, b, axis)", "NumPy": "(a - b).mean(axis), (a - b).std(axis)"}

NumPy's expression, on inputs widened to float64, is the oracle for ours.
"""

from dataclasses import replace

from ..harness.cases import (
    EXTRA,
    INTEGER,
    LARGE,
    LOGITS,
    MOVING,
    MOVING_FORMS,
    PAIRS,
    POOLING,
    SMALL,
    UNPOOLING,
    Benchmark,
    Case,
    with_nan,
)
from ..harness.libraries import compute, in_chunks
from . import fills, groups, keys, order, pairs, ranks, scans, small, small_series
from .fused import errors, fused_errors, numexpr_errors
from .windows import filters, spans, twins

# bottleneck and numbagg have only the forms that skip NaN, which is what their users call.
STD = {
    "ndreduce": "nr.std(a, axis)",
    "NumPy": "np.std(a, axis)",
    "bottleneck": "bn.nanstd(a, axis)",
    "numbagg": "numbagg.nanstd(a, axis=axis, ddof=0)",
    "reducers": "reducers.std(a, axis)",
    "PyTorch": "torch.std(a, axis, correction=0)",
    "JAX": "jnp.std(a, axis)",
}
NANSTD = {
    "ndreduce": "nr.nanstd(a, axis)",
    "NumPy": "np.nanstd(a, axis)",
    "bottleneck": "bn.nanstd(a, axis)",
    "numbagg": "numbagg.nanstd(a, axis=axis, ddof=0)",
    "reducers": "reducers.nanstd(a, axis)",
    "JAX": "jnp.nanstd(a, axis)",
}
SUM = {
    "ndreduce": "nr.sum(a, axis)",
    "NumPy": "np.sum(a, axis)",
    "bottleneck": "bn.nansum(a, axis)",
    "numbagg": "numbagg.nansum(a, axis=axis)",
    "reducers": "reducers.sum(a, axis)",
    "PyTorch": "torch.sum(a, axis)",
    "JAX": "jnp.sum(a, axis)",
}
MAX = {
    "ndreduce": "nr.max(a, axis)",
    "NumPy": "np.max(a, axis)",
    "bottleneck": "bn.nanmax(a, axis)",
    "numbagg": "numbagg.nanmax(a, axis=axis)",
    "reducers": "reducers.max(a, axis)",
    "PyTorch": "torch.amax(a, axis)",
    "JAX": "jnp.max(a, axis)",
}
ARGMAX = {
    "ndreduce": "nr.argmax(a, axis)",
    "NumPy": "np.argmax(a, axis)",
    "bottleneck": "bn.nanargmax(a, axis)",
    "numbagg": "numbagg.nanargmax(a, axis=axis)",
    "PyTorch": "torch.argmax(a, axis)",
    "JAX": "jnp.argmax(a, axis)",
}
DESCRIBE = {
    "ndreduce": "nr.describe(a, axis, stats=('mean', 'std', 'min', 'max'))",
    "NumPy": "np.mean(a, axis), np.std(a, axis), np.min(a, axis), np.max(a, axis)",
    "JAX": "jnp.mean(a, axis), jnp.std(a, axis), jnp.min(a, axis), jnp.max(a, axis)",
}
LOGSUMEXP = Benchmark(
    "logsumexp",
    LOGITS,
    {"ndreduce": "nr.logsumexp(a, axis)", "PyTorch": "torch.logsumexp(a, axis)"},
    oracle="np.log(np.exp(a).sum(axis))",
)
# The time includes building the graph.
DASK = Benchmark(
    "nanstd of a Dask array in 8 chunks, 10% NaN",
    [*map(with_nan, LARGE)],
    {"ndreduce": "compute(nr.nanstd(a, axis))", "Dask": "compute(da.nanstd(a, axis))"},
    oracle="np.nanstd(a, axis)",
    helpers={"compute": compute},
    convert=in_chunks,
    needs="Dask",
)
FUSE = Benchmark(
    "mean, std and largest magnitude of a - b",
    PAIRS,
    {
        "ndreduce": "fused_errors[axis](a, b)",
        "NumPy": "errors(a, b, axis)",
        "JAX": "errors(a, b, axis)",
        "numexpr": "numexpr_errors(a, b, axis)",
    },
    helpers={"errors": errors, "fused_errors": fused_errors, "numexpr_errors": numexpr_errors},
)
POOL = Benchmark(
    "max pooling",
    [POOLING],
    {
        "ndreduce": "nr.reduce_window(a, 'max', window, stride, axis=(2, 3))",
        "PyTorch": "torch.nn.functional.max_pool2d(a, window, stride)",
        "JAX": "twins.jax_pool(a, window, stride)",
    },
    oracle="twins.numpy_pool(a, window, stride)",
    helpers={"twins": twins},
)
UNPOOL = Benchmark(
    "select_and_scatter, the gradient of max pooling",
    [UNPOOLING],
    {
        "ndreduce": "nr.select_and_scatter(a, source, window, stride, axis=(2, 3))",
        "PyTorch": "twins.torch_unpool(a, source, window, stride)",
        "JAX": "twins.jax_unpool(a, source, window, stride)",
    },
    oracle="twins.numpy_unpool(a, source, window, stride)",
    helpers={"twins": twins},
)


TA_LIB = {"max": "MAX", "std": "STDDEV", "mean": "SMA"}


def moving(name: str, cases: list[Case]) -> Benchmark:
    """Down axis 0. numbagg has no moving max, and only the sample std. TA-Lib has the other."""
    call = f"move_{name}(a, window, min_count, 0{', ddof=1' * (name == 'std')})"
    contenders = {"ndreduce": f"nr.{call}", "bottleneck": f"bn.{call}"}
    contenders["TA-Lib"] = f"talib.{TA_LIB[name]}(a, window)"
    if name != "max":
        contenders["numbagg"] = (
            f"numbagg.move_{name}(a, window=window, min_count=min_count, axis=0)"
        )
    cases = [replace(case, group=f"move_{name}") for case in cases]
    oracle = f"twins.moving({name!r}, a, window, min_count)"
    return Benchmark(f"move_{name}", cases, contenders, oracle, {"twins": twins})


ONE_AXIS = [case for case in LARGE if not isinstance(case.constants["axis"], tuple)]

SUITES = {
    "std": [Benchmark("std", [*LARGE, *EXTRA, *SMALL], STD)],
    "nanstd": [Benchmark("nanstd, 10% NaN", [*map(with_nan, LARGE)], NANSTD)],
    "integer": [Benchmark("std of integers", INTEGER, STD)],
    "sum": [Benchmark("sum", LARGE, SUM)],
    "max": [Benchmark("max", LARGE, MAX)],
    "argmax": [Benchmark("argmax", ONE_AXIS, ARGMAX)],
    "describe": [Benchmark("mean, std, min and max", LARGE, DESCRIBE)],
    "logsumexp": [LOGSUMEXP],
    "dask": [DASK],
    "fuse": [FUSE],
    "moving": [moving(name, MOVING) for name in TA_LIB],
    "moving-forms": [moving(name, MOVING_FORMS) for name in TA_LIB],
    "pooling": [POOL, UNPOOL],
    "order": order.ORDER,
    "ranks": ranks.RANKS,
    "counts": ranks.COUNTS,
    "moving-order": order.MOVING_ORDER,
    "clipping": [order.CLIPPING, order.CLIPPING_MASKS],
    "filters": filters.FILTERS,
    "pairs": pairs.PAIRS,
    "moving-pairs": [pairs.MOVING_PAIRS],
    "matrices": pairs.MATRICES,
    "spearman": pairs.SPEARMAN,
    "scans": scans.SCANS,
    "fills": fills.FILLS,
    "fill-forms": fills.FORMS,
    "groups": groups.GROUPS,
    "group-forms": groups.FORMED,
    "keys": keys.FINDING,
    "tables": keys.TABLES,
    "small-series": small_series.SMALL_SERIES,
    "spans": spans.SPANS,
    "span-forms": spans.FORMS,
    "tiny": small.TINY,
    "small": small.SMALL,
}
