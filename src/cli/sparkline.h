/* A series' recent values as a row of block characters. */
#ifndef PERF_CLI_SPARKLINE_H
#define PERF_CLI_SPARKLINE_H

#include "timeline/timeline.h"

enum { SPARKLINE_VALUES = 10 };

struct sparkline {
    char text[SPARKLINE_VALUES * sizeof("█")];
};

/* The values up to `last`, which is one of the series' points. One value alone gives "". */
struct sparkline sparkline_of(const struct timeline_series *series,
                              const struct timeline_point *last);
/* False for TERM=dumb, and for a locale that is set and is not UTF-8. */
bool sparkline_suits_terminal(void);

#endif
