/* CSV fields, as in RFC 4180. */
#pragma once

#include "util/string_buffer.h"

/* Appends `text` as a quoted field, or nothing if it is NULL or empty. A field that a spreadsheet
 * would evaluate as a formula gets a leading apostrophe. */
void csv_append_field(struct string_buffer *buffer, const char *text);
