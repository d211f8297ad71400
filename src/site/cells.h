/* The table cells that several pages have. A `commit` is a place in the site's range. */
#ifndef PERF_SITE_CELLS_H
#define PERF_SITE_CELLS_H

#include "site/page.h"

/* Opens a row that a search finds by the commit's full id and its author, too. */
void cell_open_commit_row(struct page *page, size_t commit);
/* The short id, which leads to the job in the commit's page, or to its top if `job` is NULL. */
void cell_commit(struct page *page, size_t commit, const struct profile_summary *job);
/* With its tags. */
void cell_subject(struct page *page, size_t commit);
/* Two cells: the value, and the size that it is of. */
void cell_value(struct page *page, const struct series_summary *series);
/* Two cells: the amount, and what kind of change it is. */
void cell_change(struct page *page, const struct timeline_point *point,
                 struct timeline_change change);

#endif
