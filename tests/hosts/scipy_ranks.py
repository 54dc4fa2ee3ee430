"""Runs SciPy's own installed tests of rankdata on ours. The arguments are pytest's."""

from replacing import run
from scipy import stats

import ndreduce as nr

DIFFERENCES = {"test_rankdata_object_string": (TypeError, "Ours takes neither text nor objects.")}

run("scipy/stats/tests/test_rank.py", stats, {"rankdata": nr.rankdata}, DIFFERENCES)
