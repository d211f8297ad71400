/* The commits of the site, after the older ones that its first changes are judged against. */
#ifndef PERF_SITE_RANGE_H
#define PERF_SITE_RANGE_H

#include "history/commit_range.h"

/* Sets `first` to the place of the range's own first commit. Free `out` whatever the result. */
int site_range_load(struct commit_range *out, size_t *first,
                    const struct commit_range_request *request);

#endif
