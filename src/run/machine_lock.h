/*
 * The part of the measure lock (see measure_lock.h) that all of a user's repositories on one
 * machine share. It is a file of record locks in the user's home, where every kind of session finds
 * it and no other user can reach it.
 */
#ifndef PERF_RUN_MACHINE_LOCK_H
#define PERF_RUN_MACHINE_LOCK_H

#include <stdbool.h>
#include <sys/types.h>

struct machine_lock;

/*
 * Waits for it. `*out` stays NULL where there is nothing to take: with PERF_TURN=repository,
 * without a home to write in, and when an ancestor of this process holds it. `state` may be NULL.
 */
int machine_lock_take(struct machine_lock **out, const char *state, bool is_background);
void machine_lock_release(struct machine_lock *lock);

/*
 * Whether it is held; the holder itself must not ask. The pid is 0 for one in another process
 * namespace, and the state, which the caller frees, is NULL outside a repository.
 */
bool machine_lock_find_holder(pid_t *pid, char **state);

/* Whether `pid` started this process, directly or not. */
bool process_is_ancestor(pid_t pid);

#endif
