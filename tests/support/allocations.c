/* Preloaded, this counts what a process asks of glibc's allocator, on any thread. */
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

static atomic_long calls, live, peak;

void start_counting(void) { calls = live = peak = 0; }
long counted_calls(void) { return calls; }
long counted_peak(void) { return peak; }

static void *counted(void *memory) {
    long now = live += malloc_usable_size(memory), seen = peak;
    while (now > seen && !atomic_compare_exchange_weak(&peak, &seen, now)) {}
    calls++;
    return memory;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *memalign(size_t alignment, size_t size) { return counted(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

void *realloc(void *memory, size_t size) {
    live -= malloc_usable_size(memory);
    return counted(__libc_realloc(memory, size));
}

void free(void *memory) {
    live -= malloc_usable_size(memory);
    __libc_free(memory);
}
