/* Removes escapes, which can occur anywhere in a line without being part of its text: terminal
 * control sequences (ECMA-48), the entities and closing tags of Open MPI's --xml, a web page's
 * no-break spaces, and the NUL bytes of a hole in a file. */
#pragma once

#include <stdint.h>

#include "util/string_buffer.h"
#include "util/string_view.h"

bool has_escapes(struct string_view line);

/* A quick test of many `lines` at once. If it returns false, none of them has escapes. */
bool may_have_escapes(struct string_view lines);

/* Returns `line` itself if it has no escapes, or else an unescaped copy in `scratch`. If it makes a
 * copy and `raw_offsets` is not NULL, `raw_offsets[i]` receives the offset in `line` of byte i. */
struct string_view unescape_line(struct string_view line, struct string_buffer *scratch,
                                 uint16_t *raw_offsets);
