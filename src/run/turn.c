#include "run/turn.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"

#define WAITING_LOCK "waiting.lock" /* shared by the commands that users wait for */
#define MEASURING_LOCK "measuring.lock"
#define WORKER_LOCK "worker.lock" /* a record lock, since those tell who holds them */
#define ANNOUNCEMENT "running"

static int lock_named(const char *state, const char *name, int operation)
{
    char *path = path_join(state, name);
    const int fd = file_lock(path, operation);
    free(path);
    return fd;
}

/* 0 if there is none, and -1 for one in another process namespace. */
static pid_t find_worker(const char *state)
{
    char *path = path_join(state, WORKER_LOCK);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    const bool is_held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    file_close(&fd);
    free(path);
    return !is_held ? 0 : lock.l_pid > 0 ? lock.l_pid : -1;
}

bool turn_has_worker(const char *state)
{
    return find_worker(state) != 0;
}

void turn_interrupt_worker(const char *state)
{
    const pid_t worker = find_worker(state);
    if (worker > 0)
        kill(worker, TURN_YIELD_SIGNAL);
}

int turn_become_worker(const char *state)
{
    char *path = path_join(state, WORKER_LOCK);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int result = fd < 0 ? error_set_errno("cannot open the lock %s", path) : fd;
    if (fd >= 0 && fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0) {
        result = error_set_code(ERROR_NOT_FOUND, "another worker is running");
        file_close(&fd);
    }
    free(path);
    return result;
}

int turn_take(struct turn *turn, const char *state, bool is_background)
{
    *turn = (struct turn){-1, -1};
    if (folder_make(state) < 0)
        return ERROR_FAILED;
    turn->waiting_fd = lock_named(state, WAITING_LOCK, is_background ? LOCK_EX : LOCK_SH);
    if (turn->waiting_fd < 0)
        return turn->waiting_fd;
    if (is_background)
        file_close(&turn->waiting_fd);
    else
        turn_interrupt_worker(state);

    turn->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX | LOCK_NB);
    if (turn->measuring_fd == ERROR_NOT_FOUND) {
        if (!is_background && !turn_has_worker(state))
            terminal_say("waiting for another perf to finish measuring in this repository");
        turn->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX);
    }
    if (turn->measuring_fd < 0)
        return turn->measuring_fd;
    turn_announce(state, "", "");
    return 0;
}

bool turn_try(struct turn *turn, const char *state)
{
    *turn = (struct turn){-1, -1};
    if (folder_make(state) == 0)
        turn->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX | LOCK_NB);
    if (turn->measuring_fd >= 0)
        turn_announce(state, "", "");
    return turn->measuring_fd >= 0;
}

void turn_release(struct turn *turn)
{
    file_close(&turn->measuring_fd);
    file_close(&turn->waiting_fd);
}

void turn_announce(const char *state, const char *commit, const char *job)
{
    if (!state)
        return;
    char *path = path_join(state, ANNOUNCEMENT);
    char *text = xformat("%s %s", commit, job);
    file_replace_text(path, text); /* only a courtesy, so a failure does not matter */
    free(text);
    free(path);
}

bool turn_read_announcement(char **commit, char **job, const char *state)
{
    int probe = lock_named(state, MEASURING_LOCK, LOCK_SH | LOCK_NB);
    const bool is_held = probe == ERROR_NOT_FOUND;
    file_close(&probe);
    char *path = path_join(state, ANNOUNCEMENT);
    char *text = is_held ? file_read_trimmed(path) : NULL;
    const char *blank = text ? strchr(text, ' ') : NULL;
    *commit = blank ? xstrndup(text, (size_t)(blank - text)) : NULL;
    *job = blank ? xstrdup(blank + 1) : NULL;
    free(text);
    free(path);
    return *commit != NULL;
}
