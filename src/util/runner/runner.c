/*
 * perf-runner starts one command, times it, and ends every process that it leaves behind.
 *
 * It is a program of its own, on libc alone, because a child's peak memory starts from the size of
 * its parent, and because it can still end the command when perf itself is killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/runner/counter.h"
#include "util/runner/leftovers.h"
#include "util/runner/protocol.h"

static volatile sig_atomic_t group;
static volatile sig_atomic_t stopped_by;
static volatile sig_atomic_t was_paused;
static struct itimerval timeout;
static volatile int start_errno; /* set by the vfork child, which shares our memory */

/* A timer that ran out while we were stopped is delivered just before the SIGCONT. */
static bool is_resuming(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

/* Asks first, so that make can delete what it half wrote, and insists a second later. */
static void stop_group(int signal_number)
{
    const int saved = errno;
    if (signal_number == SIGALRM && !stopped_by && is_resuming())
        return;
    if (group && (!stopped_by || signal_number == SIGALRM)) {
        kill(-group, stopped_by ? SIGKILL : SIGTERM);
        kill(-group, SIGCONT);
    }
    if (!stopped_by)
        stopped_by = signal_number;
    alarm(1);
    errno = saved;
}

/* The time of a pause does not count towards the timeout. */
static void pause_or_resume(int signal_number)
{
    const int saved = errno;
    const bool resumes = signal_number == SIGCONT;
    was_paused = true;
    if (!stopped_by) {
        /* NOLINTNEXTLINE(*signal-handler,*sig30*): it is a plain system call */
        setitimer(ITIMER_REAL, resumes ? &timeout : &(struct itimerval){0}, NULL);
        if (group)
            kill(-group, resumes ? SIGCONT : SIGSTOP);
    }
    errno = saved;
}

static void catch_signals(void)
{
    static const int caught[] = {SIGALRM, SIGINT, SIGTERM, SIGQUIT};
    struct sigaction action = {.sa_handler = stop_group};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof(caught) / sizeof(caught[0]); i++)
        sigaction(caught[i], &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    action.sa_handler = pause_or_resume;
    sigaction(SIGTSTP, &action, NULL);
    sigaction(SIGCONT, &action, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void lower_priority(void)
{
    enum { WHO_PROCESS = 1, LOWEST_BEST_EFFORT = 2 << 13 | 7, NICEST = 19 };
    setpriority(PRIO_PROCESS, 0, NICEST);
    syscall(SYS_ioprio_set, WHO_PROCESS, 0, LOWEST_BEST_EFFORT);
}

/* Searches PATH before the clock starts, so that a long PATH is not charged to the command. */
static const char *find_program(char found[PATH_MAX], const char *name)
{
    const char *folder = strchr(name, '/') ? NULL : getenv("PATH");
    while (folder) {
        const int length = (int)strcspn(folder, ":");
        struct stat status;
        snprintf(found, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", name);
        if (access(found, X_OK) == 0 && stat(found, &status) == 0 && S_ISREG(status.st_mode))
            return found;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return name;
}

static int64_t to_ns(struct timeval time)
{
    return ((int64_t)time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

static pid_t start(const char *program, char **argv)
{
    /* NOLINTBEGIN(*vfork*,*Vfork*): copying page tables would count as the command's time */
    const pid_t pid = vfork();
    if (pid == 0) {
        setpgid(0, 0);
        execvp(program, argv);
        start_errno = errno;
        _exit(127);
    }
    /* NOLINTEND(*vfork*,*Vfork*) */
    if (pid < 0)
        start_errno = errno;
    return pid;
}

/* A first call pays for page faults, which are ours and not the command's. None has an effect. */
static void touch_timed_code(char **argv)
{
    setpgid(-1, 0);
    execvp("", argv);
    execv("", argv);
    wait4(-1, NULL, WNOHANG, NULL);
    start_errno = 0;
    clock_steady_ns();
}

/* Orphans are reaped as they end, since a script may wait for one to be gone. */
static bool wait_noting_pauses(int *status, struct rusage *usage, pid_t pid)
{
    bool has_paused = false;
    for (;;) {
        const pid_t changed = wait4(-1, status, WUNTRACED | WCONTINUED, usage);
        if (changed < 0 && errno != EINTR)
            return has_paused;
        if (changed == pid && (WIFEXITED(*status) || WIFSIGNALED(*status)))
            return has_paused;
        has_paused |= changed == pid;
    }
}

static struct runner_report run(char **argv, int64_t timeout_ns)
{
    char found[PATH_MAX];
    const char *program = find_program(found, argv[0]);
    const int64_t timeout_us = (timeout_ns + 999) / 1000;
    timeout = (struct itimerval){.it_value = {timeout_us / 1000000, timeout_us % 1000000}};
    struct rusage usage = {0};
    int status = 0;
    bool command_paused = false;
    setitimer(ITIMER_REAL, &timeout, NULL);

    touch_timed_code(argv);
    const int64_t begin = clock_steady_ns();
    const pid_t pid = start(program, argv);
    if (pid > 0) {
        group = pid;
        if (stopped_by)
            kill(-pid, SIGKILL);
        command_paused = wait_noting_pauses(&status, &usage, pid);
    }
    const int64_t end = clock_steady_ns();
    group = 0;
    timeout = (struct itimerval){0};
    setitimer(ITIMER_REAL, &timeout, NULL);

    return (struct runner_report){
        .wall_ns = end - begin,
        .user_ns = to_ns(usage.ru_utime),
        .system_ns = to_ns(usage.ru_stime),
        .rss_bytes = (int64_t)usage.ru_maxrss * 1024,
        .wait_status = status,
        .start_errno = start_errno,
        .stopped_by = stopped_by,
        .pid = pid,
        .was_paused = was_paused,
        .command_paused = command_paused,
    };
}

static int open_counter(const char *event)
{
    char *end = NULL;
    const uint32_t type = (uint32_t)strtoul(event, &end, 10);
    if (*end != ':')
        return -1;
    return counter_open((struct counter_event){type, strtoull(end + 1, NULL, 10)}, true);
}

int main(int argc, char **argv)
{
    enum { FIXED_ARGUMENTS = 5 };
    const long settings = argc > FIXED_ARGUMENTS ? strtol(argv[4], NULL, 10) : -1;
    if (settings < 0 || settings >= argc - FIXED_ARGUMENTS ||
        fcntl(RUNNER_REPORT_FD, F_SETFD, FD_CLOEXEC) < 0) {
        fputs("perf-runner is a part of perf, and is not run by hand\n", stderr);
        return 2;
    }
    const long flags = strtol(argv[1], NULL, 10);
    for (long i = 0; i < settings; i++)
        putenv(argv[FIXED_ARGUMENTS + i]);
    if (flags & RUNNER_LOW_PRIORITY)
        lower_priority();
    if (flags & RUNNER_FIXED_ADDRESSES)
        personality((unsigned)personality(UINT_MAX) | ADDR_NO_RANDOMIZE);
    catch_signals();
    /* In a group of our own we outlive a SIGKILL to perf's whole group, and can still clean up. */
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const int counter = open_counter(argv[3]);
    struct runner_report report =
        run(argv + FIXED_ARGUMENTS + settings, strtoll(argv[2], NULL, 10));
    report.count = counter < 0 ? 0 : counter_read(counter);
    const bool has_succeeded = !report.wait_status && !stopped_by;
    const bool asks = flags & RUNNER_ASK_LEFTOVERS;
    report.keeps_leftovers = (flags & RUNNER_KEEP_LEFTOVERS) && has_succeeded && leftovers_exist();
    const int output = report.keeps_leftovers ? leftovers_open_output() : -1;
    if (!report.keeps_leftovers)
        leftovers_end(report.pid, asks);

    signal(SIGPIPE, SIG_IGN);
    const bool is_heard = write(RUNNER_REPORT_FD, &report, sizeof(report)) == sizeof(report);
    if (report.keeps_leftovers) {
        if (is_heard)
            leftovers_keep(output, &stopped_by);
        leftovers_end(0, asks);
    }
    return is_heard ? 0 : 2;
}
