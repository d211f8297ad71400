/*
 * Whether a build may start from what the last one left. Measuring a stale program would give a
 * wrong number silently, so the changes that build tools are known to miss force a clean build.
 */
#ifndef PERF_RUN_STALENESS_H
#define PERF_RUN_STALENESS_H

#include "util/strlist.h"

/* `changes` is as from scratch_list_changes, and `build` is the build command. */
bool staleness_needs_clean_build(const struct strlist *changes, const char *checkout,
                                 const char *build);

#endif
