#include <stdlib.h>

#include "collectors/regex/pattern.h"
#include "collectors/regex/quantity.h"
#include "unit.h"
#include "util/random.h"

TEST(printed_numbers_read_back)
{
    static const struct {
        const char *printed, *unit;
        double factor;
    } units[] = {
        {"", "", 1},         {"ms", "ns", 1e6},         {" s", "ns", 1e9},
        {" KiB", "B", 1024}, {"k ops/s", "ops/s", 1e3}, {" kB/ms", "B/s", 1e6},
        {" ns/op", "ns", 1}, {" Mb/s", "Mb/s", 1},      {" events", "events", 1},
    };
    struct random random = {1};
    for (int i = 0; i < 5000; i++) {
        const double value = (double)random_below(&random, 100000000) / 100;
        const size_t unit = random_below(&random, COUNT_OF(units));
        struct quantity quantity;
        char *text = i % 2 ? xformat("%.2f%s", value, units[unit].printed)
                           : xformat("%.9e%s", value, units[unit].printed);
        assert_ok(quantity_read(&quantity, text, NULL, DECIMAL_AUTO));
        assert_close(quantity.value, value * units[unit].factor, 1e-9);
        assert_string_equal(quantity.unit, units[unit].unit);
        free(quantity.unit);
        free(text);
    }
}

TEST(what_is_not_one_number_is_refused)
{
    static const char *const texts[] = {"fast", "0x1F", "1:30", "3..5", "1.2.3", "nan", "1e999"};
    struct quantity quantity;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_error(quantity_read(&quantity, texts[i], NULL, DECIMAL_AUTO), texts[i]);
    assert_error(quantity_read(&quantity, "1,5 ms", NULL, DECIMAL_AUTO), "decimal: comma");
    assert_ok(quantity_read(&quantity, "1,5 ms", NULL, DECIMAL_COMMA));
    assert_close(quantity.value, 1.5e6, 0);
    free(quantity.unit);
}

/* Matching skips PCRE2's check of the encoding, so the text must be valid whatever was printed. */
TEST(any_output_becomes_plain_utf8)
{
    static const char bytes[] = "\033[]m1;\a\r\n\0 \xC3\xA9\xED\xA0\x80\xF4\x90\xC0\xE0\xFF";
    struct random random = {2};
    for (int i = 0; i < 5000; i++) {
        struct buffer output = {0};
        struct buffer text = {0};
        struct buffer again = {0};
        for (size_t left = random_below(&random, 24); left; left--)
            buffer_add_char(&output, bytes[random_below(&random, sizeof(bytes) - 1)]);
        regex_pattern_prepare_text(&text, &output);
        assert_int_equal(strcspn(buffer_text(&text), "\033\r"), text.length);
        assert_null(strstr(buffer_text(&text), "\xED\xA0"));
        assert_null(strstr(buffer_text(&text), "\xF4\x90"));
        assert_null(strpbrk(buffer_text(&text), "\xC0\xFF"));
        regex_pattern_prepare_text(&again, &text);
        assert_string_equal(buffer_text(&again), buffer_text(&text));
        buffer_free(&again);
        buffer_free(&text);
        buffer_free(&output);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_numbers_read_back),
        cmocka_unit_test(what_is_not_one_number_is_refused),
        cmocka_unit_test(any_output_becomes_plain_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
