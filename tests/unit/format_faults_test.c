/* What the formats say about files that they cannot read whole, and profiles they cannot write. */
#include "unit.h"

#include "formats/format.h"
#include "util/text.h"

struct sample {
    const char *format;
    const char *text; /* with ` for " */
    const char *message;
};

#define OWN(profiles) "{`version`:1,`profiles`:[" profiles "]}"
#define JOB(name, members) "{`job`:`" name "`,`collector`:`c`,`outcome`:`ok`,\n" members "}"
#define PROFILE(members) OWN(JOB("j", members))
#define SERIES(members) "`series`:[{`name`:`a`,`metric`:`m`,`unit`:`u`," members "}]"
#define TREE(metric, members) \
    "`call_tree`:{`metric`:`" metric "`,`unit`:`ns`,`functions`:[`f`]," members "}"
#define ROOT "{`function`:0,`calls`:1,`self`:1}"
#define CHILD "{`parent`:0,`function`:0,`calls`:1,`self`:1}"
#define CALL(node) "`single_calls`:[{`node`:" node ",`start`:0,`duration`:1}]"
#define SITE "{`function`:`main`,`file`:`a.c`,`line`:1}"
#define GRAPH(members) PROFILE("`task_graph`:{" members "}")
#define VERTICES(list) GRAPH("`root`:0,`sites`:[" SITE "],`vertices`:[" list "]")
#define FAILED_JOB "{`job`:`j`,`collector`:`c`,`outcome`:`failed`,`reason`:`no`}"
#define LONG_CSV "name,metric,unit,size,value\n"

static int read_sample(struct profile_list *out, const char *format, const char *sample)
{
    struct format_options options = {.format = xstrdup(format)};
    struct buffer text = {0};
    struct input input;
    for (; *sample; sample++)
        buffer_add(&text, *sample == '`' ? "\"" : sample, 1);
    input_open_text(&input, "f", buffer_text(&text));
    const int result = format_read_input(out, &input, &options);
    input_close(&input);
    buffer_free(&text);
    replace_string(&options.format, NULL);
    return result;
}

TEST(a_file_that_cannot_be_read_is_refused_with_its_line_and_cause)
{
    static const struct sample samples[] = {
        {"json", "", "f is empty"},
        {"dot", "digraph {}", "dot can be written, but not read"},
        {"json", "{`version`:`1`,`profiles`:[]}", "f:1: 'version' must be the number 1"},
        {"json", OWN(""), "the file has no profiles"},
        {"json", OWN("\n{}"), "f:2: this profile cannot be read"},
        {"json", PROFILE("`series`:{}"), "f:2: 'series' must be a list"},
        {"json", PROFILE("`series`:[{}]"), "f:2: "},
        {"json", PROFILE(SERIES("`value`:1")), "f:2: the series a has no list of 'values'"},
        {"json", PROFILE(SERIES("`values`:[1],`sizes`:1")), "f:2: 'sizes' must be a list"},
        {"json", PROFILE(SERIES("`values`:[1],`sizes`:[-1]")), "f:2: size 1 of the series a"},
        {"json", PROFILE("`call_tree`:{}"), "f:2: the call tree lacks its 'metric'"},
        {"json", PROFILE("`call_tree`:{`metric`:`m`,`unit`:`u`,`functions`:[`f`,`f`]}"),
         "f:2: function 1 needs a name that no other has"},
        {"json", PROFILE(TREE("m", "`nodes`:[{`function`:0}]")), "f:2: node 0 needs the numbers"},
        {"json", PROFILE(TREE("m", "`nodes`:[" ROOT "," ROOT "]")), "f:2: node 1 repeats"},
        {"json", PROFILE(TREE("m", "`nodes`:[" ROOT "," CHILD "]," CALL("1"))),
         "f:2: single call 0 does not follow a call of its caller"},
        {"json", GRAPH(""), "f:2: the task graph needs lists"},
        {"json", GRAPH("`sites`:[{}],`vertices`:[]"), "f:2: site 0 needs a 'function'"},
        {"json", GRAPH("`sites`:[" SITE "," SITE "],`vertices`:[]"), "f:2: site 1 repeats site 0"},
        {"json", GRAPH("`root`:1,`sites`:[" SITE "],`vertices`:[]"), "'root' is no index"},
        {"json", VERTICES("`jump 0`"), "f:2: vertex 0 must be a text that begins with its kind"},
        {"json", VERTICES("`segment 0 1.5`"), "f:2: vertex 0 must be \"segment "},
        {"json", VERTICES("`end 4294967296`"), "f:2: vertex 0 must be \"end "},
        {"json", VERTICES("`end 1`"), "f:2: at vertex 0, the task graph"},
        {"json", VERTICES("`segment 0 1`"), "stops before the program's end"},
        {"csv", LONG_CSV "a,b,m,u,1,1\n", "f:2: the row has more cells than the header"},
        {"csv", LONG_CSV "a,m,u,1,1\na,m", "f:3: the last row is cut off"},
        {"csv", LONG_CSV ",m,u,1,1\n", "f:2: the row lacks its name or its metric"},
        {"csv", LONG_CSV "a,m,u,-1,1\n", "f:2: the size or the value is out of range"},
        {"csv", LONG_CSV "a,m,s,1,1e305\n", "f:2: the size or the value is out of range"},
        {"csv", "size,time_s\n1,1\n2,1e305\n", "f:3: '1e305' is out of range"},
        {"callgrind", "events: Ir\nfn=f\ncalls=1 0\n", "f:3: calls= needs a cfn= line"},
        {"callgrind", "events: Ir\n1 2\n", "f:2: costs need an events: line and an fn= line"},
        {"callgrind", "events: Ir\nfn=f\n1 2 3\n", "f:3: more costs than the 1"},
        {"folded", "# nothing\n", "no stacks"},
        {"hyperfine", "{`results`:\n1}", "f:2: expected a list named \"results\""},
        {"hyperfine", "{`results`:[\n{}]}", "f:2: each item of \"results\" needs a \"command\""},
        {"hyperfine", "{`results`:[{`command`:`a`,\n`exit_codes`:0}]}",
         "f:2: \"exit_codes\" must be a list"},
        {"hyperfine", "{`results`:[{`command`:`a`,\n`mean`:`1`}]}", "f:2: a time must be a number"},
        {"pytest-benchmark", "{`benchmarks`:[{`name`:`a`,`stats`:{\n`data`:1}}]}",
         "f:2: \"data\" must be a list"},
        {"perun", "{`header`:{},\n`resources`:1}", "f:2: 'resources' must be a list"},
        {"perun", "{`header`:{},\n`resources`:[]}", "f:2: this Perun profile has no resource"},
        {"perun", "{`header`:{},`resource_type_map`:{},`resources`:{\n`a`:1}}",
         "f:2: 'a' must be an object of columns"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct profile_list read = {0};
        assert_error(read_sample(&read, samples[i].format, samples[i].text), samples[i].message);
        profile_list_free(&read);
    }
}

TEST(what_is_left_out_is_named_and_the_rest_is_kept)
{
    static const struct sample samples[] = {
        {"csv", LONG_CSV "a,m,u,1,\na,m,u,1,7\n", "f:2: skipped 1 row without a value"},
        {"go-bench", "BenchmarkB 0 1 ns/op\nBenchmarkA 1 7 ns/op\n", "ran no iterations"},
        {"pytest-benchmark",
         "{`benchmarks`:[{`name`:`b`,`has_error`:true},{`name`:`a`,`stats`:{`median`:7e-9}}]}",
         "'b' failed, and that run is left out"},
        {"perun", "{`header`:{},`resources`:[{`uid`:`a`},{`uid`:`a`,`amount`:7}]}",
         "skipped 1 resource without an amount"},
        {"perun", "{`header`:{},`origin`:`abc`,`resources`:[{`uid`:`a`,`amount`:7}]}",
         "its origin is not a full commit id"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct profile_list read = {0};
        assert_ok(read_sample(&read, samples[i].format, samples[i].text));
        struct buffer warnings = {0};
        for (size_t j = 0; j < read.items->warnings.count; j++)
            buffer_printf(&warnings, "%s\n", read.items->warnings.items[j]);
        assert_contains(buffer_text(&warnings), samples[i].message);
        buffer_free(&warnings);
        assert_int_equal(read.items->series_count, 1);
        assert_int_equal(read.items->series->count, 1);
        assert_close(read.items->series->values[0], 7, 1e-9);
        profile_list_free(&read);
    }
}

TEST(a_format_refuses_profiles_that_it_would_mix_up_or_drop)
{
#define CALLED(metric) TREE(metric, "`nodes`:[" ROOT "]," CALL("0"))
    static const struct sample samples[] = {
        {"perun", OWN(JOB("a", CALLED("m")) "," JOB("b", CALLED("m"))), "such as 'a' or 'b'"},
        {"perun", OWN(JOB("a", CALLED("m")) "," JOB("a", "`machine`:`x`," CALLED("m"))),
         "one commit on one machine"},
        {"perun", OWN(FAILED_JOB), "no samples to write as a Perun profile"},
        {"csv", OWN(FAILED_JOB), "--format json also holds failures"},
        {"folded", OWN(FAILED_JOB), "folded stacks need a call tree"},
        {"folded", OWN(JOB("a", CALLED("wall")) "," JOB("b", CALLED("cpu"))),
         "a has wall and b has cpu"},
        {"profile-log", OWN(JOB("a", CALLED("m")) "," JOB("b", CALLED("m"))),
         "both a and b have single calls"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct profile_list read = {0};
        struct buffer text = {0};
        assert_ok(read_sample(&read, "json", samples[i].text));
        assert_error(format_require(samples[i].format)->write(&text, &read), samples[i].message);
        buffer_free(&text);
        profile_list_free(&read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_cannot_be_read_is_refused_with_its_line_and_cause),
        cmocka_unit_test(what_is_left_out_is_named_and_the_rest_is_kept),
        cmocka_unit_test(a_format_refuses_profiles_that_it_would_mix_up_or_drop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
