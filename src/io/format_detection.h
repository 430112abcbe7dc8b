/* Detects file formats from their first bytes, so that it also works for pipes. */
#pragma once

#include "io/codecs.h"
#include "util/string_view.h"

struct file_format {
    const char *magic;
    const char *unsupported_reason; /* the error message, or NULL if `codec` is set */
    const struct codec *codec;      /* or NULL if the format is unsupported */
    char ignored_bits;              /* of the first byte of `magic` */
};

/* Returns the format whose magic bytes start `head`, or NULL if there is none, as for plain
 * text. */
const struct file_format *detect_format(struct string_view head);

/* Returns whether more bytes after `head` could change detect_format() or is_summary_start(). */
bool needs_more_bytes_to_detect(struct string_view head);

/* Returns whether `head` is the start of a saved summary. */
bool is_summary_start(struct string_view head);

/* Returns whether `head`, the start of a file of no known format, is not text. */
bool is_binary_data(struct string_view head);
