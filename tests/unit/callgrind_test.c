#include <stdio.h>
#include <stdlib.h>

#include "formats/callgrind.h"
#include "formats/format.h"
#include "unit.h"
#include "util/file.h"
#include "util/random.h"

#define SAMPLES TESTS_DIR "/../../shared/data/formats/callgrind"

static int read_text(struct profile *out, const char *text)
{
    struct input input;
    *out = (struct profile){.header.job = xstrdup("job")};
    input_open_text(&input, "f", text);
    const int result = format_require("callgrind")->read(out, &input);
    input_close(&input);
    return result;
}

static struct function_figures figures_of(const struct call_tree *tree, const char *name)
{
    size_t number = 0;
    assert_true(names_find(&number, &tree->functions, name));
    struct function_figures *all = call_tree_functions(tree);
    const struct function_figures figures = all[number];
    free(all);
    return figures;
}

static double whole_of(const struct call_tree *tree)
{
    double whole = 0;
    for (size_t i = 0; i < tree->count; i++)
        whole += tree->nodes[i].self;
    return whole;
}

TEST(other_tools_files_give_their_values)
{
    static const struct {
        const char *file;
        size_t events;
        double total;
        const char *function;
        double self, calls;
    } rows[] = {
        {"selinux", 1, 95507934985},
        {"issue35", 1, 9600070538},
        {"empty", 9, 0},
        {"multiple-event-types", 2, 8200, "main", 200, 0},
        {"multiple-event-types", 2, 8200, "func1", 1000, 1},
        {"multiple-event-types", 2, 8200, "func2", 7000, 5},
        {"cfn-reset", 1, 40, "alpha", 10, 0},
        {"recursive-instr", 9, 2969, "main", 16, 1},
        {"recursive-instr", 9, 2969, "fib", 21, 1},
        {"recursive-instr", 9, 2969, "fib'2", 2806, 176},
    };
    if (!file_is_folder(SAMPLES))
        skip();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct profile_list list = {0};
        char *path = xformat(SAMPLES "/%s.callgrind", rows[i].file);
        assert_ok(format_read_file(&list, path, &(struct format_options){0}));
        const struct profile *profile = list.items;
        assert_int_equal(profile->series_count, rows[i].events);
        assert_int_equal(profile->warnings.count, 0);
        assert_close(profile->series[0].values[0], rows[i].total, 0);
        assert_close(whole_of(&profile->tree), rows[i].total, 0);
        if (rows[i].function) {
            assert_close(figures_of(&profile->tree, rows[i].function).self, rows[i].self, 0);
            assert_close(figures_of(&profile->tree, rows[i].function).calls, rows[i].calls, 0);
        }
        profile_list_free(&list);
        free(path);
    }
}

TEST(a_shared_callee_is_split_as_its_callers_spent)
{
    struct profile profile;
    assert_ok(read_text(&profile, "events: Ir\n"
                                  "fn=(1) main\n1 1\ncfn=(2) a\ncalls=1 0\n1 900\n"
                                  "cfn=(3) b\ncalls=1 0\n1 100\n"
                                  "fn=(2)\ncfn=(4) work\ncalls=1 0\n1 900\n"
                                  "fn=(3)\ncfn=(4)\ncalls=1 0\n1 100\n"
                                  "fn=(4)\n1 200\ncob=(1) /lib/x.so\ncfn=0x00ab\ncalls=2 0\n1 800\n"
                                  "ob=(1)\nfn=0x00ab\n+1 800\n"));
    assert_int_equal(profile.tree.count, 7);
    assert_close(figures_of(&profile.tree, "main").total, 1001, 0);
    assert_close(figures_of(&profile.tree, "a").total, 900, 0);
    assert_close(figures_of(&profile.tree, "b").total, 100, 0);
    assert_close(figures_of(&profile.tree, "x.so+0xab").self, 800, 0);
    profile_free(&profile);
}

TEST(faults_name_their_line)
{
    static const char *const rows[][2] = {
        {"events: Ir\n1 2\n", "f:2: costs need"},
        {"events: Ir\nfn=(3)\n", "f:2: (3) is used before"},
        {"events: Ir\nfn=a\n1 2 3\n", "f:3: more costs"},
        {"events: Ir\nfn=a\n1 2x\n", "f:3: expected a whole number"},
        {"events: Ir\nfn=a\n1 99999999999999999999\n", "f:3: expected a whole number"},
        {"events: Ir\nfn=a\ncalls=1 0\n", "f:3: calls= needs"},
        {"events: Ir\nfn=a\ncfn=b\ncalls=1 0\nfn=b\n", "f:5: expected the costs"},
        {"events: Ir\nevents: Dr\n", "f:2: these events differ"},
        {"events:\n", "f:1: events: must name"},
        {"version: 1\n", "no events: line"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct profile profile;
        assert_error(read_text(&profile, rows[i][0]), rows[i][1]);
        profile_free(&profile);
    }
}

TEST(a_cut_file_gives_what_it_has_and_a_warning)
{
    struct profile profile;
    assert_ok(read_text(&profile, "events: Ir\nfn=a\n1 5\ncf"));
    assert_close(whole_of(&profile.tree), 5, 0);
    assert_int_equal(profile.warnings.count, 1);
    profile_free(&profile);
}

/* With `reach` 2 and no cycles, the number of paths is exponential. */
static void check_random_graph(struct random *random, uint32_t count, uint32_t reach,
                               bool has_cycles)
{
    struct callgrind_graph graph = {0};
    struct function_figures *expected = xcalloc(count, sizeof(*expected));
    for (uint32_t i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof(name), "%u", i);
        expected[i].self = (double)random_below(random, 1000000);
        callgrind_graph_add_self(&graph, callgrind_graph_function(&graph, name), expected[i].self);
    }
    for (uint32_t i = 0; i < count * 3; i++) {
        const uint32_t callee = (uint32_t)(i / 3 + 1 + random_below(random, reach));
        const double calls = (double)random_below(random, 50);
        if (callee >= count && !has_cycles)
            continue;
        callgrind_graph_add_calls(&graph, i / 3, callee % count, calls,
                                  (double)random_below(random, 1000000000));
        expected[callee % count].calls += calls;
    }
    struct call_tree tree = {0};
    callgrind_graph_unfold(&tree, &graph);
    assert_true(tree.count <= count * 4 + CALLGRIND_EXTRA_NODES_MAX);
    assert_int_equal(tree.functions.list.count, count);
    struct function_figures *found = call_tree_functions(&tree);
    for (uint32_t i = 0; i < count; i++) {
        const size_t number = strtoul(tree.functions.list.items[i], NULL, 10);
        assert_close(found[i].self, expected[number].self, 0);
        assert_close(found[i].calls, expected[number].calls, 0);
    }
    for (size_t i = 0; i < tree.count; i++)
        assert_true(tree.nodes[i].self >= 0 && tree.nodes[i].calls >= 0);
    free(found);
    free(expected);
    call_tree_free(&tree);
    call_tree_free(&graph.table);
}

TEST(any_graph_unfolds_exactly_and_within_bounds)
{
    struct random random = {1};
    for (uint32_t count = 1; count < 60; count++)
        check_random_graph(&random, count, count, true);
    check_random_graph(&random, 50000, 2, false);
    check_random_graph(&random, 20000, 20000, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_tools_files_give_their_values),
        cmocka_unit_test(a_shared_callee_is_split_as_its_callers_spent),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(a_cut_file_gives_what_it_has_and_a_warning),
        cmocka_unit_test(any_graph_unfolds_exactly_and_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
