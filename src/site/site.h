/* The static site: an overview, and a page for each series and commit. See docs/history.md. */
#ifndef PERF_SITE_SITE_H
#define PERF_SITE_SITE_H

#include "history/commit_range.h"

#define SITE_FRONT_PAGE "index.html"

/* The owner that a site gives to `read_file`. */
struct site_file_owner {
    void *owner; /* the request's */
    const char *commit;
};

struct site_request {
    const char *folder;
    const char *title;
    struct commit_range_request range;
    const struct registry *registry; /* for its views */
    bool draws_all;                  /* the pictures of every profile, also where nothing changed */
    /* As in a view_source, for the costly lines. */
    bool (*read_file)(struct buffer *out, const void *owner, const struct profile *profile,
                      const char *path);
    void *owner;
    const char *prefix; /* the project's folder in the tree, or "" */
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
