#include "formats/csv_row.h"

#include "util/text.h"

static bool is_padding(char character, char separator)
{
    return character == ' ' || (character == '\t' && separator != '\t');
}

static char *skip_padding(char *at, char separator)
{
    while (is_padding(*at, separator))
        at++;
    return at;
}

static char *find_cell_end(char *at, char separator)
{
    if (separator != CSV_BLANKS)
        return strchrnul(at, separator);
    /* "time (ms)" is one cell. */
    while (*at && (!is_padding(*at, separator) || at[1] == '(' || at[1] == '['))
        at++;
    return at;
}

/* Ends the text in place. No-break spaces come with text that was pasted from a page. */
static char *trim(char *start, char *end)
{
    while (start < end) {
        if (*start == ' ' || *start == '\t')
            start++;
        else if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (end - start >= 2 && start[0] == '\xC2' && start[1] == '\xA0')
            start += 2;
        else if (end - start >= 2 && end[-2] == '\xC2' && end[-1] == '\xA0')
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return start;
}

static int add_cell(struct csv_row *row, char *cell, const struct input *input)
{
    if (row->count < CSV_COLUMNS_MAX)
        row->cells[row->count++] = cell;
    else if (*cell)
        return input_error(input, "a table may have at most %d columns; put samples in rows",
                           CSV_COLUMNS_MAX);
    return 0;
}

static int split_in_place(struct csv_row *row, char *at, const struct input *input)
{
    for (bool has_more = true; has_more;) {
        char *start = skip_padding(at, row->separator);
        char *end = find_cell_end(start, row->separator);
        has_more = *end != '\0';
        at = end + 1;
        if (add_cell(row, trim(start, end), input) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

/* Copies from after an opening quote to its closing one, which may be on a later line. */
static int copy_quoted(struct csv_row *row, char **cursor, struct input *input)
{
    for (char *at = *cursor;;) {
        const size_t length = strcspn(at, "\"");
        buffer_add(&row->unquoted, at, length);
        at += length;
        if (at[0] == '"' && at[1] != '"') {
            *cursor = at + 1;
            return 0;
        }
        buffer_add_char(&row->unquoted, *at ? '"' : '\n');
        struct line line;
        if (!*at && row->unquoted.length > CSV_QUOTED_MAX)
            return error_set("%s:%zu: a quote opens here and does not close within the limit of %d "
                             "MiB; close it, or shorten the cell",
                             input->name, row->line, CSV_QUOTED_MAX >> 20);
        const int result = *at ? 1 : input_next_line(&line, input);
        if (result < 0)
            return result;
        if (!result)
            return error_set("%s:%zu: a quote opens here and does not close; close "
                             "it, and write a quote in a cell as \"\"",
                             input->name, row->line);
        at = *at ? at + 2 : line.text;
    }
}

static int split_quoted(struct csv_row *row, char *at, struct input *input)
{
    struct buffer *text = &row->unquoted;
    buffer_resize(text, 0);
    for (bool has_more = true; has_more;) {
        at = skip_padding(at, row->separator);
        const bool is_quoted = *at == '"';
        at += is_quoted;
        if (is_quoted && copy_quoted(row, &at, input) < 0)
            return ERROR_FAILED;
        char *end = find_cell_end(at, row->separator);
        if (is_quoted && input->line > row->line && skip_padding(at, row->separator) < end)
            return error_set("%s:%zu: a quote opens here and runs into line %zu; close it",
                             input->name, row->line, input->line);
        buffer_add(text, at, (size_t)(end - at));
        buffer_add_char(text, '\0');
        has_more = *end != '\0';
        at = end + 1;
    }
    for (char *start = text->data; start < text->data + text->length;) {
        char *end = start + strlen(start);
        if (add_cell(row, trim(start, end), input) < 0)
            return ERROR_FAILED;
        start = end + 1;
    }
    return 0;
}

/* A line under a header, a fence around the table, or the end-of-file mark of DOS. */
static bool is_decoration(const char *text)
{
    return *text == '\x1A' || text_after(text, "```") ||
           (!text[strspn(text, "-=:|+ \t")] && (strstr(text, "---") || strstr(text, "===")));
}

int csv_row_read(struct csv_row *row, struct input *input)
{
    for (row->count = 0; !row->count;) {
        struct line line;
        const int result = input_next_line(&line, input);
        if (result <= 0)
            return result;
        char *text = skip_padding(line.text, row->separator);
        row->line = input->line;
        row->is_cut = line.is_cut;
        row->is_comment = false;
        if (*text < '0' || *text > '9') {
            if (text_after(text, UTF8_BYTE_ORDER_MARK))
                text += strlen(UTF8_BYTE_ORDER_MARK);
            if (is_decoration(text))
                continue;
            row->is_comment = (*text == '#' && !text_after(text, "#N/A")) || text_after(text, "//");
        }
        const bool has_quotes = !row->is_comment && strchr(text, '"');
        if ((has_quotes ? split_quoted(row, text, input) : split_in_place(row, text, input)) < 0)
            return ERROR_FAILED;
        while (row->count && !*row->cells[row->count - 1])
            row->count--;
    }
    return 1;
}

void csv_row_free(struct csv_row *row)
{
    buffer_free(&row->unquoted);
}
