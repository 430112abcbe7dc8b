/* Splits physical lines into fragments at launchers' labels, and joins the fragments of each rank
 * and GitLab's continuation lines. */
#include "parser/line_reassembler.h"

#include "grammars/common/line_prefixes.h"
#include "parser/unescape.h"
#include "util/vector.h"

/* Each possible Hydra label costs a parse of the line, so the limit prevents quadratic time. */
enum { MAX_AMBIGUOUS_LABELS_PER_LINE = 64 };

/* The fragments so far of one logical line. */
struct partial_line {
    struct string_buffer text; /* starts with the label of the first fragment */
    uint64_t log_line;         /* of the first fragment */
    struct line_context context;
    uint64_t id; /* increases in order of creation */
    bool is_overlong;
};

void reassembler_init(struct line_reassembler *reassembler, struct dispatcher *dispatcher)
{
    *reassembler =
        (struct line_reassembler){.dispatcher = dispatcher, .splitter.dispatcher = dispatcher};
    hash_map_init(&reassembler->partial_lines, sizeof(struct partial_line));
}

/* A rank's stdout and stderr have different label styles, and so separate partial lines. */
static struct hash_key make_label_key(uint64_t rank, enum label_style style)
{
    return (struct hash_key){{rank, get_base_label_style(style)}};
}

static struct partial_line *find_partial_line(const struct line_reassembler *reassembler,
                                              const struct embedded_label *label)
{
    return hash_map_find(&reassembler->partial_lines, make_label_key(label->rank, label->style));
}

bool reassembler_has_partial_line(const struct line_reassembler *reassembler,
                                  const struct record *record)
{
    return hash_map_find(&reassembler->partial_lines,
                         make_label_key(record->event.rank, record->label_style));
}

/* Sets `record` and returns true if the cache has a record for `line` that needs no splitting. Most
 * lines that a launcher or a block boundary has broken also occur intact, and so are cached. */
static bool find_cached_record(struct line_reassembler *reassembler,
                               const struct logical_line *line, struct record *record)
{
    return !line->is_truncated && !has_escapes(line->text) &&
           template_cache_find(reassembler->cache, line->text, record) &&
           !(record->flags & ~RECORD_INTERLEAVED);
}

/* Dispatches `partial` as a complete logical line, and frees its text. */
static void dispatch_partial_line(struct line_reassembler *reassembler,
                                  struct partial_line *partial, bool is_truncated)
{
    struct string_view text = buffer_get_view(&partial->text);
    struct logical_line line = {text, text, partial->log_line, is_truncated, partial->context};
    struct parsed_line parsed;
    if (find_cached_record(reassembler, &line, &parsed.record)) {
        record_splitter_dispatch_record(&reassembler->splitter, &line, &parsed.record, text);
    } else {
        parse_line(text, logical_line_get_options(&line), &parsed);
        record_splitter_dispatch_line(&reassembler->splitter, line, &parsed);
    }
    buffer_release(&partial->text);
}

/* Appends `fragment`, the text after `label`, to `joined`. Only a line's first label is kept. */
static void append_fragment(const struct line_reassembler *reassembler,
                            struct string_buffer *joined, const struct embedded_label *label,
                            struct string_view fragment)
{
    if (joined->length == 0)
        buffer_append(joined, label->text);
    else if (is_open_mpi_label(label->style) && !reassembler->has_no_space_labels)
        view_skip_prefix(&fragment, " ");
    buffer_append(joined, fragment);
}

/* Parses the line that `label` would have if `fragment` were appended to it. The text is left in
 * `reassembler->candidate`. */
static void parse_candidate(struct line_reassembler *reassembler,
                            const struct embedded_label *label, struct string_view fragment,
                            struct parsed_line *parsed)
{
    const struct partial_line *partial = find_partial_line(reassembler, label);
    reassembler->candidate.length = 0;
    if (partial)
        buffer_append(&reassembler->candidate, buffer_get_view(&partial->text));
    append_fragment(reassembler, &reassembler->candidate, label, fragment);
    parse_line(buffer_get_view(&reassembler->candidate), LINE_REASSEMBLED, parsed);
}

/* Returns whether the line of `current_label`, extended to `end`, is one recognized record in which
 * `possible_label` is an array index: a captured number, or the end of the captured name. */
static bool is_array_index(struct line_reassembler *reassembler,
                           const struct embedded_label *current_label,
                           const struct embedded_label *possible_label, const char *end)
{
    struct parsed_line parsed;
    parse_candidate(reassembler, current_label, (struct string_view){current_label->text.end, end},
                    &parsed);
    if (parsed.record.type == RECORD_PROGRAM_OUTPUT || record_is_unrecognized(&parsed.record) ||
        parsed.second_record)
        return false;
    const char *bracket =
        buffer_get_view(&reassembler->candidate).end - (end - possible_label->text.start);
    const char *space = bracket + view_length(possible_label->text) - 1;
    return is_in_number_span(&parsed, bracket + 1) ||
           (parsed.name.end == space && space < parsed.body.end);
}

/* Returns whether `possible_label`, such as `[3] `, is Hydra's label and not an array index, from
 * the text on both sides. An unclear case counts as a label: a wrongly split record is reported as
 * unrecognized, but a wrongly joined one is lost silently. */
static bool is_hydra_label(struct line_reassembler *reassembler,
                           const struct embedded_label *current_label,
                           const struct embedded_label *possible_label, const char *line_end)
{
    struct string_view fragment = {possible_label->text.end, line_end};
    struct embedded_label next_label;
    bool is_last = !find_embedded_label(fragment, LABEL_HYDRA, &next_label);
    if (!is_last)
        fragment.end = next_label.text.start;
    if ((!is_last && view_is_empty(fragment)) ||
        is_array_index(reassembler, current_label, possible_label, fragment.end))
        return false;
    if (find_partial_line(reassembler, possible_label) ||
        dispatcher_has_rank(reassembler->dispatcher, possible_label->rank))
        return true;

    struct parsed_line parsed;
    parse_candidate(reassembler, possible_label, fragment, &parsed);
    if (parsed.record.type != RECORD_PROGRAM_OUTPUT)
        return true;
    /* If this is a label, it is of a new rank whose first line is program output. */
    bool follows_name = is_letter(possible_label->text.start[-1]) && !is_last;
    return !follows_name && dispatcher_has_rank(reassembler->dispatcher, current_label->rank);
}

/* Finds the first label between `current_label` and `line_end`. Adds the number of possible Hydra
 * labels that it examines to `*ambiguous_count`. */
static bool find_next_label(struct line_reassembler *reassembler,
                            const struct embedded_label *current_label, const char *line_end,
                            struct embedded_label *next_label, size_t *ambiguous_count)
{
    struct string_view remaining = {current_label->text.end, line_end};
    for (; find_embedded_label(remaining, current_label->style, next_label);
         remaining.start = next_label->text.end) {
        if (next_label->style != LABEL_HYDRA)
            return true;
        if (++*ambiguous_count > MAX_AMBIGUOUS_LABELS_PER_LINE)
            break;
        if (is_hydra_label(reassembler, current_label, next_label, line_end))
            return true;
    }
    return false;
}

/* Appends the text of `line` from `label` to `end` to the label's partial line, and returns
 * that. */
static struct partial_line *add_fragment(struct line_reassembler *reassembler,
                                         const struct embedded_label *label, const char *end,
                                         const struct logical_line *line)
{
    reassembler->has_no_space_labels |= (label->style & LABEL_NO_SPACE) != 0;
    struct partial_line *partial = find_partial_line(reassembler, label);
    if (!partial) {
        partial =
            hash_map_insert(&reassembler->partial_lines, make_label_key(label->rank, label->style));
        partial->log_line = line->log_line;
        partial->context = line->context;
        partial->id = reassembler->next_partial_line_id++;
    }
    if (partial->text.length > MAX_LINE_LENGTH) {
        if (!partial->is_overlong)
            dispatcher_count_overlong_line(reassembler->dispatcher, partial->log_line);
        partial->is_overlong = true;
        echo_text(reassembler->dispatcher->echo, buffer_get_view(&partial->text));
        partial->text.length = 0;
    }
    append_fragment(reassembler, &partial->text, label, (struct string_view){label->text.end, end});
    return partial;
}

/* Completes the partial line of `label` with the rest of `line`, and dispatches it. */
static void add_last_fragment(struct line_reassembler *reassembler,
                              const struct embedded_label *label, const struct logical_line *line)
{
    struct partial_line *partial = add_fragment(reassembler, label, line->text.end, line);
    dispatch_partial_line(reassembler, partial, line->is_truncated);
    hash_map_remove(&reassembler->partial_lines, partial);
}

/* Adds each fragment of `line`, from its first `label` on. The newline ends only the last one. */
static void split_at_labels(struct line_reassembler *reassembler, const struct logical_line *line,
                            struct embedded_label label)
{
    size_t ambiguous_count = 0;
    struct embedded_label next_label;
    while (find_next_label(reassembler, &label, line->text.end, &next_label, &ambiguous_count)) {
        add_fragment(reassembler, &label, next_label.text.start, line);
        label = next_label;
    }
    add_last_fragment(reassembler, &label, line);
}

/* Adds `line` as one fragment of a long line that srun has broken. */
static void add_slurm_fragment(struct line_reassembler *reassembler,
                               const struct logical_line *line, const struct parsed_line *parsed)
{
    struct embedded_label label = {
        {line->text.start, parsed->slurm_text}, parsed->record.event.rank, LABEL_SLURM};
    if (parsed->may_continue && !line->is_truncated)
        add_fragment(reassembler, &label, line->text.end - view_ends_with(line->text, "\r"), line);
    else
        add_last_fragment(reassembler, &label, line);
}

/* Returns `raw` with its escapes and the --prefix match removed. The text is valid until
 * `reassembler->unescaped` next changes. */
static struct logical_line prepare_line(struct line_reassembler *reassembler,
                                        struct string_view raw, uint64_t log_line,
                                        bool is_truncated)
{
    struct logical_line line = {unescape_line(raw, &reassembler->unescaped, NULL), raw, log_line,
                                is_truncated};
    line.context = consume_user_prefix(reassembler->dispatcher->prefix_matcher, &line.text);
    return line;
}

static bool continues_partial_line(struct line_reassembler *reassembler,
                                   const struct record *record)
{
    return record->label_style && reassembler_check_continuation(reassembler, record);
}

/* The part of reassembler_add_line() after any GitLab continuations have been appended to `raw`. */
static void process_line(struct line_reassembler *reassembler, struct string_view raw,
                         uint64_t log_line, bool is_truncated)
{
    struct record_splitter *splitter = &reassembler->splitter;
    struct logical_line line = prepare_line(reassembler, raw, log_line, is_truncated);
    struct parsed_line parsed;
    if (!record_splitter_has_incomplete_record(splitter) &&
        !learned_prefix_is_active(&splitter->learned_prefix, log_line) &&
        find_cached_record(reassembler, &line, &parsed.record) &&
        !continues_partial_line(reassembler, &parsed.record)) {
        record_splitter_dispatch_record(splitter, &line, &parsed.record, raw);
        return;
    }
    parse_line(line.text, (is_truncated ? LINE_TRUNCATED : 0) | LINE_CONTINUATIONS_JOINED, &parsed);
    if (may_complete_record(&parsed.record) && !parsed.second_record &&
        record_splitter_has_incomplete_record(splitter) &&
        record_splitter_complete_record(splitter, &line))
        return;

    enum label_style style = parsed.record.label_style;
    bool is_fragmented =
        continues_partial_line(reassembler, &parsed.record) ||
        (style != LABEL_NONE && (parsed.has_embedded_label || parsed.may_continue));
    if (is_fragmented)
        logical_line_inherit_context(&line, &parsed);
    struct embedded_label label;
    if (is_fragmented && style == LABEL_SLURM)
        add_slurm_fragment(reassembler, &line, &parsed);
    else if (is_fragmented && find_embedded_label(line.text, style, &label))
        split_at_labels(reassembler, &line, label);
    else
        record_splitter_dispatch_line(splitter, line, &parsed);
}

void reassembler_add_line_with_leading_text(struct line_reassembler *reassembler,
                                            struct record *record, struct string_view raw)
{
    struct logical_line line = prepare_line(reassembler, raw, record->event.log_line, false);
    line.context = get_line_context(record);
    record_splitter_dispatch_with_leading_text(&reassembler->splitter, &line, record);
}

void reassembler_flush_gitlab_line(struct line_reassembler *reassembler, bool is_truncated)
{
    struct string_view line = buffer_get_view(&reassembler->gitlab_line.text);
    reassembler->gitlab_line.text.length = 0;
    if (!view_is_empty(line))
        process_line(reassembler, line, reassembler->gitlab_line.log_line, is_truncated);
}

void reassembler_add_line(struct line_reassembler *reassembler, struct string_view raw,
                          uint64_t log_line, bool is_truncated)
{
    struct string_buffer *buffered = &reassembler->gitlab_line.text;
    struct string_view text = raw;
    enum gitlab_line_kind kind = consume_gitlab_prefix(&text);
    if (kind == GITLAB_CONTINUATION && buffered->length > 0 && buffered->length < MAX_LINE_LENGTH) {
        buffered->length -= view_ends_with(buffer_get_view(buffered), "\r");
        buffer_append(buffered, text);
    } else {
        reassembler_flush_gitlab_line(reassembler, false);
        if (kind == NOT_GITLAB) {
            process_line(reassembler, raw, log_line, is_truncated);
            return;
        }
        buffer_append(buffered, raw);
        reassembler->gitlab_line.log_line = log_line;
    }
    if (is_truncated)
        reassembler_flush_gitlab_line(reassembler, true);
}

void reassembler_visit_buffered_lines(const struct line_reassembler *reassembler,
                                      void (*visit)(void *context, struct string_view line),
                                      void *context)
{
    HASH_MAP_FOR_EACH (struct partial_line, partial, &reassembler->partial_lines)
        visit(context, buffer_get_view(&partial->text));
    visit(context, buffer_get_view(&reassembler->gitlab_line.text));
}

static int compare_partial_line_ids(const void *left, const void *right)
{
    const struct partial_line *a = left;
    const struct partial_line *b = right;
    return compare_u64(a->id, b->id);
}

/* Dispatches every partial line as truncated, in order of creation. */
static void flush_partial_lines(struct line_reassembler *reassembler)
{
    VECTOR(struct partial_line) sorted = {0};
    HASH_MAP_FOR_EACH (struct partial_line, partial, &reassembler->partial_lines)
        *VECTOR_APPEND(&sorted) = *partial;
    VECTOR_SORT(&sorted, compare_partial_line_ids);
    for (size_t i = 0; i < sorted.count; i++)
        dispatch_partial_line(reassembler, &sorted.items[i], true);
    VECTOR_RELEASE(&sorted);
}

void reassembler_finish(struct line_reassembler *reassembler)
{
    reassembler_flush_gitlab_line(reassembler, false);
    flush_partial_lines(reassembler);
    record_splitter_release(&reassembler->splitter);
    hash_map_release(&reassembler->partial_lines);
    buffer_release(&reassembler->unescaped);
    buffer_release(&reassembler->candidate);
    buffer_release(&reassembler->gitlab_line.text);
}
