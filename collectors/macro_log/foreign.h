/*
 * The logs that somebody else's macros write in the working folder, which may be the user's own.
 * Look before a run and read after it, and only what that run wrote is read.
 */
#ifndef PERF_MACRO_LOG_FOREIGN_H
#define PERF_MACRO_LOG_FOREIGN_H

#include "profile/profile.h"

struct log_stamp;

struct foreign_logs {
    const char *folder;
    const char *pattern; /* a name or a glob, or NULL for the usual names */
    bool has_stale;      /* a log was there, and the run left it alone */

    /* private */
    struct names paths; /* before the run */
    struct log_stamp *stamps;
    struct strlist created; /* by the latest run */
};

/* It first removes the logs that the previous run created, and never any other file. */
void foreign_logs_look(struct foreign_logs *logs);
int foreign_logs_read(struct profile *out, struct foreign_logs *logs);
void foreign_logs_free(struct foreign_logs *logs);

/* Adds the log that starts at `offset` in a file, which messages call `name`. */
int log_file_read(struct profile *out, const char *path, const char *name, int64_t offset);

#endif
