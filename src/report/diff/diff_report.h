/* Writes a diff in each output format. Write errors are left on the stream. Both writers have one
 * signature, for the format registry; only write_diff_document() reads `options`. */
#pragma once

#include "offlog/diff.h"
#include "offlog/report.h"

/* Writes text or Markdown, as `options->renderer` selects. */
void write_diff_document(FILE *out, const struct diff *diff, const struct render_options *options);

void write_diff_json(FILE *out, const struct diff *diff, const struct render_options *options);
