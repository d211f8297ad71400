/*
 * The files of github-action-benchmark. Its data.js, or the same as JSON, has a list of runs for
 * each suite, and each run names its commit and tool. Its custom JSON is the "benches" of one run.
 * Where we read the tool ourselves, the series are named as that reader names them.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/default_header.h"
#include "formats/units.h"
#include "util/number.h"
#include "util/text.h"

static const struct benchmark_layout layout = {"benches", "name"};

struct run {
    const struct json_file *file;
    struct benchmark_set *set;
    const char *tool;   /* NULL in custom JSON */
    struct names names; /* of all its rows */
};

/* The runs of one suite at one commit. */
struct commit_runs {
    const cJSON **items;
    size_t count, capacity;
};

static enum format_confidence detect_github_action(const char *start)
{
    if (json_start_has_key(start, "entries", 1) &&
        (strstr(start, JSON_SCRIPT_VARIABLE) || json_start_has_key(start, "benches", 4)))
        return FORMAT_CERTAIN;
    return json_start_opens(start, "[{") && json_start_has_key(start, "name", 2) &&
                   json_start_has_key(start, "value", 2)
               ? FORMAT_LIKELY
               : FORMAT_NO;
}

static struct benchmark_metric read_metric(double *factor, const struct run *run, char *unit)
{
    static const char *const costs[] = {"instructions", "cycles", "allocations", "allocs", NULL};
    struct benchmark_metric metric = benchmark_read_unit(factor, unit, false);
    const bool is_unknown = metric.name == unit && text_equal(metric.unit, "count");
    if (is_unknown && !text_equal(unit, "instructions")) /* it need not be exact, as counts are */
        metric = (struct benchmark_metric){*unit ? unit : "value", ""};
    if (text_equal(run->tool, "customBiggerIsBetter")) {
        metric.higher_is_better = true;
    } else if (text_equal(run->tool, "customSmallerIsBetter")) {
        metric.higher_is_better = false;
    } else if (is_unknown && !text_is_one_of(unit, costs)) {
        metric.is_detail = true;
        benchmark_set_warn(run->set, BENCHMARK_NO_DIRECTION, metric.name);
    }
    return metric;
}

/*
 * A Go benchmark with several figures has a row "NAME - UNIT" for each, after one whose unit is the
 * rest of the line. Old versions wrote only that one. Returns false if the row repeats another.
 */
static bool tidy_go_row(char *name, char *unit, const struct run *run)
{
    unit[strcspn(unit, " \t")] = '\0';
    char *suffix = xformat(" - %s", unit);
    char *own_row = xformat("%s%s", name, suffix);
    const bool is_repeated = names_has(&run->names, own_row);
    if (text_ends_with(name, suffix))
        name[strlen(name) - strlen(suffix)] = '\0';
    free(own_row);
    free(suffix);
    return !is_repeated;
}

static size_t add_pytest_benchmark(struct benchmark_set *set, const char *full_name)
{
    const char *own = full_name;
    const char *end = strchrnul(full_name, '[');
    for (const char *at = own; (at = strstr(at, "::")) && at < end;)
        own = at += strlen("::");
    char *place = xstrndup(full_name, (size_t)(own - full_name));
    struct benchmark_name name = {.text = own, .long_prefix = place, .is_long = true};
    pytest_split_id(&name, NULL);
    const size_t benchmark = benchmark_set_add(set, &name);
    free(place);
    return benchmark;
}

static void add_row(const struct run *run, char *name, char *unit, double value)
{
    enum value_kind kind = VALUE_MEAN;
    size_t benchmark = 0;
    if (text_equal(run->tool, "pytest") && text_equal(unit, "iter/sec")) {
        benchmark_set_add_value(run->set, add_pytest_benchmark(run->set, name), &benchmark_wall,
                                kind, NS_PER_SECOND / value);
        return;
    }
    if (text_equal(run->tool, "go") && !tidy_go_row(name, unit, run))
        return;
    if (!text_equal(run->tool, "googlecpp"))
        benchmark = benchmark_set_add_words(run->set, name);
    else if (!google_benchmark_add(&benchmark, &kind, run->set, name,
                                   google_benchmark_aggregate(&run->names, name)))
        return;
    if (isnan(value))
        benchmark_set_warn(run->set, "'%s' has no value, and is left out", name);
    double factor = 1;
    const struct benchmark_metric metric = read_metric(&factor, run, unit);
    benchmark_set_add_value(run->set, benchmark, &metric, kind, unit_convert(value, factor));
}

/* The action takes a number in quotes too. */
static int read_row(const struct run *run, const cJSON *row)
{
    const cJSON *value = json_member(row, "value");
    double number = cJSON_GetNumberValue(value);
    if (value && !cJSON_IsNumber(value) && !cJSON_IsNull(value) &&
        !(cJSON_IsString(value) && number_parse_real(&number, value->valuestring)))
        return json_file_error(run->file, value, "\"value\" must be a number, such as 12.5");
    char *name = xstrdup(json_member_text(row, "name"));
    char *unit = xstrdup(json_member_text_or(row, "unit", ""));
    add_row(run, name, unit, number);
    free(name);
    free(unit);
    return 0;
}

static int read_run(struct benchmark_set *set, const struct json_file *file, const cJSON *rows,
                    const char *tool)
{
    struct run run = {file, set, tool};
    int result = benchmark_json_check_rows(file, rows, &layout);
    for (const cJSON *row = json_first(rows); row && !result; row = row->next)
        names_intern(&run.names, json_member_text(row, "name"));
    for (const cJSON *row = json_first(rows); row && !result; row = row->next)
        result = read_row(&run, row);
    names_free(&run.names);
    return result;
}

/* Reruns of a commit are its samples. A commit without any result is passed over. */
static int read_commit(struct profile_list *out, const struct json_file *file, const char *suite,
                       const char *commit, const struct commit_runs *runs)
{
    struct profile *profile = profile_list_add(out);
    struct benchmark_set set = {.profile = profile, .file = file->name};
    const double date_ms = json_member_number(runs->items[runs->count - 1], "date");
    profile->header.job = *suite ? xstrdup(suite) : NULL;
    profile->header.commit = xstrdup(commit);
    if (date_ms > 0 && date_ms < (double)(INT64_MAX / NS_PER_SECOND) * 1e3)
        profile->header.time_ns = (int64_t)date_ms * (NS_PER_SECOND / 1000);
    int result = 0;
    for (size_t i = 0; i < runs->count && !result; i++)
        result = read_run(&set, file, json_member(runs->items[i], "benches"),
                          json_member_text(runs->items[i], "tool"));
    const bool is_empty = !result && !benchmark_set_has_values(&set);
    result = benchmark_set_finish(&set, result);
    if (is_empty)
        profile_free(&out->items[--out->count]);
    return is_empty ? 0 : result;
}

static int read_suite(struct profile_list *out, const struct json_file *file, const cJSON *suite)
{
    struct names commits = {0};
    struct commit_runs *groups = NULL;
    size_t count = 0;
    size_t capacity = 0;
    int result = cJSON_IsArray(suite) && strlen(suite->string) <= BENCHMARK_NAME_MAX
                     ? 0
                     : json_file_error(file, suite, "expected a suite's name, and a list of runs");
    for (const cJSON *run = json_first(suite); run && !result; run = run->next) {
        const char *commit = json_member_text(json_member(run, "commit"), "id");
        if (!text_is_hex(commit, 40) && !text_is_hex(commit, 64)) {
            result = json_file_error(file, run, "a run needs a \"commit\" with a full \"id\"");
            break;
        }
        const size_t number = names_intern(&commits, commit);
        struct commit_runs *group =
            number < count ? &groups[number] : ARRAY_PUSH(groups, count, capacity);
        group->items =
            array_reserve(group->items, &group->capacity, group->count + 1, sizeof(const cJSON *));
        group->items[group->count++] = run;
    }
    for (size_t i = 0; i < count; i++) {
        if (!result)
            result = read_commit(out, file, suite->string, commits.list.items[i], &groups[i]);
        free(groups[i].items);
    }
    free(groups);
    names_free(&commits);
    return result;
}

static int read_document(struct profile_list *out, const struct json_file *file)
{
    if (cJSON_IsArray(file->root)) {
        struct benchmark_set set = {.profile = profile_list_add(out), .file = file->name};
        return benchmark_set_finish(&set, read_run(&set, file, file->root, NULL));
    }
    const size_t first = out->count;
    const cJSON *entries = json_member(file->root, "entries");
    if (!cJSON_IsObject(entries))
        return json_file_error(file, entries, "expected an object named \"entries\"");
    for (const cJSON *suite = json_first(entries); suite; suite = suite->next)
        if (read_suite(out, file, suite) < 0)
            return ERROR_FAILED;
    return out->count > first ? 0 : error_set("%s holds no results", file->name);
}

static int read_github_action(struct profile_list *out, struct input *input,
                              const struct format_options *options)
{
    const size_t first = out->count;
    struct json_file file;
    const int result = json_file_read(&file, input) < 0 ? ERROR_FAILED : read_document(out, &file);
    for (size_t i = first; i < out->count; i++)
        format_complete_header(&out->items[i].header, input, options);
    json_file_free(&file);
    return result;
}

const struct format github_action_format = {
    .name = "github-action-benchmark",
    .summary = "github-action-benchmark's data.js, or its custom JSON",
    .detect = detect_github_action,
    .read_list = read_github_action,
    .is_archive = true,
};
