/* For each kind of site, matching has three steps:
 *
 * 1. Each site gets a match key from the fields that both logs give. The sites of one run with
 *    equal keys are merged into one candidate.
 * 2. The sorted candidates are split into groups, one for each function or variable.
 * 3. The two sequences of each group are aligned by dynamic programming, as in Needleman-Wunsch,
 *    because an edit shifts lines but keeps their order. */
#include "diff/site_matching.h"

#include <ctype.h>
#include <stdlib.h>

#include "diff/stages.h"
#include "model/demangle.h"
#include "util/alloc.h"

/* The largest table of scores. In a larger group, only candidates with equal keys match. */
enum { MAX_ALIGNMENT_CELLS = 1 << 22 };

/* The terms of score_match(). An alignment maximizes their sum. */
enum {
    SCORE_MATCH = 12,
    SCORE_EQUAL_TOTALS = 6,
    SCORE_EQUAL_LOCATION = 3,
    SCORE_EQUAL_NEIGHBOR_DISTANCE = 2, /* for each of the previous and the next candidate */
    SCORE_EQUAL_GRID = 1,
};

/* The identity of a site. Strings are interned; an unavailable field is NULL or UNKNOWN. */
struct match_key {
    enum event_kind kind;
    const char *group_name; /* the function of a kernel, or a variable without its section */
    const char *file;       /* without its directory */
    uint64_t line;
    const char *kernel_name; /* only for a kernel without a line */
};

/* One of the printed names, such as u(1:2), under which a candidate appears in the log. */
struct array_section {
    const char *name;
    uint64_t weight; /* the number of its operations, or its bytes if counts are not compared */
};

/* All sites of one run that have one match key. */
struct match_candidate {
    struct match_key key;
    struct site site;                     /* their sum */
    const struct array_section *sections; /* one for each site, sorted by name */
    size_t section_count;
};

struct candidate_list {
    VECTOR_MEMBERS(struct match_candidate);
    struct array_section *sections; /* the storage for those of all candidates */
};

/* The candidates of both runs that can match each other, sorted by location. */
struct candidate_group {
    const struct match_candidate *candidates[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    /* The pairs of all kernels if any has moved, and otherwise an empty list. */
    const struct site_pair_list *kernel_pairs;
};

const char *intern_basename(const char *path)
{
    return path ? intern_name(view_from_cstr(basename(path))) : NULL;
}

/* Returns the list that has the sites of `kind`. Transfers of both directions share one list. */
static const struct site_list *get_site_list(const struct summary *summary, enum event_kind kind)
{
    if (kind == EVENT_LAUNCH)
        return &summary->kernels;
    return kind == EVENT_ALLOC ? &summary->allocations : &summary->transfers;
}

/* Returns the fields that at least one of `sites` has. */
static struct available_fields find_available_fields(const struct site_list *sites)
{
    struct available_fields fields = {0};
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        fields.has_names |= (site->kind == EVENT_LAUNCH ? site->function : site->name) != NULL;
        fields.has_files |= site->file != NULL;
        fields.has_lines |= site->line != UNKNOWN;
        fields.has_unique_kernels |= site->line != UNKNOWN || site->name;
    }
    return fields;
}

/* Returns the fields that both logs give reliably for `kind`. Adds an exclusion if only one gives
 * names or lines. */
static struct available_fields select_common_fields(struct diff *diff, enum event_kind kind)
{
    const struct site_list *good_sites = get_site_list(diff->summaries[GOOD], kind);
    const struct site_list *bad_sites = get_site_list(diff->summaries[BAD], kind);
    /* A run without any such site does not restrict the fields. */
    struct available_fields good =
        find_available_fields(good_sites->count ? good_sites : bad_sites);
    struct available_fields bad = find_available_fields(bad_sites->count ? bad_sites : good_sites);
    if (good.has_names != bad.has_names)
        diff_add_exclusion(diff,
                           kind == EVENT_LAUNCH ? EXCLUDE_KERNEL_NAMES : EXCLUDE_VARIABLE_NAMES);
    if (good.has_lines != bad.has_lines)
        diff_add_exclusion(diff, EXCLUDE_SOURCE_LINES);

    struct available_fields common = {
        .has_names = good.has_names && bad.has_names,
        .has_files = good.has_files && bad.has_files,
        .has_lines = good.has_lines && bad.has_lines,
    };
    common.has_unique_kernels =
        good.has_unique_kernels && bad.has_unique_kernels &&
        (common.has_names || common.has_lines || (!good.has_lines && !bad.has_lines));
    /* Drop the fields that come from neighboring log lines, which may be another thread's. */
    if (diff->is_interleaved) {
        common.has_files = false;
        common.has_lines &= kind == EVENT_LAUNCH;
        common.has_names &=
            kind == EVENT_LAUNCH ? !diff->has_interleaved_table : kind != EVENT_ALLOC;
    }
    return common;
}

/* Returns `function` interned in lower case, without its scope and parameters. Compilers differ in
 * whether they print the module, and in the case of Fortran names. */
static const char *normalize_function_name(const char *function)
{
    char *copy = check_allocation(strndup(function, strcspn(function, "<(")));
    char *last_colon = strrchr(copy, ':');
    char *name = last_colon ? last_colon + 1 : copy;
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const char *interned_name = intern_name(view_from_cstr(name));
    free(copy);
    return interned_name;
}

static struct match_key make_match_key(const struct site_matcher *matcher, const struct site *site)
{
    const struct available_fields *fields = &matcher->fields[site->kind];
    struct match_key key = {.kind = site->kind, .line = UNKNOWN};
    if (fields->has_files)
        key.file = intern_basename(site->file);
    if (site->kind != EVENT_LAUNCH) {
        key.group_name = fields->has_names ? get_variable_name(site->name) : NULL;
        key.line = fields->has_lines ? site->line : UNKNOWN;
        return key;
    }
    if (fields->has_names && site->function)
        key.group_name = matcher->diff->is_same_runtime ? site->function
                                                        : normalize_function_name(site->function);
    if (fields->has_unique_kernels) {
        key.line = site->line;
        key.kernel_name = site->line == UNKNOWN ? site->name : NULL;
    }
    return key;
}

static struct hash_key pack_match_key(const struct match_key *key)
{
    enum { KIND_BITS = 4 };
    static_assert(COUNTED_KIND_COUNT <= 1 << KIND_BITS, "a counted kind fits in KIND_BITS");
    uint64_t name_or_line = key->kernel_name ? (uintptr_t)key->kernel_name : key->line;
    return (struct hash_key){
        {(uintptr_t)key->group_name, (uintptr_t)key->file, name_or_line << KIND_BITS | key->kind}};
}

/* Orders keys by group. Keys without a `group_name` are grouped by file. */
static int compare_key_groups(const struct match_key *a, const struct match_key *b)
{
    int order = compare_names(a->group_name, b->group_name);
    return order || a->group_name ? order : compare_names(a->file, b->file);
}

/* Orders keys by group, and then by location. */
static int compare_match_keys(const struct match_key *a, const struct match_key *b)
{
    int order = compare_key_groups(a, b);
    order = order ? order : compare_names(a->file, b->file);
    order = order ? order : compare_u64(a->line, b->line);
    return order ? order : compare_names(a->kernel_name, b->kernel_name);
}

/* Orders candidates by key, and then by printed name. */
static int compare_candidates(const void *left, const void *right)
{
    const struct match_candidate *a = left;
    const struct match_candidate *b = right;
    int order = compare_match_keys(&a->key, &b->key);
    return order ? order : compare_names(a->site.name, b->site.name);
}

/* Adds `site` to `candidate`. A data site loses the array section or the location in which the two
 * differ. `has_lines` is whether the line is part of the key. */
static void merge_into_candidate(struct match_candidate *candidate, const struct site *site,
                                 bool has_lines)
{
    struct site *merged = &candidate->site;
    candidate->section_count++;
    merge_site(merged, site);
    merge_resources(&merged->resources, &site->resources);
    if (site->kind == EVENT_LAUNCH)
        return;
    if (merged->name != site->name)
        merged->name = candidate->key.group_name;
    if (!has_lines && (merged->file != site->file || merged->line != site->line)) {
        merged->file = merged->function = NULL;
        merged->line = UNKNOWN;
    }
}

/* Sorts `list`, which has one candidate for each site, and merges those with equal keys. */
static void merge_equal_candidates(struct candidate_list *list, bool has_lines)
{
    VECTOR_SORT(list, compare_candidates);
    size_t site_count = list->count;
    list->sections = xcalloc(site_count, sizeof *list->sections);
    list->count = 0;
    for (size_t i = 0; i < site_count; i++) {
        struct match_candidate *candidate = &list->items[i];
        const struct site *site = &candidate->site;
        list->sections[i] =
            (struct array_section){site->name, site->count ? site->count : site->bytes};
        candidate->sections = &list->sections[i];
        candidate->section_count = 1;
        if (i > 0 && compare_match_keys(&list->items[list->count - 1].key, &candidate->key) == 0)
            merge_into_candidate(&list->items[list->count - 1], site, has_lines);
        else
            list->items[list->count++] = *candidate;
    }
}

/* Returns the sorted candidates of `kind` in the run `side`. Counts and bytes that are not compared
 * are 0, and a site with neither is left out. */
static struct candidate_list collect_candidates(const struct site_matcher *matcher, enum side side,
                                                enum event_kind kind)
{
    const struct diff *diff = matcher->diff;
    const struct site_list *sites = get_site_list(diff->summaries[side], kind);
    struct candidate_list list = {0};
    for (size_t i = 0; i < sites->count; i++) {
        struct site site = sites->items[i];
        if (site.kind != kind ||
            (site.role != ROLE_DATA && diff_has_exclusion(diff, EXCLUDE_INTERNAL_TRANSFERS)))
            continue;
        if (!diff_compares_count(diff, kind) || site.count == UNKNOWN)
            site.count = 0;
        if (!diff_compares_bytes(diff, kind))
            site.bytes = 0;
        if (site.count > 0 || site.bytes > 0)
            *VECTOR_APPEND(&list) = (struct match_candidate){make_match_key(matcher, &site), site};
    }
    merge_equal_candidates(&list, matcher->fields[kind].has_lines);
    return list;
}

static bool have_equal_totals(const struct match_candidate *good, const struct match_candidate *bad)
{
    return good->site.count == bad->site.count && good->site.bytes == bad->site.bytes;
}

/* Sets `pair->changed_sections` if two candidates with equal totals use different array sections.
 * Each list of sections is a run-length encoding of the candidate's operations in name order, and
 * the two are compared operation by operation. */
static void find_changed_sections(const struct match_candidate *good,
                                  const struct match_candidate *bad, struct site_pair *pair)
{
    uint64_t good_start = 0;
    uint64_t bad_start = 0;
    for (size_t i = 0, j = 0; i < good->section_count && j < bad->section_count;) {
        if (sections_differ(good->sections[i].name, bad->sections[j].name)) {
            pair->changed_sections[GOOD] = good->sections[i].name;
            pair->changed_sections[BAD] = bad->sections[j].name;
            return;
        }
        uint64_t good_end = add_or_unknown(good_start, good->sections[i].weight);
        uint64_t bad_end = add_or_unknown(bad_start, bad->sections[j].weight);
        if (good_end <= bad_end) {
            good_start = good_end;
            i++;
        }
        if (bad_end <= good_end) {
            bad_start = bad_end;
            j++;
        }
    }
}

/* Records that `candidate` of the run `side` is in the pair that is appended next. */
static void index_candidate(struct site_matcher *matcher, enum side side,
                            const struct match_candidate *candidate)
{
    size_t *index = hash_map_insert(&matcher->pair_indices[side], pack_match_key(&candidate->key));
    *index = matcher->pairs.count;
}

static void add_matched_pair(struct site_matcher *matcher, const struct match_candidate *good,
                             const struct match_candidate *bad)
{
    struct site_pair pair = {.change = CHANGE_NONE, .sites = {good->site, bad->site}};
    pair.has_moved =
        good->key.file != bad->key.file ||
        (good->key.line != bad->key.line && good->key.line != UNKNOWN && bad->key.line != UNKNOWN);
    if (good->key.kind != EVENT_LAUNCH && good->key.group_name && matcher->diff->is_same_runtime &&
        have_equal_totals(good, bad))
        find_changed_sections(good, bad, &pair);
    index_candidate(matcher, GOOD, good);
    index_candidate(matcher, BAD, bad);
    *VECTOR_APPEND(&matcher->pairs) = pair;
}

/* Adds the pair of a `candidate` that only the run `side` has. */
static void add_one_sided_pair(struct site_matcher *matcher, enum side side,
                               const struct match_candidate *candidate)
{
    struct site_pair pair = {.change = side == GOOD ? CHANGE_REMOVED : CHANGE_ADDED,
                             .sites = {candidate->site, candidate->site}};
    struct site *missing = &pair.sites[get_other_side(side)];
    missing->count = missing->bytes = 0;
    index_candidate(matcher, side, candidate);
    *VECTOR_APPEND(&matcher->pairs) = pair;
}

static int64_t get_line_shift(const struct site_pair *pair)
{
    return (int64_t)(pair->sites[BAD].line - pair->sites[GOOD].line);
}

/* Returns whether the shift from the line of `good` to `bad_line` is between the shifts of the
 * previous and the next kernel in the same file. A missing previous kernel has a shift of 0, and a
 * missing next kernel has the shift of the previous one. */
static bool has_shifted_with_kernels(const struct site_pair_list *kernel_pairs,
                                     const struct match_key *good, uint64_t bad_line)
{
    const struct site_pair *previous = NULL;
    const struct site_pair *next = NULL;
    for (size_t i = 0; i < kernel_pairs->count; i++) {
        const struct site_pair *pair = &kernel_pairs->items[i];
        const struct site *kernel = &pair->sites[GOOD];
        if (pair->change != CHANGE_NONE || !kernel->file || !good->file ||
            kernel->line == UNKNOWN || strcmp(basename(kernel->file), good->file) != 0)
            continue;
        if (kernel->line > good->line) {
            if (!next || kernel->line < next->sites[GOOD].line)
                next = pair;
        } else if (!previous || kernel->line >= previous->sites[GOOD].line) {
            previous = pair;
        }
    }
    int64_t shift = (int64_t)(bad_line - good->line);
    int64_t previous_shift = previous ? get_line_shift(previous) : 0;
    int64_t next_shift = next ? get_line_shift(next) : previous_shift;
    return (shift >= previous_shift && shift <= next_shift) ||
           (shift >= next_shift && shift <= previous_shift);
}

/* Returns whether the candidates at `good_index` and `bad_index` both have a neighbor at `offset`,
 * which is 1 or -1, and the same number of lines away. */
static bool has_equal_neighbor_distance(const struct candidate_group *group, size_t good_index,
                                        size_t bad_index, int offset)
{
    /* An index of -1 wraps around, and so is out of range too. */
    if (good_index + offset >= group->counts[GOOD] || bad_index + offset >= group->counts[BAD])
        return false;
    const struct match_candidate *good = &group->candidates[GOOD][good_index];
    const struct match_candidate *bad = &group->candidates[BAD][bad_index];
    return good[offset].key.line - good->key.line == bad[offset].key.line - bad->key.line;
}

/* Returns the similarity of the candidates at `good_index` and `bad_index`, or 0 if they cannot
 * match. A data site with other totals at another location is a different site, unless the kernels
 * around it have shifted equally. */
static unsigned score_match(const struct candidate_group *group, size_t good_index,
                            size_t bad_index)
{
    const struct match_candidate *good = &group->candidates[GOOD][good_index];
    const struct match_candidate *bad = &group->candidates[BAD][bad_index];
    bool is_same_file = good->key.file == bad->key.file;
    bool is_same_location = is_same_file && good->key.line == bad->key.line &&
                            good->key.kernel_name == bad->key.kernel_name;
    bool has_equal_totals = have_equal_totals(good, bad);
    if (good->key.kind != EVENT_LAUNCH && !is_same_location && !has_equal_totals &&
        !(is_same_file && has_shifted_with_kernels(group->kernel_pairs, &good->key, bad->key.line)))
        return 0;
    return SCORE_MATCH + SCORE_EQUAL_TOTALS * has_equal_totals +
           SCORE_EQUAL_LOCATION * is_same_location +
           SCORE_EQUAL_GRID * (good->site.grid.max == bad->site.grid.max) +
           SCORE_EQUAL_NEIGHBOR_DISTANCE *
               (has_equal_neighbor_distance(group, good_index, bad_index, 1) +
                has_equal_neighbor_distance(group, good_index, bad_index, -1));
}

/* Returns a table that the caller frees, or NULL if it would exceed MAX_ALIGNMENT_CELLS. Row i,
 * column j has the best score of the good candidates from i on against the bad ones from j on. An
 * extra last row and column are 0. */
static unsigned *compute_alignment_scores(const struct candidate_group *group)
{
    size_t good_count = group->counts[GOOD];
    size_t bad_count = group->counts[BAD];
    if (good_count * bad_count > MAX_ALIGNMENT_CELLS)
        return NULL;
    size_t row_length = bad_count + 1;
    unsigned *scores = xcalloc((good_count + 1) * row_length, sizeof *scores);
    for (size_t i = good_count; i-- > 0;) {
        unsigned *row = &scores[i * row_length];
        const unsigned *next_row = row + row_length;
        for (size_t j = bad_count; j-- > 0;) {
            unsigned match_score = score_match(group, i, j);
            row[j] = row[j + 1] > next_row[j] ? row[j + 1] : next_row[j];
            if (match_score > 0 && match_score + next_row[j + 1] > row[j])
                row[j] = match_score + next_row[j + 1];
        }
    }
    return scores;
}

/* Returns the step of the best alignment at good candidate `i` and bad candidate `j`: 0 to match
 * them, negative to leave the good one unmatched, and positive to leave the bad one unmatched.
 * `scores` is from compute_alignment_scores(). */
static int select_alignment_step(const struct candidate_group *group, const unsigned *scores,
                                 size_t i, size_t j)
{
    if (j == group->counts[BAD])
        return -1;
    if (i == group->counts[GOOD])
        return 1;
    if (!scores)
        return compare_match_keys(&group->candidates[GOOD][i].key, &group->candidates[BAD][j].key);
    size_t row_length = group->counts[BAD] + 1;
    const unsigned *row = &scores[i * row_length];
    const unsigned *next_row = row + row_length;
    unsigned match_score = score_match(group, i, j);
    if (match_score > 0 && match_score + next_row[j + 1] == row[j])
        return 0;
    return next_row[j] >= row[j + 1] ? -1 : 1;
}

/* Adds the pairs of the best alignment of `group`. */
static void align_group(struct site_matcher *matcher, const struct candidate_group *group)
{
    const struct match_candidate *good = group->candidates[GOOD];
    const struct match_candidate *bad = group->candidates[BAD];
    unsigned *scores = compute_alignment_scores(group);
    for (size_t i = 0, j = 0; i < group->counts[GOOD] || j < group->counts[BAD];) {
        int step = select_alignment_step(group, scores, i, j);
        if (step == 0)
            add_matched_pair(matcher, &good[i++], &bad[j++]);
        else if (step < 0)
            add_one_sided_pair(matcher, GOOD, &good[i++]);
        else
            add_one_sided_pair(matcher, BAD, &bad[j++]);
    }
    free(scores);
}

/* Returns the number of candidates from index `start` on that are in the group of `key`. */
static size_t count_group_members(const struct candidate_list *list, size_t start,
                                  const struct match_key *key)
{
    size_t end = start;
    while (end < list->count && compare_key_groups(&list->items[end].key, key) == 0)
        end++;
    return end - start;
}

/* Adds the pairs of all sites of `kind`, group by group. */
static void match_sites(struct site_matcher *matcher, enum event_kind kind,
                        const struct site_pair_list *kernel_pairs)
{
    struct candidate_list lists[SIDE_COUNT] = {collect_candidates(matcher, GOOD, kind),
                                               collect_candidates(matcher, BAD, kind)};
    size_t starts[SIDE_COUNT] = {0};
    while (starts[GOOD] < lists[GOOD].count || starts[BAD] < lists[BAD].count) {
        bool is_bad_first = starts[GOOD] == lists[GOOD].count ||
                            (starts[BAD] < lists[BAD].count &&
                             compare_key_groups(&lists[BAD].items[starts[BAD]].key,
                                                &lists[GOOD].items[starts[GOOD]].key) < 0);
        enum side first_side = is_bad_first ? BAD : GOOD;
        const struct match_candidate *first = &lists[first_side].items[starts[first_side]];
        struct candidate_group group = {.kernel_pairs = kernel_pairs};
        for (enum side side = GOOD; side < SIDE_COUNT; side++) {
            group.counts[side] = count_group_members(&lists[side], starts[side], &first->key);
            /* An empty list has no array to point into, and is never read. */
            group.candidates[side] = group.counts[side] ? &lists[side].items[starts[side]] : first;
            starts[side] += group.counts[side];
        }
        align_group(matcher, &group);
    }
    for (enum side side = GOOD; side < SIDE_COUNT; side++) {
        VECTOR_RELEASE(&lists[side]);
        free(lists[side].sections);
    }
}

/* Returns whether the `unnamed` operations of the run `side` can account for all that `pair` is
 * missing in that run. */
static bool is_covered_by_unnamed(const struct site_pair *pair, const struct site_pair *unnamed,
                                  enum side side)
{
    const struct site *named = &pair->sites[side];
    const struct site *other = &pair->sites[get_other_side(side)];
    return other->count <= add_or_unknown(named->count, unnamed->sites[side].count) &&
           other->bytes <= add_or_unknown(named->bytes, unnamed->sites[side].bytes);
}

/* Clears each change that unnamed operations can account for, because the interleaving decides
 * which transfers lose their names. The pairs from `first_index` on must be those of one kind. */
static void clear_interleaving_changes(struct site_pair_list *pairs, size_t first_index)
{
    if (pairs->count < first_index + 2)
        return;
    const struct site_pair unnamed = pairs->items[pairs->count - 1]; /* a NULL name sorts last */
    if (unnamed.sites[GOOD].name)
        return;
    for (size_t i = first_index; i < pairs->count; i++) {
        const struct site_pair *pair = &pairs->items[i];
        if (i == pairs->count - 1 || (is_covered_by_unnamed(pair, &unnamed, GOOD) &&
                                      is_covered_by_unnamed(pair, &unnamed, BAD)))
            pairs->items[i] = (struct site_pair){.change = CHANGE_NONE,
                                                 .sites = {pair->sites[GOOD], pair->sites[GOOD]}};
    }
}

/* Returns a copy of `pairs` if any of them has moved, and otherwise an empty list. */
static struct site_pair_list copy_pairs_if_moved(const struct site_pair_list *pairs)
{
    bool has_any_moved = false;
    for (size_t i = 0; i < pairs->count; i++)
        has_any_moved |= pairs->items[i].has_moved;
    struct site_pair_list copy = {0};
    for (size_t i = 0; has_any_moved && i < pairs->count; i++)
        *VECTOR_APPEND(&copy) = pairs->items[i];
    return copy;
}

void site_matcher_init(struct site_matcher *matcher, struct diff *diff)
{
    /* Kernels come first, because their line shifts guide the others. Frees have no sites. */
    static const enum event_kind kinds[] = {EVENT_LAUNCH, EVENT_H2D, EVENT_D2H, EVENT_ALLOC};
    *matcher = (struct site_matcher){diff};
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        hash_map_init(&matcher->pair_indices[side], sizeof(size_t));
    struct site_pair_list kernel_pairs = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        enum event_kind kind = kinds[i];
        if (!(diff->compared_totals & get_kind_metrics(kind)))
            continue;
        matcher->fields[kind] = select_common_fields(diff, kind);
        size_t first_index = matcher->pairs.count;
        match_sites(matcher, kind, &kernel_pairs);
        if (kind == EVENT_LAUNCH)
            kernel_pairs = copy_pairs_if_moved(&matcher->pairs);
        else if (diff->is_interleaved)
            clear_interleaving_changes(&matcher->pairs, first_index);
    }
    VECTOR_RELEASE(&kernel_pairs);
}

void site_matcher_release(struct site_matcher *matcher)
{
    VECTOR_RELEASE(&matcher->pairs);
    for (enum side side = GOOD; side < SIDE_COUNT; side++)
        hash_map_release(&matcher->pair_indices[side]);
}

size_t site_matcher_find_pair(const struct site_matcher *matcher, enum side side, struct site site)
{
    clear_unreliable_location(&site, matcher->diff->summaries[side]);
    struct match_key key = make_match_key(matcher, &site);
    const size_t *index = hash_map_find(&matcher->pair_indices[side], pack_match_key(&key));
    return index ? *index : SIZE_MAX;
}
