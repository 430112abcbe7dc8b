/* Builds the rule index from all rule tables, once. */
#include "parser/rule_index.h"

#include <assert.h>
#include <pthread.h>

enum { MAX_ANCHORS = 1024 };
static_assert(MAX_ANCHORS <= UINT16_MAX, "an anchor's index fits in rule_index.anchor_buckets");

static struct anchor anchors[MAX_ANCHORS];
static size_t anchor_count = 1; /* index 0 marks an empty bucket */
static struct rule_index shared_index = {.anchors = anchors};

/* Copies the first `length` characters of `pattern`, which must all be literal, to `bytes`. */
static void copy_literal_prefix(const char *pattern, unsigned char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++, pattern++) {
        assert(!strchr("#@?~*{}", *pattern));
        pattern += *pattern == '\\';
        bytes[i] = (unsigned char)*pattern;
    }
}

/* Sets `table_bit` for each byte that `pattern` can match at each of the first START_LENGTH
 * positions. A pattern that starts with a token starts with a decimal number. */
static void add_pattern_start(const char *pattern, uint64_t table_bit)
{
    if (pattern[0] != '#' && pattern[0] != '{') {
        unsigned char bytes[START_LENGTH];
        copy_literal_prefix(pattern, bytes, sizeof bytes);
        for (size_t i = 0; i < START_LENGTH; i++)
            shared_index.tables_by_byte[i][bytes[i]] |= table_bit;
        return;
    }
    for (size_t digit = '0'; digit <= '9'; digit++) {
        shared_index.tables_by_byte[0][digit] |= table_bit;
        shared_index.tables_by_byte[1][digit] |= table_bit;
    }
    const char *number_end = pattern[0] == '#' ? pattern : strchr(pattern, '}');
    shared_index.tables_by_byte[1][(unsigned char)number_end[1]] |= table_bit;
}

/* Appends `rule` to the list of its bucket, which keeps the rules in table order. */
static void add_anchor(const struct rule *rule, enum runtime runtime)
{
    assert(anchor_count < MAX_ANCHORS);
    struct anchor *anchor = &anchors[anchor_count];
    *anchor = (struct anchor){rule, runtime};
    copy_literal_prefix(rule->pattern, (unsigned char *)&anchor->first_bytes, ANCHOR_LENGTH);

    uint16_t *head = &shared_index.anchor_buckets[hash_anchor_bytes(anchor->first_bytes)];
    if (*head == 0) {
        *head = (uint16_t)anchor_count;
    } else {
        struct anchor *last = &anchors[*head];
        while (last->next)
            last = last->next;
        last->next = anchor;
    }
    anchor_count++;
}

static void add_table(size_t table_index, const struct rule *rules, enum runtime runtime)
{
    assert(table_index < MAX_RULE_TABLES);
    shared_index.tables[table_index] = (struct rule_table){rules, runtime};
    for (const struct rule *rule = rules; rule->pattern; rule++) {
        add_pattern_start(rule->pattern, UINT64_C(1) << table_index);
        if (rule->flags & RULE_ANYWHERE)
            add_anchor(rule, runtime);
    }
}

static void build_index(void)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        add_table(runtime, grammars[runtime]->rules, runtime);
    for (size_t i = 0; system_rule_tables[i]; i++)
        add_table(RUNTIME_COUNT + i, system_rule_tables[i], RUNTIME_NONE);
}

const struct rule_index *rule_index_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_index);
    return &shared_index;
}
