/* Interning: equal contents give the same pointer, which lasts as long as the process. Any thread
 * may call these. Exceeding MAX_INTERNED_BYTES calls die(). */
#pragma once

#include "util/string_view.h"

enum { MAX_INTERNED_BYTES = 512 * 1024 * 1024 };

/* Returns `text` as printable UTF-8 (see make_printable_copy()), or NULL if it is empty. All text
 * from a log passes through here before it reaches a report. */
const char *intern_name(struct string_view text);

/* Returns a copy of `size` bytes, followed by a NUL. A struct must have no padding. */
const void *intern_bytes(const void *bytes, size_t size);
