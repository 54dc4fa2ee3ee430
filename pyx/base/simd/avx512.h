/* x86-64 with AVX-512 F, DQ, BW and VL. */
#include <immintrin.h>

#include "avx_shuffles.h"

#define NR_WIDTH 8
#define nr_splat _mm512_set1_pd
#define nr_sqrt _mm512_sqrt_pd
#define nr_larger _mm512_max_pd
#define nr_smaller _mm512_min_pd
#define nr_unordered(a, b) _mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q))
#define nr_larger_floats _mm512_max_ps
#define nr_smaller_floats _mm512_min_ps
#define nr_unordered_floats(a, b) _mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q))
#define nr_load_floats(p) _mm512_cvtps_pd(_mm256_loadu_ps((const float *)(p)))
#define nr_remainder(total, a, b) _mm512_fnmadd_pd(a, b, total)

#define NR_WORDS(m) _mm512_movepi32_mask((__m512i)(m))
#define nr_any(m) (NR_WORDS(m) != 0)
#define nr_chosen_bytes(m) ((size_t)4 * __builtin_popcount(NR_WORDS(m)))
NR_INLINE __m512d nr_chosen_first(__m512d m, __m512d x) {
    __mmask16 chosen = NR_WORDS(m), after = 0xffffu << __builtin_popcount(chosen);
    return (__m512d)_mm512_mask_expand_ps(_mm512_maskz_compress_ps(chosen, (__m512)x), after,
                                          _mm512_maskz_compress_ps(~chosen, (__m512)x));
}
