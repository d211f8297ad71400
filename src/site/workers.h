/* Shares the writing of files among forked processes, one for each core. */
#ifndef PERF_SITE_WORKERS_H
#define PERF_SITE_WORKERS_H

#include "site/files.h"

/* A task may run in another process, so only its changes to `files` reach the caller. */
typedef int site_task(struct site_files *files, size_t number, const void *context);

/* Runs the tasks 0 to count - 1, in any order. A few are not worth a fork, and run here. */
int site_workers_run(struct site_files *files, site_task *task, size_t count, const void *context);

#endif
