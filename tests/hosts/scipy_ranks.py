"""Runs SciPy's own installed tests of rankdata on ours. The arguments are pytest's."""

import numpy as np
from replacing import run
from scipy import stats

import ndreduce as nr

DIFFERENCES = {"test_rankdata_object_string": (TypeError, "Ours takes neither text nor objects.")}

GIVES_FLOATS = stats.rankdata([1], "min").dtype.kind == "f"  # from SciPy 1.18 on


def in_floats(a, *args, **options):
    return nr.rankdata(a, *args, **options).astype(np.result_type(np.asarray(a), 1.0))


ours = in_floats if GIVES_FLOATS else nr.rankdata
run("scipy/stats/tests/test_rank.py", stats, {"rankdata": ours}, DIFFERENCES)
