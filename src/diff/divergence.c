/* Iterates the operation logs of two runs in parallel, rank by rank and thread by thread, to find
 * the first operation in which each pair of sequences differs. */
#include <stdlib.h>

#include "analysis/operation_log_cursor.h"
#include "diff/stages.h"
#include "model/demangle.h"
#include "model/reliability.h"
#include "model/runtime_info.h"
#include "util/alloc.h"
#include "util/ordered_map.h"

enum {
    CONTEXT_RING_SIZE = MAX_CONTEXT_OPERATIONS + 1, /* with the unequal operation */
    MAX_THREAD_CANDIDATES = 64, /* bad threads that one good thread is compared with */
};

/* A set of kinds is an unsigned with one bit for each enum event_kind. */
#define KIND_BIT(kind) (1U << (kind))
static_assert(EVENT_KIND_COUNT <= sizeof(unsigned) * CHAR_BIT,
              "a set of kinds fits in an unsigned");

/* How the operations of one site are compared. */
struct site_class {
    uint64_t id;              /* equal for matching sites; 0 if the operations are ignored */
    uint64_t default_payload; /* of an entry that has none of its own */
    const char *section_name; /* as printed; NULL if array sections are not compared */
    bool is_async;
    bool compares_payload;
};

/* The streams of one thread of one rank, in the order of the inputs. */
struct thread_sequence {
    const struct oplog_stream *const *streams;
    size_t stream_count;
};

DEFINE_VECTOR(thread_sequence_list, struct thread_sequence);

/* An operation that an iterator has read. */
struct context_entry {
    struct oplog_entry entry;
    const struct oplog_stream *stream; /* NULL at the end of the sequence */
    uint64_t device;
    uint64_t queue;
};

/* Reads the thread sequences of one run. */
struct sequence_iterator {
    const struct operation_log *log;
    struct site_class *classes;                 /* indexed by site ID */
    const struct oplog_stream **sorted_streams; /* by rank, thread and input; NULL-terminated */
    struct thread_sequence remaining;           /* the streams after the cursor's */
    struct oplog_cursor cursor;
    struct context_entry context_ring[CONTEXT_RING_SIZE]; /* by operation index modulo its size */
};

struct divergence_search {
    const struct diff *diff;
    struct sequence_iterator iterators[SIDE_COUNT];
    uint64_t equal_count;                       /* set by compare_sequences() */
    enum divergence_kind kind;                  /* set by compare_sequences() */
    ORDERED_MAP(struct divergence) divergences; /* by the kind and the two class IDs */
};

/* Returns the ID that the operations of `site` have in both runs, or 0 if no pair has the site. IDs
 * of pairs count up from 1, and those of waits and frees count down from UNKNOWN. */
static uint64_t get_class_id(const struct site_matcher *matcher, enum side side,
                             const struct site *site)
{
    if (site->kind == EVENT_WAIT)
        return UNKNOWN;
    /* A free is identified by its variable alone: its location is wherever its mapping ends. */
    if (site->kind == EVENT_FREE) {
        bool has_names = matcher->fields[EVENT_ALLOC].has_names;
        return UNKNOWN - 1 - (has_names ? (uintptr_t)get_variable_name(site->name) : 0);
    }
    size_t pair_index = site_matcher_find_pair(matcher, side, *site);
    return pair_index == SIZE_MAX ? 0 : pair_index + 1;
}

/* Returns whether get_event_payload() is compared for operations of `kind`. */
static bool is_payload_compared(const struct diff *diff, enum event_kind kind)
{
    if (kind == EVENT_LAUNCH)
        return diff->compares_geometry;
    return kind == EVENT_WAIT || diff_compares_bytes(diff, kind);
}

/* Returns the class of each site of `log`, in an array that the caller frees. Sites that are not
 * in the set `kinds`, or that the filters exclude, get the ID 0. */
static struct site_class *classify_sites(const struct site_matcher *matcher, enum side side,
                                         const struct operation_log *log, unsigned kinds)
{
    const struct diff *diff = matcher->diff;
    struct site_class *classes = xcalloc(log->sites.count, sizeof *classes);
    for (size_t i = 1; i < log->sites.count; i++) {
        const struct oplog_site *logged = &log->sites.items[i];
        const struct site *site = &logged->site;
        if (!(kinds & KIND_BIT(site->kind)) || !logged->matches_filter ||
            logged->prototype.count != 1)
            continue;
        classes[i] = (struct site_class){
            .id = get_class_id(matcher, side, site),
            .default_payload = get_event_payload(&logged->prototype),
            .section_name = diff->is_same_runtime && is_sized_kind(site->kind) ? site->name : NULL,
            /* An automatic queue has no number, so only this flag shows it. */
            .is_async = diff->is_same_runtime && runtime_infos[site->runtime]->logs_waits &&
                        site->kind == EVENT_LAUNCH && site->flags & EVENT_FLAG_ASYNC,
            .compares_payload = is_payload_compared(diff, site->kind),
        };
    }
    return classes;
}

/* Reads the next operation that is not ignored into `operation`. Returns its class, or NULL at the
 * end of the sequence. */
static inline const struct site_class *read_next_operation(struct sequence_iterator *iterator,
                                                           struct context_entry *operation)
{
    for (;;) {
        if (oplog_cursor_next(&iterator->cursor, &operation->entry)) {
            const struct site_class *class = &iterator->classes[operation->entry.site];
            operation->stream = iterator->cursor.stream;
            operation->device = iterator->cursor.device;
            operation->queue = iterator->cursor.queue;
            if (class->id)
                return class;
        } else if (iterator->remaining.stream_count > 0) {
            oplog_cursor_init(&iterator->cursor, iterator->log, *iterator->remaining.streams++);
            iterator->remaining.stream_count--;
        } else {
            operation->stream = NULL;
            return NULL;
        }
    }
}

static inline uint64_t get_operation_payload(const struct site_class *class,
                                             const struct context_entry *operation)
{
    return operation->entry.has_default_payload ? class->default_payload : operation->entry.payload;
}

/* Returns the class of a one-word entry. Any other `word`, including the 0 that ends a chunk, gets
 * the class of site 0, which has the ID 0. */
static inline const struct site_class *get_word_class(const struct sequence_iterator *iterator,
                                                      uint32_t word)
{
    return &iterator->classes[word & OPLOG_HAS_PAYLOAD ? 0 : word & ((1U << OPLOG_SITE_BITS) - 1)];
}

/* The fast path: skips the equal one-word entries at both cursors without decoding them, except for
 * the last MAX_CONTEXT_OPERATIONS, which may be needed as context. Returns the number skipped. */
static uint64_t skip_equal_words(struct sequence_iterator *good, struct sequence_iterator *bad)
{
    const uint32_t *good_words = good->cursor.word;
    const uint32_t *bad_words = bad->cursor.word;
    size_t count = 0;
    for (;; count++) {
        const struct site_class *a = get_word_class(good, good_words[count]);
        const struct site_class *b = get_word_class(bad, bad_words[count]);
        if (!a->id || a->id != b->id || a->default_payload != b->default_payload ||
            a->section_name != b->section_name || a->is_async != b->is_async)
            break;
    }
    count = count > MAX_CONTEXT_OPERATIONS ? count - MAX_CONTEXT_OPERATIONS : 0;
    uint64_t good_line_count = 0;
    uint64_t bad_line_count = 0;
    for (size_t i = 0; i < count; i++) {
        good_line_count += good_words[i] >> OPLOG_SITE_BITS;
        bad_line_count += bad_words[i] >> OPLOG_SITE_BITS;
    }
    good->cursor.word += count;
    good->cursor.log_line += good_line_count;
    bad->cursor.word += count;
    bad->cursor.log_line += bad_line_count;
    return count;
}

static inline bool is_device_change(const struct diff *diff, uint64_t good, uint64_t bad)
{
    return good != bad && good != UNKNOWN && bad != UNKNOWN && diff->compares_devices;
}

/* UNKNOWN is compared as the synchronous queue, because a runtime logs queues always or never. */
static inline bool is_queue_change(const struct diff *diff, uint64_t good, uint64_t bad)
{
    return good != bad && diff->compares_queues;
}

/* Returns whether two operations are equal apart from their devices and queues. */
static inline bool are_equal_operations(const struct site_class *good_class,
                                        const struct context_entry *good,
                                        const struct site_class *bad_class,
                                        const struct context_entry *bad)
{
    uint64_t good_payload = get_operation_payload(good_class, good);
    uint64_t bad_payload = get_operation_payload(bad_class, bad);
    return good_class->id == bad_class->id &&
           (good_payload == bad_payload || !good_class->compares_payload ||
            good_payload == UNKNOWN || bad_payload == UNKNOWN) &&
           !sections_differ(good_class->section_name, bad_class->section_name);
}

/* Returns whether the two sequences are equal. If they are not, `search->equal_count`,
 * `search->kind` and the context rings describe their divergence. */
static bool compare_sequences(struct divergence_search *search,
                              struct thread_sequence good_sequence,
                              struct thread_sequence bad_sequence)
{
    const struct diff *diff = search->diff;
    struct sequence_iterator *good = &search->iterators[GOOD];
    struct sequence_iterator *bad = &search->iterators[BAD];
    good->remaining = good_sequence;
    bad->remaining = bad_sequence;
    oplog_cursor_init(&good->cursor, good->log, NULL);
    oplog_cursor_init(&bad->cursor, bad->log, NULL);
    for (uint64_t index = 0;; index++) {
        if (!is_device_change(diff, good->cursor.device, bad->cursor.device) &&
            !is_queue_change(diff, good->cursor.queue, bad->cursor.queue))
            index += skip_equal_words(good, bad);
        struct context_entry *good_entry = &good->context_ring[index % CONTEXT_RING_SIZE];
        struct context_entry *bad_entry = &bad->context_ring[index % CONTEXT_RING_SIZE];
        const struct site_class *good_class = read_next_operation(good, good_entry);
        const struct site_class *bad_class = read_next_operation(bad, bad_entry);
        if (!good_class || !bad_class ||
            !are_equal_operations(good_class, good_entry, bad_class, bad_entry))
            search->kind = DIVERGENCE_OPERATION;
        else if (is_device_change(diff, good_entry->device, bad_entry->device))
            search->kind = DIVERGENCE_DEVICE;
        else if (is_queue_change(diff, good_entry->queue, bad_entry->queue) ||
                 good_class->is_async != bad_class->is_async)
            search->kind = DIVERGENCE_QUEUE;
        else
            continue;
        search->equal_count = index;
        return !good_class && !bad_class;
    }
}

/* Returns the operation with `index` in its sequence, which must still be in the context ring. */
static struct diff_operation make_diff_operation(const struct sequence_iterator *iterator,
                                                 uint64_t index)
{
    const struct context_entry *operation = &iterator->context_ring[index % CONTEXT_RING_SIZE];
    if (!operation->stream)
        return (struct diff_operation){0};
    struct event event = oplog_make_event(iterator->log, operation->stream, &operation->entry);
    bool is_launch = event.kind == EVENT_LAUNCH;
    return (struct diff_operation){
        .occurrence = make_event_occurrence(&event, operation->stream->input),
        .grid = is_launch ? event.grid : UNKNOWN,
        .block = is_launch ? event.block : UNKNOWN,
        .queue = operation->queue,
        .device = operation->device,
        .is_async = iterator->classes[operation->entry.site].is_async,
    };
}

/* Returns the divergence that compare_sequences() has just found, without any ranks. */
static struct divergence make_divergence(const struct divergence_search *search, uint64_t thread)
{
    struct divergence divergence = {
        .thread = thread,
        .equal_count = search->equal_count,
        .kind = search->kind,
        .context_count = min_u64(search->equal_count, MAX_CONTEXT_OPERATIONS),
    };
    uint64_t context_start = divergence.equal_count - divergence.context_count;
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        const struct sequence_iterator *iterator = &search->iterators[side];
        divergence.operations[side] = make_diff_operation(iterator, divergence.equal_count);
        for (size_t i = 0; i < divergence.context_count; i++)
            divergence.context[i][side] = make_diff_operation(iterator, context_start + i);
    }
    return divergence;
}

/* Adds `rank` to the group of the divergence that compare_sequences() has just found. */
static void record_divergence(struct divergence_search *search, uint64_t rank, uint64_t thread)
{
    uint64_t class_ids[SIDE_COUNT];
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        const struct sequence_iterator *iterator = &search->iterators[side];
        const struct context_entry *operation =
            &iterator->context_ring[search->equal_count % CONTEXT_RING_SIZE];
        class_ids[side] = operation->stream ? iterator->classes[operation->entry.site].id : 0;
    }
    struct hash_key key = {{class_ids[GOOD], class_ids[BAD], search->kind}};
    bool is_new;
    struct divergence *divergence = ORDERED_MAP_FIND_OR_APPEND(&search->divergences, key, &is_new);
    if (is_new)
        *divergence = make_divergence(search, thread);
    if (is_new || divergence->ranks.items[divergence->ranks.count - 1] != rank)
        *VECTOR_APPEND(&divergence->ranks) = rank;
}

static void remove_sequence(struct thread_sequence_list *list, size_t index)
{
    list->count--;
    memmove(&list->items[index], &list->items[index + 1],
            (list->count - index) * sizeof *list->items);
}

/* Removes each pair of equal sequences from `threads`. Thread IDs are assigned in order of arrival
 * and so differ between runs; threads with equal operations are taken to be the same. */
static void remove_equal_threads(struct divergence_search *search,
                                 struct thread_sequence_list threads[SIDE_COUNT])
{
    for (size_t i = threads[GOOD].count; i-- > 0;) {
        size_t candidate_count = min_u64(threads[BAD].count, MAX_THREAD_CANDIDATES);
        for (size_t attempt = 0; attempt < candidate_count; attempt++) {
            size_t j = threads[BAD].count - 1 - attempt;
            if (compare_sequences(search, threads[GOOD].items[i], threads[BAD].items[j])) {
                remove_sequence(&threads[GOOD], i);
                remove_sequence(&threads[BAD], j);
                break;
            }
        }
    }
}

/* Records the divergences of one `rank`. Threads without an equal one are paired in ID order. */
static void search_rank(struct divergence_search *search, uint64_t rank,
                        struct thread_sequence_list threads[SIDE_COUNT])
{
    static const struct thread_sequence empty;
    bool has_threads = threads[GOOD].count > 1 || threads[BAD].count > 1;
    if (has_threads)
        remove_equal_threads(search, threads);
    for (size_t i = 0; i < threads[GOOD].count || i < threads[BAD].count; i++) {
        struct thread_sequence good = i < threads[GOOD].count ? threads[GOOD].items[i] : empty;
        struct thread_sequence bad = i < threads[BAD].count ? threads[BAD].items[i] : empty;
        const struct oplog_stream *const *streams = good.streams ? good.streams : bad.streams;
        if (streams && !compare_sequences(search, good, bad))
            record_divergence(search, rank, has_threads ? streams[0]->thread : UNKNOWN);
    }
}

/* Orders pointers to streams by rank, thread and input. */
static int compare_streams(const void *left, const void *right)
{
    const struct oplog_stream *a = *(const struct oplog_stream *const *)left;
    const struct oplog_stream *b = *(const struct oplog_stream *const *)right;
    int order = compare_u64(a->rank, b->rank);
    order = order ? order : compare_u64(a->thread, b->thread);
    return order ? order : compare_u64(a->input, b->input);
}

/* Returns the streams of `log` in a sorted, NULL-terminated array that the caller frees. */
static const struct oplog_stream **sort_streams(const struct operation_log *log)
{
    size_t count = log->streams.count;
    const struct oplog_stream **streams = xcalloc(count + 1, sizeof(struct oplog_stream *));
    for (size_t i = 0; i < count; i++)
        streams[i] = log->streams.items[i];
    qsort(streams, count, sizeof(struct oplog_stream *), compare_streams);
    return streams;
}

/* Replaces the contents of `threads` with the sequences of `rank` at the start of the sorted
 * `streams`. Returns a pointer to the streams that follow. */
static const struct oplog_stream **collect_rank_threads(const struct oplog_stream **streams,
                                                        uint64_t rank,
                                                        struct thread_sequence_list *threads)
{
    threads->count = 0;
    for (; *streams && (*streams)->rank == rank; streams++) {
        if (threads->count == 0 || streams[-1]->thread != streams[0]->thread)
            *VECTOR_APPEND(threads) = (struct thread_sequence){streams, 0};
        threads->items[threads->count - 1].stream_count++;
    }
    return streams;
}

/* Calls search_rank() for each rank of either run, in ascending order. */
static void search_all_ranks(struct divergence_search *search)
{
    const struct oplog_stream **good = search->iterators[GOOD].sorted_streams;
    const struct oplog_stream **bad = search->iterators[BAD].sorted_streams;
    struct thread_sequence_list threads[SIDE_COUNT] = {{0}};
    while (*good || *bad) {
        uint64_t rank = min_u64(*good ? (*good)->rank : UNKNOWN, *bad ? (*bad)->rank : UNKNOWN);
        good = collect_rank_threads(good, rank, &threads[GOOD]);
        bad = collect_rank_threads(bad, rank, &threads[BAD]);
        search_rank(search, rank, threads);
    }
    VECTOR_RELEASE(&threads[GOOD]);
    VECTOR_RELEASE(&threads[BAD]);
}

/* Returns whether `log` has a wait, or would have one if the program had waited. */
static bool is_logging_waits(const struct operation_log *log)
{
    for (size_t i = 1; i < log->sites.count; i++) {
        const struct site *site = &log->sites.items[i].site;
        if (site->kind == EVENT_WAIT ||
            (site->kind == EVENT_LAUNCH && runtime_infos[site->runtime]->logs_waits))
            return true;
    }
    return false;
}

static bool has_device_numbers(const struct operation_log *log)
{
    for (size_t i = 1; i < log->sites.count; i++) {
        if (log->sites.items[i].prototype.device != UNKNOWN)
            return true;
    }
    return false;
}

/* Returns the set of kinds that have no thread ID in a `log` with several threads. */
static unsigned find_kinds_without_thread(const struct operation_log *log)
{
    unsigned kinds = 0;
    for (size_t i = 1; i < log->sites.count && log->has_threads; i++) {
        const struct event *prototype = &log->sites.items[i].prototype;
        if (prototype->thread == UNKNOWN && prototype->count == 1)
            kinds |= KIND_BIT(prototype->kind);
    }
    return kinds;
}

/* Returns the set of kinds whose order is comparable, and adds an exclusion for the others. */
static unsigned select_ordered_kinds(struct diff *diff,
                                     const struct operation_log *const logs[SIDE_COUNT])
{
    unsigned unordered_metrics = logs[GOOD]->unordered_metrics | logs[BAD]->unordered_metrics;
    unsigned kinds = 0;
    for (enum event_kind kind = 0; kind < COUNTED_KIND_COUNT; kind++) {
        if (!(diff->compared_totals & get_kind_metrics(kind)))
            continue;
        if (unordered_metrics & METRIC_BIT(get_count_metric(kind)))
            diff_add_exclusion(diff, EXCLUDE_UNORDERED_KINDS);
        else if (!diff_compares_count(diff, kind) || (is_data_kind(kind) && !diff->is_same_runtime))
            diff_add_exclusion(diff, EXCLUDE_DATA_ORDER);
        else
            kinds |= KIND_BIT(kind);
    }

    bool good_logs_waits = is_logging_waits(logs[GOOD]);
    bool bad_logs_waits = is_logging_waits(logs[BAD]);
    if (good_logs_waits && bad_logs_waits && diff->is_same_runtime) {
        if (kinds && !summary_is_filtered(diff->summaries[GOOD]))
            kinds |= KIND_BIT(EVENT_WAIT);
    } else if (good_logs_waits || bad_logs_waits) {
        diff_add_exclusion(diff, EXCLUDE_WAITS);
    }

    unsigned kinds_without_thread =
        find_kinds_without_thread(logs[GOOD]) | find_kinds_without_thread(logs[BAD]);
    if (!(kinds & kinds_without_thread))
        return kinds;
    if (kinds_without_thread & KIND_BIT(EVENT_LAUNCH)) {
        diff_add_exclusion(diff, EXCLUDE_ORDER_INTERLEAVED);
        return 0;
    }
    diff_add_exclusion(diff, EXCLUDE_DATA_ORDER);
    return kinds & ~kinds_without_thread;
}

/* Returns whether both runs have a reliable order for each rank, and adds an exclusion if not. */
static bool check_order_available(struct diff *diff)
{
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        if (summary_has_saved_input(diff->summaries[side]))
            diff_add_exclusion(diff, EXCLUDE_ORDER_NOT_SAVED);
        else if (summary_has_unreliable_order(diff->summaries[side]))
            diff_add_exclusion(diff, EXCLUDE_ORDER_INTERLEAVED);
    }
    return !diff_has_exclusion(diff, EXCLUDE_ORDER_NOT_SAVED) &&
           !diff_has_exclusion(diff, EXCLUDE_ORDER_INTERLEAVED) &&
           !diff_has_exclusion(diff, EXCLUDE_RANKS);
}

/* Orders divergences by their number of ranks, then by first rank and thread. */
static int compare_divergences(const void *left, const void *right)
{
    const struct divergence *a = left;
    const struct divergence *b = right;
    int order = compare_u64(a->ranks.count, b->ranks.count);
    order = order ? order : compare_u64(a->ranks.items[0], b->ranks.items[0]);
    return order ? order : compare_u64(a->thread, b->thread);
}

void diff_find_divergences(struct diff *diff, const struct site_matcher *matcher,
                           const struct operation_log *const operation_logs[SIDE_COUNT])
{
    unsigned kinds = check_order_available(diff) ? select_ordered_kinds(diff, operation_logs) : 0;
    if (kinds == 0)
        return;
    diff->compares_order = true;
    diff->compares_queues = diff->is_same_runtime;
    diff->compares_devices =
        diff->is_same_runtime && !has_allowance(diff->allowances, DIFF_ALLOW_DEVICE_NUMBERS) &&
        has_device_numbers(operation_logs[GOOD]) && has_device_numbers(operation_logs[BAD]);

    struct divergence_search search = {diff};
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        struct sequence_iterator *iterator = &search.iterators[side];
        iterator->log = operation_logs[side];
        iterator->classes = classify_sites(matcher, side, iterator->log, kinds);
        iterator->sorted_streams = sort_streams(iterator->log);
    }
    search_all_ranks(&search);
    for (size_t i = 0; i < search.divergences.count; i++)
        *VECTOR_APPEND(&diff->divergences) = search.divergences.items[i];
    VECTOR_SORT(&diff->divergences, compare_divergences);

    ORDERED_MAP_RELEASE(&search.divergences);
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        free(search.iterators[side].classes);
        free(search.iterators[side].sorted_streams);
    }
}
