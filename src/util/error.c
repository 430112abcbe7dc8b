#include "offlog/error.h"

#include <stdlib.h>

#include "util/message.h"

static struct error_handlers installed_handlers;

void set_error_handlers(struct error_handlers handlers)
{
    installed_handlers = handlers;
}

void report_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = vformat_message(format, arguments);
    va_end(arguments);
    if (installed_handlers.on_error)
        installed_handlers.on_error(message);
}

void die(const char *message)
{
    if (installed_handlers.on_fatal_error)
        installed_handlers.on_fatal_error(message);
    abort();
}
