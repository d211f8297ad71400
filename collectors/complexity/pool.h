/*
 * The samples of one function, gathered over threads and runs within a bound. They are kept in
 * strata (the job's sizes, or powers of two of the function's own), which get equal room. Within a
 * stratum every call has the same chance to stay, whichever thread or run made it.
 */
#ifndef PERF_COMPLEXITY_POOL_H
#define PERF_COMPLEXITY_POOL_H

#include "profile/series.h"
#include "util/random.h"

struct pooled_sample {
    double size, value;
    double ticket; /* uniform from 0 to 1 over all calls: the lowest stay */
};

struct stratum {
    double key;
    double ticket_limit;
    struct pooled_sample *samples;
    size_t count, capacity;
};

struct pool {
    struct stratum *strata;
    size_t stratum_count, stratum_capacity;
    size_t sample_count;
    double calls; /* that the samples stand for */
};

/* `samples` (without tickets) are a uniform sample of `calls` calls. About `bound` stay in all. */
void pool_add(struct pool *pool, double key, const struct pooled_sample *samples, size_t count,
              double calls, size_t bound, struct random *random);
/* Keeps about `bound`, evenly spaced by rank and not by chance, so that the medians stay. */
void pool_thin_evenly(struct pool *pool, size_t bound);
void pool_fill_series(struct series *series, struct pool *pool, size_t bound, bool has_sizes);
void pool_free(struct pool *pool);

#endif
