/*
 * The lines of one basic block ran equally often, so their costs differ only by a factor. Each
 * line is therefore written as a factor and a shape, and zstd finds the shapes that repeat.
 */
#include "profile/line_encoding.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>

#include "profile/column.h"
#include "util/error.h"
#include "util/number.h"

/* Writes 0 and the name where it is first used, and its place from 1 after that. */
struct name_writer {
    const struct names *names;
    uint32_t *places;
    uint32_t count;
};

static void write_name(struct buffer *out, struct name_writer *writer, uint32_t name)
{
    bytes_add_varint(out, writer->places[name]);
    if (writer->places[name])
        return;
    bytes_add_string(out, writer->names->list.items[name]);
    writer->places[name] = ++writer->count;
}

static uint32_t read_name(struct names *names, struct byte_reader *columns)
{
    const size_t count = names->list.count;
    const uint64_t place = bytes_read_varint(columns);
    columns->failed |=
        place ? place > count : names_intern(names, bytes_read_string(columns)) != count;
    return (uint32_t)(place ? place - 1 : count);
}

/* What a shape would be at size `i` if it went on in a straight line. It may wrap around. */
static uint64_t extrapolate(const uint64_t *shape, const double *sizes, size_t i)
{
    if (i < 2)
        return i ? shape[0] : 0;
    const double stretch = (sizes[i] - sizes[i - 1]) / (sizes[i - 1] - sizes[i - 2]);
    return shape[i - 1] +
           (shape[i - 1] - shape[i - 2]) * (stretch < 1000 ? (uint64_t)round(stretch) : 0);
}

static void write_costs(struct buffer *out, const struct line_table *table, const size_t *order)
{
    struct buffer shapes = {0};
    uint64_t *shape = xcalloc(table->size_count, sizeof(*shape));
    for (size_t i = 0; i < table->count; i++) {
        uint64_t factor = 0;
        for (size_t j = 0; j < table->size_count; j++) {
            shape[j] = (uint64_t)fmin(line_table_costs(table, order[i])[j], LINE_COST_MAX);
            factor = number_common_divisor(shape[j], factor);
        }
        bytes_add_varint(out, factor);
        for (size_t j = 0; j < table->size_count; j++) {
            shape[j] /= factor ? factor : 1;
            bytes_add_signed(&shapes, (int64_t)(shape[j] - extrapolate(shape, table->sizes, j)));
        }
    }
    buffer_add(out, shapes.data, shapes.length);
    buffer_free(&shapes);
    free(shape);
}

static void read_costs(struct line_table *table, struct byte_reader *columns)
{
    uint64_t *factors = xcalloc(table->count, sizeof(*factors));
    uint64_t *shape = xcalloc(table->size_count, sizeof(*shape));
    for (size_t i = 0; i < table->count; i++)
        factors[i] = bytes_read_varint(columns);
    for (size_t i = 0; i < table->count && !columns->failed; i++) {
        for (size_t j = 0; j < table->size_count; j++) {
            shape[j] = (uint64_t)bytes_read_signed(columns) + extrapolate(shape, table->sizes, j);
            uint64_t cost = 0;
            columns->failed |=
                __builtin_mul_overflow(shape[j], factors[i], &cost) || (double)cost > LINE_COST_MAX;
            line_table_costs(table, i)[j] = (double)cost;
        }
    }
    free(shape);
    free(factors);
}

static bool is_same_function(const struct costed_line *left, const struct costed_line *right)
{
    return left->file == right->file && left->function == right->function;
}

/* A run is the lines of one function in one file. */
static void write_places(struct buffer *out, const struct line_table *table, const size_t *order)
{
    struct name_writer files = {&table->files, xcalloc(table->files.list.count, sizeof(uint32_t))};
    struct name_writer functions = {&table->functions,
                                    xcalloc(table->functions.list.count, sizeof(uint32_t))};
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[order[i]];
        if (i && is_same_function(line, &table->lines[order[i - 1]]))
            continue;
        size_t length = 1;
        while (i + length < table->count &&
               is_same_function(line, &table->lines[order[i + length]]))
            length++;
        write_name(out, &files, line->file);
        write_name(out, &functions, line->function);
        bytes_add_varint(out, length);
    }
    int64_t previous = 0;
    for (size_t i = 0; i < table->count; i++) {
        bytes_add_signed(out, table->lines[order[i]].number - previous);
        previous = table->lines[order[i]].number;
    }
    free(functions.places);
    free(files.places);
}

static void read_places(struct line_table *table, struct byte_reader *columns, size_t count)
{
    struct costed_line *lines = xcalloc(count, sizeof(*lines));
    for (size_t i = 0; i < count && !columns->failed;) {
        const uint32_t file = read_name(&table->files, columns);
        const uint32_t function = read_name(&table->functions, columns);
        uint64_t length = bytes_read_varint(columns);
        columns->failed |= !length || length > count - i;
        for (; length && !columns->failed; length--)
            lines[i++] = (struct costed_line){.file = file, .function = function};
    }
    uint64_t number = 0;
    for (size_t i = 0; i < count && !columns->failed; i++) {
        number += (uint64_t)bytes_read_signed(columns);
        lines[i].number = (uint32_t)number;
        columns->failed |= number > UINT32_MAX || line_table_add_numbered(table, lines[i]) != i;
    }
    free(lines);
}

void lines_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                  const struct profile *parent)
{
    const struct line_table *table = &profile->lines;
    if (!table->count || !profile->tree.count)
        return;
    json_open_object(json, "line_table");
    if (parent && parent->tree.count && line_table_equal(table, &parent->lines)) {
        json_bool(json, "inherited", true);
    } else {
        size_t *order = line_table_order(table);
        const size_t size_count = isnan(table->sizes[0]) ? 0 : table->size_count;
        bytes_add_varint(columns, size_count);
        column_write(columns, table->sizes, size_count);
        bytes_add_varint(columns, table->count);
        write_places(columns, table, order);
        write_costs(columns, table, order);
        free(order);
        if (table->calls.count) {
            json_bool(json, "call_sites", true);
            call_sites_write(columns, &table->calls);
        }
    }
    json_close_object(json);
}

static void read_sizes(struct line_table *table, struct byte_reader *columns)
{
    const size_t count = bytes_read_count(columns);
    table->sizes = column_read(columns, count);
    if (!table->sizes)
        return;
    table->size_count = count;
    columns->failed |= count > LINE_SIZES_MAX;
    for (size_t i = 0; i < count; i++)
        columns->failed |= i ? table->sizes[i] <= table->sizes[i - 1] : table->sizes[i] < 0;
    if (!count)
        line_table_add_size(table, NAN);
}

int lines_decode(struct profile *out, const cJSON *metadata, struct byte_reader *columns,
                 const struct profile *parent)
{
    const cJSON *object = metadata_member(metadata, "line_table");
    struct line_table *table = &out->lines;
    if (!object)
        return 0;
    if (!out->tree.count)
        return error_set("it has lines, but no call tree");
    if (cJSON_IsTrue(metadata_member(object, "inherited"))) {
        if (!parent || !parent->lines.count)
            return error_set("its parent lacks the lines");
        line_table_merge(table, &parent->lines);
        return 0;
    }
    read_sizes(table, columns);
    const size_t count = bytes_read_count(columns);
    /* Each cost takes a byte or more, so a damaged count cannot make us allocate much. */
    columns->failed |= !count || count * (table->size_count + 2) > columns->left;
    if (!columns->failed)
        read_places(table, columns, count);
    if (!columns->failed)
        read_costs(table, columns);
    if (!columns->failed && cJSON_IsTrue(metadata_member(object, "call_sites")))
        call_sites_read(&table->calls, columns);
    return columns->failed ? error_set("its lines are malformed") : 0;
}
