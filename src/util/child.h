/* Running helper programs, such as git. The user's own commands go through supervise.h. */
#ifndef PERF_UTIL_CHILD_H
#define PERF_UTIL_CHILD_H

#include <sys/types.h>

#include "util/buffer.h"
#include "util/strlist.h"

enum { CHILD_FDS = 4, CHILD_FD_NULL = -1 };

struct child_spec {
    const char *const *argv;    /* argv[0] is looked for on PATH */
    const char *folder;         /* or NULL for ours */
    const char *const *env;     /* NAME=VALUE to add, ending in NULL; or NULL */
    const struct buffer *input; /* or NULL for none */
    bool is_detached;           /* a session of its own, which outlives us */
};

/* Starts the child with `fds` as its descriptors 0 to 3; CHILD_FD_NULL stands for /dev/null. */
int child_spawn(pid_t *pid, const struct child_spec *spec, const int fds[CHILD_FDS]);
/* Returns the exit code, or 128 plus the signal. */
int child_wait(pid_t pid);

/* A child whose stdout we read as it comes. */
struct child {
    pid_t pid;
    int out_fd;
    int error_fd;
};

int child_start(struct child *child, const struct child_spec *spec);
/* Waits for the child, adds its stderr to `errors` (or NULL), and returns as child_wait does. */
int child_finish(struct child *child, struct buffer *errors);

/* Runs a child to its end. Returns as child_wait does, or a negative code if it cannot start. */
int child_run(struct buffer *out, struct buffer *errors, const struct child_spec *spec);

/* Adds every program called `name` on PATH, in order. */
void child_find_programs(struct strlist *paths, const char *name);
/* The first of them, with links resolved; or NULL. */
char *child_find_program(const char *name);

#endif
