#include "unit.h"

#include <float.h>
#include <math.h>

#include "svg/label.h"
#include "svg/ticks.h"
#include "util/random.h"

static struct scale scale_over(const double *values, size_t count, enum scale_kind kind,
                               double pixels)
{
    struct extent extent = {0};
    extent_add(&extent, values, count);
    struct scale scale = scale_around(&extent, kind);
    scale.end = pixels;
    return scale;
}

static void assert_labels(double min, double max, enum scale_kind kind, const char *unit,
                          const char *expected)
{
    const struct scale scale = scale_over((double[]){min, max}, 2, kind, 400);
    struct ticks ticks;
    ticks_choose(&ticks, &scale, unit);
    struct buffer labels = {0};
    for (size_t i = 0; i < ticks.count; i++)
        if (*ticks.items[i].label.text)
            buffer_printf(&labels, "%s ", ticks.items[i].label.text);
    buffer_printf(&labels, "(%s)", ticks_unit(&scale, unit).label);
    assert_string_equal(labels.data, expected);
    buffer_free(&labels);
}

TEST(linear_ticks_are_round)
{
    assert_labels(0, 2.5e6, SCALE_LINEAR, "B", "0 0.5 1.0 1.5 2.0 2.5 (MB)");
    assert_labels(-2000, 3000, SCALE_LINEAR, "ns", "−2 −1 0 1 2 3 (µs)");
    assert_labels(0, 60000, SCALE_LINEAR, "count", "0 10k 20k 30k 40k 50k 60k ()");
    assert_labels(1, 3, SCALE_LINEAR, "count", "1 2 3 ()");
}

TEST(log_ticks_suit_the_span)
{
    assert_labels(1000, 32000, SCALE_LOG, "count", "1k 2k 5k 10k 20k ()");
    assert_labels(1e4, 1e9, SCALE_LOG, "ns", "0.01 0.1 1 10 100 1000 (ms)");
    assert_labels(100, 140, SCALE_LOG, "B", "100 110 120 130 140 (B)");
    assert_labels(1, 1e18, SCALE_LOG, "ops", "1 1000 10⁶ 10⁹ 10¹² 10¹⁵ 10¹⁸ (ops)");
}

TEST(a_log_scale_keeps_a_place_for_zero)
{
    const struct scale scale = scale_over((double[]){0, 1, 1000}, 3, SCALE_LOG, 400);
    assert_int_equal(scale.strip, STRIP_ZEROS);
    assert_close(scale_place(&scale, 0), SCALE_STRIP_PIXELS / 2.0, 1e-9);
    assert_true(scale_place(&scale, 1) > SCALE_STRIP_PIXELS);
    assert_close(scale_place(&scale, 100) - scale_place(&scale, 10),
                 scale_place(&scale, 10) - scale_place(&scale, 1), 1e-9);
    assert_int_equal(scale_over((double[]){-1, 5}, 2, SCALE_LOG, 400).strip, STRIP_NEGATIVES);
    assert_int_equal(scale_over((double[]){-1, 0}, 2, SCALE_LOG, 400).kind, SCALE_LINEAR);
}

static double any_value(struct random *random)
{
    static const double edges[] = {0, 1, -1, DBL_MAX, -DBL_MAX, DBL_MIN, 1e9, 1e9 + 1, 1e15};
    if (random_below(random, 3) == 0)
        return edges[random_below(random, COUNT_OF(edges))];
    return (random_below(random, 5) ? 1 : -1) * pow(10, 24 * random_unit(random) - 8);
}

static void assert_labels_apart(const struct scale *scale, const char *unit)
{
    struct ticks ticks;
    ticks_choose(&ticks, scale, unit);
    double taken = -INFINITY;
    for (size_t i = 0; i < ticks.count; i++) {
        const double half = label_width(FONT_SMALL, ticks.items[i].label.text) / 2;
        const double pixel = scale_place(scale, ticks.items[i].value);
        assert_true(pixel > -1 && pixel < scale->end + 1);
        if (half > 0) {
            assert_true(pixel - half > taken);
            taken = pixel + half;
        }
    }
}

TEST(any_values_lie_inside_and_labels_never_touch)
{
    static const char *const units[] = {"ns", "B", "count", "ops/s"};
    struct random random = {2};
    for (size_t round = 0; round < 5000; round++) {
        const double values[] = {any_value(&random), any_value(&random), any_value(&random)};
        const size_t count = 1 + round % 3;
        const struct scale scale = scale_over(values, count, round % 2 ? SCALE_LOG : SCALE_LINEAR,
                                              100 + 900 * random_unit(&random));
        assert_true(scale.low < scale.high);
        for (size_t i = 0; i < count; i++) {
            const double pixel = scale_place(&scale, values[i]);
            assert_true(pixel > -1 && pixel < scale.end + 1);
        }
        assert_labels_apart(&scale, units[random_below(&random, COUNT_OF(units))]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_ticks_are_round),
        cmocka_unit_test(log_ticks_suit_the_span),
        cmocka_unit_test(a_log_scale_keeps_a_place_for_zero),
        cmocka_unit_test(any_values_lie_inside_and_labels_never_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
