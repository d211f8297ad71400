#include "formats/units.h"

#include "unit.h"
#include "util/alloc.h"

TEST(names_give_our_units)
{
    static const struct {
        const char *name, *unit;
        double factor;
    } cases[] = {
        {"ns", "ns", 1},   {"us", "ns", 1e3},      {"\u00B5s", "ns", 1e3}, {"\u03BCs", "ns", 1e3},
        {"MS", "ns", 1e6}, {"Seconds", "ns", 1e9}, {"min", "ns", 60e9},    {"bytes", "B", 1},
        {"kB", "B", 1000}, {"KiB", "B", 1024},     {"MiB", "B", 1048576},
    };
    struct unit_conversion found;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(unit_find(&found, cases[i].name));
        assert_string_equal(found.unit, cases[i].unit);
        assert_close(found.factor, cases[i].factor, 0);
    }
    assert_false(unit_find(&found, ""));
    assert_false(unit_find(&found, "MBs"));
    assert_false(unit_find(&found, "ops/s"));
}

TEST(decimals_convert_without_dust)
{
    for (int i = 0; i < 100000; i++)
        assert_close(unit_convert(i / 1000.0, 1e6), i * 1000.0, 0);
    assert_close(unit_convert(0.0015, 1e3), 1.5, 1e-15);
}

TEST(a_small_m_is_no_multiple)
{
    assert_close(unit_multiple('k'), 1e3, 0);
    assert_close(unit_multiple('K'), 1e3, 0);
    assert_close(unit_multiple('M'), 1e6, 0);
    assert_close(unit_multiple('G'), 1e9, 0);
    assert_close(unit_multiple('m'), 0, 0);
    assert_close(unit_multiple('\0'), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_our_units),
        cmocka_unit_test(decimals_convert_without_dust),
        cmocka_unit_test(a_small_m_is_no_multiple),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
