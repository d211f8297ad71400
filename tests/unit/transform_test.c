#include <math.h>
#include <stdlib.h>

#include "plugin/postprocessor.h"
#include "unit.h"
#include "util/random.h"

extern const struct postprocessor filter_postprocessor, normalize_postprocessor, bin_postprocessor,
    smooth_postprocessor;

/* `settings` is "name=value name=value". */
static int apply(struct profile *profile, const struct postprocessor *step, const char *settings)
{
    struct pipeline pipeline = {0};
    struct options *options = pipeline_add(&pipeline, &step->about);
    struct strlist words = {0};
    strlist_split(&words, settings, strlen(settings), ' ');
    for (size_t i = 0; i < words.count; i++) {
        char *value = words.items[i] + strcspn(words.items[i], "=");
        *value++ = '\0';
        assert_ok(options_set(options, options_find(options->table, words.items[i]), value));
    }
    const int result = pipeline_apply(profile, &pipeline);
    strlist_free(&words);
    pipeline_free(&pipeline);
    return result;
}

/* n^power at n = 1, 2, 4, ... */
static struct series *add_power(struct profile *profile, const char *name, int count, double power)
{
    struct series *series = profile_series(profile, name, "wall", "ns");
    for (int i = 0; i < count; i++)
        series_add_sized(series, exp2(i), exp2(i * power));
    growth_add_model(&series->growth, "power");
    return series;
}

TEST(amounts_apply_to_the_series_that_they_suit)
{
    struct profile profile = {0};
    add_power(&profile, "a", 12, 1);
    struct series *memory = profile_series(&profile, "a", "rss", "B");
    series_add(memory, 4100000);
    series_add(memory, 4100001);
    assert_ok(apply(&profile, &filter_postprocessor, "min=0.5us max=4.1MB max-size=1KiB"));
    assert_int_equal(profile.series[0].count, 2);
    assert_int_equal(profile.series[0].growth.model_count, 0);
    assert_int_equal(profile.series[1].count, 1);
    assert_error(apply(&profile, &filter_postprocessor, "min=2parsecs"), "expected an amount");
    assert_error(apply(&profile, &filter_postprocessor, "exclude=a"), "names: a; metrics: wall");
    assert_int_equal(profile.series_count, 2);
    profile_free(&profile);
}

TEST(exact_series_have_no_outliers)
{
    struct profile profile = {0};
    add_power(&profile, "cubic", 12, 3);
    struct series *series = profile_series(&profile, "steps", "wall", "ns");
    for (int n = 0; n < 130; n++)
        series_add_sized(series, n, n ? exp2(ceil(log2(n))) : 0);
    assert_ok(apply(&profile, &filter_postprocessor, "outliers=true"));
    assert_int_equal(profile.series[0].count, 12);
    assert_int_equal(profile.series[0].growth.model_count, 1);
    assert_int_equal(profile.series[1].count, 130);
    profile_free(&profile);
}

TEST(only_planted_outliers_go)
{
    struct random random = {1};
    for (int runs = 1; runs <= 5; runs++) {
        struct profile profile = {0};
        struct series *series = profile_series(&profile, "a", "wall", "ns");
        for (int n = 1; n <= 200; n++)
            for (int run = 0; run < runs; run++)
                series_add_sized(series, n,
                                 n * n * (1 + random_unit(&random) / 10) *
                                     (n % 20 == 10 && !run ? 4 : 1));
        assert_ok(apply(&profile, &filter_postprocessor, "outliers=true"));
        series = &profile.series[0];
        assert_int_equal(series->count, 200 * runs - 10);
        for (size_t i = 0; i < series->count; i++)
            assert_true(series->values[i] < 2 * series->sizes[i] * series->sizes[i]);
        profile_free(&profile);
    }
}

TEST(normalize_divides_and_names_the_unit)
{
    struct profile profile = {0};
    add_power(&profile, "a", 5, 3);
    add_power(&profile, "b", 4, 1);
    assert_ok(apply(&profile, &normalize_postprocessor, "per-element=true"));
    assert_string_equal(profile.series[0].unit, "ns/element");
    assert_close(profile.series[0].values[4], 256, 0);
    assert_ok(apply(&profile, &normalize_postprocessor, "against=b"));
    assert_string_equal(profile.series[0].unit, "× b");
    assert_int_equal(profile.series[0].count, 4);
    assert_ok(apply(&profile, &normalize_postprocessor, ""));
    assert_close(profile.series[0].values[2], 15.0 / 63, 1e-12);
    assert_close(profile.series[1].values[2], 0, 0);
    assert_error(apply(&profile, &normalize_postprocessor, "against=c"), "names: a, b");
    profile_free(&profile);
}

TEST(bin_gives_each_statistic)
{
    static const struct {
        const char *settings;
        double first;
    } cases[] = {
        {"buckets=2", 3},
        {"buckets=2 statistic=mean", 3.75},
        {"buckets=2 statistic=p75", 5},
        {"buckets=2 statistic=sum spacing=size", 127},
        {"buckets=7 statistic=max", 1},
        {"buckets=4 statistic=count spacing=count", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile profile = {0};
        add_power(&profile, "a", 8, 1);
        assert_ok(apply(&profile, &bin_postprocessor, cases[i].settings));
        assert_close(profile.series[0].values[0], cases[i].first, 1e-12);
        profile_free(&profile);
    }
}

static const char *const smoothers[] = {"window=3",
                                        "method=median",
                                        "method=kernel",
                                        "method=kernel kernel=tricube",
                                        "method=kernel kernel=uniform bandwidth=20%",
                                        "method=kernel kernel=epanechnikov"};

TEST(smoothing_keeps_trends_and_flattens_spikes)
{
    for (size_t i = 0; i < COUNT_OF(smoothers); i++) {
        struct profile profile = {0};
        add_power(&profile, "geometric", 12, 2);
        for (int n = 0; n < 12; n++) {
            series_add_sized(profile_series(&profile, "far", "wall", "ns"), 1e9 - n, 50 - n);
            series_add(profile_series(&profile, "runs", "wall", "ns"), n == 6 ? 40 : 10);
        }
        assert_ok(apply(&profile, &smooth_postprocessor, smoothers[i]));
        for (int n = 0; n < 12; n++) {
            assert_close(profile.series[0].values[n], exp2(2 * n), 1e-9);
            assert_close(profile.series[1].values[n], 50 - n, 1e-6);
        }
        assert_true(profile.series[2].values[6] < 25);
        if (i < 2)
            assert_close(profile.series[2].values[5], i ? 10 : 20, 1e-12);
        profile_free(&profile);
    }
}

TEST(degenerate_series_stay_finite)
{
    struct random random = {2};
    for (size_t round = 0; round < 600; round++) {
        struct profile profile = {0};
        series_add_sized(profile_series(&profile, "a", "wall", "ns"), 1, 0);
        for (size_t left = 1 + random_below(&random, 12); left > 0; left--) {
            const double value = (double)random_below(&random, round % 4);
            series_add_sized(profile_series(&profile, "b", "wall", "ns"),
                             (double)random_below(&random, round % 7), value);
            series_add(profile_series(&profile, "c", "wall", "ns"), value);
        }
        assert_ok(apply(&profile, &filter_postprocessor, "outliers=true"));
        assert_ok(apply(&profile, &smooth_postprocessor, smoothers[round % COUNT_OF(smoothers)]));
        assert_ok(apply(&profile, &bin_postprocessor, ""));
        assert_ok(apply(&profile, &normalize_postprocessor, round % 5 ? "against=b" : ""));
        assert_int_equal(profile.series_count, 3);
        for (size_t i = 0; i < profile.series_count; i++)
            assert_true(isfinite(series_figures(&profile.series[i]).total));
        profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_apply_to_the_series_that_they_suit),
        cmocka_unit_test(exact_series_have_no_outliers),
        cmocka_unit_test(only_planted_outliers_go),
        cmocka_unit_test(normalize_divides_and_names_the_unit),
        cmocka_unit_test(bin_gives_each_statistic),
        cmocka_unit_test(smoothing_keeps_trends_and_flattens_spikes),
        cmocka_unit_test(degenerate_series_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
