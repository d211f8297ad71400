/* The files of Linux perf and valgrind, and those that must not pass for a table. */
#include <math.h>

#include "reading.h"
#include "util/random.h"
#include "util/text.h"

#define SAMPLE(event) "my app  41/42 [001]  5.25:  " event ": \n"
#define FRAME(text) "\t            114a " text "\n"
#define MASSIF "desc: (none)\ncmd: ./a\ntime_unit: i\n"
#define SNAPSHOT(heap, tree) \
    "#---\nsnapshot=0\n#---\ntime=1\nmem_heap_B=" #heap "\nheap_tree=" tree "\n"
#define CACHEGRIND "desc: I1 cache: 1 B\ncmd: ./a\nevents: Ir Dr\nfl=a.c\n"

// clang-format off
TEST(perf_script_stacks)
{
    assert_reads("# captured on: today\nperf-exec 0 0.000000: PERF_RECORD_COMM: perf-exec:7/7\n"
                 SAMPLE("250 cpu-clock:ppp") FRAME("f<a (*)(int)>+0x11 (/a (deleted))") "  a.c:12\n"
                 FRAME("g (inlined)") FRAME("[unknown] (/lib/libm.so)") "\n"
                 "              cc  7  6.5:  250 cpu-clock:ppp:   114a h+0x1 (/a)\n"
                 "              cc  7  6.6: PERF_RECORD_EXIT(7:7):(1:1)\n"
                 SAMPLE("250 cpu-clock:ppp") "\n",
                 "f | samples count | 3\n[libm.so];g;f<a (*)(int)> 1\nh 1\n[unknown] 1\n");
    assert_reads("app 7\n" FRAME("f") FRAME("main") "\napp 7\n" FRAME("main") "\n",
                 "f | samples count | 2\nmain 1\nmain;f 1\n");
}

TEST(perf_script_weighs_by_period_and_keeps_events_apart)
{
    assert_reads(SAMPLE("1 cpu_core/cycles/P") FRAME("f (/a)") "\n" SAMPLE("5 faults") FRAME("g (/a)")
                 "\n" SAMPLE("900 cpu_atom/cycles/P") FRAME("h (/a)"),
                 "f | cycles count | 901\nf | faults count | 5\nf 1\nh 900\n"
                 "f has several events, and the call tree is that of the first, cycles\n");
}

TEST(perf_stat_gives_a_sample_for_each_run)
{
    assert_reads("printed, by the program\n1.50,msec,task-clock,15,100.00,0.9,CPUs utilized\n"
                 "7,,sw/a=1,b=2/u,15,100.00,,\n,,,,,0.5,stalls\n<not supported>,,cycles,0,100.00,,\n"
                 "2.00,msec,task-clock,15,100.00,,\n",
                 "f | task-clock ns | 1500000 2000000\nf | sw/a=1,b=2/u count | 7\n"
                 "f: the machine did not count cycles\n");
    assert_reads("0,80;msec;task-clock;2,53%;79;100,00\n99;ns;duration_time;1,01%;99;100,00\n",
                 "f | task-clock ns~ | 800000\nf | wall ns~ | 99\n");
    assert_reads("# started on Fri\n\n0.1,CPU0,1,,cs,9,100.00\n0.1,CPU1,2,,cs,9,100.00\n"
                 "0.2,CPU0,<not counted>,,cs,0,100.00\n0.2,CPU1,4,,cs,9,100.00\nsummary,CPU0,7,,cs,9,100.00\n",
                 "f | cs count | 7\n");
    assert_reads("S0-D0-C0,2,5,,cycles,9,50.00\n",
                 "f | cycles count | 5\n"
                 "f: some counts are estimates, as their events shared a counter; count fewer at once\n");
    assert_refused("1,,cs,9,100.00\n2,,cyc", "f:2: this count lacks");
    assert_refused("0,74,msec,task-clock,74,100,00,0,7,CPUs utilized\n5,,cs,74,100,00,,\n", "LC_ALL=C");
}

TEST(massif_gives_the_peak_and_who_allocated_it)
{
    assert_reads(MASSIF SNAPSHOT(5, "detailed\nn1: 5 (heap)\n n0: 5 0x1: early (a.c:1)")
                 SNAPSHOT(100, "peak\nn2: 100 (heap allocation functions) malloc\n"
                               " n1: 90 0x1: f(int) (in /a)\n  n0: 80 0x2: (below main) (a.c:6)\n"
                               " n0: 10 in 2 places, all below massif's threshold (1.00%)")
                 SNAPSHOT(7, "empty"),
                 "f | peak B | 100\n(below main);f(int) 80\nf(int) 10\n[below threshold] 10\n");
    assert_refused(MASSIF SNAPSHOT(5, "peak\nn1: 5 (heap)"), "f:10: the file ends inside");
    assert_refused(MASSIF SNAPSHOT(5, "peak\nn1: 5 (heap)\n  n0: 5 0x1: f"), "f:11: expected an indent of 1");
    assert_refused(MASSIF SNAPSHOT(many, "empty"), "f:8: expected a number of bytes");
}

TEST(cachegrind_gives_functions_and_lines)
{
    struct profile profile;
    const char *text = CACHEGRIND "fn=f\n3 5 .\n4 1 2\nfn=g\n9 7\nsummary: 13 2\n";
    assert_reads(text, "f | instructions count | 13\nf | Dr count | 2\nf 6\ng 7\n");
    assert_ok(read_as(&profile, NULL, text));
    assert_true(profile.tree.lacks_calls && profile.lines.count == 3);
    assert_true(profile.lines.lines && profile.lines.lines[2].number == 9 && *line_table_costs(&profile.lines, 2) == 7);
    profile_free(&profile);
    assert_reads(CACHEGRIND "fn=f\n3 5\n",
                 "f | instructions count | 5\nf | Dr count | 0\nf 5\nf is cut off at line 6, so costs are missing\n");
}

TEST(perun_stacks_and_labels)
{
    struct profile profile;
    const char *text = "{`header`: {`type`: `time`, `cmd`: `app`, `label`: `hot`, `units`: {`time`: `samples`}},"
                       "`collector_info`: {`name`: `kperf`}, `resources`: ["
                       "{`uid`: `app;main;f`, `amount`: 3}, {`uid`: `app`, `amount`: 1}]}";
    assert_reads(text, "f | samples count | 3\napp | samples count | 1\napp 1\napp;main;f 3\n");
    assert_ok(read_as(&profile, NULL, text));
    assert_string_equal(profile.header.job, "app[label=hot]");
    profile_free(&profile);
}

TEST(other_tools_are_named)
{
    static const char *const files[][2] = {
        {"add    time:   [148.00 ns 150.00 ns 153.00 ns]\n", "criterion"},
        {"{`sampling_mode`: `Linear`, `iters`: [10], `times`: [1500]}", "criterion"},
        {"{`commit_hash`: `11`, `results`: {`a`: 1.5e-07}}", "asv"},
        {"Flat profile:\n\n  %   cumulative\n time seconds\n100.00 0.04\n", "gprof"},
        {" Performance counter stats for 'a':\n\n  53  page-faults\n", "perf stat -x,"},
        {"Benchmark 1: a\n  Time (mean ± σ):  7.0 ms ± 3.3 ms\n", "--export-json"},
        {"| ns/op | op/s | err% | total | benchmark\n| 1.5 | 6 | 1.0% | 0.01 | a\n", "nanobench"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_refused(files[i][0], files[i][1]);
}

TEST(text_with_numbers_is_no_table)
{
    static const char *const texts[] = {
        "Compiling 3 files\nLinking 2 programs\n",
        "-- Configuring done\ngcc -O2 -j 4 a.c\ngcc -O2 -j 4 b.c\nmake: Leaving directory\nBuilt 2 targets in 5 s\n",
        "[1/2] Building a.o\n[2/2] Linking a\n1 warning generated.\n",
        "Running the test suite\nPassed 3 of 4\n",
        "Starting\nReading\nWriting\n42\nDone\nBye\n",
        "12:00:01 INFO served 15 requests\n12:00:02 INFO served 18 requests\n",
        "Dear all,\nwe ran it twice, 2\ntimes in all, and then\nit broke, again\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_refused(texts[i], "no row of a table");
    assert_reads("quick 10 1.5\nquick 20 3\n", "quick | value  | 10:1.5 20:3\n");
    assert_reads("Results\n5\n6\n", "f | Results  | 5 6\n");
    assert_reads("a 150 ns\nb 2 us\n", "a | wall ns | 150\nb | wall ns | 2000\n");
    assert_reads("n,note,status,ns,share\n5,,ok,7,12.50\n", "ok | wall ns | 5:7\nok/share | value  | 5:12.5\n");
}
// clang-format on

TEST(limits)
{
    struct buffer text = {0};
    buffer_add_text(&text, SAMPLE("cycles"));
    for (size_t i = 0; i <= 65536; i++)
        buffer_add_text(&text, FRAME("f"));
    assert_refused(text.data, "f:65538: a sample may have at most 65536 frames");
    buffer_resize(&text, 0);
    for (size_t i = 0; i <= 64; i++)
        buffer_printf(&text, SAMPLE("e%zu"), i);
    assert_refused(text.data, "f:65: more than the limit of 64 events");
    buffer_resize(&text, 0);
    for (size_t i = 0; i <= 10000; i++)
        buffer_printf(&text, "1,,e%zu,9,100.00\n", i);
    assert_refused(text.data, "f:10001: the counts are too large, or of more than 10000 events");
    buffer_resize(&text, 0);
    buffer_add_text(&text, MASSIF SNAPSHOT(1, "peak"));
    for (int i = 0; i <= 512; i++)
        buffer_printf(&text, "%*sn1: 1 0x1: f\n", i, "");
    assert_refused(text.data, "f:522: the tree is past the limit of 512 levels");
    buffer_free(&text);
}

/* Each entry is a cost and the number of a function. They add up to the first series. */
static const struct {
    const char *format, *start, *before_cost, *before_name, *end;
} writers[] = {
    {"perf-script", "", "a 1 1.5: ", " cycles:\n\t 1a f", " (/a)\n\t 1b main (/a)\n\n"},
    {"perf-stat", "", "", ",,cs,9,100.00,", ",/sec\n"},
    {"cachegrind", CACHEGRIND "fn=f\n", "1 ", "\nfn=f", "\n"},
    {"massif", MASSIF "snapshot=0\nheap_tree=peak\n", " n0: ", " 0x1: f", " (a.c:1)\n"},
};

static double write_random(struct buffer *out, size_t writer, struct random *random)
{
    struct buffer entries = {0};
    const size_t count = 1 + random_below(random, 12);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t cost = 1 + random_below(random, 1000000);
        buffer_printf(&entries, "%s%zu%s%zu%s", writers[writer].before_cost, cost,
                      writers[writer].before_name, (size_t)random_below(random, 4),
                      writers[writer].end);
        total += cost;
    }
    buffer_add_text(out, writers[writer].start);
    if (text_equal(writers[writer].format, "massif"))
        buffer_printf(out, "mem_heap_B=%zu\nn%zu: %zu (heap)\n", total, count, total);
    buffer_add_text(out, entries.data);
    buffer_free(&entries);
    return (double)total;
}

TEST(random_files_give_their_total_and_damaged_ones_an_answer)
{
    static const char damage[] = "(),;:.=n09 \t\n";
    struct random random = {5};
    for (size_t round = 0; round < 2000; round++) {
        const size_t writer = round % COUNT_OF(writers);
        struct buffer text = {0};
        struct profile profile;
        const double total = write_random(&text, writer, &random);
        assert_ok(read_as(&profile, NULL, text.data));
        assert_true(series_figures(profile.series).total == total);
        assert_true(text_equal(writers[writer].format, "perf-stat") ||
                    call_tree_whole_cost(&profile.tree) == total);
        profile_free(&profile);

        const size_t place = random_below(&random, text.length);
        text.data[place] = damage[random_below(&random, sizeof(damage))];
        if (read_as(&profile, writers[writer].format, text.data) < 0)
            assert_true(text_after(error_message(), "f:") || text_after(error_message(), "f "));
        assert_true(isfinite(call_tree_whole_cost(&profile.tree)));
        profile_free(&profile);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perf_script_stacks),
        cmocka_unit_test(perf_script_weighs_by_period_and_keeps_events_apart),
        cmocka_unit_test(perf_stat_gives_a_sample_for_each_run),
        cmocka_unit_test(massif_gives_the_peak_and_who_allocated_it),
        cmocka_unit_test(cachegrind_gives_functions_and_lines),
        cmocka_unit_test(perun_stacks_and_labels),
        cmocka_unit_test(other_tools_are_named),
        cmocka_unit_test(text_with_numbers_is_no_table),
        cmocka_unit_test(limits),
        cmocka_unit_test(random_files_give_their_total_and_damaged_ones_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
