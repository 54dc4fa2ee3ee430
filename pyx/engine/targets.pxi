# The kernels in use, and their reducers.

cdef const Target* target = NULL


def usable_targets():
    """The CPU targets that this machine can run, the best one last."""
    built = importlib.util.find_spec("ndreduce._kernels_avx2") is not None
    return ("baseline", "avx2") if built and has_avx2() else ("baseline",)


def use_target(str name):
    global target
    module = importlib.import_module(f"ndreduce._kernels_{name}")
    target = <const Target*>PyCapsule_GetPointer(module.target, "ndreduce.target")


def field_names(str reducer):
    return tuple(find_reducer(reducer).field_names.decode().split())


cdef const Reducer* find_reducer(str name) except NULL:
    cdef int i
    for i in range(target.reducer_count):
        if target.reducers[i].name.decode() == name:
            return &target.reducers[i]
    raise KeyError(name)


cdef int find_statistic(const Reducer* reducer, str name) except -1:
    return reducer.statistics.decode().split().index(name)
