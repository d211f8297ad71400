#include "unit.h"

#include "config/config.h"

TEST(sizes_are_read_sorted_and_unique)
{
    static const char *const cases[][2] = {
        {"4000, 1_000,2e3,1000", "1000 2000 4000 "}, {"0", "0 "},
        {"1000..5000", "1000 2000 4000 "},           {"1..9+4", "1 5 9 "},
        {"10..1e+3*10,5", "5 10 100 1000 "},         {"1..4*1.2", "1 2 3 4 "},
        {"100..340*1.5", "100 150 225 338 "},        {"7..7", "7 "},
        {"0..5+9223372036854775807", "0 "},          {"2..9*1e308", "2 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct size_list sizes;
        struct buffer text = {0};
        assert_ok(size_list_parse(&sizes, cases[i][0]));
        for (size_t j = 0; j < sizes.count; j++)
            buffer_printf(&text, "%lld ", (long long)sizes.items[j]);
        assert_string_equal(buffer_text(&text), cases[i][1]);
        buffer_free(&text);
        size_list_free(&sizes);
    }
}

TEST(bad_sizes_are_refused)
{
    static const char *const cases[][2] = {
        {"", "expected sizes"},
        {"-1", "not '-1'"},
        {"1.5", "whole number"},
        {"9007199254740993", "2^53"},
        {"1,000", "a thousand"},
        {"9..1", "backwards"},
        {"0..8", "start at 0"},
        {"1..8*1", "above 1"},
        {"1..8+0", "above 0"},
        {"1..", "not ''"},
        {"0..10000+1", "more than 10000"},
        {"1..1e15*1.0000000001", "more than 10000"},
    };
    struct size_list sizes;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(size_list_parse(&sizes, cases[i][0]), cases[i][1]);
    assert_ok(size_list_parse(&sizes, "1..10000+1"));
    assert_int_equal(sizes.count, 10000);
    size_list_free(&sizes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_sorted_and_unique),
        cmocka_unit_test(bad_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
