/*
 * The part of the site's timeline that one series' picture shows. Drawing from it takes no longer
 * for there being other series. It starts where the range's first change does.
 */
#ifndef PERF_SITE_EXCERPT_H
#define PERF_SITE_EXCERPT_H

#include "site/model.h"

struct excerpt {
    size_t start, count; /* among the site's commits; places in the excerpt count from `start` */
    struct view_source *sources;
    struct commit_summary *summaries; /* with the profiles of the series' job alone */
    struct merged_commit *merged;     /* likewise */
    struct timeline timeline;
    struct timeline_point *points; /* of all its lines */
};

void excerpt_make(struct excerpt *out, const struct site *site, const struct site_series *series);
void excerpt_free(struct excerpt *excerpt);

/* Narrows a shallow copy of a summary to the profiles of one job and collector. */
void excerpt_keep_job(struct commit_summary *summary, const struct profile_summary *like);

#endif
