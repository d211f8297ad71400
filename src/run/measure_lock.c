#include "run/measure_lock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "run/machine_lock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/terminal.h"
#include "util/text.h"

#define WAITING_LOCK "waiting.lock" /* shared by the commands that users wait for */
#define MEASURING_LOCK "measuring.lock"
#define WORKER_LOCK "worker.lock" /* a record lock, since those tell who holds them */
#define ANNOUNCEMENT "running"
#define MEASURER "measuring.pid"

static int lock_named(const char *state, const char *name, int operation)
{
    char *path = path_join(state, name);
    const int fd = file_lock(path, operation);
    free(path);
    return fd;
}

static bool is_measuring(const char *state)
{
    int probe = lock_named(state, MEASURING_LOCK, LOCK_SH | LOCK_NB);
    const bool is_held = probe == ERROR_NOT_FOUND;
    file_close(&probe);
    return is_held;
}

/* 0 if there is none, and -1 for one in another process namespace. */
static pid_t find_worker(const char *state)
{
    char *path = path_join(state, WORKER_LOCK);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
    const bool is_held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    file_close(&fd);
    free(path);
    return !is_held ? 0 : lock.l_pid > 0 ? lock.l_pid : -1;
}

bool measure_lock_has_worker(const char *state)
{
    return find_worker(state) != 0;
}

void measure_lock_interrupt_worker(const char *state)
{
    const pid_t worker = find_worker(state);
    if (worker > 0)
        kill(worker, MEASURE_LOCK_YIELD_SIGNAL);
}

/* Those who wait for the worker's end lock this byte, so that none is taken for the worker. */
static void lock_second_byte(int fd, short type)
{
    fcntl(fd, F_SETLKW, &(struct flock){.l_type = type, .l_start = 1, .l_len = 1});
}

int measure_lock_become_worker(const char *state)
{
    char *path = path_join(state, WORKER_LOCK);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int result = fd < 0 ? error_set_errno("cannot open the lock %s", path) : fd;
    if (fd >= 0 && fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) < 0) {
        result = error_set_code(ERROR_NOT_FOUND, "another worker is running");
        file_close(&fd);
    }
    if (fd >= 0)
        lock_second_byte(fd, F_WRLCK);
    free(path);
    return result;
}

void measure_lock_wait_for_worker(const char *state)
{
    char *path = path_join(state, WORKER_LOCK);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        lock_second_byte(fd, F_RDLCK);
    file_close(&fd);
    free(path);
}

/* The process that holds the repository's lock, or 0. */
static pid_t find_measurer(const char *state)
{
    char *text = folder_read_text(state, MEASURER);
    const pid_t pid = text ? (pid_t)strtol(text, NULL, 10) : 0;
    free(text);
    return pid;
}

static void record_holder(const char *state)
{
    folder_write(state, MEASURER, "%ld", (long)getpid());
    measure_lock_announce(state, "", "");
}

static void describe_holder(struct measure_lock_holder *out, pid_t pid, const char *state)
{
    *out = (struct measure_lock_holder){.pid = pid};
    if (!state)
        return;
    char *git_dir = path_parent(state);
    out->repository =
        text_equal(path_base(git_dir), ".git") ? path_parent(git_dir) : xstrdup(git_dir);
    if (folder_has(state, MEASURING_LOCK))
        measure_lock_read_announcement(&out->commit, &out->job, state);
    free(git_dir);
}

bool measure_lock_find_holder(struct measure_lock_holder *out, const char *state)
{
    pid_t pid = 0;
    char *other = NULL;
    *out = (struct measure_lock_holder){0};
    const bool is_here = is_measuring(state);
    const bool is_held = is_here || machine_lock_find_holder(&pid, &other);
    if (is_held)
        describe_holder(out, is_here ? find_measurer(state) : pid, is_here ? state : other);
    out->is_elsewhere = is_held && !is_here;
    free(other);
    return is_held;
}

char *measure_lock_holder_text(const struct measure_lock_holder *holder)
{
    struct buffer text = {0};
    buffer_add_text(&text, "another perf");
    if (holder->pid)
        buffer_printf(&text, " (pid %ld)", (long)holder->pid);
    buffer_add_text(&text, ", which is measuring");
    if (holder->job)
        terminal_addf(&text, false, STYLE_PLAIN, " %s", holder->job);
    if (holder->repository)
        terminal_addf(&text, false, STYLE_PLAIN, " in %s", holder->repository);
    return buffer_detach(&text);
}

void measure_lock_holder_free(struct measure_lock_holder *holder)
{
    free(holder->repository);
    free(holder->commit);
    free(holder->job);
    *holder = (struct measure_lock_holder){0};
}

void measure_lock_say_waiting(pid_t pid, const char *state)
{
    struct measure_lock_holder holder;
    describe_holder(&holder, pid, state);
    char *text = measure_lock_holder_text(&holder);
    terminal_say("waiting for %s", text);
    free(text);
    measure_lock_holder_free(&holder);
}

/* The machine comes first, so that nobody holds a repository while waiting for the machine. */
int measure_lock_take(struct measure_lock *lock, const char *state, bool is_background)
{
    *lock = (struct measure_lock){-1, -1};
    const int result = machine_lock_take(&lock->machine, state, is_background);
    if (result < 0 || !state)
        return result;
    if (folder_make(state) < 0)
        return ERROR_FAILED;
    if (process_is_ancestor(find_measurer(state)) && is_measuring(state))
        return error_set("the perf that started this one is measuring in the same repository; "
                         "run this one in a clone");
    lock->waiting_fd = lock_named(state, WAITING_LOCK, is_background ? LOCK_EX : LOCK_SH);
    if (lock->waiting_fd < 0)
        return lock->waiting_fd;
    if (is_background)
        file_close(&lock->waiting_fd);
    else
        measure_lock_interrupt_worker(state);

    lock->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX | LOCK_NB);
    if (lock->measuring_fd == ERROR_NOT_FOUND) {
        if (!is_background && find_measurer(state) != find_worker(state))
            measure_lock_say_waiting(find_measurer(state), state);
        lock->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX);
    }
    if (lock->measuring_fd < 0)
        return lock->measuring_fd;
    record_holder(state);
    return 0;
}

bool measure_lock_try(struct measure_lock *lock, const char *state)
{
    *lock = (struct measure_lock){-1, -1};
    if (folder_make(state) == 0)
        lock->measuring_fd = lock_named(state, MEASURING_LOCK, LOCK_EX | LOCK_NB);
    if (lock->measuring_fd >= 0)
        record_holder(state);
    return lock->measuring_fd >= 0;
}

void measure_lock_release(struct measure_lock *lock)
{
    file_close(&lock->measuring_fd);
    file_close(&lock->waiting_fd);
    machine_lock_release(lock->machine);
    lock->machine = NULL;
}

/* Only `perf status` and those who wait read it, so a failure does not matter. */
void measure_lock_announce(const char *state, const char *commit, const char *job)
{
    if (state)
        folder_write(state, ANNOUNCEMENT, "%s %s", commit, job);
}

bool measure_lock_read_announcement(char **commit, char **job, const char *state)
{
    char *text = is_measuring(state) ? folder_read_text(state, ANNOUNCEMENT) : NULL;
    const char *blank = text ? strchr(text, ' ') : NULL;
    *commit = blank ? xstrndup(text, (size_t)(blank - text)) : NULL;
    *job = blank ? xstrdup(blank + 1) : NULL;
    free(text);
    return *commit != NULL;
}
