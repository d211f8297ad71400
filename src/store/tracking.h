/*
 * What gc keeps of the tracking refs. A remote's latest commit spares the next fetch from getting
 * everything again, but its ancestors hold all that the remote ever had. So the commit stays as
 * the edge of a shallow history, for as long as the remote is in use.
 */
#ifndef PERF_STORE_TRACKING_H
#define PERF_STORE_TRACKING_H

#include "store/reach.h"

#define TRACKING_PREFIX "refs/perf/remotes/"

struct tracking {
    int64_t unused_since_ns;
    struct strlist dropped; /* refs that are unused, or damaged */
    struct buffer edges;    /* the lines of git's file `shallow` */
};

/* Adds the objects of the refs that stay to `live`. */
int tracking_choose(struct tracking *tracking, struct reach *live);
/* Needs the store's locks. Afterwards nothing asks for the objects that were left out. */
int tracking_cut(const struct tracking *tracking, struct store *store);
void tracking_free(struct tracking *tracking);

#endif
