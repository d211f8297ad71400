/* Targets for what is in a user's project: its config, sources, programs, and what those print. */
#include <stdlib.h>

#include "ci/event.h"
#include "cli/command.h"
#include "collectors/regex/pattern.h"
#include "collectors/regex/quantity.h"
#include "config/template.h"
#include "fuzz.h"
#include "mark/diff.h"
#include "mark/edit.h"
#include "run/ctest.h"
#include "run/job.h"
#include "symbols/layout.h"
#include "symbols/module.h"
#include "symbols/name.h"
#include "util/text.h"

#include <math.h>

enum { JOBS_TRIED = 4 };

/* An input is as long as was foretold, and a config takes it back as a hunt would save it. */
static void write_input(const struct config_job *job, const struct strlist *variables, int64_t size)
{
    struct pattern pattern = {0}, again = {0};
    if (job->part_count && config_make_pattern(&pattern, job, variables, NULL, size) == 0) {
        struct buffer bytes = {0}, bytes_again = {0};
        struct config saved;
        char *list = pattern_text(&pattern);
        char *text = xformat("jobs: {a: {command: a, matrix: {size: 1}, input: %s}}", list);
        pattern_write(&bytes, &pattern, size);
        REQUIRE(pattern_bytes(&pattern, size) == (double)bytes.length);
        REQUIRE(config_parse(&saved, text, strlen(text), "config.yml") == 0);
        REQUIRE(config_make_pattern(&again, saved.jobs, &(struct strlist){0}, NULL, size) == 0);
        pattern_write(&bytes_again, &again, size);
        REQUIRE(fuzz_same_bytes(&bytes, &bytes_again));
        config_free(&saved);
        free(text);
        free(list);
        buffer_free(&bytes_again);
        buffer_free(&bytes);
    }
    pattern_free(&again);
    pattern_free(&pattern);
}

static void apply_rules(const struct job *job)
{
    struct profile profile = {0};
    series_add(profile_series(&profile, job->definition->name, "wall", "ns"), 1);
    series_add(profile_series(&profile, "sort", "instructions", "count"), 1);
    job_mark(&profile, job);
    profile_free(&profile);
}

static void prepare_job(const struct job *job)
{
    const int64_t size = 12;
    struct strlist variables = {0};
    struct strlist argv = {0};
    job_key(job, "machine");
    job_list_variables(&variables, job, "/a root", &size);
    if (job->definition->command &&
        template_build_argv(&argv, job->definition->command, &variables) == 0)
        REQUIRE(argv.count > 0);
    write_input(job->definition, &variables, size);
    apply_rules(job);
    strlist_free(&argv);
    strlist_free(&variables);
}

void fuzz_config(const struct fuzz_input *input)
{
    struct config config;
    struct job_list jobs = {0};
    if (config_parse(&config, input->bytes, input->length, "config.yml") == 0 &&
        job_list_expand(&jobs, &config, &plugin_registry) == 0)
        for (size_t i = 0; i < jobs.count && i < JOBS_TRIED; i++)
            prepare_job(&jobs.items[i]);
    job_list_free(&jobs);
    config_free(&config);
}

void fuzz_ctest(const struct fuzz_input *input)
{
    struct ctest_list list;
    char *text = fuzz_text(input);
    const int result = ctest_list_parse(&list, text, "/build");
    for (size_t i = 0; result == 0 && i < list.count; i++) {
        const struct ctest_test *test = &list.items[i];
        struct supervised_command command = {0};
        REQUIRE(ctest_list_find(&list, test->name) && *test->folder == '/');
        ctest_plan(&command, test, &(struct strlist){0});
        for (size_t j = 0; j < command.env.count; j++)
            REQUIRE(strchr(command.env.items[j], '='));
        supervised_command_free(&command);
    }
    ctest_list_free(&list);
    free(text);
}

/* The input is GitHub's payload. An event that is read always says what to do. */
void fuzz_ci_event(const struct fuzz_input *input)
{
    static const char *const names[] = {"push", "pull_request", "merge_group", "schedule"};
    char *path = fuzz_write("event.json", input->bytes, input->length);
    setenv("GITHUB_EVENT_PATH", path, 1);
    setenv("GITHUB_REF", "refs/heads/main", 1);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct ci_event event;
        setenv("GITHUB_EVENT_NAME", names[i], 1);
        if (ci_event_read(&event, CI_GITHUB, &(struct strlist){0}) == 0) {
            const char *base = event.base ? event.base : event.base_branch;
            REQUIRE(event.is_recorded || (base && *base));
            REQUIRE(!event.is_recorded || !text_equal(names[i], "pull_request"));
        }
        ci_event_free(&event);
    }
    free(path);
}

static size_t mark(struct buffer *out, const struct buffer *source)
{
    struct mark_sites sites = {0};
    mark_scan(&sites, source);
    const size_t count = mark_insert(out, source, &sites);
    mark_sites_free(&sites);
    return count;
}

void fuzz_mark(const struct fuzz_input *input)
{
    enum { SOURCE, PLAIN, MARKED, RESTORED, DIFF, TEXTS };
    struct buffer texts[TEXTS] = {0};
    buffer_add(&texts[SOURCE], input->bytes, input->length);
    mark_remove(&texts[PLAIN], &texts[SOURCE]);
    mark(&texts[MARKED], &texts[SOURCE]);
    mark_remove(&texts[RESTORED], &texts[MARKED]);
    if (fuzz_same_bytes(&texts[PLAIN], &texts[SOURCE]))
        REQUIRE(fuzz_same_bytes(&texts[RESTORED], &texts[SOURCE]));
    mark_add_diff(&texts[DIFF], "a.c", &texts[SOURCE], &texts[MARKED]);
    REQUIRE(!texts[DIFF].length == fuzz_same_bytes(&texts[SOURCE], &texts[MARKED]));
    for (size_t i = 0; i < TEXTS; i++)
        buffer_free(&texts[i]);
}

static void read_quantity(const char *text, const char *unit)
{
    for (enum decimal_mark mark = DECIMAL_AUTO; mark <= DECIMAL_COMMA; mark++) {
        struct quantity quantity;
        if (quantity_read(&quantity, text, unit, mark) < 0)
            continue;
        REQUIRE(isfinite(quantity.value) && quantity.metric);
        free(quantity.unit);
    }
}

/* The input is a program's output, with lines such as "name: 1.5 ms | unit". */
void fuzz_regex(const struct fuzz_input *input)
{
    static struct regex_pattern *pattern;
    if (!pattern)
        REQUIRE(regex_pattern_compile(
                    &pattern, "^(?<name>[^:\\n]*):(?<value>[^|\\n]*)(?:\\|(?<unit>.*))?") == 0);
    struct buffer output = {0};
    struct buffer text = {0};
    struct match match = {0};
    buffer_add(&output, input->bytes, input->length);
    regex_pattern_prepare_text(&text, &output);
    while (regex_pattern_next(&match, pattern, &text) > 0)
        if (match.groups[ROLE_VALUE])
            read_quantity(match.groups[ROLE_VALUE], match.groups[ROLE_UNIT]);
    match_free(&match);
    buffer_free(&text);
    buffer_free(&output);
}

static void read_layout(const char *path)
{
    struct layout layout;
    if (layout_read(&layout, path, "marker") == 0 && layout.is_elf) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < layout.count; i++)
            bytes += layout.parts[i].kind == LAYOUT_BSS ? 0 : layout.parts[i].bytes;
        REQUIRE(bytes == layout.file_bytes);
    }
    layout_free(&layout);
}

void fuzz_elf(const struct fuzz_input *input)
{
    struct module module;
    char *path = fuzz_write("program", input->bytes, input->length);
    read_layout(path);
    module_probe(path);
    const bool is_loaded = module_load(&module, path) == 0;
    for (size_t i = 0; is_loaded && i < module.symbol_count; i++) {
        symbol_matches(module.symbols[0].name, module.symbols[i].name);
        free(symbol_identifier(module.symbols[i].name));
    }
    module_free(&module);
    free(path);
}
