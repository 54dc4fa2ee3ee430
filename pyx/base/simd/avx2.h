/* x86-64 with AVX2 and FMA. */
#include <immintrin.h>

#define NR_WIDTH 4
#define nr_splat _mm256_set1_pd
#define nr_sqrt _mm256_sqrt_pd
#define nr_larger _mm256_max_pd
#define nr_smaller _mm256_min_pd
#define nr_unordered(a, b) _mm256_cmp_pd(a, b, _CMP_UNORD_Q)
#define nr_larger_floats _mm256_max_ps
#define nr_smaller_floats _mm256_min_ps
#define nr_unordered_floats(a, b) _mm256_cmp_ps(a, b, _CMP_UNORD_Q)
#define nr_any(m) (_mm256_movemask_ps((__m256)(m)) != 0)
#define nr_load_floats(p) _mm256_cvtps_pd(_mm_loadu_ps((const float *)(p)))
#define nr_select(m, yes, no) _mm256_blendv_pd(no, yes, (__m256d)(m))
#define nr_remainder(total, a, b) _mm256_fnmadd_pd(a, b, total)
#define nr_select_words(m, yes, no) ((__m256d)_mm256_blendv_ps((__m256)(no), (__m256)(yes), (__m256)(m)))
#define nr_chosen_bytes(m) ((size_t)4 * __builtin_popcount(_mm256_movemask_ps((__m256)(m))))

/* For each choice m of eight words, the order that puts those first: a hexadecimal digit a place. */
#define NR_CHOSEN_BELOW(m, i) __builtin_popcount((m) & ((1 << (i)) - 1))
#define NR_DIGIT(m, i) \
    (i##u << 4 * ((m) >> i & 1 ? NR_CHOSEN_BELOW(m, i) : NR_CHOSEN_BELOW(m, 8) + i - NR_CHOSEN_BELOW(m, i)))
#define NR_ORDER(m) \
    (NR_DIGIT(m, 1) | NR_DIGIT(m, 2) | NR_DIGIT(m, 3) | NR_DIGIT(m, 4) | NR_DIGIT(m, 5) | NR_DIGIT(m, 6) | NR_DIGIT(m, 7))
#define NR_ORDERS_4(m) NR_ORDER(m), NR_ORDER(m + 1), NR_ORDER(m + 2), NR_ORDER(m + 3)
#define NR_ORDERS_16(m) NR_ORDERS_4(m), NR_ORDERS_4(m + 4), NR_ORDERS_4(m + 8), NR_ORDERS_4(m + 12)
#define NR_ORDERS_64(m) NR_ORDERS_16(m), NR_ORDERS_16(m + 16), NR_ORDERS_16(m + 32), NR_ORDERS_16(m + 48)
NR_INLINE __m256d nr_chosen_first(__m256d m, __m256d x) {
    static const uint32_t orders[] = {NR_ORDERS_64(0), NR_ORDERS_64(64), NR_ORDERS_64(128), NR_ORDERS_64(192)};
    __m256i order = _mm256_set1_epi32(orders[(unsigned)_mm256_movemask_ps((__m256)m)]);
    order = _mm256_srlv_epi32(order, _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    return (__m256d)_mm256_permutevar8x32_ps((__m256)x, order);
}

/* The fused form has the same bits, and leaves the adders free for the sums that follow. */
#define nr_minus nr_minus
NR_INLINE __m256d nr_minus(__m256d a, __m256d b) {
    __m256d one = nr_splat(1);
    __asm__("" : "+x"(one));
    return _mm256_fmsub_pd(a, one, b);
}

#define nr_take_alternate nr_take_alternate
NR_INLINE void nr_take_alternate(void *out, const char *x) {
    __m256 pairs = _mm256_shuffle_ps(_mm256_loadu_ps((const float *)x),
                                     _mm256_loadu_ps((const float *)x + 8), 0x88);
    _mm256_storeu_pd((double *)out, _mm256_permute4x64_pd((__m256d)pairs, 0xd8));
}

#define nr_transpose nr_transpose
NR_INLINE void nr_transpose(char *out, ptrdiff_t pitch, const char *x, ptrdiff_t stride, int size) {
    __m256 columns[4];
    for (int i = 0; i < 4; i++) {
        const char *low = x + (size == 4 ? i : i + (i & 2)) * stride;
        columns[i] = _mm256_loadu2_m128((const float *)(low + 16 / size * stride),
                                        (const float *)low);
    }
    __m256d a = (__m256d)columns[0], b = (__m256d)columns[1];
    __m256d c = (__m256d)columns[2], d = (__m256d)columns[3];
    if (size == 4) {
        a = (__m256d)_mm256_unpacklo_ps(columns[0], columns[1]);
        b = (__m256d)_mm256_unpacklo_ps(columns[2], columns[3]);
        c = (__m256d)_mm256_unpackhi_ps(columns[0], columns[1]);
        d = (__m256d)_mm256_unpackhi_ps(columns[2], columns[3]);
    }
    char *more = out + (size == 4 ? 2 * pitch : 32);
    _mm256_storeu_pd((double *)out, _mm256_unpacklo_pd(a, b));
    _mm256_storeu_pd((double *)more, _mm256_unpacklo_pd(c, d));
    _mm256_storeu_pd((double *)(out + pitch), _mm256_unpackhi_pd(a, b));
    _mm256_storeu_pd((double *)(more + pitch), _mm256_unpackhi_pd(c, d));
}
