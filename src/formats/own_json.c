/* Our own JSON, which holds all of a profile. docs/profiles.schema.json describes it. */
#include <math.h>

#include "formats/format.h"
#include "formats/json_file.h"
#include "formats/own_json_graph.h"
#include "formats/own_json_lines.h"
#include "formats/units.h"
#include "profile/metadata.h"
#include "profile/sampling_error.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

enum { JSON_VERSION = 1 };

static void write_series(struct json *json, const struct series *series)
{
    json_open_object(json, NULL);
    metadata_write_series(json, series, false);
    if (series->sizes)
        json_numbers(json, "sizes", series->sizes, series->count);
    else
        json_null(json, "sizes");
    json_numbers(json, "values", series->values, series->count);
    json_close_object(json);
}

static void write_tree(struct json *json, const struct call_tree *tree, const struct call_log *log)
{
    json_open_object(json, "call_tree");
    json_text(json, "metric", tree->metric);
    json_text(json, "unit", tree->unit);
    json_bool(json, "lacks_calls", tree->lacks_calls);
    json_bool(json, "sampled", tree->is_sampled);
    if (tree->is_distorted)
        json_bool(json, "distorted", true);
    if (tree->sample_cost > 0)
        json_number(json, "sample_cost", tree->sample_cost);
    json_strings(json, "functions", &tree->functions.list);
    json_open_array(json, "nodes");
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        json_open_object(json, NULL);
        json_number(json, "parent", node->parent == CALL_NONE ? NAN : (double)node->parent);
        json_int(json, "function", node->function);
        json_number(json, "calls", node->calls);
        json_number(json, "self", node->self);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "single_calls");
    for (size_t i = 0; i < log->count; i++) {
        json_open_object(json, NULL);
        json_int(json, "node", log->items[i].node);
        json_int(json, "start", log->items[i].start_ns);
        json_int(json, "duration", log->items[i].duration_ns);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_cases(struct json *json, const struct case_list *cases)
{
    json_open_array(json, "cases");
    for (const struct benchmark_case *item = cases->items; item < cases->items + cases->count;
         item++) {
        json_open_object(json, NULL);
        json_text(json, "name", item->name);
        json_number(json, "size", item->size);
        json_text(json, "filter", item->filter);
        if (item->tree.count)
            write_tree(json, &item->tree, &(struct call_log){0});
        if (item->lines.count && item->tree.count)
            own_json_write_lines(json, "line_table", &item->lines);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_profile(struct json *json, const struct profile *profile)
{
    json_open_object(json, NULL);
    json_text(json, "id", profile->header.id);
    metadata_write_header(json, profile, false);
    json_open_array(json, "series");
    for (size_t i = 0; i < profile->series_count; i++)
        write_series(json, &profile->series[i]);
    json_close_array(json);
    if (profile->tree.count)
        write_tree(json, &profile->tree, &profile->calls);
    else
        json_null(json, "call_tree");
    if (profile->lines.count && profile->tree.count)
        own_json_write_lines(json, "line_table", &profile->lines);
    if (profile->cases.count)
        write_cases(json, &profile->cases);
    if (profile->graph)
        own_json_write_graph(json, "task_graph", profile->graph);
    simulation_write(json, &profile->simulation);
    json_close_object(json);
}

static int write_json(struct buffer *out, const struct profile_list *profiles)
{
    struct json json = {.out = out};
    json_open_object(&json, NULL);
    json_int(&json, "version", JSON_VERSION);
    json_open_array(&json, "profiles");
    for (size_t i = 0; i < profiles->count; i++) {
        /* A line for each, so that an error's line tells them apart. */
        buffer_add_text(out, i ? ",\n" : "\n");
        json.needs_comma = false;
        write_profile(&json, &profiles->items[i]);
    }
    buffer_add_char(out, '\n');
    json_close_array(&json);
    json_close_object(&json);
    buffer_add_char(out, '\n');
    return 0;
}

static bool is_absent(const cJSON *value)
{
    return !value || cJSON_IsNull(value);
}

static bool is_finite(const cJSON *value)
{
    return cJSON_IsNumber(value) && isfinite(value->valuedouble);
}

static bool is_index(double number, size_t count)
{
    return number_is_whole(number) && number >= 0 && number < (double)count;
}

/* Nanoseconds pass 2^53 after 104 days. They are then rounded, but still what we wrote. */
static bool is_time(double ns)
{
    return fabs(ns) < 0x1p63 && ns == trunc(ns);
}

static int read_list_member(const cJSON **first, const struct json_file *file, const cJSON *object,
                            const char *key)
{
    const cJSON *list = json_member(object, key);
    *first = json_first(list);
    return is_absent(list) || cJSON_IsArray(list)
               ? 0
               : json_file_error(file, list, "'%s' must be a list", key);
}

/* This format is read as written, so another spelling of a time or of bytes is another unit. */
static bool warn_of_unit(const struct json_file *file, const cJSON *object)
{
    const char *unit = json_member_text(object, "unit");
    if (!unit)
        return false;
    struct buffer bare = {0};
    struct unit_conversion ours;
    buffer_add_text(&bare, unit + strspn(unit, " \t"));
    buffer_trim(&bare);
    const bool is_other = unit_find(&ours, buffer_text(&bare)) && !text_equal(unit, ours.unit);
    if (is_other)
        warn_user("%s:%zu: the unit '%s' is kept as written, and does not compare with '%s'; "
                  "%s '%s'",
                  file->name, json_file_line(file, object), unit, ours.unit,
                  ours.factor == 1 ? "spell it" : "give the values in", ours.unit);
    buffer_free(&bare);
    return is_other;
}

static int read_series(struct profile *profile, const struct json_file *file, const cJSON *object)
{
    struct series *series = metadata_read_series(profile, object);
    if (!series)
        return error_prefix("%s:%zu", file->name, json_file_line(file, object));
    const cJSON *values = json_member(object, "values");
    const cJSON *size = NULL;
    if (!cJSON_IsArray(values))
        return json_file_error(file, object, "the series %s has no list of 'values'", series->name);
    if (read_list_member(&size, file, object, "sizes") < 0)
        return ERROR_FAILED;
    const bool is_sized = !is_absent(json_member(object, "sizes"));
    const cJSON *value = json_first(values);
    for (; value && (size || !is_sized); value = value->next) {
        if (!is_finite(value))
            return json_file_error(file, value, "value %zu of the series %s is not a finite number",
                                   series->count + 1, series->name);
        if (!is_sized) {
            series_add(series, value->valuedouble);
            continue;
        }
        if (!is_finite(size) || size->valuedouble < 0)
            return json_file_error(file, size,
                                   "size %zu of the series %s is not a number of 0 or more",
                                   series->count + 1, series->name);
        series_add_sized(series, size->valuedouble, value->valuedouble);
        size = size->next;
    }
    return value || size
               ? json_file_error(file, values, "the series %s needs as many 'sizes' as 'values'",
                                 series->name)
               : 0;
}

static int read_functions(struct call_tree *tree, const struct json_file *file, const cJSON *object)
{
    const cJSON *item = NULL;
    if (read_list_member(&item, file, object, "functions") < 0)
        return ERROR_FAILED;
    for (size_t i = 0; item; item = item->next, i++)
        if (!cJSON_IsString(item) || names_intern(&tree->functions, item->valuestring) != i)
            return json_file_error(file, item, "function %zu needs a name that no other has", i);
    return 0;
}

static int read_node(struct call_tree *tree, const struct json_file *file, const cJSON *item)
{
    const size_t number = tree->count;
    const bool is_root = is_absent(json_member(item, "parent"));
    const double parent = json_member_number(item, "parent");
    const double function = json_member_number(item, "function");
    const double calls = json_member_number(item, "calls");
    const double self = json_member_number(item, "self");
    if (!is_root && !is_index(parent, number))
        return json_file_error(file, item, "the 'parent' of node %zu is no earlier node", number);
    if (!is_index(function, tree->functions.list.count))
        return json_file_error(file, item, "the 'function' of node %zu is no index of 'functions'",
                               number);
    if (isnan(self) || isnan(calls) || calls < 0)
        return json_file_error(file, item, "node %zu needs the numbers 'self' and 'calls'", number);
    if (call_tree_child(tree, is_root ? CALL_NONE : (uint32_t)parent, (uint32_t)function) != number)
        return json_file_error(file, item, "node %zu repeats another's parent and function",
                               number);
    tree->nodes[number].calls = calls;
    tree->nodes[number].self = self;
    return 0;
}

static int read_call(struct profile *profile, const struct json_file *file, const cJSON *item)
{
    struct call_log *log = &profile->calls;
    const double node = json_member_number(item, "node");
    const double start = json_member_number(item, "start");
    const double duration = json_member_number(item, "duration");
    if (log->count == CALL_LOG_MAX)
        return json_file_error(file, item,
                               "a profile may have at most %d single calls; leave "
                               "'single_calls' out",
                               CALL_LOG_MAX);
    if (!is_index(node, profile->tree.count) || !is_time(start) || !is_time(duration) ||
        duration < 0)
        return json_file_error(file, item,
                               "single call %zu needs the index of a 'node', and a "
                               "'start' and a 'duration' in whole nanoseconds",
                               log->count);
    if (!call_log_may_add(log, &profile->tree, (uint32_t)node))
        return json_file_error(file, item, "single call %zu does not follow a call of its caller",
                               log->count);
    *ARRAY_PUSH(log->items, log->count, log->capacity) =
        (struct call_record){(uint32_t)node, (int64_t)start, (int64_t)duration};
    return 0;
}

static int read_tree(struct profile *profile, const struct json_file *file, const cJSON *object)
{
    const char *metric = json_member_text(object, "metric");
    const char *unit = json_member_text(object, "unit");
    const cJSON *item = NULL;
    if (!metric || !unit)
        return json_file_error(file, object, "the call tree lacks its 'metric' or 'unit'");
    call_tree_set_cost(&profile->tree, metric, unit);
    profile->tree.lacks_calls = cJSON_IsTrue(json_member(object, "lacks_calls"));
    profile->tree.is_sampled = cJSON_IsTrue(json_member(object, "sampled"));
    profile->tree.is_distorted = cJSON_IsTrue(json_member(object, "distorted"));
    profile->tree.sample_cost = sampling_read_cost(json_member(object, "sample_cost"));
    if (read_functions(&profile->tree, file, object) < 0 ||
        read_list_member(&item, file, object, "nodes") < 0)
        return ERROR_FAILED;
    for (; item; item = item->next)
        if (read_node(&profile->tree, file, item) < 0)
            return ERROR_FAILED;
    if (read_list_member(&item, file, object, "single_calls") < 0)
        return ERROR_FAILED;
    for (; item; item = item->next)
        if (read_call(profile, file, item) < 0)
            return ERROR_FAILED;
    return 0;
}

static int read_tree_and_lines(struct profile *profile, const struct json_file *file,
                               const cJSON *object)
{
    const cJSON *tree = json_member(object, "call_tree");
    const cJSON *lines = json_member(object, "line_table");
    if (!is_absent(tree) && read_tree(profile, file, tree) < 0)
        return ERROR_FAILED;
    return is_absent(lines) ? 0 : own_json_read_lines(profile, file, lines);
}

static int read_case(struct case_list *cases, const struct json_file *file, const cJSON *object)
{
    struct profile part = {0};
    int result = read_tree_and_lines(&part, file, object);
    if (result == 0 && case_list_take(cases, json_member_text(object, "name"),
                                      cJSON_GetNumberValue(json_member(object, "size")),
                                      json_member_text(object, "filter"), &part) < 0)
        result = error_prefix("%s:%zu", file->name, json_file_line(file, object));
    profile_free(&part);
    return result;
}

static int read_profile(struct profile *profile, const struct json_file *file, const cJSON *object)
{
    const cJSON *graph = json_member(object, "task_graph");
    const cJSON *simulation = json_member(object, "simulation");
    const cJSON *item = NULL;
    if (metadata_read_header(profile, object) < 0)
        return error_prefix("%s:%zu: this profile cannot be read", file->name,
                            json_file_line(file, object));
    profile->header.id = xstrdup(json_member_text(object, "id"));
    if (read_list_member(&item, file, object, "series") < 0)
        return ERROR_FAILED;
    for (; item; item = item->next)
        if (read_series(profile, file, item) < 0)
            return ERROR_FAILED;
    profile_reindex(profile);
    if (read_tree_and_lines(profile, file, object) < 0 ||
        read_list_member(&item, file, object, "cases") < 0)
        return ERROR_FAILED;
    for (; item; item = item->next)
        if (read_case(&profile->cases, file, item) < 0)
            return ERROR_FAILED;
    if (!is_absent(graph) && own_json_read_graph(&profile->graph, file, graph) < 0)
        return ERROR_FAILED;
    if (simulation_read(&profile->simulation, simulation) < 0)
        return error_prefix("%s:%zu", file->name, json_file_line(file, simulation));
    if (profile->outcome.kind == OUTCOME_OK && !profile->series_count && !profile->tree.count &&
        !profile->graph)
        return json_file_error(file, object,
                               "the profile of %s has no 'series' with values, and no 'call_tree'",
                               profile->header.job);
    return 0;
}

/* One warning is enough, and finding its line takes a pass over the file. */
static void check_units(const struct json_file *file)
{
    for (const cJSON *profile = json_first(json_member(file->root, "profiles")); profile;
         profile = profile->next) {
        for (const cJSON *series = json_first(json_member(profile, "series")); series;
             series = series->next)
            if (warn_of_unit(file, series))
                return;
        if (warn_of_unit(file, json_member(profile, "call_tree")))
            return;
    }
}

static int read_document(struct profile_list *out, const struct json_file *file)
{
    const cJSON *version = json_member(file->root, "version");
    const double number = json_member_number(file->root, "version");
    const cJSON *item = NULL;
    if (!version)
        return json_file_error(file, NULL,
                               "there is no 'version'; what --json prints is a summary "
                               "without samples, so write the file with 'perf export'");
    if (number > JSON_VERSION)
        return json_file_error(file, version,
                               "this is version %s of the format, and this perf "
                               "reads %d; use a newer perf",
                               number_exact(number).text, JSON_VERSION);
    if (number != JSON_VERSION)
        return json_file_error(file, version, "'version' must be the number %d", JSON_VERSION);
    if (read_list_member(&item, file, file->root, "profiles") < 0)
        return ERROR_FAILED;
    if (!item)
        return json_file_error(file, NULL, "the file has no profiles");
    for (; item; item = item->next)
        if (read_profile(profile_list_add(out), file, item) < 0)
            return ERROR_FAILED;
    return 0;
}

static int read_json(struct profile_list *out, struct input *input,
                     const struct format_options *options)
{
    (void)options;
    struct json_file file;
    const bool is_read = json_file_read(&file, input) == 0 && read_document(out, &file) == 0;
    if (is_read)
        check_units(&file);
    json_file_free(&file);
    return is_read ? 0 : ERROR_FAILED;
}

static enum format_confidence detect_json(const char *start)
{
    return json_start_has_key(start, "profiles", 1) ? FORMAT_CERTAIN : FORMAT_NO;
}

const struct format own_json_format = {
    .name = "json",
    .summary = "perf's own JSON, with every sample, model and call",
    .detect = detect_json,
    .read_list = read_json,
    .write = write_json,
    .ending = ".json",
    .holds_commits = true,
};
