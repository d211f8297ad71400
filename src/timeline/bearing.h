/* Whether a change is for the better, the same in the log, the site and the history picture. */
#ifndef PERF_TIMELINE_BEARING_H
#define PERF_TIMELINE_BEARING_H

#include <stdbool.h>

enum bearing { BEARING_NEUTRAL, BEARING_WORSE, BEARING_BETTER, BEARING_COUNT };

/* The least change of the span that makes a change of parallelism better or worse. */
#define BEARING_SPAN_RATIO 1.1

/*
 * Parallelism is work over span, so less work alone lowers it, and that is no loss. `span_ratio`
 * tells how its span moved, and is NaN for every other series.
 */
static inline enum bearing bearing_of(double ratio, bool higher_is_better, double span_ratio)
{
    if (ratio > 1 ? span_ratio > 1 / BEARING_SPAN_RATIO : span_ratio < BEARING_SPAN_RATIO)
        return BEARING_NEUTRAL;
    return (ratio > 1) == higher_is_better ? BEARING_BETTER : BEARING_WORSE;
}

#endif
