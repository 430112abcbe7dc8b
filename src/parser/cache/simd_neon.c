/* The scanner for any 64-bit Arm CPU. scanner_impl.h specifies the vector operations. */
#include <arm_neon.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARGET

typedef uint8x16_t byte_vector;

TARGET static inline byte_vector vec_load(const void *bytes)
{
    return vld1q_u8(bytes);
}

TARGET static inline void vec_store(void *bytes, byte_vector value)
{
    vst1q_u8(bytes, value);
}

TARGET static inline byte_vector vec_splat(uint8_t byte)
{
    return vdupq_n_u8(byte);
}

TARGET static inline byte_vector vec_sub(byte_vector a, byte_vector b)
{
    return vsubq_u8(a, b);
}

TARGET static inline byte_vector vec_sub_saturate(byte_vector a, byte_vector b)
{
    return vqsubq_u8(a, b);
}

TARGET static inline byte_vector vec_min(byte_vector a, byte_vector b)
{
    return vminq_u8(a, b);
}

TARGET static inline byte_vector vec_or(byte_vector a, byte_vector b)
{
    return vorrq_u8(a, b);
}

TARGET static inline byte_vector vec_cmpeq(byte_vector a, byte_vector b)
{
    return vceqq_u8(a, b);
}

TARGET static inline bool vec_is_zero(byte_vector value)
{
    return vmaxvq_u32(vreinterpretq_u32_u8(value)) == 0;
}

TARGET static inline uint64_t vec_movemask(byte_vector mask)
{
    /* NEON has no movemask, so each byte is masked to its own bit, and each half is summed. */
    byte_vector bits =
        vandq_u8(mask, vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201))));
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

TARGET static inline byte_vector vec_hash_mix(byte_vector a, byte_vector b)
{
    return vmlaq_u8(b, a, vec_splat(33));
}

#include "parser/cache/scanner_impl.h"

const struct scanner scanner_neon = SCANNER_INIT("neon", NULL);
