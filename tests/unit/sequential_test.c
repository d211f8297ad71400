/* The gate's statistics, on recorded runs of a 20 ms program: tests/data/gate/README.md. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stats/sequential.h"
#include "util/random.h"
#include "util/strlist.h"
#include "util/text.h"

enum { VARIANTS = 5, ROUNDS = 480, BUDGET_PAIRS = 190, TRIALS = 300 };

static const char *const variant_names[VARIANTS] = {"a", "a2", "plus2", "plus5", "plus10"};

struct recording {
    double cpu[VARIANTS][ROUNDS];
};

static void read_recording(struct recording *out)
{
    FILE *file = fopen(TESTS_DIR "/data/gate/runs.csv", "re");
    size_t counts[VARIANTS] = {0};
    char line[128];
    assert_non_null(file);
    while (fgets(line, sizeof(line), file)) {
        struct strlist fields = {0};
        strlist_split(&fields, line, strlen(line), ',');
        for (size_t i = 0; i < VARIANTS && text_equal(fields.items[1], "interleaved"); i++)
            if (text_equal(fields.items[3], variant_names[i]) && counts[i] < ROUNDS)
                out->cpu[i][counts[i]++] =
                    strtod(fields.items[5], NULL) + strtod(fields.items[6], NULL);
        strlist_free(&fields);
    }
    fclose(file);
    for (size_t i = 0; i < VARIANTS; i++)
        assert_int_equal(counts[i], ROUNDS);
}

/* Replays checks of a variant against `a`, each on rounds drawn at random, and counts the shifts.
 */
static void replay(size_t shifts[SHIFT_DOWN + 1], double *mean_pairs, size_t variant)
{
    static struct recording recording;
    const struct sequential_test test = {0.03, 3};
    struct random random = {variant};
    read_recording(&recording);
    *mean_pairs = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double logs[BUDGET_PAIRS];
        enum shift shift = SHIFT_OPEN;
        size_t count = 0;
        while (shift == SHIFT_OPEN && count < BUDGET_PAIRS) {
            const size_t round = random_below(&random, ROUNDS);
            logs[count++] = log(recording.cpu[variant][round] / recording.cpu[0][round]);
            if (sequential_is_look(count) || count == BUDGET_PAIRS)
                shift = sequential_decide(&test, logs, count, count == BUDGET_PAIRS);
        }
        shifts[shift]++;
        *mean_pairs += (double)count / TRIALS;
    }
    print_message("%s: %zu up, %zu same, %zu open, after %.0f pairs\n", variant_names[variant],
                  shifts[SHIFT_UP], shifts[SHIFT_NONE], shifts[SHIFT_OPEN], *mean_pairs);
}

TEST(an_unchanged_program_passes_and_stops_early)
{
    size_t shifts[SHIFT_DOWN + 1] = {0};
    double pairs = 0;
    replay(shifts, &pairs, 1);
    assert_in_range(shifts[SHIFT_UP], 0, TRIALS / 100);
    assert_in_range(shifts[SHIFT_NONE], TRIALS * 97 / 100, TRIALS);
    assert_true(pairs < BUDGET_PAIRS / 2.0);
}

TEST(five_percent_more_work_is_caught)
{
    for (size_t variant = 3; variant < VARIANTS; variant++) {
        size_t shifts[SHIFT_DOWN + 1] = {0};
        double pairs = 0;
        replay(shifts, &pairs, variant);
        assert_in_range(shifts[SHIFT_UP], TRIALS * 95 / 100, TRIALS);
    }
}

TEST(exact_counts_are_decided_at_the_first_look)
{
    const struct sequential_test test = {0.01, 10};
    const double steps[] = {0, 0.012, -0.012};
    const enum shift expected[] = {SHIFT_NONE, SHIFT_UP, SHIFT_DOWN};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        assert_int_equal(sequential_decide(&test,
                                           (const double[]){steps[i], steps[i] + 1e-6, steps[i]}, 3,
                                           false),
                         expected[i]);
}

TEST(noise_that_hides_the_answer_is_not_called_unchanged)
{
    const struct sequential_test test = {0.03, 3};
    assert_int_equal(sequential_decide(&test, (const double[]){0.4, -0.3, 0.1, -0.2}, 4, true),
                     SHIFT_OPEN);
    assert_int_equal(sequential_decide(&test, (const double[]){0}, 1, true), SHIFT_OPEN);
}

TEST(an_interval_covers_the_truth_as_often_as_it_says)
{
    struct random random = {7};
    size_t misses = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        double logs[40];
        for (size_t i = 0; i < COUNT_OF(logs); i++)
            logs[i] = log(1.1) + 0.02 * tan(3.14159 * (random_unit(&random) - 0.5));
        const struct ratio ratio = ratio_of_pairs(logs, COUNT_OF(logs), 0.025);
        misses += ratio.low > 1.1 || ratio.high < 1.1;
    }
    assert_in_range(misses, 60, 130);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_program_passes_and_stops_early),
        cmocka_unit_test(five_percent_more_work_is_caught),
        cmocka_unit_test(exact_counts_are_decided_at_the_first_look),
        cmocka_unit_test(noise_that_hides_the_answer_is_not_called_unchanged),
        cmocka_unit_test(an_interval_covers_the_truth_as_often_as_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
