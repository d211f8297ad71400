/*
 * One measurement runs at a time for a repository: whoever holds the turn. A command that the user
 * waits for makes the background worker put down its job, which it takes up again afterwards.
 * The locks are the kernel's, so a process that dies leaves none behind. `state` is as in lab.h.
 */
#ifndef PERF_RUN_TURN_H
#define PERF_RUN_TURN_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* Asks the worker to stop what it does and look at the queue again. */
#define TURN_YIELD_SIGNAL SIGUSR1

struct turn {
    int waiting_fd, measuring_fd;
};

/* Release the turn whatever the result. */
int turn_take(struct turn *turn, const char *state, bool is_background);
/* Takes it only if nobody has it, and disturbs nobody. */
bool turn_try(struct turn *turn, const char *state);
void turn_release(struct turn *turn);

/* Tells `perf status` what the holder is measuring. `state` may be NULL. */
void turn_announce(const char *state, const char *commit, const char *job);
/* What is being measured now, if anything. The caller frees both. */
bool turn_read_announcement(char **commit, char **job, const char *state);

/* Makes us the one worker and returns the lock's descriptor; ERROR_NOT_FOUND if there is another.
 */
int turn_become_worker(const char *state);
/* Whether there is a worker. The worker itself must not ask: closing the file drops its lock. */
bool turn_has_worker(const char *state);
void turn_interrupt_worker(const char *state);

#endif
