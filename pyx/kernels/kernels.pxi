# The kernels: arithmetic on tiles, built once for each CPU target, with no Python objects.
#
#   lookahead   prefetching
#   loaders     any stride or byte order into a tile, and back
#   casts       one type to another
#   exact       arithmetic on (high, low) pairs
#   source      how a reducer reads a tile, one vector of columns at a time
#   condense/   takes a tile to one row in its own type, where the order does not matter
#   driver      the loops that apply a reducer's steps to states
#   tiles       and to tiles
#   slide       and to moving windows
#   reducers/   one file for each reducer
#
# A branch on any_lane() may skip work, but must never change what a lane computes: the lanes
# that share a vector differ between targets.
from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy, memset

from checks cimport check, static_assert, unlikely
from contract cimport *
from simd cimport *

include "lookahead.pxi"
include "loaders.pxi"
include "casts.pxi"
include "exact.pxi"
include "source.pxi"
include "condense/totals.pxi"
include "condense/order.pxi"
include "condense/column_extremes.pxi"
include "condense/run_extremes.pxi"
include "condense/types.pxi"
include "driver.pxi"
include "tiles.pxi"
include "slide.pxi"

cdef Reducer[32] reducers
cdef Target table
table.reducers = &reducers[0]
table.copy = copy
table.swap = swap
table.cast = cast
table.cast_small = cast_small
table.condense = condense
table.choose = choose
table.mark = mark


cdef void register(const char* name, Kernel kernel, int fields, int traits, Condensing condensing,
                   const char* field_names, const char* statistics) noexcept:
    check(fields <= MAX_FIELDS and table.reducer_count < 32)
    reducers[table.reducer_count] = Reducer(name, kernel, fields, traits, condensing, field_names,
                                            statistics)
    table.reducer_count += 1


include "reducers/sum.pxi"
include "reducers/moments.pxi"
include "reducers/product.pxi"
include "reducers/wrapped_product.pxi"
include "reducers/extreme.pxi"

static_assert(LANES % WIDTH == 0)
static_assert(BLOCK_ROWS % 8 == 0)
static_assert(sizeof(vec) == WIDTH * sizeof(double))
static_assert(sizeof(mask) == sizeof(vec))
static_assert(LINE % sizeof(vec) == 0)  # scratch is aligned to lines, and so to vectors

target = PyCapsule_New(&table, "ndreduce.target", NULL)
