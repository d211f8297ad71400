#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct fault_plan *plan;

__attribute__((constructor)) void fault_follow_plan(void)
{
    const char *path = getenv("FAULT_PLAN");
    const int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (plan == MAP_FAILED)
        abort();
    close(fd);
}

/* Takes a step, and returns whether it fails. */
static bool fails(bool needs_space)
{
    if (!plan)
        return false;
    const long step = plan->steps_taken++;
    if (step == plan->step && plan->kind == FAULT_KILL_ALL)
        kill(0, SIGKILL);
    if (step == plan->step && plan->kind == FAULT_KILL_LEADER)
        kill(getpgrp(), SIGKILL);
    const bool is_full = plan->kind == FAULT_FULL_DISK && needs_space && step >= plan->step;
    const bool is_bad = plan->kind == FAULT_BAD_WRITE && step == plan->step;
    if (is_full || is_bad)
        errno = is_full ? ENOSPC : EIO;
    return is_full || is_bad;
}

/* Their parameters have other names in the system's headers. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t write(int fd, const void *bytes, size_t length)
{
    struct stat status;
    if (!plan || fd <= STDERR_FILENO || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return syscall(SYS_write, fd, bytes, length);
    const ssize_t half = syscall(SYS_write, fd, bytes, length / 2);
    if (half < 0 || fails(true))
        return -1;
    const ssize_t rest = syscall(SYS_write, fd, (const char *)bytes + half, length - (size_t)half);
    return rest < 0 ? -1 : half + rest;
}

int open(const char *path, int flags, ...)
{
    va_list values;
    va_start(values, flags);
    const bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = has_mode ? va_arg(values, mode_t) : 0;
    va_end(values);
    if ((flags & O_CREAT) && access(path, F_OK) < 0 && fails(true))
        return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

#ifdef __GLIBC__
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
#endif

int fsync(int fd)
{
    return !plan ? (int)syscall(SYS_fsync, fd) : fails(true) ? -1 : 0;
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) < 0 && fails(true) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int link(const char *from, const char *to)
{
    return fails(true) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int rename(const char *from, const char *to)
{
    return fails(true) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path)
{
    return access(path, F_OK) == 0 && fails(false) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

int remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno == EISDIR ? rmdir(path) : -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
