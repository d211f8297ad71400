#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "reading.h"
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

#define RULE "-------------------------------------------------------------------------------\n"
#define CATCH_TABLE(rows) \
    RULE "t\n" RULE "benchmark name   samples  iterations  estimated\n" RULE rows
#define CATCH_ROW(name) name "                                     5    9   1 ms \n"
#define CATCH_MEAN(name, time) \
    "<BenchmarkResults name=`" name "`><mean value=`" #time "`/></BenchmarkResults>"
#define BENCH(name, value, unit) "{`name`: `" name "`, `value`: " #value ", `unit`: `" unit "`}"
#define COMMIT "`commit`: {`id`: `1111111111111111111111111111111111111111`}"
#define DATA_JS(tool, rows)                                                  \
    "window.BENCHMARK_DATA = {`entries`: {`s`: [{" COMMIT ", `tool`: `" tool \
    "`, `benches`: [" rows "]}]}}"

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

TEST(text_around_the_json_is_passed_over)
{
    assert_reads("pool open\n" GOOGLE(ROW("a", 1)) "\n[info] pool {1} closed", "a | wall ns | 1\n");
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

TEST(a_deviation_alone_is_no_time)
{
    assert_reads(GOOGLE(ROW("a_stddev", 9) "," ROW("a_cv", 9) "," ROW("b", 1)),
                 "b | wall ns | 1\n'a' has a deviation but no time before it\n");
    assert_refused(CATCH_TABLE("a                 5    9   1 ms \n  1 ns  1 ns  1 ns \n \n=====\n"),
                   "these figures have lost");
    assert_refused(CATCH_TABLE(CATCH_ROW("a   ") " 9 ns  9 ns  9 ns \n \n=====\n"),
                   "f:9: 't/a' needs a line for its mean and one for its deviation");
}

TEST(the_size_is_chosen_by_the_name_alone)
{
    assert_reads(GOOGLE(ROW("a/8/1", 1) "," ROW("a/8/2", 2) "," ROW("a/8/4", 3)),
                 "a/$size/1 | wall ns | 8:1\na/$size/2 | wall ns | 8:2\na/$size/4 | wall ns | 8:3\n");
}

TEST(google_csv)
{
    assert_reads("Run on (2 X 3000 MHz CPU s)\nLoad Average: 0.10, 0.20, 0.30, 0.40\n"
                 "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,label,"
                 "error_occurred,error_message,`hits`\n"
                 "`a<1,2>/8`,10,1.5,1,us,,`7`,,,3\nhello, world\n`a<1,2>/8_mean`,1,9,9,us,,,,,9\n"
                 "`a<1,2>_BigO`,,9,9,N,,,,\n`a<1,2>_RMS`,,9,9,,,,,\n`b`,,,,,,,true,`no`\n",
                 "a<1,2> | wall ns | 8:1500\na<1,2> | cpu ns? | 8:1000\na<1,2> | hits count? | 8:3\n"
                 "'b' failed, and that run is left out: no\n");
    assert_reads("Iterations;Name;Real Time;CPU_time;TIME UNIT;Remark\n10;a;1,5;;ms;ok\n", "a | wall ns | 1500000\n");
    assert_refused("name,iterations,real_time,cpu_time\n\na,1,1,1\nb,1,-1,1\n", "f:4: a time cannot");
    assert_refused("name,iterations,real_time,cpu_time\na,1,fast,1\n", "f:2: 'fast' under 'real_time'");
    assert_refused("name,iterations,real_time,cpu_time,time_unit\na,1,1,1,ms\nb,1,1,1",
                   "f:3: the file ends inside a row");
}

TEST(catch2_xml)
{
    assert_reads("printed\n<?xml version=`1.0`?><Catch name=`p`><Group name=`p`><TestCase name=`t`>"
                 CATCH_MEAN("v&lt;2> 100", 1.5) "<Section name=`64`>" CATCH_MEAN("a", 2) "</Section>"
                 CATCH_MEAN("b n=8", 3) CATCH_MEAN("c 16 items", 4) CATCH_MEAN("d", nan)
                 "<BenchmarkResults name=`e`><failed message=`no`/></BenchmarkResults>"
                 "</TestCase></Group></Catch>\nprinted",
                 "t/v<2> 100 | wall ns~ | 1.5\nt/a | wall ns~ | 64:2\nt/b n=$size | wall ns~ | 8:3\n"
                 "t/c $size items | wall ns~ | 16:4\n"
                 "'t/d' has a time that is not finite, which is left out\n"
                 "'t/e' failed, and that run is left out: no\n");
    assert_refused("\n<Catch2TestRun>\n<TestCase name=`t`>", "f:3: the XML ends before");
    assert_refused("<Catch2TestRun>\na & b</Catch2TestRun>", "f:2: this is not valid XML");
    assert_refused("<Catch2TestRun>\n" CATCH_MEAN("a", -1), "f:2: the mean of 'a' needs");
    assert_refused("<Catch2TestRun/><Catch2TestRun/>", "f holds several runs");
    assert_refused("<!DOCTYPE a [<!ENTITY e `x`>]><Catch2TestRun>&e;</Catch2TestRun>", "not valid");
}

TEST(catch2_tables_give_the_names_of_the_xml)
{
    assert_reads(CATCH_TABLE("printed\na name that is wrapped over two                      \n"
                             CATCH_ROW("rows") " 1.5 us  1 us  2 us \n 9 ns  9 ns  9 ns \n  \n"
                             "a_name_without_any_break_that_goes-                  \n"
                             CATCH_ROW("_on ") "\033[32m 2 m  1 m  3 m \033[0m\n 9 s  9 s  9 s \n"
                             "b                                    Benchmark failed (no) \n"),
                 "t/a name that is wrapped over two rows | wall ns~ | 1500\n"
                 "t/a_name_without_any_break_that_goes_on | wall ns~ | 120000000000\n"
                 "'t/b' failed, and that run is left out: no\n");
}

TEST(hyperfine_reference_and_memory)
{
    assert_reads(HYPERFINE("{`command`: `r`, `times`: [1e-9, 1e-9], `memory_usage_byte`: [5, 7]},"
                           "{`command`: `a 1`, `times`: [1e-9], `memory_usage_byte`: [7], `parameters`: {`n`: `1`}},"
                           "{`command`: `a 2`, `times`: [2e-9], `memory_usage_byte`: [9], `parameters`: {`n`: `2`}}"),
                 "r | wall ns | 1 1\nr | rss B~? | 7\na {n} | wall ns | 1:1 2:2\na {n} | rss B~? | 2:9\n");
}

TEST(hyperfine_csv_and_version_2)
{
    assert_reads("command,mean,stddev,median,user,system,min,max,parameter_n\n"
                 "`a 1,x`,2e-9,9,1e-9,,,0,9,1\n`a 2000,x`,3e-9,,2e-9,,,0,9,2.000\n",
                 "a {n},x | wall ns~ | 1:1 2000:2\n");
    assert_reads("command,time_wall_clock_unit,time_wall_clock_mean,time_wall_clock_stddev,"
                 "time_wall_clock_median\na,ms,3,9,2\n", "a | wall ns~ | 2000000\n");
    assert_reads(HYPERFINE("{`command`: `x`, `name`: `a 4`, `parameters`: {`n`: {`value`: `4`}}, `measurements`: ["
                           "{`time_wall_clock`: {`value`: 1e-9, `unit`: `second`}, `exit_code`: 0,"
                           " `memory_peak_resident`: {`value`: 8, `unit`: `byte`}},"
                           "{`time_wall_clock`: {`value`: 9}, `exit_code`: 1}]}"),
                 "a {n} | wall ns | 4:1\na {n} | rss B? | 4:8\n"
                 "'a 4' failed in 1 of 2 runs; those are left out\n");
}

TEST(nanobench_is_read_for_one_unit_or_one_size)
{
    assert_reads("{`results`: [{`title`: `t`, `name`: `a`, `batch`: 4, `complexityN`: -1,"
                 " `median(elapsed)`: 9, `median(instructions)`: 0, `measurements`: [{`elapsed`: 8e-9}]},"
                 "{`title`: `benchmark`, `name`: `b`, `batch`: 4, `complexityN`: 4, `median(elapsed)`: 8e-9}]}",
                 "t/a | wall ns | 2\nb | wall ns~ | 4:8\n");
    assert_reads("`title`;`name`;`unit`;`batch`;`elapsed`;`error %`;`instructions`\n`t`;`a`;`op`;2;4e-09;0.1;6\n"
                 "`t`;`a`;`op`;1;9e-09;0.1;0\n",
                 "t/a | wall ns~ | 2\nt/a | instructions count~? | 3\nt/a #2 | wall ns~ | 9\n");
}

TEST(bencher_measures)
{
    assert_reads("{`a/8`: {`latency`: {`value`: 5, `lower_value`: 4}, `Throughput`: {`value`: 6}},"
                 " `b-bencher-ignore`: {`build-time`: {`value`: 2}}, `c`: {`joy`: {`value`: 1}}}",
                 "a | wall ns~ | 8:5\na | rate ops/s^~ | 8:6\nb | build-time ns~? | 2000000000\n"
                 "c | joy ~? | 1\nthe file does not say whether more or less 'joy' is better, so it is a detail\n");
    assert_refused("{`a`: {`latency`: {`value`: 5},\n`b`: {}}}", "f:2: the measure 'b' needs");
}

TEST(github_action_units_and_tools)
{
    assert_reads("[\n{`name`: `a`, `unit`: `Milliseconds`, `value`: `2`},\n{`name`: `b`, `unit`: `req/s`, `value`: 3}]",
                 "a | wall ns~ | 2000000\nb | req/s req/s^~ | 3\n");
    assert_reads(DATA_JS("googlecpp", BENCH("a/8_mean", 2, "us/iter") "," BENCH("a/8_stddev", 9, "us/iter")),
                 "a | wall ns~ | 8:2000\n");
    assert_reads(DATA_JS("go", BENCH("B", 2, "ns/op\\t 3 B/op") "," BENCH("B - ns/op", 2, "ns/op") ","
                               BENCH("B - B/op", 3, "B/op")),
                 "B | wall ns~ | 2\nB | bytes B~ | 3\n");
    assert_reads(DATA_JS("pytest", BENCH("a.py::t[8]", 1e8, "iter/sec")), "a.py::t[$size] | wall ns~ | 8:10\n");
    assert_reads(DATA_JS("customBiggerIsBetter", BENCH("a", 2, "points")), "a | points ^~ | 2\n");
    assert_refused("[{`name`: `a`,\n`value`: `fast`}]", "f:2: \"value\" must be a number");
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
    buffer_resize(&text, 0);
    buffer_add_text(&text, "<Catch>");
    for (size_t i = 0; i < 64; i++)
        buffer_add_text(&text, "<a>");
    assert_refused(text.data, "f:1: the XML nests deeper than the limit of 64");
    buffer_resize(&text, 0);
    buffer_add_text(&text, "<Catch><TestCase name=`");
    buffer_add_repeated(&text, 't', BENCHMARK_NAME_MAX - 2);
    buffer_add_text(&text, "`>");
    for (size_t i = 0; i < 4200; i++)
        buffer_add_text(&text, "<Section name=`a`/>");
    assert_refused(text.data, "f:1: the names take more than the limit of 64 MiB");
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
    {"google-benchmark", "name,iterations,real_time,cpu_time\n", "`a/", "`,1,", ",nan\n", "", ""},
    {"catch2", "<Catch2TestRun>", "<BenchmarkResults name=`a/", "`><mean value=`",
     "`/></BenchmarkResults>", "\n", "</Catch2TestRun>"},
    {"catch2-console", CATCH_TABLE(""), "n=", CATCH_ROW("    ") " ",
     " ns  1 ns  1 ns \n 1 ns  1 ns  1 ns \n", "", ""},
    {"nanobench", "{`results`: [", "{`name`: `a/", "`, `median(elapsed)`: ", "e-9}", ",", "]}"},
    {"bencher", "{", "`a/", "`: {`latency`: {`value`: ", "}}", ",", "}"},
    {"github-action-benchmark", "[", "{`name`: `a/", "`, `unit`: `ns`, `value`: ", "}", ",", "]"},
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
    for (size_t round = 0; round < 4000; round++) {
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
        cmocka_unit_test(text_around_the_json_is_passed_over),
        cmocka_unit_test(an_argument_becomes_the_size),
        cmocka_unit_test(aggregates_are_no_samples),
        cmocka_unit_test(a_deviation_alone_is_no_time),
        cmocka_unit_test(the_size_is_chosen_by_the_name_alone),
        cmocka_unit_test(google_csv),
        cmocka_unit_test(catch2_xml),
        cmocka_unit_test(catch2_tables_give_the_names_of_the_xml),
        cmocka_unit_test(hyperfine_reference_and_memory),
        cmocka_unit_test(hyperfine_csv_and_version_2),
        cmocka_unit_test(nanobench_is_read_for_one_unit_or_one_size),
        cmocka_unit_test(bencher_measures),
        cmocka_unit_test(github_action_units_and_tools),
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
