#include "formats/format.h"
#include "trees.h"
#include "unit.h"

static const struct format *folded(void)
{
    return format_require("folded");
}

/* Checks what `text` becomes when it is read and written again. */
static void assert_rewritten(const char *text, const char *expected, const char *warning)
{
    struct profile_list list = {0};
    struct buffer written = {0};
    assert_ok(read_text_as(&list, "folded", text));
    assert_ok(folded()->write(&written, &list));
    assert_string_equal(buffer_text(&written), expected);
    assert_int_equal(list.items->warnings.count, warning != NULL);
    if (warning)
        assert_contains(list.items->warnings.items[0], warning);
    buffer_free(&written);
    profile_list_free(&list);
}

TEST(stacks_are_read_as_people_write_them)
{
    assert_rewritten("a;b 1\na 2\na;b 3", "a 2\na;b 4\n", NULL);
    assert_rewritten("# title\n\n  a ; f(int, int) ;\t1.5 \n", "a;f(int, int) 1.5\n", NULL);
    assert_rewritten("a;;b; 1\na;b;  3\n", "a;b 1\na;b;[unknown] 3\n", NULL);
    assert_rewritten("a;b 1e3\n 7\n", "a;b 1000\n[unknown] 7\n", NULL);
    assert_rewritten("a;b 1\na;c\nwords\n", "a;b 1\n", "f:2: skipped 2 lines");
    assert_rewritten("a;b 1 2\na;c 3 4\n", "a;b 1 2\na;c 3 4\n", "two numbers");
}

TEST(a_bad_count_names_its_line)
{
    struct profile_list list = {0};
    assert_error(read_text_as(&list, "folded", "a;b 1\na;c 1,5\n"), "f:2: '1,5' is not a count");
    assert_error(read_text_as(&list, "folded", "a;b -3\n"), "f:1: '-3' is not a count");
    assert_error(read_text_as(&list, "folded", "a 1e308\nb 1e308\n"), "f:2: the counts are too");
    assert_error(read_text_as(&list, "folded", "# nothing\n"), "no stacks");
    profile_list_free(&list);
}

TEST(tables_are_not_taken_for_stacks)
{
    assert_int_equal(folded()->detect("main;work 3\n"), FORMAT_LIKELY);
    assert_int_equal(folded()->detect("name;size;time\nquick;1000;1 250\n"), FORMAT_NO);
    assert_int_equal(folded()->detect("quick 12\nheap 14\n"), FORMAT_NO);
}

TEST(names_cannot_break_a_line_and_rounding_loses_nothing)
{
    static const char *const names[] = {"#a", "b;c", "d\ne", ""};
    struct profile_list list = {0};
    struct buffer written = {0};
    struct call_tree *tree = &profile_list_add(&list)->tree;
    assert_error(folded()->write(&written, &list), "need a call tree");
    call_tree_set_cost(tree, "wall", "ns");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const uint32_t node = call_tree_child_named(tree, CALL_NONE, names[i]);
        tree->nodes[node].self = 1.25;
    }
    assert_ok(folded()->write(&written, &list));
    assert_string_equal(buffer_text(&written), "_#a 1\nb:c 2\nd e 1\n_ 1\n");
    buffer_free(&written);
    profile_list_free(&list);
}

TEST(any_tree_survives_a_round_trip)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct profile_list list = {0};
        struct buffer written = {0};
        struct call_tree *tree = &profile_list_add(&list)->tree;
        call_tree_set_cost(tree, "samples", "count");
        tree->lacks_calls = true;
        grow_random_tree(tree, &(struct random){seed});
        assert_ok(folded()->write(&written, &list));
        assert_ok(read_text_as(&list, "folded", buffer_text(&written)));
        assert_true(call_tree_equal(&list.items[0].tree, &list.items[1].tree));
        buffer_free(&written);
        profile_list_free(&list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_are_read_as_people_write_them),
        cmocka_unit_test(a_bad_count_names_its_line),
        cmocka_unit_test(tables_are_not_taken_for_stacks),
        cmocka_unit_test(names_cannot_break_a_line_and_rounding_loses_nothing),
        cmocka_unit_test(any_tree_survives_a_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
