#include "collectors/complexity/pool.h"

#include <stdlib.h>

enum {
    SLACK = 2,         /* trimming sorts, so let this many bounds' worth gather first */
    STRATUM_LEAST = 1, /* with more strata than the bound, each still keeps this many */
};

static int compare_tickets(const void *left, const void *right)
{
    const double a = ((const struct pooled_sample *)left)->ticket;
    const double b = ((const struct pooled_sample *)right)->ticket;
    return (a > b) - (a < b);
}

static void drop_above_limit(struct pool *pool, struct stratum *stratum)
{
    size_t kept = 0;
    for (size_t i = 0; i < stratum->count; i++)
        if (stratum->samples[i].ticket <= stratum->ticket_limit)
            stratum->samples[kept++] = stratum->samples[i];
    pool->sample_count -= stratum->count - kept;
    stratum->count = kept;
}

/* The most that each stratum may keep, such that small ones leave their room to the others. */
static size_t find_quota(const struct pool *pool, size_t bound)
{
    size_t fits = STRATUM_LEAST;
    for (size_t too_many = bound + 1; fits + 1 < too_many;) {
        const size_t quota = (fits + too_many) / 2;
        size_t kept = 0;
        for (size_t i = 0; i < pool->stratum_count; i++)
            kept += pool->strata[i].count < quota ? pool->strata[i].count : quota;
        *(kept <= bound ? &fits : &too_many) = quota;
    }
    return fits;
}

static void trim(struct pool *pool, size_t bound)
{
    const size_t quota = find_quota(pool, bound);
    for (size_t i = 0; i < pool->stratum_count; i++) {
        struct stratum *stratum = &pool->strata[i];
        if (stratum->count <= quota)
            continue;
        qsort(stratum->samples, stratum->count, sizeof(*stratum->samples), compare_tickets);
        stratum->ticket_limit = stratum->samples[quota - 1].ticket;
        drop_above_limit(pool, stratum);
        stratum->capacity = stratum->count;
        stratum->samples = xrealloc(stratum->samples, stratum->count, sizeof(*stratum->samples));
    }
}

static struct stratum *find_stratum(struct pool *pool, double key)
{
    size_t at = 0;
    while (at < pool->stratum_count && pool->strata[at].key < key)
        at++;
    if (at == pool->stratum_count || pool->strata[at].key != key) {
        pool->strata = array_reserve(pool->strata, &pool->stratum_capacity, pool->stratum_count + 1,
                                     sizeof(*pool->strata));
        memmove(&pool->strata[at + 1], &pool->strata[at],
                (pool->stratum_count++ - at) * sizeof(*pool->strata));
        pool->strata[at] = (struct stratum){.key = key, .ticket_limit = 1};
    }
    return &pool->strata[at];
}

void pool_add(struct pool *pool, double key, const struct pooled_sample *samples, size_t count,
              double calls, size_t bound, struct random *random)
{
    if (!count)
        return;
    struct stratum *stratum = find_stratum(pool, key);
    /* These samples are the calls whose tickets fell below the share that was kept. */
    const double share = calls > (double)count ? (double)count / calls : 1;
    if (share < stratum->ticket_limit) {
        stratum->ticket_limit = share;
        drop_above_limit(pool, stratum);
    }
    for (size_t i = 0; i < count; i++) {
        const double ticket = random_unit(random) * share;
        if (ticket > stratum->ticket_limit)
            continue;
        *ARRAY_PUSH(stratum->samples, stratum->count, stratum->capacity) =
            (struct pooled_sample){samples[i].size, samples[i].value, ticket};
        pool->sample_count++;
    }
    pool->calls += calls;
    if (pool->sample_count > SLACK * (bound + pool->stratum_count))
        trim(pool, bound);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct pooled_sample *a = left;
    const struct pooled_sample *b = right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
                              : (a->value > b->value) - (a->value < b->value);
}

void pool_thin_evenly(struct pool *pool, size_t bound)
{
    const size_t quota = find_quota(pool, bound);
    for (size_t i = 0; i < pool->stratum_count; i++) {
        struct stratum *stratum = &pool->strata[i];
        if (stratum->count <= quota)
            continue;
        qsort(stratum->samples, stratum->count, sizeof(*stratum->samples), compare_ranks);
        for (size_t j = 0; j < quota; j++)
            stratum->samples[j] = stratum->samples[(2 * j + 1) * stratum->count / (2 * quota)];
        pool->sample_count -= stratum->count - quota;
        stratum->count = quota;
    }
}

void pool_fill_series(struct series *series, struct pool *pool, size_t bound, bool has_sizes)
{
    trim(pool, bound);
    for (size_t i = 0; i < pool->stratum_count; i++) {
        for (size_t j = 0; j < pool->strata[i].count; j++) {
            const struct pooled_sample *sample = &pool->strata[i].samples[j];
            series_add_at(series, has_sizes ? &sample->size : NULL, sample->value);
        }
    }
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->stratum_count; i++)
        free(pool->strata[i].samples);
    free(pool->strata);
    *pool = (struct pool){0};
}
