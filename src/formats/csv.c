/* CSV and TSV. The start of the file settles its shape; then every row must keep to it. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/csv_columns.h"
#include "formats/csv_long.h"
#include "formats/csv_number.h"
#include "formats/csv_row.h"
#include "formats/default_header.h"
#include "util/text.h"

enum { CSV_SERIES_MAX = 10000, NAME_LENGTH_MAX = 4096 };

struct omission {
    size_t count, first_line;
};

struct csv_reader {
    struct profile *profile;
    struct input *input;
    struct csv_sample sample;
    struct csv_columns columns;
    struct csv_row row;
    enum decimal_mark mark;
    char *unit_cell; /* the latest of the column of units, and what it says */
    struct heading unit;

    struct buffer name;  /* of the row, from its name columns */
    struct names names;  /* of all rows */
    uint16_t *series_of; /* by name and column: the series' index + 1, or 0 */
    size_t series_of_capacity;
    struct omission missing, nameless;
};

static void note_omission(struct omission *omission, const struct csv_row *row)
{
    if (omission->count++ == 0)
        omission->first_line = row->line;
}

static const char *cell_at(const struct csv_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* For a cell with a point or a comma, when no cell so far has shown which is the decimal mark. */
static int choose_mark(enum decimal_mark *out, struct csv_reader *reader, const char *cell,
                       const struct csv_column *column)
{
    const bool has_comma = strchr(cell, ',') != NULL;
    reader->mark = cell_decimal_mark(cell);
    if (reader->mark == DECIMAL_AUTO && !has_comma && reader->row.separator != ';')
        reader->mark = DECIMAL_POINT;
    *out = reader->mark;
    if (*out != DECIMAL_AUTO || cell_kind(cell) != CELL_NUMBER)
        return 0;
    /* Sizes are whole, so there it parts thousands. */
    *out = has_comma ? DECIMAL_POINT : DECIMAL_COMMA;
    if (column->role == COLUMN_SIZE)
        return 0;
    return row_error(reader,
                     "'%.40s' may have decimals or thousands; give --decimal %s for decimals, or "
                     "--decimal %s for thousands",
                     cell, has_comma ? "comma" : "point", has_comma ? "point" : "comma");
}

static int refuse_cell(const struct csv_reader *reader, const char *cell,
                       const struct csv_column *column)
{
    if (cell_kind(cell) == CELL_NUMBER)
        return row_error(reader,
                         "'%.40s' does not suit the decimal %s that the file is read with; write "
                         "all numbers one way, or give --decimal",
                         cell, decimal_mark_names[reader->mark]);
    return row_error(reader,
                     "'%.40s' under '%.40s' is not a number; correct it, start the line with # to "
                     "leave it out, or skip the column with --columns",
                     cell, column->title);
}

/* A cell without a value reads as NaN. */
static int read_number(double *out, struct csv_reader *reader, size_t at)
{
    const struct csv_column *column = &reader->columns.items[at];
    const struct unit_conversion *unit =
        column->takes_unit ? &reader->unit.conversion : &column->heading.conversion;
    const char *cell = cell_at(&reader->row, at);
    enum decimal_mark mark = reader->mark;
    struct cell_number number = {0};
    *out = NAN;
    if (mark == DECIMAL_AUTO && strpbrk(cell, ".,") && choose_mark(&mark, reader, cell, column) < 0)
        return ERROR_FAILED;
    if (!cell_read_number(&number, cell, mark))
        return cell_is_missing(cell) ? 0 : refuse_cell(reader, cell, column);
    if (number.unit.unit ? !text_equal(number.unit.unit, unit->unit)
                         : unit->unit && unit->factor == 0)
        return row_error(reader,
                         "'%.40s' lacks the kind of unit that the rest of '%.40s' has; write all "
                         "of them one way",
                         cell, column->title);
    const double factor = number.unit.unit ? number.unit.factor : unit->factor;
    *out = factor > 0 ? unit_convert(number.value, factor) : number.value;
    if (!isfinite(*out) || (column->role == COLUMN_SIZE && *out < 0))
        return row_error(reader, "'%.40s' is out of range for '%.40s'; correct it", cell,
                         column->title);
    return 0;
}

/* The rows of a table such as metric,value say what they measure. */
static bool row_names_gain(const struct csv_reader *reader)
{
    for (size_t i = 0; i < reader->columns.count; i++)
        if (strcasecmp(reader->columns.items[i].title, "metric") == 0)
            return heading_names_gain(cell_at(&reader->row, i));
    return false;
}

static struct series *add_series(struct csv_reader *reader, const struct csv_column *column)
{
    const char *label = buffer_text(&reader->name);
    char *name = *label && column->suffix ? xformat("%s/%s", label, column->suffix)
                 : *label                 ? xstrdup(label)
                          : xstrdup(column->suffix ? column->suffix : reader->profile->header.job);
    const struct heading *unit = column->takes_unit ? &reader->unit : &column->heading;
    struct series *series = profile_series(
        reader->profile, name,
        column->takes_unit ? csv_column_metric(column, unit) : column->metric, unit->unit);
    if (!series->count)
        series->traits.higher_is_better =
            !text_equal(unit->unit, "ns") &&
            (unit->is_gain || column->heading.is_gain || row_names_gain(reader));
    series->traits.is_detail = column->heading.is_deviation;
    free(name);
    return series;
}

static void add_sample(struct csv_reader *reader, size_t name, size_t at, const double *size,
                       double value)
{
    struct profile *profile = reader->profile;
    uint16_t *slot = &reader->series_of[name * reader->columns.count + at];
    if (!*slot || reader->columns.items[at].takes_unit) {
        const struct series *added = add_series(reader, &reader->columns.items[at]);
        *slot = (uint16_t)(added - profile->series + 1);
    }
    series_add_at(&profile->series[*slot - 1], size, value);
}

/* The number of the row's name, with room for its series. */
static size_t intern_name(struct csv_reader *reader)
{
    const size_t width = reader->columns.count;
    const size_t known = reader->names.list.count;
    if (known && !reader->name.data) /* no row has a name */
        return 0;
    const size_t name = names_intern(&reader->names, buffer_text(&reader->name));
    if (name == known) {
        reader->series_of = array_reserve(reader->series_of, &reader->series_of_capacity,
                                          (known + 1) * width, sizeof(*reader->series_of));
        memset(reader->series_of + known * width, 0, width * sizeof(*reader->series_of));
    }
    return name;
}

/* Names that look the same are the same. */
static void add_with_plain_spaces(struct buffer *out, const char *at)
{
    while (*at) {
        const size_t length = strcspn(at, "\t\n\xC2");
        buffer_add(out, at, length);
        at += length;
        if (*at == '\xC2' && at[1] != '\xA0') {
            buffer_add_char(out, *at++);
        } else if (*at) {
            buffer_add_char(out, ' ');
            at += *at == '\xC2' ? 2 : 1;
        }
    }
}

static int read_name(struct csv_reader *reader)
{
    struct buffer *name = &reader->name;
    bool has_name_column = false;
    if (name->length)
        buffer_resize(name, 0);
    for (size_t i = 0; i < reader->columns.count; i++) {
        const struct csv_column *column = &reader->columns.items[i];
        if (column->role != COLUMN_NAME && column->role != COLUMN_SETTING)
            continue;
        has_name_column = true;
        if (name->length && *cell_at(&reader->row, i))
            buffer_add_char(name, '/');
        if (column->role == COLUMN_SETTING && *cell_at(&reader->row, i))
            buffer_printf(name, "%s=", column->title);
        add_with_plain_spaces(name, cell_at(&reader->row, i));
    }
    if (has_name_column && !name->length)
        note_omission(&reader->nameless, &reader->row);
    return name->length > NAME_LENGTH_MAX ? row_error(reader,
                                                      "a name may have at most %d bytes; shorten "
                                                      "it, or skip its column with --columns",
                                                      NAME_LENGTH_MAX)
                                          : 0;
}

static void read_unit(struct csv_reader *reader)
{
    for (size_t i = 0; i < reader->columns.count; i++) {
        const char *cell = cell_at(&reader->row, i);
        if (reader->columns.items[i].role != COLUMN_UNIT || text_equal(cell, reader->unit_cell))
            continue;
        replace_string(&reader->unit_cell, cell);
        heading_free(&reader->unit);
        heading_read_unit(&reader->unit, cell);
    }
}

static int check_width(const struct csv_reader *reader)
{
    const struct csv_row *row = &reader->row;
    for (size_t i = 0; i < row->count; i++)
        if ((i >= reader->columns.count || reader->columns.items[i].role == COLUMN_EMPTY) &&
            *row->cells[i])
            return row_error(
                reader,
                "'%.40s' stands in column %zu, which the table does not have; put quotes around a "
                "cell that holds the separator, or name every column with --columns",
                row->cells[i], i + 1);
    return 0;
}

static int read_row(struct csv_reader *reader)
{
    const struct csv_columns *columns = &reader->columns;
    double size = 0;
    bool has_size = false;
    if (check_width(reader) < 0 || read_name(reader) < 0)
        return ERROR_FAILED;
    read_unit(reader);
    for (size_t i = 0; i < columns->count && !has_size; i++) {
        has_size = columns->items[i].role == COLUMN_SIZE;
        if (has_size && read_number(&size, reader, i) < 0)
            return ERROR_FAILED;
    }
    const size_t name = intern_name(reader);
    for (size_t i = 0; i < columns->count; i++) {
        double value = 0;
        if (columns->items[i].role != COLUMN_VALUE)
            continue;
        if (read_number(&value, reader, i) < 0)
            return ERROR_FAILED;
        if (isnan(value) || isnan(size))
            note_omission(&reader->missing, &reader->row);
        else
            add_sample(reader, name, i, has_size ? &size : NULL, value);
    }
    if (name >= CSV_SERIES_MAX || reader->profile->series_count > CSV_SERIES_MAX)
        return row_error(reader,
                         "a table may have at most %d series; if a column of text is no name, skip "
                         "it with --columns",
                         CSV_SERIES_MAX);
    return 0;
}

static bool repeats_row(const struct csv_row *row, const struct sample_row *earlier)
{
    bool is_same = row->count == earlier->cells.count && !earlier->numbers;
    for (size_t i = 0; is_same && i < row->count; i++)
        is_same = strcasecmp(row->cells[i], earlier->cells.items[i]) == 0;
    return is_same;
}

/* Files that were joined repeat their titles and headers. */
static bool is_data_row(const struct csv_reader *reader)
{
    enum { REPEATABLE_ROWS = 8 };
    const struct csv_row *row = &reader->row;
    const struct csv_sample *sample = &reader->sample;
    if (row->is_comment) /* "#1" may be a name */
        return reader->columns.items[0].role == COLUMN_NAME &&
               row->count == reader->columns.count && row->cells[0][1] &&
               !strchr(" #", row->cells[0][1]) &&
               cell_kind(row->cells[row->count - 1]) == CELL_NUMBER;
    for (size_t i = sample->first; i > 0 && i + REPEATABLE_ROWS > sample->first; i--)
        if (repeats_row(row, &sample->rows[i - 1]))
            return false;
    return true;
}

static void warn_of_omissions(const struct csv_reader *reader)
{
    const struct omission *missing = &reader->missing;
    const struct omission *nameless = &reader->nameless;
    if (missing->count)
        profile_warn(reader->profile,
                     "%s:%zu: skipped %zu missing value%s (empty, NA or not finite)%s",
                     reader->input->name, missing->first_line, missing->count,
                     text_plural(missing->count), missing->count > 1 ? ", the first here" : "");
    if (strcasecmp(buffer_text(&reader->name), "total") == 0 && reader->names.list.count > 1)
        profile_warn(
            reader->profile,
            "%s: the last row, '%s', is read as a series; if it sums the others, delete it",
            reader->input->name, reader->name.data);
    if (reader->sample.doubtful_line)
        profile_warn(reader->profile,
                     "%s:%zu: this looks like a header, but is not read as one; give each column a "
                     "heading of one word, or use --columns",
                     reader->input->name, reader->sample.doubtful_line);
    if (nameless->count)
        profile_warn(reader->profile,
                     "%s:%zu: %zu row%s without a name went into a separate series",
                     reader->input->name, nameless->first_line, nameless->count,
                     text_plural(nameless->count));
}

static int read_table(struct csv_reader *reader, const struct format_options *options)
{
    const struct csv_sample *sample = &reader->sample;
    const char *path = reader->input->name;
    reader->row.separator = sample->separator;
    int result = 0;
    if (sample->first == sample->count) {
        /* A fault in the first rows is the likelier cause. */
        while ((result = csv_row_read(&reader->row, reader->input)) > 0 &&
               reader->row.line < INPUT_PEEK_BYTES)
            ;
        if (result < 0)
            return result;
        return error_set("%s has no rows of numbers in its first %d KiB; expected "
                         "columns such as size,time_ms",
                         path, INPUT_PEEK_BYTES >> 10);
    }
    const size_t first_line = sample->rows[sample->first].line;
    result = csv_columns_assign(&reader->columns, reader->profile, sample, &options->columns);
    const size_t misfit = options->format || options->columns.count
                              ? 0
                              : csv_columns_find_misfit(&reader->columns, sample);
    if (misfit)
        return error_set("%s:%zu: this is no row of a table, and the file is in no other format "
                         "that perf knows; if it is a table, give it a header such as "
                         "name,size,time_ms, or use --format csv",
                         path, misfit);
    if (result < 0)
        return error_prefix("%s:%zu", path, sample->header ? sample->header->line : first_line);
    reader->mark = options->decimal ? options->decimal : reader->columns.mark;
    while ((result = csv_row_read(&reader->row, reader->input)) > 0)
        if (reader->row.line >= first_line && is_data_row(reader) && read_row(reader) < 0)
            return ERROR_FAILED;
    if (result < 0)
        return result;
    if (!reader->profile->series_count)
        return error_set("%s has no samples: every row lacks its size or its value", path);
    warn_of_omissions(reader);
    return 0;
}

static int read_csv(struct profile_list *out, struct input *input,
                    const struct format_options *options)
{
    if (!options->columns.count && csv_long_separator(input_peek(input)))
        return csv_long_read(out, input, options);
    struct csv_reader reader = {.profile = format_add_profile(out, input, options), .input = input};
    csv_sample_take(&reader.sample, input_peek(input), options->decimal);
    const int result = read_table(&reader, options);
    csv_sample_free(&reader.sample);
    csv_columns_free(&reader.columns);
    csv_row_free(&reader.row);
    buffer_free(&reader.name);
    names_free(&reader.names);
    free(reader.series_of);
    free(reader.unit_cell);
    heading_free(&reader.unit);
    return result;
}

/* It is the last resort, and the reader refuses what is no clear table. JSON and XML are none. */
static enum format_confidence detect_csv(const char *start)
{
    if (csv_long_separator(start))
        return FORMAT_CERTAIN;
    start += strspn(start, " \t\n");
    const bool is_array = *start == '[' && strchr("{[\"\n", start[1 + strspn(start + 1, " ")]);
    return *start == '{' || *start == '<' || is_array ? FORMAT_NO : FORMAT_POSSIBLE;
}

const struct format csv_format = {
    .name = "csv",
    .summary = "a table of values, with sizes and names: CSV or TSV",
    .detect = detect_csv,
    .read_list = read_csv,
    .write = csv_long_write,
    .ending = ".csv",
    .holds_commits = true,
};
