/*
 * A range of commits along first parents, oldest first, with the timeline of their series. The
 * history picture and the site draw from it. It holds summaries from the cache and no profiles;
 * history_load reads those.
 */
#ifndef PERF_HISTORY_COMMIT_RANGE_H
#define PERF_HISTORY_COMMIT_RANGE_H

#include "history/history.h"
#include "plugin/view.h"
#include "timeline/timeline.h"
#include "vcs/commit.h"
#include "vcs/repo.h"

struct commit_range_request {
    struct repo *repo;
    const struct history *history;
    const char *cache_folder;
    const char *const *revisions;         /* as for git log, ending in NULL; none means HEAD */
    int64_t limit;                        /* only the newest so many commits; 0 for all */
    const struct strlist *job_globs;      /* or NULL */
    const struct view_settings *settings; /* which series to keep */
    bool keeps_judged;       /* also the details that get a verdict, such as CPU time */
    bool is_raw;             /* as collected, rather than as configured */
    bool starts_at_measured; /* leaves out the commits before the first profile */
};

struct commit_range {
    struct view_source *sources;         /* the unmeasured commits too */
    struct commit_summary *summaries;    /* one for each source */
    char (*labels)[SHORT_ID_LENGTH + 1]; /* likewise */
    size_t count, capacity, summary_capacity;
    struct merged_commit *merged; /* the measured commits of the branches that they merge */
    size_t merged_count, merged_capacity;
    struct timeline timeline;
    struct names strings; /* what the sources and the summaries point to */
};

/* Free `out` whatever the result. */
int commit_range_load(struct commit_range *out, const struct commit_range_request *request);
void commit_range_free(struct commit_range *commits);
/* Gives the source at `place` the acceptances of `commit`, which is its own or one that it merged.
 */
void commit_range_add_acceptances(struct commit_range *commits, size_t place, struct store *store,
                                  const struct commit *commit);

#endif
