#include "unit.h"

#include <stdlib.h>

#include "plugin/call_root.h"
#include "plugin/view.h"
#include "profile/call_cut.h"
#include "util/random.h"
#include "util/text.h"

extern const struct view table_view, tree_view;

/* Adds one call of the last name in "a;b;c". */
static uint32_t add_path(struct call_tree *tree, const char *path, double self)
{
    struct strlist names = {0};
    strlist_split(&names, path, strlen(path), ';');
    uint32_t node = call_tree_child_named(tree, CALL_NONE, names.items[0]);
    for (size_t i = 1; i < names.count; i++)
        node = call_tree_child_named(tree, node, names.items[i]);
    tree->nodes[node].calls++;
    tree->nodes[node].self += self;
    strlist_free(&names);
    return node;
}

static struct profile *add_profile(struct profile_list *list)
{
    struct profile *profile = profile_list_add(list);
    profile->header = (struct profile_header){.job = xstrdup("job"), .collector = xstrdup("log")};
    call_tree_set_cost(&profile->tree, "wall", "ns");
    return profile;
}

static struct profile *add_example(struct profile_list *list)
{
    struct profile *profile = add_profile(list);
    add_path(&profile->tree, "main", 100);
    add_path(&profile->tree, "main;token", 50);
    add_path(&profile->tree, "main;parse", 200);
    add_path(&profile->tree, "main;parse;token", 150);
    add_path(&profile->tree, "main;parse;token", 150);
    add_path(&profile->tree, "main;parse;parse", 340);
    add_path(&profile->tree, "main;Quit", 10);
    return profile;
}

/* `words` holds NAME=VALUE, separated by spaces. Only what follows the headings is returned. */
static char *draw(const struct view *view, const struct profile *profile, const char *words)
{
    struct options settings;
    struct options options;
    struct strlist pairs = {0};
    options_init(&settings, &view_settings_table);
    options_init(&options, view->about.options);
    strlist_split(&pairs, words, strlen(words), ' ');
    for (size_t i = 0; i < pairs.count; i++) {
        char *value = strchr(pairs.items[i], '=');
        *value++ = '\0';
        struct options *owner = options_find(options.table, pairs.items[i]) ? &options : &settings;
        assert_ok(options_set(owner, options_find(owner->table, pairs.items[i]), value));
    }
    const struct view_source source = {"file", .profiles = profile, .profile_count = 1};
    struct buffer out = {0};
    assert_ok(view->draw(&out, &(struct view_input){&source, 1, settings.values}, options.values));
    char *text = xstrdup(text_after(buffer_text(&out), "file\n\njob  log\n"));
    buffer_free(&out);
    strlist_free(&pairs);
    options_free(&options);
    options_free(&settings);
    return text;
}

static void assert_drawn(const struct view *view, const struct profile *profile, const char *words,
                         const char *expected)
{
    char *text = draw(view, profile, words);
    assert_string_equal(text, expected);
    free(text);
}

TEST(the_table_counts_recursion_once_and_sums_up_the_rest)
{
    struct profile_list list = {0};
    struct profile *profile = add_example(&list);
    assert_drawn(&table_view, profile, "sort=self limit=2",
                 "    calls   total    self    mean  share  function\n"
                 "        2  840 ns  540 ns  420 ns  84.0%  parse\n"
                 "        3  350 ns  350 ns  117 ns  35.0%  token\n"
                 "    and 2 more functions, with a self of 110 ns\n");
    profile->tree.lacks_calls = true;
    assert_drawn(&table_view, profile, "series=t*",
                 "     total    self  share  function\n"
                 "    350 ns  350 ns  35.0%  token\n");
    assert_drawn(&table_view, profile, "series=x", "    no function matches --series\n");
    profile_list_free(&list);
}

TEST(functions_sort_by_each_key)
{
    static const char *const initials[] = {[ORDER_TOTAL] = "mptQ",
                                           [ORDER_SELF] = "ptQm",
                                           [ORDER_CALLS] = "ptmQ",
                                           [ORDER_MEAN] = "mQtp",
                                           [ORDER_NAME] = "mpQt"};
    struct profile_list list = {0};
    struct call_tree *tree = &add_example(&list)->tree;
    tree->nodes[add_path(tree, "main;parse", 0)].calls = 9;
    tree->nodes[add_path(tree, "main;Quit", 335)].calls = 1;
    for (enum function_order order = ORDER_TOTAL; order <= ORDER_NAME; order++) {
        struct function_figures *figures = call_tree_functions_by(tree, order);
        for (size_t i = 0; i < 4; i++)
            assert_int_equal(*tree->functions.list.items[figures[i].function], initials[order][i]);
        free(figures);
    }
    profile_list_free(&list);
}

TEST(the_tree_sums_up_what_it_hides)
{
    struct profile_list list = {0};
    assert_drawn(&tree_view, add_example(&list), "depth=2 threshold=5%",
                 "    calls    total    self   share  function\n"
                 "        1  1.00 µs  100 ns  100.0%  main\n"
                 "        1   840 ns  200 ns   84.0%  ├─ parse\n"
                 "            640 ns           64.0%  │  └─ … 2 more past depth 2\n"
                 "        1    50 ns   50 ns    5.0%  ├─ token\n"
                 "             10 ns            1.0%  └─ … 1 more under 5%\n");
    profile_list_free(&list);
}

TEST(callers_share_the_time_of_the_function)
{
    struct profile_list list = {0};
    assert_drawn(&tree_view, add_example(&list), "callers=token",
                 "    calls   total   share  function, then its callers\n"
                 "        3  350 ns  100.0%  token\n"
                 "        2  300 ns   85.7%  ├─ parse\n"
                 "        2  300 ns   85.7%  │  └─ main\n"
                 "        1   50 ns   14.3%  └─ main\n");
    profile_list_free(&list);
}

TEST(names_cannot_steer_the_terminal)
{
    struct profile_list list = {0};
    struct profile *profile = add_profile(&list);
    add_path(&profile->tree, "a\x1b[2J;b\r\xc2\x9b", 0);
    for (int i = 0; i < 2; i++) {
        char *text = draw(i ? &tree_view : &table_view, profile, "");
        assert_contains(text, "[2J");
        assert_null(strpbrk(text, "\x1b\r\x9b"));
        assert_null(strstr(text, "nan"));
        free(text);
    }
    profile_list_free(&list);
}

TEST(a_very_deep_tree_keeps_its_lines_short)
{
    struct profile_list list = {0};
    struct profile *profile = add_profile(&list);
    struct call_tree *tree = &profile->tree;
    for (uint32_t level = 0, node = CALL_NONE; level < 100000; level++) {
        node = call_tree_child_named(tree, node, level % 2 ? "odd" : "even");
        const uint32_t leaf = call_tree_child_named(tree, node, "leaf");
        tree->nodes[leaf].self = 1;
    }
    char *text = draw(&tree_view, profile, "depth=0 threshold=0");
    assert_contains(text, "[100001] leaf\n");
    assert_true(strlen(text) < tree->count * 200);
    free(text);
    text = draw(&tree_view, profile, "depth=0 threshold=0 callers=leaf");
    assert_contains(text, "more past depth");
    free(text);
    profile_list_free(&list);
}

TEST(a_root_merges_outermost_calls_and_keeps_their_single_calls)
{
    struct profile_list list = {0};
    add_path(&add_profile(&list)->tree, "other", 1);
    struct profile *profile = add_example(&list);
    for (uint32_t i = 0; i < profile->tree.count; i++)
        *ARRAY_PUSH(profile->calls.items, profile->calls.count, profile->calls.capacity) =
            (struct call_record){i, i, 1};
    assert_error(call_root_apply(&list, "main/tokn"), "'tokn'; nearest: token");
    assert_error(call_root_apply(&list, "token/main"), "no calls follow the path");
    assert_error(call_root_apply(&list, "/"), "no function matches");
    assert_error(call_root_apply(&list, ""), "no function matches");
    assert_int_equal(list.count, 2);
    assert_ok(call_root_apply(&list, "token"));
    assert_int_equal(list.count, 1);
    profile = list.items;
    assert_int_equal(profile->tree.count, 1);
    assert_close(profile->tree.nodes[0].calls, 3, 0);
    assert_close(profile->tree.nodes[0].self, 350, 0);
    assert_int_equal(profile->calls.count, 2);
    assert_int_equal(profile->calls.items[1].node, 0);
    assert_int_equal(profile->calls.items[1].start_ns, 3);
    profile_list_free(&list);
}

TEST(a_path_splits_only_between_names)
{
    static const struct {
        const char *path, *node;
    } cases[] = {
        {"a/b", "a;b"},
        {"/a/b/", "a;b"},
        {"a>b", "a;b"},
        {"a -> b", "a;b"},
        {"find", "a;find"},
        {"a/List::find", "a;ns::List<std::pair<int, int> >::find(int) const"},
        {"a > ns::List<std::pair<int, int> >::find(int) const",
         "a;ns::List<std::pair<int, int> >::find(int) const"},
        {"operator/", "a;operator/"},
        {"a/operator//b", "a;operator/;b"},
        {"a/operator>/b", "a;operator>;b"},
        {"a > operator> > b", "a;operator>;b"},
        {"operator</b", "a;operator<;b"},
        {"operator->/b", "a;operator->;b"},
        {"my_operator/b", "a;my_operator;b"},
        {"java/io/File", "a;java/io/File"},
        {"java/io/File;b", "a;java/io/File;b"},
    };
    struct call_tree tree = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add_path(&tree, cases[i].node, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint32_t node = add_path(&tree, cases[i].node, 1);
        bool *ends = call_root_find(&tree, cases[i].path);
        for (uint32_t j = 0; j < tree.count; j++)
            if (!ends || ends[j] != (j == node))
                fail_msg("%s does not end at %s alone", cases[i].path, cases[i].node);
        free(ends);
    }
    call_tree_free(&tree);
}

TEST(any_cut_has_the_total_of_its_function)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    struct random random = {1};
    for (int round = 0; round < 100; round++) {
        struct call_tree tree = {0};
        for (int i = 0; i < 100; i++) {
            const size_t parent = random_below(&random, tree.count + 1);
            const uint32_t node =
                call_tree_child_named(&tree, parent == tree.count ? CALL_NONE : (uint32_t)parent,
                                      names[random_below(&random, COUNT_OF(names))]);
            tree.nodes[node].self += (double)random_below(&random, 1000);
        }
        struct function_figures *figures = call_tree_functions(&tree);
        bool *marks = call_root_find(&tree, tree.functions.list.items[0]);
        struct call_tree callers;
        call_cut_callers(&callers, &tree, marks, SIZE_MAX, 0);
        call_cut_below(&tree, &(struct call_log){0}, marks);
        for (int i = 0; i < 2; i++) {
            struct call_tree *cut = i ? &callers : &tree;
            double *totals = call_tree_totals(cut);
            assert_close(totals[0], figures[0].total, 0);
            free(totals);
            call_tree_free(cut);
        }
        free(marks);
        free(figures);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_counts_recursion_once_and_sums_up_the_rest),
        cmocka_unit_test(functions_sort_by_each_key),
        cmocka_unit_test(the_tree_sums_up_what_it_hides),
        cmocka_unit_test(callers_share_the_time_of_the_function),
        cmocka_unit_test(names_cannot_steer_the_terminal),
        cmocka_unit_test(a_very_deep_tree_keeps_its_lines_short),
        cmocka_unit_test(a_root_merges_outermost_calls_and_keeps_their_single_calls),
        cmocka_unit_test(a_path_splits_only_between_names),
        cmocka_unit_test(any_cut_has_the_total_of_its_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
