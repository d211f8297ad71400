#include "formats/benchmark_json.h"

#include <math.h>

#include "formats/units.h"
#include "util/number.h"

int benchmark_json_open(struct benchmark_json *out, struct profile *profile, struct input *input,
                        const char *list_key, const char *name_key)
{
    *out = (struct benchmark_json){.set = {.profile = profile, .file = input->name}};
    if (json_file_read(&out->file, input) < 0)
        return ERROR_FAILED;
    out->rows = json_member(out->file.root, list_key);
    if (!cJSON_IsArray(out->rows))
        return json_file_error(&out->file, out->rows, "expected a list named \"%s\"", list_key);
    for (const cJSON *row = json_first(out->rows); row; row = row->next) {
        const char *name = json_member_text(row, name_key);
        if (!name || !*name)
            return json_file_error(&out->file, row, "each item of \"%s\" needs a \"%s\", as text",
                                   list_key, name_key);
        if (benchmark_check_name(name) < 0)
            return error_prefix("%s:%zu", input->name, json_file_line(&out->file, row));
    }
    return 0;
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
