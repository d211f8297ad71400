/* The gate's rules, on made-up profiles, both stored and as pairs of runs. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/pairs.h"
#include "check/stored.h"
#include "check/words.h"
#include "util/alloc.h"
#include "verdict/report.h"

struct sides {
    struct profile_list lists[SIDES];
    struct profile *old, *new;
    struct stored_request request;
    struct comparison result;
};

static void describe(struct profile *profile)
{
    profile->header.job = xstrdup("app");
    profile->header.collector = xstrdup("time");
}

static int make_sides(void **state)
{
    struct sides *sides = *state = xcalloc(1, sizeof(*sides));
    describe(sides->old = profile_list_add(&sides->lists[SIDE_OLD]));
    describe(sides->new = profile_list_add(&sides->lists[SIDE_NEW]));
    sides->request.old = &sides->lists[SIDE_OLD];
    sides->request.new = &sides->lists[SIDE_NEW];
    return 0;
}

static int free_sides(void **state)
{
    struct sides *sides = *state;
    profile_list_free(&sides->lists[SIDE_OLD]);
    profile_list_free(&sides->lists[SIDE_NEW]);
    comparison_free(&sides->result);
    free(sides);
    return 0;
}

/* Returns the first change. */
static const struct change *compare(struct sides *sides)
{
    comparison_free(&sides->result);
    stored_compare(&sides->result, &sides->request);
    return sides->result.changes;
}

static struct series *set_value(struct profile *profile, const char *name, const char *metric,
                                const char *unit, double value)
{
    struct series *series = profile_series(profile, name, metric, unit);
    series_clear_samples(series);
    for (int i = -2; i <= 2; i++)
        series_add(series, value * (1 + i * 0.001));
    return series;
}

/* Milliseconds of factor * n^power, three times at each n of 1, 2, 4 ... 64. */
static struct series *set_curve(struct profile *profile, const char *class, double factor,
                                double power)
{
    struct series *series = profile_series(profile, "app", "cpu", "ns");
    series_clear_samples(series);
    for (int i = 0; i < 21; i++)
        series_add_sized(series, 1 << i / 3, 1e6 * factor * pow(1 << i / 3, power));
    snprintf(series->growth.class_name, MODEL_NAME_MAX, "%s", class);
    return series;
}

TEST(stored_timings_at_a_smaller_size_must_all_be_worse)
{
    struct sides *sides = *state;
    set_curve(sides->old, "linear", 1, 1);
    struct series *new = set_curve(sides->new, "linear", 1, 1);
    new->values[3] *= 4;
    new->values[4] *= 4;
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    new->values[5] *= 4;
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
}

static void add_function(struct profile *profile, const char *name, double self)
{
    call_tree_set_cost(&profile->tree, "wall", "ns");
    const uint32_t root = call_tree_child_named(&profile->tree, CALL_NONE, "main");
    const uint32_t node = call_tree_child_named(&profile->tree, root, name);
    profile->tree.nodes[node].self = self;
}

TEST(each_metric_has_its_threshold_and_floor)
{
    static const struct {
        const char *metric, *unit;
        double old, new;
        bool higher_is_better;
        enum verdict verdict;
    } cases[] = {
        {"wall", "ns", 1e7, 1.4e7, false, VERDICT_UNCHANGED},
        {"wall", "ns", 1e7, 1.6e7, false, VERDICT_REGRESSION},
        {"wall", "ns", 1e7, 5e6, false, VERDICT_IMPROVEMENT},
        {"rate", "op/s", 100, 50, true, VERDICT_REGRESSION},
        {"instructions", "count", 1e6, 1.005e6, false, VERDICT_UNCHANGED},
        {"instructions", "count", 1e6, 1.02e6, false, VERDICT_REGRESSION},
        {"allocations", "count", 0, 0, false, VERDICT_UNCHANGED},
        {"allocations", "count", 0, 5, false, VERDICT_REGRESSION},
        {"rss", "B", 1e6, 1.3e6, false, VERDICT_UNCHANGED},
        {"rss", "B", 1e8, 1.1e8, false, VERDICT_REGRESSION},
    };
    struct sides *sides = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_value(sides->old, "app", cases[i].metric, cases[i].unit, cases[i].old);
        struct series *new =
            set_value(sides->new, "app", cases[i].metric, cases[i].unit, cases[i].new);
        new->traits.higher_is_better = cases[i].higher_is_better;
        assert_int_equal(compare(sides)->verdict, cases[i].verdict);
        series_clear_samples(new);
    }
}

TEST(a_jobs_threshold_does_not_narrow_that_of_stored_timings)
{
    struct sides *sides = *state;
    char name[] = "app";
    struct job job = {.definition = &(struct config_job){.name = name}, .full_name = name};
    options_init(&job.gate, &gate_settings_table);
    assert_ok(options_set(&job.gate, &gate_settings_table.specs[0], "5%"));
    sides->request.jobs = &(struct job_list){.items = &job, .count = 1};
    set_value(sides->old, "app", "wall", "ns", 1e7);
    set_value(sides->new, "app", "wall", "ns", 1.2e7);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    sides->request.gate = &job.gate;
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
    options_free(&job.gate);
}

TEST(a_worse_class_is_a_regression_even_where_sizes_got_faster)
{
    struct sides *sides = *state;
    set_curve(sides->old, "linear", 1, 1);
    set_curve(sides->new, "quadratic", 14.0 / 64, 2);
    char *sentence = verdict_sentence(compare(sides));
    assert_string_equal(sentence, "app cpu: linear -> quadratic, 14x at n = 64");
    free(sentence);
    set_curve(sides->new, "quadratic", 0.01, 2);
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
    set_curve(sides->new, "constant", 64, 0); /* no faster at any size, and slower at most */
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
    set_curve(sides->new, "constant", 16, 0);
    assert_int_equal(compare(sides)->verdict, VERDICT_IMPROVEMENT);
}

static void add_start_up(struct series *series, double ns)
{
    for (size_t i = 0; i < series->count; i++)
        series->values[i] += ns;
}

TEST(start_up_neither_hides_a_worse_class_nor_feigns_one)
{
    struct sides *sides = *state;
    add_start_up(set_curve(sides->old, "linear", 1, 1), 1.5e6);
    add_start_up(set_curve(sides->new, "quadratic", 0.5 / 64, 2), 1.5e6);
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
    add_start_up(set_curve(sides->old, "constant", 1, 1), 1e9);
    set_curve(sides->new, "linear", 1, 1);
    assert_int_equal(compare(sides)->verdict, VERDICT_IMPROVEMENT);
}

TEST(n_log_n_alone_is_no_regression)
{
    struct sides *sides = *state;
    set_curve(sides->old, "linear", 1, 1);
    set_curve(sides->new, "linearithmic", 0.25, 1.35);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
}

TEST(one_disturbed_size_does_not_change_the_class)
{
    struct sides *sides = *state;
    set_curve(sides->new, "linear", 1, 1);
    for (size_t disturbed = 0; disturbed < 6; disturbed++) {
        struct series *old = set_curve(sides->old, "logarithmic", 1, 1);
        for (size_t i = 0; i < 3; i++)
            old->values[disturbed * 3 + i] *= 5;
        assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    }
}

TEST(a_slight_function_counts_only_if_the_user_named_it)
{
    struct sides *sides = *state;
    add_function(sides->old, "work", 1e8);
    add_function(sides->old, "greet", 3e4);
    set_value(sides->old, "greet", "wall", "ns", 3e4);
    set_value(sides->new, "greet", "wall", "ns", 9e4);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    strlist_add(&sides->old->header.options, "functions=greet");
    assert_int_equal(compare(sides)->verdict, VERDICT_REGRESSION);
}

TEST(culprits_come_largest_first)
{
    struct sides *sides = *state;
    add_function(sides->old, "steady", 5e6);
    add_function(sides->old, "parse", 1e6);
    add_function(sides->new, "steady", 5.1e6);
    add_function(sides->new, "added", 3e6);
    add_function(sides->new, "parse", 9e6);
    const struct change *change = compare(sides);
    assert_int_equal(change->culprit_count, 2);
    assert_string_equal(change->culprits[0].name, "parse");
    assert_close(change->culprits[0].old_self, 1e6, 1e-9);
    assert_close(change->culprits[0].new_self, 9e6, 1e-9);
    assert_string_equal(change->culprits[1].name, "added");
}

TEST(the_note_on_noise_names_the_series_and_advises_no_count_that_was_made)
{
    struct sides *sides = *state;
    struct strlist cautions = {0};
    for (enum side side = 0; side < SIDES; side++) {
        set_value(sides->lists[side].items, "app", "wall", "ns", 1e7);
        set_value(sides->lists[side].items, "app", "instructions", "count", 1e7);
    }
    compare(sides);
    for (size_t i = 0; i < sides->result.change_count; i++) {
        struct change *change = &sides->result.changes[i];
        change->evidence = EVIDENCE_PAIRED;
        change->verdict = strcmp(change->metric, "wall") ? VERDICT_UNCHANGED : VERDICT_UNKNOWN;
    }
    verdict_list_cautions(&cautions, &sides->result);
    assert_int_equal(cautions.count, 1);
    assert_string_equal(cautions.items[0], "noise hid the answer for app wall; give it more time "
                                           "with --budget, or a wider --threshold");
    strlist_free(&cautions);
}

TEST(another_definition_is_never_compared_silently)
{
    struct sides *sides = *state;
    set_value(sides->old, "app", "wall", "ns", 1e7);
    set_value(sides->new, "app", "wall", "ns", 1e7);
    sides->new->header.command = xstrdup("./other");
    assert_null(compare(sides));
    assert_int_equal(sides->result.remarks[0].fate, JOB_INCOMPARABLE);
    assert_int_equal(comparison_verdict(&sides->result), VERDICT_UNKNOWN);
    sides->request.crosses_keys = true;
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    assert_contains(sides->result.warnings.items[0], "different definitions");
}

TEST(a_timeout_is_a_regression_only_if_the_old_side_got_further)
{
    struct sides *sides = *state;
    set_curve(sides->old, "linear", 1, 1);
    struct series *new = set_curve(sides->new, "linear", 1, 1);
    outcome_set(&sides->old->outcome, OUTCOME_TIMEOUT, "timed out", NULL);
    outcome_set(&sides->new->outcome, OUTCOME_TIMEOUT, "timed out", NULL);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
    assert_true(comparison_has_error(&sides->result));
    new->count -= 3;
    compare(sides);
    assert_int_equal(comparison_verdict(&sides->result), VERDICT_REGRESSION);
}

/* 40 pairs of a 20 ms run, whose new side is `ratio` times that, give or take `noise`. */
static enum verdict judge_pairs(double ratio, double noise)
{
    struct pairs pairs = {.gate = &(struct gate_settings){0}, .job_count = 1};
    struct comparison result = {0};
    describe(&pairs.profiles[SIDE_OLD]);
    describe(&pairs.profiles[SIDE_NEW]);
    for (int i = 0; i < 40; i++) {
        struct profile runs[SIDES] = {0};
        set_value(&runs[SIDE_OLD], "app", "wall", "ns", 2e7);
        set_value(&runs[SIDE_NEW], "app", "wall", "ns", 2e7 * ratio * exp(noise * sin(i)));
        pairs_add(&pairs, 0, runs);
        profile_free(&runs[SIDE_OLD]);
        profile_free(&runs[SIDE_NEW]);
    }
    pairs_look(&pairs, true);
    pairs_conclude(&result, &pairs, &(struct pipeline){0});
    const enum verdict verdict = comparison_verdict(&result);
    comparison_free(&result);
    pairs_free(&pairs);
    return verdict;
}

TEST(pairs_see_five_percent_and_admit_noise)
{
    assert_int_equal(judge_pairs(1.05, 0.02), VERDICT_REGRESSION);
    assert_int_equal(judge_pairs(1.02, 0.02), VERDICT_UNCHANGED);
    assert_int_equal(judge_pairs(0.9, 0.02), VERDICT_IMPROVEMENT);
    assert_int_equal(judge_pairs(1, 0.5), VERDICT_UNKNOWN);
}

static void a_power_stands_among_the_classes_by_its_exponent(void **state)
{
    struct sides *sides = *state;
    static const struct {
        const char *from, *to;
        double old_power, new_power;
        bool is_worse;
    } cases[] = {{"linear", "power", 1, 1.6, true},   {"power", "quadratic", 1.6, 2, true},
                 {"cubic", "power", 3, 5, true},      {"power", "power", 1.4, 1.8, true},
                 {"power", "power", 1.5, 1.6, false}, {"quadratic", "power", 2, 1.6, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        /* Both sides cost the same at the largest size. */
        const double old = cases[i].old_power, new = cases[i].new_power;
        set_curve(sides->old, cases[i].from, pow(64, 5 - old), old)->growth.exponent = old;
        set_curve(sides->new, cases[i].to, pow(64, 5 - new), new)->growth.exponent = new;
        const struct change *change = compare(sides);
        assert_int_equal(change->verdict == VERDICT_REGRESSION && change->is_of_growth,
                         cases[i].is_worse);
    }
}

static void add_line(struct profile *profile, const char *function, uint32_t number, double linear,
                     double square)
{
    struct series *series = profile_series(profile, "app", "instructions", "count");
    series->traits.noise = NOISE_NONE;
    call_tree_set_cost(&profile->tree, series->metric, series->unit);
    const size_t line = line_table_add(&profile->lines, "app.c", number, function);
    for (size_t i = 0; i < 6; i++) {
        const double n = 1000 << i, cost = floor(linear * n + square * n * n);
        line_table_add_size(&profile->lines, n);
        line_table_costs(&profile->lines, line)[i] = cost;
        if (series->count == i)
            series_add_sized(series, n, 0);
        series->values[i] += cost;
    }
}

static void only_a_new_superlinear_line_that_will_matter_fails(void **state)
{
    struct sides *sides = *state;
    add_line(sides->old, "main", 1, 10000, 0);
    add_line(sides->old, "scan", 10, 0, 0.001);
    add_line(sides->new, "main", 1, 10000, 0);
    add_line(sides->new, "search", 20, 0, 0.0009);
    add_line(sides->new, "search", 21, 0, 0.0004);
    add_line(sides->new, "log", 30, 1, 0.00001);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);

    add_line(sides->new, "merge", 40, 1, 0.0003);
    add_line(sides->new, "merge", 41, 1, 0.0016);
    const struct change *change = compare(sides);
    assert_true(change->ratio < 1.01);
    assert_int_equal(change->verdict, VERDICT_REGRESSION);
    assert_int_not_equal(change->superlinear_count, 0);
}

static void a_second_quadratic_line_of_a_function_is_named(void **state)
{
    struct sides *sides = *state;
    add_line(sides->old, "main", 1, 10000, 0);
    add_line(sides->old, "main", 10, 0, 0.002);
    add_line(sides->new, "main", 1, 10000, 0);
    add_line(sides->new, "main", 10, 0, 0.001);
    add_line(sides->new, "main", 15, 0, 0.002);
    const struct change *change = compare(sides);
    assert_int_equal(change->superlinear_count, 1);
    assert_int_equal(change->superlinear->number, 10);
    assert_close(change->superlinear->projected_share, 320.0 / 10640, 0.001);
}

static void one_noisy_side_makes_a_stored_count_noisy(void **state)
{
    struct sides *sides = *state;
    set_value(sides->old, "app", "instructions", "count", 100)->traits.noise = NOISE_TIMING;
    set_value(sides->new, "app", "instructions", "count", 105)->traits.noise = NOISE_NONE;
    assert_int_equal(compare(sides)->evidence, EVIDENCE_STORED);
    assert_int_equal(compare(sides)->verdict, VERDICT_UNCHANGED);
}

static void different_methods_are_not_compared(void **state)
{
    struct sides *sides = *state;
    set_value(sides->old, "app", "instructions", "count", 100);
    set_value(sides->new, "app", "instructions", "count", 200);
    sides->old->header.method = xstrdup("compiler");
    sides->new->header.method = xstrdup("valgrind");
    sides->request.crosses_keys = true;
    compare(sides);
    struct pairs pairs = {.job_count = 1};
    describe(&pairs.profiles[SIDE_NEW]);
    pairs_add(&pairs, 0, (const struct profile[SIDES]){*sides->old, *sides->new});
    pairs_conclude(&sides->result, &pairs, NULL);
    pairs_free(&pairs);
    assert_int_equal(sides->result.change_count, 0);
    assert_int_equal(sides->result.remark_count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(sides->result.remarks[i].fate, JOB_INCOMPARABLE);
        assert_contains(sides->result.remarks[i].reason, "the new side with valgrind");
    }
}

#define WITH_SIDES(test) cmocka_unit_test_setup_teardown(test, make_sides, free_sides)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SIDES(stored_timings_at_a_smaller_size_must_all_be_worse),
        WITH_SIDES(each_metric_has_its_threshold_and_floor),
        WITH_SIDES(a_jobs_threshold_does_not_narrow_that_of_stored_timings),
        WITH_SIDES(a_worse_class_is_a_regression_even_where_sizes_got_faster),
        WITH_SIDES(start_up_neither_hides_a_worse_class_nor_feigns_one),
        WITH_SIDES(n_log_n_alone_is_no_regression),
        WITH_SIDES(one_disturbed_size_does_not_change_the_class),
        WITH_SIDES(a_slight_function_counts_only_if_the_user_named_it),
        WITH_SIDES(culprits_come_largest_first),
        WITH_SIDES(the_note_on_noise_names_the_series_and_advises_no_count_that_was_made),
        WITH_SIDES(another_definition_is_never_compared_silently),
        WITH_SIDES(a_timeout_is_a_regression_only_if_the_old_side_got_further),
        WITH_SIDES(a_power_stands_among_the_classes_by_its_exponent),
        WITH_SIDES(only_a_new_superlinear_line_that_will_matter_fails),
        WITH_SIDES(a_second_quadratic_line_of_a_function_is_named),
        WITH_SIDES(one_noisy_side_makes_a_stored_count_noisy),
        WITH_SIDES(different_methods_are_not_compared),
        cmocka_unit_test(pairs_see_five_percent_and_admit_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
