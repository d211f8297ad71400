#include "collectors/regex/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/csv_number.h"
#include "util/number.h"
#include "util/text.h"

static const char DIGITS[] = "0123456789";

/* Up to the last digit before the unit. What lies between digits is cell_read_number's to judge. */
static size_t number_length(const char *text)
{
    size_t length = strcspn(text, DIGITS);
    for (;;) {
        length += strspn(text + length, DIGITS);
        const char *rest = text + length;
        const char *next = rest;
        if (*rest == 'e' || *rest == 'E')
            next += 1 + (rest[1] == '-' || rest[1] == '+');
        else if (*rest && !isalpha((unsigned char)*rest))
            text_next_char(&next);
        if (!isdigit((unsigned char)*next))
            return length;
        length = (size_t)(next - text);
    }
}

/* Reads a number, and passes it and the blanks after it. */
static bool take_number(double *out, const char **text, enum decimal_mark mark)
{
    struct cell_number number;
    const size_t length = number_length(*text);
    char *digits = xstrndup(*text, length);
    const bool is_number = cell_read_number(&number, digits, mark);
    free(digits);
    *out = number.value;
    *text += length;
    *text += text_after(*text, "\u00A0") ? strlen("\u00A0") : strspn(*text, " \t");
    return is_number;
}

/* Two or more parts, as the shell's `time` and Go print them: 0m1.250s, 1h 5m. */
static bool read_long_time(double *out, const char *text, enum decimal_mark mark)
{
    size_t parts = 0;
    for (*out = 0; *text; parts++) {
        struct unit_conversion unit;
        double value = 0;
        if (!take_number(&value, &text, mark))
            return false;
        char *name = xstrndup(text, strcspn(text, " 0123456789"));
        const bool is_time =
            unit_find(&unit, text_equal(name, "m") ? "min" : name) && text_equal(unit.unit, "ns");
        text += strlen(name);
        text += strspn(text, " ");
        free(name);
        if (!is_time)
            return false;
        *out += unit_convert(value, unit.factor);
    }
    return parts > 1;
}

/* A letter on its own, as in 2.5k and 3M ops/s, multiplies. */
static double take_multiple(const char **text)
{
    const double factor = unit_multiple(**text);
    if (factor == 0 || ((*text)[1] && !strchr(" /", (*text)[1])))
        return 1;
    *text += 1 + strspn(*text + 1, " ");
    return factor;
}

/* Mb is megabits, which unit_find would take for megabytes. */
static bool find_unit(struct unit_conversion *out, const char *name)
{
    const bool is_bits = text_ends_with(name, "b") && isupper((unsigned char)*name);
    return !is_bits && unit_find(out, name);
}

/* A cost for each operation is a plain cost, and an amount for each time is a rate. */
static void convert(struct quantity *out, const char *unit)
{
    const char *slash = strrchr(unit, '/');
    char *amount = xstrndup(unit, slash ? (size_t)(slash - unit) : strlen(unit));
    struct unit_conversion above;
    struct unit_conversion below;
    const bool is_known = find_unit(&above, amount);
    out->is_rate = slash && find_unit(&below, slash + 1) && text_equal(below.unit, "ns");
    if (is_known)
        out->value = unit_convert(out->value, above.factor);
    if (out->is_rate) {
        out->value = unit_convert(out->value, (double)NS_PER_SECOND / below.factor);
        out->unit = xformat("%s/s", is_known ? above.unit : amount);
        out->metric = "rate";
    } else {
        out->unit = xstrdup(is_known ? above.unit : unit);
        out->metric = is_known ? above.metric : "value";
    }
    free(amount);
}

/* What follows a number must not be more of it, as in 0x1F, 1:30 and 3..5. */
static bool is_unit(const char *text)
{
    return !*text || (!strpbrk(text, DIGITS) && !strchr(".,:", *text));
}

static int refuse_number(const char *text, enum decimal_mark mark)
{
    const bool is_comma = mark == DECIMAL_COMMA;
    const char *rest = text;
    double value = 0;
    if (take_number(&value, &rest, is_comma ? DECIMAL_POINT : DECIMAL_COMMA) && is_unit(rest))
        return error_set("'%.60s' is a number only with a decimal %s; set 'decimal: %s'", text,
                         is_comma ? "point" : "comma", is_comma ? "point" : "comma");
    return error_set("'%.60s' is not a number; make the pattern match only numbers", text);
}

int quantity_read(struct quantity *out, const char *text, const char *unit, enum decimal_mark mark)
{
    const char *rest = text;
    *out = (struct quantity){0};
    if (read_long_time(&out->value, text, mark)) {
        rest = "ns";
    } else if (!take_number(&out->value, &rest, mark) || !is_unit(rest)) {
        return refuse_number(text, mark);
    }
    out->value = unit_convert(out->value, take_multiple(&rest));
    if (!*rest && unit) {
        rest = unit;
        out->value = unit_convert(out->value, take_multiple(&rest));
    }
    convert(out, rest);
    if (isfinite(out->value))
        return 0;
    replace_string(&out->unit, NULL);
    return error_set("'%.60s' is out of range", text);
}
