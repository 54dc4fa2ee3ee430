/* Preloaded, this counts what a process asks of glibc's allocator, on any thread. */
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

static atomic_long calls, live, peak;

/* LLVM's OpenMP calls malloc in every parallel region, and the load on the machine decides how many
   regions there are. So its bytes count, but its calls don't. */
static ElfW(Addr) libomp_start, libomp_size;

static int find_libomp(struct dl_phdr_info *library, size_t size, void *unused) {
    if (!strstr(library->dlpi_name, "/libomp")) return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            libomp_start = library->dlpi_addr + segment->p_vaddr;
            libomp_size = segment->p_memsz;
        }
    }
    return 1;
}

void start_counting(void) {
    dl_iterate_phdr(find_libomp, NULL);
    calls = live = peak = 0;
}

long counted_calls(void) { return calls; }
long counted_peak(void) { return peak; }

static void *counted(void *memory) {
    long now = live += malloc_usable_size(memory), seen = peak;
    while (now > seen && !atomic_compare_exchange_weak(&peak, &seen, now)) {}
    calls++;
    return memory;
}

void *malloc(size_t size) {
    calls -= (ElfW(Addr))__builtin_return_address(0) - libomp_start < libomp_size;
    return counted(__libc_malloc(size));
}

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
