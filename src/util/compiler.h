/* Optimization hints for GCC and Clang. */
#pragma once

/* For the slow path of a function that runs for every record. If it were inlined, the fast path
 * would have to save and restore its registers too. */
#define NOINLINE __attribute__((noinline))

/* For code that seldom runs in a time-step loop, so that the fast path has no taken branches. */
#define COLD __attribute__((cold, noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For a function that is fast only once its constant arguments have been folded into it. */
#define ALWAYS_INLINE __attribute__((always_inline))

enum { CACHE_LINE = 64 };
