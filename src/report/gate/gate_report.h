/* Writes the result of a gate in each output format. Write errors are left on the stream. All
 * writers have one signature, for the format registry; only write_gate_document() reads
 * `options`. */
#pragma once

#include "offlog/gate.h"
#include "offlog/report.h"

/* Writes text or Markdown, as `options->renderer` selects. */
void write_gate_document(FILE *out, const struct gate_result *result,
                         const struct render_options *options);

void write_gate_json(FILE *out, const struct gate_result *result,
                     const struct render_options *options);

/* Writes workflow commands, which GitHub Actions shows as annotations. */
void write_gate_github(FILE *out, const struct gate_result *result,
                       const struct render_options *options);

/* Writes JUnit XML with one test case for each check. */
void write_gate_junit(FILE *out, const struct gate_result *result,
                      const struct render_options *options);

/* Writes a GitLab code quality report. */
void write_gate_gitlab(FILE *out, const struct gate_result *result,
                       const struct render_options *options);
