/*
 * A range of commits as the sources of a view, oldest first, the unmeasured ones too.
 *
 *     struct chronicle chronicle;
 *     int result = commit_range_load(&chronicle, repo, history, &(struct commit_range_request){0});
 *     const struct view_input input = {chronicle.sources, chronicle.count, settings};
 *
 * So that memory does not grow with the samples, trees and series are condensed (see
 * profile/function_floor.h and spread.h). For anything but a history, load a commit with
 * history_load.
 */
#ifndef PERF_HISTORY_COMMIT_RANGE_H
#define PERF_HISTORY_COMMIT_RANGE_H

#include "history/acceptance.h"
#include "history/history.h"
#include "plugin/view.h"

struct commit_range_request {
    const char *const *revisions;         /* as for git log, ending in NULL; none means HEAD */
    int64_t limit;                        /* only the newest so many commits; 0 for all */
    const struct strlist *job_globs;      /* or NULL */
    const struct view_settings *settings; /* only the series that these want; NULL keeps all */
    bool is_raw;                          /* as collected, rather than as configured */
    bool follows_merges;                  /* also the commits of merged branches */
    bool starts_at_measured;              /* leaves out the commits before the first profile */
};

/* What a source points into. */
struct commit_range_entry {
    struct commit commit; /* without its message */
    char label[SHORT_ID_LENGTH + 1];
    char *tags;
    struct acceptance_list acceptances;
    struct view_acceptance *view_acceptances;
    struct profile_list profiles;
};

struct commit_range {
    struct view_source *sources;        /* the caller may set their links, which stay its own */
    struct commit_range_entry *entries; /* one for each source */
    size_t count, capacity;
};

/* Free `out` whatever the result. */
int commit_range_load(struct commit_range *out, struct repo *repo, const struct history *history,
                      const struct commit_range_request *request);
void commit_range_free(struct commit_range *commits);

/*
 * The steps of commit_range_load, for a caller that gets the profiles in its own way: list the
 * entries, give each its condensed profiles, and finish, which makes the sources and may drop
 * entries.
 */
int commit_range_list(struct commit_range *out, struct repo *repo, const struct history *history,
                      const struct commit_range_request *request);
void commit_range_condense(struct profile_list *profiles, const struct view_settings *settings);
void commit_range_finish(struct commit_range *commits, const struct commit_range_request *request);
struct view_source commit_range_source(const struct commit_range_entry *entry);

#endif
