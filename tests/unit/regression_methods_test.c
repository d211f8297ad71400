#include "unit.h"

#include <math.h>

#include "plugin/postprocessor.h"
#include "profile/encoding.h"
#include "util/random.h"

extern const struct postprocessor regression_postprocessor;

typedef double cost_function(double n, double cut);

/* Sizes go from `from` to `to`, each `times` the last plus `step`. */
struct design {
    double from, to, times, step;
    int repeats;
    double noise, outlier_share;
};

static const struct design designs[] = {
    {4, 65536, 2, 0, 1, 0, 0},        {4, 65536, 2, 0, 1, 0.03, 0},
    {4, 65536, 2, 0, 15, 0.1, 0.1},   {4, 20000, 1.25, 0, 1, 0.05, 0.05},
    {2, 2000, 1, 1, 1, 0, 0},         {2, 2000, 1, 1, 1, 0.1, 0.05},
    {10, 1000, 1, 10, 5, 0.05, 0.05},
};

static double normal(struct random *random)
{
    const double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

static struct growth *measure(struct profile *profile, const struct design *design,
                              cost_function *cost, double cut, uint64_t seed)
{
    struct random random = {seed};
    struct series *series = profile_series(profile, "sort", "wall", "ns");
    for (int round = 0; round < design->repeats; round++) {
        for (int64_t n = (int64_t)design->from; n <= (int64_t)design->to;
             n = (int64_t)((double)n * design->times + design->step)) {
            double value = cost((double)n, cut) * exp(design->noise * normal(&random));
            if (random_unit(&random) < design->outlier_share)
                value *= 2 + 8 * random_unit(&random);
            series_add_sized(series, (double)n, value);
        }
    }
    return &series->growth;
}

/* The words are names and values in turn. */
#define REGRESS(profile, ...) regress(profile, (const char *const[]){__VA_ARGS__, NULL})

static int regress(struct profile *profile, const char *const *words)
{
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    for (; *words; words += 2)
        assert_ok(options_set(&options, options_find(options.table, words[0]), words[1]));
    const int result = regression_postprocessor.apply(profile, options.values);
    options_free(&options);
    return result;
}

static double hybrid(double n, double cut)
{
    return n <= cut ? n * n : n * log(n) * cut / log(cut);
}

static double hybrid_with_jump(double n, double cut)
{
    return hybrid(n, cut) * (n <= cut ? 1 : 3);
}

static double reverse_hybrid(double n, double cut)
{
    return n <= cut ? n * log(n) : n * n * log(cut) / cut;
}

static double reverse_with_jump(double n, double cut)
{
    return n <= cut ? 2 * n * log(n) : n * n / 4 * (cut < 100 ? 4 : 1);
}

static double three_algorithms(double n, double cut)
{
    return n <= cut * cut ? hybrid(n, cut) : 5 * n * n;
}

static double skip_list(double n, double cut)
{
    return 2 * log2(fmin(n, cut)) + 2 * n / cut;
}

/* One cost of each class, then some with terms of lower order. */
static double clean(double n, double which)
{
    const double costs[] = {
        40,
        5 + 3 * log(n),
        100 + n,
        n * log(n),
        n * n,
        1e4 + n * n * n,
        n * (n - 1) / 2,
        n * n + 100 * n,
        lgamma(n + 1),
        floor(log2(n)) + 1,
        n * log(n) + 5 * n,
    };
    return costs[(size_t)which];
}

enum { QUADRATIC = 4, CLEAN_COUNT = 11, SEEDS = 5 };

static double doubling(double n, double fixed)
{
    return fixed + pow(2, n);
}

static bool finds_cut(const struct design *design, cost_function *cost, double cut, double slack,
                      uint64_t seed)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, design, cost, cut, seed);
    assert_ok(REGRESS(&profile, "method", "bisection"));
    const bool is_found = growth->model_count == 2 && growth->models[0].to <= cut * slack &&
                          growth->models[0].to * design->times + design->step > cut / slack;
    profile_free(&profile);
    return is_found;
}

TEST(bisection_names_both_algorithms_and_keeps_the_whole_class)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, &designs[0], hybrid, 64, 1);
    assert_ok(REGRESS(&profile, "method", "full"));
    const struct growth whole = *growth;
    assert_false(growth_is_piecewise(growth));
    assert_ok(REGRESS(&profile, "method", "bisection"));
    assert_true(growth_is_piecewise(growth));
    assert_string_equal(growth->class_name, whole.class_name);
    assert_true(strlist_has(&growth->notes, "quadratic up to n = 64, then linearithmic"));
    assert_string_equal(growth->models[0].name, "quadratic");
    assert_close(growth->models[0].coefficients[2], 1, 1e-9);
    assert_close(growth->models[1].from, 64, 0);
    assert_close(growth->models[1].to, 65536, 0);
    profile_free(&profile);
}

TEST(bisection_finds_a_cut_off_anywhere)
{
    size_t tried = 0;
    size_t found = 0;
    for (const struct design *design = designs; design < designs + COUNT_OF(designs); design++) {
        const double cuts[] = {50, 128, design->to / 8};
        for (size_t i = 0; i < COUNT_OF(cuts); i++) {
            found += finds_cut(design, hybrid_with_jump, cuts[i], 1.02, ++tried);
            found += finds_cut(design, reverse_with_jump, cuts[i], 1.02, ++tried);
            found += finds_cut(design, hybrid, cuts[i], 1.5, ++tried);
            found += finds_cut(design, reverse_hybrid, cuts[i], 1.5, ++tried);
        }
    }
    /* A slight bend near an end may drown in the noise. */
    assert_in_range(found, tried * 95 / 100, tried);
    assert_true(finds_cut(&designs[5], hybrid_with_jump, 1750, 1.002, 1));
}

TEST(bisection_finds_two_changes)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, &designs[0], three_algorithms, 64, 1);
    assert_ok(REGRESS(&profile, "method", "bisection"));
    assert_true(strlist_has(&growth->notes, "quadratic up to n = 64, then linearithmic up to "
                                            "n = 4096, then quadratic"));
    profile_free(&profile);
}

TEST(bisection_shows_a_skip_list_running_out_of_levels)
{
    struct profile profile = {0};
    const struct design design = {16, 1 << 21, 2, 0, 20, 0.1, 0.05};
    const struct growth *growth = measure(&profile, &design, skip_list, 8192, 1);
    assert_ok(REGRESS(&profile, "method", "bisection"));
    assert_int_equal(growth->model_count, 2);
    assert_string_equal(growth->models[0].name, "logarithmic");
    assert_string_equal(growth->models[1].name, "linear");
    assert_in_range(growth->models[0].to, 2048, 32768);
    profile_free(&profile);
}

static size_t count_parts(const struct design *design, cost_function *cost, double which,
                          uint64_t seed)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, design, cost, which, seed);
    assert_ok(REGRESS(&profile, "method", "bisection"));
    const size_t count = growth->model_count;
    profile_free(&profile);
    return count;
}

TEST(bisection_leaves_a_clean_series_whole)
{
    size_t cuts = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        for (size_t i = 0; i < COUNT_OF(designs); i++)
            for (size_t which = 0; which < CLEAN_COUNT && (designs[i].noise > 0 || !seed); which++)
                cuts += count_parts(&designs[i], clean, (double)which, seed * 100 + which) - 1;
        const struct design small = {1, 30, 1, 1, 1, 0.03 * (double)seed, 0.02 * (double)seed};
        cuts += count_parts(&small, doubling, 0, seed) - 1;
        cuts += count_parts(&small, doubling, 1000, seed) - 1;
    }
    assert_int_equal(cuts, 0);
}

TEST(interval_gives_doubling_sizes_equal_parts)
{
    struct profile profile = {0};
    const struct design design = {4, 1024, 2, 0, 2, 0, 0};
    const struct growth *growth = measure(&profile, &design, clean, QUADRATIC, 1);
    assert_ok(REGRESS(&profile, "method", "interval", "steps", "2"));
    assert_int_equal(growth->model_count, 2);
    assert_close(growth->models[0].to, 64, 0);
    assert_close(growth->models[1].from, 64, 0);
    assert_string_equal(growth->models[1].name, "quadratic");
    assert_int_equal(growth->warnings.count, 0);

    assert_ok(REGRESS(&profile, "method", "interval", "steps", "10"));
    assert_int_equal(growth->model_count, 4);
    assert_contains(growth->warnings.items[0], "--steps");
    profile_free(&profile);
}

/* Models that are fitted together round otherwise than one alone. */
static void check_same_fit(const struct model *actual, const struct model *expected)
{
    assert_string_equal(actual->name, expected->name);
    assert_close(actual->from, expected->from, 0);
    assert_close(actual->to, expected->to, 0);
    assert_close(actual->r2, expected->r2, 1e-12);
    for (size_t i = 0; i < MODEL_COEFFICIENTS_MAX; i++)
        assert_close(actual->coefficients[i], expected->coefficients[i], 1e-9);
}

TEST(the_sampling_methods_fit_the_class_to_all_points)
{
    struct profile profile = {0};
    const struct design design = {10, 30000, 1, 1, 1, 0.1, 0.02};
    const struct growth *growth = measure(&profile, &design, clean, QUADRATIC, 1);
    assert_ok(REGRESS(&profile, "method", "full"));
    const struct model line = growth->models[2];
    const struct model parabola = growth->models[QUADRATIC];

    assert_ok(REGRESS(&profile, "method", "initial-guess"));
    assert_int_equal(growth->model_count, 1);
    check_same_fit(&growth->models[0], &parabola);

    assert_ok(REGRESS(&profile, "method", "iterative"));
    check_same_fit(&growth->models[QUADRATIC], &parabola);
    const double on_share = growth->models[2].r2;
    assert_true(fabs(on_share - line.r2) > 1e-9);
    assert_ok(REGRESS(&profile, "method", "iterative"));
    assert_true(growth->models[2].r2 == on_share);
    assert_ok(REGRESS(&profile, "method", "iterative", "seed", "2"));
    assert_true(growth->models[2].r2 != on_share);
    profile_free(&profile);
}

TEST(a_prediction_holds_the_truth_and_widens_with_distance)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, &designs[2], clean, QUADRATIC, 1);
    assert_ok(REGRESS(&profile, "predict", "3000,1e6", "predict", "1e9", "predict", "1e300"));
    assert_int_equal(growth->prediction_count, 4);
    double width = 1;
    for (size_t i = 0; i < 3; i++) {
        const struct prediction *prediction = &growth->predictions[i];
        const double truth = pow(prediction->size, 2);
        assert_true(fabs(prediction->value / truth - 1) < 0.15);
        assert_true(prediction->low < truth * 0.95 && prediction->high > truth * 0.95);
        assert_true(prediction->high / prediction->low > width);
        assert_int_equal(prediction->is_extrapolated, i > 0);
        width = prediction->high / prediction->low;
    }
    assert_true(isnan(growth->predictions[3].value) && isnan(growth->predictions[3].high));
    assert_error(REGRESS(&profile, "predict", "many"), "'many' is not a size");
    assert_error(REGRESS(&profile, "predict", "1,000"), "1e6");
    profile_free(&profile);
}

TEST(a_prediction_follows_the_part_that_its_size_is_in)
{
    struct profile profile = {0};
    const struct growth *growth = measure(&profile, &designs[0], reverse_hybrid, 1024, 1);
    assert_ok(REGRESS(&profile, "method", "bisection", "predict", "100,1e6"));
    assert_true(fabs(growth->predictions[0].value / reverse_hybrid(100, 1024) - 1) < 0.01);
    assert_true(fabs(growth->predictions[1].value / reverse_hybrid(1e6, 1024) - 1) < 0.01);
    profile_free(&profile);
}

TEST(curves_and_predictions_survive_the_store)
{
    struct profile profile = {.header = {.job = xstrdup("sort"), .collector = xstrdup("time")}};
    const struct growth *growth = measure(&profile, &designs[1], hybrid_with_jump, 64, 1);
    assert_ok(REGRESS(&profile, "method", "bisection", "predict", "1e6,1e308"));
    struct buffer blob = {0};
    struct profile decoded;
    assert_ok(profile_encode(&blob, &profile, NULL));
    assert_ok(profile_decode(&decoded, blob.data, blob.length, NULL));
    const struct growth *stored = &decoded.series[0].growth;
    assert_int_equal(stored->curve_count, 2);
    assert_memory_equal(stored->curves, growth->curves, 2 * sizeof(*growth->curves));
    assert_close(stored->predictions[0].high, growth->predictions[0].high, 0);
    assert_true(stored->predictions[0].is_extrapolated && isnan(stored->predictions[1].value));
    buffer_free(&blob);
    profile_free(&decoded);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bisection_names_both_algorithms_and_keeps_the_whole_class),
        cmocka_unit_test(bisection_finds_a_cut_off_anywhere),
        cmocka_unit_test(bisection_finds_two_changes),
        cmocka_unit_test(bisection_shows_a_skip_list_running_out_of_levels),
        cmocka_unit_test(bisection_leaves_a_clean_series_whole),
        cmocka_unit_test(interval_gives_doubling_sizes_equal_parts),
        cmocka_unit_test(the_sampling_methods_fit_the_class_to_all_points),
        cmocka_unit_test(a_prediction_holds_the_truth_and_widens_with_distance),
        cmocka_unit_test(a_prediction_follows_the_part_that_its_size_is_in),
        cmocka_unit_test(curves_and_predictions_survive_the_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
