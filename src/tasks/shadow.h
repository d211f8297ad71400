/*
 * Which vertices have touched which bytes. Adding a range and asking about one take logarithmic
 * time, however long it is. Announce every range that will be added, then seal; start from zeroes.
 */
#ifndef PERF_TASKS_SHADOW_H
#define PERF_TASKS_SHADOW_H

#include "tasks/precedence.h"

struct byte_range {
    uint64_t from, to; /* `to` is past the last byte */
};

/* A segment tree, whose leaves are the stretches between neighbouring bounds. */
struct shadow {
    uint64_t *bounds;
    size_t bound_count, bound_capacity;
    struct vertex_set *touching; /* for each node: the vertices that touched some of it */
    struct vertex_set *covering; /* for each inner node: those that touched all of it */
};

void shadow_announce(struct shadow *shadow, struct byte_range range);
void shadow_seal(struct shadow *shadow);
/* The current vertex touches this range, which is not empty. */
void shadow_add(struct shadow *shadow, struct byte_range range, struct precedence *precedence);
/* Whether a vertex that touched one of these bytes may run together with the current one. */
bool shadow_is_parallel(const struct shadow *shadow, struct byte_range range,
                        struct precedence *precedence);
void shadow_free(struct shadow *shadow);

#endif
