/*
 * Splitting work among machines that never talk, and ordering it. It is all arithmetic on places
 * in the config and in the history: neither the store nor the machine has a say.
 */
#ifndef PERF_RUN_SHARD_H
#define PERF_RUN_SHARD_H

#include <stddef.h>

struct shard {
    size_t index; /* from 0 */
    size_t count;
};

/* Reads K/N, where K counts from 1. */
int shard_parse(struct shard *out, const char *text);

/*
 * The index of the shard that measures a job at a commit. With enough jobs, each stays on one
 * shard. With fewer, each is dealt out over as few shards as an even load allows.
 */
size_t shard_of(size_t shard_count, size_t job, size_t job_count, size_t commit);

/* Fills `order` with 0 to count - 1: both ends, the middle, the quarters, and so on. */
void shard_order_coarse_first(size_t *order, size_t count);

#endif
