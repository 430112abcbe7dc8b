#include "util/csv.h"

void csv_append_field(struct string_buffer *buffer, const char *text)
{
    if (!text || !*text)
        return;
    char first = text[strspn(text, " ")];
    buffer_append(buffer, view_from_cstr(first && strchr("=+-@", first) ? "\"'" : "\""));
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(buffer, (struct string_view){text, quote});
        buffer_append(buffer, view_from_cstr("\"\""));
    }
    buffer_append(buffer, view_from_cstr(text));
    buffer_append(buffer, view_from_cstr("\""));
}
