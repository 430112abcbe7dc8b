/* The scanner for x86-64 CPUs with AVX2. scanner_impl.h specifies the vector operations. */
#include <immintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

typedef __m256i byte_vector;

TARGET static inline byte_vector vec_load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

TARGET static inline void vec_store(void *bytes, byte_vector value)
{
    _mm256_storeu_si256(bytes, value);
}

TARGET static inline byte_vector vec_splat(uint8_t byte)
{
    return _mm256_set1_epi8((char)byte);
}

TARGET static inline byte_vector vec_sub(byte_vector a, byte_vector b)
{
    return _mm256_sub_epi8(a, b);
}

TARGET static inline byte_vector vec_sub_saturate(byte_vector a, byte_vector b)
{
    return _mm256_subs_epu8(a, b);
}

TARGET static inline byte_vector vec_min(byte_vector a, byte_vector b)
{
    return _mm256_min_epu8(a, b);
}

TARGET static inline byte_vector vec_or(byte_vector a, byte_vector b)
{
    return _mm256_or_si256(a, b);
}

TARGET static inline byte_vector vec_cmpeq(byte_vector a, byte_vector b)
{
    return _mm256_cmpeq_epi8(a, b);
}

TARGET static inline bool vec_is_zero(byte_vector value)
{
    return _mm256_testz_si256(value, value);
}

TARGET static inline uint64_t vec_movemask(byte_vector mask)
{
    return (uint32_t)_mm256_movemask_epi8(mask);
}

TARGET static inline byte_vector vec_hash_mix(byte_vector a, byte_vector b)
{
    return _mm256_add_epi64(_mm256_slli_epi64(a, 5), _mm256_add_epi64(a, b));
}

#include "parser/cache/scanner_impl.h"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
}

const struct scanner scanner_avx2 = SCANNER_INIT("avx2", is_supported);
