/* The text of a summary's notes: what a reader should know before relying on its totals. */
#pragma once

#include "offlog/summary.h"

/* The key of the note that summary.unrecognized implies. It has no enum note_flag. */
#define UNRECOGNIZED_LINES_NOTE_KEY "unrecognized-lines"

struct note {
    const char *key;
    const char *message;
    struct log_reference first_line; /* the line that caused the note; `text` may be NULL */
};

struct note_list {
    struct note items[NOTE_COUNT + 1];
    size_t count;
};

/* Returns the notes of `summary` in the order of model/notes.def, then the unrecognized lines. */
struct note_list collect_notes(const struct summary *summary);
