# The arguments that every scan takes from Python; see ndreduce._ops.scans.prefixes.
cimport numpy as cnp

from ...base.scan cimport *
from ..core.arrays cimport known_type
from ..core.kernels cimport declarations
from ..core.slices cimport Slices, read_results, read_slices
from ..core.tapes.program cimport Program
from .lanes cimport Plan


cdef inline int open_scan(Plan* plan, Program program, tuple arrays, int kept, how,
                          cnp.ndarray absent, cnp.ndarray out, bint bridges) except -1:
    """`out` has the kept axes, and one for all the others."""
    cdef dict declared = declarations["scans", how.kernel]
    cdef const Slices* slices = &plan.slices
    if declared.get("bridges", False) != bridges:
        raise TypeError(f"{how.kernel} is not a kernel of this walk")
    memset(plan, 0, sizeof(Plan))
    plan.kernel, plan.fields = <Scanner>unwrap(declared["kernel"]), declared["fields"]
    plan.planes = declared.get("planes", 1)
    plan.scan.statistic = declared["projections"][how.statistic]
    plan.scan.type, plan.scan.skipna = known_type(absent.dtype), how.skipna
    (plan.scan.decay.alpha, plan.scan.decay.adjust, plan.scan.decay.ignore_gaps,
     plan.scan.decay.biased, plan.scan.decay.min_count) = how.decay
    (plan.scan.reach.forward, plan.scan.reach.backward, plan.scan.reach.max_gap,
     plan.scan.reach.outside) = how.reach
    read_slices(&plan.slices, program, arrays, kept)
    if (slices.type != plan.scan.type or absent.nbytes != 8 or among(slices.type, COMPLEXES)
            or (plan.planes == 2) != (slices.weights >= 0)):
        raise TypeError("the program does not go with the scan")
    memcpy(&plan.absent, absent.data, 8)
    return read_results(&plan.output, slices, out, slices.length, True)
