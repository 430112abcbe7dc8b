/* The elements that only the HTML renderer has. */
#pragma once

#include <stdio.h>

#include "offlog/summary.h"

/* Writes the first `row_count` rows of `summary->call_tree` as nested, collapsible elements. */
void html_write_call_tree(FILE *out, const struct summary *summary, size_t row_count);
