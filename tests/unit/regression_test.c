#include "unit.h"

#include <float.h>
#include <math.h>

#include "plugin/postprocessor.h"
#include "profile/inferred_traits.h"
#include "util/random.h"

extern const struct postprocessor regression_postprocessor;

/* `models` may be NULL, for all. */
static int regress(struct profile *profile, const char *models)
{
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    profile_infer_traits(profile);
    int result = models ? options_set(&options, options_find(options.table, "models"), models) : 0;
    if (!result)
        result = regression_postprocessor.apply(profile, options.values);
    options_free(&options);
    return result;
}

static void regress_and_predict(struct profile *profile, const char *method)
{
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    assert_ok(options_set(&options, options_find(options.table, "method"), method));
    assert_ok(options_set(&options, options_find(options.table, "predict"), "1e-300,5,1e300"));
    assert_ok(regression_postprocessor.apply(profile, options.values));
    options_free(&options);
    const struct growth *growth = &profile->series[0].growth;
    for (size_t i = 0; i < growth->prediction_count; i++) {
        const struct prediction *at = &growth->predictions[i];
        assert_false(isinf(at->value) || isinf(at->low) || isinf(at->high));
        assert_false(at->low > at->value || at->high < at->value);
    }
}

static struct growth *add_squares(struct profile *profile, int size_count)
{
    struct series *series = profile_series(profile, "sort", "wall", "ns");
    for (int i = 0; i < size_count; i++)
        series_add_sized(series, 100 << i, 3 * pow(100 << i, 2));
    return &series->growth;
}

static void check_sum(enum noise noise, double linear, double power, double wobble,
                      const char *class_name, int size_count)
{
    struct profile profile = {0};
    struct series *series = profile_series(&profile, "sort", "work", "count");
    series->traits.noise = noise;
    for (int i = 0; i < 3 * size_count; i++) {
        const int place = i % size_count;
        const double n = size_count > 10 ? 100 * (place + 1) : 1000 << place;
        series_add_sized(
            series, n,
            round((linear * n + 1000 * pow(n / 100, power)) * (1 + wobble * sin(place * place))));
    }
    assert_ok(regress(&profile, NULL));
    assert_string_equal(series->growth.class_name, class_name);
    assert_close(series->growth.exponent, power, 0.03);
    regress_and_predict(&profile, "full");
    if (wobble == 0)
        assert_close(series->growth.predictions[1].value, linear * 5 + 1000 * pow(0.05, power),
                     0.2);
    profile_free(&profile);
}

TEST(hidden_terms_and_powers_get_their_class_and_exponent)
{
    check_sum(NOISE_NONE, 1e6, 2, 0, "quadratic", 6);
    check_sum(NOISE_NONE, 1e6, 2, 0, "quadratic", 300);
    check_sum(NOISE_NONE, 0, 1.0 / 3, 0, "power", 6);
    check_sum(NOISE_NONE, 0, 1.585, 0, "power", 300);
    check_sum(NOISE_TIMING, 1e6, 2, 0, "quadratic", 6);
    check_sum(NOISE_TIMING, 0, 1.585, 0.02, "power", 6);
    check_sum(NOISE_TIMING, 0, 5, 0.02, "power", 6);
    check_sum(NOISE_TIMING, 0, 2, 0.05, "quadratic", 6);
}

TEST(the_dearest_appends_are_linear_though_the_run_ends_between_doublings)
{
    static const double sizes[] = {2, 6, 14, 16, 32, 64, 128, 256, 512, 1024, 2048, 4095};
    struct profile profile = {0};
    struct series *series = profile_series(&profile, "push", "work", "count");
    series->traits.noise = NOISE_NONE;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        series_add_sized(series, sizes[i], i < 3 || i == 11 ? 15 : 152 + sizes[i]);
    assert_ok(regress(&profile, NULL));
    assert_string_equal(series->growth.class_name, "linear");
    profile_free(&profile);
}

TEST(erratic_counts_have_no_class)
{
    struct profile profile = {0};
    struct series *series = profile_series(&profile, "sort", "work", "count");
    series->traits.noise = NOISE_NONE;
    for (int i = 0; i < 6; i++)
        series_add_sized(series, 1000 << i, i % 2 ? 9000 : 40);
    assert_ok(regress(&profile, NULL));
    assert_string_equal(series->growth.class_name, "");
    assert_contains(series->growth.warnings.items[0], "follow no curve");
    profile_free(&profile);
}

TEST(a_series_gets_every_model_and_its_class)
{
    struct profile profile = {0};
    const struct growth *growth = add_squares(&profile, 6);
    assert_ok(regress(&profile, NULL));
    assert_string_equal(growth->class_name, "quadratic");
    assert_string_equal(growth->runner_up, "cubic");
    assert_int_equal(growth->warnings.count, 0);
    assert_int_equal(growth->model_count, 8);
    const struct model *model = &growth->models[4];
    assert_string_equal(model->name, "quadratic");
    assert_int_equal(model->coefficient_count, 3);
    assert_close(model->coefficients[2], 3, 1e-12);
    assert_close(model->r2, 1, 1e-12);
    assert_close(model->from, 100, 0);
    assert_close(model->to, 3200, 0);
    profile_free(&profile);
}

TEST(chosen_models_replace_the_earlier_result)
{
    struct profile profile = {0};
    const struct growth *growth = add_squares(&profile, 6);
    assert_ok(regress(&profile, NULL));
    assert_ok(regress(&profile, "logarithmic,linear,linear"));
    assert_int_equal(growth->model_count, 2);
    assert_string_equal(growth->class_name, "linear");
    assert_string_equal(growth->runner_up, "logarithmic");

    assert_ok(regress(&profile, "power"));
    assert_int_equal(growth->model_count, 1);
    assert_string_equal(growth->class_name, "");
    assert_contains(growth->warnings.items[0], "--models");
    assert_error(regress(&profile, "qudratic"), "quadratic");
    profile_free(&profile);
}

TEST(two_sizes_give_models_but_no_class)
{
    struct profile profile = {0};
    const struct growth *growth = add_squares(&profile, 2);
    assert_ok(regress(&profile, NULL));
    assert_int_equal(growth->model_count, 6);
    assert_string_equal(growth->class_name, "");
    assert_contains(growth->warnings.items[0], "measure more sizes");
    profile_free(&profile);
}

TEST(flat_times_of_brief_processes_are_put_down_to_start_up)
{
    struct profile profile = {0};
    for (int size = 10; size <= 1000; size *= 10) {
        series_add_sized(profile_series(&profile, "brief", "wall", "ns"), size, 1e6);
        series_add_sized(profile_series(&profile, "long", "wall", "ns"), size, 1e8);
    }
    assert_ok(regress(&profile, NULL));
    assert_int_equal(profile.series[0].growth.warnings.count, 0);

    replace_string(&profile.header.collector, "time");
    assert_ok(regress(&profile, NULL));
    assert_string_equal(profile.series[0].growth.class_name, "constant");
    assert_contains(profile.series[0].growth.warnings.items[0], "start-up");
    assert_int_equal(profile.series[1].growth.warnings.count, 0);
    profile_free(&profile);
}

TEST(only_a_profile_wholly_without_sizes_is_an_error)
{
    struct profile profile = {0};
    assert_ok(regress(&profile, NULL));
    series_add(profile_series(&profile, "sort", "bytes", "B"), 5);
    assert_error(regress(&profile, NULL), "no sizes");
    add_squares(&profile, 6);
    assert_ok(regress(&profile, NULL));
    assert_int_equal(profile.series[0].growth.model_count, 0);
    assert_int_equal(profile.series[0].growth.warnings.count, 0);
    profile_free(&profile);
}

static double awkward_number(struct random *random)
{
    static const double numbers[] = {0,   1,       -1,   2,     3,      0.5,     10,       1000,
                                     1e9, 1e9 + 1, 1e18, 1e300, 1e-300, DBL_MAX, -DBL_MAX, 5e-324};
    return numbers[random_below(random, COUNT_OF(numbers))];
}

TEST(awkward_numbers_give_finite_models_and_a_class_or_a_reason)
{
    static const char *const methods[] = {"full", "iterative", "initial-guess", "interval",
                                          "bisection"};
    struct random random = {4};
    for (int round = 0; round < 3000; round++) {
        struct profile profile = {0};
        struct series *series = profile_series(&profile, "odd", "wall", "ns");
        const size_t count = 1 + random_below(&random, round % 50 ? 8 : 600);
        while (series->count < count) {
            const double size = awkward_number(&random);
            series_add_sized(series, size, awkward_number(&random));
        }
        regress_and_predict(&profile, methods[random_below(&random, COUNT_OF(methods))]);
        const struct growth *growth = &series->growth;
        assert_true(growth->class_name[0] || growth->warnings.count);
        for (size_t i = 0; i < growth->model_count; i++) {
            const struct model *model = &growth->models[i];
            assert_true(model->r2 >= 0 && model->r2 <= 1);
            for (size_t k = 0; k < model->coefficient_count; k++)
                assert_true(isfinite(model->coefficients[k]));
        }
        profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_gets_every_model_and_its_class),
        cmocka_unit_test(hidden_terms_and_powers_get_their_class_and_exponent),
        cmocka_unit_test(the_dearest_appends_are_linear_though_the_run_ends_between_doublings),
        cmocka_unit_test(erratic_counts_have_no_class),
        cmocka_unit_test(chosen_models_replace_the_earlier_result),
        cmocka_unit_test(two_sizes_give_models_but_no_class),
        cmocka_unit_test(flat_times_of_brief_processes_are_put_down_to_start_up),
        cmocka_unit_test(only_a_profile_wholly_without_sizes_is_an_error),
        cmocka_unit_test(awkward_numbers_give_finite_models_and_a_class_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
