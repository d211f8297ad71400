/* Steps and drift, on seeded noise and on the recorded runs of tests/data/gate. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "policy/policy.h"
#include "util/order.h"
#include "util/random.h"
#include "util/strlist.h"
#include "util/text.h"

enum { COUNT = 60, TRIALS = 200, CYCLES = 12, BLOCK_RUNS = 40, BLOCKS = 2 * CYCLES };

#define timing policy_step_rules(&(struct traits){NOISE_TIMING})
#define counting policy_step_rules(&(struct traits){NOISE_NONE})

struct found {
    struct step_marks marks[COUNT];
    size_t steps, drifts;
};

static struct found find(const double *values, size_t count, struct step_rules rules)
{
    struct found found = {0};
    steps_find(found.marks, values, count, rules);
    for (size_t i = 0; i < count; i++) {
        found.steps += found.marks[i].is_step;
        found.drifts += found.marks[i].drift_span > 0;
    }
    return found;
}

static void fill(double *values, uint64_t seed, double deviation)
{
    struct random random = {seed};
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 1000 * exp(deviation * sqrt(-2 * log(1 - random_unit(&random))) *
                               cos(2 * M_PI * random_unit(&random)));
}

static void raise_from(double *values, size_t first, double ratio)
{
    for (size_t i = first; i < COUNT; i++)
        values[i] *= ratio;
}

TEST(noise_with_lone_spikes_is_seldom_marked)
{
    size_t marks = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double values[COUNT];
        fill(values, trial, 0.01 * (double)(1 + trial % 8));
        for (size_t i = 3 + trial % 7; i < COUNT - 1; i += 13)
            values[i] *= 2;
        const struct found found = find(values, COUNT, timing);
        marks += found.steps + found.drifts;
    }
    print_message("%zu false marks in %d values\n", marks, TRIALS * COUNT);
    assert_in_range(marks, 0, TRIALS * COUNT / 1000);
}

TEST(recorded_timings_of_one_program_are_not_marked)
{
    FILE *file = fopen(TESTS_DIR "/data/gate/runs.csv", "re");
    double block[BLOCK_RUNS];
    double medians[BLOCKS];
    size_t runs = 0;
    char line[128];
    assert_non_null(file);
    while (fgets(line, sizeof(line), file) && runs / BLOCK_RUNS < BLOCKS) {
        struct strlist fields = {0};
        strlist_split(&fields, line, strlen(line), ',');
        if (text_equal(fields.items[1], "block") && *fields.items[3] == 'a') {
            block[runs++ % BLOCK_RUNS] = strtod(fields.items[4], NULL);
            if (runs % BLOCK_RUNS == 0)
                medians[runs / BLOCK_RUNS - 1] = order_median(block, BLOCK_RUNS);
        }
        strlist_free(&fields);
    }
    fclose(file);
    assert_int_equal(runs, BLOCKS * BLOCK_RUNS);
    for (size_t count = 0; count <= BLOCKS; count++) {
        const struct found found = find(medians, count, timing);
        assert_int_equal(found.steps + found.drifts, 0);
    }
}

TEST(a_step_is_found_at_its_commit)
{
    size_t hits = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double values[COUNT];
        fill(values, trial, 0.03);
        raise_from(values, 30, trial % 2 ? 1.25 : 0.8);
        const struct found found = find(values, COUNT, timing);
        hits += found.marks[30].is_step && found.steps + found.drifts == 1;
    }
    print_message("%zu of %d steps\n", hits, TRIALS);
    assert_in_range(hits, TRIALS * 9 / 10, TRIALS);
}

TEST(the_newest_value_is_a_step_only_when_far_off)
{
    for (size_t count = 2; count <= COUNT; count++) {
        double values[COUNT];
        fill(values, count, 0.02);
        raise_from(values, count - 1, 1.3);
        assert_int_equal(find(values, count, timing).steps, 0);
        raise_from(values, count - 1, 2);
        const struct found found = find(values, count, timing);
        assert_true(found.marks[count - 1].is_step);
        assert_close(found.marks[count - 1].step_ratio, 2.6, 0.15);
    }
}

TEST(counts_step_at_one_percent_and_from_zero)
{
    const struct found found = find((const double[]){0, 0, 1000, 1005, 1020, 1020}, 6, counting);
    assert_int_equal(found.steps, 2);
    assert_true(found.marks[2].is_step && found.marks[4].is_step);
}

static struct found find_in_ramp(uint64_t seed, double deviation)
{
    double values[COUNT];
    fill(values, seed, deviation);
    for (size_t i = 31; i <= 40; i++)
        raise_from(values, i, 1.02);
    return find(values, COUNT, timing);
}

TEST(ten_commits_of_two_percent_are_a_drift)
{
    const struct found clean = find_in_ramp(0, 0);
    assert_int_equal(clean.steps, 0);
    assert_int_equal(clean.drifts, 1);
    assert_int_equal(clean.marks[40].drift_span, 10);
    assert_close(clean.marks[40].drift_ratio, pow(1.02, 10), 1e-9);
    size_t hits = 0;
    for (size_t trial = 0; trial < TRIALS; trial++)
        hits += find_in_ramp(trial, 0.015).drifts == 1;
    print_message("%zu of %d drifts\n", hits, TRIALS);
    assert_in_range(hits, TRIALS * 9 / 10, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_with_lone_spikes_is_seldom_marked),
        cmocka_unit_test(recorded_timings_of_one_program_are_not_marked),
        cmocka_unit_test(a_step_is_found_at_its_commit),
        cmocka_unit_test(the_newest_value_is_a_step_only_when_far_off),
        cmocka_unit_test(counts_step_at_one_percent_and_from_zero),
        cmocka_unit_test(ten_commits_of_two_percent_are_a_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
