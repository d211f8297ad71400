/* SPDX-License-Identifier: MIT */
/* The fork server, and the limits of each run. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collectors/runtime/counts/runtime.h"
#include "collectors/runtime/hunt/protocol.h"

static struct hunt_notes *notes;
static volatile sig_atomic_t running;

int hunt_open(const char *name, int flags)
{
    char path[PATH_MAX];
    const char *folder = getenv(HUNT_FOLDER_VARIABLE);
    snprintf(path, sizeof(path), "%s/%s", folder ? folder : "", name);
    return folder ? open(path, flags | O_CLOEXEC) : -1;
}

/*
 * Only the soft limit, so that it can be put back. Returns the old one. The type of `resource` fits
 * both glibc's enum and musl's int.
 */
static rlim_t set_limit(unsigned char resource, rlim_t value)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    setrlimit(resource,
              &(struct rlimit){value < limit.rlim_max ? value : limit.rlim_max, limit.rlim_max});
    return limit.rlim_cur;
}

static void stop_run(int signal_number)
{
    (void)signal_number;
    const int saved = errno;
    if (running > 0) {
        kill(-running, SIGKILL);
        kill(running, SIGKILL);
    }
    errno = saved;
}

static int64_t to_ns(struct timeval time)
{
    return ((int64_t)time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

static void wait_for_run(struct hunt_reply *reply)
{
    struct rusage usage = {0};
    while (wait4(running, &reply->wait_status, 0, &usage) < 0 && errno == EINTR)
        continue;
    kill(-running, SIGKILL);
    running = 0;
    reply->cpu_ns = to_ns(usage.ru_utime) + to_ns(usage.ru_stime);
    reply->rss_bytes = (int64_t)usage.ru_maxrss * 1024;
}

/* It returns in each run. The process that called it ends at once, so that its command does. */
static void serve(enum hunt_fork_point point)
{
    if (!notes || notes->fork_point != (int32_t)point || lseek(STDIN_FILENO, 0, SEEK_SET) < 0)
        return;
    notes->fork_point = HUNT_FORK_NOWHERE;
    const int requests = hunt_open(HUNT_REQUESTS_FILE, O_RDONLY);
    const int replies = hunt_open(HUNT_REPLIES_FILE, O_WRONLY);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
    if (fork() != 0)
        _exit(0);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_STACK, HUNT_STACK_BYTES);
    set_limit(RLIMIT_FSIZE, HUNT_FILE_BYTES);
    set_limit(RLIMIT_DATA, (rlim_t)HUNT_MEMORY_MIB << 20);
    struct sigaction inherited;
    sigaction(HUNT_STOP_SIGNAL, &(struct sigaction){.sa_handler = stop_run, .sa_flags = SA_RESTART},
              &inherited);
    struct hunt_reply reply = {getpid()};
    for (char request = 0;
         write(replies, &reply, sizeof(reply)) > 0 && read(requests, &request, 1) > 0;
         wait_for_run(&reply)) {
        lseek(STDIN_FILENO, 0, SEEK_SET);
        if ((running = fork()) < 0)
            break;
        if (running)
            continue;
        setpgid(0, 0);
        sigaction(HUNT_STOP_SIGNAL, &inherited, NULL);
        close(requests);
        close(replies);
        hunt_plan_sample();
        return;
    }
    _exit(0);
}

__attribute__((constructor)) static void start(void)
{
    const int fd = hunt_open(HUNT_NOTES_FILE, O_RDWR);
    if (fd < 0)
        return;
    void *shared = mmap(NULL, sizeof(*notes), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (shared == MAP_FAILED)
        return;
    hunt_start_notes(notes = shared);
    hunt_plan_sample();
    serve(HUNT_FORK_AT_COMMAND);
}

/* The program comes first in the list. */
static int is_in_program(struct dl_phdr_info *info, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if ((uintptr_t)address - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
            info->dlpi_phdr[i].p_memsz)
            return 1;
    return -1;
}

/* This library is loaded before the counting runtime, and so sees each module attach. */
void perf_counts_attach(char *counters, const char *end)
{
    const int saved = errno;
    const void *symbol = dlsym(RTLD_NEXT, "perf_counts_attach");
    void (*attach)(char *, const char *) = NULL;
    memcpy(&attach, &symbol, sizeof(attach));
    /* The counters' file is mostly holes, and may be longer than the program's own may be. */
    const rlim_t file_bytes = set_limit(RLIMIT_FSIZE, RLIM_INFINITY);
    if (attach)
        attach(counters, end);
    set_limit(RLIMIT_FSIZE, file_bytes);
    if (dl_iterate_phdr(is_in_program, counters) > 0)
        serve(HUNT_FORK_AT_PROGRAM);
    errno = saved;
}
