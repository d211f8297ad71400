#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/buffer.h"
#include "util/hash.h"
#include "util/names.h"
#include "util/random.h"

TEST(printing_grows_a_buffer_at_every_length)
{
    for (int width = 1; width < 300; width++) {
        struct buffer out = {0};
        buffer_add_char(&out, '<');
        buffer_printf(&out, "%*s", width, ">");
        assert_int_equal(out.length, width + 1);
        assert_string_equal(out.data + width, ">");
        buffer_free(&out);
    }
}

TEST(lists_split_sort_and_join)
{
    struct strlist list = {0};
    assert_null(strlist_array(&list)[0]);
    strlist_split(&list, "b=1\0\0ab=2\0b=3", 13, '\0');
    assert_string_equal(strlist_lookup(&list, "b"), "3");
    assert_null(strlist_lookup(&list, "a"));
    strlist_sort(&list);
    char *joined = strlist_join(&list, ", ");
    assert_string_equal(joined, "ab=2, b=1, b=3");
    assert_null(list.items[list.count]);
    free(joined);
    strlist_free(&list);
}

TEST(names_are_numbered_in_order_of_arrival)
{
    enum { DISTINCT = 2000 };
    size_t arrival[DISTINCT] = {0}; /* number + 1 */
    size_t count = 0;
    struct names names = {0};
    struct random random = {7};
    for (int round = 0; round < 3 * DISTINCT; round++) {
        const size_t chosen = random_below(&random, DISTINCT);
        char name[32];
        size_t number = 0;
        snprintf(name, sizeof(name), "%zu", chosen);
        assert_int_equal(names_find(&number, &names, name), arrival[chosen] != 0);
        if (!arrival[chosen])
            arrival[chosen] = ++count;
        else
            assert_int_equal(number, arrival[chosen] - 1);
        assert_int_equal(names_intern(&names, name), arrival[chosen] - 1);
        assert_string_equal(names.list.items[arrival[chosen] - 1], name);
    }
    assert_int_equal(names_intern_bytes(&names, "new name", 3), count);
    assert_int_equal(names_intern(&names, "new"), count);
    names_free(&names);
}

TEST(keys_that_differ_in_any_part_get_their_own_numbers)
{
    static const uint32_t edges[] = {0, 62, 63, 64, 4095, UINT32_MAX - 1, UINT32_MAX};
    const size_t base = COUNT_OF(edges), count = base * base * base * base;
    struct names keys = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t parts[NAMES_KEY_PARTS];
        for (size_t part = 0, rest = i; part < NAMES_KEY_PARTS; part++, rest /= base)
            parts[part] = edges[rest % base];
        assert_int_equal(names_intern_key(&keys, parts), i % count);
    }
    names_free(&keys);
}

TEST(the_hash_is_fnv_1a)
{
    assert_int_equal(hash_bytes(HASH_START, "foobar", 6), UINT64_C(0x85944171f73967e8));
    assert_int_not_equal(hash_text(hash_text(HASH_START, "ab"), "c"),
                         hash_text(hash_text(HASH_START, "a"), "bc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_grows_a_buffer_at_every_length),
        cmocka_unit_test(lists_split_sort_and_join),
        cmocka_unit_test(names_are_numbered_in_order_of_arrival),
        cmocka_unit_test(keys_that_differ_in_any_part_get_their_own_numbers),
        cmocka_unit_test(the_hash_is_fnv_1a),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
