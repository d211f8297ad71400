/* The readers of two frameworks, for a caller that must also know what the framework calls things.
 */
#ifndef PERF_FORMATS_BENCHMARK_LISTING_H
#define PERF_FORMATS_BENCHMARK_LISTING_H

#include "formats/input.h"
#include "profile/profile.h"

/* Start from a zeroed one. It is filled even if the file holds no result. */
struct benchmark_listing {
    struct strlist names;   /* in the file's order; Catch2's include those that failed */
    struct strlist filters; /* for each name, what selects it: itself, or Catch2's test case */
};

int google_benchmark_read(struct profile *profile, struct benchmark_listing *listing,
                          struct input *input);
int catch2_read(struct profile *profile, struct benchmark_listing *listing, struct input *input);

static inline void benchmark_listing_free(struct benchmark_listing *listing)
{
    strlist_free(&listing->names);
    strlist_free(&listing->filters);
}

#endif
