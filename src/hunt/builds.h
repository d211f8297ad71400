/* The builds of one job that a hunt runs. Each is made when it is first needed. */
#ifndef PERF_HUNT_BUILDS_H
#define PERF_HUNT_BUILDS_H

#include "hunt/corpus.h"
#include "run/workspace.h"

enum build_kind { BUILD_COUNTED, BUILD_PLAIN, BUILD_BASE, BUILD_KINDS };

struct build {
    struct job job;
    struct profile profile;
    struct measurement measurement;
    struct pool pool;
    bool is_begun, is_open;
};

/* Set the first group of fields and zero the rest. */
struct builds {
    const struct job *job;
    const struct registry *registry;
    struct workspaces *own, *base; /* `base` may be NULL */

    struct pattern_list samples; /* ordinary inputs, without borders */
    struct pattern given;        /* the job's input, if that is a pattern */
    int64_t building_ns;         /* which no budget pays for */

    /* private */
    struct build items[BUILD_KINDS];
    char *suffix;
};

/* The counted build comes first, as it finds the samples. Without a base, its pool is NULL. */
int builds_find_pool(struct pool **out, struct builds *builds, enum build_kind kind);
void builds_free(struct builds *builds);

#endif
