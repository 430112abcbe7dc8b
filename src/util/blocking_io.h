/* Writes that lose nothing on a descriptor with O_NONBLOCK, which any process that shares the open
 * file description can set at any time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Writes `length` bytes, waiting while `descriptor` is full. Returns false and sets errno on any
 * other error. Async-signal-safe. */
bool write_all(int descriptor, const char *bytes, size_t length);
