#include "grammars/common/line_prefixes.h"

#include "grammars/common/timestamps.h"
#include "util/parse_number.h"

enum { MAX_TAG_LENGTH = 300, LABEL_STEP_BUDGET = 4096, SLURM_LINE_LENGTH = 1024 };

static const char *const marker_prefixes[] = {
    ">...",         /* a Markdown quote */
    "\\#\\#[~]...", /* GitHub Actions */
    "[?*] ...",     /* a Jenkins branch */
    NULL,
};

static const char *const line_labels[] = {
    "{rank}: ...",       /* srun -l, Flux, jsrun */
    "[rank{rank}]: ...", /* torchrun */
    "?~ {rank}: ...",    /* PALS: the host comes first */
    NULL,
};

static const char *const open_mpi_tags[] = {
    "[#,{rank}]{?[~:~]}<...", "[~\\@#,{rank}]<...", "[{rank}]<...", "<...", NULL,
};

/* Open MPI 5 adds attributes such as `jobid` around the rank. */
static bool match_xml_attributes(struct parser *parser)
{
    const char *line_end = parser->remaining.end;
    const char *tag_end =
        view_starts_with(parser->remaining, " ") ? view_find(parser->remaining, ">") : NULL;
    if (!tag_end)
        return false;
    parser->remaining.end = tag_end + 1;
    bool matched = match_pattern(parser, "* rank=\"{rank}\"*>");
    parser->remaining.end = line_end;
    return matched;
}

static bool match_open_mpi_stream(struct parser *parser)
{
    bool is_stderr = match_pattern(parser, "stderr...") || match_pattern(parser, "stddiag...");
    if (!is_stderr && !match_pattern(parser, "stdout..."))
        return false;
    bool is_xml = match_xml_attributes(parser);
    if (!is_xml && !match_pattern(parser, ">:..."))
        return false;
    parser->record.label_style = is_stderr ? LABEL_OPEN_MPI_STDERR : LABEL_OPEN_MPI_STDOUT;
    if (is_xml || (!view_is_empty(parser->remaining) && *parser->remaining.start != ' '))
        parser->record.label_style |= LABEL_NO_SPACE;
    return true;
}

static bool match_open_mpi_label(struct parser *parser)
{
    if (!memchr(parser->remaining.start, '<', view_length(parser->remaining)))
        return false;
    struct parser checkpoint = *parser;
    match_open_mpi_timestamp(parser);
    if (match_any_pattern(parser, open_mpi_tags) && match_open_mpi_stream(parser))
        return true;
    *parser = checkpoint;
    return false;
}

static bool match_hydra_label(struct parser *parser)
{
    if (!match_pattern(parser, "[{rank}] ..."))
        return false;
    parser->record.label_style = LABEL_HYDRA;
    return true;
}

/* Returns the record.outer_label for the `P1 ` before the label of a Slurm heterogeneous job, or 0.
 * Its digits get no span, so they are constant in a template. */
static uint16_t consume_job_component(struct string_view *text)
{
    struct string_view remaining = *text;
    uint64_t component = view_skip_prefix(&remaining, "P") ? consume_number(&remaining) : UNKNOWN;
    if (component >= MAX_JOB_COMPONENTS || view_is_empty(view_consume_while(&remaining, is_blank)))
        return 0;
    *text = remaining;
    return (uint16_t)(FIRST_JOB_COMPONENT + component);
}

/* A program's `step 12: ` looks like PALS's `host 12: `, but a host has a dot or a digit. */
static bool match_line_label(struct parser *parser)
{
    struct string_view remaining = parser->remaining;
    bool may_be_host = false;
    for (; !view_is_empty(remaining) && !is_blank(*remaining.start); remaining.start++)
        may_be_host |= is_digit(*remaining.start) || *remaining.start == '.';
    /* After `job.out:5:`, a number is the start of the line's own text. */
    if (!may_be_host || (is_letter(*parser->remaining.start) && remaining.start[-1] == ':'))
        return false;
    const struct string_view start = parser->remaining;
    uint16_t component = consume_job_component(&parser->remaining);
    if (!match_any_pattern(parser, line_labels)) {
        parser->remaining = start;
        return false;
    }
    if (component)
        parser->record.outer_label = component;
    const char *colon = parser->remaining.start - 1;
    while (*colon != ':')
        colon--;
    parser->slurm_text = colon + 1 < parser->remaining.start ? colon + 2 : colon + 1;
    parser->record.label_style = LABEL_SLURM;
    return true;
}

bool is_full_slurm_line(struct string_view text)
{
    return view_length(text) - view_ends_with(text, "\r") == SLURM_LINE_LENGTH;
}

/* Matches a rank label. The innermost label is the rank; one before it becomes the outer label. */
static bool match_label(struct parser *parser)
{
    /* mpirun starts the program itself, so any label inside its own is the program's. */
    if (is_chunk_label(parser->record.label_style))
        return false;
    uint64_t outer = parser->record.event.rank;
    if (!match_line_label(parser) && !match_hydra_label(parser) && !match_open_mpi_label(parser))
        return false;
    if (outer != UNKNOWN && parser->record.outer_label < FIRST_JOB_COMPONENT)
        parser->record.outer_label = (uint16_t)(outer < MAX_OUTER_LABEL ? outer : MAX_OUTER_LABEL);
    return true;
}

/* `gh run view --log` puts the job and the step first, each followed by a tab. */
static bool match_job_and_step(struct parser *parser)
{
    struct parser checkpoint = *parser;
    for (int tabs = 0; tabs < 2; tabs++) {
        const char *tab = view_find(parser->remaining, "\t");
        parser->remaining.start = tab ? tab + 1 : parser->remaining.end;
    }
    view_skip_prefix(&parser->remaining, "\xef\xbb\xbf");
    if (match_iso_timestamp(parser))
        return true;
    *parser = checkpoint;
    return false;
}

/* A quick test: labels and timestamps have a digit or a `<` in their first four words, and most
 * program output does not. */
static bool may_have_prefix(struct string_view text)
{
    size_t space_count = 0;
    for (const char *c = text.start; c < text.end && space_count <= 3; c++) {
        if (is_digit(*c) || *c == '<')
            return true;
        space_count += *c == ' ';
    }
    return false;
}

bool match_line_prefix(struct parser *parser)
{
    if (may_have_prefix(parser->remaining) && (match_label(parser) || match_timestamp(parser)))
        return true;
    return match_any_pattern(parser, marker_prefixes) || match_job_and_step(parser);
}

/* Sets `*label` and returns true if `matcher` matches the start of `text`. */
static bool parse_label(struct string_view text, bool (*matcher)(struct parser *),
                        struct embedded_label *label)
{
    struct match_state state = {.step_budget = LABEL_STEP_BUDGET};
    struct span unused[MAX_SPANS];
    struct parser parser = {.line = text, .remaining = text, .state = &state, .spans = unused};
    parser.record.event.rank = UNKNOWN;
    if (!matcher(&parser))
        return false;
    *label = (struct embedded_label){
        {text.start, parser.remaining.start}, parser.record.event.rank, parser.record.label_style};
    return true;
}

static bool find_hydra_label(struct string_view text, struct embedded_label *label)
{
    for (; (text.start = view_find(text, "[")); text.start++) {
        struct string_view remaining = {text.start + 1, text.end};
        view_consume_while(&remaining, is_digit);
        if (view_skip_prefix(&remaining, "] ") &&
            parse_label((struct string_view){text.start, remaining.start}, match_hydra_label,
                        label))
            return true;
    }
    return false;
}

/* Finds the `<stdout>` or `<stderr>` that ends a label, and then extends the label backward over
 * any tags and timestamp. */
static bool find_open_mpi_label(struct string_view text, struct embedded_label *label)
{
    for (struct string_view remaining = text; (remaining.start = view_find(remaining, "<std"));
         remaining.start++) {
        if (!parse_label(remaining, match_open_mpi_label, label))
            continue;
        const char *end = label->text.end;
        const char *limit = remaining.start - text.start > MAX_TAG_LENGTH
                                ? remaining.start - MAX_TAG_LENGTH
                                : text.start;
        for (const char *start = remaining.start; start-- > limit;) {
            struct embedded_label longer;
            bool may_start = *start == '[' ? label->text.start[-1] == ']'
                                           : label->text.start - start == CTIME_LENGTH &&
                                                 is_digit(label->text.start[-1]);
            if (may_start &&
                parse_label((struct string_view){start, text.end}, match_open_mpi_label, &longer) &&
                longer.text.end == end)
                *label = longer;
        }
        return true;
    }
    return false;
}

bool find_embedded_label(struct string_view text, enum label_style style,
                         struct embedded_label *label)
{
    return style == LABEL_HYDRA ? find_hydra_label(text, label) : find_open_mpi_label(text, label);
}
