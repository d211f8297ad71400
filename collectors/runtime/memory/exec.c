/* SPDX-License-Identifier: MIT */
/* Noticing a child that this library will not get into, so that a shell cannot hide it. */
#include "collectors/runtime/memory/tracker.h"

#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>

#include "collectors/runtime/memory/program.h"

typedef int exec_fn(const char *, char *const[], char *const[]);
typedef int spawn_fn(pid_t *, const char *, const posix_spawn_file_actions_t *,
                     const posix_spawnattr_t *, char *const[], char *const[]);

static exec_fn *next_execve, *next_execvpe;
static int (*next_execv)(const char *, char *const[]), (*next_execvp)(const char *, char *const[]);
static spawn_fn *next_spawn, *next_spawnp;

/* Beforehand, since the child of a vfork may not call dlsym. */
void exec_find_next(void)
{
    tracker_find_next(&next_execv, "execv");
    tracker_find_next(&next_execvp, "execvp");
    tracker_find_next(&next_execve, "execve");
    tracker_find_next(&next_execvpe, "execvpe");
    tracker_find_next(&next_spawn, "posix_spawn");
    tracker_find_next(&next_spawnp, "posix_spawnp");
}

static bool has_variable(char *const env[], const char *start, const char *part)
{
    for (; env && *env; env++)
        if (!strncmp(*env, start, strlen(start)) && strstr(*env, part))
            return true;
    return false;
}

static void inspect(const char *name, bool searches, char *const env[])
{
    tracker_ensure_started();
    if (!tracker.ledger)
        return;
    const int saved_errno = errno;
    if (program_is_static(name, searches ? getenv("PATH") : NULL))
        tracker_report_gap(GAP_STATIC, name);
    else if (!has_variable(env, LEDGER_VARIABLE "=", "") ||
             !has_variable(env, "LD_PRELOAD=", LEDGER_LIBRARY))
        tracker_report_gap(GAP_CLEARED_ENVIRONMENT, name);
    errno = saved_errno;
}

/* NOLINTBEGIN(*parameter-name*): libc's names are reserved */
EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
    inspect(path, false, env);
    return next_execve(path, argv, env);
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const env[])
{
    inspect(name, true, env);
    return next_execvpe(name, argv, env);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    inspect(path, false, environ);
    return next_execv(path, argv);
}

EXPORTED int execvp(const char *name, char *const argv[])
{
    inspect(name, true, environ);
    return next_execvp(name, argv);
}

/* libc's execl, execle and execlp do not call the functions above. */
static int exec_list(exec_fn *exec, const char *name, const char *first, va_list rest, bool has_env)
{
    va_list counted;
    size_t count = 0;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **argv = alloca((count + 1) * sizeof(*argv));
    memcpy(argv, &first, sizeof(first));
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(name, argv, has_env ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(function, exec, has_env)                       \
    EXPORTED int function(const char *name, const char *first, ...)     \
    {                                                                   \
        va_list rest;                                                   \
        va_start(rest, first);                                          \
        const int status = exec_list(exec, name, first, rest, has_env); \
        va_end(rest);                                                   \
        return status;                                                  \
    }

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[], char *const env[])
{
    inspect(path, false, env);
    return next_spawn(pid, path, actions, attributes, argv, env);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const env[])
{
    inspect(name, true, env);
    return next_spawnp(pid, name, actions, attributes, argv, env);
}
/* NOLINTEND(*parameter-name*) */
