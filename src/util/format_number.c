#include "util/format_number.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/alloc.h"
#include "util/checked_math.h"

struct number_string format_count(uint64_t count)
{
    if (count == UNKNOWN)
        return (struct number_string){"-"};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct number_string result = {{0}};
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct number_string format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct number_string result = {"-"};
    if (bytes < 1024) {
        snprintf(result.text, sizeof result.text, "%" PRIu64 " B", bytes);
    } else if (bytes != UNKNOWN) {
        double size = (double)bytes / 1024;
        size_t unit = 0;
        for (; size >= 1023.95 && unit + 1 < COUNT_OF(units); unit++) /* never 1024.0 */
            size /= 1024;
        snprintf(result.text, sizeof result.text, "%.1f %s", size, units[unit]);
    }
    return result;
}

struct number_string format_duration(uint64_t nanoseconds)
{
    struct number_string result = {"-"};
    double microseconds = (double)nanoseconds / 1e3;
    if (microseconds < 999.5)
        snprintf(result.text, sizeof result.text, "%.0f us", microseconds);
    else if (microseconds < 999950)
        snprintf(result.text, sizeof result.text, "%.1f ms", microseconds / 1e3);
    else if (nanoseconds != UNKNOWN)
        snprintf(result.text, sizeof result.text, "%.2f s", microseconds / 1e6);
    return result;
}
