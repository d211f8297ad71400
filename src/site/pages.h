/* The kinds of page. Each function writes one page and its pictures. */
#ifndef PERF_SITE_PAGES_H
#define PERF_SITE_PAGES_H

#include "site/page.h"

int overview_write(struct site_files *files, const struct site *site);
int commit_list_write(struct site_files *files, const struct site *site);
int series_page_write(struct site_files *files, const struct site *site,
                      const struct site_series *series);

/*
 * A commit's page says nothing of other commits, so it lasts while its stamp is the same. That is
 * a hash of its profiles' ids and of the site's stamp, which covers all else that goes into it.
 */
int commit_page_stamp_site(uint64_t *out, const struct site *site);
uint64_t commit_page_stamp(const struct view_source *source, uint64_t site_stamp);
/* If the page has this stamp and all its pictures, keeps them and returns true. */
bool commit_page_keep(struct site_files *files, const char *commit, uint64_t stamp);
/* `source` has the whole profiles, not condensed ones. */
int commit_page_write(struct site_files *files, const struct site *site,
                      const struct view_source *source, uint64_t stamp);

#endif
