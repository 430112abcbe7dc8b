/* Builds explanations, and converts them to and from their stored form. */
#include "messages/explanation.h"

#include "util/message.h"

static const char stored_item_prefix[] = "- ";

void explanation_add_line(struct explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *VECTOR_APPEND(&explanation->lines) =
        (struct explanation_line){vformat_message(format, arguments), .is_list_item = false};
    va_end(arguments);
}

void explanation_add_list_item(struct explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *VECTOR_APPEND(&explanation->lines) =
        (struct explanation_line){vformat_message(format, arguments), .is_list_item = true};
    va_end(arguments);
}

const char *format_stored_explanation_line(struct explanation_line line)
{
    return line.is_list_item ? format_message("%s%s", stored_item_prefix, line.text) : line.text;
}

struct explanation parse_stored_explanation(struct stored_message stored)
{
    struct explanation explanation = {.fix = stored.fix};
    for (const char *start = stored.text, *end; (end = strchr(start, '\n')); start = end + 1) {
        struct string_view line = {start, end};
        if (view_skip_prefix(&line, stored_item_prefix))
            explanation_add_list_item(&explanation, "%.*s", (int)view_length(line), line.start);
        else
            explanation_add_line(&explanation, "%.*s", (int)view_length(line), line.start);
    }
    return explanation;
}

void explanation_release(struct explanation *explanation)
{
    VECTOR_RELEASE(&explanation->lines);
}
