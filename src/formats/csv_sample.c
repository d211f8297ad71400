#include "formats/csv_sample.h"

#include <stdlib.h>
#include <strings.h>

#include "formats/csv_heading.h"
#include "formats/csv_number.h"
#include "formats/csv_row.h"
#include "util/text.h"

static void add_row(struct csv_sample *sample, const struct csv_row *from)
{
    struct sample_row *row = ARRAY_PUSH(sample->rows, sample->count, sample->capacity);
    row->line = from->line;
    row->is_comment = from->is_comment;
    for (size_t i = 0; i < from->count; i++) {
        const char *cell = from->cells[i];
        if (row->is_comment && i == 0) {
            cell += strspn(cell, "#/ ");
            if (!*cell && sample->separator == CSV_BLANKS)
                continue;
        }
        const enum cell_kind kind = cell_kind(cell);
        strlist_add(&row->cells, cell);
        row->numbers += kind == CELL_NUMBER;
        row->texts += kind == CELL_TEXT;
    }
}

static bool is_data(const struct sample_row *row)
{
    return row->numbers && !row->is_comment;
}

/* Whether it has a heading that we know. A lone one must be no more than that, unlike a title. */
static bool has_headings(const struct sample_row *row)
{
    bool found = false;
    for (size_t i = 0; i < row->cells.count && !found; i++) {
        struct heading heading;
        heading_read(&heading, row->cells.items[i], false);
        found = row->texts > 1 ? heading.kind != HEADING_UNKNOWN && heading.kind != HEADING_SKIP
                               : heading.kind == HEADING_VALUE && !*heading.subject;
        heading_free(&heading);
    }
    return found && !row->numbers;
}

/* That of most rows. */
static size_t usual_width(const struct csv_sample *sample)
{
    size_t tally[CSV_COLUMNS_MAX + 1] = {0};
    size_t best = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const size_t width = sample->rows[i].cells.count;
        if (is_data(&sample->rows[i]) && ++tally[width] > tally[best])
            best = width;
    }
    return best;
}

/* Where prose may look like a header, it must be as wide as the table. */
static bool is_sure_header(const struct csv_sample *sample, const struct sample_row *row)
{
    const bool may_be_prose = row->is_comment || sample->separator == CSV_BLANKS || row->texts < 2;
    return (!may_be_prose || row->cells.count == sample->width) && has_headings(row);
}

/* "name,1000,2000" over a table with a column for each size. */
static bool has_numbers_as_headings(const struct csv_sample *sample)
{
    if (sample->first + 1 >= sample->count)
        return false;
    const char *corner = csv_sample_cell(sample, sample->first, 0);
    struct heading heading;
    heading_read(&heading, corner, false);
    const bool is_heading = heading.kind == HEADING_NAME && !strpbrk(corner, " _-");
    heading_free(&heading);
    return is_heading && !text_equal(corner, csv_sample_cell(sample, sample->first + 1, 0));
}

/* Above the header may stand titles, and facts with one number, such as "Cores,4". */
static void find_header(struct csv_sample *sample)
{
    sample->width = usual_width(sample);
    sample->first = sample->count;
    for (size_t i = 0; i < sample->count; i++) {
        const struct sample_row *row = &sample->rows[i];
        if (is_data(row)) {
            sample->first = i < sample->first ? i : sample->first;
            if ((sample->header && !sample->header->is_comment) || row->numbers > 1 || !row->texts)
                break;
        } else if (is_sure_header(sample, row)) {
            sample->header = row;
        }
    }
    size_t above = sample->first;
    while (above > 0 && sample->rows[above - 1].is_comment)
        above--;
    const struct sample_row *nearest = above ? &sample->rows[above - 1] : NULL;
    const bool may_be_header =
        nearest && nearest->cells.count == sample->width && nearest->texts &&
        nearest->texts + 1 >= sample->width &&
        (nearest->texts > 1 || sample->width == 1 || !*nearest->cells.items[0]);
    if (may_be_header &&
        (!sample->header || (sample->header->is_comment && sample->header < nearest)))
        sample->header = nearest;
    if (sample->header) {
        sample->first = (size_t)(sample->header - sample->rows) + 1;
        sample->width = sample->header->cells.count;
    } else if (has_numbers_as_headings(sample)) {
        sample->doubtful_line = sample->rows[sample->first].line;
    } else if (nearest && nearest->texts > 1 && has_headings(nearest)) {
        sample->doubtful_line = nearest->line;
    }
}

static void split_sample(struct csv_sample *out, const char *start, char separator,
                         size_t most_data_rows)
{
    const size_t length = strlen(start);
    struct csv_row row = {.separator = separator};
    struct input input;
    *out = (struct csv_sample){.separator = separator};
    input_open_text(&input, "", start);
    /* What is wrong with a row is reported when it is read in earnest. */
    while (most_data_rows && csv_row_read(&row, &input) > 0 &&
           !(row.is_cut && length >= INPUT_PEEK_BYTES)) {
        add_row(out, &row);
        most_data_rows -= is_data(&out->rows[out->count - 1]);
    }
    input_close(&input);
    csv_row_free(&row);
    find_header(out);
}

/*
 * The right separator leaves the most rows with numbers, and cuts the header as it does them. A
 * comma or a blank may also stand inside a cell, so these lose for each cell that is left as text.
 */
static double score(const struct csv_sample *sample)
{
    const bool is_rare = strchr("\t;|", sample->separator) != NULL;
    double total = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const struct sample_row *row = &sample->rows[i];
        if (is_data(row) && (row->cells.count > 1 || sample->separator == CSV_ONE_COLUMN))
            total += is_rare ? 1 : (double)row->numbers / (double)(row->numbers + row->texts);
    }
    const struct sample_row *header = sample->header;
    if (header && has_headings(header) && (header->texts > 1 || sample->width == 1))
        total *= sample->width == usual_width(sample) && sample->separator != CSV_BLANKS ? 4 : 2;
    return total;
}

static char guess_separator(const char *start, enum decimal_mark mark)
{
    enum { TRIAL_ROWS = 200 };
    static const char separators[] = {'\t', ';', '|', ',', CSV_BLANKS, CSV_ONE_COLUMN};
    char best = CSV_ONE_COLUMN;
    double highest = -1;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        const char separator = separators[i];
        struct csv_sample sample;
        if (separator != CSV_ONE_COLUMN && separator != CSV_BLANKS && !strchr(start, separator))
            continue;
        split_sample(&sample, start, separator, TRIAL_ROWS);
        const bool cuts_decimals =
            separator == ',' && mark == DECIMAL_COMMA && !sample.header && !strchr(start, '"');
        const double points = cuts_decimals ? 0 : score(&sample);
        if (points > highest) {
            best = separator;
            highest = points;
        }
        csv_sample_free(&sample);
    }
    return best;
}

void csv_sample_take(struct csv_sample *out, const char *start, enum decimal_mark mark)
{
    /* Excel may name the separator in a first line such as "sep=;". */
    const char *first = start + (*start == '"');
    const bool is_declared = strncasecmp(first, "sep=", 4) == 0 && first[4];
    split_sample(out, start, is_declared ? first[4] : guess_separator(start, mark), SIZE_MAX);
}

void csv_sample_free(struct csv_sample *sample)
{
    for (size_t i = 0; i < sample->count; i++)
        strlist_free(&sample->rows[i].cells);
    free(sample->rows);
}

const char *csv_sample_cell(const struct csv_sample *sample, size_t row, size_t column)
{
    const struct sample_row *from = &sample->rows[row];
    return column < from->cells.count && !from->is_comment ? from->cells.items[column] : "";
}
