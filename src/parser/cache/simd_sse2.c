/* The scanner for any x86-64 CPU. scanner_impl.h specifies the vector operations. */
#include <emmintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARGET

typedef __m128i byte_vector;

TARGET static inline byte_vector vec_load(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

TARGET static inline void vec_store(void *bytes, byte_vector value)
{
    _mm_storeu_si128(bytes, value);
}

TARGET static inline byte_vector vec_splat(uint8_t byte)
{
    return _mm_set1_epi8((char)byte);
}

TARGET static inline byte_vector vec_sub(byte_vector a, byte_vector b)
{
    return _mm_sub_epi8(a, b);
}

TARGET static inline byte_vector vec_sub_saturate(byte_vector a, byte_vector b)
{
    return _mm_subs_epu8(a, b);
}

TARGET static inline byte_vector vec_min(byte_vector a, byte_vector b)
{
    return _mm_min_epu8(a, b);
}

TARGET static inline byte_vector vec_or(byte_vector a, byte_vector b)
{
    return _mm_or_si128(a, b);
}

TARGET static inline byte_vector vec_cmpeq(byte_vector a, byte_vector b)
{
    return _mm_cmpeq_epi8(a, b);
}

TARGET static inline bool vec_is_zero(byte_vector value)
{
    return _mm_movemask_epi8(vec_cmpeq(value, vec_splat(0))) == 0xffff;
}

TARGET static inline uint64_t vec_movemask(byte_vector mask)
{
    return (uint32_t)_mm_movemask_epi8(mask);
}

TARGET static inline byte_vector vec_hash_mix(byte_vector a, byte_vector b)
{
    return _mm_add_epi64(_mm_slli_epi64(a, 5), _mm_add_epi64(a, b));
}

#include "parser/cache/scanner_impl.h"

const struct scanner scanner_sse2 = SCANNER_INIT("sse2", NULL);
