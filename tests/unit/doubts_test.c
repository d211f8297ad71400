/* What noise and a busy machine may and may not do to a verdict or a class. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "check/doubts.h"
#include "policy/bent_classes.h"
#include "policy/limits.h"
#include "stats/ratio.h"

static void add(struct comparison *comparison, const char *job, const char *metric,
                enum noise noise, enum verdict verdict, struct ratio ratio)
{
    struct change *change = comparison_add_change(
        comparison, &(struct profile_header){.job = (char *)job, .collector = (char *)"time"},
        &(struct series){(char *)job, (char *)metric, (char *)"ns", {noise}});
    change->evidence = policy_evidence(&change->traits, true);
    change_take_pairing(
        change, &(struct pairing){"", verdict, ratio.estimate, ratio.low, ratio.high, 0.03});
}

TEST(an_undecided_timing_passes_only_beside_evidence_of_its_own_job)
{
    static const struct {
        const char *job, *metric;
        enum noise noise;
        struct ratio wall;
        enum verdict verdict;
    } cases[] = {
        {"app", "instructions", NOISE_NONE, {1.06, 0.9, 1.25}, VERDICT_UNCHANGED},
        {"app", "cpu", NOISE_TIMING, {1, 0.8, 1.25}, VERDICT_UNCHANGED},
        {"app", "cpu", NOISE_TIMING, {1.4, 1.2, 1.6}, VERDICT_UNKNOWN},
        {"app", "rss", NOISE_MEMORY, {1, 0.8, 1.25}, VERDICT_UNKNOWN},
        {"other", "instructions", NOISE_NONE, {1, 0.8, 1.25}, VERDICT_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct comparison comparison = {0};
        add(&comparison, cases[i].job, cases[i].metric, cases[i].noise, VERDICT_UNCHANGED,
            (struct ratio){1, 1, 1});
        add(&comparison, "app", "wall", NOISE_TIMING, VERDICT_UNKNOWN, cases[i].wall);
        doubts_weigh(&comparison);
        assert_int_equal(comparison_verdict(&comparison), cases[i].verdict);
        assert_int_equal(comparison.warnings.count, cases[i].verdict == VERDICT_UNCHANGED);
        add(&comparison, "app", "span", NOISE_TIMING, VERDICT_REGRESSION, (struct ratio){2, 2, 2});
        assert_int_equal(comparison_verdict(&comparison), VERDICT_REGRESSION);
        comparison_free(&comparison);
    }
}

TEST(a_timing_that_only_its_floor_made_unchanged_is_no_evidence)
{
    struct comparison comparison = {0};
    add(&comparison, "app", "cpu", NOISE_TIMING, VERDICT_UNCHANGED,
        (struct ratio){1.049, 1.043, 1.054});
    add(&comparison, "app", "wall", NOISE_TIMING, VERDICT_UNKNOWN, (struct ratio){1, 0.8, 1.25});
    assert_true(doubts_lack_evidence(&comparison, "app"));
    comparison_free(&comparison);
}

enum { SIZES = 6 };

static void add_times(struct profile *profile, const char *metric, const char *class_name,
                      const double stretches[SIZES])
{
    struct series *series = profile_series(profile, "sort", metric, "ns");
    series->traits = (struct traits){NOISE_TIMING, .includes_waiting = stretches != NULL};
    for (int i = 0; i < SIZES; i++)
        series_add_sized(series, 1000 << i,
                         100 * (1000 << i) * log(1000 << i) * (stretches ? stretches[i] : 1));
    snprintf(series->growth.class_name, MODEL_NAME_MAX, "%s", class_name);
}

TEST(elapsed_time_keeps_no_class_that_load_may_have_made)
{
    static const struct {
        const char *fitted, *kept;
        double stretches[SIZES];
    } cases[] = {
        {"quadratic", "", {1.1, 1.1, 1.5, 2.5, 4, 5}},
        {"constant", "", {18, 9, 5, 2, 1.2, 1}},
        {"linearithmic", "linearithmic", {1.1, 1.1, 1.5, 2, 2, 2}},
        {"linear", "linear", {1.5, 1.2, 1.1, 1, 1, 1}},
        {"quadratic", "quadratic", {3, 6, 12, 24, 48, 96}}, /* it sleeps */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile profile = {0};
        add_times(&profile, "wall", cases[i].fitted, cases[i].stretches);
        add_times(&profile, "cpu", "linearithmic", NULL);
        bent_classes_withhold(&profile);
        assert_string_equal(profile.series[0].growth.class_name, cases[i].kept);
        assert_string_equal(profile.series[1].growth.class_name, "linearithmic");
        profile_free(&profile);
    }
}

TEST(a_timing_breaks_a_class_limit_only_if_it_clearly_outgrows_it)
{
    static const struct {
        enum noise noise;
        const char *class_name;
        double largest;
        enum breach breach;
    } cases[] = {
        {NOISE_NONE, "linearithmic", 1300, BREACH_CLASS},
        {NOISE_TIMING, "linearithmic", 2500, BREACH_NONE},
        {NOISE_TIMING, "quadratic", 1500, BREACH_NONE},
        {NOISE_TIMING, "quadratic", 9000, BREACH_CLASS},
        {NOISE_NONE, "logarithmic", 130, BREACH_NONE},
        {NOISE_NONE, "", 9000, BREACH_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double largest = cases[i].largest;
        const struct limit_facts facts = {
            &(struct traits){cases[i].noise, .ruling.worst_class = "linear"},
            (struct size_median[]){{1000, largest}, {100, 100}},
            2,
            largest,
            largest,
            cases[i].class_name,
            NAN,
            NAN};
        assert_int_equal(limits_find_breach(&facts), cases[i].breach);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_undecided_timing_passes_only_beside_evidence_of_its_own_job),
        cmocka_unit_test(a_timing_that_only_its_floor_made_unchanged_is_no_evidence),
        cmocka_unit_test(elapsed_time_keeps_no_class_that_load_may_have_made),
        cmocka_unit_test(a_timing_breaks_a_class_limit_only_if_it_clearly_outgrows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
