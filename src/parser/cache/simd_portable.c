/* The reference scanner, in plain C with one-byte vectors. scanner_impl.h specifies their
 * operations. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARGET

typedef uint8_t byte_vector;

TARGET static inline byte_vector vec_load(const void *bytes)
{
    return *(const uint8_t *)bytes;
}

TARGET static inline void vec_store(void *bytes, byte_vector value)
{
    *(uint8_t *)bytes = value;
}

TARGET static inline byte_vector vec_splat(uint8_t byte)
{
    return byte;
}

TARGET static inline byte_vector vec_sub(byte_vector a, byte_vector b)
{
    return (byte_vector)(a - b);
}

TARGET static inline byte_vector vec_sub_saturate(byte_vector a, byte_vector b)
{
    return a > b ? (byte_vector)(a - b) : 0;
}

TARGET static inline byte_vector vec_min(byte_vector a, byte_vector b)
{
    return a < b ? a : b;
}

TARGET static inline byte_vector vec_or(byte_vector a, byte_vector b)
{
    return a | b;
}

TARGET static inline byte_vector vec_cmpeq(byte_vector a, byte_vector b)
{
    return a == b ? 0xff : 0;
}

TARGET static inline bool vec_is_zero(byte_vector value)
{
    return value == 0;
}

TARGET static inline uint64_t vec_movemask(byte_vector mask)
{
    return mask & 1U;
}

TARGET static inline byte_vector vec_hash_mix(byte_vector a, byte_vector b)
{
    return (byte_vector)(33 * a + b);
}

#include "parser/cache/scanner_impl.h"

const struct scanner scanner_portable = SCANNER_INIT("portable", NULL);
