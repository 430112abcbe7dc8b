/* Copies lines without their --prefix match, and maps the records back to the original lines. */
#include "parser/prefix_stripper.h"

#include <stdlib.h>

#include "parser/unescape.h"
#include "parser/user_prefix.h"
#include "util/alloc.h"

/* What the copy of a line lacks. */
struct stripped_line {
    struct line_context context;
    uint32_t line_offset; /* of the original line in its block */
    bool has_escapes;     /* the copy is empty: the reassembler must unescape the line first */
};

struct prefix_stripper {
    struct prefix_matcher *matcher;
    VECTOR(struct stripped_line) lines;
    char stripped_text[SOURCE_BLOCK_SIZE + SCAN_STRIDE];
};

struct prefix_stripper *prefix_stripper_new(const struct user_prefix *prefix)
{
    if (!prefix)
        return NULL;
    struct prefix_stripper *stripper = xcalloc(1, sizeof *stripper);
    stripper->matcher = prefix_matcher_new(prefix);
    return stripper;
}

void prefix_stripper_free(struct prefix_stripper *stripper)
{
    if (!stripper)
        return;
    prefix_matcher_free(stripper->matcher);
    VECTOR_RELEASE(&stripper->lines);
    free(stripper);
}

/* Copies the lines in `remaining`, which is in `block`, without their prefixes. Fills
 * `stripper->lines`, and returns the copies. */
static struct string_view copy_lines(struct prefix_stripper *stripper, const char *block,
                                     struct string_view remaining)
{
    bool should_check_escapes = may_have_escapes(remaining);
    char *end = stripper->stripped_text;
    stripper->lines.count = 0;
    while (!view_is_empty(remaining)) {
        struct string_view line = {remaining.start, rawmemchr(remaining.start, '\n')};
        remaining.start = line.end + 1;
        if (stripper->lines.count == stripper->lines.capacity) /* saves a call for each line */
            VECTOR_RESERVE(&stripper->lines, stripper->lines.count + 1);
        struct stripped_line *stripped = &stripper->lines.items[stripper->lines.count++];
        *stripped = (struct stripped_line){NO_LINE_CONTEXT, (uint32_t)(line.start - block),
                                           should_check_escapes && has_escapes(line)};
        if (stripped->has_escapes)
            line.start = line.end;
        else
            stripped->context = consume_user_prefix(stripper->matcher, &line);
        end = mempcpy(end, line.start, view_length(line) + 1);
    }
    return (struct string_view){stripper->stripped_text, end};
}

uint64_t prefix_stripper_scan(struct prefix_stripper *stripper, struct template_cache *cache,
                              const char *block, struct string_view lines,
                              struct record_list *records)
{
    size_t first_index = records->count;
    struct string_view stripped_text = copy_lines(stripper, block, lines);
    uint64_t line_count = template_cache_scan(cache, stripped_text.start, stripped_text, records);
    for (size_t i = 0; i < line_count; i++) {
        struct record *record = &records->items[first_index + i];
        const struct stripped_line *stripped = &stripper->lines.items[i];
        if (stripped->has_escapes || record->flags & RECORD_CONTINUABLE)
            record->type = RECORD_FRAGMENTED;
        apply_line_context(record, stripped->context);
        record->line_offset = stripped->line_offset;
    }
    return line_count;
}
