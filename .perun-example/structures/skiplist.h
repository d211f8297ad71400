/* A skip list. Its count is watched, so each call has only to name the list that it works on. */
#ifndef SKIPLIST_H
#define SKIPLIST_H

#include "support.h"

enum { SKIPLIST_LEVELS_MAX = 32 };

struct skiplist {
    struct skiplist_node *head;
    size_t count;
    size_t levels; /* in use */
    size_t levels_max;
    double promotion; /* the chance that a node on one level is on the next one too */
    uint64_t random;
    struct skiplist_block *blocks[SKIPLIST_LEVELS_MAX]; /* the newest for each height of node */
};

/* `levels_max` is from 1 to SKIPLIST_LEVELS_MAX. The list must not move until it is freed. */
void skiplist_init(struct skiplist *list, size_t levels_max, double promotion, uint64_t seed);
/* False if the key is there already. */
bool skiplist_insert(struct skiplist *list, uint32_t key);
bool skiplist_contains(const struct skiplist *list, uint32_t key);
void skiplist_free(struct skiplist *list);

#endif
