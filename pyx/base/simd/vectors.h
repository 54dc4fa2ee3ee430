/* `vec`, a vector of doubles, and `mask`, a vector of 64-bit integers.
 *
 * A target's header sets the width, and defines as macros the operations that it does better than
 * generic.h. Each acts on every lane alone, and rounds the same way on every target. */
#ifndef NDREDUCE_VECTORS_H
#define NDREDUCE_VECTORS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NR_INLINE static inline __attribute__((always_inline))

#if defined(NDREDUCE_PORTABLE)
#elif defined(__AVX512F__) && defined(__AVX512DQ__)
#include "avx512.h"
#elif defined(__AVX2__) && defined(__FMA__)
#include "avx2.h"
#elif defined(__SSE2__)
#include "sse2.h"
#elif defined(__aarch64__)
#include "neon.h"
#endif
#include "generic.h"

#endif
