#include "util/runner/leftovers.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"

enum { GRACE_NS = 1000000000, KEEP_POLL_MS = 250 };

/* Returns how many children had ended, or -1 if no child is left. */
static int reap(void)
{
    int count = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
        count++;
    return pid < 0 ? -1 : count;
}

bool leftovers_exist(void)
{
    return reap() >= 0;
}

/* The line reads "pid (name) state parent ...", and the name may hold any character. */
static long parent_of(long pid)
{
    char text[256];
    snprintf(text, sizeof(text), "/proc/%ld/stat", pid);
    const int fd = open(text, O_RDONLY);
    if (fd < 0)
        return 0;
    const ssize_t length = read(fd, text, sizeof(text) - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *rest = strrchr(text, ')');
    return rest && strlen(rest) > strlen(") S ") ? strtol(rest + strlen(") S "), NULL, 10) : 0;
}

/* Returns whether any got the signal. A child's id cannot be reused before we reap it. */
static bool signal_children(int signal_number)
{
    const pid_t self = getpid();
    bool has_sent = false;
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == self)
            has_sent |= kill((pid_t)pid, signal_number) == 0;
    }
    closedir(processes);
    return has_sent;
}

int leftovers_open_output(void)
{
    return open("/proc/self/fd/1", O_RDONLY | O_NONBLOCK);
}

void leftovers_keep(int output, const volatile sig_atomic_t *is_over)
{
    static char discarded[1 << 16];
    struct pollfd readable = {output, POLLIN, 0};
    while (!*is_over && leftovers_exist())
        if (poll(&readable, 1, KEEP_POLL_MS) > 0 && read(output, discarded, sizeof(discarded)) == 0)
            readable.fd = -1;
}

/* Each child that ends may hand us children of its own, which have not been asked yet. */
static void ask_to_end(void)
{
    const int64_t deadline = clock_steady_ns() + GRACE_NS;
    for (int ended = 1; ended >= 0 && clock_steady_ns() < deadline; ended = reap()) {
        if (ended)
            signal_children(SIGTERM);
        clock_sleep_ms(2);
    }
}

void leftovers_end(pid_t group, bool asks)
{
    if (!asks && group > 0)
        kill(-group, SIGKILL);
    if (asks && leftovers_exist())
        ask_to_end();
    /* A process of another user, as sudo starts, cannot be killed and is not waited for. */
    while (leftovers_exist() && signal_children(SIGKILL))
        waitpid(-1, NULL, 0);
}
