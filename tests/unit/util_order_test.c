#include "unit.h"

#include <math.h>

#include "util/alloc.h"
#include "util/order.h"
#include "util/random.h"

TEST(selecting_agrees_with_sorting)
{
    struct random random = {4};
    for (int round = 0; round < 3000; round++) {
        double values[50];
        double sorted[COUNT_OF(values)];
        const size_t count = 1 + random_below(&random, COUNT_OF(values));
        const size_t rank = random_below(&random, count);
        for (size_t i = 0; i < count; i++)
            values[i] = sorted[i] = (double)random_below(&random, round % 2 ? 3 : 1000);
        order_sort(sorted, count);

        const double chosen = order_select(values, count, rank);
        assert_true(chosen == sorted[rank]);
        for (size_t i = 0; i < count; i++)
            assert_true(i < rank ? values[i] <= chosen : values[i] >= chosen);
        assert_true(order_median(values, count) ==
                    (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
        order_sort(values, count);
        assert_memory_equal(values, sorted, count * sizeof(double));
    }
}

TEST(quantiles_interpolate)
{
    double values[] = {40, 10, 30, 20};
    assert_close(order_quantile(values, 4, 0), 10, 0);
    assert_close(order_quantile(values, 4, 0.25), 17.5, 0);
    assert_close(order_quantile(values, 4, 1), 40, 0);
    assert_true(isnan(order_median(NULL, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selecting_agrees_with_sorting),
        cmocka_unit_test(quantiles_interpolate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
