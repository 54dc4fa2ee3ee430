/* Any 64-bit Arm. Its own maximum and minimum treat NaN and -0 in another way, and are not used. */
#include <arm_neon.h>

#include "orders.h"

#define NR_WIDTH 2
#define nr_splat vdupq_n_f64
#define nr_sqrt(x) vsqrtq_f64((float64x2_t)(x))
#define nr_any(m) (vmaxvq_u32((uint32x4_t)(m)) != 0)
#define nr_load_floats(p) vcvt_f64_f32(vld1_f32((const float *)(p)))
#define nr_remainder(total, a, b) vfmsq_f64(total, a, b)

#define NR_WORDS(m) vaddvq_u32((uint32x4_t)(m) & (uint32x4_t){1, 2, 4, 8})
#define nr_chosen_bytes(m) ((size_t)vaddvq_u32((uint32x4_t)(m) & 4))
NR_INLINE float64x2_t nr_chosen_first(float64x2_t m, float64x2_t x) {
    static const uint32_t orders[] = {NR_ORDERS_16(0)};
    uint32x4_t words = vdupq_n_u32(orders[NR_WORDS(m)]) >> (uint32x4_t){0, 4, 8, 12} & 15;
    return (float64x2_t)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(words * 0x04040404 + 0x03020100));
}
