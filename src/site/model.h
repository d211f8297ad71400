/* What the pages show: the commits of the range, and each series along them. */
#ifndef PERF_SITE_MODEL_H
#define PERF_SITE_MODEL_H

#include "history/commit_range.h"
#include "site/site.h"

/* "Recent" is so many of the newest measured commits. */
enum { SITE_RECENT_COMMITS = 30 };

/* One job, collector, name and metric. It has a line for each machine and definition of the job. */
struct site_series {
    uint64_t id;
    const struct timeline_series **lines;
    size_t count, capacity;
};

struct site {
    const struct site_request *request;
    struct commit_range commits;
    size_t measured_count;      /* of commits with a profile */
    size_t first_recent;        /* a place among the commits */
    struct site_series *series; /* without the details, such as cpu */
    size_t series_count, series_capacity;
    bool has_machines; /* more than one */
    char *forge;       /* a commit's web address without its id; or NULL */
};

/* Free `out` whatever the result. */
int site_open(struct site *out, const struct site_request *request);
void site_free(struct site *site);

/* These stand for users' names in paths and anchors. */
uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series);
uint64_t site_job_id(const char *job, const char *collector, const char *machine);

/* The job, and the series' own name where that says more. */
NEVER_NULL char *site_series_name(const struct profile_summary *profile,
                                  const struct series_summary *series);

#endif
