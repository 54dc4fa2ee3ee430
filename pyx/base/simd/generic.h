/* Every operation, in the compiler's own vectors. A target may have defined some already. */
#ifndef NR_WIDTH
#define NR_WIDTH 2
#endif

typedef double nr_vec __attribute__((vector_size(8 * NR_WIDTH)));
typedef float nr_floats __attribute__((vector_size(8 * NR_WIDTH)));
typedef int64_t nr_integers __attribute__((vector_size(8 * NR_WIDTH)));
typedef uint32_t nr_words __attribute__((vector_size(8 * NR_WIDTH)));
typedef uint64_t nr_unsigned __attribute__((vector_size(8 * NR_WIDTH)));
/* Signed, as a comparison's result is. Only then does gcc keep a condition in AVX-512's mask registers. */
typedef nr_integers nr_mask;

#define nr_prefetch(address) __builtin_prefetch(address)
/* Hides where a pointer came from, or the compiler precomputes and spills every row's address. */
NR_INLINE const char *nr_opaque(const char *p) { __asm__("" : "+r"(p)); return p; }
/* Promises that nothing else points into some memory, so that loops over it are vectorised. */
static __attribute__((malloc, noinline, unused)) void *nr_unshared(void *p) {
    __asm__ volatile("" : "+r"(p) : : "memory");
    return p;
}

NR_INLINE uint64_t nr_double_bits(double x) { uint64_t b; memcpy(&b, &x, 8); return b; }
NR_INLINE double nr_bits_double(uint64_t b) { double x; memcpy(&x, &b, 8); return x; }
NR_INLINE uint32_t nr_float_bits(float x) { uint32_t b; memcpy(&b, &x, 4); return b; }
NR_INLINE float nr_bits_float(uint32_t b) { float x; memcpy(&x, &b, 4); return x; }

NR_INLINE nr_mask nr_bits(nr_vec x) { return (nr_mask)x; }
NR_INLINE nr_vec nr_from_bits(nr_mask m) { return (nr_vec)m; }
NR_INLINE nr_mask nr_shift_down(nr_mask m, int places) { return (nr_mask)((nr_unsigned)m >> places); }
NR_INLINE nr_vec nr_load(const void *p) { nr_vec x; memcpy(&x, p, sizeof x); return x; }
NR_INLINE void nr_store(void *p, nr_vec x) { memcpy(p, &x, sizeof x); }
NR_INLINE void nr_store_integers(int32_t *p, nr_vec x) {
    typedef int32_t narrow __attribute__((vector_size(4 * NR_WIDTH)));
    narrow integers = __builtin_convertvector(x, narrow);
    memcpy(p, &integers, sizeof integers);
}
NR_INLINE nr_mask nr_less(nr_vec a, nr_vec b) { return (nr_mask)(a < b); }
NR_INLINE nr_mask nr_at_most(nr_vec a, nr_vec b) { return (nr_mask)(a <= b); }
NR_INLINE nr_mask nr_equal(nr_vec a, nr_vec b) { return (nr_mask)(a == b); }
NR_INLINE nr_mask nr_differ(nr_vec a, nr_vec b) { return (nr_mask)(a != b); }
NR_INLINE nr_vec nr_abs(nr_vec x) { return (nr_vec)((nr_mask)x & INT64_MAX); }
NR_INLINE nr_vec nr_keep(nr_mask m, nr_vec x) { return (nr_vec)(m & (nr_mask)x); }

/* The body of a function that computes each lane i of its result by an expression. */
#define NR_EACH_LANE(expression) \
    nr_vec result = {0}; \
    for (int i = 0; i < NR_WIDTH; i++) result[i] = (expression); \
    return result;

#ifndef nr_splat
NR_INLINE nr_vec nr_splat(double x) { NR_EACH_LANE(x) }
#endif
#ifndef nr_sqrt
NR_INLINE nr_vec nr_sqrt(nr_vec x) { NR_EACH_LANE(sqrt(x[i])) }
#endif
#ifndef nr_load_floats
NR_INLINE nr_vec nr_load_floats(const void *p) { NR_EACH_LANE(((const float *)p)[i]) }
#endif
#ifndef nr_any
NR_INLINE int nr_any(nr_mask m) {
    uint64_t found = 0;
    for (int i = 0; i < NR_WIDTH; i++) found |= m[i];
    return found != 0;
}
#endif

#define NR_BLEND(m, yes, no) (((nr_mask)(m) & (nr_mask)(yes)) | (~(nr_mask)(m) & (nr_mask)(no)))
#ifndef nr_select
/* A macro, since in a function gcc would rewrite the blend before it sees the comparison. */
#define nr_select(m, yes, no) ({ nr_mask nr_chosen = (m); (nr_vec)NR_BLEND(nr_chosen, yes, no); })
#endif
#ifndef nr_larger
#define NR_COMPARISONS(type, suffix) \
    NR_INLINE type nr_larger##suffix(type a, type b) { return (type)NR_BLEND(a > b, a, b); } \
    NR_INLINE type nr_smaller##suffix(type a, type b) { return (type)NR_BLEND(a < b, a, b); } \
    NR_INLINE type nr_unordered##suffix(type a, type b) { return (type)((a != a) | (b != b)); }
NR_COMPARISONS(nr_vec, )
NR_COMPARISONS(nr_floats, _floats)
#endif

/* A packed vector is full of doubles (packing 0), floats (1) or 64-bit integers (2). */
#define NR_PACKED(name, of_doubles, of_floats, of_integers) \
    NR_INLINE nr_vec nr_packed_##name(nr_vec p, nr_vec q, int packing) { \
        nr_floats a = (nr_floats)p, b = (nr_floats)q; \
        nr_integers i = (nr_integers)p, j = (nr_integers)q; \
        if (packing == 2) return (nr_vec)(of_integers); \
        return packing ? (nr_vec)(of_floats) : (nr_vec)(of_doubles); \
    }
NR_PACKED(larger, nr_larger(p, q), nr_larger_floats(a, b), nr_select((nr_mask)(i > j), p, q))
NR_PACKED(smaller, nr_smaller(p, q), nr_smaller_floats(a, b), nr_select((nr_mask)(i > j), q, p))
NR_PACKED(less, p < q, a < b, i < j)
NR_PACKED(at_most, p <= q, a <= b, i <= j)
NR_PACKED(either_nan, nr_unordered(p, q), nr_unordered_floats(a, b), i & j & 0)

/* These see any packed vector, and its conditions, as words of 32 bits. */
NR_INLINE nr_vec nr_count_words(nr_vec counts, nr_vec m) { return (nr_vec)((nr_words)counts - (nr_words)m); }
#ifndef nr_select_words
NR_INLINE nr_vec nr_select_words(nr_vec m, nr_vec yes, nr_vec no) { return (nr_vec)NR_BLEND(m, yes, no); }
#endif
#ifndef nr_chosen_bytes
NR_INLINE size_t nr_chosen_bytes(nr_vec m) {
    size_t bytes = 0;
    for (int i = 0; i < 2 * NR_WIDTH; i++) bytes += ((nr_words)m)[i] & 4;
    return bytes;
}
NR_INLINE nr_vec nr_chosen_first(nr_vec m, nr_vec x) {
    uint32_t words[2 * NR_WIDTH];
    size_t front = 0, back = nr_chosen_bytes(m) / 4;
    for (int i = 0; i < 2 * NR_WIDTH; i++) {
        size_t chosen = ((nr_words)m)[i] & 1;
        words[back + ((front - back) & -chosen)] = ((nr_words)x)[i];
        front += chosen, back += 1 - chosen;
    }
    return nr_load(words);
}
#endif

/* A condition from a byte for each lane: whether that is zero. */
NR_INLINE nr_mask nr_zero_bytes(const void *p) {
    static const uint8_t places[8][8] __attribute__((aligned(64))) = {
        {[0] = 255}, {[1] = 255}, {[2] = 255}, {[3] = 255}, {[4] = 255}, {[5] = 255}, {[6] = 255}, {[7] = 255}};
    int64_t bytes = 0;
    memcpy(&bytes, p, NR_WIDTH);
    return (nr_mask)((nr_bits(nr_load(places)) & bytes) == 0);
}

#ifndef nr_minus
NR_INLINE nr_vec nr_minus(nr_vec a, nr_vec b) { return a - b; }
#endif

/* total - a * b, where a * b is within a few ulp of the total. This is Dekker's way. Below 2**996
 * it is exact, and so has the bits of a fused multiply-add. */
#ifndef nr_remainder
NR_INLINE nr_vec nr_remainder(nr_vec total, nr_vec a, nr_vec b) {
    nr_vec a_big = a * 134217729.0, a_top = a_big - (a_big - a), a_rest = a - a_top;
    nr_vec b_big = b * 134217729.0, b_top = b_big - (b_big - b), b_rest = b - b_top;
    nr_vec product = a * b;
    nr_vec error = ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest;
    return (total - product) - error;
}
#endif

/* Every other one of sixteen values of size 4. */
#ifndef nr_take_alternate
NR_INLINE void nr_take_alternate(void *out, const char *x) {
    for (int i = 0; i < 8; i++) memcpy((char *)out + 4 * i, x + 8 * i, 4);
}
#endif

/* Eight columns, each 16 adjacent bytes, to rows of eight values of size 4 or 8. */
#ifndef nr_transpose
NR_INLINE void nr_transpose(char *out, ptrdiff_t pitch, const char *x, const ptrdiff_t *offsets,
                            int size) {
    for (int row = 0; row < 16 / size; row++)
        for (int column = 0; column < 8; column++)
            memcpy(out + row * pitch + column * size, x + offsets[column] + row * size, size);
}
#endif
