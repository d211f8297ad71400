#include "formats/csv_columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/csv_number.h"
#include "formats/csv_row.h"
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

/* How many of a column's cells pass the test, as a share of those that are not missing. */
static double share_of(const struct csv_sample *sample, size_t column, bool (*test)(const char *))
{
    size_t passed = 0;
    size_t count = 0;
    for (size_t i = sample->first; i < sample->count; i++) {
        const char *cell = csv_sample_cell(sample, i, column);
        count += !cell_is_missing(cell);
        passed += !cell_is_missing(cell) && test(cell);
    }
    return count ? (double)passed / (double)count : 0;
}

/* 03:04:05, or seconds or milliseconds since 1970. Either may also be a duration. */
static bool may_be_moment(const char *cell)
{
    const size_t digits = strspn(cell, "0123456789");
    return cell[digits] == ':' ? digits && !cell[strspn(cell, "0123456789:.")]
                               : (digits == 10 || digits == 13) && strchr("12", *cell);
}

static bool is_unit(const char *cell)
{
    struct heading unit;
    heading_read_unit(&unit, cell);
    const bool is_known = unit.conversion.unit || unit.is_gain || text_equal(cell, "count");
    heading_free(&unit);
    return is_known;
}

static bool starts_as_word(const char *cell)
{
    return isalpha((unsigned char)*cell);
}

static enum column_role first_role(const struct csv_column *column, const struct csv_sample *sample,
                                   size_t at, bool has_heading)
{
    static const char *const places[] = {"cpu", "system", "user", NULL};
    const enum cell_kind content = column_content(sample, at);
    const enum heading_kind kind = column->heading.kind;
    if (kind == HEADING_SKIP)
        return COLUMN_SKIP;
    if (kind == HEADING_SIZE)
        return COLUMN_SIZE;
    if (kind == HEADING_NAME || (content == CELL_TEXT && kind != HEADING_VALUE))
        return COLUMN_NAME;
    if (column->heading.metric && text_is_one_of(column->heading.metric, places) &&
        !column->heading.unit && share_of(sample, at, starts_as_word) > 0.5)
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
        column->role = first_role(column, sample, i, *text != '\0');
        if (column->heading.names_units
                ? share_of(sample, i, is_unit) > 0
                : !*text && i && out->items[i - 1].role == COLUMN_VALUE &&
                      column->role == COLUMN_NAME && share_of(sample, i, is_unit) == 1)
            column->role = COLUMN_UNIT;
        else if (column->heading.kind != HEADING_NAME && share_of(sample, i, cell_is_date) == 1)
            column->role = COLUMN_SKIP;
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

/* A column that is only called "time" may say when the values beside it were measured. */
static void skip_moments(struct csv_columns *columns, struct profile *profile,
                         const struct csv_sample *sample)
{
    for (size_t i = 0; i < columns->count && count_role(columns, COLUMN_VALUE) > 1; i++) {
        struct csv_column *column = &columns->items[i];
        if (column->role != COLUMN_VALUE || !text_equal(column->heading.metric, "time") ||
            column->heading.unit || *column->heading.subject ||
            strcasestr(column->title, "ti") != column->title ||
            share_of(sample, i, may_be_moment) < 1)
            continue;
        column->role = COLUMN_SKIP;
        profile_warn(profile, "took '%s' for time stamps; if it is not, " SAY_COLUMNS,
                     column->title);
    }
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

static bool measure_same_thing(const struct heading *left, const struct heading *right)
{
    return left != right && strcasecmp(left->stem, right->stem) == 0 &&
           (!left->unit || !right->unit || text_equal(left->unit, right->unit));
}

/* "time_min" is a minimum beside mean_ms or time_avg, but not beside avg_latency_ms. */
static void find_minima(struct csv_columns *columns)
{
    const double minute = 60e9;
    for (struct csv_column *at = columns->items; at < columns->items + columns->count; at++)
        for (size_t i = 0; i < columns->count && at->heading.conversion.factor == minute &&
                           !at->heading.is_statistic;
             i++) {
            const struct heading *other = &columns->items[i].heading;
            if (other->is_statistic && !other->is_deviation && !(other->metric && other->unit) &&
                other->conversion.factor != minute && measure_same_thing(&at->heading, other)) {
                heading_free(&at->heading);
                heading_read(&at->heading, at->title, true);
                break;
            }
        }
}

/* "std" is a deviation only beside a statistic of the same thing, or after that thing itself. */
static void find_deviations(struct csv_columns *columns)
{
    for (size_t at = 0; at < columns->count; at++) {
        struct heading *heading = &columns->items[at].heading;
        heading->is_deviation |= heading->doubt == DOUBT_ERROR && text_equal(heading->unit, "ns");
        for (size_t i = 0; i < columns->count && heading->doubt == DOUBT_STD; i++) {
            const struct heading *other = &columns->items[i].heading;
            heading->is_deviation |= columns->items[i].role == COLUMN_VALUE && !other->doubt &&
                                     (i < at || other->is_statistic) &&
                                     measure_same_thing(heading, other);
        }
        heading->is_statistic |= heading->is_deviation;
    }
}

/* Whether a row with the name and the size of the first one differs from it in this column. */
static bool varies_within_series(const struct csv_columns *columns, const struct csv_sample *sample,
                                 size_t at)
{
    for (size_t row = sample->first + 1; row < sample->count; row++) {
        bool is_found = cell_kind(csv_sample_cell(sample, row, at)) == CELL_NUMBER;
        for (size_t i = 0; is_found && i < columns->count; i++) {
            const enum column_role role = columns->items[i].role;
            if (i == at || role == COLUMN_NAME || role == COLUMN_SIZE)
                is_found = (i != at) == text_equal(csv_sample_cell(sample, row, i),
                                                   csv_sample_cell(sample, sample->first, i));
        }
        if (is_found)
            return true;
    }
    return false;
}

/* The columns of values, without deviations. */
static size_t count_measures(const struct csv_columns *columns)
{
    size_t count = 0;
    for (size_t i = 0; i < columns->count; i++)
        count += columns->items[i].role == COLUMN_VALUE && !columns->items[i].heading.is_deviation;
    return count;
}

static void guess_size(struct csv_columns *columns, struct profile *profile,
                       const struct csv_sample *sample)
{
    if (find_role(columns, COLUMN_SIZE) || count_measures(columns) < 2)
        return;
    for (size_t i = 0; i < columns->count; i++) {
        struct csv_column *column = &columns->items[i];
        if (column->role == COLUMN_VALUE && column->heading.kind == HEADING_MAYBE_SIZE) {
            column->role = COLUMN_SIZE;
            return;
        }
    }
    struct csv_column *first = find_role(columns, COLUMN_VALUE);
    const struct heading *heading = &first->heading;
    const bool is_swept_amount =
        text_equal(heading->unit, "B") && !heading->metric && !*heading->subject &&
        varies_within_series(columns, sample, (size_t)(first - columns->items));
    if ((heading->kind != HEADING_UNKNOWN && !is_swept_amount) || heading->is_statistic ||
        heading->is_gain || heading->doubt == DOUBT_STD)
        return;
    first->role = COLUMN_SIZE;
    if (sample->header)
        profile_warn(profile, "took '%s' as the size; if it is not, " SAY_COLUMNS, first->title);
}

/* Runs with different numbers of threads are no repeats of one another. */
static void name_by_settings(struct csv_columns *columns, const struct csv_sample *sample)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].role == COLUMN_VALUE && columns->items[i].heading.is_setting &&
            count_measures(columns) > 1 && varies_within_series(columns, sample, i))
            columns->items[i].role = COLUMN_SETTING;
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
    if (heading->is_deviation)
        return "deviation";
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

const char *csv_column_metric(const struct csv_column *column, const struct heading *unit)
{
    struct heading heading = column->heading;
    heading.conversion = unit->conversion;
    heading.is_rate = unit->is_rate;
    heading.metric = unit->is_rate ? NULL : heading.metric;
    return unit->conversion.unit || unit->is_rate ? choose_metric(&heading, false) : column->metric;
}

static bool suggests_unit(const struct heading *heading)
{
    return heading->is_statistic ||
           (heading->kind == HEADING_VALUE && !text_equal(heading->metric, "instructions") &&
            !text_equal(heading->metric, "allocations"));
}

/* Beside "time" or "mean", a column such as "iterations" is not in the row's unit. */
static int share_unit(struct csv_columns *columns)
{
    bool is_any_meant = false;
    if (count_role(columns, COLUMN_UNIT) > 1)
        return error_set(
            "several columns hold units; put those into the headings, or " SAY_COLUMNS);
    for (size_t i = 0; i < columns->count; i++) {
        struct csv_column *column = &columns->items[i];
        column->takes_unit = column->role == COLUMN_VALUE && !column->heading.unit &&
                             find_role(columns, COLUMN_UNIT);
        is_any_meant |= column->takes_unit && suggests_unit(&column->heading);
    }
    for (size_t i = 0; is_any_meant && i < columns->count; i++)
        columns->items[i].takes_unit &= suggests_unit(&columns->items[i].heading);
    return 0;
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
    find_minima(out);
    if (!given->count) {
        skip_moments(out, profile, sample);
        if (skip_index(out, sample) < 0)
            return ERROR_FAILED;
    }
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i].role == COLUMN_VALUE || out->items[i].role == COLUMN_SIZE)
            look_at_numbers(out, sample, i);
    find_deviations(out);
    if (!given->count)
        guess_size(out, profile, sample);
    name_by_settings(out, sample);
    if (settle_sizes(out) < 0)
        return ERROR_FAILED;
    if (!find_role(out, COLUMN_VALUE))
        return error_set("no column holds values; " SAY_COLUMNS);
    if (!count_measures(out))
        return error_set("'%s' is a deviation, and no column has what it deviates from; add the "
                         "mean, or " SAY_COLUMNS,
                         find_role(out, COLUMN_VALUE)->title);
    return share_unit(out) < 0 ? ERROR_FAILED : name_values(out);
}

static bool has_known_heading(const struct csv_columns *columns, const struct csv_sample *sample)
{
    for (size_t i = 0; sample->header && i < columns->count; i++) {
        const struct heading *heading = &columns->items[i].heading;
        if ((heading->kind >= HEADING_SIZE || heading->is_statistic) &&
            column_content(sample, i) != CELL_TEXT)
            return true;
    }
    return false;
}

static bool row_fits(const struct sample_row *row, const struct csv_sample *sample,
                     const enum cell_kind *contents)
{
    bool fits =
        row->numbers && (sample->separator == CSV_BLANKS ? row->cells.count == sample->width
                                                         : row->cells.count <= sample->width);
    for (size_t i = 0; fits && i < row->cells.count; i++)
        fits = contents[i] != CELL_NUMBER || cell_kind(row->cells.items[i]) != CELL_TEXT;
    return fits;
}

/* Where blanks part the cells, any sentence with a number is a row. A name comes first. */
static bool looks_like_prose(const struct csv_columns *columns, const struct csv_sample *sample)
{
    const size_t names = count_role(columns, COLUMN_NAME);
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].role == COLUMN_NAME &&
            find_role(columns, COLUMN_VALUE) < &columns->items[i])
            return true;
    const struct csv_column *size = find_role(columns, COLUMN_SIZE);
    if (size && size + 1 < columns->items + columns->count && size[1].role == COLUMN_NAME)
        return true;
    return names > 2 || (names == 2 && !sample->header && sample->count - sample->first < 3);
}

/* Without a heading that we know, nearly all lines must be rows of one shape. */
size_t csv_columns_find_misfit(const struct csv_columns *columns, const struct csv_sample *sample)
{
    const size_t first_line = sample->rows[sample->first].line;
    const bool has_blanks = sample->separator == CSV_BLANKS;
    const bool is_known = has_known_heading(columns, sample);
    if (is_known && !has_blanks)
        return 0;
    if (has_blanks && !is_known && looks_like_prose(columns, sample))
        return first_line;
    enum cell_kind contents[CSV_COLUMNS_MAX];
    for (size_t i = 0; i < sample->width; i++)
        contents[i] = column_content(sample, i);
    size_t fitting = 0;
    size_t titles = 0;
    size_t others = 0;
    size_t line = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const struct sample_row *row = &sample->rows[i];
        if (row->is_comment || row == sample->header ||
            (sample->header && text_equal(*row->cells.items, *sample->header->cells.items)))
            continue;
        if (i < sample->first)
            titles++;
        else if (row_fits(row, sample, contents))
            fitting++;
        else if (row->texts || row->cells.count > sample->width)
            line = others++ ? line : row->line;
    }
    if (others * (is_known ? 1 : 4) > fitting)
        return line;
    return !is_known && titles > fitting + 1 ? sample->rows->line : 0;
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
