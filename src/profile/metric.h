/* What the gate and the history agree on about a series: whether it counts, and what is noise. */
#ifndef PERF_PROFILE_METRIC_H
#define PERF_PROFILE_METRIC_H

#include "util/text.h"

/* A small program's peak moves by a few hundred kilobytes from run to run. */
#define METRIC_MEMORY_FLOOR_BYTES 8e6

/* Of a task graph. The gate judges the second by the first. */
#define METRIC_SPAN "span"
#define METRIC_PARALLELISM "parallelism"

/* User and system time are not: the kernel splits them coarsely, and their sum is judged. */
static inline bool metric_is_judged(const char *metric, bool is_detail)
{
    return !is_detail || text_equal(metric, "cpu");
}

static inline bool metric_is_peak_memory(const char *metric)
{
    return text_equal(metric, "rss");
}

/* Whether it varies from run to run, as times and rates do and counts do not. */
static inline bool metric_is_timing(const char *unit)
{
    return !text_equal(unit, "count") && !text_equal(unit, "B");
}

/* Caches turn linear and n log n into each other, so the two classes count as one. */
static inline const char *metric_class_family(const char *class_name)
{
    return text_equal(class_name, "linearithmic") ? "linear" : class_name;
}

#endif
