/* The Bencher Metric Format: {"BENCHMARK": {"MEASURE": {"value": 12.5}}}. It names no units. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/format.h"
#include "formats/units.h"
#include "util/text.h"

#define IGNORE_SUFFIX "-bencher-ignore"

/* Bencher's own measures. Of any other, the file does not say which way is better. */
static const struct {
    const char *slug;
    struct benchmark_metric metric;
    double factor;
} measures[] = {
    {"latency", {"wall", "ns"}, 1},
    {"throughput", {"rate", "ops/s", .higher_is_better = true}, 1},
    {"build-time", {"build-time", "ns"}, 1e9},
    {"file-size", {"bytes", "B"}, 1},
    {"instructions", {"instructions", "count"}, 1},
};

static enum format_confidence detect_bencher(const char *start)
{
    return json_start_opens(start, "{{{") && json_start_has_key(start, "value", 3) ? FORMAT_LIKELY
                                                                                   : FORMAT_NO;
}

/* A measure may also be given by its name, such as "File Size". */
static char *slug_of(const char *name)
{
    char *slug = xstrdup(name);
    for (char *at = slug; *at; at++)
        *at = (char)(*at == ' ' ? '-' : tolower((unsigned char)*at));
    return slug;
}

static int read_measure(struct benchmark_json *json, size_t benchmark, const cJSON *measure,
                        bool is_ignored)
{
    const cJSON *value = json_member(measure, "value");
    if (!*measure->string || !(cJSON_IsNumber(value) || cJSON_IsNull(value)))
        return json_file_error(&json->file, measure,
                               "the measure '%.80s' needs a number as its "
                               "\"value\"",
                               measure->string);
    char *slug = slug_of(measure->string);
    struct benchmark_metric metric = {slug, "", .is_detail = true};
    double factor = 1;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (text_equal(slug, measures[i].slug)) {
            metric = measures[i].metric;
            factor = measures[i].factor;
        }
    }
    if (metric.is_detail)
        benchmark_set_warn(&json->set, BENCHMARK_NO_DIRECTION, slug);
    metric.is_detail |= is_ignored;
    benchmark_set_add_value(&json->set, benchmark, &metric, VALUE_MEAN,
                            unit_convert(cJSON_GetNumberValue(value), factor));
    free(slug);
    return 0;
}

static int read_benchmark(struct benchmark_json *json, const cJSON *row)
{
    if (!row->string || !*row->string || !cJSON_IsObject(row))
        return json_file_error(&json->file, row,
                               "expected a benchmark's name, and an object of its measures");
    if (benchmark_check_name(row->string) < 0)
        return error_prefix("%s:%zu", json->file.name, json_file_line(&json->file, row));
    const bool is_ignored = text_ends_with(row->string, IGNORE_SUFFIX);
    char *name =
        xstrndup(row->string, strlen(row->string) - (is_ignored ? strlen(IGNORE_SUFFIX) : 0));
    const size_t benchmark = benchmark_set_add_words(&json->set, name);
    free(name);
    for (const cJSON *measure = json_first(row); measure; measure = measure->next)
        if (read_measure(json, benchmark, measure, is_ignored) < 0)
            return ERROR_FAILED;
    return 0;
}

static int read_bencher(struct profile *profile, struct input *input)
{
    struct benchmark_json json = {.set = {.profile = profile, .file = input->name}};
    int result = json_file_read(&json.file, input);
    for (const cJSON *row = json_first(json.file.root); row && !result; row = row->next)
        result = read_benchmark(&json, row);
    return benchmark_json_finish(&json, result);
}

const struct format bencher_format = {
    .name = "bencher",
    .summary = "the Bencher Metric Format",
    .detect = detect_bencher,
    .read = read_bencher,
};
