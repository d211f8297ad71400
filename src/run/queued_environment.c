#include "run/queued_environment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/file.h"

/* An offer is a record lock on the byte at its stamp, by which the kernel tells who makes it. */
#define OFFERS "environments.lock"

enum {
    ENVIRONMENT_BYTES_MAX = 1 << 26,
    START_NS = 500000000, /* how long a hook's process may take to make its offer */
    POLL_MS = 5,
};

int64_t queued_environment_take_stamp(void)
{
    const char *text = getenv(QUEUED_STAMP_VARIABLE);
    const int64_t stamp = text ? strtoll(text, NULL, 10) : 0;
    unsetenv(QUEUED_STAMP_VARIABLE);
    return stamp;
}

static int open_offers(const char *state)
{
    char *path = path_join(state, OFFERS);
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    return fd;
}

int queued_environment_offer(const char *state, int64_t stamp)
{
    const int fd = open_offers(state);
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = stamp, .l_len = 1});
    return fd;
}

static pid_t find_offer(const char *state, int64_t stamp)
{
    int fd = open_offers(state);
    pid_t pid = 0;
    while (fd >= 0) {
        struct flock lock = {.l_type = F_WRLCK, .l_start = stamp, .l_len = 1};
        pid = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
        const int64_t age = clock_epoch_ns() - stamp;
        if (pid || age < 0 || age > START_NS)
            break;
        clock_sleep_ms(POLL_MS);
    }
    file_close(&fd);
    return pid;
}

static void replace_environment(const struct strlist *pairs)
{
    clearenv();
    for (size_t i = 0; i < pairs->count; i++) {
        const char *sign = strchr(pairs->items[i], '=');
        char *name = sign ? xstrndup(pairs->items[i], (size_t)(sign - pairs->items[i])) : NULL;
        if (name)
            setenv(name, sign + 1, 0);
        free(name);
    }
    unsetenv(QUEUED_STAMP_VARIABLE);
}

void queued_environment_adopt(struct strlist *saved, const char *state, int64_t stamp)
{
    const pid_t pid = stamp > 0 ? find_offer(state, stamp) : 0;
    struct buffer bytes = {0};
    struct strlist pairs = {0};
    char *path = xformat("/proc/%ld/environ", (long)pid);
    if (pid > 0 && file_read(&bytes, path, ENVIRONMENT_BYTES_MAX) == 0)
        strlist_split(&pairs, buffer_text(&bytes), bytes.length, '\0');
    if (pairs.count) {
        strlist_add_array(saved, (const char *const *)environ);
        replace_environment(&pairs);
    }
    free(path);
    strlist_free(&pairs);
    buffer_free(&bytes);
}

void queued_environment_restore(struct strlist *saved)
{
    if (saved->count)
        replace_environment(saved);
    strlist_free(saved);
}
