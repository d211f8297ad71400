/* Perun keeps the fields that it does not know, so those carry what its own cannot. */
#include <math.h>
#include <stdlib.h>

#include "formats/json_file.h"
#include "formats/perun.h"
#include "util/json.h"
#include "util/text.h"

struct writer {
    struct json json;
    const struct series **series;
    struct strlist uids; /* one for each series */
    size_t capacity;
    const struct call_tree *tree; /* or NULL */
    bool is_one_off;
};

/* Perun refuses a profile of any other type. */
static const char *type_of(const char *unit)
{
    return text_equal(unit, "ns") ? "time" : text_equal(unit, "B") ? "memory" : "mixed";
}

/* Perun fits and compares by uid alone, so each metric of a name needs its own. */
static void gather(struct writer *writer, const struct profile_list *profiles)
{
    struct names taken = {0};
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        writer->is_one_off |= profile->header.is_one_off;
        if (!writer->tree && profile->tree.count)
            writer->tree = &profile->tree;
        for (size_t j = 0; j < profile->series_count; j++) {
            const struct series *series = &profile->series[j];
            const size_t known = taken.list.count;
            writer->series = (const struct series **)array_reserve(
                (void *)writer->series, &writer->capacity, writer->uids.count + 1,
                sizeof(const struct series *));
            writer->series[writer->uids.count] = series;
            strlist_take(&writer->uids, names_intern(&taken, series->name) == known
                                            ? xstrdup(series->name)
                                            : xformat("%s (%s)", series->name, series->metric));
        }
    }
    names_free(&taken);
}

static void write_unit(struct json *json, struct names *written, const char *subtype,
                       const char *unit)
{
    char *key = xformat("%s(%s)", type_of(unit), subtype);
    const char *keys[] = {type_of(unit), key};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const size_t known = written->list.count;
        if (known < PERUN_UNITS_MAX && names_intern(written, keys[i]) == known)
            json_text(json, keys[i], unit);
    }
    free(key);
}

static void write_header(struct writer *writer, const struct profile_header *header)
{
    struct json *json = &writer->json;
    struct names units = {0};
    const char *type = writer->tree ? type_of(writer->tree->unit) : NULL;
    if (header->commit && !text_equal(header->commit, PROFILE_WORK))
        json_text(json, "origin", header->commit);
    json_open_object(json, "collector_info");
    json_text(json, "name", header->collector);
    json_open_object(json, "params");
    json_close_object(json);
    json_close_object(json);
    json_strings(json, "postprocessors", &(struct strlist){0});

    json_open_object(json, "header");
    json_open_object(json, "units");
    for (size_t i = 0; i < writer->uids.count; i++) {
        const struct series *series = writer->series[i];
        write_unit(json, &units, series->metric, series->unit);
        type = !type || text_equal(type, type_of(series->unit)) ? type_of(series->unit) : "mixed";
    }
    if (writer->tree)
        write_unit(json, &units, PERUN_PATH_SUBTYPE, writer->tree->unit);
    json_close_object(json);
    json_text(json, "type", type);
    json_text(json, "cmd", header->command ? header->command : header->job);
    json_text(json, "args", "");
    json_text(json, "workload", "");
    json_text(json, "job", header->job);
    if (writer->is_one_off)
        json_bool(json, "one_off", true);
    json_close_object(json);
    names_free(&units);
}

static void open_type(struct json *json, const char *uid, size_t number)
{
    char *key = xformat("%s#%zu", uid, number);
    json_open_object(json, key);
    free(key);
}

static void write_resources(struct writer *writer)
{
    struct json *json = &writer->json;
    const struct call_tree *tree = writer->tree;
    json_open_object(json, "resources");
    for (size_t i = 0; i < writer->uids.count; i++) {
        const struct series *series = writer->series[i];
        open_type(json, writer->uids.items[i], i);
        json_numbers(json, "amount", series->values, series->count);
        if (series->sizes)
            json_numbers(json, PERUN_SIZE_KEY, series->sizes, series->count);
        json_close_object(json);
    }
    for (uint32_t i = 0; tree && i < tree->count; i++) {
        open_type(json, call_tree_name(tree, i), writer->uids.count + i);
        json_numbers(json, "amount", &tree->nodes[i].self, 1);
        if (!tree->lacks_calls)
            json_numbers(json, "ncalls", &tree->nodes[i].calls, 1);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_fields(struct json *json, const char *uid, const char *subtype,
                         const char *metric, const char *unit)
{
    json_text(json, "uid", uid);
    json_text(json, "type", type_of(unit));
    json_text(json, "subtype", subtype);
    json_text(json, "time", "0.0");
    json_text(json, "metric", metric);
    json_text(json, "unit", unit);
}

static void write_path_types(struct writer *writer)
{
    struct json *json = &writer->json;
    const struct call_tree *tree = writer->tree;
    uint32_t *path = xcalloc(tree->count, sizeof(*path));
    for (uint32_t i = 0; i < tree->count && json->out->length <= JSON_FILE_BYTES_MAX; i++) {
        open_type(json, call_tree_name(tree, i), writer->uids.count + i);
        write_fields(json, call_tree_name(tree, i), PERUN_PATH_SUBTYPE, tree->metric, tree->unit);
        json_open_array(json, "trace");
        const size_t depth = call_tree_path(path, tree, i);
        for (size_t j = 0; j + 1 < depth; j++) {
            json_open_object(json, NULL);
            json_text(json, "func", call_tree_name(tree, path[j]));
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    free(path);
}

static void write_types(struct writer *writer)
{
    struct json *json = &writer->json;
    json_open_object(json, "resource_type_map");
    for (size_t i = 0; i < writer->uids.count; i++) {
        const struct series *series = writer->series[i];
        open_type(json, writer->uids.items[i], i);
        write_fields(json, writer->uids.items[i], series->metric, series->metric, series->unit);
        json_text(json, "series", series->name);
        if (series->traits.higher_is_better)
            json_bool(json, "higher_is_better", true);
        if (series->is_summary)
            json_bool(json, "summary", true);
        if (series->traits.is_detail)
            json_bool(json, "detail", true);
        json_close_object(json);
    }
    if (writer->tree)
        write_path_types(writer);
    json_close_object(json);
}

static void write_model(struct json *json, const struct model *model, const char *uid,
                        const char *method)
{
    static const char *const known[] = {"constant", "linear",      "logarithmic", "quadratic",
                                        "power",    "exponential", NULL};
    if (!text_is_one_of(model->name, known) || !isfinite(model->r2))
        return;
    json_open_object(json, NULL);
    json_text(json, "model", model->name);
    json_text(json, "uid", uid);
    json_text(json, "method", method);
    json_number(json, "r_square", model->r2);
    json_number(json, "x_start", model->from);
    json_number(json, "x_end", model->to);
    json_open_array(json, "coeffs");
    for (size_t i = 0; i < model->coefficient_count; i++) {
        json_open_object(json, NULL);
        json_text(json, "name", (const char[]){'b', (char)('0' + i), '\0'});
        json_number(json, "value", model->coefficients[i]);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_models(struct writer *writer)
{
    json_open_array(&writer->json, "models");
    for (size_t i = 0; i < writer->uids.count; i++) {
        const struct growth *growth = &writer->series[i]->growth;
        const char *method = growth_is_piecewise(growth) ? "interval" : "full";
        for (size_t j = 0; j < growth->model_count; j++)
            write_model(&writer->json, &growth->models[j], writer->uids.items[i], method);
    }
    json_close_array(&writer->json);
}

static int check_one_job(const struct profile_list *profiles)
{
    for (size_t i = 1; i < profiles->count; i++) {
        const struct profile_header *first = &profiles->items[0].header;
        const struct profile_header *other = &profiles->items[i].header;
        if (!text_equal(first->job, other->job))
            return error_set("a Perun profile holds one job; choose one with --job, such as '%s' "
                             "or '%s'",
                             first->job, other->job);
        if (!text_equal(first->machine, other->machine) ||
            !text_equal(first->commit, other->commit))
            return error_set("a Perun profile holds one commit on one machine, and '%s' has "
                             "several here; export them as json",
                             first->job);
    }
    return 0;
}

int perun_write(struct buffer *out, const struct profile_list *profiles)
{
    struct writer writer = {.json.out = out};
    if (check_one_job(profiles) < 0)
        return ERROR_FAILED;
    int result = 0;
    gather(&writer, profiles);
    if (!writer.uids.count && !writer.tree) {
        result = error_set("there are no samples to write as a Perun profile");
        goto done;
    }
    json_open_object(&writer.json, NULL);
    write_header(&writer, &profiles->items[0].header);
    write_resources(&writer);
    write_types(&writer);
    write_models(&writer);
    json_close_object(&writer.json);
    buffer_add_char(out, '\n');
    if (out->length > JSON_FILE_BYTES_MAX)
        result = error_set("this Perun profile would take more than the limit of %d MiB; export "
                           "it as json",
                           JSON_FILE_BYTES_MAX >> 20);
done:
    free((void *)writer.series);
    strlist_free(&writer.uids);
    return result;
}
