#include "util/table.h"

#include <stdint.h>
#include <stdlib.h>

#include "util/text.h"

enum { COLUMNS_MAX = 32, GAP = 2 };

struct table_cell {
    size_t offset; /* in the table's text */
    size_t width;
    size_t column;
    enum style style;
    bool spans_row;
};

void table_add(struct table *table, enum style style, const char *text)
{
    struct table_cell *cell = ARRAY_PUSH(table->cells, table->cell_count, table->cell_capacity);
    cell->offset = table->text.length;
    cell->column = table->column;
    cell->style = style;
    text_add_clean(&table->text, text);
    buffer_add_char(&table->text, '\0');
    cell->width = text_width(table->text.data + cell->offset);
    table->column += table->column + 1 < COLUMNS_MAX;
}

PRINTF_LIKE(3, 0)
static void add_formatted(struct table *table, enum style style, const char *format, va_list values)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, values);
    table_add(table, style, buffer_text(&text));
    buffer_free(&text);
}

void table_addf(struct table *table, enum style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(table, style, format, values);
    va_end(values);
}

void table_end_row(struct table *table)
{
    table->column = 0;
}

void table_add_headings(struct table *table, const char *const *headings)
{
    for (; *headings; headings++)
        table_add(table, STYLE_FAINT, *headings);
    table_end_row(table);
}

void table_add_line(struct table *table, enum style style, const char *format, ...)
{
    table_end_row(table);
    va_list values;
    va_start(values, format);
    add_formatted(table, style, format, values);
    va_end(values);
    table->cells[table->cell_count - 1].spans_row = true;
    table_end_row(table);
}

static bool aligns_right(const struct table *table, size_t column)
{
    return table->alignment && column < strlen(table->alignment) && table->alignment[column] == 'r';
}

void table_render(struct buffer *out, struct table *table)
{
    size_t widths[COLUMNS_MAX] = {0};
    for (size_t i = 0; i < table->cell_count; i++) {
        const struct table_cell *cell = &table->cells[i];
        if (!cell->spans_row && cell->width > widths[cell->column])
            widths[cell->column] = cell->width;
    }
    size_t owed = 0; /* blanks are written only before text, so that no line ends in them */
    for (size_t i = 0; i < table->cell_count; i++) {
        const struct table_cell *cell = &table->cells[i];
        const size_t width = cell->spans_row ? cell->width : widths[cell->column];
        const size_t before = aligns_right(table, cell->column) ? width - cell->width : 0;
        owed = (cell->column ? owed : table->indent) + before;
        if (cell->width) {
            buffer_add_repeated(out, ' ', owed);
            const char *text = table->text.data + cell->offset;
            if (table->use_colour && cell->style != STYLE_PLAIN)
                terminal_add(out, true, cell->style, text);
            else
                buffer_add_text(out, text); /* it is clean already */
            owed = 0;
        }
        owed += width ? width - cell->width - before + GAP : 0;
        if (i + 1 == table->cell_count || cell[1].column == 0)
            buffer_add_char(out, '\n');
    }
    free(table->cells);
    buffer_free(&table->text);
    table->cells = NULL;
    table->cell_count = table->cell_capacity = table->column = 0;
}
