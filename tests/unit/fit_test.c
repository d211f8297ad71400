#include "unit.h"

#include <gsl/gsl_multifit.h>
#include <math.h>
#include <stdlib.h>

#include "profile/series.h"
#include "stats/fit.h"
#include "util/random.h"

static bool fit_named(struct fit *fit, const char *name, const double *sizes, const double *values,
                      size_t count)
{
    struct points points;
    points_init(&points, sizes, values, count);
    const bool is_fitted = fit_model(fit, model_find(name), &points);
    points_free(&points);
    return is_fitted;
}

static struct fit fit_series(const char *name, const struct series *series)
{
    struct fit fit;
    assert_true(fit_named(&fit, name, series->sizes, series->values, series->count));
    return fit;
}

TEST(exact_curves_give_their_coefficients_back)
{
    const double truth[] = {7, 1.25, 0.5, 0.125};
    for (size_t i = 1; i < MODEL_KIND_COUNT; i++) {
        const struct model_kind *kind = &model_kinds[i];
        struct series series = {0};
        for (int n = 3; n <= 700; n++)
            series_add_sized(&series, n, model_evaluate(kind, truth, n));
        const struct fit fit = fit_series(kind->name, &series);
        for (size_t k = 0; k < kind->coefficient_count; k++)
            assert_close(fit.coefficients[k], truth[k], 1e-7);
        assert_close(fit.r2, 1, 1e-12);
        assert_close(fit.from, 3, 0);
        assert_close(fit.to, 700, 0);
        series_free(&series);
    }
}

static void check_against_svd(const struct model_kind *kind, const struct series *series)
{
    const size_t width = kind->degree + 1;
    gsl_matrix *design = gsl_matrix_alloc(series->count, width);
    for (size_t i = 0; i < series->count; i++)
        for (size_t k = 0; k < width; k++)
            gsl_matrix_set(design, i, k,
                           pow(model_term_at(kind->term, series->sizes[i]), (double)k));
    double expected[MODEL_DEGREE_MAX + 1];
    gsl_vector_view solution = gsl_vector_view_array(expected, width);
    gsl_vector_const_view values = gsl_vector_const_view_array(series->values, series->count);
    gsl_matrix *covariance = gsl_matrix_alloc(width, width);
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(series->count, width);
    double residual;
    assert_ok(gsl_multifit_linear(design, &values.vector, &solution.vector, covariance, &residual,
                                  workspace));

    const struct fit fit = fit_series(kind->name, series);
    for (size_t k = 0; k < width; k++)
        assert_close(fit.coefficients[k], expected[k], 1e-7);
    gsl_multifit_linear_free(workspace);
    gsl_matrix_free(covariance);
    gsl_matrix_free(design);
}

/* Sizes rise in runs, so that some blocks hold only one size and have no full rank. */
TEST(fits_in_blocks_agree_with_a_solution_of_the_whole)
{
    struct random random = {1};
    const size_t counts[] = {5, 255, 256, 257, 508, 3000};
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        struct series series = {0};
        for (size_t i = 0; i < counts[c]; i++) {
            const double n = ldexp(1000, (int)(i * 8 / counts[c]));
            series_add_sized(&series, n, 1e6 + pow(n, 1.5) * (1 + random_unit(&random)));
        }
        for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
            if (model_kinds[i].form == MODEL_FORM_SUM)
                check_against_svd(&model_kinds[i], &series);
        series_free(&series);
    }
}

TEST(huge_sizes_keep_their_precision)
{
    struct series close = {0};
    struct series wide = {0};
    for (int i = 0; i < 40; i++) {
        series_add_sized(&close, 1e9 + i, 5 + 3 * i);
        const double n = 1e12 * (i + 1);
        series_add_sized(&wide, n, 1e6 + 2e-30 * n * n * n);
    }
    assert_close(fit_series("linear", &close).coefficients[0], 5 - 3e9, 1e-12);
    assert_close(fit_series("linear", &close).coefficients[1], 3, 1e-12);
    assert_close(fit_series("cubic", &wide).coefficients[0], 1e6, 1e-8);
    assert_close(fit_series("cubic", &wide).coefficients[3], 2e-30, 1e-12);
    series_free(&close);
    series_free(&wide);
}

TEST(a_curve_that_doubles_cannot_hold_is_left_out)
{
    const double sizes[] = {1e9, 1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 4};
    const double values[] = {1, 3, 8, 30, 70};
    struct fit fit;
    assert_true(fit_named(&fit, "linear", sizes, values, 5));
    assert_false(fit_named(&fit, "cubic", sizes, values, 5));
    assert_false(fit_named(&fit, "power", sizes, values, 5));
    assert_false(fit_named(&fit, "exponential", sizes, values, 5));
}

TEST(a_model_needs_a_distinct_size_for_each_coefficient)
{
    for (size_t distinct = 0; distinct <= 4; distinct++) {
        struct series series = {0};
        for (size_t i = 0; i < distinct * 300; i++)
            series_add_sized(&series, 7 + 13 * (double)(i % distinct), 1 + (double)(i % 7));
        for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
            struct fit fit;
            assert_int_equal(
                fit_named(&fit, model_names[i], series.sizes, series.values, series.count),
                distinct > model_kinds[i].degree);
        }
        series_free(&series);
    }
}

TEST(logarithms_skip_what_is_not_positive)
{
    const double sizes[] = {0, 1, 2, 4, 8};
    const double values[] = {9, -1, 12, 48, 192};
    struct fit fit;
    assert_true(fit_named(&fit, "power", sizes, values, 5));
    assert_close(fit.coefficients[0], 3, 1e-12);
    assert_close(fit.coefficients[1], 2, 1e-12);
    assert_close(fit.from, 2, 0);
    assert_true(fit_named(&fit, "linearithmic", sizes, values, 5));
    assert_close(fit.from, 0, 0);
}

TEST(the_constant_is_the_mean_and_rounding_leaves_no_dust)
{
    const double sizes[] = {10, 20, 70};
    const double values[] = {30, 60, 210};
    struct fit fit;
    assert_true(fit_named(&fit, "constant", sizes, values, 3));
    assert_close(fit.coefficients[0], 100, 1e-14);
    assert_close(fit.coefficients[1], 0, 0);
    assert_close(fit.r2, 0, 0);
    assert_true(fit_named(&fit, "linear", sizes, values, 3));
    assert_close(fit.coefficients[0], 0, 0);
}

TEST(models_fitted_together_agree_with_those_fitted_alone)
{
    struct random random = {7};
    for (int round = 0; round < 100; round++) {
        struct series series = {0};
        for (size_t count = 1 + random_below(&random, round % 2 ? 1500 : 5); count--;) {
            const double size = (double)random_below(&random, 300);
            series_add_sized(&series, size, size * size * (1 + random_unit(&random)) - 5);
        }
        struct points points;
        points_init(&points, series.sizes, series.values, series.count);
        const struct model_set chosen = {(uint32_t)random_next(&random) & MODEL_SET_ALL.bits};
        struct fit together[MODEL_KIND_COUNT];
        fit_models(together, chosen, &points);
        for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
            const struct model_kind *kind = &model_kinds[i];
            struct fit alone = {0};
            const bool is_fitted = model_set_has(chosen, kind) && fit_model(&alone, kind, &points);
            assert_ptr_equal(together[i].kind, is_fitted ? kind : NULL);
            if (!is_fitted)
                continue;
            assert_close(together[i].r2, alone.r2, 1e-9);
            for (size_t k = 0; k < kind->coefficient_count; k++)
                assert_close(together[i].coefficients[k], alone.coefficients[k], 1e-7);
        }
        points_free(&points);
        series_free(&series);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_curves_give_their_coefficients_back),
        cmocka_unit_test(fits_in_blocks_agree_with_a_solution_of_the_whole),
        cmocka_unit_test(models_fitted_together_agree_with_those_fitted_alone),
        cmocka_unit_test(huge_sizes_keep_their_precision),
        cmocka_unit_test(a_curve_that_doubles_cannot_hold_is_left_out),
        cmocka_unit_test(a_model_needs_a_distinct_size_for_each_coefficient),
        cmocka_unit_test(logarithms_skip_what_is_not_positive),
        cmocka_unit_test(the_constant_is_the_mean_and_rounding_leaves_no_dust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
