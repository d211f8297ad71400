/*
 * A range of commits as the sources of a view, oldest first, the unmeasured ones too.
 *
 *     struct chronicle chronicle;
 *     int result = chronicle_load(&chronicle, repo, history, &(struct chronicle_request){0});
 *     const struct view_input input = {chronicle.sources, chronicle.count, settings};
 *
 * So that memory does not grow with the samples, trees and series are condensed (see
 * profile/function_floor.h and spread.h). For anything but a history, load a commit with
 * history_load.
 */
#ifndef PERF_HISTORY_CHRONICLE_H
#define PERF_HISTORY_CHRONICLE_H

#include "history/acceptance.h"
#include "history/history.h"
#include "plugin/view.h"

struct chronicle_request {
    const char *const *revisions;         /* as for git log, ending in NULL; none means HEAD */
    int64_t limit;                        /* only the newest so many commits; 0 for all */
    const struct strlist *job_globs;      /* or NULL */
    const struct view_settings *settings; /* only the series that these want; NULL keeps all */
    bool is_raw;                          /* as collected, rather than as configured */
    bool follows_merges;                  /* also the commits of merged branches */
    bool starts_at_measured;              /* leaves out the commits before the first profile */
};

/* What a source points into. */
struct chronicle_entry {
    struct commit commit; /* without its message */
    char label[SHORT_ID_LENGTH + 1];
    char *tags;
    struct acceptance_list acceptances;
    struct view_acceptance *view_acceptances;
    struct profile_list profiles;
};

struct chronicle {
    struct view_source *sources;     /* the caller may set their links, which stay its own */
    struct chronicle_entry *entries; /* one for each source */
    size_t count, capacity;
};

/* Free `out` whatever the result. */
int chronicle_load(struct chronicle *out, struct repo *repo, const struct history *history,
                   const struct chronicle_request *request);
void chronicle_free(struct chronicle *chronicle);

/*
 * The steps of chronicle_load, for a caller that gets the profiles in its own way: list the
 * entries, give each its condensed profiles, and finish, which makes the sources and may drop
 * entries.
 */
int chronicle_list(struct chronicle *out, struct repo *repo, const struct history *history,
                   const struct chronicle_request *request);
void chronicle_condense(struct profile_list *profiles, const struct view_settings *settings);
void chronicle_finish(struct chronicle *chronicle, const struct chronicle_request *request);
struct view_source chronicle_source(const struct chronicle_entry *entry);

#endif
