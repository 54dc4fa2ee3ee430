/* Makes one of Python's raw allocations fail. The engine takes all its memory from those. */
#include <Python.h>

#define SMALL 1024 /* smaller blocks are mostly the interpreter's own */

static PyMemAllocatorEx usual;
static long countdown;

static void *scarce_malloc(void *context, size_t size) {
    return size >= SMALL && countdown-- == 0 ? NULL : usual.malloc(context, size);
}

static void *scarce_calloc(void *context, size_t count, size_t size) {
    return countdown-- == 0 ? NULL : usual.calloc(context, count, size);
}

void refuse_after(long allocations) {
    PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &usual);
    PyMemAllocatorEx scarce = {usual.ctx, scarce_malloc, scarce_calloc, usual.realloc, usual.free};
    countdown = allocations;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &scarce);
}

/* Returns whether one was refused. */
int relent(void) {
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &usual);
    return countdown < 0;
}
