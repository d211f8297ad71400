#include "unit.h"

#include <math.h>

#include "stats/model.h"

static void check_formula(const char *name, const double *coefficients, double factor,
                          const char *expected)
{
    struct buffer out = {0};
    model_add_formula(&out, model_find(name), coefficients, factor);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(names_lead_to_their_rows)
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        assert_ptr_equal(model_find(model_names[i]), &model_kinds[i]);
    assert_null(model_names[MODEL_KIND_COUNT]);
    assert_null(model_find(""));
    assert_null(model_find(NULL));
    assert_int_equal(model_find("constant")->coefficient_count, 2);
    assert_int_equal(model_find("cubic")->coefficient_count, 4);
}

TEST(only_classes_have_a_class_label)
{
    assert_string_equal(model_class_label("linearithmic"), "O(n log n)");
    assert_string_equal(model_class_label("exponential"), "O(cⁿ)");
    assert_string_equal(model_class_label("power"), "O(nᵏ)");
    assert_string_equal(model_class_label("quartic"), "");
    assert_false(model_find("power")->is_class);
}

TEST(each_model_evaluates_as_documented)
{
    const double b[] = {2, 3, 5, 7};
    const double at_ten[MODEL_KIND_COUNT] = {2,    2 + 3 * log(10), 32, 2 + 30 * log(10), 532, 7532,
                                             2000, 118098};
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        assert_close(model_evaluate(&model_kinds[i], b, 10), at_ten[i], 1e-14);
    assert_close(model_evaluate(model_find("linearithmic"), b, 0), 2, 0);
}

TEST(formulas_have_three_digits_in_the_chosen_unit)
{
    check_formula("linearithmic", (double[]){420, 0.13}, 1000, "0.42 + 1.3×10⁻⁴·n ln n");
    check_formula("logarithmic", (double[]){-116475, 11026.8}, 1, "−1.16×10⁵ + 11000·ln n");
    check_formula("cubic", (double[]){0, -2, 0, 9.996e-13}, 1, "−2·n + 1×10⁻¹²·n³");
    check_formula("quadratic", (double[]){999.9, 1.234, -0.5}, 1, "1000 + 1.23·n − 0.5·n²");
    check_formula("constant", (double[]){0, 0}, 1, "0");
    check_formula("power", (double[]){304.36, 0.86025}, 1000, "0.304·n^0.86");
    check_formula("exponential", (double[]){5000, 1.618}, 1000, "5·1.62ⁿ");
    check_formula("exponential", (double[]){4378.5, 1.000002891}, 1, "4380·1.00000289ⁿ");
    check_formula("exponential", (double[]){1, 2e7}, 1, "1·(2×10⁷)ⁿ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lead_to_their_rows),
        cmocka_unit_test(only_classes_have_a_class_label),
        cmocka_unit_test(each_model_evaluates_as_documented),
        cmocka_unit_test(formulas_have_three_digits_in_the_chosen_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
