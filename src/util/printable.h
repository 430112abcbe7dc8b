/* Keeps control codes and invalid UTF-8 out of all output. Depends on a UTF-8 LC_CTYPE locale. */
#pragma once

#include "util/string_view.h"

/* Returns whether `text` consists of printable UTF-8 characters only. */
bool is_printable_text(struct string_view text);

/* Returns `text` with each byte that is not printable UTF-8 written as \xNN. The caller
 * frees the result. */
char *make_printable_copy(struct string_view text);
