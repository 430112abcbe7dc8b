/* The sections that the summary, explain, diff and gate reports share. */
#pragma once

#include "report/document.h"

/* Returns the inputs, runtimes, ranks and lines, as in "run.log: LLVM, 4 ranks, 812 lines". */
const char *format_summary_title(const struct summary *summary);

/* Writes one line for each filter that restricts `summary`. */
void write_filters(struct document *document, const struct summary *summary);

/* Writes format_summary_title() as a heading, and then the filters. */
void write_title_section(struct document *document, const struct summary *summary);

/* Writes why `summary` is incomplete, if it is. */
void write_input_error_section(struct document *document, const struct summary *summary);

/* Writes how to enable logging, if the log is complete and has no offload line and no failure. */
void write_logging_help_section(struct document *document, const struct summary *summary);

void write_note_section(struct document *document, const struct summary *summary);

/* Writes the heading, log location and explanation of `failure`. `heading_prefix` precedes
 * "FAILED". Unless `is_verbose`, only the first lines of the explanation are written. */
void write_failure(struct document *document, const struct summary *summary,
                   const struct failure *failure, const char *heading_prefix, bool is_verbose);

/* Writes each failure with the first lines of its explanation. */
void write_brief_failure_section(struct document *document, const struct summary *summary);

/* Writes each failure with its complete explanation. */
void write_verbose_failure_section(struct document *document, const struct summary *summary);

struct explanation;

/* Writes `explanation`, and releases it. Unless `is_verbose`, only its first lines are written. */
void write_explanation(struct document *document, struct explanation *explanation, bool is_verbose);

/* Writes `finding`. `*written_fixes` has one bit for each enum finding_id, so that a list of
 * findings shows each fix once. */
void write_finding(struct document *document, const struct summary *summary,
                   const struct finding *finding, unsigned *written_fixes);

void write_finding_section(struct document *document, const struct summary *summary);
