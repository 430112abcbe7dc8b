/* Buffers the echoed text, and writes it once for each block. */
#include "parser/echo.h"

#include <stdint.h>

#include "io/run_log_writer.h"
#include "util/string_buffer.h"

void echo_text(struct echo *echo, struct string_view text)
{
    if (!echo->is_enabled)
        return;
    if (echo->strips_timestamps)
        run_log_skip_timestamp(&text);
    /* The pointers may be into different objects, so they are compared as integers. */
    if ((uintptr_t)text.start - (uintptr_t)echo->echoed_prefix.start <
        view_length(echo->echoed_prefix))
        text.start = echo->echoed_prefix.end < text.end ? echo->echoed_prefix.end : text.end;
    buffer_append(&echo->unflushed, text);
}

void echo_line(struct echo *echo, struct string_view line)
{
    echo_text(echo, line);
    echo_text(echo, view_from_cstr(echo->omits_newlines ? "" : "\n"));
}

void echo_flush(struct echo *echo)
{
    if (echo->stream) {
        flockfile(echo->stream);
        /* A write error is ignored: there is nowhere to report it, and the job must continue. */
        if (echo->unflushed.length > 0)
            fwrite(echo->unflushed.bytes, 1, echo->unflushed.length, echo->stream);
    }
    echo->unflushed.length = 0;
    if (echo->on_flush)
        echo->on_flush(echo->on_flush_context);
    if (echo->stream)
        funlockfile(echo->stream);
}

void echo_release(struct echo *echo)
{
    echo_flush(echo);
    buffer_release(&echo->unflushed);
}
