/* The table cells and rows that several pages have. A `commit` is a place in the site's range. */
#ifndef PERF_SITE_CELLS_H
#define PERF_SITE_CELLS_H

#include "site/page.h"

/* The short id. It leads to the job in the commit's page, or to its top if `job` is NULL. */
void link_commit(struct page *page, size_t commit, const struct profile_summary *job);

/* Opens a row that a search finds by the commit's full id and its author, too. */
void cell_open_commit_row(struct page *page, size_t commit);
void cell_commit(struct page *page, size_t commit, const struct profile_summary *job);
/* With its tags. */
void cell_subject(struct page *page, size_t commit);
/* The series' name, which leads to its page. */
void cell_series(struct page *page, const struct profile_summary *profile,
                 const struct series_summary *series);
/* The value, and the size that it is of. */
void cell_value(struct page *page, const struct series_summary *series);
/* Two cells: the amount, and its evidence, its place and the command that tells more. */
void cell_change(struct page *page, const struct timeline_point *point);

/* What a table of events tells. */
enum event_view {
    EVENTS_OF_COMMIT, /* each change as it was made */
    EVENTS_TODAY,     /* with its commit, and what has become of it */
};
void events_open_table(struct page *page, enum event_view view);
void events_add_row(struct page *page, const struct event *event, enum event_view view);
/* The commit that made the change, or the commits that it is spread over or hides in. */
void events_add_place(struct page *page, const struct event *event);
/* What is left of a regression. */
void events_add_amount(struct page *page, const struct event *event);

/* Says that a job is failing or no longer measured, and since when; nothing for a current one. */
void job_add_state(struct page *page, const struct job_status *job);
/* The reason of a failure. */
const char *job_failure(const struct profile_summary *profile);

#endif
