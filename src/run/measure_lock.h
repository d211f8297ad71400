/*
 * One measurement runs at a time for a user on a machine: whoever holds the measure lock. The lock
 * also locks the repository, which guards its scratch checkouts. A command that the user waits for
 * makes any repository's background worker put down its job, which it takes up again afterwards.
 * The locks are the kernel's, so a process that dies leaves none behind. `state` is as in
 * run_context.h.
 */
#ifndef PERF_RUN_MEASURE_LOCK_H
#define PERF_RUN_MEASURE_LOCK_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* Asks the worker to stop what it does and look at the queue again. */
#define MEASURE_LOCK_YIELD_SIGNAL SIGUSR1

struct measure_lock {
    int waiting_fd, measuring_fd;
    struct machine_lock *machine;
};

struct measure_lock_holder {
    pid_t pid;                       /* or 0 if unknown */
    char *repository, *commit, *job; /* each may be NULL */
    bool is_elsewhere;               /* than in the repository that asked */
};

/* Release the measure lock whatever the result. Outside a repository, `state` is NULL. */
int measure_lock_take(struct measure_lock *lock, const char *state, bool is_background);
/* Locks only the repository, if nobody has it, and disturbs nobody. */
bool measure_lock_try(struct measure_lock *lock, const char *state);
void measure_lock_release(struct measure_lock *lock);

/* Tells `perf status` what the holder is measuring. `state` may be NULL. */
void measure_lock_announce(const char *state, const char *commit, const char *job);
/* What is being measured now, if anything. The caller frees both. */
bool measure_lock_read_announcement(char **commit, char **job, const char *state);

/* Who measures in this repository, or else on this machine. The holder itself must not ask. */
bool measure_lock_find_holder(struct measure_lock_holder *out, const char *state);
/* "another perf (pid 7), which is measuring sort in /src/app". The caller frees it. */
char *measure_lock_holder_text(const struct measure_lock_holder *holder);
void measure_lock_holder_free(struct measure_lock_holder *holder);
/* Tells the user that we wait for that process. `state` is its own, and may be NULL. */
void measure_lock_say_waiting(pid_t pid, const char *state);

/* Makes us the one worker and returns the lock's descriptor; ERROR_NOT_FOUND if there is another.
 */
int measure_lock_become_worker(const char *state);
/* Whether there is a worker. The worker itself must not ask: closing the file drops its lock. */
bool measure_lock_has_worker(const char *state);
void measure_lock_interrupt_worker(const char *state);
void measure_lock_wait_for_worker(const char *state);

#endif
