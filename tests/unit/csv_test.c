#include <math.h>
#include <stdlib.h>

#include "formats/format.h"
#include "unit.h"
#include "util/number.h"
#include "util/random.h"

static int read_text(struct profile *out, const char *text, enum decimal_mark mark)
{
    struct input input;
    struct profile_list list = {0};
    input_open_text(&input, "f", text);
    const int result = format_require("csv")->read_list(
        &list, &input, &(struct format_options){.job = (char[]){"job"}, .decimal = mark});
    assert_int_equal(list.count, 1);
    *out = list.items[0];
    free(list.items);
    input_close(&input);
    return result;
}

/* Each series as "name metric unit size:value ... [higher];", then the warnings; or the error. */
static char *describe(const char *text, enum decimal_mark mark)
{
    struct profile profile;
    struct buffer out = {0};
    const bool is_read = read_text(&profile, text, mark) == 0;
    for (size_t i = 0; is_read && i < profile.series_count; i++) {
        const struct series *series = &profile.series[i];
        buffer_printf(&out, "%s %s %s", series->name, series->metric,
                      *series->unit ? series->unit : "-");
        for (size_t j = 0; j < series->count; j++)
            buffer_printf(&out, " %s:%s", series->sizes ? number_exact(series->sizes[j]).text : "",
                          number_exact(series->values[j]).text);
        buffer_add_text(&out, series->traits.higher_is_better ? " higher;" : ";");
    }
    for (size_t i = 0; i < profile.warnings.count; i++)
        buffer_add_text(&out, profile.warnings.items[i]);
    buffer_add_text(&out, is_read ? "" : error_message());
    profile_free(&profile);
    return buffer_detach(&out);
}

static void expect(const char *text, const char *expected)
{
    char *found = describe(text, DECIMAL_AUTO);
    assert_string_equal(found, expected);
    free(found);
}

static void expect_part(const char *text, const char *part)
{
    char *found = describe(text, DECIMAL_AUTO);
    assert_contains(found, part);
    free(found);
}

TEST(untidy_files_give_the_clean_result)
{
    static const char *const files[] = {
        "size,time_us\n10,1.5\n2000,1234.25\n",
        "Time [µs];Input size\n1,5;10\n1.234,25;2.000",
        "sep=;\nN;timeUs\n10;1,5\n2 000;1 234,25\n",
        "Sorting, run 3\nCores,4\n\nsize,time (us),,\n,,,\n10,1.5,,\n# warm\n2000,\"1,234.25\",,\n",
        "# n  time (us)\n  10   1.5\n2000   1234.25\n",
        "n time_us\n10 1,5\n2000 1234,25\n",
        "| n | us |\n|---|---|\n| 10 | 1.5 |\n| 2000 | 1234.25 |\n",
        ",size,time_us\n0,10,1.5\n1,2000,1234.25\n",
        "#,size,time_us\n1,10,1.5\n2,2000,1234.25\n",
        "Title\nrun\tn\tus/op\n1\t10\t1.5\nTitle\nrun\tn\tus/op\n2\t2000\t1234.25\n",
        "size,time\n10,1.5 us\n2e3,1.23425ms\n",
        "size,time\uFF08us\uFF09\n10,1.5\n2000,1234.25\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect(files[i], "job wall ns 10:1500 2000:1234250;");
}

TEST(columns_become_series)
{
    expect("10,5\n20,7\n", "job value - 10:5 20:7;");
    expect("0,10,5\n1,20,7\n", "job value - 10:5 20:7;");
    expect("n,time\n10,5\n", "job time - 10:5;");
    expect("seconds\n1,5\n2,5\n", "job wall ns :1500000000 :2500000000;");
    expect("seconds,\n1.5,\n", "job wall ns :1500000000;");
    expect("n,a,b\n1,2,3\n", "a value - 1:2;b value - 1:3;");
    expect("n,quick_ms,heap_ms\n1,2,3\n", "quick wall ns 1:2000000;heap wall ns 1:3000000;");
    expect("n,cpu_ns,peak (KiB)\n1,2,3\n", "job cpu ns 1:2;job peak B 1:3072;");
    expect("n,speed (MB/s)\n1,2\n", "job rate MB/s 1:2 higher;");
    expect("n,time_min,time_max\n1,2,3\n", "min time - 1:2;max time - 1:3;");
    expect("name,size_kb\na,2\n", "a bytes B :2000;");
    expect("name,n,ns\n\"a,\n\"\"b\"\"\",1,2\n#1,1,3\n", "a, \"b\" wall ns 1:2;#1 wall ns 1:3;");
    expect("name,ns\na b,1\na\u00A0b,2\n", "a b wall ns :1 :2;");
}

TEST(units_time_stamps_and_deviations)
{
    expect("name,n,time,unit\nq,1,900,us\nq,2,1.8,ms\n", "q wall ns 1:900000 2:1800000;");
    expect("name,value,unit\na,2,KiB\na,3,ops/s\na,4,eggs\n",
           "a bytes B :2048;a rate ops/s :3 higher;a value eggs :4;");
    expect("unit,ns\nparser,1\n", "parser wall ns :1;");
    expect("time,seconds\n2026-01-02 03:04:05+00:00,5\n", "job wall ns :5000000000;");
    expect("when,ns\n2.1.2026,5\nFri Jan 2 03:04:05 2026,6\n", "job wall ns :5 :6;");
    expect_part("time,ns\n1767323045,5\n", "job wall ns :5;took 'time' for time stamps");
    expect("name,mean,stddev\na,5,1\n", "a/mean value - :5;a/stddev deviation - :1;");
    expect("name,std_sort_ns\na,5\n", "a wall ns :5;");
    expect_part("name,stddev_ms\na,1\n", "f:1: 'stddev_ms' is a deviation");
}

TEST(std_and_error_are_deviations_only_where_the_table_shows_it)
{
    expect("n,sort_std_ns,sort_ours_ns\n1,2,3\n", "sort_std wall ns 1:2;sort_ours wall ns 1:3;");
    expect("n,ours_ns,std_ns,peak_kb\n1,2,3,4\n",
           "ours wall ns 1:2;std wall ns 1:3;job peak B 1:4000;");
    expect("size,std,boost\n1,2,3\n", "std value - 1:2;boost value - 1:3;");
    expect("name,std,boost\na,2,3\n", "a/std value - :2;a/boost value - :3;");
    expect("name,std,mean\na,1,5\n", "a/std deviation - :1;a/mean value - :5;");
    expect("n,time_ns,sd\n1,5,2\n", "job wall ns 1:5;sd deviation - 1:2;");
    expect("n,a_mean,a_std,b_std\n1,5,2,3\n",
           "a_mean value - 1:5;a_std deviation - 1:2;b_std value - 1:3;");
    expect("Method,Mean,Error,StdDev\na,9 ns,2 ns,1 ns\n",
           "a/Mean wall ns :9;a/Error deviation ns :2;a/StdDev deviation ns :1;");
    expect("n,ns,error\n1,5,2\n", "job wall ns 1:5;error value - 1:2;");
}

TEST(min_is_in_minutes_only_as_a_unit)
{
    expect("size,min_latency,avg_latency,p99_latency\n1,2,3,4\n",
           "min time - 1:2;avg time - 1:3;p99 time - 1:4;");
    expect_part("name,mean_ms,median_ms,time_min\na,3,2,1.5\n", "a/min time - :1.5;");
    expect("n,time_ns_min\n1,2\n", "job wall ns 1:2;");
    expect("n,time_min\n1,2\n", "job wall ns 1:120000000000;");
    expect_part("n,mean_loss,time_min\n1,2,1\n", "job wall ns 1:60000000000;");
    expect_part("n,mean_time_min,median_time_min\n1,2,1\n", "median wall ns 1:60000000000;");
}

TEST(more_throughput_is_better)
{
    expect("n,throughput\n1,2\n", "job throughput - 1:2 higher;");
    expect("name,Mbps,ns\na,2,3\n", "a/Mbps value - :2 higher;a wall ns :3;");
    expect("n,read_mb_s\n1,2\n", "job rate read_mb_s 1:2 higher;");
    expect("n,jobs/min\n1,2\n", "job jobs_min - 1:2 higher;");
    expect("n,throughput_loss\n1,2\n", "job throughput_loss - 1:2;");
    expect("n,speed\n1,2 ns\n", "job wall ns 1:2;");
    expect("name,value,unit\na,60,fps\n", "a value fps :60 higher;");
    expect("metric,value\nqps,2\nmisses,3\n", "qps value - :2 higher;misses value - :3;");
    expect("name,metric,value,unit\na,load,1,req/s\na,speedup,2,x\na,gap,3,ns/op\n",
           "a load req/s :1 higher;a speedup x :2 higher;a gap ns/op :3;");
    expect("name,metric,value,unit,flags\na,load,1,req/s,\n", "a load req/s :1;");
}

TEST(unlike_rows_are_not_pooled)
{
    expect("name,impl,n,metric,value,unit\ns,a,1,wall,2,ns\ns,b,1,wall,3,ns\ns,a,2,wall,4,ns\n",
           "s/a wall ns 1:2 2:4;s/b wall ns 1:3;");
    expect("name,threads,metric,value,unit\ns,1,wall,2,ns\ns,2,wall,3,ns\n",
           "s/threads=1 wall ns :2;s/threads=2 wall ns :3;");
    expect("name,os,run,when,metric,value,unit\ns,bsd,1,2026-01-02,wall,2,ns\ns,bsd,2,2026-01-03,"
           "wall,3,ns\n",
           "s wall ns :2 :3;");
    expect_part("name,depth,metric,value,unit\ns,1,wall,2,ns\n",
                "s wall ns :2;f: the column 'depth' is ignored");
    expect("name,size_kb,nodes,metric,value,unit\ns,2,1,wall,2,ns\ns,2,4,wall,3,ns\n",
           "s/nodes=1 wall ns 2000:2;s/nodes=4 wall ns 2000:3;");
    expect("size,threads,ns\n8,1,5\n8,2,3\n", "threads=1 wall ns 8:5;threads=2 wall ns 8:3;");
    expect("size,threads,ns\n8,1,5\n9,1,6\n", "threads value - 8:1 9:1;job wall ns 8:5 9:6;");
    expect_part("bytes,ns\n8,5\n16,9\n", "job wall ns 8:5 16:9;took 'bytes' as the size");
    expect("name,bytes,ns\na,8,5\nb,9,6\n", "a bytes B :8;a wall ns :5;b bytes B :9;b wall ns :6;");
    expect("system,cpu,ns\nbsd,arm,5\n", "bsd/arm wall ns :5;");
    expect_part("n,cpu,ns\n1,95%,5\n", "'95%' under 'cpu' is not a number");
}

TEST(doubts_are_said)
{
    expect_part("n,ns\n1,NA\n2,\n3,inf\n4,5\n", "job wall ns 4:5;f:2: skipped 3 missing values");
    expect_part("threads,ns\n1,5\n", "1:5;took 'threads' as the size");
    expect_part("name,1000,2000\nquick,1,2\n", "f:1: this looks like a header");
    expect_part("input size  time ms\n10 5\n", "f:1: this looks like a header");
    expect_part("name,ns\na,1\nTotal,1\n", "'Total', is read as a series");
}

TEST(faults_name_their_line)
{
    expect_part("n,ns\n1,2\n2,fast\n", "f:3: 'fast' under 'ns' is not a number");
    expect_part("n,ns\n1,2\n2,3,5\n", "f:3: '5' stands in column 3");
    expect_part("n;ns\n1;2,5\n2;3.5\n", "f:3: '3.5' does not suit the decimal comma");
    expect_part("n,ns\n1,2\n\"2,3\n4,5\n", "f:3: a quote opens");
    expect_part("n,s\n1,1e305\n", "f:2: '1e305' is out of range");
    expect_part("n,time\n1,2 ms\n2,3\n", "f:3: '3' lacks");
    expect_part("n,ms\n1,2\nn,us\n1,2\n", "f:3: 'n' under");
    expect_part("1,10,5\n2,20,7\n", "f:1: the first column counts");
    expect_part("size,time_ns\n10,\n20,\n", "f has no samples");
    expect_part("size,time_ns\n", "f has no rows");
}

TEST(an_unclear_decimal_mark_is_asked_for)
{
    expect_part("n;ns\n1;1.234\n", "f:2: '1.234' may have decimals or thousands");
    char *found = describe("n;ns\n1;1.234\n", DECIMAL_COMMA);
    assert_string_equal(found, "job wall ns 1:1234;");
    free(found);
}

TEST(limits_are_kept)
{
    struct buffer text = {0};
    for (int i = 0; i <= 10000; i++)
        buffer_printf(&text, "f%d,1\n", i);
    expect_part(text.data, "f:10001: a table may have at most 10000 series");
    buffer_resize(&text, 0);
    for (int i = 0; i <= 1024; i++)
        buffer_add_text(&text, "1;");
    expect_part(text.data, "f:1: a table may have at most 1024 columns");
    buffer_free(&text);
}

TEST(any_dialect_reads_back)
{
    for (unsigned seed = 0; seed < 300; seed++) {
        struct random random = {seed};
        struct buffer text = {0}, expected = {0};
        const char separator = ",;\t| "[seed % 5];
        const char mark = ".,"[random_below(&random, 2)];
        const char *quote = separator == mark || random_below(&random, 2) ? "\"" : "";
        const bool has_header = random_below(&random, 2);
        buffer_add_text(&text, random_below(&random, 2) ? "Results\n\n" : "");
        if (has_header)
            buffer_printf(&text, "size%cns\n", separator);
        buffer_add_text(&expected, has_header ? "job wall ns" : "job value -");
        for (size_t rows = 1 + random_below(&random, 20); rows > 0; rows--) {
            const size_t size = random_below(&random, 100000);
            const size_t hundredths = random_below(&random, 10000000);
            buffer_printf(&text, "%zu%c%s%zu%c%02zu%s\n", size, separator, quote, hundredths / 100,
                          mark, hundredths % 100, quote);
            buffer_printf(&expected, " %zu:%s", size, number_exact((double)hundredths / 100).text);
        }
        buffer_add_char(&expected, ';');
        expect(text.data, expected.data);
        buffer_free(&text);
        buffer_free(&expected);
    }
}

TEST(noise_gives_finite_samples_or_an_error)
{
    static const char *const pieces[] = {"1",  "23", "e308", ",",  ",",      ";",  ".",   "\n",
                                         "\n", "\"", " ",    "#",  "n",      "ms", "nan", "(",
                                         ")",  "/",  "sep=", "\t", "\u00A0", "-"};
    for (unsigned seed = 0; seed < 5000; seed++) {
        struct random random = {seed};
        struct buffer text = {0};
        struct profile profile;
        for (size_t count = 1 + random_below(&random, 30); count > 0; count--)
            buffer_add_text(&text, pieces[random_below(&random, COUNT_OF(pieces))]);
        if (read_text(&profile, text.data, DECIMAL_AUTO) < 0)
            assert_int_equal(*error_message(), 'f');
        for (size_t i = 0; i < profile.series_count; i++)
            for (size_t j = 0; j < profile.series[i].count; j++)
                assert_true(isfinite(profile.series[i].values[j]));
        profile_free(&profile);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_files_give_the_clean_result),
        cmocka_unit_test(columns_become_series),
        cmocka_unit_test(units_time_stamps_and_deviations),
        cmocka_unit_test(std_and_error_are_deviations_only_where_the_table_shows_it),
        cmocka_unit_test(min_is_in_minutes_only_as_a_unit),
        cmocka_unit_test(more_throughput_is_better),
        cmocka_unit_test(unlike_rows_are_not_pooled),
        cmocka_unit_test(doubts_are_said),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(an_unclear_decimal_mark_is_asked_for),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(any_dialect_reads_back),
        cmocka_unit_test(noise_gives_finite_samples_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
