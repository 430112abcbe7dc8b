/* The rules for Cray CCE. A line is `ACC: `, optional prefixes that the program sets, and a body.
 * The misspellings `bewteen`, `interal`, `theads` and `Renable` are the runtime's own. */
#include "grammars/common/error_details.h"
#include "grammars/cray/cray.h"

#define OPTIONAL_QUEUE "{? async({queue})}{? async(*)}"
#define OPTIONAL_LOCATION "{? from {file}:{line}}"
#define TRANSFER_TOTALS "(to acc {bytes} bytes, to host {d2h_bytes} bytes)"

/* A program can set a global prefix and a per-thread prefix. */
enum { MAX_USER_PREFIXES = 2 };

/* Parses an error, whose message is the text after the pattern. The message is the whole body if
 * that text is empty, or for a CRAY_LOOKUP_ERROR. */
static bool parse_error(struct parser *parser)
{
    static const struct cause_pattern cause_patterns[] = {
        {"find_in_present_table failed", CAUSE_NOT_PRESENT},
        {"not found in present table", CAUSE_NOT_PRESENT},
        {"overlaps present region", CAUSE_PARTLY_PRESENT},
        {"is already present", CAUSE_PARTLY_PRESENT},
        {"OutOfMemory", CAUSE_OUT_OF_MEMORY},
        {"OUT_OF_MEMORY", CAUSE_OUT_OF_MEMORY},
        {"Synchronize returned", CAUSE_DEVICE_FAULT},
        {"Large args", CAUSE_LAUNCH_REJECTED},
        {0},
    };
    static const struct error_detail_rule detail_rules[] = {
        {"* {?for }{?variable }'{name}' ({host_address}{? }-{? }{host_end})...", DETAIL_REQUESTED},
        {"* for '{name}' from ...", DETAIL_REQUESTED},
        {"Host region ({host_address} to {host_end}) ...", DETAIL_REQUESTED},
        {"* present region ({host_address} to {host_end} ...", DETAIL_CONFLICTING},
        {"* address range ({host_address} - {host_end})...", DETAIL_CONFLICTING},
        {0},
    };
    struct string_view message = parser->remaining;
    if (parser->record.type == CRAY_LOOKUP_ERROR || view_is_empty(message))
        message.start = parser->body;
    if (!match_pattern(parser, "* from {file}:{line}"))
        match_pattern(parser, "* from {file}:{line} ...");
    set_record_error(parser, message, find_failure_cause(message, cause_patterns, CAUSE_OTHER));
    parse_error_details(parser, message, detail_rules);
    return true;
}

/* Parses an error whose message is the whole body. */
static bool parse_body_as_error(struct parser *parser)
{
    parser->remaining.start = parser->body;
    return parse_error(parser);
}

/* Returns whether `flags` has several words, of which the last is a prefix of `flag`. */
static bool ends_within_flag(struct string_view flags, const char *flag)
{
    const char *space = memrchr(flags.start, ' ', view_length(flags));
    return space && strncmp(space + 1, flag, (size_t)(flags.end - space - 1)) == 0;
}

/* Parses the `flags:` line of a level-3 item. A device-only temporary is never in the present
 * table, so it has no `remove` line, and FREE without a present-table flag counts as its free. If
 * that flag may have been truncated, the line is unrecognized. */
static bool parse_item_flags(struct parser *parser)
{
    struct string_view flags = parser->remaining;
    if ((view_starts_with(flags, "FREE") || view_find(flags, " FREE")) &&
        !view_find(flags, "REL_PRESENT") && !view_find(flags, "REG_PRESENT")) {
        bool is_incomplete = parser->is_truncated || ends_within_flag(flags, "REL_PRESENT");
        parser->record.type = is_incomplete ? RECORD_UNRECOGNIZED : CRAY_ITEM(CRAY_ACTION_FREE);
        parser->record.logged_metrics = is_incomplete ? ALLOCATION_METRICS : 0;
    }
    return true;
}

/* Sets the role of an item whose name marks it as a Fortran descriptor. */
static bool set_item_role(struct parser *parser)
{
    if (view_ends_with(parser->name, "(dope vector)"))
        parser->record.event.role = ROLE_DESCRIPTOR;
    return true;
}

/* Sets the event flags of a launch or wait. */
static bool set_event_flags(struct parser *parser)
{
    if (view_find(parser->line, " async("))
        parser->record.event.flags |= EVENT_FLAG_ASYNC;
    if (view_starts_with(parser->name, "__omp_offloading"))
        parser->record.event.flags |= EVENT_FLAG_OPENMP;
    return true;
}

/* The bodies that the decoder needs. */
static const struct rule body_rules[] = {
    /* Levels 1 and 2; only level 1 has `Transfer`. */
    {"Execute kernel {kernel}{? blocks:{grid} threads:{block}}" OPTIONAL_QUEUE OPTIONAL_LOCATION,
     CRAY_EVENT, EVENT_LAUNCH, LAUNCH_METRICS, .on_match = set_event_flags},
    {"Wait" OPTIONAL_QUEUE OPTIONAL_LOCATION, CRAY_EVENT, EVENT_WAIT, LAUNCH_METRICS,
     .on_match = set_event_flags},
    {"Transfer # items " TRANSFER_TOTALS OPTIONAL_QUEUE OPTIONAL_LOCATION, CRAY_TRANSFER_TOTALS,
     .logged_metrics = LAUNCH_METRICS | TRANSFER_BYTE_METRICS},

    /* Levels 2 and 3. */
    {"Get Device {device}", CRAY_GET_DEVICE, .logged_metrics = CORE_METRICS},
    {"Start transfer # items" OPTIONAL_QUEUE OPTIONAL_LOCATION, CRAY_START_TRANSFER,
     .logged_metrics = CORE_METRICS},
    {"End transfer " TRANSFER_TOTALS, CRAY_END_TRANSFER, .logged_metrics = CORE_METRICS},

    /* Level 3: items. */
    {"Simple transfer{? of '{name}'} ({bytes} bytes)", CRAY_ITEM_HEADER, .on_match = set_item_role},
    {"total mem size={bytes} (*)", CRAY_ITEM_SIZE},
    {"copy host to acc ({host_address} to {device_address})", CRAY_ITEM(CRAY_ACTION_H2D),
     .logged_metrics = CORE_METRICS},
    {"copy acc to host ({device_address} to {host_address})", CRAY_ITEM(CRAY_ACTION_D2H),
     .logged_metrics = CORE_METRICS},
    {"remove acc {device_address} from present table index #", CRAY_ITEM(CRAY_ACTION_FREE),
     .logged_metrics = CORE_METRICS},
    {"flags: ...", .on_match = parse_item_flags},
    {"add to present table index #: host {host_address} to @, acc {device_address}",
     CRAY_PRESENT_TABLE_ENTRY},
    {"host region {host_address} to @ found in present table index # (ref count {reference_count})",
     CRAY_DATA_REFERENCE, EVENT_DATA_REFERENCE},

    /* Level 3: launches and waits. */
    {"Start kernel {kernel}" OPTIONAL_QUEUE OPTIONAL_LOCATION, CRAY_START_KERNEL, EVENT_LAUNCH,
     LAUNCH_METRICS, .on_match = set_event_flags},
    {"blocks: {grid}", CRAY_KERNEL_GEOMETRY},
    {"Updated number of blocks to : {grid}", CRAY_KERNEL_GEOMETRY},
    {"threads: {block}", CRAY_KERNEL_GEOMETRY},
    {"End kernel", CRAY_END_KERNEL},
    {"Start wait" OPTIONAL_QUEUE OPTIONAL_LOCATION, CRAY_EVENT, EVENT_WAIT, LAUNCH_METRICS,
     .on_match = set_event_flags},

    /* Errors and warnings, which are printed without CRAY_ACC_DEBUG too. */
    {"find_in_present_table failed ...", CRAY_LOOKUP_ERROR, .on_match = parse_error},
    {"ERROR...", CRAY_ERROR, .on_match = parse_body_as_error},
    {"{?~ }CRAY_ACC_ERROR - ...", CRAY_ERROR, .on_match = parse_error},
    {"{?~ }CRAY_ACC_ERROR...", CRAY_ERROR, .on_match = parse_body_as_error},
    {"{?~ }CRAY_ACC_WARNING...", .on_match = set_record_warning},
    {"WARNING...", .on_match = set_record_warning},
    {0},
};

/* The bodies that cause no event. */
static const char *const ignored_patterns[] = {
    /* Items. */
    "Trans #",
    "{?Post }Transfer Phase",
    "host ptr @",
    "acc ptr @",
    "new acc ptr @",
    "Transferring dope vector",
    "DV *",
    "dim:# lowbound:*",
    "memory not found in present table",
    "memory found in present table (@, base @)",
    "host region @ to @ found in present table *",
    "get new *",
    "get existing *",
    "new allocated ptr (@)",
    "inter{?n}al copy ~ to ~ (~ @ to ~ @) size = #",
    "present table entry contains attached pointers*",
    "transfer starts within pointer: @ to @ starts within (@ to @)",
    "{?already }attach{?ed} pointer host @ (pointee @) to device @ (pointee @) *",
    "detach pointer *",
    "check was found acc @ from present table *",
    "{?last }release acc @ from present table *",
    "release present (acc @)",
    "last release of conditional present (acc @, base @)",
    "removing attached pointers*",

    /* Kernels and waits. */
    "mod cache: @",
    "kernel cache: @",
    "async info: @",
    "async_info: @",
    "arguments: *",
    "param size: #",
    "param pointer: @",
    "Max blocks: #",
    "event id: #",
    "loading module data",
    "getting function *",
    "stats threads=*",
    "prefer *",
    "using cached *",
    "kernel information",
    "num registers : #",
    "max theads per block : #",
    "~ size : # bytes",
    "launching kernel *",
    "caching ~",
    "synchronize",
    "Freeing delayed free *",
    "End wait",

    /* Startup and exit. */
    "Version #.# of HIP *",
    "Initialize CUDA",
    "CUDA ~ version: #",
    "Compute level #.#",
    "Device Name: *",
    "Device name *",
    "Number of ~ #",
    "AMD GCN arch name: *",
    "Max shared memory #",
    "Max concurrent kernels #",
    "Max thread blocks per ~ #",
    "Async table size #",
    "~ GPU memory #",
    "Create Context",
    "Set Thread Context",
    "Renable thread affinity",
    "Establish link bewteen *",
    "libcray~ interface v#",
    "Register global *",
    "Start executing pending destructors",

    /* C and C++ only. */
    "__tgt_*",
    "__internal_tgt_*",
    "__omp_offloading_~",
    "[#] @ base @ begin @ : *",
    "Kernel Arguments",
    "#: {?-}# ~ *",
    "Num~=#",
    "Device Images:",
    "Image location: *",
    "Processing valid image",
    "~ entries:",
    "addr=@",
    "size=#",
    "flags=#",
    "\\{",
    "\\}",
    NULL,
};

static const struct action_keyword {
    const char *text; /* NULL ends the table */
    unsigned actions; /* a set of enum cray_action */
} action_keywords[] = {
    {"allocate", CRAY_ACTION_ALLOC},
    {"copy to acc", CRAY_ACTION_H2D},
    {"copy to host", CRAY_ACTION_D2H},
    {"free", CRAY_ACTION_FREE},
    {"present", 0},
    {"release present", 0},
    {0},
};

static bool is_keyword_character(char c)
{
    return is_letter(c) || c == ' ';
}

/* Advances `text` past the keyword at its start and returns it, or returns NULL. Only whole words
 * at the start match: `no allocate for unified memory` allocates nothing. */
static const struct action_keyword *consume_action_keyword(struct string_view *text)
{
    for (const struct action_keyword *keyword = action_keywords; keyword->text; keyword++) {
        struct string_view remaining = *text;
        if (view_skip_prefix(&remaining, keyword->text) &&
            (view_skip_prefix(&remaining, " ") || view_starts_with(remaining, ","))) {
            *text = remaining;
            return keyword;
        }
    }
    return NULL;
}

/* Parses a level-2 item: comma-separated keywords, of which unknown ones are skipped, then a name
 * and a size. Level 3's `allocate (N bytes)` has the same form. */
static bool parse_item(struct parser *parser)
{
    unsigned actions = 0;
    const struct action_keyword *keyword;
    struct string_view after_keyword;
    do {
        keyword = consume_action_keyword(&parser->remaining);
        actions |= keyword ? keyword->actions : 0;
        after_keyword = parser->remaining;
        view_consume_while(&parser->remaining, is_keyword_character);
    } while (match_pattern(parser, ", ..."));

    if (!match_pattern(parser, "{?'{name}' }({bytes} bytes)")) {
        parser->remaining = after_keyword;
        if (!keyword || !match_pattern(parser, "{name} ({bytes} bytes)"))
            return false;
    }
    if (!keyword && !actions && view_is_empty(parser->name))
        return false;
    if (actions) {
        parser->record.type = (uint8_t)CRAY_ITEM(actions);
        parser->record.logged_metrics = CORE_METRICS;
    } else {
        parser->record.type = CRAY_DATA_REFERENCE;
        parser->record.event.kind = EVENT_DATA_REFERENCE;
    }
    return set_item_role(parser);
}

/* Matches any known body at `parser->remaining`. */
static bool match_known_body(struct parser *parser)
{
    static const struct rule item_rule = {"...", .on_match = parse_item};
    parser->body = parser->remaining.start;
    return match_rules(parser, body_rules) || match_any_pattern(parser, ignored_patterns) ||
           match_rule(parser, &item_rule);
}

/* Skips a prefix that the program has set, which ends in a colon. Returns false if the text up to
 * the colon contains another `ACC:` line, or is an operation that was truncated there. */
static bool skip_user_prefix(struct parser *parser)
{
    const char *start = parser->remaining.start;
    return match_pattern(parser, "*: ...") &&
           !view_find((struct string_view){start, parser->remaining.start}, "ACC:") &&
           !(view_is_empty(parser->remaining) && parser->state->operation_partial != PARTIAL_NONE);
}

/* Parses the text after `ACC: `. Programs print that too, as short for accuracy, so the record is
 * RECORD_AMBIGUOUS unless its body is known. */
static bool parse_body(struct parser *parser)
{
    const char *after_prefix = parser->remaining.start;
    /* Programs set the prefix `PE n` to identify their ranks. A launcher's label has precedence. */
    match_pattern(parser, parser->record.event.rank == UNKNOWN ? "PE {rank}: ..." : "PE #: ...");
    struct parser checkpoint = *parser;
    for (int prefix_count = 0; !view_is_empty(parser->remaining); prefix_count++) {
        if (match_known_body(parser))
            return true;
        if (prefix_count == MAX_USER_PREFIXES || !skip_user_prefix(parser)) {
            *parser = checkpoint;
            parser->record.type = RECORD_UNRECOGNIZED;
            break;
        }
    }
    parser->body = after_prefix - 1;
    parser->record.flags |= RECORD_AMBIGUOUS;
    return true;
}

/* Returns whether the text before ` bytes)` ends like an item: a number after `' (` or
 * `allocate (`. */
static bool is_after_item_size(struct parser *parser)
{
    struct string_view leading_text = parser->leading_text;
    while (!view_is_empty(leading_text) && is_digit(leading_text.end[-1]))
        leading_text.end--;
    return view_ends_with(leading_text, "' (") || view_ends_with(leading_text, "allocate (");
}

const struct rule cray_rules[] = {
    {"ACC: ...", .flags = RULE_ANYWHERE, .on_match = parse_body},
    {"libcrayacc/~:#: *: Assertion *", CRAY_ERROR,
     .flags = RULE_ANYWHERE | RULE_INCLUDES_LEADING_TEXT, .on_match = parse_error},

    /* The ends of operations whose `ACC: ` is missing. */
    {" bytes)", UNMATCHED_SUFFIX_RULE, .on_match = is_after_item_size},
    {"(to acc # bytes, to host # bytes)*", UNMATCHED_SUFFIX_RULE},
    {"kernel ~ {?blocks:# threads:# }{?async(*) }from ~:#", UNMATCHED_SUFFIX_RULE},
    {"REG_PRESENT*", UNMATCHED_SUFFIX_RULE},
    {"to acc (@ to @)", UNMATCHED_SUFFIX_RULE},
    {"to host (@ to @)", UNMATCHED_SUFFIX_RULE},
    {"acc @ from present table index #", UNMATCHED_SUFFIX_RULE},
    {0},
};
