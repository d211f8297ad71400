#include "run/shard.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/number.h"

enum { SHARDS_MAX = 1000000 };

int shard_parse(struct shard *out, const char *text)
{
    const size_t length = strcspn(text, "/");
    char *first = xstrndup(text, length);
    int64_t number = 0;
    int64_t count = 0;
    const bool is_read = text[length] && number_parse_int(&number, first) &&
                         number_parse_int(&count, text + length + 1);
    free(first);
    if (!is_read || count < 1 || count > SHARDS_MAX)
        return error_set("expected K/N, such as 2/4, with at most %d shards, not '%s'", SHARDS_MAX,
                         text);
    if (number < 1 || number > count)
        return error_set("there is no shard %s; they count from 1 to %lld", text, (long long)count);
    *out = (struct shard){(size_t)number - 1, (size_t)count};
    return 0;
}

/*
 * Picture a row of slots: shard_count for each job, and job_count for each shard. Successive
 * commits visit all of a job's slots, in strides of one shard, so that a short range spreads too.
 */
size_t shard_of(size_t shard_count, size_t job, size_t job_count, size_t commit)
{
    if (job_count >= shard_count)
        return job % shard_count;
    const uint64_t shards = shard_count;
    const uint64_t visit = commit % shards;
    const uint64_t laps = visit * number_common_divisor(shards, job_count) / shards;
    const uint64_t slot = job * shards + visit * job_count % shards + laps;
    return (size_t)(slot / job_count);
}

void shard_order_coarse_first(size_t *order, size_t count)
{
    struct gap {
        size_t low, high;
    } *gaps = xcalloc(2 * count + 1, sizeof(*gaps));
    size_t placed = 0;
    size_t gap_count = 0;
    if (count > 0)
        order[placed++] = 0;
    if (count > 1) {
        order[placed++] = count - 1;
        gaps[gap_count++] = (struct gap){0, count - 1};
    }
    for (size_t i = 0; i < gap_count; i++) {
        const size_t middle = gaps[i].low + (gaps[i].high - gaps[i].low) / 2;
        if (middle == gaps[i].low)
            continue;
        order[placed++] = middle;
        gaps[gap_count++] = (struct gap){gaps[i].low, middle};
        gaps[gap_count++] = (struct gap){middle, gaps[i].high};
    }
    free(gaps);
}
