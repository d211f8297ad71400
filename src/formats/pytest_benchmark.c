/* pytest-benchmark's JSON: a row for each test, with figures in seconds and at times each round. */
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/format.h"
#include "util/number.h"
#include "util/text.h"

static enum format_confidence detect_pytest_benchmark(const char *start)
{
    /* With the keys in another order, the rounds of the first test may fill all of `start`. */
    return json_start_has_key(start, "machine_info", 1) ||
                   (json_start_has_key(start, "benchmarks", 1) &&
                    json_start_has_key(start, "stats", 3))
               ? FORMAT_CERTAIN
               : FORMAT_NO;
}

/* The first numeric parameter with this value that is not yet `taken`, which has a bit for each. */
static const cJSON *take_parameter(uint64_t *taken, const cJSON *parameters, double value)
{
    uint64_t bit = 1;
    for (const cJSON *item = json_first(parameters); item && bit; item = item->next, bit <<= 1) {
        if (!(*taken & bit) && cJSON_IsNumber(item) && item->valuedouble == value) {
            *taken |= bit;
            return item;
        }
    }
    return NULL;
}

static enum size_hint hint_of(const cJSON *parameter)
{
    return benchmark_size_hint(parameter->string, strlen(parameter->string));
}

static struct text_span with_separator(struct text_span part, struct text_span id)
{
    if (part.start > id.start)
        return (struct text_span){part.start - 1, part.end};
    return (struct text_span){part.start - (part.end == id.end), part.end + 1};
}

/* A test's id, between brackets, is its parameters joined by dashes, unless the user gave one. */
void pytest_split_id(struct benchmark_name *name, const cJSON *parameters)
{
    const char *text = name->text;
    const char *bracket = strchr(text, '[');
    if (!bracket || !text_ends_with(text, "]"))
        return;
    const struct text_span id = {(size_t)(bracket + 1 - text), strlen(text) - 1};
    uint64_t taken = 0;
    for (size_t at = id.start; at < id.end;) {
        const struct text_span part = {at, at + strcspn(text + at, "-]")};
        struct benchmark_number number;
        at = part.end + 1;
        if (!benchmark_name_read_part(&number, text, part))
            continue;
        const cJSON *parameter = take_parameter(&taken, parameters, number.value);
        /* Such a number is a piece of -5, 1e-05 or 2024-01-31. */
        if (parameters && !parameter && number.digits.start == part.start)
            continue;
        number.hint = parameter ? hint_of(parameter) : number.hint;
        number.part = with_separator(part, id);
        benchmark_name_add_number(name, number);
    }
    const cJSON *only = json_first(parameters);
    if (only && !only->next && !taken && cJSON_IsNumber(only) && only->valuedouble >= 0 &&
        isfinite(only->valuedouble) && hint_of(only) == SIZE_HINT_LIKELY) {
        name->numbers[0] = (struct benchmark_number){only->valuedouble, SIZE_HINT_LIKELY, id,
                                                     with_separator(id, id)};
        name->number_count = 1;
    }
}

static size_t add_benchmark(struct benchmark_set *set, const cJSON *row)
{
    const char *full = json_member_text(row, "fullname");
    const cJSON *parameters = json_member(row, "params");
    struct benchmark_name name = {.text = json_member_text(row, "name")};
    char *place = full && text_ends_with(full, name.text)
                      ? xstrndup(full, strlen(full) - strlen(name.text))
                      : xformat("%s ", full ? full : "");
    name.long_prefix = full ? place : NULL;
    name.is_long = full != NULL;
    pytest_split_id(&name, cJSON_IsObject(parameters) ? parameters : NULL);
    const size_t benchmark = benchmark_set_add(set, &name);
    free(place);
    return benchmark;
}

/* A part of the rounds would give another median than the whole. */
static bool has_every_round(const cJSON *stats, const cJSON *data)
{
    const double rounds = json_member_number(stats, "rounds");
    return isnan(rounds) || cJSON_GetArraySize(data) >= rounds;
}

static int add_rounds(struct benchmark_json *json, size_t benchmark, const char *name,
                      const cJSON *data)
{
    struct series *series = benchmark_set_values(&json->set, benchmark, &benchmark_wall, VALUE_RUN);
    for (const cJSON *item = json_first(data); item; item = item->next) {
        double time = NAN;
        if (benchmark_json_time(&time, json, item, NS_PER_SECOND) < 0)
            return ERROR_FAILED;
        if (isnan(time))
            benchmark_set_warn(&json->set, BENCHMARK_NOT_FINITE, name);
        else
            series_add(series, time);
    }
    return 0;
}

static int read_row(struct benchmark_json *json, const cJSON *row)
{
    const char *name = json_member_text(row, "name");
    const cJSON *stats = json_member(row, "stats");
    const cJSON *data = json_member(stats, "data");
    if (cJSON_IsTrue(json_member(row, "has_error"))) {
        benchmark_set_fail(&json->set, name, NULL);
        return 0;
    }
    if (!cJSON_IsObject(stats))
        return json_file_error(&json->file, row, "'%s' needs \"stats\", as an object", name);
    if (data && !cJSON_IsNull(data) && !cJSON_IsArray(data))
        return json_file_error(&json->file, data, "\"data\" must be a list of seconds");
    const size_t benchmark = add_benchmark(&json->set, row);
    if (json_first(data) && has_every_round(stats, data))
        return add_rounds(json, benchmark, name, data);
    if (json_first(data))
        benchmark_set_warn(&json->set, "'%s' lists only some of its rounds, so its summary is used",
                           name);
    return benchmark_json_add_summary(json, benchmark, name, stats);
}

static int read_pytest_benchmark(struct profile *profile, struct input *input)
{
    struct benchmark_json json;
    int result = benchmark_json_open(&json, profile, input,
                                     &(const struct benchmark_layout){"benchmarks", "name"});
    for (const cJSON *row = json_first(json.rows); row && !result; row = row->next)
        result = read_row(&json, row);
    return benchmark_json_finish(&json, result);
}

const struct format pytest_benchmark_format = {
    .name = "pytest-benchmark",
    .summary = "pytest-benchmark's JSON",
    .detect = detect_pytest_benchmark,
    .read = read_pytest_benchmark,
};
