/* What a bisection has found so far, kept in a file so that it resumes after an interruption. */
#ifndef PERF_CHECK_BISECT_LOG_H
#define PERF_CHECK_BISECT_LOG_H

#include <stdint.h>

#include "vcs/repo.h"

enum finding { FINDING_GOOD, FINDING_BAD, FINDING_SKIPPED };

struct tested_commit {
    struct object_id id;
    enum finding finding;
};

struct bisect_log {
    char *path;
    uint64_t question; /* a hash of what was asked; the log of another question is ignored */

    /* The series that got worse from the good commit to the bad one; no name until that is known.
     */
    uint64_t job_key;
    char *name, *metric;
    double ratio;          /* of the worse to the better, so above 1; infinite for a timeout */
    double step_threshold; /* the least change that makes a commit bad */
    double difference;     /* of the values at the two ends */

    struct strlist steps;  /* the commits found so far, oldest first */
    struct object_id from; /* the good end of the search for the next one */

    struct tested_commit *tested; /* against `from` */
    size_t count, capacity;
};

/* A file that is missing or damaged gives an empty log. */
void bisect_log_read(struct bisect_log *out, const char *state, uint64_t question);
int bisect_log_write(const struct bisect_log *log);
void bisect_log_discard(const char *state);
void bisect_log_free(struct bisect_log *log);

#endif
