/* Line prefixes: the rank labels, timestamps and markers that launchers, CI systems and pastes put
 * before a program's lines. */
#pragma once

#include "pattern/pattern.h"

/* Matches one prefix at parser->remaining, and stores its rank, label style or timestamp. */
bool match_line_prefix(struct parser *parser);

/* Splits `text`, a timestamp in any supported format, into whole seconds and their fraction. */
struct timestamp_text split_timestamp(struct string_view text);

/* Returns the seconds since 1970, or since midnight if `seconds` has no date, or UNKNOWN. Any time
 * zone is ignored. */
uint64_t parse_timestamp_seconds(const char *seconds);

/* Returns whether `text` has exactly the length at which srun breaks a line without any marker. */
bool is_full_slurm_line(struct string_view text);

/* GitLab marks a line that continues the previous line, but does not mark the previous line. */
enum gitlab_line_kind { NOT_GITLAB, GITLAB_START, GITLAB_CONTINUATION };

/* Advances `line` past a GitLab prefix, if it has one, and returns the kind of line. */
enum gitlab_line_kind consume_gitlab_prefix(struct string_view *line);

/* A rank label in the middle of a line; see is_chunk_label(). */
struct embedded_label {
    struct string_view text; /* without the space that Open MPI 5 adds */
    uint64_t rank;           /* or UNKNOWN */
    enum label_style style;
};

/* Finds the first label in `text` of the launcher that wrote a label of `style`. For Hydra, the
 * match may be a false positive, such as an array index. */
bool find_embedded_label(struct string_view text, enum label_style style,
                         struct embedded_label *label);
