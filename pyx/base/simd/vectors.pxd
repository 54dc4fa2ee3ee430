# Cython is told that a vector is a number, so kernels are ordinary arithmetic. Four rules follow:
# compare with the functions below, never with < or ==; assign a constant through splat(); use
# shift_down(), since >> would copy the sign; and fill a struct that holds another field by field,
# since Cython's constructor would go through Python.
from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef extern from "simd/vectors.h" nogil:
    ctypedef double vec "nr_vec"
    ctypedef uint64_t mask "nr_mask"  # a condition in each lane (all bits or none), or raw bits
    enum:
        WIDTH "NR_WIDTH"

    vec splat "nr_splat"(double x)
    vec load "nr_load"(const void* doubles)
    vec load_floats "nr_load_floats"(const void* floats)
    void store "nr_store"(void* doubles, vec x)
    void store_integers "nr_store_integers"(int32_t* out, vec x)  # of whole numbers that fit
    void prefetch "nr_prefetch"(const void* address)
    void take_alternate "nr_take_alternate"(void* out, const char* x)
    void transpose "nr_transpose"(char* out, ptrdiff_t pitch, const char* x,
                                  const ptrdiff_t* offsets, int size)
    const char* opaque "nr_opaque"(const char* address)
    void* unshared "nr_unshared"(void* memory)

    vec sqrt "nr_sqrt"(vec x)
    vec absolute "nr_abs"(vec x)
    vec larger "nr_larger"(vec a, vec b)  # b, if either is NaN
    vec smaller "nr_smaller"(vec a, vec b)
    vec minus "nr_minus"(vec a, vec b)  # a - b, on whichever unit the sums leave free
    vec remainder "nr_remainder"(vec total, vec a, vec b)  # total - a * b, exactly

    mask less "nr_less"(vec a, vec b)
    mask at_most "nr_at_most"(vec a, vec b)
    mask equal "nr_equal"(vec a, vec b)
    mask differ "nr_differ"(vec a, vec b)
    mask zero_bytes "nr_zero_bytes"(const void* bytes)  # one for each lane
    bint any_lane "nr_any"(mask condition)
    vec select "nr_select"(mask condition, vec yes, vec no)
    vec keep "nr_keep"(mask condition, vec x)  # zero where the condition fails

    # On vectors that are full of doubles (packing 0), floats (1) or 64-bit integers (2). Their
    # conditions are vectors too.
    vec packed_larger "nr_packed_larger"(vec a, vec b, int packing)
    vec packed_smaller "nr_packed_smaller"(vec a, vec b, int packing)
    vec packed_less "nr_packed_less"(vec a, vec b, int packing)
    vec packed_at_most "nr_packed_at_most"(vec a, vec b, int packing)
    vec either_nan "nr_packed_either_nan"(vec a, vec b, int packing)
    vec packed_select "nr_select_words"(vec condition, vec yes, vec no)
    vec packed_count "nr_count_words"(vec counts, vec condition)  # in each 32 bits of a value
    vec chosen_first "nr_chosen_first"(vec condition, vec x)  # and then the others, all in order
    size_t chosen_bytes "nr_chosen_bytes"(vec condition)

    mask bits "nr_bits"(vec x)
    vec from_bits "nr_from_bits"(mask m)
    mask shift_down "nr_shift_down"(mask m, int places)  # with zeros at the top
    uint64_t double_bits "nr_double_bits"(double x)
    double bits_double "nr_bits_double"(uint64_t b)
    uint32_t float_bits "nr_float_bits"(float x)
    float bits_float "nr_bits_float"(uint32_t b)
