from ...base.machine cimport COMPILER, OPENMP, has_avx2, has_avx512
from .arrays cimport dtype_of

import importlib.util
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

BUILD = {"mode": MODE.decode(), "openmp": bool(OPENMP), "compiler": COMPILER.decode().strip()}
PACKAGE = "ndreduce._native"
declarations = {}


def usable_targets():
    """The CPU targets that this machine can run, the best one last."""
    runs = {"baseline": True, "avx2": has_avx2(), "avx512": has_avx2() and has_avx512()}
    return tuple([name for name in runs
                  if runs[name] and importlib.util.find_spec(f"{PACKAGE}.{name}") is not None])


def use_target(str name):
    """Import all of its modules, and register their kernels."""
    global uses_avx2
    if name not in usable_targets():
        raise ValueError(f"this machine cannot run {name}")
    uses_avx2 = name == "avx2"
    for folder in map(Path, importlib.import_module(f"{PACKAGE}.{name}").__path__):
        for file in folder.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            parts = *file.relative_to(folder).parent.parts, file.name.partition(".")[0]
            module = importlib.import_module(".".join((PACKAGE, name, *parts)))
            for kernel, declared in getattr(module, "KERNELS", {}).items():
                declarations[parts[0], kernel] = declared
    bind(&memory, sizeof(Memory), "memory",
         "copy swap choose mark cast cast_small blank stage locate lay_runs mark_runs condense")
    bind(&ordering, sizeof(Ordering), "order",
         "append select sort sort_items deal lay run_columns focus sift count_digits from_digits "
         "sums")


cdef int bind(void* table, size_t size, str folder, str names) except -1:
    """Fill a struct of functions. The names are those of its fields, in order."""
    cdef Py_ssize_t i
    for i, name in zip(range(size // sizeof(void*)), names.split(), strict=True):
        (<void**>table)[i] = unwrap(declarations[folder, name])
    return 0


def fields(str reducer):
    """The role of each field of a state, by name and in order."""
    return dict(declarations["reducers", reducer]["fields"])


def projections(str reducer):
    """The names of the statistics that its state gives."""
    return tuple(declarations["reducers", reducer]["projections"])


cdef Reducer find_reducer(str name, double parameter) except *:
    cdef Reducer reducer
    cdef dict declared = declarations["reducers", name]
    roles = list(declared["fields"].values())
    assert len(roles) <= MAX_FIELDS
    reducer.memory, reducer.parameter = &memory, parameter
    reducer.planes, reducer.fields = declared.get("planes", 1), len(roles)
    reducer.count = roles.index("count")
    reducer.position = roles.index("position") if "position" in roles else -1
    windows, reducer.sliding_types = declared.get("slides", (None, 0))
    reducer.windows = <Kernel>unwrap(windows)
    reducer.masked_types = declared.get("masks", 0)
    reducer.condensing, reducer.condensed_types = declared.get("condensing", (0, 0))
    reducer.uncondensed = <Kernel>unwrap(declared["kernel"])
    reducer.kernel = memory.condense if reducer.condensed_types else reducer.uncondensed
    settled, reducer.settling_types = declared.get("settled", (None, 0))
    reducer.settled = <Settled>unwrap(settled)
    return reducer


cdef Scratch find_line_kernel(LineKernel* kernel, given, Type keys, Type result, Py_ssize_t length):
    """For lines of a length. Returns the memory of q, which must outlive the kernel."""
    cdef dict declared = declarations["lines", given.name]
    cdef Scratch levels = Scratch(sizeof(double) * len(given.q))
    cdef double* q = <double*>levels.data
    cdef Py_ssize_t i
    if not (is_key(keys) and among(keys, declared.get("types", REALS))):
        raise TypeError(f"{given.name} cannot take {dtype_of(keys)}")
    if not len(given.options) == declared.get("options", 0) <= MAX_OPTIONS:
        raise ValueError(f"{given.name} has other options than {given.options}")
    for i, option in enumerate(given.options):
        kernel.options[i] = option
    for i, level in enumerate(given.q):
        q[i] = level
        if not (q[i - 1] if i else 0) <= q[i] <= 1:
            raise ValueError("q must ascend from 0 to 1")
    kernel.q, kernel.levels, kernel.skipna = q, len(given.q), given.skipna
    outputs = declared.get("outputs", 1)
    kernel.outputs = outputs(given, length) if callable(outputs) else outputs
    kernel.takes, kernel.spares = declared.get("takes", 0), declared.get("spares", 2)
    kernel.has_nan = not among(result, INTEGERS)
    kernel.exact = declared.get("picks") and among(keys, INTEGERS) and among(result, INTEGERS)
    kernel.line = <OfLine>unwrap(declared.get("line"))
    kernel.strip = <OfStrip>unwrap(declared.get("strip"))
    kernel.unsorted = <OfStrip>unwrap(declared.get("unsorted"))
    kernel.weed = <Weed>unwrap(declared.get("weed"))
    kernel.pile = <OfPile>unwrap(declared.get("pile"))
    kernel.slide_line = <SlideLine>unwrap(declared.get("slide_line"))
    kernel.slide_strip = <SlideStrip>unwrap(declared.get("slide_strip"))
    kernel.mark = <Mark>unwrap(declared.get("mark"))
    kernel.position = <FindPosition>unwrap(declared.get("position"))
    for i, step in enumerate(("split", "census", "conclude")):
        (<void**>&kernel.counting)[i] = unwrap(declared.get(step))
    return levels
