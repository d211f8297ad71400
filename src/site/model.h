/* What the pages show: the commits of the range, each series along them, and how things stand. */
#ifndef PERF_SITE_MODEL_H
#define PERF_SITE_MODEL_H

#include "history/commit_range.h"
#include "site/site.h"
#include "site/status.h"

/* One job, collector, name and metric. It has a line for each machine and definition of the job. */
struct site_series {
    uint64_t id;
    const struct timeline_series **lines;
    size_t count, capacity;
    const struct track **tracks; /* one for each machine */
    size_t track_count, track_capacity;
};

struct site_commit {
    struct view_source source;
    const struct commit_summary *summary;
    size_t merge;                      /* that brought it in; SIZE_MAX for one of the line itself */
    size_t first_merged, merged_count; /* the measured commits that it brings in */
    const struct event **events;       /* the heaviest first */
    size_t event_count, event_capacity;
    bool *has_pictures;  /* for each of its profiles */
    size_t older, newer; /* the nearest commits with a page, or SIZE_MAX */
};

struct site {
    const struct site_request *request;
    struct commit_range commits;
    size_t first;              /* the commits before this one only serve to compare with */
    struct site_commit *pages; /* one for each of the commits, and then of the merged ones */
    size_t page_count;
    size_t measured_count;      /* of commits with a page */
    struct site_series *series; /* without the details, such as cpu */
    size_t series_count, series_capacity;
    struct names series_ids;
    struct status status;
    char *forge; /* a commit's web address without its id; or NULL */
};

/* Free `out` whatever the result. */
int site_open(struct site *out, const struct site_request *request);
void site_free(struct site *site);

bool site_has_page(const struct site *site, size_t commit);
bool site_has_series(const struct site *site, const struct profile_summary *profile,
                     const struct series_summary *series);

/* These stand for users' names in paths and anchors. */
uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series);
uint64_t site_job_id(const char *job, const char *collector, const char *machine);

/* The job, and the series' own name where that says more. */
NEVER_NULL char *site_series_name(const struct profile_summary *profile,
                                  const struct series_summary *series);

/* For qsort of pointers to points: the oldest first. */
int site_compare_points(const void *left, const void *right);

#endif
