#include "formats/benchmark_json.h"

#include <math.h>

#include "formats/benchmark_csv.h"
#include "formats/units.h"
#include "util/number.h"

const char *benchmark_layout_find_table(const struct benchmark_layout *layout, const char *start)
{
    for (size_t i = 0; i < COUNT_OF(layout->headings); i++)
        if (layout->headings[i] && benchmark_csv_separator(start, layout->headings[i]))
            return layout->headings[i];
    return NULL;
}

int benchmark_json_check_rows(const struct json_file *file, const cJSON *rows,
                              const struct benchmark_layout *layout)
{
    if (!cJSON_IsArray(rows))
        return json_file_error(file, rows, "expected a list named \"%s\"", layout->list_key);
    for (const cJSON *row = json_first(rows); row; row = row->next) {
        const char *name = json_member_text(row, layout->name_key);
        if (!name || !*name)
            return json_file_error(file, row, "each item of \"%s\" needs a \"%s\", as text",
                                   layout->list_key, layout->name_key);
        if (benchmark_check_name(name) < 0)
            return error_prefix("%s:%zu", file->name, json_file_line(file, row));
    }
    return 0;
}

int benchmark_json_open(struct benchmark_json *out, struct profile *profile, struct input *input,
                        const struct benchmark_layout *layout)
{
    const char *headings = benchmark_layout_find_table(layout, input_peek(input));
    struct input converted = {.fd = -1};
    *out = (struct benchmark_json){.set = {.profile = profile, .file = input->name}};
    const bool is_read =
        (!headings || benchmark_csv_convert(&converted, input, headings, layout->list_key) == 0) &&
        json_file_read(&out->file, headings ? &converted : input) == 0;
    input_close(&converted);
    if (!is_read)
        return ERROR_FAILED;
    out->rows = json_member(out->file.root, layout->list_key);
    return benchmark_json_check_rows(&out->file, out->rows, layout);
}

int benchmark_json_finish(struct benchmark_json *json, int result)
{
    json_file_free(&json->file);
    return benchmark_set_finish(&json->set, result);
}

int benchmark_json_time(double *out, const struct benchmark_json *json, const cJSON *value,
                        double factor)
{
    *out = NAN;
    if (!value || cJSON_IsNull(value))
        return 0;
    if (!cJSON_IsNumber(value))
        return json_file_error(&json->file, value, "a time must be a number, without quotes");
    if (value->valuedouble < 0)
        return json_file_error(&json->file, value, "a time cannot be negative, but this is %s",
                               number_exact(value->valuedouble).text);
    const double time = unit_convert(value->valuedouble, factor);
    *out = isfinite(time) ? time : NAN;
    return 0;
}

int benchmark_json_add_summary(struct benchmark_json *json, size_t benchmark, const char *name,
                               const cJSON *figures)
{
    double median = NAN;
    double mean = NAN;
    if (benchmark_json_time(&median, json, json_member(figures, "median"), NS_PER_SECOND) < 0 ||
        benchmark_json_time(&mean, json, json_member(figures, "mean"), NS_PER_SECOND) < 0)
        return ERROR_FAILED;
    if (isnan(median) && isnan(mean))
        benchmark_set_warn(&json->set, "'%s' has no finite time, and is left out", name);
    benchmark_set_add_value(&json->set, benchmark, &benchmark_wall, VALUE_MEDIAN, median);
    benchmark_set_add_value(&json->set, benchmark, &benchmark_wall, VALUE_MEAN, mean);
    return 0;
}
