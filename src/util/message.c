#include "util/message.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/arena.h"
#include "util/printable.h"

static pthread_mutex_t arena_lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena message_arena;

const char *vformat_message(const char *format, va_list arguments)
{
    char *string = xvasprintf(format, arguments);
    if (!is_printable_text(view_from_cstr(string))) {
        char *escaped = make_printable_copy(view_from_cstr(string));
        free(string);
        string = escaped;
    }
    pthread_mutex_lock(&arena_lock);
    const char *message = arena_copy_string(&message_arena, view_from_cstr(string));
    pthread_mutex_unlock(&arena_lock);
    free(string);
    return message;
}

const char *format_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = vformat_message(format, arguments);
    va_end(arguments);
    return message;
}

const char *join_messages(const char *first, const char *separator, const char *second)
{
    if (!first || !second)
        return first ? first : second;
    return format_message("%s%s%s", first, separator, second);
}

void release_messages(void)
{
    pthread_mutex_lock(&arena_lock);
    arena_release(&message_arena);
    pthread_mutex_unlock(&arena_lock);
}
