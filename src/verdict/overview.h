/* What makes a comparison of many series short enough to read. */
#ifndef PERF_VERDICT_OVERVIEW_H
#define PERF_VERDICT_OVERVIEW_H

#include "check/comparison.h"

/* One metric of a job that measures several things. Its strings are the comparison's. */
struct suite {
    const char *job, *collector, *metric;
    size_t count;
    bool is_exact;
    double ratio; /* the geometric mean, in which each thing weighs the same */
};

struct suite_list {
    struct suite *items;
    size_t count, capacity;
};

/* The caller frees `out->items`. */
void overview_list_suites(struct suite_list *out, const struct comparison *comparison);
/* "micro wall: +1.2% as the geometric mean of 200 series" */
NEVER_NULL char *overview_suite_sentence(const struct suite *suite);

/* Whether a long table leaves the change out, as it needs no attention. */
bool overview_folds(const struct comparison *comparison, const struct change *change);
size_t overview_count_folded(const struct comparison *comparison);
/* The places of the changes, with the worst regression first. The caller frees them. */
NEVER_NULL size_t *overview_order(const struct comparison *comparison);

#endif
