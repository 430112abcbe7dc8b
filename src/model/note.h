/* Notes: facts about a log that affect how to read its totals. model/notes.def lists them. */
#pragma once

#include <assert.h>
#include <limits.h>

/* The row of each note in note_infos. */
enum note_index {
#define NOTE(flag, name, key, attributes) flag##_INDEX,
#include "model/notes.def"
#undef NOTE
    NOTE_COUNT,
};

/* A set of notes is an unsigned with one bit for each. */
enum note_flag {
#define NOTE(flag, name, key, attributes) flag = 1 << flag##_INDEX,
#include "model/notes.def"
#undef NOTE
};
static_assert(NOTE_COUNT < sizeof(int) * CHAR_BIT, "each enum note_flag is a positive int");

/* What a note's message ends with. */
enum note_attribute {
    NOTE_SHOWS_FIRST_LINE = 1 << 0,     /* the location and text in summary.note_lines */
    NOTE_SHOWS_FIRST_PATH = 1 << 1,     /* the text in summary.note_lines, which is a path */
    NOTE_SHOWS_OVERLONG_COUNT = 1 << 2, /* summary.overlong_line_count */
};

struct note_info {
    const char *key;     /* in JSON, or NULL for a flag that only the parser reads */
    unsigned attributes; /* a set of enum note_attribute */
};

/* Indexed by enum note_index. */
extern const struct note_info note_infos[NOTE_COUNT];

/* Returns the enum note_index of `note`, which must be a single flag. */
static inline unsigned get_note_index(enum note_flag note)
{
    return (unsigned)__builtin_ctz(note);
}
