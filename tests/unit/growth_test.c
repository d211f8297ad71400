#include "unit.h"

#include <math.h>

#include "../bench/growth/tally.h"
#include "util/random.h"

static const double START_UP_NS = 1e6;

static struct bins bins_of(const struct series *series, struct band band)
{
    struct points points;
    struct bins bins;
    points_init(&points, series->sizes, series->values, series->count);
    bins_make(&bins, &points, band);
    points_free(&points);
    return bins;
}

/* One value for each of the sizes 1000, 2000, 4000... */
static struct growth_verdict classify_doublings(const double *values, size_t count)
{
    struct series series = {0};
    for (size_t i = 0; i < count; i++)
        series_add_sized(&series, ldexp(1000, (int)i), values[i]);
    const struct bins bins = bins_of(&series, BAND_TYPICAL_COST);
    series_free(&series);
    return growth_classify(&bins, MODEL_SET_ALL);
}

#define CLASSIFY(...) \
    classify_doublings((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void check_verdict(struct growth_verdict verdict, const char *name, enum growth_doubt doubt)
{
    assert_string_equal(verdict.winner ? verdict.winner->name : "", name);
    assert_int_equal(verdict.doubt, doubt);
}

static double pure_cost(const struct model_kind *kind, double n)
{
    if (kind->form == MODEL_FORM_EXPONENTIAL)
        return pow(1.6, n);
    return pow(model_term_at(kind->term, n), (double)kind->degree);
}

static double size_at(const struct model_kind *kind, size_t step)
{
    return kind->form == MODEL_FORM_EXPONENTIAL ? 10 + 3 * (double)step : ldexp(100, (int)step);
}

TEST(a_bin_holds_the_typical_value_of_its_size)
{
    struct series series = {0};
    for (int i = 10; i >= 0; i--) {
        series_add_sized(&series, 50, i == 10 ? 1e9 : i);
        series_add_sized(&series, 5, 7);
        series_add_sized(&series, 0, 1);
    }
    const struct bins bins = bins_of(&series, BAND_TYPICAL_COST);
    assert_int_equal(bins.count, 2);
    assert_close(bins.from, 5, 0);
    assert_close(bins.items[0].value, 7, 0);
    assert_close(bins.items[1].size, 50, 0);
    assert_close(bins.items[1].value, 3, 0);
    assert_close(bins_of(&series, BAND_TYPICAL_RATE).items[1].value, 7, 0);
    assert_close(bins_of(&series, (struct band){1, 1}).items[1].value, 1e9, 0);
    series_free(&series);
}

TEST(bins_of_many_sizes_stay_in_order_and_on_the_curve)
{
    struct random random = {2};
    for (int round = 0; round < 100; round++) {
        struct series series = {0};
        const double skew = 1 + 5 * random_unit(&random);
        for (size_t left = 20 + random_below(&random, 500); left > 0; left--) {
            const double n = 1 + 1e6 * pow(random_unit(&random), skew);
            series_add_sized(&series, n, 3 * n);
        }
        const struct bins bins = bins_of(&series, BAND_TYPICAL_COST);
        assert_in_range(bins.count, 5, BINS_MAX);
        for (size_t i = 0; i < bins.count; i++) {
            assert_close(bins.items[i].value, 3 * bins.items[i].size, 1e-12);
            assert_true(i == 0 || bins.items[i].size > bins.items[i - 1].size);
        }
        series_free(&series);
    }
}

TEST(a_huge_bin_still_holds_the_typical_value)
{
    struct series series = {0};
    for (int i = 0; i < 81920; i++)
        series_add_sized(&series, 7, i % 10 * 1000 + i % 997);
    assert_close(bins_of(&series, BAND_TYPICAL_COST).items[0].value, 3000, 0.05);
    assert_close(bins_of(&series, (struct band){1, 1}).items[0].value, 9996, 0);
    series_free(&series);
}

TEST(exact_counts_get_their_class_from_one_sample_a_size)
{
    const size_t counts[] = {3, 4, 8, 16, 17, 40};
    struct tally tally = {0};
    for (const struct model_kind *kind = model_kinds; kind < model_kinds + MODEL_KIND_COUNT;
         kind++) {
        for (size_t c = 0; c < COUNT_OF(counts) && kind->is_class; c++) {
            struct series series = {0};
            for (size_t step = 0; step < counts[c]; step++)
                series_add_sized(&series, size_at(kind, step),
                                 pure_cost(kind, size_at(kind, step)));
            assert_string_equal(tally_series(&tally, &series, kind)->name, kind->name);
            series_free(&series);
        }
    }
}

/* Start-up in every run, a quirk of each size, noise that only adds, and a few far slower runs. */
static void add_process_runs(struct series *series, const struct model_kind *kind,
                             struct random *random)
{
    const size_t steps = 5 + random_below(random, 6);
    const size_t runs = 5 + random_below(random, 30);
    const double work = START_UP_NS * pow(10, 0.5 + 2 * random_unit(random));
    for (size_t step = 0; step < steps; step++) {
        const double n = size_at(kind, step);
        const double share = pure_cost(kind, n) / pure_cost(kind, size_at(kind, steps - 1));
        const double cost = (START_UP_NS + work * share) * (1 + 0.04 * random_unit(random));
        for (size_t run = 0; run < runs; run++) {
            const double noise = 1 - 0.07 * log(1 - random_unit(random));
            series_add_sized(series, n, cost * noise * (random_below(random, 20) ? 1 : 5));
        }
    }
}

TEST(noisy_runs_of_a_process_get_their_class)
{
    struct random random = {3};
    for (const struct model_kind *kind = model_kinds; kind < model_kinds + MODEL_KIND_COUNT;
         kind++) {
        if (!kind->is_class)
            continue;
        struct tally tally = {0};
        while (tally.series < 100) {
            struct series series = {0};
            add_process_runs(&series, kind, &random);
            tally_series(&tally, &series, kind);
            series_free(&series);
        }
        print_message("%s: %zu of 100 right, %zu in the top two\n", kind->name, tally.right,
                      tally.in_top_two);
        assert_in_range(tally.right, 95, 100);
        assert_in_range(tally.in_top_two, 98, 100);
    }
}

TEST(real_timings_get_their_class)
{
    struct tally first = {0};
    assert_ok(tally_folder(&first, TESTS_DIR "/data/growth"));
    assert_in_range(first.right, 25, 26);
    assert_int_equal(first.in_top_two, 26);

    struct tally second = {0};
    assert_ok(tally_folder(&second, TESTS_DIR "/data/growth-second"));
    assert_in_range(second.right, 28, 31);
    assert_in_range(second.in_top_two, 31, 31);
}

TEST(a_staircase_of_memory_is_linear)
{
    check_verdict(CLASSIFY(1536, 1536, 1536, 1664, 1792, 2048, 2560, 3584, 5632), "linear",
                  GROWTH_NO_DOUBT);
    check_verdict(CLASSIFY(1536, 1536, 1536, 1536, 1664, 1664), "constant", GROWTH_NO_DOUBT);
    assert_string_equal(CLASSIFY(1300, 1300, 1430, 1430, 1560, 1560, 1650).winner->name,
                        "constant");
}

TEST(the_runner_up_of_a_clear_winner_is_its_neighbour)
{
    assert_string_equal(CLASSIFY(1, 8, 64, 512, 4096).runner_up->name, "quadratic");
    assert_string_equal(CLASSIFY(1, 2, 4, 8, 16).runner_up->name, "linearithmic");
    assert_string_equal(CLASSIFY(5, 5, 5, 5, 5).runner_up->name, "logarithmic");

    struct series fibonacci = {0};
    for (int n = 10; n <= 30; n++)
        series_add_sized(&fibonacci, n, pow(1.618, n));
    const struct bins bins = bins_of(&fibonacci, BAND_TYPICAL_COST);
    assert_string_equal(growth_classify(&bins, MODEL_SET_ALL).runner_up->name, "cubic");
    series_free(&fibonacci);
}

TEST(a_flat_line_with_one_jump_is_constant)
{
    const struct growth_verdict verdict = CLASSIFY(101, 99, 100, 102, 251, 248, 253, 250);
    check_verdict(verdict, "constant", GROWTH_NO_DOUBT);
    assert_close(verdict.jump.factor, 2.5, 0.02);
    assert_close(verdict.jump.from, 8000, 0);
}

TEST(zeros_from_a_coarse_clock_do_no_harm)
{
    check_verdict(CLASSIFY(0, 0, 0, 0, 0), "constant", GROWTH_NO_DOUBT);
    check_verdict(CLASSIFY(0, 0, 4, 16, 64, 256), "quadratic", GROWTH_NO_DOUBT);
    check_verdict(CLASSIFY(0, 0, 0, 4, 8), "", GROWTH_NOT_POSITIVE);
    check_verdict(CLASSIFY(-1, -2, -4, -8), "", GROWTH_NOT_POSITIVE);
}

TEST(weak_evidence_is_pointed_out)
{
    check_verdict(CLASSIFY(1, 2), "", GROWTH_FEW_SIZES);
    check_verdict(CLASSIFY(1, 2, 4), "linear", GROWTH_NARROW_SPAN);
    check_verdict(CLASSIFY(1050, 1100, 1200, 1400, 1800), "linear", GROWTH_FIXED_COST);
    check_verdict(CLASSIFY(1020, 1043, 1078, 1165, 1320), "constant", GROWTH_SLIGHT_RISE);
    check_verdict(CLASSIFY(16, 8, 4, 2, 1), "constant", GROWTH_FALLING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bin_holds_the_typical_value_of_its_size),
        cmocka_unit_test(bins_of_many_sizes_stay_in_order_and_on_the_curve),
        cmocka_unit_test(a_huge_bin_still_holds_the_typical_value),
        cmocka_unit_test(exact_counts_get_their_class_from_one_sample_a_size),
        cmocka_unit_test(noisy_runs_of_a_process_get_their_class),
        cmocka_unit_test(real_timings_get_their_class),
        cmocka_unit_test(a_staircase_of_memory_is_linear),
        cmocka_unit_test(the_runner_up_of_a_clear_winner_is_its_neighbour),
        cmocka_unit_test(a_flat_line_with_one_jump_is_constant),
        cmocka_unit_test(zeros_from_a_coarse_clock_do_no_harm),
        cmocka_unit_test(weak_evidence_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
