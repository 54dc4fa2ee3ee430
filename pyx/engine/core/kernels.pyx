from ...base.checks cimport MODE
from ...base.machine cimport COMPILER, OPENMP, has_avx2, has_avx512

import importlib.util
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

BUILD = {"mode": MODE.decode(), "openmp": bool(OPENMP), "compiler": COMPILER.decode().strip()}
PACKAGE = "ndreduce._native"

cdef dict declarations = {}  # of the reducers; see base/reducer.pxd
cdef dict scans = {}  # see base/scan.pxd
cdef dict functions = {}  # any other kernels


def usable_targets():
    """The CPU targets that this machine can run, the best one last."""
    runs = {"baseline": True, "avx2": has_avx2(), "avx512": has_avx2() and has_avx512()}
    return tuple([name for name in runs
                  if runs[name] and importlib.util.find_spec(f"{PACKAGE}.{name}") is not None])


def use_target(str name):
    """Import all of its modules, and take what each has to give."""
    if name not in usable_targets():
        raise ValueError(f"this machine cannot run {name}")
    for folder in map(Path, importlib.import_module(f"{PACKAGE}.{name}").__path__):
        for file in folder.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            parts = *file.relative_to(folder).parent.parts, file.name.partition(".")[0]
            module = importlib.import_module(".".join((PACKAGE, name, *parts)))
            declarations.update(getattr(module, "REDUCERS", ()))
            functions.update(getattr(module, "FUNCTIONS", ()))
            scans.update(getattr(module, "SCANS", ()))
            if hasattr(module, "install"):
                module.install(entry(&memory))
            if hasattr(module, "install_ordering"):
                module.install_ordering(entry(&ordering))


def fields(str reducer):
    """The role of each field of a state, by name and in order."""
    return dict(declarations[reducer]["fields"])


def projections(str reducer):
    """The names of the statistics that its state gives."""
    return tuple(declarations[reducer]["statistics"])


cdef Reducer find_reducer(str name, double parameter) except *:
    cdef Reducer reducer
    cdef dict declared = declarations[name]
    roles = list(declared["fields"].values())
    assert len(roles) <= MAX_FIELDS
    reducer.memory, reducer.parameter = &memory, parameter
    reducer.planes, reducer.fields = declared.get("planes", 1), len(roles)
    reducer.count = roles.index("count")
    reducer.position = roles.index("position") if "position" in roles else -1
    reducer.sliding_types = declared.get("slides", 0)
    reducer.condensing, reducer.condensed_types = declared.get("condensing", (0, 0))
    reducer.uncondensed = <Kernel>unwrap(declared["kernel"])
    reducer.kernel = memory.condense if reducer.condensed_types else reducer.uncondensed
    settled, reducer.settling_types = declared.get("settled", (None, 0))
    reducer.settled = <Settled>(NULL if settled is None else unwrap(settled))
    return reducer


cdef void* find_function(str name) except NULL:
    return unwrap(functions[name])


cdef dict find_scan(str name):
    return scans[name]


cdef int find_statistic(str reducer, str name) except -1:
    return declarations[reducer]["statistics"][name]
