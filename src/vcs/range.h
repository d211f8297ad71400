/* The commits of a range, thinned. The same history gives the same list in every clone. */
#ifndef PERF_VCS_RANGE_H
#define PERF_VCS_RANGE_H

#include <stdint.h>

#include "vcs/repo.h"

/* Zeroed, it keeps every commit. `every` counts what the others leave, from the newest. */
struct thinning {
    bool first_parent;
    bool tags;
    char *since; /* a date as git reads it, in UTC unless it names a zone; or NULL */
    int64_t every;
};

struct range {
    struct object_id *commits; /* newest first, and none before its children */
    size_t count, capacity;
};

/* `revisions` is one word as for git log. Free `out->commits` whatever the result. */
int range_list(struct range *out, const struct repo *repo, const char *revisions,
               const struct thinning *thinning);

#endif
