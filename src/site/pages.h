/* The kinds of page. Each function writes one page and its pictures. */
#ifndef PERF_SITE_PAGES_H
#define PERF_SITE_PAGES_H

#include "site/page.h"

int overview_write(struct site_files *files, const struct site *site);
int commit_list_write(struct site_files *files, const struct site *site);
int series_page_write(struct site_files *files, const struct site *site,
                      const struct site_series *series);

/* Keeps or writes the page of each measured commit, and counts those that it had to draw. */
int commit_pages_write(size_t *drawn_count, struct site_files *files, const struct site *site);

#endif
