/* Numbers as reports show them. UNKNOWN is "-". */
#pragma once

#include <stdint.h>

/* A short string by value, so that `format_count(n).text` can be an argument of printf. */
struct number_string {
    char text[32];
};

struct number_string format_count(uint64_t count);          /* 12,345 */
struct number_string format_bytes(uint64_t bytes);          /* 1.5 GiB */
struct number_string format_duration(uint64_t nanoseconds); /* 12.5 ms */
