/* Strings for reports and diagnostics. They are allocated from one arena until
 * release_messages(), so callers never free them. Any thread may call these.
 *
 * Equal strings are not shared: compare them with strcmp(). Code that formats a string for each
 * event or screen refresh must use a struct string_buffer instead. */
#pragma once

#include <stdarg.h>

/* Formats like printf. A byte that is not printable UTF-8 is written as \xNN. */
const char *format_message(const char *format, ...)
    __attribute__((format(printf, 1, 2), returns_nonnull));

/* format_message() with a va_list. */
const char *vformat_message(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Returns `first`, `separator` and `second` concatenated. If `first` or `second` is NULL, returns
 * the other. */
const char *join_messages(const char *first, const char *separator, const char *second);

/* Frees every message. It is for a process that runs many commands, such as a fuzzer. */
void release_messages(void);
