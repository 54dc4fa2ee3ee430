# Copies blocks of any number of axes, which may reach beyond the edges of their array.
from ....base.kernel cimport *
from ....base.simd.vectors cimport prefetch
from ...core.kernels cimport memory
from ..geometry cimport floor_modulo

cdef enum:
    FORESEEN_LINES = 32  # of the next row but one. Beyond them the CPU prefetches by itself

# What lies beyond the edges. The numbers are those of ndreduce._core.domains.
cdef enum Mode:
    CONSTANT, NEAREST, WRAP, REFLECT, MIRROR

# Some positions along an axis.
cdef struct Span:
    Py_ssize_t length  # of the axis
    Py_ssize_t start, count
    Mode mode

# Positions whose indices go up, down or nowhere. The index is -1 for those of a constant.
cdef struct Segment:
    Py_ssize_t count, index, step

cdef struct Block:
    int ndim, size  # the size is that of a value
    Py_ssize_t[MAX_AXES] shape, out_strides, strides

# The positions of some spans, from an array into a block.
cdef struct Extension:
    Block block
    const Span* spans
    const Py_ssize_t* strides  # of the array. With NULL, the constant alone is copied
    const char* constant  # and with NULL here, the array's values alone
    Watch* watch


cdef inline Segment segment_at(const Span* span, Py_ssize_t position) noexcept nogil:
    """The longest that starts there."""
    cdef Py_ssize_t length = span.length, period = length, left = span.start + span.count - position
    cdef bint repeats = span.mode >= WRAP and length > 1
    if repeats and not 0 <= position < length:
        period = length if span.mode == WRAP else 2 * length - 2 * (span.mode == MIRROR)
        position = floor_modulo(position, period)
    if 0 <= position < length:
        return Segment(min(left, length - position), position, 1)
    if repeats:
        return Segment(min(left, period - position), period - position - (span.mode == REFLECT), -1)
    return Segment(min(left, -position) if position < 0 else left,
                   -1 if span.mode == CONSTANT else 0 if position < 0 else length - 1, 0)


cdef inline void extend(Extension* extension, int axis, char* out, const char* x,
                        bint is_constant) noexcept nogil:
    """Along the axes from one on. It is all constant once an earlier one has gone beyond."""
    cdef Block* block = &extension.block
    cdef const Span* span = extension.spans + axis
    cdef Py_ssize_t done = 0, stride
    cdef Segment segment
    if axis == block.ndim:
        if is_constant and extension.constant != NULL:
            copy_block(block, out, extension.constant, False, extension.watch)
        elif not is_constant and extension.strides != NULL:
            copy_block(block, out, x, True, extension.watch)
        return
    stride = 0 if extension.strides == NULL else extension.strides[axis]
    while done < span.count:
        segment = segment_at(span, span.start + done)
        block.shape[axis], block.strides[axis] = segment.count, segment.step * stride
        extend(extension, axis + 1, out + done * block.out_strides[axis],
               x + max(segment.index, 0) * stride, is_constant or segment.index < 0)
        done += segment.count
        if interrupted_between(extension.watch, done - segment.count, done):
            return


cdef inline void copy_block(const Block* given, char* out, const char* x, bint moves,
                            Watch* watch) noexcept nogil:
    """Unless `x` moves, it is one value. Axes that follow on in both are taken as one."""
    cdef Block block
    cdef Py_ssize_t stride
    cdef int axis, last = 1
    for axis in range(2):
        block.shape[axis], block.out_strides[axis], block.strides[axis] = 1, 0, 0
    for axis in range(given.ndim):
        if given.shape[axis] == 1:
            continue
        stride = given.strides[axis] if moves else 0
        if (block.shape[last] > 1
                and (block.strides[last] != given.shape[axis] * stride
                     or block.out_strides[last] != given.shape[axis] * given.out_strides[axis])):
            last += 1
            block.shape[last] = 1
        block.shape[last] *= given.shape[axis]
        block.out_strides[last], block.strides[last] = given.out_strides[axis], stride
    block.ndim, block.size = last + 1, given.size
    copy_patches(&block, 0, out, x, watch)


cdef inline void copy_patches(const Block* block, int axis, char* out, const char* x,
                              Watch* watch) noexcept nogil:
    cdef Py_ssize_t rows = block.shape[axis], columns = block.shape[axis + 1], i, line, lines
    cdef Patch to = Patch(out, rows, columns, block.out_strides[axis], block.out_strides[axis + 1])
    cdef Patch of = Patch(<char*>x, rows, columns, block.strides[axis], block.strides[axis + 1])
    if axis + 2 < block.ndim:
        for i in range(rows):
            copy_patches(block, axis + 1, out + i * to.row_stride, x + i * of.row_stride, watch)
    elif rows * columns >= WATCHED_STEPS and interrupted(watch):
        return
    elif to.column_stride == of.column_stride == block.size and columns >= 8:
        lines = min(columns * block.size // LINE + 1, <Py_ssize_t>FORESEEN_LINES)
        for i in range(rows):
            for line in range(lines if i + 2 < rows else 0):
                prefetch(out + (i + 2) * to.row_stride + line * LINE)
                prefetch(x + (i + 2) * of.row_stride + line * LINE)
            memcpy(out + i * to.row_stride, x + i * of.row_stride, columns * block.size)
    else:
        memory.copy(&to, &of, block.size, NULL)
