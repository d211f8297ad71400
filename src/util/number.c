#include "util/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "util/text.h"

/* strtod alone would also take blanks, hexadecimals, "nan" and "inf". */
static const char *read_real(double *out, const char *text)
{
    char *end = NULL;
    *out = strtod(text, &end);
    const bool is_decimal = (size_t)(end - text) <= strspn(text, "0123456789+-.eE");
    return end != text && is_decimal && isfinite(*out) ? end : NULL;
}

bool number_parse_real(double *out, const char *text)
{
    const char *end = read_real(out, text);
    return end && *end == '\0';
}

bool number_parse_int(int64_t *out, const char *text)
{
    char digits[64] = "";
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        if (length + 1 == sizeof(digits) || isspace((unsigned char)*at))
            return false;
        if (*at != '_' || at == text || !isdigit((unsigned char)at[1]))
            digits[length++] = *at;
    }
    char *end = NULL;
    errno = 0;
    *out = strtoll(digits, &end, 10);
    if (end != digits && *end == '\0')
        return errno == 0;
    double real = 0;
    if (!number_parse_real(&real, digits) || !number_is_whole(real))
        return false;
    *out = (int64_t)real;
    return true;
}

bool number_parse_duration(int64_t *out, const char *text)
{
    static const struct unit_scale units[] = {
        {1e9, ""},  {1, "ns"},    {1e3, "us"}, {1e3, "µs"},   {1e6, "ms"},
        {1e9, "s"}, {1e9, "sec"}, {60e9, "m"}, {60e9, "min"}, {3600e9, "h"},
    };
    double amount = 0;
    const char *unit = read_real(&amount, text);
    if (!unit || amount < 0)
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i].label) == 0 && amount * units[i].factor < 4e18) {
            *out = llround(amount * units[i].factor);
            return true;
        }
    }
    return false;
}

/* Pictures hold many thousands of these, for which printf is slow. */
static struct number_text whole_text(int64_t value)
{
    struct number_text out;
    char digits[20];
    size_t count = 0;
    size_t length = 0;
    for (int64_t rest = value < 0 ? -value : value; rest || !count; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (value < 0)
        out.text[length++] = '-';
    while (count)
        out.text[length++] = digits[--count];
    out.text[length] = '\0';
    return out;
}

__extension__ typedef unsigned __int128 uint128;

/* `digits` with the point before its last `decimals`, and without zeros at the end. */
static struct number_text decimal_text(bool is_negative, uint64_t digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char reversed[32];
    size_t count = 0;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            reversed[count++] = '.';
        reversed[count++] = (char)('0' + digits % 10);
    }
    struct number_text out = {"-"};
    for (size_t length = is_negative; count;)
        out.text[length++] = reversed[--count];
    return out;
}

/*
 * What printf and strtod would settle on, in whole numbers and much sooner. It leaves to them
 * what needs an exponent, and the powers of two, whose neighbours are not equally far.
 */
static bool find_decimal_text(struct number_text *out, double value)
{
    int exponent = 0;
    const double size = fabs(value);
    const double fraction = frexp(size, &exponent);
    if (!(size >= 1e-3 && size < 1e14) || fraction == 0.5)
        return false;
    const uint128 one = (uint128)1 << (DBL_MANT_DIG - exponent);
    const uint64_t mantissa = (uint64_t)(fraction * NUMBER_EXACT_MAX);
    uint128 scale = 1; /* 10^decimals, and so also the distance between doubles in `scaled` */
    for (int decimals = 0;; decimals++, scale *= 10) {
        const uint128 scaled = mantissa * scale;
        uint64_t digits = (uint64_t)(scaled >> (DBL_MANT_DIG - exponent));
        if (digits < UINT64_C(100000000000000))
            continue;
        const uint128 rest = scaled & (one - 1);
        const bool rounds_up = 2 * rest > one || (2 * rest == one && digits % 2);
        if (2 * (rounds_up ? one - rest : rest) < scale) {
            *out = decimal_text(value < 0, digits + rounds_up, decimals);
            return true;
        }
    }
}

struct number_text number_exact(double value)
{
    if (number_is_whole(value))
        return whole_text((int64_t)value);
    struct number_text out;
    if (find_decimal_text(&out, value))
        return out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof(out.text), "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

/* As "%.*f", only sooner, for a size from 0.01 to 1e9 and at most two decimals. Returns the end. */
static char *write_fixed(char *out, double size, int decimals)
{
    static const uint64_t scales[] = {1, 10, 100};
    int exponent = 0;
    const uint64_t scaled =
        (uint64_t)(frexp(size, &exponent) * NUMBER_EXACT_MAX) * scales[decimals];
    const uint64_t one = UINT64_C(1) << (DBL_MANT_DIG - exponent);
    const uint64_t rest = scaled % one;
    uint64_t digits = scaled / one;
    digits += 2 * rest > one || (2 * rest == one && digits % 2);
    out = stpcpy(out, whole_text((int64_t)(digits / scales[decimals])).text);
    if (decimals)
        *out++ = '.';
    for (int place = decimals; place-- > 0;)
        *out++ = (char)('0' + digits / scales[place] % 10);
    *out = '\0';
    return out;
}

struct unit_scale number_scale(double value, const char *unit)
{
    static const struct {
        const char *unit;
        const char *labels[6];
    } families[] = {
        {"ns", {"ns", "µs", "ms", "s"}},
        {"B", {"B", "kB", "MB", "GB", "TB"}},
        {"B/s", {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"}},
        {"count", {"", "k", "M", "G", "T"}},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!text_equal(unit, families[i].unit))
            continue;
        const char *const *label = families[i].labels;
        double factor = 1;
        for (; label[1] && fabs(value) / factor >= 999.5; label++)
            factor *= 1000;
        return (struct unit_scale){factor, *label};
    }
    return (struct unit_scale){1, unit ? unit : ""};
}

struct number_text number_human(double value, const char *unit)
{
    struct number_text out = {"-"};
    if (!isfinite(value))
        return out;
    const struct unit_scale scale = number_scale(value, unit);
    const double shown = value / scale.factor;
    const double size = fabs(shown);
    const char *gap = *scale.label ? " " : "";
    int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    if (scale.factor == 1 && number_is_whole(shown))
        decimals = 0;
    if (size >= 1e9 || size < 0.995) {
        snprintf(out.text, sizeof(out.text), "%.3g%s%.32s", shown, gap, scale.label);
        return out;
    }
    char *end = stpcpy(write_fixed(out.text + (shown < 0), size, decimals), gap);
    *(char *)mempcpy(end, scale.label, strnlen(scale.label, 32)) = '\0';
    return out;
}

struct number_text number_change(double ratio)
{
    struct number_text out = {""};
    const double percent = (ratio - 1) * 100;
    if (!isfinite(ratio) || ratio < 0)
        return out;
    if (ratio >= 1.995)
        snprintf(out.text, sizeof(out.text), "%.*fx", ratio < 9.95, fmin(ratio, 1e15));
    else if (ratio > 1e-15 && ratio < 0.05)
        snprintf(out.text, sizeof(out.text), "1/%.0fx", 1 / ratio);
    else if (fabs(percent) < 0.05)
        snprintf(out.text, sizeof(out.text), "0%%");
    else
        stpcpy(write_fixed(stpcpy(out.text, percent < 0 ? "-" : "+"), fabs(percent),
                           fabs(percent) < 9.95),
               "%");
    return out;
}

struct number_text number_date(int64_t seconds)
{
    struct number_text date = {""};
    const time_t time = (time_t)seconds;
    struct tm parts;
    if (gmtime_r(&time, &parts))
        strftime(date.text, sizeof(date.text), "%Y-%m-%d", &parts);
    return date;
}
