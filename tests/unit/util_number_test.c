#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/number.h"
#include "util/random.h"

TEST(exact_text_reads_back_as_the_same_double)
{
    struct random random = {3};
    for (int round = 0; round < 20000; round++) {
        const uint64_t bits = random_next(&random);
        double value = 0;
        double back = 0;
        memcpy(&value, &bits, sizeof(value));
        assert_int_equal(number_parse_real(&back, number_exact(value).text), !!isfinite(value));
        assert_true(back == value || !isfinite(value));
    }
    assert_string_equal(number_exact(0.1).text, "0.1");
    assert_string_equal(number_exact(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_exact(-NUMBER_EXACT_MAX).text, "-9007199254740992");
}

TEST(exact_text_is_what_printf_gives)
{
    struct random random = {4};
    for (int round = 0; round < 50000; round++) {
        const double power = pow(10, (double)random_below(&random, 20) - 5);
        const double values[] = {
            (random_unit(&random) - 0.5) * power,
            (double)random_below(&random, 100000) / power,
            nextafter(power, round % 2 ? 0 : INFINITY),
            ldexp((double)random_below(&random, 1 << 20), -(int)random_below(&random, 30)),
        };
        const double value = values[random_below(&random, COUNT_OF(values))];
        char expected[64] = "";
        for (int digits = 15; digits <= 17 && strtod(expected, NULL) != value; digits++)
            snprintf(expected, sizeof(expected), "%.*g", digits, value);
        if (!number_is_whole(value))
            assert_string_equal(number_exact(value).text, expected);
    }
}

TEST(reals_are_plain_decimals)
{
    const char *const wrong[] = {"", " 1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "1e", "."};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(number_parse_real(&value, wrong[i]));
    assert_true(number_parse_real(&value, "-.5e1"));
    assert_true(value == -5);
}

TEST(integers_take_exponents_and_underscores)
{
    static const struct {
        const char *text;
        int64_t value;
    } right[] = {
        {"010", 10}, {"1_000", 1000}, {"2.5e3", 2500}, {"-9223372036854775808", INT64_MIN}};
    const char *const wrong[] = {"",     " 1",  "_1",   "1_",
                                 "1__0", "1.5", "1e30", "9223372036854775808"};
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(right); i++) {
        assert_true(number_parse_int(&value, right[i].text));
        assert_int_equal(value, right[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(number_parse_int(&value, wrong[i]));
}

TEST(durations_are_nanoseconds)
{
    static const struct {
        const char *text;
        int64_t ns;
    } right[] = {{"2", 2000000000},
                 {"250ms", 250000000},
                 {"1.5 S", 1500000000},
                 {"3µs", 3000},
                 {"2m", 120 * NS_PER_SECOND}};
    const char *const wrong[] = {"", "s", "-1s", "1 parsec", "1e30h"};
    int64_t ns = 0;
    for (size_t i = 0; i < COUNT_OF(right); i++) {
        assert_true(number_parse_duration(&ns, right[i].text));
        assert_int_equal(ns, right[i].ns);
    }
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(number_parse_duration(&ns, wrong[i]));
}

TEST(people_get_three_digits_and_a_prefix)
{
    assert_string_equal(number_human(12345678, "ns").text, "12.3 ms");
    assert_string_equal(number_human(999, "ns").text, "999 ns");
    assert_string_equal(number_human(999.6, "ns").text, "1.00 µs");
    assert_string_equal(number_human(9996, "ns").text, "10.0 µs");
    assert_string_equal(number_human(7.2e12, "ns").text, "7200 s");
    assert_string_equal(number_human(-4.1e6, "B").text, "-4.10 MB");
    assert_string_equal(number_human(7, "count").text, "7");
    assert_string_equal(number_human(0.00125, "J").text, "0.00125 J");
    assert_string_equal(number_human(NAN, "ns").text, "-");
}

TEST(changes_are_percentages_or_factors)
{
    assert_string_equal(number_change(1).text, "0%");
    assert_string_equal(number_change(1.042).text, "+4.2%");
    assert_string_equal(number_change(0.88).text, "-12%");
    assert_string_equal(number_change(3.1).text, "3.1x");
    assert_string_equal(number_change(0.02).text, "1/50x");
    assert_string_equal(number_change(INFINITY).text, "");
}

TEST(rounding_for_people_is_that_of_printf)
{
    struct random random = {7};
    char expected[64];
    for (int i = 0; i < 20000; i++) {
        /* Eighths lie exactly between two roundings. */
        const double size = i % 2 ? 1 + (i - 1) / 16.0 : pow(10, random_unit(&random) * 8);
        const double value = i % 3 ? size : -size;
        const int decimals = number_is_whole(size) || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
        snprintf(expected, sizeof(expected), "%.*f laps", decimals, value);
        assert_string_equal(number_human(value, "laps").text, expected);

        const double ratio = 0.06 + random_unit(&random) * 1.9;
        const double percent = (ratio - 1) * 100;
        snprintf(expected, sizeof(expected), "%+.*f%%", fabs(percent) < 9.95, percent);
        assert_string_equal(number_change(ratio).text, fabs(percent) < 0.05 ? "0%" : expected);
    }
    assert_string_equal(number_human(0, "ns").text, "0 ns");
}

TEST(dates_are_days_in_utc)
{
    assert_string_equal(number_date(1709251199).text, "2024-02-29");
    assert_string_equal(number_date(1709251200).text, "2024-03-01");
    assert_string_equal(number_date(INT64_MAX).text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_text_reads_back_as_the_same_double),
        cmocka_unit_test(exact_text_is_what_printf_gives),
        cmocka_unit_test(reals_are_plain_decimals),
        cmocka_unit_test(integers_take_exponents_and_underscores),
        cmocka_unit_test(durations_are_nanoseconds),
        cmocka_unit_test(people_get_three_digits_and_a_prefix),
        cmocka_unit_test(rounding_for_people_is_that_of_printf),
        cmocka_unit_test(changes_are_percentages_or_factors),
        cmocka_unit_test(dates_are_days_in_utc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
