#include "unit.h"

#include <stdlib.h>

#include "config/config.h"
#include "util/error.h"
#include "util/random.h"
#include "util/text.h"

/* What follows is line 4. */
#define JOB "jobs:\n  a:\n    command: x\n    "
/* What follows is on line 3. */
#define COMMAND "jobs:\n  a:\n    command: "

static const char sample[] = "x-one: &one {timeout: 2s, hook: false}\n"
                             "two: &two {timeout: 9s, input: 'it''s #$size'}\n"
                             "jobs:\n"
                             "  sört😀:\n"
                             "    <<: [*one, *two]\n"
                             "    hook: Yes\n"
                             "    command: [./$binary, a b, $size]\n"
                             "    setup: |\n"
                             "      # it's $nothing\n"
                             "      gen $threads\n"
                             "    env: {PATH: $root/bin:$PATH, EMPTY: }\n"
                             "    matrix:\n"
                             "      binary: [1.10, no]\n"
                             "      threads: {from: 1, to: 3, step: 2}\n"
                             "      size: {from: 1_000, to: 4e3}\n"
                             "    collectors:\n"
                             "      time: {runs: 10, names: ['a,b', c]}\n"
                             "      memory:\n"
                             "    postprocessors: [filter, {filter: {k: 1}}]\n"
                             "  bare: {command: y, build: '', postprocessors: []}\n"
                             "build: make $binary\n"
                             "overlay: [./bench//, bench, a/./b]";

static int parse(struct config *config, const char *text)
{
    return config_parse(config, text, strlen(text), "c.yml");
}

static void expect_list(const struct strlist *list, const char *expected)
{
    char *joined = strlist_join(list, "|");
    assert_string_equal(joined, expected);
    free(joined);
}

static void expect_sample(const char *bytes, size_t length)
{
    struct config config;
    assert_ok(config_parse(&config, bytes, length, "c.yml"));
    assert_int_equal(config.job_count, 2);
    expect_list(&config.overlay, "bench|a/b");
    const struct config_job *job = &config.jobs[0];
    assert_string_equal(job->name, "sört😀");
    assert_string_equal(job->command, "./$binary 'a b' $size");
    assert_string_equal(job->build, "make $binary");
    assert_string_equal(job->setup, "# it's $nothing\ngen $threads");
    assert_string_equal(job->input, "it's #$size");
    expect_list(&job->env, "PATH=$root/bin:$PATH|EMPTY=");
    expect_list(&job->variables[0].values, "1.10|no");
    expect_list(&job->variables[1].values, "1|3");
    assert_int_equal(job->sizes.count, 3);
    assert_int_equal(job->sizes.items[2], 4000);
    assert_int_equal(job->timeout_ns, 2000000000);
    assert_true(job->runs_in_hook);
    assert_int_equal(job->collectors.items[1].line, 18);
    assert_int_equal(job->postprocessors.count, 2);
    assert_null(config.jobs[1].build);
    assert_true(config.jobs[1].postprocessors.is_given);
    assert_false(config.jobs[1].collectors.is_given);
    config_free(&config);
}

TEST(line_ends_and_marks_change_nothing)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    static const char *const tails[] = {"", "\n\t\n \t\n\t# caf\xE9\n", "\n---\n", "\n...\n"};
    for (size_t i = 0; i < 3 * COUNT_OF(tails); i++) {
        struct buffer text = {0};
        buffer_add_text(&text, i % 2 ? "\xEF\xBB\xBF" : "");
        for (const char *at = sample; *at; at++)
            buffer_add_text(&text, *at == '\n' ? ends[i % 3] : (const char[]){*at, '\0'});
        buffer_add_text(&text, tails[i / 3]);
        expect_sample(text.data, text.length);
        buffer_free(&text);
    }
}

static void add_unit(struct buffer *out, uint32_t unit, bool is_big)
{
    buffer_add_char(out, (char)(is_big ? unit >> 8 : unit));
    buffer_add_char(out, (char)(is_big ? unit : unit >> 8));
}

TEST(utf16_reads_the_same)
{
    for (unsigned form = 0; form < 4; form++) {
        struct buffer text = {0};
        if (form & 2)
            add_unit(&text, 0xFEFF, form & 1);
        for (const char *at = sample; *at;) {
            const uint32_t character = text_next_char(&at);
            if (character > 0xFFFF)
                add_unit(&text, 0xD7C0 + (character >> 10), form & 1);
            add_unit(&text, character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character,
                     form & 1);
        }
        expect_sample(text.data, text.length);
        buffer_free(&text);
    }
}

TEST(a_file_may_have_no_jobs)
{
    static const char *const texts[] = {"",
                                        "# hi",
                                        "---\n",
                                        "jobs:",
                                        "jobs: {}",
                                        "jobs: []",
                                        "build: make $x\njobs:\n  # a:\noverlay:\n.a: 1"};
    struct config config;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_ok(parse(&config, texts[i]));
        assert_int_equal(config.job_count, 0);
        config_free(&config);
    }
    assert_int_equal(config_load(&config, TESTS_DIR "/missing.yml", "c.yml"), ERROR_NOT_FOUND);
    config_free(&config);
}

static const struct {
    const char *text;
    int line;
    const char *part;
} faults[] = {
    {"overlay: [[a]]\njobs: {a: {command: x}}", 1, "a path or a list of paths"},
    {"jobs: {a: {command: x, env: {A: [b]}}}", 1, "one value"},
    {"jobs: {a: {command: x, input: {repeat: a}}}", 1, "or a list of parts"},
    {"jobs: {a: {command: x, input: [\n{repeat: a}]}}", 2, "give the job sizes"},
    {"jobs: {a: {command: x, input: [{again: a}]}}", 1, "each part of 'input'"},
    {"jobs: {a: {command: x, input: [$i]}}", 1, "undefined variable '$i'"},
    {"jobs: {a: {command: x, matrix: {size: 2e8}, input: [{repeat: $i}]}}", 1, "limit of 1 GiB"},
    {"jobs: {a: {command: x, hunt: {sample: a}}}", 1, "did you mean 'samples'"},
    {"jobs: {a: {command: x, input: \"a\\nb\"}}", 1, "not its contents"},
    {"jobs: {a: {command: x, paths: [[a]]}}", 1, "such as [src, '*.h']"},
    {"jobs: {a: {command: x, threshold: 5%}}", 1, "under a job's 'check'"},
    {"jobs: {a: {command: x, matrix: {size: [[1]]}}}", 1, "or a range"},
    {"jobs: {a: {command: x, matrix: {n: [[1]]}}}", 1, "a list of single values"},
    {"jobs: {a: {command: x, check: 5%}}", 1, "a map such as {threshold"},
    {"Jobs:", 1, "did you mean 'jobs'?"},
    {"job:\n  a: &a {command: x}\n  b: *a", 1, "did you mean 'jobs'?"},
    {"command: x", 1, "belongs in a job"},
    {"build:make", 1, "a space"},
    {"My config\njobs:\n  a:", 1, "key: value"},
    {"build: a\n---\nbuild: b", 3, "second YAML document"},
    {"jobs:\n\ta:", 2, "tabs"},
    {"jobs:\n\xC2\xA0 a:", 2, "no-break space"},
    {"jobs:\n<<<<<<< HEAD\n  a:", 2, "merge conflict"},
    {"jobs:\n  - a", 2, "not a list"},
    {"jobs:\n  a: ./x", 2, "command: ./program"},
    {"jobs:\n  a:", 2, "has no 'command'"},
    {"jobs:\n  a:\n  command: x", 2, "indented under"},
    {"jobs:\n  command: x", 2, "a job's name"},
    {"jobs:\n  'a[1]': {command: x}", 2, "cannot hold"},
    {"jobs:\n  '': {command: x}", 2, "cannot be empty"},
    {"x-a: &a [*a]", 1, "its own anchor"},
    {"x-a: &base 1\nbuild: *bsae", 2, "'*base'"},
    {"overlay: a/../..", 1, "inside the project"},
    {"overlay: .", 1, "cannot take"},
    {"build: make $b\n" JOB, 1, "'$b' in 'build' of job 'a'"},
    {COMMAND, 3, "is empty"},
    {COMMAND "echo a: b", 3, "holds ': '"},
    {COMMAND "*.sh", 3, "quotes"},
    {COMMAND "{ a; b; } > c", 3, "quotes"},
    {COMMAND "[a, ${size}]", 3, "quotes"},
    {COMMAND "\"./a b\" c", 3, "whole value in quotes"},
    {COMMAND "\"grep \\d\"", 3, "single quotes"},
    {COMMAND "'a\n    hook: no", 3, "must end with it"},
    {COMMAND "! grep a", 3, "YAML tag"},
    {COMMAND "\"a\\0b\"", 3, "NUL"},
    {COMMAND "a\x1B", 3, "invisible"},
    {COMMAND "caf\xE9", 3, "UTF-8"},
    {COMMAND "echo it's", 3, "never closed"},
    {COMMAND "[cmake -B b, make]", 3, "words of one command"},
    {COMMAND "a $size", 3, "give the job sizes"},
    {COMMAND "a $NOT_SET_ANYWHERE", 3, "$$NOT_SET_ANYWHERE"},
    {COMMAND "|\n      a\n      b $rot", 5, "did you mean 'root'?"},
    {JOB "command: y", 4, "duplicate key 'command', first given on line 3"},
    {JOB "timout: 1", 4, "did you mean 'timeout'?"},
    {JOB "hook:false\n    setup: a", 4, "space after the colon"},
    {JOB "runs: 1", 4, "under a job's collector"},
    {JOB "size: 1", 4, "under a job's 'matrix'"},
    {JOB "overlay: a", 4, "top level"},
    {JOB "<<: a", 4, "must be a map"},
    {JOB "timeout: 0", 4, "duration"},
    {JOB "hook: maybe", 4, "true or false"},
    {JOB "env: [A=1]", 4, "not a list"},
    {JOB "env: {A: $b}", 4, "'$b' in 'A'"},
    {JOB "build: make $size\n    matrix: {size: 1}", 4, "serves all sizes"},
    {JOB "build: make $N\n    matrix: {size: 1}\n    env: {N: $size}", 4, "serves all sizes"},
    {JOB "  matrix: {a: 1}", 4, "check the indentation"},
    {JOB "matrix: {timeout: 5s}", 4, "in the job itself"},
    {JOB "matrix: {root: 1}", 4, "reserved"},
    {JOB "matrix: {Size: 1}", 4, "did you mean 'size'?"},
    {JOB "matrix: {a-b: 1}", 4, "cannot name"},
    {JOB "matrix: {a: []}", 4, "no values"},
    {JOB "matrix: {a: [1, 1]}", 4, "twice"},
    {JOB "matrix: {a: [1, 2\n    hook: no", 4, "close the bracket"},
    {JOB "matrix: {size: [1,000]}", 4, "a thousand"},
    {JOB "matrix: {size: {form: 1}}", 4, "did you mean 'from'?"},
    {JOB "matrix: {size: {from: 1}}", 4, "both 'from' and 'to'"},
    {JOB "matrix: {size: {from: 1, to: 2, step: 1, times: 2}}", 4, "keep one"},
    {JOB "matrix: {size: {from: 1, to: 1e15, step: 1}}", 4, "more than 10000"},
    {JOB "matrix: {a: &r {from: 0, to: 100, step: 1}, b: *r}", 4, "10000 combinations"},
    {JOB "collectors: []", 4, "is empty"},
    {JOB "collectors: [time, time]", 4, "twice"},
    {JOB "collectors: time, memory", 4, "a list such as"},
    {JOB "collectors: {time: , runs: 3}", 4, "indent it under"},
    {JOB "collectors:\n    - time:\n      runs: 3", 6, "indent 'runs' further"},
};

TEST(faults_name_their_line_and_cure)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct config config;
        char *place = xformat("c.yml:%d: ", faults[i].line);
        assert_error(parse(&config, faults[i].text), faults[i].part);
        assert_contains(error_message(), place);
        free(place);
    }
}

TEST(limits_are_enforced)
{
    struct config config;
    struct buffer text = {0};
    buffer_add_text(&text, "x-0: &a0 [a]\n");
    for (int i = 1; i < 80; i++)
        buffer_printf(&text, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_error(parse(&config, text.data), "aliases expand");
    buffer_resize(&text, 0);
    buffer_add_repeated(&text, '[', 1 << 20);
    assert_error(parse(&config, text.data), "at most 32 deep");
    buffer_add_char(&text, '[');
    assert_error(parse(&config, text.data), "at most 1048576 bytes");
    buffer_free(&text);
}

struct values {
    int64_t runs;
    struct strlist names;
};

static const struct option_spec run_specs[] = {{"max-runs", OPTION_INT, 0}};
static const struct option_spec name_specs[] = {
    {"names", OPTION_LIST, offsetof(struct values, names), .fallback = "all"}};

/* Applies the options, and checks the error's message or else the resulting NAME=VALUE pairs. */
static void expect_applied(const char *written, const char *expected, size_t name_count)
{
    static const struct option_table tables[] = {OPTION_TABLE(run_specs, struct values),
                                                 OPTION_TABLE(name_specs, struct values)};
    struct options options[2];
    struct config config;
    struct strlist pairs = {0};
    char *text = xformat(JOB "collectors: {time: {%s}}", written);
    assert_ok(parse(&config, text));
    options_init(&options[0], &tables[0]);
    options_init(&options[1], &tables[1]);
    const int result = config_apply_options((struct options *const[]){&options[0], &options[1]}, 2,
                                            &config, &config.jobs[0].collectors.items[0]);
    assert_int_equal(((const struct values *)options[1].values)->names.count, name_count);
    for (size_t i = 0; i < 2; i++) {
        options_describe(&pairs, &options[i]);
        options_free(&options[i]);
    }
    if (result < 0)
        assert_string_equal(error_message(), expected);
    else
        expect_list(&pairs, expected);
    strlist_free(&pairs);
    config_free(&config);
    free(text);
}

TEST(options_reach_their_tables)
{
    expect_applied("max_runs: 3, names: ['a,b', c]", "max-runs=3|names=a,b,c", 2);
    expect_applied("names: 'a,b,c'", "names=a,b,c", 3);
    expect_applied("names: []", "names=", 0);
    expect_applied("nmaes: a", "c.yml:4: unknown option 'nmaes' of 'time'; did you mean 'names'?",
                   1);
    expect_applied("max-runs: [1]", "c.yml:4: 'max-runs' of 'time': expected one value, not a list",
                   1);
    expect_applied("max-runs: 1, max_runs: 2",
                   "c.yml:4: 'max_runs' repeats 'max-runs' of line 4; remove one", 1);
}

TEST(a_damaged_file_loads_or_names_a_line)
{
    static const char damage[] = "\0\n\t :-[]{},&*!|>'\"#$`\\<(0a\xFF";
    struct random random = {3};
    for (size_t round = 0; round < 5000; round++) {
        char text[sizeof(sample)];
        memcpy(text, sample, sizeof(sample));
        for (size_t left = 1 + random_below(&random, 3); left; left--)
            text[random_below(&random, sizeof(text))] =
                damage[random_below(&random, sizeof(damage))];
        struct config config;
        if (config_parse(&config, text, sizeof(text) - 1, "c.yml") < 0) {
            assert_non_null(text_after(error_message(), "c.yml:"));
            assert_in_range(strtol(error_message() + strlen("c.yml:"), NULL, 10), 1, 26);
        }
        config_free(&config);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_and_marks_change_nothing),
        cmocka_unit_test(utf16_reads_the_same),
        cmocka_unit_test(a_file_may_have_no_jobs),
        cmocka_unit_test(faults_name_their_line_and_cure),
        cmocka_unit_test(limits_are_enforced),
        cmocka_unit_test(options_reach_their_tables),
        cmocka_unit_test(a_damaged_file_loads_or_names_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
