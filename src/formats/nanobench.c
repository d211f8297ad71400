/*
 * What nanobench's templates::json() and templates::csv() render. Its figures are for an iteration,
 * with times in seconds. Like nanobench, we divide them by the batch, except for fitting a growth.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/format.h"
#include "util/number.h"
#include "util/text.h"

static const struct benchmark_layout layout = {
    "results", "name", {"title,name,unit,batch,elapsed"}};

/* The processor's counters vary from run to run, so they are details. */
static const struct {
    const char *key, *column;
    struct benchmark_metric metric;
} counters[] = {
    {"median(instructions)", "instructions", {"instructions", "count", .is_detail = true}},
    {"median(cpucycles)", "cycles", {"cycles", "count", .is_detail = true}},
    {"median(branchinstructions)", "branches", {"branches", "count", .is_detail = true}},
    {"median(branchmisses)", "branch misses", {"branch-misses", "count", .is_detail = true}},
};

struct nanobench_reader {
    struct benchmark_json json;
    struct names names; /* of the rows without a size */
    size_t *uses;       /* of each of those */
    size_t count, capacity;
};

static enum format_confidence detect_nanobench(const char *start)
{
    return benchmark_layout_find_table(&layout, start) ||
                   (json_start_has_key(start, "results", 1) &&
                    json_start_has_key(start, "median(elapsed)", 3))
               ? FORMAT_CERTAIN
               : FORMAT_NO;
}

static const cJSON *figure_of(const cJSON *row, const char *key, const char *column)
{
    const cJSON *figure = json_member(row, key);
    return figure ? figure : json_member(row, column);
}

/* Runs of one name may be of different sizes, which the CSV never says. They are numbered. */
static void number_namesake(struct buffer *text, struct nanobench_reader *reader)
{
    const size_t name = names_intern(&reader->names, text->data);
    if (name == reader->count)
        (void)ARRAY_PUSH(reader->uses, reader->count, reader->capacity);
    if (++reader->uses[name] > 1)
        buffer_printf(text, " #%zu", reader->uses[name]);
}

static int add_benchmark(size_t *out, struct nanobench_reader *reader, const cJSON *row,
                         double size)
{
    struct benchmark_json *json = &reader->json;
    const char *title = json_member_text_or(row, "title", "benchmark");
    struct buffer text = {0};
    if (!text_equal(title, "benchmark")) /* which is the default */
        buffer_printf(&text, "%s/", title);
    buffer_add_text(&text, json_member_text(row, "name"));
    struct benchmark_name name = {.text = text.data};
    benchmark_name_split_words(&name);
    if (size > 0) {
        const struct benchmark_number named = name.numbers[benchmark_name_choose_size(&name)];
        name.numbers[0] = named.value == size ? named : (struct benchmark_number){size};
        name.number_count = 1;
    }
    if (!name.number_count)
        number_namesake(&text, reader);
    name.text = text.data;
    const int result = benchmark_check_name(text.data);
    *out = benchmark_set_add(&json->set, &name);
    buffer_free(&text);
    return result < 0 ? error_prefix("%s:%zu", json->file.name, json_file_line(&json->file, row))
                      : 0;
}

static int add_time(struct benchmark_json *json, size_t benchmark, enum value_kind kind,
                    const cJSON *value, double batch)
{
    double time = NAN;
    if (benchmark_json_time(&time, json, value, NS_PER_SECOND) < 0)
        return ERROR_FAILED;
    benchmark_set_add_value(&json->set, benchmark, &benchmark_wall, kind, time / batch);
    return 0;
}

static int read_row(struct nanobench_reader *reader, const cJSON *row)
{
    struct benchmark_json *json = &reader->json;
    const cJSON *median = figure_of(row, "median(elapsed)", "elapsed");
    const double size = json_member_number(row, "complexityN");
    const double batch =
        size > 0 || !json_member(row, "batch") ? 1 : json_member_number(row, "batch");
    size_t benchmark = 0;
    if (!median || !(batch > 0))
        return json_file_error(&json->file, row, "'%s' needs an elapsed time and a batch above 0",
                               json_member_text(row, "name"));
    if (cJSON_IsNull(median))
        benchmark_set_warn(&json->set, BENCHMARK_NOT_FINITE, json_member_text(row, "name"));
    if (add_benchmark(&benchmark, reader, row, size) < 0 ||
        add_time(json, benchmark, VALUE_MEDIAN, median, batch) < 0)
        return ERROR_FAILED;
    for (const cJSON *epoch = json_first(json_member(row, "measurements")); epoch;
         epoch = epoch->next)
        if (add_time(json, benchmark, VALUE_RUN, json_member(epoch, "elapsed"), batch) < 0)
            return ERROR_FAILED;
    /* Without access to the counters, nanobench writes zeros. */
    const bool has_counters =
        cJSON_GetNumberValue(figure_of(row, counters->key, counters->column)) > 0;
    for (size_t i = 0; has_counters && i < COUNT_OF(counters); i++)
        benchmark_set_add_value(
            &json->set, benchmark, &counters[i].metric, VALUE_MEDIAN,
            cJSON_GetNumberValue(figure_of(row, counters[i].key, counters[i].column)) / batch);
    return 0;
}

static int read_nanobench(struct profile *profile, struct input *input)
{
    struct nanobench_reader reader = {0};
    int result = benchmark_json_open(&reader.json, profile, input, &layout);
    for (const cJSON *row = json_first(reader.json.rows); row && !result; row = row->next)
        result = read_row(&reader, row);
    names_free(&reader.names);
    free(reader.uses);
    return benchmark_json_finish(&reader.json, result);
}

const struct format nanobench_format = {
    .name = "nanobench",
    .summary = "nanobench's JSON or CSV",
    .detect = detect_nanobench,
    .read = read_nanobench,
    .may_be_table = true,
};
