#include "unit.h"

#include <stdlib.h>

#include "profile/encoding.h"
#include "util/random.h"

static double random_value(struct random *random, size_t kind)
{
    switch (kind) {
    case 0:
        return 4096.0 * (double)random_below(random, 1000);
    case 1:
        return (double)(random_next(random) >> 10) - 0x1p53;
    case 2:
        return (random_unit(random) - 0.5) * 1e300;
    default:
        return random_unit(random);
    }
}

static void make_profile(struct profile *out, struct random *random)
{
    static const char *const metrics[] = {"wall", "rss", "a \"line\"\nbreak"};
    *out = (struct profile){.header = {.job = xstrdup("sört[a=\n]"), .collector = xstrdup("time")}};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        struct series *series = profile_series(out, "sort", metrics[i], "ns");
        const size_t kind = random_below(random, 4);
        const bool is_sized = random_below(random, 2);
        for (size_t left = 1 + random_below(random, 40); left; left--) {
            const double value = random_value(random, kind);
            if (is_sized)
                series_add_sized(series, random_value(random, 0), value);
            else
                series_add(series, value);
        }
    }
}

static void assert_round_trip(struct buffer *blob, const struct profile *profile,
                              const struct profile *parent)
{
    struct profile read;
    assert_ok(profile_encode(blob, profile, parent));
    assert_ok(profile_decode(&read, blob->data, blob->length, parent));
    assert_string_equal(read.header.job, profile->header.job);
    assert_int_equal(read.series_count, profile->series_count);
    for (size_t i = 0; i < read.series_count; i++) {
        assert_true(series_same_subject(&read.series[i], &profile->series[i]));
        assert_true(series_same_samples(&read.series[i], &profile->series[i]));
    }
    profile_free(&read);
}

static int decode_and_drop(const struct buffer *blob, size_t length)
{
    struct profile read;
    const int result = profile_decode(&read, blob->data, length, NULL);
    for (size_t i = 0; !result && i < read.series_count; i++) {
        const struct series_figures figures = series_figures(&read.series[i]);
        assert_true(!read.series[i].count || figures.min <= figures.max);
    }
    profile_free(&read);
    return result;
}

TEST(samples_come_back_exactly_with_or_without_a_parent)
{
    struct random random = {1};
    for (int i = 0; i < 300; i++) {
        struct profile profile;
        struct buffer whole = {0};
        struct buffer derived = {0};
        make_profile(&profile, &random);
        assert_round_trip(&whole, &profile, NULL);
        assert_round_trip(&derived, &profile, &profile);
        assert_error(decode_and_drop(&derived, derived.length), "its parent lacks");
        buffer_free(&whole);
        buffer_free(&derived);
        profile_free(&profile);
    }
}

TEST(a_cut_blob_is_refused_and_a_damaged_one_is_safe)
{
    struct random random = {2};
    for (int i = 0; i < 2000; i++) {
        struct profile profile;
        struct buffer blob = {0};
        make_profile(&profile, &random);
        assert_ok(profile_encode(&blob, &profile, NULL));
        assert_true(decode_and_drop(&blob, random_below(&random, blob.length)) < 0);
        blob.data[random_below(&random, blob.length)] = (char)random_next(&random);
        decode_and_drop(&blob, blob.length);
        buffer_free(&blob);
        profile_free(&profile);
    }
}

/* The series share one column, so that only the encoding takes the room. */
TEST(samples_past_the_limit_are_refused)
{
    enum { SERIES = 129, SAMPLES = 1 << 20 };
    struct series series[SERIES];
    double *values = xcalloc(SAMPLES, sizeof(*values));
    values[0] = 0.5; /* a fraction makes each take 8 bytes */
    char word[] = "a";
    for (size_t i = 0; i < SERIES; i++)
        series[i] = (struct series){word, word, word, .values = values, .count = SAMPLES};
    const struct profile profile = {.series = series, .series_count = SERIES};
    struct buffer blob = {0};
    assert_error(profile_encode(&blob, &profile, NULL), "limit of 1 GiB; keep fewer");
    buffer_free(&blob);
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_back_exactly_with_or_without_a_parent),
        cmocka_unit_test(a_cut_blob_is_refused_and_a_damaged_one_is_safe),
        cmocka_unit_test(samples_past_the_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
