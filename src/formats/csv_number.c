#include "formats/csv_number.h"

#include <float.h>
#include <stdlib.h>
#include <strings.h>

#include "util/number.h"
#include "util/text.h"

enum { UINT64_DIGITS = 19, EXACT_TENS_MAX = 22, NUMBER_LENGTH_MAX = 400 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static const char *add_digits(uint64_t *number, const char *at)
{
    uint64_t sum = *number;
    for (unsigned digit = 0; (digit = (unsigned char)*at - (unsigned)'0') <= 9; at++)
        sum = sum * 10 + digit;
    *number = sum;
    return at;
}

/* One operation on exact numbers rounds as strtod does, and is far quicker. */
static bool scale_digits(double *out, uint64_t digits, ptrdiff_t exponent)
{
    static const double tens[EXACT_TENS_MAX + 1] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (labs(exponent) > EXACT_TENS_MAX)
        return false;
    const double factor = tens[labs(exponent)];
    if (digits <= (uint64_t)NUMBER_EXACT_MAX) {
        *out = exponent < 0 ? (double)digits / factor : (double)digits * factor;
        return true;
    }
    /* Rounding twice is wrong only where the first lands midway between two doubles. */
    const long double wide =
        exponent < 0 ? (long double)digits / factor : (long double)digits * factor;
    *out = (double)wide;
    const long double mirrored = wide + (wide - *out);
    return LDBL_MANT_DIG >= 64 && (wide == *out || mirrored != (double)mirrored);
}

/* One or two digits. Returns `at` if none stands there. */
static const char *add_exponent(ptrdiff_t *exponent, const char *at)
{
    if (*at != 'e' && *at != 'E')
        return at;
    const char *start = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t size = 0;
    const char *end = add_digits(&size, start);
    if (end == start || end - start > 2)
        return at;
    *exponent += at[1] == '-' ? -(ptrdiff_t)size : (ptrdiff_t)size;
    return end;
}

bool cell_read_plain(double *out, const char *cell, enum decimal_mark mark)
{
    uint64_t digits = 0;
    ptrdiff_t exponent = 0;
    const char *at = add_digits(&digits, cell);
    ptrdiff_t length = at - cell;
    if (!length || length > UINT64_DIGITS)
        return false;
    if (mark != DECIMAL_AUTO && *at == (mark == DECIMAL_COMMA ? ',' : '.') && is_digit(at[1])) {
        const char *decimals = ++at;
        if (!digits)
            for (length = 0; *at == '0'; at++)
                length--;
        at = add_digits(&digits, at);
        exponent = decimals - at;
        length += at - decimals;
    }
    return !*add_exponent(&exponent, at) && length <= UINT64_DIGITS &&
           scale_digits(out, digits, exponent);
}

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
        if (next && is_digit(*next))
            return next;
    }
    return NULL;
}

static void copy_digits(char **to, const char **from)
{
    while (is_digit(**from))
        *(*to)++ = *(*from)++;
}

/* Groups have three digits, or in India two before the last. */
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

static bool read_written(struct cell_number *out, const char *at, char mark)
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
    if (*at == mark && (mark == '.' || is_digit(at[1]))) {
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
    const char character = mark == DECIMAL_COMMA ? ',' : '.';
    *out = (struct cell_number){0};
    return cell_read_plain(&out->value, cell, mark) || read_written(out, cell, character);
}

bool cell_is_missing(const char *cell)
{
    static const char *const words[] = {"",     "na",     "n/a",    "#n/a",   "<na>",     "null",
                                        "none", "nil",    "nan",    "inf",    "infinity", "?",
                                        "-",    "\u2013", "\u2014", "\u221E", "#div/0!"};
    cell += *cell == '-' || *cell == '+';
    if (is_digit(*cell))
        return false;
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
