#include <stdlib.h>

#include "formats/profile_log.h"
#include "unit.h"
#include "util/number.h"
#include "util/random.h"
#include "util/text.h"

#define AT(name, time) name " -- time : " time "s\n"

static int add_text(struct profile *profile, const char *text)
{
    struct input input;
    input_open_text(&input, "f", text);
    const int result = profile_log_add(profile, &input);
    input_close(&input);
    return result;
}

/* Each node as "caller>name calls self;", then the warnings; or the error. */
static char *describe(const char *text)
{
    struct profile profile = {0};
    struct buffer out = {0};
    const struct call_tree *tree = &profile.tree;
    const bool is_read = add_text(&profile, text) == 0;
    for (uint32_t i = 0; is_read && i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        buffer_printf(&out, "%s>%s %.0f %.0f;",
                      node->parent == CALL_NONE ? "" : call_tree_name(tree, node->parent),
                      call_tree_name(tree, i), node->calls, node->self);
    }
    for (size_t i = 0; is_read && i < profile.warnings.count; i++)
        buffer_printf(&out, "%s;", profile.warnings.items[i]);
    buffer_add_text(&out, is_read ? "" : error_message());
    profile_free(&profile);
    return buffer_detach(&out);
}

static void expect(const char *text, const char *start)
{
    char *found = describe(text);
    assert_contains(found, start);
    assert_non_null(text_after(found, start));
    free(found);
}

/* Far from both ends of the text, lines are taken the fast way. */
static void expect_amid_calls(const char *lines, const char *start)
{
    static const char call[] = AT("f", "1.000005") AT("END", "1.000005");
    char *text = xformat("%s%s%s%s%s%s", call, call, lines, call, call, call);
    expect(text, start);
    free(text);
}

// clang-format off
TEST(spellings_give_the_clean_result)
{
    static const char *const logs[] = {
        AT("main", "7.000001") AT("f", "7.000020") AT("END", "7.000300") AT("END", "8.000000"),
        "  main--time:7,000001s\n\n# note\n\tf  --  TIME  :  7.000020 s \nEnd -- time : 7.000300s\n"
        "End -- time : 8s",
        AT("main", "7.1") AT("f", "7.20") AT("END", "7.300") AT("END", "8.0"),
        AT("main", "7.000001000") AT("f", "7.00002") AT("END", "7.0003") AT("END", "8.0000000001"),
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        expect(logs[i], ">main 1 999719000;main>f 1 280000;");
    expect(AT("f", "0.672") AT("END", "0.1234567"), ">f 1 1233895;f:1: 2 times without leading");
}

TEST(names_hold_anything)
{
    expect(AT("a::operator--", "1.000000") AT("operator< (x -- y)", "1.000000")
           AT("end", "1.000000") AT("END", "1.000001") AT("END", "1.000001") AT("END", "1.000001"),
           ">a::operator-- 1 0;a::operator-->operator< (x -- y) 1 0;operator< (x -- y)>end 1 1000;");
}

TEST(repairs_name_the_line_and_the_count)
{
    expect("Title\n" AT("main", "1.000000") AT("f", "1.000002") AT("g", "1.000003") "END -- time : 1.0",
           ">main 1 2000;main>f 1 1000;f>g 1 0;"
           "f:1: 1 line of text before the first call, skipped;f:5: 1 line cut off, dropped;"
           "f:2: main has no END: 3 calls left open, closed at the last time seen;");
    expect(AT("f", "1.000000") AT("END", "1.000002") "g -- ti", ">f 1 2000;f:3: 1 line cut off");
    expect(AT("f", "1.000000") AT("END", "1.000002") "g -- time : 1.\n\n", ">f 1 2000;f:3: 1 line cut");
}

#define OPEN_RUN(second) \
    AT("main", second ".000000") AT("f", second ".000001") AT("END", second ".000004")

TEST(appended_runs_add_up)
{
    const char *const twice = ">main 2 2000;main>f 2 6000;f:4: 1 appended run";
    expect(OPEN_RUN("0") OPEN_RUN("0"), twice);
    expect(OPEN_RUN("5") OPEN_RUN("60"), twice);
    expect(OPEN_RUN("5") "g -- time : 5.0" OPEN_RUN("60"),
           ">main 2 2000;main>f 2 6000;f:4: 1 line cut off, dropped;f:4: 1 appended run");
    expect(AT("f", "5.000000") AT("END", "5.000001") AT("g", "2.000000") AT("END", "2.000002"),
           ">f 1 1000;>g 1 2000;f:3: 1 appended run");
    expect(AT("f", "0.000001") AT("g", "0.000009") AT("f", "0.000002"),
           ">f 2 8000;f>g 1 0;f:3: 1 appended run");
    expect(AT("main", "1.000000") AT("main", "1.000001") AT("main", "2.000001"),
           ">main 1 1000;main>main 1 1000000000;main>main 1 0;");
}

TEST(faults_name_their_line)
{
    expect(AT("END", "1.000000"), "f:1: an END with no call open");
    expect(AT("f", "1.000000") AT("END", "1.000000") AT("END", "1.000000"), "f:3: an END with no");
    expect(AT("f", "1.000002") AT("END", "1.000001"), "f:2: time runs backwards by 1");
    expect(OPEN_RUN("5") AT("f", "1.000000"), "f:4: time runs backwards");
    expect(AT("f", "1.000000") AT("f", "9.000000") AT("f", "8.000000"), "f:3: time runs backwards");
    expect(AT("f", "1.000000") AT("END", "1.00000:"), "f:2: expected");
    expect(AT("f", "1.000000") "words\n" AT("END", "1.000000"), "f:2: expected");
    expect(AT("f", "1.000000") "g -- time : 1.0\n" AT("END", "1.000000"), "f:2: expected");
    expect(AT("f", "1.000000") "g -- time : 1" AT("END", "1.000000"), "f:2: two lines run");
    expect(AT("f", "99999999999999999999.000000"), "f:1: expected");
    expect("words\n", "f:1: expected");
    expect_amid_calls(AT("END", "1.000005"), "f:5: an END with no");
    expect_amid_calls(AT("g", "1.000005") AT("END", "1.000004"), "f:6: time runs backwards");
    expect_amid_calls(AT("g", "1.00000:"), "f:5: expected");
    expect_amid_calls(AT("", "1.000005"), "f:5: expected");
    expect_amid_calls("g -- time : 1" AT("END", "1.000005"), "f:5: two lines run");
    expect_amid_calls(AT(" f ", "1.000005"), ">f 3 0;f>f 3 0;f:5: f has no END");
}
// clang-format on

TEST(deep_logs_need_no_stack_and_drop_single_calls)
{
    enum { DEPTH = 100000 };
    struct buffer text = {0};
    struct profile profile = {0};
    for (int i = 0; i < 2 * DEPTH; i++)
        buffer_printf(&text, "%s -- time : 1.%06ds\n", i < DEPTH ? "f" : "END", i);
    assert_ok(add_text(&profile, text.data));
    struct function_figures *figures = call_tree_functions(&profile.tree);
    assert_int_equal(profile.tree.count, DEPTH);
    assert_close(figures->total, (2 * DEPTH - 1) * 1000.0, 0);
    assert_int_equal(profile.calls.count, 0);
    assert_ok(add_text(&profile, AT("g", "1.000000")));
    assert_int_equal(profile.calls.count, 0);
    free(figures);
    profile_free(&profile);
    buffer_free(&text);
}

/* Writes a random log, and adds to `truth` what it means. */
static void invent_log(struct buffer *text, struct profile *truth, struct random *random)
{
    static const char *const names[] = {"f",
                                        "g",
                                        "operator<",
                                        "a b",
                                        "x--",
                                        "ENDS",
                                        "a_name_of_many_letters_1",
                                        "a_name_of_many_letters_2",
                                        "příliš"};
    enum { LINES = 300 };
    const int digits = (int[]){0, 6, 9}[random_below(random, 3)];
    const int64_t unit = digits == 9 ? 1 : 1000;
    const int64_t first = (int64_t)random_below(random, 2) * 1375041850 * NS_PER_SECOND;
    struct call_log *calls = &truth->calls;
    size_t open[LINES];
    size_t depth = 0;
    int64_t time = 0;
    for (size_t i = 0; i < LINES || depth; i++) {
        const uint32_t node = depth ? calls->items[open[depth - 1]].node : CALL_NONE;
        const int64_t step = i ? (int64_t)random_below(random, 50000000) / unit * unit : 0;
        const char *name = "END";
        time += step;
        if (depth)
            truth->tree.nodes[node].self += (double)step;
        if (depth && (i >= LINES || random_below(random, 2))) {
            struct call_record *call = &calls->items[open[--depth]];
            call->duration_ns = time - call->start_ns;
        } else {
            name = names[random_below(random, COUNT_OF(names))];
            const uint32_t callee = call_tree_child_named(&truth->tree, node, name);
            truth->tree.nodes[callee].calls++;
            open[depth++] = calls->count;
            *ARRAY_PUSH(calls->items, calls->count, calls->capacity) =
                (struct call_record){callee, time};
        }
        const bool is_tight = random_below(random, 10) == 0;
        buffer_printf(text, "%s%s%lld.%0*llds%s\n", name, is_tight ? "--time:" : " -- time : ",
                      (long long)((first + time) / NS_PER_SECOND), digits,
                      (long long)(time % NS_PER_SECOND / unit), is_tight ? " " : "");
    }
    call_tree_set_cost(&truth->tree, "wall", "ns");
}

TEST(random_logs_read_back_exactly)
{
    struct random random = {1};
    for (size_t i = 0; i < 100; i++) {
        struct profile truth = {0};
        struct profile found = {0};
        for (size_t logs = 1 + random_below(&random, 3); logs > 0; logs--) {
            struct buffer text = {0};
            invent_log(&text, &truth, &random);
            assert_ok(add_text(&found, text.data));
            buffer_free(&text);
        }
        assert_true(call_tree_equal(&found.tree, &truth.tree));
        assert_true(call_log_equal(&found.calls, &truth.calls));
        profile_free(&found);
        profile_free(&truth);
    }
}

TEST(a_log_cut_anywhere_reads_and_a_damaged_one_names_a_line)
{
    static const char damage[] = "\n -.:s09E";
    struct random random = {2};
    for (size_t i = 0; i < 500; i++) {
        struct profile truth = {0};
        struct profile found = {0};
        struct buffer text = {0};
        invent_log(&text, &truth, &random);
        buffer_resize(&text, 1 + random_below(&random, text.length));
        assert_ok(add_text(&found, text.data));
        text.data[random_below(&random, text.length)] = damage[random_below(&random, 9)];
        if (add_text(&found, text.data) < 0)
            assert_non_null(text_after(error_message(), "f:"));
        for (size_t j = 0; j < found.tree.count; j++)
            assert_true(found.tree.nodes[j].self >= 0);
        buffer_free(&text);
        profile_free(&found);
        profile_free(&truth);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_the_clean_result),
        cmocka_unit_test(names_hold_anything),
        cmocka_unit_test(repairs_name_the_line_and_the_count),
        cmocka_unit_test(appended_runs_add_up),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(deep_logs_need_no_stack_and_drop_single_calls),
        cmocka_unit_test(random_logs_read_back_exactly),
        cmocka_unit_test(a_log_cut_anywhere_reads_and_a_damaged_one_names_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
