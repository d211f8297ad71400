/* The timeline that ends at one commit: of its own jobs, as far back as judging it needs. */
#ifndef PERF_HISTORY_LINEAGE_H
#define PERF_HISTORY_LINEAGE_H

#include "history/window.h"

struct lineage {
    struct commit_summary *summaries; /* of measured commits only, oldest first */
    size_t count, capacity;
    struct timeline timeline;
};

/* It is empty for a commit without profiles. Free `out` whatever the result. */
int lineage_load(struct lineage *out, const struct previous_search *search,
                 const struct object_id *commit);
void lineage_free(struct lineage *lineage);

/* The commit's own place in it. */
struct window_view lineage_view(const struct lineage *lineage);

#endif
