#include "analysis/failures/failure_table.h"

#include "analysis/failures/diagnosis.h"
#include "analysis/failures/secondary_failures.h"

enum {
    MIN_ADDRESS_DIGITS = 6, /* for a hexadecimal number without "0x" */
    MAX_DIAGNOSES = 100,    /* since each one scans all of a rank's mappings */
};

/* The last word of the key of an exit report, where any other key has an enum runtime. */
#define EXIT_REPORT_KEY_TAG UINT64_MAX

void failure_table_init(struct failure_table *table)
{
    *table = (struct failure_table){0};
    hash_map_init(&table->latest_faults, sizeof(size_t));
}

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_separator(char c)
{
    return !is_word_character(c);
}

/* Returns whether `word` is a decimal number or a hexadecimal address. */
static bool is_number(struct string_view word)
{
    bool may_be_hex = view_skip_prefix(&word, "0x") || view_length(word) >= MIN_ADDRESS_DIGITS;
    view_consume_while(&word, may_be_hex ? is_hex_digit : is_digit);
    return view_is_empty(word);
}

/* Hashes the words of `message`, which may be NULL, except for numbers and addresses. */
static uint64_t hash_without_numbers(const char *message)
{
    uint64_t hash = 0;
    struct string_view remaining = view_from_cstr(message ? message : "");
    while (!view_is_empty(remaining)) {
        struct string_view word = view_consume_while(&remaining, is_word_character);
        if (!is_number(word))
            hash = XXH3_64bits_withSeed(word.start, view_length(word), hash);
        view_consume_while(&remaining, is_separator);
    }
    return hash;
}

/* Returns a key that is equal for all reports of one failure. */
static struct hash_key make_failure_key(const struct event *error)
{
    if (is_exit_report(error))
        return (struct hash_key){{error->cause, 0, EXIT_REPORT_KEY_TAG}};
    return (struct hash_key){
        {hash_without_numbers(error->name), (uintptr_t)error->location, error->runtime}};
}

/* Returns the entry for `error`. A new entry has a count of 0. */
static struct failure *find_or_add_failure(struct failure_table *table, const struct event *error)
{
    bool is_new;
    struct failure *failure = ORDERED_MAP_FIND_OR_APPEND(table, make_failure_key(error), &is_new);
    if (is_new)
        *failure = (struct failure){.first_report = *error};
    return failure;
}

/* Returns a key that is equal for the errors of one process of `rank` with no launch between
 * them. */
static struct hash_key make_fault_key(const struct rank_state *rank)
{
    const uint64_t process[] = {rank->input, rank->run_start_line, rank->rank};
    return (struct hash_key){
        {XXH3_64bits(process, sizeof process), rank_state_get_launch_total(rank)}};
}

/* A driver, a debug tool and the offload runtime may each report one device fault. Returns the
 * entry of the fault that `error` reports again with a different message, or NULL. */
static struct failure *find_same_fault(struct failure_table *table, const struct event *error,
                                       const struct rank_state *rank)
{
    const size_t *index = hash_map_find(&table->latest_faults, make_fault_key(rank));
    if (!index || ORDERED_MAP_FIND_INDEX(table, make_failure_key(error)) != SIZE_MAX)
        return NULL;
    struct failure *fault = &table->items[*index];
    bool is_same =
        error->runtime == RUNTIME_NONE
            ? error->cause == CAUSE_DEVICE_FAULT || error->cause == CAUSE_OTHER
            : error->cause == CAUSE_DEVICE_FAULT && fault->first_report.runtime == RUNTIME_NONE;
    return is_same ? fault : NULL;
}

static void set_location(struct failure *failure, const struct source_location *location)
{
    const char *symbol = location ? location->function : NULL;
    failure->first_report.location = location;
    failure->function =
        symbol ? demangle_function(view_from_cstr(symbol), (struct string_view){0}) : NULL;
}

/* Takes from `error` the location, address and kernel that the first report of `fault` lacks. */
static void add_fault_details(struct failure *fault, const struct event *error,
                              const struct rank_state *rank)
{
    if (!fault->first_report.location)
        set_location(fault, error->location);
    if (!fault->diagnosis || !error->details)
        return;
    struct error_details known = fault->diagnosis->details;
    if (known.requested.address == UNKNOWN && error->details->requested.address != UNKNOWN) {
        diagnosis_free(fault->diagnosis); /* the address can now be matched with a mapping */
        fault->diagnosis = diagnose_error(error, rank);
    }
    fault->diagnosis->details.kernel = known.kernel ? known.kernel : error->details->kernel;
}

void failure_table_add(struct failure_table *table, const struct event *error,
                       const struct rank_state *rank)
{
    struct failure *failure = find_same_fault(table, error, rank);
    if (failure) {
        add_fault_details(failure, error, rank);
        return;
    }
    failure = find_or_add_failure(table, error);
    size_t index = (size_t)(failure - table->items);
    if (error->cause == CAUSE_DEVICE_FAULT)
        *(size_t *)hash_map_find_or_insert(&table->latest_faults, make_fault_key(rank)) = index;

    /* Events are in log order only within a rank, so a later event may have an earlier line. */
    bool is_earliest = failure->count == 0 || (failure->input == rank->input &&
                                               error->log_line < failure->first_report.log_line);
    failure->count++;
    if (!is_earliest)
        return;
    failure->first_report = *error;
    failure->input = rank->input;
    set_location(failure, error->location);
    if (!is_launcher_cause(error->cause) && index < MAX_DIAGNOSES) {
        diagnosis_free(failure->diagnosis);
        failure->diagnosis = diagnose_error(error, rank);
    }
}

void failure_table_add_saved(struct failure_table *table, const struct failure *saved)
{
    struct failure *failure = find_or_add_failure(table, &saved->first_report);
    if (failure->count == 0)
        *failure = *saved;
    else
        failure->count = add_or_unknown(failure->count, saved->count);
}

static int compare_failures(const void *left, const void *right)
{
    const struct failure *a = left;
    const struct failure *b = right;
    return compare_log_positions(a->input, a->first_report.log_line, b->input,
                                 b->first_report.log_line);
}

void failure_table_finish(struct failure_table *table, struct summary *summary)
{
    for (size_t i = 0; i < table->count; i++)
        *VECTOR_APPEND(&summary->failures) = table->items[i];
    VECTOR_SORT(&summary->failures, compare_failures);
    remove_secondary_failures(summary);
    ORDERED_MAP_RELEASE(table);
    hash_map_release(&table->latest_faults);
}
