#include "formats/unread.h"

#include "util/alloc.h"

#define NOT_READ ", which perf does not read; write a table with the columns name, unit and value"
#define HYPERFINE_FLAG "; run it with --export-json FILE"
#define PERF_STAT_FLAG "; write it with: LC_ALL=C perf stat -x, -o FILE COMMAND"

/* A file has both marks, in this order. The first row that fits applies. */
static const struct {
    const char *first, *second, *advice;
} kinds[] = {
    {"---\nBenchmark  ", " CPU   Iterations",
     "is Google Benchmark's table for people; run it with --benchmark_format=json"},
    {"{\"Time\":", ",\"Action\":", "has the events of go test -json; run it without -json"},
    {"\"catch2-version\"", "", "is Catch2's JSON, which has no times; run it with --reporter xml"},
    {"<testsuite", "", "is JUnit's XML, which has no benchmarks; run Catch2 with --reporter xml"},
    {"Benchmark ", "  Time (mean ", "is hyperfine's text for people" HYPERFINE_FLAG},
    {"Benchmark ", "  Time (abs ", "is hyperfine's text for people" HYPERFINE_FLAG},
    {"| Command ", "| Mean [", "is hyperfine's table for people" HYPERFINE_FLAG},
    {" err% |", " total |",
     "is nanobench's table for people; let it render ankerl::nanobench::templates::json()"},
    {"\nName (time in ", "",
     "is pytest-benchmark's table for people; run it with --benchmark-json FILE"},
    {" Performance counter stats for ", "", "is perf stat's text for people" PERF_STAT_FLAG},
    {"\"counter-value\"", "", "is perf stat's JSON" PERF_STAT_FLAG},
    {",msec,task-clock", ",100,00,",
     "is from perf stat, with commas as decimal marks" PERF_STAT_FLAG},
    {" msec task-clock ", "", "is from perf stat, with blanks as separators" PERF_STAT_FLAG},
    {":msec:task-clock", "", "is from perf stat, with colons as separators" PERF_STAT_FLAG},
    {"# Samples: ", "# Event count", "is perf report's text for people; use that of perf script"},
    {"Massif arguments: ", "", "is ms_print's text for people; use the file massif.out.PID"},
    {" PROGRAM TOTALS", "",
     "is the text of cg_annotate or callgrind_annotate; use the file that valgrind wrote"},
    {"== Copyright (C) ", "== Using Valgrind",
     "is valgrind's log; use the file that callgrind, cachegrind or massif wrote"},
    {"Flat profile:", "cumulative",
     "is gprof's text, which perf does not read; use perf collect sample"},
    {"granularity: each sample", "",
     "is gprof's text, which perf does not read; use perf collect sample"},
    {"\tCommand being timed: ", "", "is the text of GNU time; use perf collect time"},
    {"time:   [", "s]", "is criterion's text" NOT_READ},
    {"\"sampling_mode\"", "\"iters\"", "is criterion's JSON" NOT_READ},
    {"\"point_estimate\"", "", "is criterion's JSON" NOT_READ},
    {"\"benchmark-complete\"", "", "is criterion's JSON" NOT_READ},
    {"group,function,value,", "sample_", "is criterion's CSV" NOT_READ},
    {" ... bench: ", "/iter", "is the text of cargo bench" NOT_READ},
    {"\"commit_hash\"", "\"results\"", "is a result of asv" NOT_READ},
    {"\"results\"", "\"commit_hash\"", "is a result of asv" NOT_READ},
    {"\"primaryMetric\"", "", "is JMH's JSON" NOT_READ},
    {" Mode  Cnt ", " Units", "is JMH's text" NOT_READ},
    {"\"Benchmark\",\"Mode\",", "\"Score\"", "is JMH's CSV" NOT_READ},
    {"% time ", " usecs/call ", "is the summary of strace -c" NOT_READ},
};

const char *unread_advise(const char *start)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *first = strstr(start, kinds[i].first);
        if (first && strstr(first, kinds[i].second))
            return kinds[i].advice;
    }
    return NULL;
}
