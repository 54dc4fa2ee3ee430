/* Assertions that exist only in debug builds, and hints for branches that stay in release. */
#ifndef NDREDUCE_CHECKS_H
#define NDREDUCE_CHECKS_H

#ifdef NDREDUCE_DEBUG
#include <stdio.h>
#include <stdlib.h>
#define NR_MODE "debug"
/* A kernel has no way to raise, and a broken invariant must not turn into a wrong answer. */
#define nr_check(condition)                                                                   \
    ((condition) ? (void)0                                                                    \
                 : (fprintf(stderr, "ndreduce: check failed at %s:%d: %s\n", __FILE__,        \
                            __LINE__, #condition),                                            \
                    abort()))
#else
#define NR_MODE "release"
#define nr_check(condition) ((void)sizeof(condition))
#endif

/* NDREDUCE_NO_STATIC_ASSERTIONS lets the build-time benchmark turn off these alone. */
#if defined(NDREDUCE_DEBUG) && !defined(NDREDUCE_NO_STATIC_ASSERTIONS)
#define nr_static_assert(condition) do { _Static_assert(condition, #condition); } while (0)
#else
#define nr_static_assert(condition) ((void)0)
#endif

#ifdef __GNUC__
#define nr_unlikely(condition) __builtin_expect(!!(condition), 0)
#else
#define nr_unlikely(condition) (condition)
#endif

#endif
