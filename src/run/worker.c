#include "run/worker.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/measure_lock.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/self.h"
#include "util/strlist.h"

/*
 * A commit is measured in the environment that it was queued in. That may hold secrets, so it is
 * never written down: the process that the hook started stays for as long as the worker does, and
 * the worker reads that process's environment. A stamp, which is a time, names each hook's run.
 */

/* How the hook tells the stamp to the process that it starts. */
#define QUEUED_STAMP_VARIABLE "PERF_QUEUED_AT"

/* An offer is a record lock on the byte at its stamp, by which the kernel tells who makes it. */
#define OFFERS "environments.lock"

enum {
    ENVIRONMENT_BYTES_MAX = 1 << 26,
    START_NS = 500000000, /* how long a hook's process may take to make its offer */
    OFFER_POLL_MS = 5,
};

/* Takes the stamp out of our environment; 0 if there is none. */
static int64_t queued_environment_take_stamp(void)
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

/* Offers ours, until the returned descriptor is closed. */
static int queued_environment_offer(const char *state, int64_t stamp)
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
        clock_sleep_ms(OFFER_POLL_MS);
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

/* Makes the one with that stamp ours, if it is still on offer, and adds ours to `saved`. */
static void queued_environment_adopt(struct strlist *saved, const char *state, int64_t stamp)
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

/* Undoes that, and frees `saved`. */
static void queued_environment_restore(struct strlist *saved)
{
    if (saved->count)
        replace_environment(saved);
    strlist_free(saved);
}

enum { HANDOVER_MS = 100, CANCEL_POLL_MS = 20 };

/* Fails if the commit stays queued. `stamp` is that of the hook that started us, or 0. */
static int serve_entry(const struct worker *worker, int64_t stamp, const struct queue_entry *entry)
{
    struct snapshot snapshot;
    struct strlist own_environment = {0};
    enum entry_fate fate = ENTRY_REMOVED;
    snapshot_read(&snapshot, worker->state, entry->snapshot);
    if (snapshot.stamp != stamp)
        queued_environment_adopt(&own_environment, worker->state, snapshot.stamp);
    int result = worker->serve(&fate, worker->context, entry, &snapshot);
    snapshot_free(&snapshot);
    queued_environment_restore(&own_environment);
    if (interrupt_pending())
        return ERROR_INTERRUPTED;
    if (result < 0)
        error_record_prefix("%.*s was not measured", SHORT_ID_LENGTH, entry->commit.hex);
    queue_set_trouble(worker->state, result < 0 ? error_message() : NULL);
    if (fate == ENTRY_KEPT)
        return ERROR_FAILED;
    result = fate == ENTRY_HELD ? queue_hold(worker->state, entry) : queue_remove(entry);
    if (result < 0)
        queue_set_trouble(worker->state, error_message());
    return result;
}

static int serve_first(const struct worker *worker, int64_t stamp)
{
    const char *state = worker->state;
    struct measure_lock lock;
    struct queue queue = {0};
    int result = measure_lock_take(&lock, state, true);
    if (result == ERROR_FAILED)
        queue_set_trouble(state, error_message());
    if (!result)
        queue_read(&queue, state);
    if (queue.count)
        result = serve_entry(worker, stamp, &queue.entries[0]);
    queue_free(&queue);
    measure_lock_release(&lock);
    return result;
}

static int serve_queue(const struct worker *worker, int64_t stamp)
{
    int result = 0;
    while (!result && queue_length(worker->state)) {
        result = serve_first(worker, stamp);
        if (interrupt_pending() == MEASURE_LOCK_YIELD_SIGNAL) {
            interrupt_clear();
            result = 0;
        }
    }
    snapshot_sweep(worker->state);
    return result;
}

/* A worker lets go of its lock for a moment before its last look at the queue. */
static void keep_environment(const char *state)
{
    do {
        measure_lock_wait_for_worker(state);
        if (queue_length(state))
            clock_sleep_ms(HANDOVER_MS);
    } while (!interrupt_pending() && queue_length(state) && measure_lock_has_worker(state));
}

static int serve_as_only_worker(const struct worker *worker, int64_t stamp)
{
    int lock = measure_lock_become_worker(worker->state);
    if (lock < 0)
        return lock;
    const int result = serve_queue(worker, stamp);
    if (result == 0)
        worker->after_queue(worker->context);
    if (interrupt_pending() == MEASURE_LOCK_YIELD_SIGNAL)
        interrupt_clear();
    file_close(&lock);
    return result < 0 ? result : interrupt_check();
}

int worker_run(const struct worker *worker)
{
    interrupt_catch();
    interrupt_catch_signal(MEASURE_LOCK_YIELD_SIGNAL);
    const int64_t stamp = queued_environment_take_stamp();
    if (folder_make(worker->state) < 0)
        return ERROR_FAILED;
    int offer = stamp ? queued_environment_offer(worker->state, stamp) : -1;
    int result = serve_as_only_worker(worker, stamp);
    if (result == ERROR_NOT_FOUND && offer >= 0)
        keep_environment(worker->state);
    /* A hook's worker gives up while we hold the lock, so look again after letting go of it. */
    while (result == 0 && queue_length(worker->state))
        result = serve_as_only_worker(worker, stamp);
    file_close(&offer);
    return result;
}

int worker_start(const char *folder, const char *store, int64_t stamp)
{
    char *program = NULL;
    if (self_path(&program) < 0)
        return ERROR_FAILED;
    struct strlist env = {0};
    if (stamp)
        strlist_take(&env, xformat(QUEUED_STAMP_VARIABLE "=%lld", (long long)stamp));
    if (getenv("PERF_STORE")) /* it may be relative */
        strlist_take(&env, xformat("PERF_STORE=%s", store));
    const struct child_spec spec = {.argv = (const char *const[]){program, "worker", NULL},
                                    .folder = folder,
                                    .env = strlist_array(&env),
                                    .is_detached = true};
    /* The worker holds none of our streams, or an IDE would wait for it. */
    const int fds[] = {CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL};
    pid_t pid = 0;
    const int result = child_spawn(&pid, &spec, fds);
    strlist_free(&env);
    free(program);
    return result;
}

size_t worker_cancel(const char *state)
{
    const size_t count = queue_clear(state);
    while (!queue_length(state) && measure_lock_has_worker(state)) {
        measure_lock_interrupt_worker(state);
        clock_sleep_ms(CANCEL_POLL_MS);
    }
    snapshot_sweep(state);
    queue_set_trouble(state, NULL);
    return count;
}
