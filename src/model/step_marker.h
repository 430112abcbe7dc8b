/* The pattern of --step, which matches a kernel or a line of program output that occurs once in
 * each time step. Only one thread at a time may use a marker. */
#pragma once

#include "util/string_view.h"

struct step_marker;

/* If `expression` is invalid, reports an error and returns NULL. It must outlive the marker. */
struct step_marker *step_marker_new(const char *expression);

/* `marker` may be NULL. */
void step_marker_free(struct step_marker *marker);

const char *step_marker_get_expression(const struct step_marker *marker);

/* Returns whether `text`, a line or the name of a kernel, matches. */
bool step_marker_matches(const struct step_marker *marker, struct string_view text);

/* For a `line` that does not match: returns false if it cannot match without its rank labels and
 * timestamps either, so that the caller need not strip them. */
bool step_marker_may_match_without_prefix(const struct step_marker *marker,
                                          struct string_view line);
