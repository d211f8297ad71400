#include "unit.h"

#include "collectors/complexity/pool.h"

enum { BOUND = 2000 };

static void add_calls(struct pool *pool, double size, double value, size_t kept, double calls,
                      struct random *random)
{
    static struct pooled_sample samples[BOUND];
    for (size_t i = 0; i < kept; i++)
        samples[i] = (struct pooled_sample){size, value};
    pool_add(pool, size, samples, kept, calls, BOUND, random);
}

static double count_where(const double *column, size_t count, double wanted)
{
    double found = 0;
    for (size_t i = 0; i < count; i++)
        found += column[i] == wanted;
    return found;
}

TEST(threads_weigh_as_many_calls_as_they_made)
{
    struct pool pool = {0};
    struct series series = {0};
    struct random random = {1};
    add_calls(&pool, 10, 1, BOUND, 1e6, &random);
    add_calls(&pool, 10, 2, BOUND, 3e6, &random);
    pool_fill_series(&series, &pool, BOUND, true);
    assert_int_equal(series.count, BOUND);
    assert_close(count_where(series.values, series.count, 2) / BOUND, 0.75, 0.05);
    series_free(&series);
    pool_free(&pool);
}

TEST(rare_sizes_are_kept_and_the_rest_share_the_room)
{
    struct pool pool = {0};
    struct series series = {0};
    struct random random = {2};
    add_calls(&pool, 1, 1, 20, 20, &random);
    for (size_t round = 0; round < 50; round++) {
        add_calls(&pool, 100, 1, BOUND, 1e5, &random);
        add_calls(&pool, 10000, 1, BOUND, 1e9, &random);
        assert_in_range(pool.sample_count, 1, 3 * BOUND);
    }
    pool_fill_series(&series, &pool, BOUND, true);
    assert_close(count_where(series.sizes, series.count, 1), 20, 0);
    assert_close(count_where(series.sizes, series.count, 100), 990, 0);
    assert_close(count_where(series.sizes, series.count, 10000), 990, 0);
    series_free(&series);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_weigh_as_many_calls_as_they_made),
        cmocka_unit_test(rare_sizes_are_kept_and_the_rest_share_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
