/* Which sizes and cases the pairs judge, and on which they spend further runs. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "profile/encoding.h"
#include "run/pairs.h"
#include "util/number.h"

enum { CASES = 200, ODD = 7 };

static const struct metric count = {"instructions", "count", {NOISE_NONE}};
static const struct metric missed = {
    CASE_UNCOUNTED_METRIC, "ns", {NOISE_TIMING, .is_detail = true}};
static const struct metric wall = {"wall", "ns", {NOISE_TIMING}};

/* One series with 200 cases, of which one costs `odd` on the new side where the others cost 100. */
static void add_pair(struct pairs *pairs, const struct metric *metric, double odd, size_t waiting)
{
    struct profile runs[SIDES] = {0};
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 1; i <= CASES; i++) {
            const double size = (double)i;
            case_list_add(&runs[side].cases, "a", size, number_exact(size).text);
            series_add_sized(profile_metric_series(&runs[side], "a", metric), size,
                             side == SIDE_NEW && i == ODD ? odd : 100);
            series_add_sized(profile_metric_series(&runs[side], "a", &missed), size, i == waiting);
        }
        pairs_keep_run(pairs, side, &runs[side]);
    }
    assert_true(pairs_add(pairs, 0, runs));
    pairs_look(pairs, false);
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&runs[side]);
}

static void assert_filters(struct strlist filters[SIDES], const char *expected)
{
    for (enum side side = 0; side < SIDES; side++) {
        char *text = strlist_join(&filters[side], " ");
        assert_string_equal(text, expected);
        free(text);
        strlist_free(&filters[side]);
    }
}

TEST(one_worse_case_is_found_and_timed_with_the_one_that_waits)
{
    struct pairs pairs = {.job_count = 1};
    struct strlist filters[SIDES] = {0};
    struct pairing pairing;
    add_pair(&pairs, &count, 103, 9);
    assert_true(pairs_are_waiting(NULL, &pairs, 0));
    add_pair(&pairs, &count, 103, 9);
    assert_false(pairs_are_waiting(NULL, &pairs, 0));
    assert_true(pairs_describe(&pairing, &pairs, 0));
    assert_int_equal(pairing.verdict, VERDICT_REGRESSION);
    assert_true(pairing.size == ODD && pairing.new_value == 103);
    assert_true(pairs_choose_timed(filters, &pairs, NULL));
    assert_filters(filters, "7 9");

    add_pair(&pairs, &wall, 100, 0);
    assert_true(pairs_are_waiting(filters, &pairs, 0));
    assert_filters(filters, "7 9");
    pairs_free(&pairs);
}

TEST(unchanged_counts_need_no_timing_though_one_run_was_disturbed)
{
    struct pairs pairs = {.job_count = 1};
    struct strlist filters[SIDES] = {0};
    add_pair(&pairs, &count, 100, 9);
    add_pair(&pairs, &count, 100, 0);
    assert_false(pairs_choose_timed(filters, &pairs, NULL));
    pairs_free(&pairs);
}

TEST(only_a_case_that_does_not_repeat_is_counted_again)
{
    struct pairs pairs = {.job_count = 1};
    struct strlist filters[SIDES] = {0};
    add_pair(&pairs, &count, 150, 0);
    add_pair(&pairs, &count, 160, 0);
    assert_true(pairs_are_waiting(filters, &pairs, 0));
    assert_filters(filters, "7");
    pairs_free(&pairs);
}

TEST(a_smaller_size_of_the_job_gets_pairs_while_it_looks_worse)
{
    struct pairs pairs = {.job_count = 1};
    struct pairing pairing;
    for (size_t round = 0; round < 40; round++) {
        for (size_t place = 0; place < 3; place++) {
            struct profile runs[SIDES] = {0};
            for (enum side side = 0; side < SIDES; side++)
                series_add_sized(profile_metric_series(&runs[side], "a", &wall), (double)place + 1,
                                 side == SIDE_OLD ? 100 : (place ? 100 : 200) + sin((double)round));
            pairs_add(&pairs, place, runs);
            for (enum side side = 0; side < SIDES; side++)
                profile_free(&runs[side]);
        }
        if (round == 0) {
            assert_true(pairs_are_waiting(NULL, &pairs, 0));
            assert_false(pairs_are_waiting(NULL, &pairs, 1));
        }
    }
    pairs_look(&pairs, true);
    assert_true(pairs_describe(&pairing, &pairs, 0));
    assert_true(pairing.verdict == VERDICT_REGRESSION && pairing.size == 1);
    pairs_free(&pairs);
}

TEST(a_stored_case_keeps_its_lines_and_is_found_by_size)
{
    struct profile profile = {.header = {.job = xstrdup("j"), .collector = xstrdup("c")}};
    for (size_t size = 1; size <= 3; size++) {
        struct benchmark_case *item = case_list_add(&profile.cases, "a", (double)size, "a/n");
        call_tree_set_cost(&item->tree, count.name, count.unit);
        call_tree_child_named(&item->tree, CALL_NONE, "f");
        item->tree.nodes->self = 10 * (double)size;
        line_table_add_size(&item->lines, (double)size);
        line_table_add(&item->lines, "f.c", 5, "f");
        item->lines.costs[0] = 10 * (double)size;
    }
    struct buffer blob = {0}, derived_blob = {0};
    struct profile read, derived, scratch;
    assert_int_equal(profile_encode(&blob, &profile, NULL), 0);
    assert_int_equal(profile_decode(&read, blob.data, blob.length, NULL), 0);
    assert_int_equal(profile_encode(&derived_blob, &profile, &read), 0);
    assert_true(derived_blob.length < blob.length);
    assert_int_equal(profile_decode(&derived, derived_blob.data, derived_blob.length, &read), 0);
    const struct profile *part = profile_focus(&scratch, &derived, "a", 2);
    assert_int_equal(part->lines.size_count, 2);
    assert_true(part->lines.costs[1] == 20 && call_tree_whole_cost(&part->tree) == 20);
    profile_free(&scratch);
    profile_free(&derived);
    profile_free(&read);
    profile_free(&profile);
    buffer_free(&derived_blob);
    buffer_free(&blob);
}

TEST(runs_without_a_sample_neither_erase_nor_double_those_of_another)
{
    struct pairs pairs = {.job_count = 1};
    for (size_t round = 0; round < 3; round++) {
        struct profile runs[SIDES] = {0};
        for (enum side side = 0; side < SIDES; side++) {
            struct profile *run = &runs[side];
            series_add(profile_metric_series(run, "a", &wall), 100);
            if (round == 1) {
                const uint32_t node = call_tree_child_named(&run->tree, CALL_NONE, "f");
                run->tree.nodes[node].self = run->tree.sample_cost = 50;
                call_tree_set_cost(&run->tree, "user", "ns");
                line_table_add_size(&run->lines, NAN);
                const size_t line = line_table_add(&run->lines, "f.c", 1, "f");
                *line_table_costs(&run->lines, line) = 50;
            }
            pairs_keep_run(&pairs, side, run);
        }
        assert_true(pairs_add(&pairs, 0, runs));
        for (enum side side = 0; side < SIDES; side++)
            profile_free(&runs[side]);
    }
    const struct profile *kept = &pairs.profiles[SIDE_NEW];
    assert_non_null(kept->tree.unit);
    assert_true(*line_table_costs(&kept->lines, 0) == 50);
    pairs_free(&pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_worse_case_is_found_and_timed_with_the_one_that_waits),
        cmocka_unit_test(unchanged_counts_need_no_timing_though_one_run_was_disturbed),
        cmocka_unit_test(only_a_case_that_does_not_repeat_is_counted_again),
        cmocka_unit_test(a_smaller_size_of_the_job_gets_pairs_while_it_looks_worse),
        cmocka_unit_test(runs_without_a_sample_neither_erase_nor_double_those_of_another),
        cmocka_unit_test(a_stored_case_keeps_its_lines_and_is_found_by_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
