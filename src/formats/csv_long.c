#include "formats/csv_long.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/csv_heading.h"
#include "formats/csv_number.h"
#include "formats/csv_row.h"
#include "formats/default_header.h"
#include "util/number.h"
#include "util/text.h"

/* A spreadsheet may compute a cell that starts with one of these, unless a ' stands before it. */
#define GUARDED_STARTS "=+-@ \t\r\n'"
#define ONE_OFF_FLAG "one_off"

enum { TITLE_ROWS_MAX = 20 };
enum field { COMMIT, JOB, COLLECTOR, MACHINE, NAME, METRIC, UNIT, FLAGS, SIZE, VALUE, FIELDS };

static const char *const headings[FIELDS] = {"commit", "job",  "collector", "machine", "name",
                                             "metric", "unit", "flags",     "size",    "value"};

static const struct {
    const char *word;
    size_t offset;
} flags[] = {
    {"higher_is_better", offsetof(struct series, traits.higher_is_better)},
    {"summary", offsetof(struct series, is_summary)},
    {"detail", offsetof(struct series, traits.is_detail)},
};

static bool needs_guard(const char *text)
{
    return *text && strchr(GUARDED_STARTS, *text);
}

static void add_cell(struct buffer *out, const char *text)
{
    text = text ? text : "";
    const bool is_quoted = needs_guard(text) || strpbrk(text, ",;\"\t\r\n");
    buffer_add_text(out, !is_quoted ? "" : needs_guard(text) ? "\"'" : "\"");
    for (; *text; text++)
        buffer_add_repeated(out, *text, *text == '"' ? 2 : 1);
    buffer_add_text(out, is_quoted ? "\"," : ",");
}

static void write_series(struct buffer *out, const struct profile_header *header,
                         const struct series *series)
{
    const char *const cells[] = {header->commit, header->job,    header->collector, header->machine,
                                 series->name,   series->metric, series->unit};
    struct buffer start = {0};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        add_cell(&start, cells[i]);
    const size_t length = start.length;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (*(const bool *)((const char *)series + flags[i].offset))
            buffer_printf(&start, "%s%s", start.length > length ? " " : "", flags[i].word);
    if (header->is_one_off)
        buffer_printf(&start, "%s" ONE_OFF_FLAG, start.length > length ? " " : "");
    for (size_t i = 0; i < series->count; i++)
        buffer_printf(out, "%s,%s,%s\n", start.data,
                      series->sizes ? number_exact(series->sizes[i]).text : "",
                      number_exact(series->values[i]).text);
    buffer_free(&start);
}

static void write_functions(struct buffer *out, const struct profile *profile)
{
    const struct call_tree *tree = &profile->tree;
    struct function_figures *figures = call_tree_functions_by(tree, ORDER_TOTAL);
    for (size_t i = 0; i < tree->functions.list.count; i++) {
        char *name = tree->functions.list.items[figures[i].function];
        const struct series rows[] = {
            {name, (char[]){"total"}, tree->unit, .values = &figures[i].total, .count = 1},
            {name, (char[]){"self"}, tree->unit, .values = &figures[i].self, .count = 1},
            {name, (char[]){"calls"}, (char[]){"count"}, .values = &figures[i].calls,
             .count = !tree->lacks_calls},
        };
        for (size_t j = 0; j < COUNT_OF(rows); j++)
            write_series(out, &profile->header, &rows[j]);
    }
    free(figures);
}

int csv_long_write(struct buffer *out, const struct profile_list *profiles)
{
    for (size_t i = 0; i < FIELDS; i++)
        buffer_printf(out, "%s%c", headings[i], i + 1 < FIELDS ? ',' : '\n');
    const size_t header_end = out->length;
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        for (size_t j = 0; j < profile->series_count; j++)
            write_series(out, &profile->header, &profile->series[j]);
        if (!profile->series_count && profile->tree.count)
            write_functions(out, profile);
    }
    return out->length > header_end
               ? 0
               : error_set("there are no samples to write; --format json also holds failures");
}

/* A column beyond the fields, which may tell rows apart. */
struct extra {
    size_t column;
    char *title;
    struct heading heading;
    bool is_settled;
};

struct long_reader {
    struct input *input;
    const struct format_options *options;
    struct csv_row row;
    size_t columns[FIELDS]; /* SIZE_MAX for a field that the table lacks */
    size_t width;
    struct extra *extras;
    size_t extra_count, extra_capacity;
    double size_factor;
    struct buffer name;
    enum decimal_mark mark;
    struct profile_list profiles;
    struct names keys; /* one for each profile */
    struct buffer key;
    size_t missing, first_missing_line;
};

static bool is_header(size_t columns[FIELDS], const struct csv_row *row)
{
    for (size_t field = 0; field < FIELDS; field++) {
        columns[field] = SIZE_MAX;
        for (size_t i = row->count; i-- > 0;)
            if (strcasecmp(row->cells[i], headings[field]) == 0)
                columns[field] = i;
    }
    return columns[NAME] != SIZE_MAX && columns[METRIC] != SIZE_MAX && columns[UNIT] != SIZE_MAX &&
           columns[VALUE] != SIZE_MAX;
}

static bool find_header(size_t columns[FIELDS], struct csv_row *row, struct input *input)
{
    for (size_t i = 0; i <= TITLE_ROWS_MAX && csv_row_read(row, input) > 0; i++)
        if (is_header(columns, row))
            return true;
    return false;
}

char csv_long_separator(const char *start)
{
    for (const char *separator = ",;\t|"; *separator && strcasestr(start, "metric"); separator++) {
        size_t columns[FIELDS];
        struct csv_row row = {.separator = *separator};
        struct input input;
        input_open_text(&input, "", start);
        const bool is_found = find_header(columns, &row, &input);
        input_close(&input);
        csv_row_free(&row);
        if (is_found)
            return *separator;
    }
    return '\0';
}

static const char *cell_of(const struct long_reader *reader, enum field field)
{
    const size_t column = reader->columns[field];
    const char *cell = column < reader->row.count ? reader->row.cells[column] : "";
    return *cell == '\'' && needs_guard(cell + 1) ? cell + 1 : cell;
}

/* A missing one is NaN. */
static int read_number(double *out, struct long_reader *reader, enum field field)
{
    const char *cell = cell_of(reader, field);
    struct cell_number number = {0};
    *out = NAN;
    if (cell_is_missing(cell))
        return 0;
    if (reader->mark == DECIMAL_AUTO)
        reader->mark = cell_decimal_mark(cell);
    const bool is_in_doubt =
        strchr(cell, ',') || (strchr(cell, '.') && reader->row.separator == ';');
    if (reader->mark == DECIMAL_AUTO && is_in_doubt && cell_kind(cell) == CELL_NUMBER)
        return row_error(reader,
                         "'%.40s' may have decimals or thousands; give --decimal point or "
                         "--decimal comma",
                         cell);
    if (reader->mark != DECIMAL_COMMA && number_parse_real(out, cell))
        return 0;
    if (!cell_read_number(&number, cell, reader->mark ? reader->mark : DECIMAL_POINT) ||
        number.unit.unit)
        return row_error(reader,
                         "'%.40s' under '%s' is not a plain number; correct it, or give "
                         "--decimal",
                         cell, headings[field]);
    *out = number.value;
    return 0;
}

static struct profile *find_profile(struct long_reader *reader)
{
    buffer_resize(&reader->key, 0);
    for (enum field field = COMMIT; field <= MACHINE; field++)
        add_cell(&reader->key, cell_of(reader, field));
    const size_t number = names_intern(&reader->keys, reader->key.data);
    if (number == reader->profiles.count) {
        struct profile_header *header =
            &format_add_profile(&reader->profiles, reader->input, reader->options)->header;
        char **const texts[] = {&header->commit, &header->job, &header->collector,
                                &header->machine};
        for (enum field field = COMMIT; field <= MACHINE; field++)
            if (*cell_of(reader, field))
                replace_string(texts[field], cell_of(reader, field));
    }
    return &reader->profiles.items[number];
}

static void note_extras(struct long_reader *reader)
{
    for (size_t i = 0; i < reader->width; i++) {
        bool is_field = false;
        for (size_t field = 0; field < FIELDS; field++)
            is_field |= reader->columns[field] == i;
        if (is_field)
            continue;
        struct extra *extra =
            ARRAY_PUSH(reader->extras, reader->extra_count, reader->extra_capacity);
        extra->column = i;
        extra->title = xformat("%.80s", reader->row.cells[i]);
        heading_read(&extra->heading, extra->title, false);
    }
}

static const char *extra_cell(const struct long_reader *reader, const struct extra *extra)
{
    return extra->column < reader->row.count ? reader->row.cells[extra->column] : "";
}

static bool is_setting(const struct extra *extra)
{
    /* A count is mostly that of the samples. */
    return extra->heading.is_setting || extra->heading.kind == HEADING_SIZE ||
           (extra->heading.kind == HEADING_MAYBE_SIZE && strcasecmp(extra->title, "count") != 0);
}

/* Its first cell shows whether an extra is the size, a part of the name, or of no use. */
static void settle_extras(struct long_reader *reader)
{
    for (size_t i = 0; i < reader->extra_count; i++) {
        struct extra *extra = &reader->extras[i];
        struct heading *heading = &extra->heading;
        const char *cell = extra_cell(reader, extra);
        if (extra->is_settled || cell_is_missing(cell))
            continue;
        extra->is_settled = true;
        const bool is_number = cell_kind(cell) == CELL_NUMBER ||
                               (heading->kind == HEADING_VALUE && isdigit((unsigned char)*cell));
        if (!*extra->title || heading->kind == HEADING_SKIP || cell_is_date(cell)) {
            heading->kind = HEADING_SKIP;
        } else if (heading->kind == HEADING_SIZE && is_number &&
                   reader->columns[SIZE] == SIZE_MAX) {
            reader->columns[SIZE] = extra->column;
            reader->size_factor = heading->unit ? heading->conversion.factor : 1;
            heading->kind = HEADING_SKIP;
        } else if (heading->is_statistic ||
                   (is_number && heading->kind != HEADING_NAME && !is_setting(extra))) {
            profile_warn(find_profile(reader),
                         "%s: the column '%s' is ignored; if it tells rows apart, call it "
                         "size, or put it into the name",
                         reader->input->name, extra->title);
            heading->kind = HEADING_SKIP;
        }
    }
}

static const char *full_name(struct long_reader *reader)
{
    buffer_resize(&reader->name, 0);
    buffer_add_text(&reader->name, cell_of(reader, NAME));
    for (size_t i = 0; i < reader->extra_count; i++) {
        const struct extra *extra = &reader->extras[i];
        const char *cell = extra_cell(reader, extra);
        if (extra->heading.kind != HEADING_SKIP && !cell_is_missing(cell))
            buffer_printf(&reader->name, "/%s%s%s", is_setting(extra) ? extra->title : "",
                          is_setting(extra) ? "=" : "", cell);
    }
    return reader->name.data;
}

/* Until now each alias holds the cell under `name`. That is the name, if it tells all apart. */
static void shorten_names(struct profile *profile)
{
    struct profile shortened = {0};
    for (const struct series *at = profile->series; at < profile->series + profile->series_count;
         at++)
        profile_series(&shortened, at->alias, at->metric, at->unit);
    for (struct series *at = profile->series; at < profile->series + profile->series_count; at++) {
        if (shortened.series_count == profile->series_count)
            replace_string(&at->name, at->alias);
        replace_string(&at->alias, NULL);
    }
    profile_free(&shortened);
    profile_reindex(profile);
}

static void start_series(struct series *series, const struct long_reader *reader)
{
    series->alias = xstrdup(cell_of(reader, NAME));
    if (reader->columns[FLAGS] != SIZE_MAX || text_equal(series->unit, "ns"))
        return;
    series->traits.higher_is_better =
        heading_names_gain(series->unit) || heading_names_gain(series->metric);
}

static int read_row(struct long_reader *reader)
{
    double size = 0;
    double value = 0;
    if (reader->row.count > reader->width)
        return row_error(reader, "the row has more cells than the header; put quotes around a cell "
                                 "that holds the separator");
    if (reader->row.is_cut && reader->row.count < reader->width)
        return row_error(reader, "the last row is cut off; write the file again");
    if (reader->extra_count && !cell_is_missing(cell_of(reader, VALUE)))
        settle_extras(reader);
    if (read_number(&size, reader, SIZE) < 0 || read_number(&value, reader, VALUE) < 0)
        return ERROR_FAILED;
    if (isnan(value)) {
        reader->first_missing_line =
            reader->missing++ ? reader->first_missing_line : reader->row.line;
        return 0;
    }
    if (!*cell_of(reader, NAME) || !*cell_of(reader, METRIC))
        return row_error(reader, "the row lacks its name or its metric; fill them in");
    struct unit_conversion unit = {.unit = cell_of(reader, UNIT), .factor = 1};
    struct unit_conversion known;
    if (unit_find(&known, unit.unit))
        unit = known;
    value = unit.factor == 1 ? value : unit_convert(value, unit.factor);
    size = unit_convert(size, reader->size_factor);
    if (!isfinite(value) || size < 0 || isinf(size))
        return row_error(reader, "the size or the value is out of range; correct it");
    struct profile *profile = find_profile(reader);
    struct series *series =
        profile_series(profile, full_name(reader), cell_of(reader, METRIC), unit.unit);
    if (!series->count)
        start_series(series, reader);
    profile->header.is_one_off |= strcasestr(cell_of(reader, FLAGS), ONE_OFF_FLAG) != NULL;
    if (series->count && (series->sizes == NULL) != (isnan(size) != 0))
        return row_error(reader,
                         "some rows of '%.40s' have a size and some have none; give all of "
                         "them one",
                         series->name);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *(bool *)((char *)series + flags[i].offset) |=
            strcasestr(cell_of(reader, FLAGS), flags[i].word) != NULL;
    series_add_at(series, isnan(size) ? NULL : &size, value);
    return 0;
}

static int read_rows(struct long_reader *reader)
{
    int result = 0;
    if (!find_header(reader->columns, &reader->row, reader->input))
        return error_set("%s lacks the headings name, metric, unit and value", reader->input->name);
    reader->width = reader->row.count;
    note_extras(reader);
    while ((result = csv_row_read(&reader->row, reader->input)) > 0) {
        /* Files that were joined repeat their headers. */
        if (reader->row.is_comment || strcasecmp(cell_of(reader, VALUE), headings[VALUE]) == 0)
            continue;
        if (read_row(reader) < 0)
            return ERROR_FAILED;
    }
    if (result < 0)
        return result;
    if (!reader->profiles.count)
        return error_set("%s has no samples: no row has a value", reader->input->name);
    if (reader->missing)
        profile_warn(reader->profiles.items, "%s:%zu: skipped %zu row%s without a value",
                     reader->input->name, reader->first_missing_line, reader->missing,
                     text_plural(reader->missing));
    return 0;
}

int csv_long_read(struct profile_list *out, struct input *input,
                  const struct format_options *options)
{
    struct long_reader reader = {.input = input,
                                 .options = options,
                                 .row.separator = csv_long_separator(input_peek(input)),
                                 .size_factor = 1,
                                 .mark = options->decimal};
    const int result = read_rows(&reader);
    for (size_t i = 0; i < reader.profiles.count; i++) {
        shorten_names(&reader.profiles.items[i]);
        *profile_list_add(out) = reader.profiles.items[i];
    }
    for (size_t i = 0; i < reader.extra_count; i++) {
        free(reader.extras[i].title);
        heading_free(&reader.extras[i].heading);
    }
    free(reader.extras);
    buffer_free(&reader.name);
    free(reader.profiles.items);
    names_free(&reader.keys);
    buffer_free(&reader.key);
    csv_row_free(&reader.row);
    return result;
}
