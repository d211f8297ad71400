#include "unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/csv_number.h"
#include "util/random.h"

static void check_against_strtod(const char *cell)
{
    struct cell_number number;
    assert_true(cell_read_number(&number, cell, DECIMAL_POINT));
    if (number.value != strtod(cell, NULL))
        fail_msg("%s was read as %.17g", cell, number.value);
}

TEST(cells_of_any_length_round_as_strtod_does)
{
    struct random random = {1};
    for (int round = 0; round < 100000; round++) {
        char digits[48];
        char cell[96];
        const int zeros = (int)random_below(&random, 4);
        const int length =
            snprintf(digits, sizeof(digits), "%.*s%" PRIu64 "%s", zeros, "000",
                     random_next(&random) >> random_below(&random, round % 2 ? 64 : 9),
                     round % 7 ? "" : "5");
        const int whole = 1 + (int)random_below(&random, (size_t)length);
        const int end = snprintf(cell, sizeof(cell), "%.*s%s%s", whole, digits,
                                 whole < length ? "." : "", digits + whole);
        if (round % 3 == 0)
            snprintf(cell + end, sizeof(cell) - (size_t)end, "e%d",
                     (int)random_below(&random, 61) - 30);
        check_against_strtod(cell);
    }
    check_against_strtod("9007199254740993");
    check_against_strtod("18446744073709551617");
}

TEST(only_whole_finite_decimals_are_numbers)
{
    const char *const cells[] = {"", "1,5", "1e", "1e+", "1e999", "0x10", "nan", "inf"};
    struct cell_number number;
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_false(cell_read_number(&number, cells[i], DECIMAL_POINT));
    assert_true(cell_read_number(&number, "1.500", DECIMAL_COMMA));
    assert_close(number.value, 1500, 0);
    assert_true(cell_read_number(&number, "1,5E+02", DECIMAL_COMMA));
    assert_close(number.value, 150, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_of_any_length_round_as_strtod_does),
        cmocka_unit_test(only_whole_finite_decimals_are_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
