/* Moves that AVX2 and AVX-512 share. They do not depend on the width. */
#define nr_take_alternate nr_take_alternate
NR_INLINE void nr_take_alternate(void *out, const char *x) {
    __m256 pairs = _mm256_shuffle_ps(_mm256_loadu_ps((const float *)x),
                                     _mm256_loadu_ps((const float *)x + 8), 0x88);
    _mm256_storeu_pd((double *)out, _mm256_permute4x64_pd((__m256d)pairs, 0xd8));
}

#define nr_transpose nr_transpose
NR_INLINE void nr_transpose(char *out, ptrdiff_t pitch, const char *x, const ptrdiff_t *offsets,
                            int size) {
    __m256 columns[4];
    for (int i = 0; i < 4; i++) {
        int low = size == 4 ? i : i + (i & 2);
        columns[i] = _mm256_insertf128_ps(
            _mm256_castps128_ps256(_mm_loadu_ps((const float *)(x + offsets[low]))),
            _mm_loadu_ps((const float *)(x + offsets[low + 16 / size])), 1);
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
