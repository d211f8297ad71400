#include "formats/csv_columns.h"

#include <stdlib.h>

#include "formats/csv_number.h"
#include "util/text.h"

#define SAY_COLUMNS "say what each column is, as in --columns name,size,skip,time_ms"

/* What most of its cells are. */
static enum cell_kind column_content(const struct csv_sample *sample, size_t column)
{
    size_t tally[CELL_TEXT + 1] = {0};
    for (size_t i = sample->first; i < sample->count; i++)
        tally[cell_kind(csv_sample_cell(sample, i, column))]++;
    if (tally[CELL_TEXT] > tally[CELL_NUMBER])
        return CELL_TEXT;
    return tally[CELL_NUMBER] ? CELL_NUMBER : CELL_MISSING;
}

static bool counts_rows_from(const struct csv_sample *sample, size_t column, double next)
{
    for (size_t i = sample->first; i < sample->count; i++) {
        struct cell_number number;
        if (cell_read_number(&number, csv_sample_cell(sample, i, column), DECIMAL_POINT) &&
            number.value != next++)
            return false;
    }
    return true;
}

static enum column_role first_role(const struct csv_column *column, enum cell_kind content,
                                   bool has_heading)
{
    const enum heading_kind kind = column->heading.kind;
    if (kind == HEADING_SKIP)
        return COLUMN_SKIP;
    if (kind == HEADING_SIZE)
        return COLUMN_SIZE;
    if (kind == HEADING_NAME || (content == CELL_TEXT && kind != HEADING_VALUE))
        return COLUMN_NAME;
    return content == CELL_MISSING && !has_heading ? COLUMN_EMPTY : COLUMN_VALUE;
}

static void read_headings(struct csv_columns *out, const struct csv_sample *sample,
                          const struct strlist *headings)
{
    bool has_maximum = false;
    for (size_t i = 0; i < headings->count; i++)
        has_maximum |= strcasestr(headings->items[i], "max") != NULL;
    out->count = headings->count ? headings->count : sample->width;
    out->items = xcalloc(out->count, sizeof(*out->items));
    for (size_t i = 0; i < out->count; i++) {
        struct csv_column *column = &out->items[i];
        const char *text = headings->count ? headings->items[i] : "";
        column->title = *text ? xstrdup(text) : xformat("column %zu", i + 1);
        heading_read(&column->heading, text, has_maximum);
        column->role = first_role(column, column_content(sample, i), *text != '\0');
    }
}

static size_t count_role(const struct csv_columns *columns, enum column_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < columns->count; i++)
        count += columns->items[i].role == role;
    return count;
}

static struct csv_column *find_role(const struct csv_columns *columns, enum column_role role)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].role == role)
            return &columns->items[i];
    return NULL;
}

/* Data frames write their row numbers first, under no heading. */
static int skip_index(struct csv_columns *columns, const struct csv_sample *sample)
{
    struct csv_column *first = columns->items;
    const size_t others = count_role(columns, COLUMN_VALUE) + count_role(columns, COLUMN_SIZE) - 1;
    if (first->role != COLUMN_VALUE || (sample->header && *sample->header->cells.items[0]))
        return 0;
    const bool is_from_one = counts_rows_from(sample, 0, 1);
    if (!sample->header && others >= 2 && is_from_one)
        return error_set("the first column counts 1, 2, 3, so it may be an index or the size; add "
                         "a header, or " SAY_COLUMNS);
    if (find_role(columns, COLUMN_SIZE) ||
        ((sample->header || others >= 2) && (is_from_one || counts_rows_from(sample, 0, 0))))
        first->role = COLUMN_SKIP;
    return 0;
}

static void guess_size(struct csv_columns *columns, struct profile *profile, bool has_header)
{
    if (find_role(columns, COLUMN_SIZE) || count_role(columns, COLUMN_VALUE) < 2)
        return;
    for (size_t i = 0; i < columns->count; i++) {
        struct csv_column *column = &columns->items[i];
        if (column->role == COLUMN_VALUE && column->heading.kind == HEADING_MAYBE_SIZE) {
            column->role = COLUMN_SIZE;
            return;
        }
    }
    struct csv_column *first = find_role(columns, COLUMN_VALUE);
    if (first->heading.kind != HEADING_UNKNOWN)
        return;
    first->role = COLUMN_SIZE;
    if (has_header)
        profile_warn(profile, "took '%s' as the size; if it is not, " SAY_COLUMNS, first->title);
}

/* "size_kb" is what was measured, where another column is the size or nothing else is a value. */
static int settle_sizes(struct csv_columns *columns)
{
    for (size_t i = columns->count; i-- > 0;) {
        struct csv_column *column = &columns->items[i];
        if (column->role == COLUMN_SIZE && column->heading.unit &&
            (count_role(columns, COLUMN_SIZE) > 1 || !find_role(columns, COLUMN_VALUE)))
            column->role = COLUMN_VALUE;
    }
    const struct csv_column *size = find_role(columns, COLUMN_SIZE);
    for (size_t i = 0; size && i < columns->count; i++)
        if (columns->items[i].role == COLUMN_SIZE && &columns->items[i] != size)
            return error_set("both '%s' and '%s' may be the size; " SAY_COLUMNS, size->title,
                             columns->items[i].title);
    return 0;
}

/* Notes the decimal mark, and a unit that only the cells name. */
static void look_at_numbers(struct csv_columns *columns, const struct csv_sample *sample, size_t at)
{
    struct heading *heading = &columns->items[at].heading;
    for (size_t i = sample->first; i < sample->count; i++) {
        const char *cell = csv_sample_cell(sample, i, at);
        struct cell_number number;
        if (columns->mark == DECIMAL_AUTO)
            columns->mark = cell_decimal_mark(cell);
        if (!heading->unit && cell_read_number(&number, cell, columns->mark) && number.unit.unit) {
            heading->unit = xstrdup(number.unit.unit);
            heading->conversion = (struct unit_conversion){number.unit.unit, number.unit.metric, 0};
        }
    }
}

static const char *choose_metric(const struct heading *heading, bool is_alone)
{
    const bool is_vague =
        text_equal(heading->metric, "time") || text_equal(heading->metric, "memory");
    if (heading->conversion.unit && (!heading->metric || is_vague))
        return heading->conversion.metric;
    if (heading->metric)
        return heading->metric;
    if (heading->is_rate)
        return "rate";
    return is_alone && *heading->subject ? heading->subject : "value";
}

static bool gives_same_series(const struct csv_column *left, const struct csv_column *right)
{
    return left->role == COLUMN_VALUE && text_equal(left->metric, right->metric) &&
           text_equal(left->heading.unit, right->heading.unit) &&
           text_equal(left->suffix, right->suffix);
}

static int name_values(struct csv_columns *columns)
{
    const bool is_alone = count_role(columns, COLUMN_VALUE) == 1;
    for (size_t i = 0; i < columns->count; i++) {
        struct csv_column *column = &columns->items[i];
        const struct heading *heading = &column->heading;
        if (column->role != COLUMN_VALUE)
            continue;
        column->metric = xstrdup(choose_metric(heading, is_alone));
        if (!is_alone && heading->kind != HEADING_VALUE)
            column->suffix = column->title;
        else if (!is_alone && *heading->subject)
            column->suffix = heading->subject;
        for (size_t j = 0; j < i; j++) {
            if (!gives_same_series(&columns->items[j], column))
                continue;
            if (text_equal(columns->items[j].title, column->title))
                return error_set("two columns are called '%s'; rename one, or " SAY_COLUMNS,
                                 column->title);
            column->suffix = column->title;
        }
    }
    return 0;
}

int csv_columns_assign(struct csv_columns *out, struct profile *profile,
                       const struct csv_sample *sample, const struct strlist *given)
{
    *out = (struct csv_columns){0};
    read_headings(out, sample, given->count || !sample->header ? given : &sample->header->cells);
    if (!given->count) {
        if (skip_index(out, sample) < 0)
            return ERROR_FAILED;
        guess_size(out, profile, sample->header != NULL);
    }
    if (settle_sizes(out) < 0)
        return ERROR_FAILED;
    if (!find_role(out, COLUMN_VALUE))
        return error_set("no column holds values; " SAY_COLUMNS);
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i].role == COLUMN_VALUE || out->items[i].role == COLUMN_SIZE)
            look_at_numbers(out, sample, i);
    return name_values(out);
}

void csv_columns_free(struct csv_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->items[i].title);
        free(columns->items[i].metric);
        heading_free(&columns->items[i].heading);
    }
    free(columns->items);
}
