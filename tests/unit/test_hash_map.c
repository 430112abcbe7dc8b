#include "../../tools/generate/random.h"
#include "unit.h"
#include "util/hash_map.h"

TEST(hash_map_matches_array_after_inserts_and_removals)
{
    enum { KEY_COUNT = 300 };
    uint64_t expected[KEY_COUNT] = {0};
    uint64_t random = 1;
    struct hash_map map;
    hash_map_init(&map, sizeof(uint64_t));

    for (uint64_t iteration = 1; iteration < 100000; iteration++) {
        uint64_t number = get_random_below(&random, KEY_COUNT);
        struct hash_key key = {{number % 7, number / 7 % 5, number / 35}};
        uint64_t *value = hash_map_find(&map, key);
        assert_int_equal(value ? *value : 0, expected[number]);
        if (value) {
            hash_map_remove(&map, value);
            expected[number] = 0;
        } else {
            value = hash_map_insert(&map, key);
            assert_int_equal(*value, 0);
            *value = expected[number] = iteration;
        }
    }

    uint64_t sum = 0;
    for (size_t i = 0; i < KEY_COUNT; i++)
        sum += expected[i];
    HASH_MAP_FOR_EACH (uint64_t, value, &map)
        sum -= *value;
    assert_int_equal(sum, 0);
    hash_map_release(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hash_map_matches_array_after_inserts_and_removals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
