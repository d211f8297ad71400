/*
 * Showing that a job cannot tell two builds apart. Both must hold the same names, with the same
 * modes and links. The kernel then watches each file whose content differs, while the job is set up
 * and run in the new build. If none was opened, the old build would have given it the same bytes.
 * Whatever cannot be read or watched counts as a difference.
 */
#ifndef PERF_RUN_SAMENESS_H
#define PERF_RUN_SAMENESS_H

#include "config/config.h"

/* Takes the tops of two checkouts. Returns the watch, or -1 if they are already known to differ. */
int sameness_watch(const char *old, const char *new, const struct config_job *job);
/* Whether no watched file has been opened. It closes the watch, and sets it to -1. */
bool sameness_holds(int *watch);

#endif
