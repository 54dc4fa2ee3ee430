/* `vec`, a vector of doubles, and `mask`, a vector of 64-bit integers: the only intrinsics.
 *
 * Arithmetic acts on each lane alone and rounds the same way on every target. Without the
 * compiler's vector extension, or with NDREDUCE_PORTABLE, a vector has one lane. */
#ifndef NDREDUCE_SIMD_H
#define NDREDUCE_SIMD_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if !defined(__GNUC__) || defined(NDREDUCE_PORTABLE)
#define NR_WIDTH 1
#elif defined(__AVX2__)
#define NR_WIDTH 4
#define NR_X86(name) _mm256_##name##_pd
#define NR_X86_FLOATS(name) _mm256_##name##_ps
#include <immintrin.h>
#elif defined(__SSE2__)
#define NR_WIDTH 2
#define NR_X86(name) _mm_##name##_pd
#define NR_X86_FLOATS(name) _mm_##name##_ps
#include <emmintrin.h>
#else
#define NR_WIDTH 1
#endif

#ifdef __GNUC__
#define NR_INLINE static inline __attribute__((always_inline))
#define nr_prefetch(address) __builtin_prefetch(address)
/* Hides where a pointer came from, or the compiler precomputes and spills every row's address. */
NR_INLINE const char *nr_opaque(const char *p) { __asm__("" : "+r"(p)); return p; }
#else
#define NR_INLINE static inline
#define nr_prefetch(address) ((void)(address))
#define nr_opaque(p) (p)
#endif

NR_INLINE uint64_t nr_double_bits(double x) { uint64_t b; memcpy(&b, &x, 8); return b; }
NR_INLINE double nr_bits_double(uint64_t b) { double x; memcpy(&x, &b, 8); return x; }
NR_INLINE uint32_t nr_float_bits(float x) { uint32_t b; memcpy(&b, &x, 4); return b; }
NR_INLINE float nr_bits_float(uint32_t b) { float x; memcpy(&x, &b, 4); return x; }

#if NR_WIDTH > 1
typedef double nr_vec __attribute__((vector_size(8 * NR_WIDTH)));
typedef float nr_floats __attribute__((vector_size(8 * NR_WIDTH)));
typedef uint64_t nr_mask __attribute__((vector_size(8 * NR_WIDTH)));
#define NR_MASK(comparison) ((nr_mask)(comparison))

NR_INLINE nr_mask nr_bits(nr_vec x) { return (nr_mask)x; }
NR_INLINE nr_vec nr_from_bits(nr_mask m) { return (nr_vec)m; }
NR_INLINE nr_vec nr_splat(double x) { return NR_X86(set1)(x); }
NR_INLINE nr_vec nr_sqrt(nr_vec x) { return NR_X86(sqrt)(x); }
NR_INLINE nr_vec nr_larger(nr_vec a, nr_vec b) { return NR_X86(max)(a, b); }
NR_INLINE nr_vec nr_smaller(nr_vec a, nr_vec b) { return NR_X86(min)(a, b); }
NR_INLINE int nr_any(nr_mask m) { return NR_X86_FLOATS(movemask)((nr_floats)m) != 0; }
#else
typedef double nr_vec;
typedef uint64_t nr_mask;
#define NR_MASK(comparison) (-(nr_mask)(comparison))

NR_INLINE nr_mask nr_bits(nr_vec x) { return nr_double_bits(x); }
NR_INLINE nr_vec nr_from_bits(nr_mask m) { return nr_bits_double(m); }
NR_INLINE nr_vec nr_splat(double x) { return x; }
NR_INLINE nr_vec nr_sqrt(nr_vec x) { return sqrt(x); }
NR_INLINE nr_vec nr_larger(nr_vec a, nr_vec b) { return a > b ? a : b; }
NR_INLINE nr_vec nr_smaller(nr_vec a, nr_vec b) { return a < b ? a : b; }
NR_INLINE int nr_any(nr_mask m) { return m != 0; }
#endif

NR_INLINE nr_vec nr_load(const void *p) { nr_vec x; memcpy(&x, p, sizeof x); return x; }
NR_INLINE void nr_store(void *p, nr_vec x) { memcpy(p, &x, sizeof x); }
NR_INLINE nr_mask nr_less(nr_vec a, nr_vec b) { return NR_MASK(a < b); }
NR_INLINE nr_mask nr_at_most(nr_vec a, nr_vec b) { return NR_MASK(a <= b); }
NR_INLINE nr_mask nr_equal(nr_vec a, nr_vec b) { return NR_MASK(a == b); }
NR_INLINE nr_mask nr_differ(nr_vec a, nr_vec b) { return NR_MASK(a != b); }
NR_INLINE nr_vec nr_abs(nr_vec x) { return nr_from_bits(nr_bits(x) & ~nr_bits(nr_splat(-0.0))); }
NR_INLINE nr_vec nr_keep(nr_mask m, nr_vec x) { return nr_from_bits(m & nr_bits(x)); }

NR_INLINE nr_vec nr_load_floats(const void *p) {
#if NR_WIDTH == 4
    return _mm256_cvtps_pd(_mm_loadu_ps((const float *)p));
#elif NR_WIDTH == 2
    return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)p)));
#else
    return *(const float *)p;
#endif
}

NR_INLINE nr_vec nr_select(nr_mask m, nr_vec yes, nr_vec no) {
#if NR_WIDTH == 4
    return _mm256_blendv_pd(no, yes, (nr_vec)m);
#else
    return nr_from_bits((m & nr_bits(yes)) | (~m & nr_bits(no)));
#endif
}

/* A packed vector is full of doubles, or else of twice as many floats. */
#if NR_WIDTH > 1
#define NR_PACKED(name, of_doubles, of_floats) \
    NR_INLINE nr_vec nr_packed_##name(nr_vec p, nr_vec q, int floats) { \
        nr_floats a = (nr_floats)p, b = (nr_floats)q; \
        return floats ? (nr_vec)(of_floats) : (nr_vec)(of_doubles); \
    }
NR_PACKED(larger, nr_larger(p, q), NR_X86_FLOATS(max)(a, b))
NR_PACKED(smaller, nr_smaller(p, q), NR_X86_FLOATS(min)(a, b))
NR_PACKED(less, p < q, a < b)
#if NR_WIDTH == 4
NR_PACKED(either_nan, _mm256_cmp_pd(p, q, _CMP_UNORD_Q), _mm256_cmp_ps(a, b, _CMP_UNORD_Q))
#else
NR_PACKED(either_nan, _mm_cmpunord_pd(p, q), _mm_cmpunord_ps(a, b))
#endif
#else
#define NR_PACKED(name, of_doubles, bits_of_floats) \
    NR_INLINE nr_vec nr_packed_##name(nr_vec p, nr_vec q, int floats) { \
        float a[2], b[2]; \
        uint32_t results[2]; \
        nr_store(a, p), nr_store(b, q); \
        for (int i = 0; i < 2; i++) results[i] = (bits_of_floats); \
        return floats ? nr_load(results) : (of_doubles); \
    }
NR_PACKED(larger, nr_larger(p, q), nr_float_bits(a[i] > b[i] ? a[i] : b[i]))
NR_PACKED(smaller, nr_smaller(p, q), nr_float_bits(a[i] < b[i] ? a[i] : b[i]))
NR_PACKED(less, nr_from_bits(nr_less(p, q)), -(a[i] < b[i]))
NR_PACKED(either_nan, nr_from_bits(NR_MASK(isunordered(p, q))), -!!isunordered(a[i], b[i]))
#endif

/* Every other one of sixteen values of a size. */
NR_INLINE void nr_take_alternate(void *out, const char *x, size_t size) {
#if NR_WIDTH == 4
    if (size == 4) {
        __m256 pairs = _mm256_shuffle_ps(_mm256_loadu_ps((const float *)x),
                                         _mm256_loadu_ps((const float *)x + 8), 0x88);
        nr_store(out, _mm256_permute4x64_pd((nr_vec)pairs, 0xd8));
        return;
    }
#endif
    for (size_t i = 0; i < 8; i++) memcpy((char *)out + i * size, x + 2 * i * size, size);
}

/* Eight columns, each 16 adjacent bytes, to rows of eight values of size 4 or 8. */
NR_INLINE void nr_transpose(char *out, ptrdiff_t pitch, const char *x, ptrdiff_t stride, int size) {
#if NR_WIDTH == 4
    __m256 columns[4];
    for (int i = 0; i < 4; i++) {
        const char *low = x + (size == 4 ? i : i + (i & 2)) * stride;
        columns[i] = _mm256_loadu2_m128((const float *)(low + 16 / size * stride),
                                        (const float *)low);
    }
    nr_vec a = (nr_vec)columns[0], b = (nr_vec)columns[1];
    nr_vec c = (nr_vec)columns[2], d = (nr_vec)columns[3];
    if (size == 4) {
        a = (nr_vec)_mm256_unpacklo_ps(columns[0], columns[1]);
        b = (nr_vec)_mm256_unpacklo_ps(columns[2], columns[3]);
        c = (nr_vec)_mm256_unpackhi_ps(columns[0], columns[1]);
        d = (nr_vec)_mm256_unpackhi_ps(columns[2], columns[3]);
    }
    char *more = out + (size == 4 ? 2 * pitch : 32);
    nr_store(out, _mm256_unpacklo_pd(a, b));
    nr_store(more, _mm256_unpacklo_pd(c, d));
    nr_store(out + pitch, _mm256_unpackhi_pd(a, b));
    nr_store(more + pitch, _mm256_unpackhi_pd(c, d));
#else
    for (int row = 0; row < 16 / size; row++)
        for (int column = 0; column < 8; column++)
            memcpy(out + row * pitch + column * size, x + column * stride + row * size, size);
#endif
}

/* a - b. The fused form has the same bits, and leaves the adders free for the sums that follow. */
NR_INLINE nr_vec nr_minus(nr_vec a, nr_vec b) {
#if NR_WIDTH == 4 && defined(__FMA__)
    nr_vec one = nr_splat(1);
    __asm__("" : "+x"(one));
    return _mm256_fmsub_pd(a, one, b);
#else
    return a - b;
#endif
}

/* total - a * b, where b is a whole number and a is within a few ulp of total / b. Both forms are
 * exact below 2**996, so they give the same bits. The second is Dekker's. */
NR_INLINE nr_vec nr_remainder(nr_vec total, nr_vec a, nr_vec b) {
#if NR_WIDTH == 4 && defined(__FMA__)
    return _mm256_fnmadd_pd(a, b, total);
#else
    nr_vec a_big = a * 134217729.0, a_top = a_big - (a_big - a), a_rest = a - a_top;
    nr_vec b_big = b * 134217729.0, b_top = b_big - (b_big - b), b_rest = b - b_top;
    nr_vec product = a * b;
    nr_vec error = ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest;
    return (total - product) - error;
#endif
}

#endif
