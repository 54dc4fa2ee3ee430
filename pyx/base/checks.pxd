cdef extern from "checks.h" nogil:
    const char* MODE "NR_MODE"

    # Debug builds only. The condition of a static assertion must translate to one C expression:
    # no `and`, `or` or chained comparison.
    void static_assert "nr_static_assert"(bint condition)
    void check "nr_check"(bint condition)

    bint unlikely "nr_unlikely"(bint condition)
