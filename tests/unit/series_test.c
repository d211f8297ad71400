#include "unit.h"

#include <math.h>

#include "profile/profile.h"

TEST(figures_cover_all_samples)
{
    struct series series = {0};
    struct size_median medians[SIZE_MEDIANS_MAX];
    assert_true(isnan(series_figures(&series).total));
    assert_int_equal(series_size_medians(medians, &series), 0);
    series_add(&series, 9);
    series_add(&series, -1);
    series_add(&series, 2);
    const struct series_figures figures = series_figures(&series);
    assert_true(figures.median == 2 && figures.min == -1 && figures.max == 9);
    assert_close(figures.total, 10, 0);
    assert_int_equal(series_size_medians(medians, &series), 1);
    assert_true(isnan(medians[0].size) && medians[0].median == 2);
    series_free(&series);
}

TEST(each_size_has_a_median_largest_first)
{
    struct series series = {0};
    struct size_median medians[SIZE_MEDIANS_MAX];
    for (int i = 0; i < 3 * SIZE_MEDIANS_MAX; i++) {
        const int size = i * 37 % SIZE_MEDIANS_MAX;
        series_add_sized(&series, size, i < SIZE_MEDIANS_MAX ? 1e9 : size * 10);
    }
    assert_int_equal(series_size_medians(medians, &series), SIZE_MEDIANS_MAX);
    for (int i = 0; i < SIZE_MEDIANS_MAX; i++) {
        assert_close(medians[i].size, SIZE_MEDIANS_MAX - 1 - i, 0);
        assert_close(medians[i].median, medians[i].size * 10, 0);
    }
    series_free(&series);
}

TEST(with_many_sizes_the_largest_twentieth_counts)
{
    struct series series = {0};
    struct size_median medians[SIZE_MEDIANS_MAX];
    for (int size = 1; size <= 100; size++)
        series_add_sized(&series, size, size);
    assert_int_equal(series_size_medians(medians, &series), 1);
    assert_close(medians[0].size, 100, 0);
    assert_close(medians[0].median, 98, 0);
    series_free(&series);
}

TEST(a_copy_outlives_its_original)
{
    struct profile profile = {.header.job = xstrdup("sort")};
    struct profile copy;
    struct series *series = profile_series(&profile, "sort", "wall", "ns");
    series_add_sized(series, 10, 5);
    growth_add_model(&series->growth, "linear")->r2 = 0.5;
    strlist_add(&series->growth.notes, "note");
    strlist_add(&profile.header.env, "A=1");
    outcome_set(&profile.outcome, OUTCOME_TIMEOUT, "too slow", NULL);
    profile_warn(&profile, "once");
    profile_warn(&profile, "once");
    profile_copy(&copy, &profile);
    assert_true(series_same_subject(series, copy.series));
    assert_true(series_same_samples(series, copy.series));
    series_add_sized(copy.series, 20, 6);
    assert_false(series_same_samples(series, copy.series));
    profile_free(&profile);

    assert_string_equal(copy.header.job, "sort");
    assert_string_equal(copy.header.env.items[0], "A=1");
    assert_string_equal(copy.outcome.reason, "too slow");
    assert_int_equal(copy.warnings.count, 1);
    assert_true(profile_has_sizes(&copy));
    assert_string_equal(copy.series->growth.models[0].name, "linear");
    assert_string_equal(copy.series->growth.notes.items[0], "note");
    profile_free(&copy);
}

TEST(reindexing_drops_empty_series_and_finds_renamed_ones)
{
    struct profile profile = {0};
    profile_series(&profile, "a", "bc", "ns");
    series_add(profile_series(&profile, "ab", "c", "ns"), 1);
    series_add(profile_series(&profile, "ab", "c", "ns"), 2);
    assert_int_equal(profile.series_count, 2);
    replace_string(&profile.series[1].unit, "B");
    profile_reindex(&profile);
    assert_int_equal(profile.series_count, 1);
    assert_ptr_equal(profile_find_series(&profile, profile.series), profile.series);
    assert_int_equal(profile_series(&profile, "ab", "c", "B")->count, 2);
    profile_free(&profile);
}

TEST(the_key_follows_the_job_and_not_the_commit)
{
    struct profile_header header = {0};
    char **const fields[] = {&header.job,   &header.command,   &header.build,  &header.input,
                             &header.setup, &header.collector, &header.machine};
    const uint64_t empty = profile_key(&header);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        replace_string(fields[i], "x");
        assert_int_not_equal(profile_key(&header), empty);
        replace_string(fields[i], NULL);
    }
    header.commit = xstrdup(PROFILE_WORK);
    strlist_add(&header.options, "runs=3");
    assert_int_equal(profile_key(&header), empty);

    strlist_add_array(&header.env, (const char *const[]){"B=2", "A=1", NULL});
    const uint64_t with_env = profile_key(&header);
    assert_int_not_equal(with_env, empty);
    strlist_sort(&header.env);
    assert_int_equal(profile_key(&header), with_env);
    profile_header_free(&header);
}

TEST(a_job_matches_by_name_or_full_name)
{
    assert_true(job_name_matches(NULL, "sort"));
    assert_true(job_name_matches("sort", "sort[binary=quick]"));
    assert_true(job_name_matches("*=quick]", "sort[binary=quick]"));
    assert_false(job_name_matches("sor", "sort[binary=quick]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_cover_all_samples),
        cmocka_unit_test(each_size_has_a_median_largest_first),
        cmocka_unit_test(with_many_sizes_the_largest_twentieth_counts),
        cmocka_unit_test(a_copy_outlives_its_original),
        cmocka_unit_test(reindexing_drops_empty_series_and_finds_renamed_ones),
        cmocka_unit_test(the_key_follows_the_job_and_not_the_commit),
        cmocka_unit_test(a_job_matches_by_name_or_full_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
