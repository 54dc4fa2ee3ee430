/* x86-64 with AVX2 and FMA. */
#include <immintrin.h>

#include "avx_shuffles.h"
#include "orders.h"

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
