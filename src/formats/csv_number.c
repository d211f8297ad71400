#include "formats/csv_number.h"

#include <ctype.h>
#include <strings.h>

#include "util/number.h"
#include "util/text.h"

enum { NUMBER_LENGTH_MAX = 400 };

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Passes a thousands separator, if one stands here before a digit. */
static const char *skip_grouping(const char *at, char mark)
{
    const char *const separators[] = {
        mark == '.' ? "," : ".", " ", "'", "_", "\u00A0", "\u202F", "\u2009", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        const char *next = text_after(at, separators[i]);
        if (next && isdigit((unsigned char)*next))
            return next;
    }
    return NULL;
}

static void copy_digits(char **to, const char **from)
{
    while (isdigit((unsigned char)**from))
        *(*to)++ = *(*from)++;
}

/* A group has three digits. Indian numbers have two in all but the last, as in 12,34,567. */
static bool copy_whole_part(char **to, const char **from, char mark)
{
    const size_t first = count_digits(*from);
    const bool may_group = first >= 1 && first <= 3 && **from != '0';
    size_t group = 3;
    copy_digits(to, from);
    for (const char *next = NULL; (next = skip_grouping(*from, mark));) {
        group = count_digits(next);
        if (!may_group || group < 2 || group > 3)
            return false;
        *from = next;
        copy_digits(to, from);
    }
    return group == 3;
}

static bool read_formatted(struct cell_number *out, const char *at, char mark)
{
    char plain[NUMBER_LENGTH_MAX + 1];
    char *to = plain;
    if (strlen(at) > NUMBER_LENGTH_MAX)
        return false;
    const char *after_minus = *at == '-' ? at + 1 : text_after(at, "\u2212");
    if (after_minus)
        *to++ = '-';
    at = after_minus ? after_minus : at + (*at == '+');
    if (!copy_whole_part(&to, &at, mark))
        return false;
    if (*at == mark && (mark == '.' || isdigit((unsigned char)at[1]))) {
        *to++ = '.';
        at++;
        copy_digits(&to, &at);
    }
    if (*at == 'e' || *at == 'E') {
        *to++ = *at++;
        if (*at == '-' || *at == '+')
            *to++ = *at++;
        copy_digits(&to, &at);
    }
    *to = '\0';
    at += text_after(at, "\u00A0") ? strlen("\u00A0") : strspn(at, " ");
    return (!*at || (!strchr(",;.|", *at) && unit_find(&out->unit, at))) &&
           number_parse_real(&out->value, plain);
}

bool cell_read_number(struct cell_number *out, const char *cell, enum decimal_mark mark)
{
    *out = (struct cell_number){0};
    if (mark == DECIMAL_COMMA)
        return read_formatted(out, cell, ',');
    return number_parse_real(&out->value, cell) || read_formatted(out, cell, '.');
}

bool cell_is_missing(const char *cell)
{
    static const char *const words[] = {"",     "na",     "n/a",    "#n/a",   "<na>",     "null",
                                        "none", "nil",    "nan",    "inf",    "infinity", "?",
                                        "-",    "\u2013", "\u2014", "\u221E", "#div/0!"};
    cell += *cell == '-' || *cell == '+';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

enum cell_kind cell_kind(const char *cell)
{
    struct cell_number number;
    if (cell_read_number(&number, cell, DECIMAL_POINT) ||
        cell_read_number(&number, cell, DECIMAL_COMMA))
        return CELL_NUMBER;
    return cell_is_missing(cell) ? CELL_MISSING : CELL_TEXT;
}

enum decimal_mark cell_decimal_mark(const char *cell)
{
    struct cell_number number;
    const bool takes_point = cell_read_number(&number, cell, DECIMAL_POINT);
    if (takes_point == cell_read_number(&number, cell, DECIMAL_COMMA))
        return DECIMAL_AUTO;
    return takes_point ? DECIMAL_POINT : DECIMAL_COMMA;
}

bool cell_is_date(const char *cell)
{
    size_t lengths[3] = {0};
    const char *at = cell;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        lengths[i] = strspn(at, "0123456789");
        at += lengths[i];
        at += lengths[i] && *at && strchr("-/.", *at);
    }
    const char *colon = strchr(cell, ':');
    return (lengths[0] && lengths[1] && lengths[1] <= 2 && lengths[2] &&
            (lengths[0] == 4 ? lengths[2] <= 2 : lengths[0] <= 2 && lengths[2] == 4)) ||
           (colon && colon > cell && isdigit((unsigned char)colon[-1]) &&
            strspn(colon + 1, "0123456789") == 2 && strchr(cell, ' '));
}
