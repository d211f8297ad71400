/*
 * The file that a command writes its results to, watched so that what an earlier run left is never
 * taken for this run's. In a scratch checkout the old file is removed. Elsewhere it is the user's,
 * so it stays, and must have been rewritten.
 */
#ifndef PERF_COLLECTORS_IMPORT_RESULT_FILE_H
#define PERF_COLLECTORS_IMPORT_RESULT_FILE_H

#include <sys/stat.h>

#include "plugin/collector.h"

struct result_file {
    char *name; /* as the user wrote it, with its variables put in */
    char *path;

    /* Of a file that was left in place. */
    bool was_there;
    struct stat before;
    uint64_t ending_hash;
};

/* Before the run. Free `out` whatever the result. */
int result_file_watch(struct result_file *out, const struct collection *collection,
                      const char *name, const struct strlist *variables);
/* After the run. Fails unless all of the file is the run's. */
int result_file_require_fresh(const struct result_file *file);
void result_file_free(struct result_file *file);

#endif
