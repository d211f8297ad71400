/*
 * One measurement runs at a time for a user on a machine: whoever holds the turn. The turn also
 * locks the repository, which guards its scratch checkouts. A command that the user waits for
 * makes any repository's background worker put down its job, which it takes up again afterwards.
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
    struct machine_turn *machine;
};

struct turn_holder {
    pid_t pid;                       /* or 0 if unknown */
    char *repository, *commit, *job; /* each may be NULL */
    bool is_elsewhere;               /* than in the repository that asked */
};

/* Release the turn whatever the result. Outside a repository, `state` is NULL. */
int turn_take(struct turn *turn, const char *state, bool is_background);
/* Locks only the repository, if nobody has it, and disturbs nobody. */
bool turn_try(struct turn *turn, const char *state);
void turn_release(struct turn *turn);

/* Tells `perf status` what the holder is measuring. `state` may be NULL. */
void turn_announce(const char *state, const char *commit, const char *job);
/* What is being measured now, if anything. The caller frees both. */
bool turn_read_announcement(char **commit, char **job, const char *state);

/* Who measures in this repository, or else on this machine. The holder itself must not ask. */
bool turn_find_holder(struct turn_holder *out, const char *state);
/* "another perf (pid 7), which is measuring sort in /src/app". The caller frees it. */
char *turn_holder_text(const struct turn_holder *holder);
void turn_holder_free(struct turn_holder *holder);
/* Tells the user that we wait for that process. `state` is its own, and may be NULL. */
void turn_say_waiting(pid_t pid, const char *state);

/* Makes us the one worker and returns the lock's descriptor; ERROR_NOT_FOUND if there is another.
 */
int turn_become_worker(const char *state);
/* Whether there is a worker. The worker itself must not ask: closing the file drops its lock. */
bool turn_has_worker(const char *state);
void turn_interrupt_worker(const char *state);
void turn_wait_for_worker(const char *state);

#endif
