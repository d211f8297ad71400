#include "plugin/line_text.h"

#include <stdlib.h>

#include "plugin/text_view.h"
#include "util/text.h"

enum { NAMED_MAX = 5, LARGER = 10, FIGURES_COLUMNS = 26, NAME_COLUMNS_MIN = 20 };

void line_text_add_class(struct table *table, const struct exact_growth *growth)
{
    const enum style style = exact_growth_is_superlinear(growth) ? STYLE_RED : STYLE_CYAN;
    if (text_equal(growth->class_name, "power"))
        table_addf(table, style, "power n^%.2f", growth->exponent);
    else
        table_add(table, style, growth->class_name ? growth->class_name : "");
}

char *line_text_fit(const char *text, size_t columns)
{
    struct buffer clean = {0};
    text_add_clean(&clean, text);
    const char *start = buffer_text(&clean);
    if (text_width(start) <= columns)
        return buffer_detach(&clean);
    const char *end = start;
    size_t width = 0;
    for (const char *at = start; (width += text_char_width(text_next_char(&at))) < columns;)
        end = at;
    buffer_resize(&clean, (size_t)(end - start));
    buffer_add_text(&clean, "…");
    return buffer_detach(&clean);
}

struct outlook {
    double cost; /* at a larger size */
    const struct listed_line *line;
};

static int compare_outlooks(const void *left, const void *right)
{
    const struct outlook *a = left;
    const struct outlook *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->line > b->line) - (a->line < b->line);
}

static void add_named(struct table *table, const struct view_input *input,
                      const struct listed_line *line, double whole)
{
    char *place = xformat("%s:%u", line->file, line->number);
    const size_t taken = FIGURES_COLUMNS + text_width(place) + strlen(" in ");
    char *function = line_text_fit(line->function, input->columns > taken + NAME_COLUMNS_MIN
                                                       ? input->columns - taken
                                                       : NAME_COLUMNS_MIN);
    line_text_add_class(table, &line->growth);
    text_view_add_share(table, STYLE_PLAIN, line->cost, whole);
    table_addf(table, STYLE_PLAIN, "%s in %s", place, function);
    table_end_row(table);
    free(function);
    free(place);
}

void line_text_add_superlinear(struct buffer *out, const struct view_input *input,
                               const struct line_list *lines)
{
    struct outlook *found = xcalloc(lines->count, sizeof(*found));
    size_t count = 0;
    for (const struct listed_line *line = lines->items; line < lines->items + lines->count; line++)
        if (exact_growth_is_superlinear(&line->growth))
            found[count++] =
                (struct outlook){exact_growth_predict(&line->growth, LARGER * lines->size), line};
    qsort(found, count, sizeof(*found), compare_outlooks);
    struct table table = text_view_table(input, "lrl");
    if (count) {
        buffer_add_char(out, '\n');
        table_add_line(&table, STYLE_BOLD, "%zu %s faster than n log n:", count,
                       count == 1 ? "line grows" : "lines grow");
    }
    for (size_t i = 0; i < count && i < NAMED_MAX; i++)
        add_named(&table, input, found[i].line, lines->whole);
    if (count > NAMED_MAX)
        table_add_line(&table, STYLE_FAINT, "and %zu more", count - NAMED_MAX);
    table_render(out, &table);
    free(found);
}
