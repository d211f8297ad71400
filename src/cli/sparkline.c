#include "cli/sparkline.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

/* The full height stands for at least this share of the values, so that noise looks flat. */
static const double SPAN_MIN = 0.25;

struct sparkline sparkline_of(const struct timeline_series *series,
                              const struct timeline_point *last)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t highest = COUNT_OF(blocks) - 1;
    struct sparkline line = {""};
    const struct timeline_point *first = last;
    double low = last->value;
    double high = last->value;
    while (first > series->points && !first->is_break && last - first + 1 < SPARKLINE_VALUES) {
        first--;
        low = fmin(low, first->value);
        high = fmax(high, first->value);
    }
    const double span = fmax(high - low, SPAN_MIN * fabs(high));
    char *end = line.text;
    for (const struct timeline_point *point = first; first < last && point <= last; point++) {
        const double share = isnormal(span) ? (point->value - low) / span : 0;
        end = stpcpy(end, blocks[lround(share * (double)highest)]);
    }
    return line;
}

bool sparkline_suits_terminal(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    if (text_equal(getenv("TERM"), "dumb"))
        return false;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return true;
}
