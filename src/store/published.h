/*
 * Which commits the refs of a remote reach. The remote itself is asked, when the first question
 * comes, since tracking refs may be stale. The user's repository gains no ref and no object.
 */
#ifndef PERF_STORE_PUBLISHED_H
#define PERF_STORE_PUBLISHED_H

#include "store/remote.h"

struct published {
    struct remote *remote; /* locked; all else starts as zero */
    bool has_asked;
    bool is_complete;
    struct buffer tips;     /* a line for the object that each ref names, except the store's */
    struct strlist targets; /* the same, with each annotated tag replaced by what it names */
    struct names commits;
};

int published_has(bool *out, struct published *published, const char *commit);
void published_free(struct published *published);

#endif
