/* The text that explains a failure, most important line first. A zeroed explanation is empty. */
#pragma once

#include <stdbool.h>

#include "model/occurrence.h"
#include "util/vector.h"

struct explanation_line {
    const char *text;
    bool is_list_item;
};

struct explanation {
    VECTOR(struct explanation_line) lines;
    const char *fix; /* or NULL */
};

/* Appends a paragraph, formatted like printf. */
void explanation_add_line(struct explanation *explanation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends a list item, formatted like printf. */
void explanation_add_list_item(struct explanation *explanation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns `line` as JSON stores it: a list item starts with "- ". */
const char *format_stored_explanation_line(struct explanation_line line);

/* Rebuilds an explanation from `stored.text`: results of format_stored_explanation_line(), each
 * followed by a newline. */
struct explanation parse_stored_explanation(struct stored_message stored);

void explanation_release(struct explanation *explanation);
