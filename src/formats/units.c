#include "formats/units.h"

#include <float.h>
#include <math.h>
#include <strings.h>

#include "util/alloc.h"

struct unit_names {
    double factor;
    const char *names[8];
};

static const struct unit_names times[] = {
    {1e-3, {"ps", "picosecond"}},
    {1, {"ns", "nsec", "nanos", "nanosec", "nanosecond"}},
    /* The micro sign, the Greek mu, and the capital of both. */
    {1e3, {"us", "\u00B5s", "\u03BCs", "\u039Cs", "usec", "\u00B5sec", "micros", "microsecond"}},
    {1e6, {"ms", "msec", "millis", "millisec", "millisecond"}},
    {1e9, {"s", "sec", "second"}},
    {60e9, {"min", "minute"}},
    {3600e9, {"h", "hr", "hour"}},
};

static const struct unit_names amounts[] = {
    {1, {"B", "byte"}},
    {1e3, {"kB", "kbyte", "kilobyte"}},
    {1e6, {"MB", "mbyte", "megabyte"}},
    {1e9, {"GB", "gbyte", "gigabyte"}},
    {1e12, {"TB", "terabyte"}},
    {0x1p10, {"KiB", "kibibyte"}},
    {0x1p20, {"MiB", "mebibyte"}},
    {0x1p30, {"GiB", "gibibyte"}},
    {0x1p40, {"TiB", "tebibyte"}},
};

/* Only words have plurals: "MBs" is a rate. */
static bool is_spelling(const char *text, const char *name)
{
    const size_t length = strlen(name);
    const bool is_word = length >= 3 && name[length - 1] != 'B' && name[length - 1] != 's';
    return strncasecmp(text, name, length) == 0 &&
           (!text[length] || (is_word && strcasecmp(text + length, "s") == 0));
}

static double find_factor(const struct unit_names *units, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < COUNT_OF(units[i].names) && units[i].names[j]; j++)
            if (is_spelling(name, units[i].names[j]))
                return units[i].factor;
    return 0;
}

bool unit_find(struct unit_conversion *out, const char *name)
{
    const double time = find_factor(times, COUNT_OF(times), name);
    const double amount = find_factor(amounts, COUNT_OF(amounts), name);
    if (time > 0)
        *out = (struct unit_conversion){"ns", "wall", time};
    else if (amount > 0)
        *out = (struct unit_conversion){"B", "bytes", amount};
    return time > 0 || amount > 0;
}

double unit_multiple(char letter)
{
    static const char letters[] = "kKMG";
    static const double factors[] = {1e3, 1e3, 1e6, 1e9};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? factors[found - letters] : 0;
}

double unit_convert(double value, double factor)
{
    if (factor == 1)
        return value;
    const double product = value * factor;
    const double whole = rint(product);
    return fabs(product - whole) <= 2 * DBL_EPSILON * fabs(product) ? whole : product;
}
