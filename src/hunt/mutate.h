/* Making patterns from samples, and from other patterns. */
#ifndef PERF_HUNT_MUTATE_H
#define PERF_HUNT_MUTATE_H

#include "config/pattern.h"
#include "hunt/dictionary.h"

struct mutator {
    struct random random;
    const struct dictionary *dictionary;
    const struct pattern *samples; /* without borders; there may be none */
    size_t sample_count;
    const struct counter *near;  /* the code that the pattern was chosen for; or NULL */
    const struct pattern *other; /* to take parts from */
};

/* Both leave a pattern that has a repeated part, and is short enough to search with. */
void mutate_anew(struct pattern *out, struct mutator *mutator);
void mutate(struct pattern *pattern, struct mutator *mutator);

#endif
