#include "util/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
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

struct number_text number_exact(double value)
{
    struct number_text out;
    if (number_is_whole(value)) {
        snprintf(out.text, sizeof(out.text), "%" PRId64, (int64_t)value);
        return out;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof(out.text), "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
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
    if (size >= 1e9 || size < 0.995)
        snprintf(out.text, sizeof(out.text), "%.3g%s%.32s", shown, gap, scale.label);
    else
        snprintf(out.text, sizeof(out.text), "%.*f%s%.32s", decimals, shown, gap, scale.label);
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
        snprintf(out.text, sizeof(out.text), "%+.*f%%", fabs(percent) < 9.95, percent);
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
