/* Any x86-64. */
#include <emmintrin.h>

#define NR_WIDTH 2
#define nr_splat _mm_set1_pd
#define nr_sqrt _mm_sqrt_pd
#define nr_larger _mm_max_pd
#define nr_smaller _mm_min_pd
#define nr_unordered _mm_cmpunord_pd
#define nr_larger_floats _mm_max_ps
#define nr_smaller_floats _mm_min_ps
#define nr_unordered_floats _mm_cmpunord_ps
#define nr_any(m) (_mm_movemask_ps((__m128)(m)) != 0)
#define nr_load_floats(p) _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(p))))
