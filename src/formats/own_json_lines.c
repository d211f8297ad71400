#include "formats/own_json_lines.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"

void own_json_write_lines(struct json *json, const char *key, const struct line_table *table)
{
    size_t *order = line_table_order(table);
    json_open_object(json, key);
    if (isnan(table->sizes[0]))
        json_null(json, "sizes");
    else
        json_numbers(json, "sizes", table->sizes, table->size_count);
    json_open_array(json, "lines");
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[order[i]];
        json_open_object(json, NULL);
        json_text(json, "file", table->files.list.items[line->file]);
        json_int(json, "line", line->number);
        json_text(json, "function", table->functions.list.items[line->function]);
        json_numbers(json, "costs", line_table_costs(table, order[i]), table->size_count);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
    free(order);
}

static bool is_whole_up_to(const cJSON *value, double most)
{
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble <= most &&
           value->valuedouble == trunc(value->valuedouble);
}

static int read_sizes(struct line_table *table, const struct json_file *file, const cJSON *sizes)
{
    if (!sizes || cJSON_IsNull(sizes)) {
        line_table_add_size(table, NAN);
        return 0;
    }
    if (!cJSON_IsArray(sizes) || !sizes->child || cJSON_GetArraySize(sizes) > LINE_SIZES_MAX)
        return json_file_error(file, sizes, "the lines' 'sizes' must be null, or a list of 1 to %d",
                               LINE_SIZES_MAX);
    for (const cJSON *size = sizes->child; size; size = size->next) {
        const size_t count = table->size_count;
        if (!cJSON_IsNumber(size) || !isfinite(size->valuedouble) || size->valuedouble < 0 ||
            line_table_add_size(table, size->valuedouble) != count)
            return json_file_error(file, size,
                                   "the lines' 'sizes' must be rising numbers of 0 or more");
    }
    return 0;
}

static int read_line(struct line_table *table, const struct json_file *file, const cJSON *item)
{
    const char *path = json_member_text(item, "file");
    const char *function = json_member_text(item, "function");
    const cJSON *number = json_member(item, "line");
    const cJSON *costs = json_member(item, "costs");
    if (!path || !function || !is_whole_up_to(number, UINT32_MAX))
        return json_file_error(file, item,
                               "each of 'lines' needs the texts 'file' and 'function', and a whole "
                               "number as its 'line'");
    if (!cJSON_IsArray(costs) || (size_t)cJSON_GetArraySize(costs) != table->size_count)
        return json_file_error(file, item, "%s:%.0f needs a list of 'costs', one for each size",
                               path, number->valuedouble);
    const size_t place = line_table_add(table, path, (uint32_t)number->valuedouble, function);
    double *sum = line_table_costs(table, place);
    for (const cJSON *cost = costs->child; cost; cost = cost->next) {
        if (!is_whole_up_to(cost, LINE_COST_MAX - *sum))
            return json_file_error(file, cost,
                                   "a cost of %s:%.0f is not a whole number from 0 to 2^63", path,
                                   number->valuedouble);
        *sum++ += cost->valuedouble;
    }
    return 0;
}

int own_json_read_lines(struct profile *profile, const struct json_file *file, const cJSON *object)
{
    const cJSON *lines = json_member(object, "lines");
    if (!profile->tree.count)
        return json_file_error(file, object,
                               "a 'line_table' needs a 'call_tree', for its metric and unit");
    if (!cJSON_IsArray(lines))
        return json_file_error(file, object, "the 'line_table' has no list of 'lines'");
    if (read_sizes(&profile->lines, file, json_member(object, "sizes")) < 0)
        return ERROR_FAILED;
    for (const cJSON *item = lines->child; item; item = item->next)
        if (read_line(&profile->lines, file, item) < 0)
            return ERROR_FAILED;
    return 0;
}
