/* What the pages show: the commits of the range, and each series along them. */
#ifndef PERF_SITE_MODEL_H
#define PERF_SITE_MODEL_H

#include "history/commit_range.h"
#include "site/site.h"
#include "timeline/timeline.h"

/* "Recent" is so many of the newest measured commits. */
enum { SITE_RECENT_COMMITS = 30 };

/* What happened to a series at one of its points. */
struct site_change {
    const struct timeline_point *point;
    double ratio; /* NaN if there is nothing to compare with */
    enum { CHANGE_PLAIN, CHANGE_STEP, CHANGE_DRIFT } kind;
    bool is_slight; /* of a function that is too small to matter, before and after */
};

/* One job, collector, name and metric. It has a line for each machine and definition of the job. */
struct site_series {
    uint64_t id;
    const struct timeline_series **lines;
    size_t count, capacity;
};

struct site {
    const struct site_request *request;
    struct commit_range_request range;
    struct commit_range commits;
    struct commit_summary *summaries; /* one for each commit of the chronicle */
    size_t measured_count;            /* of commits with a profile */
    size_t first_recent;              /* a place in the chronicle */
    struct timeline timeline;
    struct site_series *series; /* without the details, such as cpu */
    size_t series_count, series_capacity;
    bool has_machines; /* more than one */
    char *forge;       /* see forge.h; or NULL */
};

/* Sets the forge, and the chronicle's entries without profiles. Free `out` whatever the result. */
int site_open(struct site *out, const struct site_request *request);
/* Sets the rest, once the entries have their profiles. */
void site_trace_series(struct site *site);
void site_free(struct site *site);

/* These stand for users' names in paths and anchors. */
uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series);
uint64_t site_job_id(const char *job, const char *collector, const char *machine);

/* The job, and the series' own name where that says more. */
NEVER_NULL char *site_series_name(const struct profile_summary *profile,
                                  const struct series_summary *series);
const struct timeline_point *site_newest(const struct timeline_series *line);

/* A step or a drift that ends at the point, or else the change from the point before. */
struct site_change site_change_at(const struct timeline_series *line, size_t point);
/* The largest recent step or drift, or else the newest change if that is recent. */
struct site_change site_recent_change(const struct site *site, const struct timeline_series *line);
/* For ordering: doubling and halving are equally large, and no change at all is the least. */
double site_change_size(const struct site_change *change);

#endif
