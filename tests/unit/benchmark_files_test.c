#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "formats/format.h"
#include "unit.h"
#include "util/random.h"
#include "util/text.h"

#define GOOGLE(rows) "{`context`: {`num_cpus`: 2},\n`benchmarks`: [\n" rows "]}"
#define ROW(name, time) "{`name`: `" name "`, `real_time`: " #time "}"
#define HYPERFINE(rows) "{`results`: [\n" rows "]}"
#define SCAN(command, parameters) \
    "{`command`: `" command "`, `times`: [1e-9], `parameters`: {" parameters "}}"
#define PYTEST(rows) "{`machine_info`: {},\n`benchmarks`: [\n" rows "]}"
#define CASE(name, parameters) \
    "{`name`: `" name "`, `params`: " parameters ", `stats`: {`data`: [1e-9]}}"

static const struct format *detect(const char *text)
{
    const struct format *best = NULL;
    enum format_confidence highest = FORMAT_NO;
    for (const struct format *const *format = format_table; *format; format++) {
        const enum format_confidence confidence =
            (*format)->detect ? (*format)->detect(text) : FORMAT_NO;
        best = confidence > highest ? *format : best;
        highest = confidence > highest ? confidence : highest;
    }
    return best;
}

/* Backquotes stand for double quotes. Without a name, the format is found by content. */
static int read_as(struct profile *out, const char *name, const char *source)
{
    char *text = xstrdup(source);
    for (char *at = text; (at = strchr(at, '`'));)
        *at = '"';
    const struct format *format = name ? format_require(name) : detect(text);
    assert_non_null(format);
    assert_non_null(format->read);
    struct input input;
    *out = (struct profile){0};
    input_open_text(&input, "f", text);
    const int result = format->read(out, &input);
    input_close(&input);
    free(text);
    return result;
}

/* A line for each series and warning. ^ is higher-is-better, ~ a summary, and ? a detail. */
static char *describe(const struct profile *profile)
{
    struct buffer out = {0};
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        buffer_printf(&out, "%s | %s %s%s%s%s |", series->name, series->metric, series->unit,
                      series->traits.higher_is_better ? "^" : "", series->is_summary ? "~" : "",
                      series->traits.is_detail ? "?" : "");
        for (size_t j = 0; j < series->count; j++) {
            if (series->sizes)
                buffer_printf(&out, " %.12g:%.12g", series->sizes[j], series->values[j]);
            else
                buffer_printf(&out, " %.12g", series->values[j]);
        }
        buffer_add_char(&out, '\n');
    }
    for (size_t i = 0; i < profile->warnings.count; i++)
        buffer_printf(&out, "%s\n", profile->warnings.items[i]);
    return buffer_detach(&out);
}

static void assert_reads(const char *text, const char *expected)
{
    struct profile profile;
    assert_ok(read_as(&profile, NULL, text));
    char *actual = describe(&profile);
    assert_string_equal(actual, expected);
    free(actual);
    profile_free(&profile);
}

static void assert_refused(const char *text, const char *message)
{
    struct profile profile;
    assert_error(read_as(&profile, NULL, text), message);
    profile_free(&profile);
}

// clang-format off
TEST(google_units_and_counters)
{
    assert_reads(GOOGLE("{`name`: `a`, `iterations`: 9, `real_time`: 1500, `time_unit`: `us`},"
                        "{`name`: `a`, `real_time`: 1.5, `cpu_time`: 1.25, `time_unit`: `ms`,"
                        " `bytes_per_second`: 8, `misses`: 3, `hits/s`: 4, `odd`: NaN}"),
                 "a | wall ns | 1500000 1500000\n"
                 "a | cpu ns? | 1250000\n"
                 "a | throughput B/s^? | 8\n"
                 "a | misses count? | 3\n"
                 "a | hits/s 1/s^? | 4\n");
}

TEST(an_argument_becomes_the_size)
{
    assert_reads(GOOGLE(ROW("a/8/threads:2", 1) "," ROW("a/4k/threads:2", 2) ","
                        ROW("a/8/threads:4", 3)),
                 "a/threads:2 | wall ns | 8:1 4000:2\na/threads:4 | wall ns | 8:3\n");
    assert_reads(GOOGLE(ROW("a/0/8", 1) "," ROW("a/0/16", 2)), "a/0/$size | wall ns | 8:1 16:2\n");
    assert_reads(GOOGLE(ROW("a/k:1/len:8", 1) "," ROW("a/k:2/len:8", 2)),
                 "a/k:1 | wall ns | 8:1\na/k:2 | wall ns | 8:2\n");
    assert_reads(GOOGLE(ROW("a/8", 1) "," ROW("a", 2)), "a/$size | wall ns | 8:1\na | wall ns | 2\n");
    assert_reads(GOOGLE(ROW("a<8>/sha256/-1/0x10/5ms", 1)), "a<8>/sha256/-1/0x10/5ms | wall ns | 1\n");
}

TEST(aggregates_are_no_samples)
{
    assert_reads(GOOGLE(ROW("a/8", 1) "," ROW("a/8", 3) "," ROW("a/8_mean", 2) ","
                        ROW("a/8_stddev", 9) "," ROW("a_BigO", 9) "," ROW("a_RMS", 9)),
                 "a | wall ns | 8:1 8:3\n");
    assert_reads(GOOGLE(ROW("a_mean", 2) "," ROW("a_median", 3) "," ROW("a_stddev", 9)),
                 "a | wall ns~ | 3\n");
    assert_reads(GOOGLE(ROW("a_mean", 2) "," ROW("a_stddev", 9)), "a | wall ns~ | 2\n");
    assert_reads(GOOGLE(ROW("running_mean", 2) "," ROW("running_median", 3)),
                 "running_mean | wall ns | 2\nrunning_median | wall ns | 3\n");
    assert_reads(GOOGLE(ROW("a", 1) ", {`name`: `a_max`, `run_type`: `aggregate`, `real_time`: 9},"
                        "{`name`: `a_mean`, `run_type`: `iteration`, `real_time`: 2}"),
                 "a | wall ns | 1\na_mean | wall ns | 2\n");
}

TEST(google_failures_are_reported)
{
    assert_reads(GOOGLE(ROW("a", 5) "," ROW("a", Infinity) ","
                        "{`name`: `a`, `error_occurred`: true, `error_message`: `no`, `real_time`: 0},"
                        "{`name`: `b`, `skipped`: true, `skip_message`: `later`, `real_time`: 0}"),
                 "a | wall ns | 5\n"
                 "'a' has a time that is not finite, which is left out\n"
                 "'a' failed, and that run is left out: no\n"
                 "'b' was skipped, and that run is left out: later\n");
    assert_refused(GOOGLE("{`name`: `a`, `error_occurred`: true}"), "f holds no results: 'a' failed");
}

TEST(hyperfine_scans_are_joined)
{
    assert_reads(HYPERFINE(SCAN("sha1 -1 1", "`n`: `1`") "," SCAN("sha1 -1 10", "`n`: `10`")),
                 "sha1 -1 {n} | wall ns | 1:1 10:1\n");
    assert_reads(HYPERFINE(SCAN("sleep 0.11", "`n`: `1`") "," SCAN("sleep 0.21", "`n`: `2`")),
                 "sleep 0.{n}1 | wall ns | 1:1 2:1\n");
    assert_reads(HYPERFINE(SCAN("cp 5 5.bak", "`n`: `5`")), "cp {n} {n}.bak | wall ns | 5:1\n");
    assert_reads(HYPERFINE("{`command`: `a 7`, `times`: [1], `parameter`: `7`}"),
                 "a {parameter} | wall ns | 7:1000000000\n");
    assert_reads(HYPERFINE(SCAN("a 1", "`v`: `1`") "," SCAN("a x", "`v`: `x`")),
                 "a {v} | wall ns | 1:1\na x | wall ns | 1\n");
}

TEST(hyperfine_parameters_outside_the_command)
{
    assert_reads(HYPERFINE(SCAN("a1", "`n`: `1`, `v`: `x`") "," SCAN("a1", "`n`: `2`, `v`: `x`") ","
                           SCAN("a1", "`n`: `1`, `v`: `y`") "," SCAN("a1", "`n`: `2`, `v`: `y`")),
                 "a1 (v = x) | wall ns | 1:1 2:1\na1 (v = y) | wall ns | 1:1 2:1\n");
}

TEST(hyperfine_failures_stay_apart)
{
    assert_reads(HYPERFINE("{`command`: `a`, `user`: 1, `times`: [1e-9, 2e-9, 3e-9, 4e-9],"
                           " `exit_codes`: [1, 0, null, 0]},"
                           "{`command`: `b`, `times`: [1e-9], `exit_codes`: [1]},"
                           "{`command`: `c`, `times`: [1e-9], `exit_codes`: [127]}"),
                 "a | wall ns | 2 4\n"
                 "b (exit code 1) | wall ns | 1\n"
                 "'a' failed in 2 of 4 runs; those are left out\n"
                 "'b' failed with exit code 1 in every run; its times are kept apart\n"
                 "'c' failed in 1 of 1 runs; those are left out\n");
}

TEST(summaries_are_marked)
{
    assert_reads(HYPERFINE("{`command`: `a`, `mean`: 3e-9, `median`: 2e-9, `user`: 1e-9}"),
                 "a | wall ns~ | 2\na | user ns~? | 1\n");
    assert_reads(PYTEST("{`name`: `a`, `stats`: {`mean`: 3e-9}},"
                        "{`name`: `b`, `stats`: {`median`: 2e-9, `rounds`: 9, `data`: [1, `...`]}},"
                        "{`name`: `c`, `stats`: {`median`: NaN}}"),
                 "a | wall ns~ | 3\nb | wall ns~ | 2\n"
                 "'b' lists only some of its rounds, so its summary is used\n"
                 "'c' has no finite time, and is left out\n");
}

TEST(pytest_parameters)
{
    assert_reads(PYTEST(CASE("t[10-quick]", "{`way`: `quick`, `n`: 10}") ","
                        CASE("t[20-quick]", "{`way`: `quick`, `n`: 20}") ","
                        CASE("u[3-10]", "{`size`: 10, `seed`: 3}") ","
                        CASE("v[small]", "{`n`: 4}") ","
                        CASE("w[fast]", "{`mode`: 4}") ","
                        CASE("x[-5]", "{`n`: -5}")),
                 "t[quick] | wall ns | 10:1 20:1\nu[3] | wall ns | 10:1\nv | wall ns | 4:1\n"
                 "w[fast] | wall ns | 1\nx[-5] | wall ns | 1\n");
    assert_reads(PYTEST("{`name`: `t`, `fullname`: `a.py::t`, `stats`: {`data`: [1e-9]}},"
                        "{`name`: `t`, `fullname`: `b.py::t`, `stats`: {`data`: [2e-9]}}"),
                 "a.py::t | wall ns | 1\nb.py::t | wall ns | 2\n");
}

TEST(go_units)
{
    assert_reads("Unit score better=higher\n"
                 "BenchmarkA/n=1024-8 9 1.5 ns/op 2 MB/s 3 B/op 4 allocs/op 5 p99-ms 6 req/s "
                 "7 hits/op 8 score NaN odd\n",
                 "BenchmarkA/n=$size-8 | wall ns | 1024:1.5\n"
                 "BenchmarkA/n=$size-8 | throughput B/s^? | 1024:2000000\n"
                 "BenchmarkA/n=$size-8 | bytes B | 1024:3\n"
                 "BenchmarkA/n=$size-8 | allocations count | 1024:4\n"
                 "BenchmarkA/n=$size-8 | p99 ns | 1024:5000000\n"
                 "BenchmarkA/n=$size-8 | req/s req/s^ | 1024:6\n"
                 "BenchmarkA/n=$size-8 | hits/op count? | 1024:7\n"
                 "BenchmarkA/n=$size-8 | score count^ | 1024:8\n"
                 "f:2: a value that is not finite is left out\n");
}

TEST(go_packages_processors_and_settings_stay_apart)
{
    assert_reads("pkg: x/a/v2\nBenchmarkA-8 1 1 ns/op\npkg: x/b\nBenchmarkA-8 1 2 ns/op\n"
                 "pkg: y/b\nBenchmarkA-8 1 3 ns/op\n",
                 "x/a/v2.BenchmarkA-8 | wall ns | 1\nx/b.BenchmarkA-8 | wall ns | 2\n"
                 "y/b.BenchmarkA-8 | wall ns | 3\n");
    assert_reads("BenchmarkA 1 1 ns/op\nBenchmarkA-2 1 2 ns/op\n",
                 "BenchmarkA | wall ns | 1\nBenchmarkA-2 | wall ns | 2\n");
    assert_reads("cpu: p\nBenchmarkA 1 1 ns/op\ncpu: q\nBenchmarkA 1 2 ns/op\n"
                 "cpu: p\nBenchmarkA 1 3 ns/op\n",
                 "BenchmarkA | wall ns | 1 3\nBenchmarkA (cpu: q) | wall ns | 2\n");
}

TEST(go_sizes)
{
    assert_reads("BenchmarkA/size-16-8 1 1 ns/op\nBenchmarkB/4KiB/utf-8-8 1 1 ns/op\n"
                 "BenchmarkC/n=5,k=2-8 1 1 ns/op\n",
                 "BenchmarkA/size-$size-8 | wall ns | 16:1\nBenchmarkB/$size/utf-8-8 | wall ns | 4096:1\n"
                 "BenchmarkC/n=$size,k=2-8 | wall ns | 5:1\n");
}

TEST(go_output_between_the_results)
{
    assert_reads("Benchmarking 3 things\nBenchmarkA\nBenchmarkA-8 \tseed: 1\nseed: 2\n"
                 "  100\t 5 ns/op\nBenchmarkA-8 \t 100\t 6 ns/op\n"
                 "BenchmarkB-8 \t--- FAIL: BenchmarkB-8\n--- SKIP: BenchmarkC\npanic: oh\n",
                 "BenchmarkA-8 | wall ns | 5 6\n"
                 "'BenchmarkB-8' failed, and that run is left out\n"
                 "'BenchmarkC' was skipped\n"
                 "f:9: results may be missing after 'panic: oh'\n");
}

TEST(broken_files_name_place_and_cause)
{
    assert_refused(GOOGLE(ROW("a", 1) ",\n{`real_time`: 1}"), "f:4: each item of \"benchmarks\" needs");
    assert_refused(GOOGLE("{`name`: `a`}"), "f:3: 'a' has no real_time");
    assert_refused(GOOGLE("{`name`: `a`,\n`real_time`: `1`}"), "f:4: a time must be a number");
    assert_refused(GOOGLE(ROW("a", -1)), "f:3: a time cannot be negative");
    assert_refused(GOOGLE("{`name`: `a`, `real_time`: 1,\n`time_unit`: `kB`}"), "f:4: time_unit");
    assert_refused(GOOGLE(""), "f holds no results");
    assert_refused(HYPERFINE("{`command`: `a`, `times`: 1}"), "f:2: \"times\" must be a list");
    assert_refused(HYPERFINE("{`command`: `a`, `times`: [1, 2], `exit_codes`: [0]}"),
                   "f:2: the list of exit codes has 1, but that of times has 2");
    assert_refused(PYTEST("{`name`: `a`}"), "f:3: 'a' needs \"stats\"");
    assert_refused("goos: linux\nBenchmarkA 10 1,5 ns/op\n", "f:2: expected a number");
    assert_refused("goos: linux\nBenchmarkA 10 15", "f:2: the value 15 has no unit");
    assert_refused("goos: linux\nBenchmarkA 10", "f:2: 'BenchmarkA' has no value");
    assert_refused("goos: linux\nBenchmarkA 10 15 ns/o", "f:2: the file ends inside");
}
// clang-format on

TEST(limits)
{
    struct buffer text = {0};
    struct profile profile;
    for (size_t i = 0; i < BENCHMARK_WARNINGS_MAX + 5; i++)
        buffer_printf(&text, "--- FAIL: Benchmark%zu\n", i);
    buffer_add_text(&text, "BenchmarkA 1 1 ns/op\n");
    assert_ok(read_as(&profile, NULL, text.data));
    assert_int_equal(profile.warnings.count, BENCHMARK_WARNINGS_MAX + 1);
    assert_contains(profile.warnings.items[BENCHMARK_WARNINGS_MAX], "and 5 more");
    profile_free(&profile);
    buffer_add_text(&text, "Benchmark");
    buffer_add_repeated(&text, 'A', BENCHMARK_NAME_MAX);
    buffer_add_text(&text, " 1 1 ns/op\n");
    assert_refused(text.data, "f:27: a benchmark's name may have at most 16 KiB");
    buffer_free(&text);
}

/* The text around a size and a time in ns. */
static const struct {
    const char *format, *start, *before_size, *before_time, *row_end, *separator, *end;
} writers[] = {
    {"google-benchmark", "{`benchmarks`: [", "{`name`: `a/", "`, `real_time`: ", "}", ",", "]}"},
    {"hyperfine", "{`results`: [", "{`command`: `a`, `parameters`: {`n`: `", "`}, `times`: [",
     "e-9]}", ",", "]}"},
    {"pytest-benchmark", "{`benchmarks`: [", "{`name`: `a[", "]`, `stats`: {`data`: [", "e-9]}}",
     ",", "]}"},
    {"go-bench", "pkg: p\n", "BenchmarkA/n=", "-8 \t 100 \t ", " ns/op\n", "", "PASS\n"},
};

static void write_random(struct buffer *out, struct series *samples, size_t writer,
                         struct random *random)
{
    buffer_add_text(out, writers[writer].start);
    size_t size = 0;
    for (size_t left = 1 + random_below(random, 12); left--;) {
        const size_t time = random_below(random, 1000000000);
        size += random_below(random, 3) * random_below(random, 1000);
        buffer_printf(out, "%s%zu%s%zu%s%s", writers[writer].before_size, size,
                      writers[writer].before_time, time, writers[writer].row_end,
                      left ? writers[writer].separator : writers[writer].end);
        series_add_sized(samples, (double)size, (double)time);
    }
}

TEST(random_files_give_their_samples_and_damaged_ones_an_answer)
{
    static const char damage[] = "`{}[],:/-=09eN \n";
    struct random random = {8};
    for (size_t round = 0; round < 2000; round++) {
        const size_t writer = round % COUNT_OF(writers);
        struct buffer text = {0};
        struct series samples = {0};
        struct profile profile;
        write_random(&text, &samples, writer, &random);
        assert_ok(read_as(&profile, NULL, text.data));
        assert_int_equal(profile.series_count, 1);
        assert_true(series_same_samples(profile.series, &samples));
        profile_free(&profile);

        const size_t place = random_below(&random, text.length);
        text.data[place] = damage[random_below(&random, sizeof(damage))];
        if (read_as(&profile, writers[writer].format, text.data) < 0)
            assert_true(text_after(error_message(), "f:") || text_after(error_message(), "f "));
        for (size_t i = 0; i < profile.series_count; i++)
            assert_true(isfinite(series_figures(&profile.series[i]).total));
        profile_free(&profile);
        series_free(&samples);
        buffer_free(&text);
    }
}

TEST(a_random_command_is_found_again)
{
    static const char *const pieces[] = {"{n}", " ", "a", "1", "10", ".", "-", "2"};
    static const char *const values[] = {"1", "2", "10", "100"};
    struct random random = {3};
    for (size_t round = 0; round < 300; round++) {
        size_t chosen[5];
        struct buffer text = {0};
        struct profile profile;
        for (size_t i = 0; i < COUNT_OF(chosen); i++)
            chosen[i] = random_below(&random, COUNT_OF(pieces));
        buffer_add_text(&text, "{`results`: [");
        for (size_t row = 0; row < COUNT_OF(values); row++) {
            buffer_printf(&text, "%s{`command`: `run ", row ? "," : "");
            for (size_t i = 0; i < COUNT_OF(chosen); i++)
                buffer_add_text(&text, chosen[i] ? pieces[chosen[i]] : values[row]);
            buffer_printf(&text, "`, `times`: [1], `parameters`: {`n`: `%s`}}", values[row]);
        }
        buffer_add_text(&text, "]}");
        assert_ok(read_as(&profile, NULL, text.data));
        assert_int_equal(profile.series_count, 1);
        profile_free(&profile);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(google_units_and_counters),
        cmocka_unit_test(an_argument_becomes_the_size),
        cmocka_unit_test(aggregates_are_no_samples),
        cmocka_unit_test(google_failures_are_reported),
        cmocka_unit_test(hyperfine_scans_are_joined),
        cmocka_unit_test(hyperfine_parameters_outside_the_command),
        cmocka_unit_test(hyperfine_failures_stay_apart),
        cmocka_unit_test(summaries_are_marked),
        cmocka_unit_test(pytest_parameters),
        cmocka_unit_test(go_units),
        cmocka_unit_test(go_packages_processors_and_settings_stay_apart),
        cmocka_unit_test(go_sizes),
        cmocka_unit_test(go_output_between_the_results),
        cmocka_unit_test(broken_files_name_place_and_cause),
        cmocka_unit_test(limits),
        cmocka_unit_test(random_files_give_their_samples_and_damaged_ones_an_answer),
        cmocka_unit_test(a_random_command_is_found_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
