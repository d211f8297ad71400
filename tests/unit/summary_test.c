#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "timeline/summary.h"
#include "util/random.h"

/* A profile whose wall time is `cost` times the size, at sizes that double from `first`. */
static void encode_growing(struct buffer *out, double first, size_t sizes, double cost)
{
    struct profile profile = {0};
    profile.header.job = xstrdup("sort");
    struct series *series = profile_series(&profile, "sort", "wall", "ns");
    for (size_t i = 0; i < sizes; i++)
        series_add_sized(series, ldexp(first, (int)i), cost * ldexp(first, (int)i));
    summary_encode(out, &profile, 1);
    profile_free(&profile);
}

static double ratio_between(double old_first, double new_first)
{
    struct buffer bytes[2] = {{0}};
    struct commit_summary summaries[2];
    encode_growing(&bytes[0], old_first, 4, 10);
    encode_growing(&bytes[1], new_first, 4, 30);
    for (size_t i = 0; i < 2; i++)
        assert_true(summary_decode(&summaries[i], bytes[i].data, bytes[i].length));
    const double ratio =
        summary_ratio(summaries[0].profiles[0].series, summaries[1].profiles[0].series);
    for (size_t i = 0; i < 2; i++) {
        summary_free(&summaries[i]);
        buffer_free(&bytes[i]);
    }
    return ratio;
}

TEST(a_change_is_taken_at_a_shared_size)
{
    assert_close(ratio_between(100, 100), 3, 1e-12);
    assert_close(ratio_between(100, 400), 3, 1e-12);
    assert_close(ratio_between(800, 100), 3, 1e-12);
    assert_true(isnan(ratio_between(100, 150)));
}

TEST(the_quartiles_are_those_of_the_largest_size)
{
    struct profile profile = {0};
    struct series *series = profile_series(&profile, "sort", "wall", "ns");
    for (size_t i = 0; i <= 100; i++) {
        series_add_sized(series, 10, (double)i);
        series_add_sized(series, 20, (double)(1100 - i));
    }
    struct commit_summary summary;
    struct names strings = {0};
    summary_make(&summary, &profile, 1);
    summary_intern(&summary, &strings);
    assert_string_equal(summary.profiles->series->metric, "wall");
    assert_close(summary.profiles->series->lower_quartile, 1025, 1e-12);
    assert_close(summary.profiles->series->upper_quartile, 1075, 1e-12);
    summary_free(&summary);
    names_free(&strings);
    profile_free(&profile);
}

TEST(damaged_bytes_are_refused_or_read_safely)
{
    struct buffer bytes = {0};
    struct random random = {1};
    struct commit_summary summary;
    encode_growing(&bytes, 100, 6, 10);
    for (size_t length = 0; length < bytes.length; length++) {
        assert_false(summary_decode(&summary, bytes.data, length));
        summary_free(&summary);
    }
    for (size_t i = 0; i < 2000; i++) {
        char *damaged = xmemdup(bytes.data, bytes.length, 1);
        damaged[random_below(&random, bytes.length)] = (char)random_next(&random);
        if (summary_decode(&summary, damaged, bytes.length))
            assert_true(summary.count == 1 && summary.profiles[0].series[0].point_count > 0);
        summary_free(&summary);
        free(damaged);
    }
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_taken_at_a_shared_size),
        cmocka_unit_test(the_quartiles_are_those_of_the_largest_size),
        cmocka_unit_test(damaged_bytes_are_refused_or_read_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
