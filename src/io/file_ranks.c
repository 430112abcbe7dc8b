/* Groups paths that differ only in their numbers, and selects the number that is the rank. */
#include "io/file_ranks.h"

#include <stdlib.h>
#include <strings.h>

#include "io/file_writer.h"
#include "util/alloc.h"
#include "util/checked_math.h"
#include "util/hash_map.h"
#include "util/parse_number.h"
#include "util/resource_limits.h"

/* Job and process ids are unique too, but unlike ranks they are far above the number of files. So a
 * rank is at most twice that number plus MAX_MISSING_RANKS. */
enum { MAX_PATH_NUMBERS = 8, MAX_MISSING_RANKS = 64 };

struct numbered_path {
    struct input *input;
    uint64_t text_hash; /* a hash of the path without its numbers */
    size_t number_count;
    struct path_number {
        uint64_t value;
        bool follows_keyword;    /* it follows the word `rank` or `task` */
    } numbers[MAX_PATH_NUMBERS]; /* the last ones in the path */
};

static bool is_not_digit(char c)
{
    return !is_digit(c);
}

static bool ends_with_rank_keyword(struct string_view text)
{
    enum { KEYWORD_LENGTH = 4 };
    text.end -= !view_is_empty(text) && strchr("._-", text.end[-1]);
    return view_length(text) >= KEYWORD_LENGTH &&
           (strncasecmp(text.end - KEYWORD_LENGTH, "rank", KEYWORD_LENGTH) == 0 ||
            strncasecmp(text.end - KEYWORD_LENGTH, "task", KEYWORD_LENGTH) == 0);
}

/* Returns the length of the leading directories that all paths in `list` share. A number there
 * cannot tell the inputs apart, even if it follows the word `rank`. */
static size_t get_common_directory_length(const struct input_list *list)
{
    const char *first_path = list->items[0].path;
    size_t length = strlen(first_path);
    for (size_t i = 1; i < list->count; i++) {
        size_t equal_length = 0;
        while (equal_length < length &&
               list->items[i].path[equal_length] == first_path[equal_length])
            equal_length++;
        length = equal_length;
    }
    while (length > 0 && first_path[length - 1] != '/')
        length--;
    return length;
}

/* Splits the path of `input`, from `start_offset` on, into its text and its numbers. */
static struct numbered_path split_path(struct input *input, size_t start_offset)
{
    struct numbered_path path = {input};
    struct string_view remaining = view_from_cstr(input->path + start_offset);
    remaining.end -= get_compression_suffix_length(input->path);
    for (;;) {
        struct string_view words = view_consume_while(&remaining, is_not_digit);
        path.text_hash = XXH3_64bits_withSeed(words.start, view_length(words), path.text_hash + 1);
        if (view_is_empty(remaining))
            return path;
        if (path.number_count == MAX_PATH_NUMBERS)
            memmove(path.numbers, path.numbers + 1, --path.number_count * sizeof *path.numbers);
        struct string_view digits = view_consume_while(&remaining, is_digit);
        path.numbers[path.number_count++] =
            (struct path_number){consume_number(&digits), ends_with_rank_keyword(words)};
    }
}

/* Returns the maximum of number `number_index` in a `group` of `count` paths, or UNKNOWN if two
 * paths have the same value there. */
static uint64_t get_max_of_distinct_values(const struct numbered_path *group, size_t count,
                                           size_t number_index)
{
    uint64_t *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = group[i].numbers[number_index].value;
    sort_numbers(values, count);
    uint64_t max_value = values[count - 1];
    for (size_t i = 1; i < count; i++)
        max_value = values[i] == values[i - 1] ? UNKNOWN : max_value;
    free(values);
    return max_value;
}

/* Returns the index of the number that is the rank in a `group` of `count` paths with the same
 * `text_hash`, or SIZE_MAX. */
static size_t find_rank_number(const struct numbered_path *group, size_t count)
{
    size_t best_index = SIZE_MAX;
    uint64_t best_max = 2 * count + MAX_MISSING_RANKS;
    for (size_t i = 0; i < group->number_count; i++) {
        uint64_t max_value = get_max_of_distinct_values(group, count, i);
        if (group->numbers[i].follows_keyword && max_value < MAX_RANKS)
            return i;
        if (count > 1 && max_value <= best_max) {
            best_index = i;
            best_max = max_value;
        }
    }
    return best_index;
}

static int compare_text_hashes(const void *left, const void *right)
{
    const struct numbered_path *a = left;
    const struct numbered_path *b = right;
    return compare_u64(a->text_hash, b->text_hash);
}

uint64_t input_list_find_ranks(struct input_list *list)
{
    if (list->count < 2)
        return 0;
    struct numbered_path *paths = xcalloc(list->count, sizeof *paths);
    size_t directory_length = get_common_directory_length(list);
    for (size_t i = 0; i < list->count; i++)
        paths[i] = split_path(&list->items[i], directory_length);
    qsort(paths, list->count, sizeof *paths, compare_text_hashes);

    uint64_t first_free_rank = 0;
    for (size_t start = 0, end = 0; start < list->count; start = end) {
        while (end < list->count && paths[end].text_hash == paths[start].text_hash)
            end++;
        size_t number_index = find_rank_number(paths + start, end - start);
        for (size_t i = start; i < end && number_index != SIZE_MAX; i++) {
            uint64_t rank = paths[i].input->rank = paths[i].numbers[number_index].value;
            first_free_rank = max_u64(first_free_rank, rank + 1);
        }
    }
    free(paths);
    return first_free_rank;
}
