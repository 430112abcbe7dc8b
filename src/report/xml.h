/* Escaping for HTML and XML. */
#pragma once

#include <stdio.h>

/* Writes `text` so that it is safe as element content and in a quoted attribute. `text` must not
 * contain control characters. */
void xml_write_escaped(FILE *out, const char *text);
