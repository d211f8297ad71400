/*
 * Runs a job's command on many inputs, through a fork server for each core. A run's result depends
 * on its input alone, and not on which server took it or when.
 */
#ifndef PERF_HUNT_POOL_H
#define PERF_HUNT_POOL_H

#include "hunt/counted_program.h"
#include "run/measurement.h"

/* One run. Set the first three or four fields and zero the rest; it may then be run again and
 * again. */
struct trial {
    const struct pattern *pattern;
    int64_t size;
    double cost_limit; /* in instructions; it also sets the time that the run may take */
    int64_t sample_ns; /* if it is not 0, the run is made to crash after this much CPU time */

    bool is_over; /* it was stopped at a limit, and the rest says only how far it came */
    int exit_code, signal;
    double bytes, cost;
    struct hunt_reply usage;
    struct hunt_notes notes;
    struct hits hits;
};

/* Starting a run takes as long as about this many instructions. */
enum { POOL_START_COST = 1000000 };
/* The error of a run that comes long after the deadline. */
enum { POOL_OUT_OF_TIME = -101 };

struct pool {
    struct counted_program program; /* empty unless it is counted */
    size_t runs;
    double work;         /* the instructions of all runs, with a round figure for starting each */
    int64_t deadline_ns; /* on the steady clock; or 0 */

    /* private */
    const struct measurement *measurement;
    bool is_counted;
    struct worker *workers;
    size_t count;
    struct buffer input;
};

/*
 * Starts the servers. The command must load its counted modules for the first of the `probes`.
 * `suffix` ends the input's name. Close `out` whatever the result.
 */
int pool_open(struct pool *out, const struct measurement *measurement, bool is_counted,
              const struct pattern *probes, size_t probe_count, const char *suffix);
int pool_run(struct pool *pool, struct trial *trials, size_t count);
/* Whether the deadline passed more than so many seconds ago. */
bool pool_is_late(const struct pool *pool, int seconds);
void pool_close(struct pool *pool);

/* The bytes of its repeated parts. */
double trial_length(const struct trial *trial);
bool trial_has_overflowed(const struct trial *trial);
void trials_free(struct trial *trials, size_t count);

#endif
