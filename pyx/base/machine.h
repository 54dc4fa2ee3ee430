/* OpenMP with serial stand-ins, and what the engine needs of the system and the CPU. */
#ifndef NDREDUCE_MACHINE_H
#define NDREDUCE_MACHINE_H

#include <fenv.h>
#include <sched.h>
#include <stdint.h>
#include <time.h>

#ifdef __linux__
#include <sys/mman.h>
#define nr_prefer_huge_pages(start, size) ((void)madvise((void *)(start), size, MADV_HUGEPAGE))
#else
#define nr_prefer_huge_pages(start, size) ((void)(start))
#endif

/* The addresses that glibc reserves at a thread's first malloc. LLVM's threads call that as they
 * start, and so take the room of the next ones' stacks. A guard takes as many, and no memory. */
#ifdef __GLIBC__
#define nr_reserve_heap(options) pthread_attr_setguardsize(options, 128 << 20)
#else
#define nr_reserve_heap(options) ((void)0)
#endif

/* How long a thread has worked. Windows counts CPU time in steps of 16 ms, by which most jobs would
 * seem to do nothing but wait. */
#ifdef _WIN32
#define NR_WORK_CLOCK CLOCK_MONOTONIC
#else
#define NR_WORK_CLOCK CLOCK_THREAD_CPUTIME_ID
#endif

#ifdef _OPENMP
#include <omp.h>
#define NR_OPENMP 1
#define nr_release_threads() omp_pause_resource_all(omp_pause_soft)
#else
#define NR_OPENMP 0
#define omp_get_max_threads() 1
#define omp_get_num_procs() 1
#define omp_in_parallel() 0
#define nr_release_threads() ((void)0)
#endif

/* The size of the last team that this thread led, which OpenMP keeps for the next. */
static inline int *nr_team_size(void) {
    static _Thread_local int size = 1;
    return &size;
}

#ifdef __clang__
#define NR_COMPILER "clang " __clang_version__
#else
#define NR_COMPILER "gcc " __VERSION__
#endif

#define nr_fetch_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)
#define nr_atomic_load(variable) __atomic_load_n(variable, __ATOMIC_ACQUIRE)
#define nr_atomic_store(variable, value) __atomic_store_n(variable, value, __ATOMIC_RELEASE)

/* For a thread that Python knows. Under the GIL, an atomic one would be a tenth of a tiny call. */
static inline void *nr_exchange(void **variable, void *value) {
#ifdef Py_GIL_DISABLED
    return __atomic_exchange_n(variable, value, __ATOMIC_ACQ_REL);
#else
    void *before = *variable;
    *variable = value;
    return before;
#endif
}

/* It writes only what is new, so that threads with the same flags don't fight for the cache line. */
static inline void nr_add_flags(unsigned char *flags, unsigned char more) {
    if (more & ~nr_atomic_load(flags)) __atomic_fetch_or(flags, more, __ATOMIC_RELAXED);
}

/* Other libraries leave flush-to-zero or a rounding mode set on the threads that they used. */
#ifdef __x86_64__
#include <xmmintrin.h>
#define nr_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define nr_has_avx512() \
    (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") \
     && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
#define NR_DEFAULT_CSR 0x1f80u
#define NR_CSR_FLAGS 0x3fu
typedef unsigned nr_float_mode;

static inline void nr_enter_default_mode(nr_float_mode *saved) {
    *saved = _mm_getcsr();
    if ((*saved & ~NR_CSR_FLAGS) != NR_DEFAULT_CSR) _mm_setcsr(NR_DEFAULT_CSR);
}
static inline void nr_restore_mode(const nr_float_mode *saved) {
    if ((*saved & ~NR_CSR_FLAGS) != NR_DEFAULT_CSR) _mm_setcsr(*saved);
}
#else
#define nr_has_avx2() 0
#define nr_has_avx512() 0
typedef fenv_t nr_float_mode;

static inline void nr_enter_default_mode(nr_float_mode *saved) {
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}
static inline void nr_restore_mode(const nr_float_mode *saved) { fesetenv(saved); }
#endif

#endif
