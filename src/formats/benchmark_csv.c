#include "formats/benchmark_csv.h"

#include <stdlib.h>
#include <strings.h>

#include "formats/csv_number.h"
#include "formats/csv_row.h"
#include "formats/json_file.h"
#include "util/json.h"
#include "util/number.h"
#include "util/text.h"

#define PARAMETER_PREFIX "parameter_"

struct converter {
    struct input *input;
    struct csv_row row;
    struct strlist keys;
    struct buffer text;
    size_t line_ends; /* in the text */
    bool has_rows;
};

static char match_headings(const char *line, const char *headings)
{
    char separator = '\0';
    for (; *headings; headings++, line++) {
        line += strspn(line, "\" ");
        if (*headings == ',' && *line && strchr(",;\t|", *line))
            separator = *line;
        else if (strncasecmp(headings, line, 1) != 0)
            return '\0';
    }
    return strchr("\",;\t| \n", *line) ? separator : '\0';
}

char benchmark_csv_separator(const char *start, const char *headings)
{
    char separator = '\0';
    for (const char *line = start; line && !separator; line = strchr(line, '\n')) {
        line += *line == '\n';
        separator = match_headings(line, headings);
    }
    return separator;
}

static bool holds_text(const char *key)
{
    static const char *const keys[] = {"name", "command", "title", "label", "error_message", NULL};
    return text_is_one_of(key, keys) || text_ends_with(key, "unit");
}

/* The tools write points and part no thousands, so a comma is a spreadsheet's decimal mark. */
static int write_cell(struct json *json, const struct converter *converter, const char *key,
                      const char *cell)
{
    struct cell_number number;
    const enum decimal_mark mark = strchr(cell, ',') ? cell_decimal_mark(cell) : DECIMAL_POINT;
    if (holds_text(key))
        json_text(json, key, cell);
    else if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0)
        json_bool(json, key, strcasecmp(cell, "true") == 0);
    else if (cell_is_missing(cell))
        json_null(json, key);
    else if (mark == DECIMAL_AUTO && cell_kind(cell) == CELL_NUMBER)
        return row_error(converter,
                         "'%.40s' may have decimals or thousands; use the file as the "
                         "tool wrote it",
                         cell);
    else if (cell_read_number(&number, cell, mark) && !number.unit.unit)
        json_number(json, key, number.value);
    else
        return row_error(converter, "'%.40s' under '%.40s' is not a number", cell, key);
    return 0;
}

static int write_row(struct converter *converter)
{
    const struct csv_row *row = &converter->row;
    const struct strlist *keys = &converter->keys;
    struct json json = {.out = &converter->text, .needs_comma = converter->has_rows};
    if (row->count > keys->count)
        return row_error(converter, "this row has %zu cells, and the header %zu", row->count,
                         keys->count);
    buffer_add_repeated(json.out, '\n', row->line - 1 - converter->line_ends);
    converter->line_ends = row->line - 1;
    converter->has_rows = true;
    json_open_object(&json, NULL);
    for (size_t i = 0; i < row->count; i++)
        if (*row->cells[i] && !text_after(keys->items[i], PARAMETER_PREFIX) &&
            write_cell(&json, converter, keys->items[i], row->cells[i]) < 0)
            return ERROR_FAILED;
    json_open_object(&json, "parameters");
    for (size_t i = 0; i < row->count; i++)
        if (*row->cells[i] && text_after(keys->items[i], PARAMETER_PREFIX))
            json_text(&json, keys->items[i] + strlen(PARAMETER_PREFIX), row->cells[i]);
    json_close_object(&json);
    json_close_object(&json);
    return json.out->length > JSON_FILE_BYTES_MAX
               ? row_error(converter, "the table takes more than the limit of %d MiB; split it",
                           JSON_FILE_BYTES_MAX >> 20)
               : 0;
}

/* The tool's own columns may have been given capitals; the user's counters keep theirs. */
static void read_header(struct converter *converter, const char *headings)
{
    strlist_free(&converter->keys);
    strlist_split(&converter->keys, headings, strlen(headings), ',');
    for (size_t i = converter->keys.count; i < converter->row.count; i++)
        strlist_add(&converter->keys, converter->row.cells[i]);
}

/* What the tool or the program printed around the rows has no second cell with a figure. */
static bool is_result(const struct csv_row *row)
{
    for (size_t i = 1; i < row->count; i++)
        if (cell_kind(row->cells[i]) == CELL_NUMBER || strcasecmp(row->cells[i], "true") == 0)
            return !row->is_comment && row->count > 3;
    return false;
}

/* Each tool's time and its unit are within the first five columns, and empty cells may follow. */
static size_t count_leading_keys(const struct strlist *keys)
{
    return keys->count < 5 ? keys->count : 5;
}

static int read_row(struct converter *converter, const char *headings)
{
    const struct csv_row *row = &converter->row;
    const size_t first_length = strcspn(headings, ",");
    if (row->count > 3 && !is_result(row) &&
        strncasecmp(row->cells[0], headings, first_length) == 0 && !row->cells[0][first_length])
        read_header(converter, headings);
    else if (row->is_cut && row->count > 1 && row->count < count_leading_keys(&converter->keys))
        return row_error(converter, "the file ends inside a row; was it cut off?");
    else if (converter->keys.count && is_result(row))
        return write_row(converter);
    return 0;
}

int benchmark_csv_convert(struct input *out, struct input *table, const char *headings,
                          const char *list_key)
{
    struct converter converter = {
        .input = table, .row.separator = benchmark_csv_separator(input_peek(table), headings)};
    int result = 0;
    buffer_printf(&converter.text, "{\"%s\":[", list_key);
    while (result >= 0 && (result = csv_row_read(&converter.row, table)) > 0)
        result = read_row(&converter, headings);
    buffer_add_text(&converter.text, "]}");
    input_open_text(out, table->name, converter.text.data);
    csv_row_free(&converter.row);
    strlist_free(&converter.keys);
    buffer_free(&converter.text);
    return result;
}
