/* The ordered map, rank table, arena and key list. */
#include "unit.h"

#include "util/arena.h"
#include "util/checked_math.h"
#include "util/key_list.h"
#include "util/ordered_map.h"
#include "util/rank_table.h"

enum { ITEM_COUNT = 5000 };

TEST(ordered_map_keeps_insertion_order)
{
    ORDERED_MAP(uint64_t) map = {0};
    assert_int_equal(ORDERED_MAP_FIND_INDEX(&map, (struct hash_key){{1}}), SIZE_MAX);
    for (uint64_t i = 0; i < UINT64_C(2) * ITEM_COUNT; i++) {
        struct hash_key key = {{ITEM_COUNT - i % ITEM_COUNT}};
        bool is_new;
        uint64_t *item = ORDERED_MAP_FIND_OR_APPEND(&map, key, &is_new);
        assert_int_equal(is_new, i < ITEM_COUNT);
        assert_ptr_equal(item, &map.items[i % ITEM_COUNT]);
        assert_int_equal(ORDERED_MAP_FIND_INDEX(&map, key), i % ITEM_COUNT);
    }
    assert_int_equal(map.count, ITEM_COUNT);
    ORDERED_MAP_RELEASE(&map);
}

TEST(rank_table_finds_sparse_and_unknown_labels)
{
    static char states[ITEM_COUNT + 1];
    struct rank_table table = {0};
    assert_null(rank_table_find(&table, 0));
    for (uint64_t i = 0; i < ITEM_COUNT; i++) {
        assert_null(rank_table_find(&table, i << 10));
        rank_table_insert(&table, i << 10, &states[i]);
    }
    rank_table_insert(&table, UNKNOWN, &states[ITEM_COUNT]);
    for (uint64_t i = 0; i <= ITEM_COUNT; i++) {
        assert_ptr_equal(rank_table_find(&table, i < ITEM_COUNT ? i << 10 : UNKNOWN), &states[i]);
        assert_ptr_equal(table.states.items[i], &states[i]);
    }
    rank_table_release(&table);
}

TEST(arena_allocations_are_aligned_and_disjoint)
{
    const size_t sizes[] = {1, 0, 7, 65000, 1000, 200000, 3};
    char *blocks[COUNT_OF(sizes)];
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blocks[i] = memset(arena_allocate(&arena, sizes[i]), (int)i, sizes[i]);
        assert_int_equal((uintptr_t)blocks[i] % sizeof(uint64_t), 0);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t offset = 0; offset < sizes[i]; offset++)
            assert_int_equal(blocks[i][offset], i);
    }
    arena_release(&arena);
}

TEST(key_list_skips_rows_without_key)
{
    static const struct {
        const char *key;
        int value;
    } rows[] = {{"a", 1}, {NULL, 2}, {"b", 3}, {"c", 4}, {NULL, 5}};
    assert_int_equal(key_list_find(KEY_LIST(rows), "c"), 3);
    assert_int_equal(key_list_find(KEY_LIST(rows), "d"), SIZE_MAX);
    assert_int_equal(key_list_find(KEY_LIST(rows), NULL), SIZE_MAX);
    assert_string_equal(key_list_format(KEY_LIST(rows)), "a, b or c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordered_map_keeps_insertion_order),
        cmocka_unit_test(rank_table_finds_sparse_and_unknown_labels),
        cmocka_unit_test(arena_allocations_are_aligned_and_disjoint),
        cmocka_unit_test(key_list_skips_rows_without_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
