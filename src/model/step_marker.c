/* Matches the pattern of --step. */
#include "model/step_marker.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/regex.h"

struct step_marker {
    struct regex *regex;
    struct regex *unanchored_regex; /* without the leading ^, if that is the only one; or NULL */
};

struct step_marker *step_marker_new(const char *expression)
{
    struct regex *regex = regex_new("step", expression, 0);
    if (!regex)
        return NULL;
    struct step_marker *marker = xcalloc(1, sizeof *marker);
    marker->regex = regex;
    if (strrchr(expression, '^') == expression)
        marker->unanchored_regex = regex_new("step", expression + 1, 0);
    /* An error message must quote the option's value as the user gave it. */
    if (marker->unanchored_regex)
        marker->unanchored_regex->expression = expression;
    return marker;
}

void step_marker_free(struct step_marker *marker)
{
    if (!marker)
        return;
    regex_free(marker->regex);
    regex_free(marker->unanchored_regex);
    free(marker);
}

const char *step_marker_get_expression(const struct step_marker *marker)
{
    return marker->regex->expression;
}

bool step_marker_matches(const struct step_marker *marker, struct string_view text)
{
    return regex_matches(marker->regex, text);
}

bool step_marker_may_match_without_prefix(const struct step_marker *marker, struct string_view line)
{
    return marker->unanchored_regex ? regex_matches(marker->unanchored_regex, line)
                                    : strchr(marker->regex->expression, '^') != NULL;
}
