/* The static site: an overview, a page for each series and one for each commit; see docs/site.md.
 */
#ifndef PERF_SITE_SITE_H
#define PERF_SITE_SITE_H

#include "history/history.h"
#include "vcs/repo.h"

#define SITE_FRONT_PAGE "index.html"

struct site_request {
    const char *folder;
    const char *cache_folder; /* for what a second run need not read again */
    const char *title;
    const char *const *revisions; /* as for git log, ending in NULL */
    int64_t limit;                /* only the newest so many commits; 0 for all */
    const struct strlist *job_globs;
    struct repo *repo;
    const struct history *history;
    const struct registry *registry; /* for its views */
};

struct site_report {
    size_t commits;       /* those with a profile */
    size_t drawn_commits; /* of them, those whose pages were missing or out of date */
    size_t series;
    size_t written, removed; /* files */
};

/* Fails, with the folder untouched, if no commit of the range has a profile. */
int site_write(struct site_report *out, const struct site_request *request);

#endif
