/* The line output that all log formats share. */
#include "log_format.h"

#include <stdarg.h>
#include <stdio.h>

void write_line(const struct log_writer *writer, const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    line[length] = '\n';
    buffer_append(writer->output, (struct string_view){line, line + length + 1});
}
