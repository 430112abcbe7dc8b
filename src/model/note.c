/* The descriptor table of notes. */
#include "model/note.h"

#include <stddef.h>

const struct note_info note_infos[NOTE_COUNT] = {
#define NOTE(flag, name, key, attributes) [flag##_INDEX] = {key, attributes},
#include "model/notes.def"
#undef NOTE
};
