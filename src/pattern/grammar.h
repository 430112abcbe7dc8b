/* The interface between the parser and the grammar of a runtime. A grammar has two parts.
 *
 * Its rules are a pure function from one line to a record. They run on any thread, and their
 * results are cached. Its decoder is a state machine that turns records into events. It runs in log
 * order, with separate state for each rank. Anything that depends on another line belongs in the
 * decoder. */
#pragma once

#include "pattern/emitter.h"
#include "pattern/rule.h"

struct grammar {
    /* The rules for the start of a line. Each pattern starts with a decimal number or two literal
     * characters, or with four literal characters if it has RULE_ANYWHERE. */
    const struct rule *rules;
    /* Optional: tried on each line that would otherwise be program output, whatever its start. */
    const struct rule *fallback_rule;

    /* The size of one rank's decoder state, which starts zeroed. */
    size_t state_size;
    /* Decodes a `record` of one of the grammar's own types, and may modify it. */
    void (*consume)(void *state, struct record *record, const struct emitter *out);
    /* Optional: emits the pending events when the input or the process ends, and frees what `state`
     * points to. */
    void (*finish)(void *state, const struct emitter *out);

    /* Optional: emits the pending events before `system_event`, which is not from a runtime. If
     * that is an error, this may add to its details. */
    void (*flush_pending)(void *state, struct event *system_event, const struct emitter *out);

    /* Optional, and used only to decide what to echo. `is_dumping` returns whether the runtime is
     * printing a dump, whose lines look like program output. If so, `is_dump_line` returns whether
     * `line` is part of the dump. */
    bool (*is_dumping)(const void *state);
    bool (*is_dump_line)(void *state, struct string_view line);

    /* Optional: the start of a streamed line, which has no length limit and is parsed
     * incrementally, such as a JSON profile. */
    const char *streamed_line_prefix;
    /* Advances `text`, the unparsed part of a streamed line so far, past what it has parsed.
     * Returns whether the line continues. `is_last` means that no more text follows. The events
     * that it emits are based on `prototype`. */
    bool (*parse_streamed_line)(void *state, struct string_view *text,
                                const struct event *prototype, bool is_last,
                                const struct emitter *out);
};

/* The rest of this file is defined in grammars/. */

/* Indexed by enum runtime. */
extern const struct grammar *const grammars[RUNTIME_COUNT];

/* The rules for system lines, with one table for each launcher, scheduler, shell, driver and CI
 * system. They are tried in order, after the runtimes' rules. NULL ends the list. */
extern const struct rule *const system_rule_tables[];

/* Returns the metrics that an unrecognized runtime `line` may add to, from its keywords. */
unsigned guess_affected_metrics(struct string_view line);
