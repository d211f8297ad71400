/*
 * The list of what a scratch checkout held when its build ended. It lets a build be used again
 * after jobs have run in it, and two builds be compared. What lies inside a .git is not listed.
 */
#ifndef PERF_RUN_BUILT_FILES_H
#define PERF_RUN_BUILT_FILES_H

#include <stdbool.h>

#include "util/strlist.h"

int built_files_record(const char *checkout);
/* Adds the recorded paths, which are relative to the checkout. False if there is no record. */
bool built_files_list(struct strlist *paths, const char *checkout);
/* Adds the paths that are there now, in the same order. False if some cannot be listed. */
bool built_files_list_present(struct strlist *paths, const char *checkout);
/*
 * Removes what has been added since, but for the `kept` patterns. False if a recorded file has
 * been changed or removed, so that only another build can bring it back.
 */
bool built_files_restore(const char *checkout, const struct strlist *kept);

#endif
