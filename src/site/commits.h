/*
 * One pass over the commits. Their profiles are read once, by the worker that draws their page, and
 * come back condensed. A cache keeps that form, so a commit whose page lasts is not read at all.
 */
#ifndef PERF_SITE_COMMITS_H
#define PERF_SITE_COMMITS_H

#include "site/files.h"
#include "site/model.h"

/* Keeps or writes each measured commit's page, and gives the chronicle's entries their profiles. */
int site_update_commits(size_t *drawn_count, struct site *site, struct site_files *files);

#endif
