/*
 * How things stand at the newest commit: which jobs fail or have ended, and which regressions still
 * hold. Whether something changed is the timeline's verdict; this only follows what became of it.
 */
#ifndef PERF_SITE_STATUS_H
#define PERF_SITE_STATUS_H

#include "history/commit_range.h"

enum job_state {
    JOB_CURRENT,
    JOB_FAILING,
    JOB_OVERDUE, /* it has now missed more of its machine's commits than ever before */
    JOB_REMOVED, /* likewise, and the config lacks it */
};

/* One job, collector and machine, however it was defined. Commits are places in the range. */
struct job_status {
    enum job_state state;
    const struct profile_summary *profile; /* the newest */
    size_t newest, newest_success;         /* the latter is SIZE_MAX if it has only failed */
    size_t first_failure, failures;        /* since it last succeeded */
    size_t missed, most_missed;            /* of its machine's commits, now and before */
    size_t machine, turn;                  /* how many commits that machine had up to `newest` */
};

enum event_kind {
    EVENT_WORSE, /* and it still holds */
    EVENT_ACCEPTED,
    EVENT_MENDED,
    EVENT_BETTER,
    EVENT_MENDING, /* better, but only by taking back a regression */
    EVENT_PAST,    /* worse, in a series that has ended */
    EVENT_UNLIKE,  /* the job's definition or conditions changed, so nothing compares */
};

struct event {
    enum event_kind kind;
    const struct track *track;
    const struct timeline_point *point, *before;
    const struct timeline_point *mender; /* the last to take back some or all of it; or NULL */
    double ratio;                        /* what is left of a regression that was partly mended */
    enum evidence evidence;              /* the weakest behind that ratio */
    double weight;
};

/* One series on one machine, through all definitions of its job. */
struct track {
    const struct job_status *job;
    const struct timeline_point **points; /* oldest first; at least one */
    size_t count, capacity;
    struct event *events; /* oldest first */
    size_t event_count, event_capacity;
};

struct status {
    struct job_status *jobs;
    size_t job_count, job_capacity;
    struct names job_ids;
    struct track *tracks; /* a detail, such as cpu, has one only if it alone showed a change */
    size_t track_count, track_capacity;
    size_t machine_count;
};

/* The commits before `first` only serve to compare with. It points into `commits`. */
void status_build(struct status *out, const struct commit_range *commits, size_t first,
                  const struct history *history);
void status_free(struct status *status);

const struct job_status *status_of_job(const struct status *status,
                                       const struct profile_summary *profile);
const struct timeline_point *track_newest(const struct track *track);
/* Whether its job was removed, or has since run without this series. */
bool track_has_ended(const struct track *track);
/* The acceptance of a point's change, by its commit or an unmeasured one before it; or NULL. */
const struct view_acceptance *status_find_acceptance(const struct commit_range *commits,
                                                     const struct timeline_point *point);
/* For qsort: the heaviest first, and else as the series appeared. */
int event_compare_weights(const void *left, const void *right);

#endif
