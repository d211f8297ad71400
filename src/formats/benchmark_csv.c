#include "formats/benchmark_csv.h"

#include <ctype.h>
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
    const char *headings;
    struct csv_row row;
    struct strlist keys;
    struct buffer text;
    size_t line_ends; /* in the text */
    bool has_rows;
};

/* "Real Time" is real_time. Quotes and blanks around it do not count. */
static void add_key(struct buffer *out, const char *start, const char *end)
{
    while (start < end && strchr("\" ", *start))
        start++;
    while (start < end && strchr("\" ", end[-1]))
        end--;
    for (; start < end; start++)
        buffer_add_char(out, (char)(strchr(" -", *start) ? '_' : tolower((unsigned char)*start)));
}

/* A bit for the place of the key among the headings, or 0. */
static unsigned find_heading(const char *headings, const char *key)
{
    for (unsigned bit = 1; *headings; bit <<= 1) {
        const size_t length = strcspn(headings, ",");
        if (strncmp(headings, key, length) == 0 && !key[length])
            return bit;
        headings += length + (headings[length] != '\0');
    }
    return 0;
}

static unsigned all_headings(const char *headings)
{
    unsigned bits = 1;
    for (; (headings = strchr(headings, ',')); headings++)
        bits = bits << 1 | 1;
    return bits;
}

char benchmark_csv_separator(const char *start, const char *headings)
{
    const unsigned wanted = all_headings(headings);
    struct buffer key = {0};
    unsigned found = 0;
    char separator = '\0';
    while (*start && found != wanted) {
        const char *end = start + strcspn(start, ",;\t|\n");
        buffer_resize(&key, 0);
        add_key(&key, start, end);
        const unsigned bit = find_heading(headings, buffer_text(&key));
        if (bit && !found)
            separator = *end;
        found |= bit;
        found = *end == '\n' && found != wanted ? 0 : found;
        start = end + (*end != '\0');
    }
    buffer_free(&key);
    return (char)(found == wanted ? separator : '\0');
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
    const bool is_remark = cell_kind(cell) == CELL_TEXT && strcasecmp(cell, "true") != 0 &&
                           strcasecmp(cell, "false") != 0 &&
                           !find_heading(converter->headings, key);
    if (holds_text(key) || is_remark)
        json_text(json, key, cell);
    else if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0)
        json_bool(json, key, strcasecmp(cell, "true") == 0);
    else if (cell_is_missing(cell))
        json_null(json, key);
    else if (mark == DECIMAL_AUTO && cell_kind(cell) == CELL_NUMBER &&
             !text_equal(key, "iterations"))
        return row_error(
            converter, "'%.40s' may have decimals or thousands; use the file as the tool wrote it",
            cell);
    else if (cell_read_number(&number, cell, mark) && !number.unit.unit)
        json_number(json, key, number.value);
    else if (find_heading(converter->headings, key))
        return row_error(converter, "'%.40s' under '%.40s' is not a number", cell, key);
    return 0;
}

/* A spreadsheet may have made 1,000 or 1000.0 of a number. The command still has it as it was. */
static void write_parameter(struct json *json, const char *key, const char *cell,
                            const char *command)
{
    const bool is_changed = !strstr(command, cell);
    struct cell_number best = {-1};
    for (enum decimal_mark mark = DECIMAL_POINT; is_changed && mark <= DECIMAL_COMMA; mark++) {
        struct cell_number number;
        if (cell_read_number(&number, cell, mark) && number.value > best.value &&
            strstr(command, number_exact(number.value).text))
            best = number;
    }
    json_text(json, key, best.value < 0 ? cell : number_exact(best.value).text);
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
    const char *command = "";
    for (size_t i = 0; i < row->count; i++)
        command = text_equal(keys->items[i], "command") ? row->cells[i] : command;
    json_open_object(&json, "parameters");
    for (size_t i = 0; i < row->count; i++)
        if (*row->cells[i] && text_after(keys->items[i], PARAMETER_PREFIX))
            write_parameter(&json, keys->items[i] + strlen(PARAMETER_PREFIX), row->cells[i],
                            command);
    json_close_object(&json);
    json_close_object(&json);
    return json.out->length > JSON_FILE_BYTES_MAX
               ? row_error(converter, "the table takes more than the limit of %d MiB; split it",
                           JSON_FILE_BYTES_MAX >> 20)
               : 0;
}

/* The tool's own columns may have been given capitals. The user's own names keep theirs. */
static char *key_of(const char *cell, const char *headings)
{
    struct buffer key = {0};
    add_key(&key, cell, cell + strlen(cell));
    const char *text = buffer_text(&key);
    char *result = NULL;
    if (text_after(text, PARAMETER_PREFIX))
        result = xformat(PARAMETER_PREFIX "%s", cell + strlen(PARAMETER_PREFIX));
    else if (find_heading(headings, text) || holds_text(text) || text_after(text, "error_") ||
             text_ends_with(text, "_per_second"))
        result = xstrdup(text);
    buffer_free(&key);
    return result ? result : xstrdup(cell);
}

/* Returns whether the row is a header, as the first is, and those of files that were joined. */
static bool read_header(struct converter *converter)
{
    struct strlist keys = {0};
    unsigned found = 0;
    for (size_t i = 0; i < converter->row.count; i++) {
        strlist_take(&keys, key_of(converter->row.cells[i], converter->headings));
        found |= find_heading(converter->headings, keys.items[i]);
    }
    const bool is_header = found == all_headings(converter->headings);
    strlist_free(is_header ? &converter->keys : &keys);
    if (is_header)
        converter->keys = keys;
    return is_header;
}

/* What the tool or the program printed around the rows has few cells, or no figure. */
static bool is_result(const struct csv_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (cell_kind(row->cells[i]) == CELL_NUMBER || strcasecmp(row->cells[i], "true") == 0)
            return !row->is_comment && row->count > 3;
    return false;
}

/* Each tool's time and its unit are within the first five columns, and empty cells may follow. */
static size_t count_leading_keys(const struct strlist *keys)
{
    return keys->count < 5 ? keys->count : 5;
}

static int read_row(struct converter *converter)
{
    const struct csv_row *row = &converter->row;
    if (!is_result(row) && read_header(converter))
        return 0;
    if (row->is_cut && row->count > 1 && row->count < count_leading_keys(&converter->keys))
        return row_error(converter, "the file ends inside a row; was it cut off?");
    return converter->keys.count && is_result(row) ? write_row(converter) : 0;
}

int benchmark_csv_convert(struct input *out, struct input *table, const char *headings,
                          const char *list_key)
{
    struct converter converter = {.input = table,
                                  .headings = headings,
                                  .row.separator =
                                      benchmark_csv_separator(input_peek(table), headings)};
    int result = 0;
    buffer_printf(&converter.text, "{\"%s\":[", list_key);
    while (result >= 0 && (result = csv_row_read(&converter.row, table)) > 0)
        result = read_row(&converter);
    buffer_add_text(&converter.text, "]}");
    input_open_text(out, table->name, converter.text.data);
    csv_row_free(&converter.row);
    strlist_free(&converter.keys);
    buffer_free(&converter.text);
    return result;
}
