#include "run/machine_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/measure_lock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/text.h"

/* Each machine that shares the home locks bytes of its own, which its boot id chooses. */
enum byte {
    BYTE_WAITING, /* shared by the commands that users wait for */
    BYTE_MEASURING,
    BYTE_YIELDING, /* the holder is a background worker */
    BYTE_COUNT,
};
enum { MACHINES_MAX = 1 << 28 };

struct machine_lock {
    int fd;
    off_t first_byte;
    char *note; /* the path of a file that names the holder's state folder */
    bool is_held;
};

static bool is_own_folder(const char *path)
{
    struct stat status;
    return path && *path == '/' && stat(path, &status) == 0 && status.st_uid == geteuid();
}

/* Under sudo, HOME may be another user's. */
static char *find_folder(void)
{
    const char *home = getenv("HOME");
    if (!is_own_folder(home)) {
        const struct passwd *user = getpwuid(geteuid());
        home = user ? user->pw_dir : NULL;
    }
    return is_own_folder(home) ? path_join(home, ".cache/perf-history/turn") : NULL;
}

static struct machine_lock *open_measure_lock(bool may_create)
{
    char *folder = text_equal(getenv("PERF_TURN"), "repository") ? NULL : find_folder();
    if (!folder)
        return NULL;
    char *path = path_join(folder, "lock");
    if (may_create)
        folder_make(folder);
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (may_create ? O_CREAT : 0), 0600);
    struct machine_lock *lock = NULL;
    if (fd >= 0) {
        char *boot = file_read_trimmed("/proc/sys/kernel/random/boot_id");
        const uint64_t machine = hash_text(HASH_START, boot ? boot : "") % MACHINES_MAX;
        lock = xcalloc(1, sizeof(*lock));
        lock->fd = fd;
        lock->first_byte = (off_t)(machine * BYTE_COUNT);
        lock->note = xformat("%s/holder-%llx", folder, (unsigned long long)machine);
        free(boot);
    }
    free(path);
    free(folder);
    return lock;
}

static struct flock describe_lock(const struct machine_lock *lock, enum byte byte, short type)
{
    return (struct flock){.l_type = type, .l_start = lock->first_byte + byte, .l_len = 1};
}

/* Waits for the lock. F_UNLCK gives it back. */
static int set_lock(const struct machine_lock *lock, enum byte byte, short type)
{
    struct flock record = describe_lock(lock, byte, type);
    while (!interrupt_pending() && fcntl(lock->fd, F_SETLKW, &record) < 0)
        if (errno != EINTR)
            return error_set_errno("cannot take this machine's turn to measure (with "
                                   "PERF_TURN=repository, perf does without it)");
    return interrupt_check();
}

static bool find_locker(pid_t *pid, const struct machine_lock *lock, enum byte byte)
{
    struct flock record = describe_lock(lock, byte, F_WRLCK);
    const bool is_held = fcntl(lock->fd, F_GETLK, &record) == 0 && record.l_type != F_UNLCK;
    *pid = is_held && record.l_pid > 0 ? record.l_pid : 0;
    return is_held;
}

static char *read_note(const struct machine_lock *lock)
{
    char *state = file_read_trimmed(lock->note);
    if (state && !*state)
        replace_string(&state, NULL);
    return state;
}

/* A command and a worker each lock their byte before they look for the other, so one sees it. */
static int take_for_user(const struct machine_lock *lock)
{
    pid_t pid = 0;
    const int result = set_lock(lock, BYTE_WAITING, F_RDLCK);
    if (result < 0)
        return result;
    if (find_locker(&pid, lock, BYTE_YIELDING) && pid) {
        kill(pid, MEASURE_LOCK_YIELD_SIGNAL);
    } else if (find_locker(&pid, lock, BYTE_MEASURING)) {
        char *state = read_note(lock);
        measure_lock_say_waiting(pid, state);
        free(state);
    }
    return set_lock(lock, BYTE_MEASURING, F_WRLCK);
}

static int take_for_worker(const struct machine_lock *lock)
{
    for (;;) {
        pid_t user = 0;
        if (set_lock(lock, BYTE_WAITING, F_WRLCK) < 0 ||
            set_lock(lock, BYTE_WAITING, F_UNLCK) < 0 ||
            set_lock(lock, BYTE_MEASURING, F_WRLCK) < 0 ||
            set_lock(lock, BYTE_YIELDING, F_WRLCK) < 0)
            break;
        if (!find_locker(&user, lock, BYTE_WAITING))
            return 0;
        if (set_lock(lock, BYTE_YIELDING, F_UNLCK) < 0 ||
            set_lock(lock, BYTE_MEASURING, F_UNLCK) < 0)
            break;
    }
    return interrupt_pending() ? ERROR_INTERRUPTED : ERROR_FAILED;
}

int machine_lock_take(struct machine_lock **out, const char *state, bool is_background)
{
    const char *scope = getenv("PERF_TURN");
    *out = NULL;
    if (scope && *scope && !text_equal(scope, "machine") && !text_equal(scope, "repository"))
        return error_set("PERF_TURN is '%s'; make it 'machine' or 'repository'", scope);
    struct machine_lock *lock = open_measure_lock(true);
    pid_t holder = 0;
    /* A perf that a build or a measured command starts runs within its parent's turn. */
    if (!lock || (find_locker(&holder, lock, BYTE_MEASURING) && process_is_ancestor(holder))) {
        machine_lock_release(lock);
        return 0;
    }
    const int result = is_background ? take_for_worker(lock) : take_for_user(lock);
    if (result < 0) {
        machine_lock_release(lock);
        return result;
    }
    lock->is_held = true;
    file_replace(lock->note, state ? state : "", state ? strlen(state) : 0, 0600);
    *out = lock;
    return 0;
}

void machine_lock_release(struct machine_lock *lock)
{
    if (!lock)
        return;
    if (lock->is_held)
        unlink(lock->note);
    close(lock->fd);
    free(lock->note);
    free(lock);
}

bool machine_lock_find_holder(pid_t *pid, char **state)
{
    struct machine_lock *lock = open_measure_lock(false);
    const bool is_held = lock && find_locker(pid, lock, BYTE_MEASURING);
    *state = is_held ? read_note(lock) : NULL;
    machine_lock_release(lock);
    return is_held;
}

/* The line is "PID (NAME) STATE PARENT ...", and the name may hold anything. */
static pid_t find_parent(pid_t pid)
{
    char *path = xformat("/proc/%ld/stat", (long)pid);
    char *line = file_read_trimmed(path);
    const char *end = line ? strrchr(line, ')') : NULL;
    const size_t gap = strlen(") S ");
    const pid_t parent = end && strlen(end) > gap ? (pid_t)strtol(end + gap, NULL, 10) : 0;
    free(line);
    free(path);
    return parent;
}

bool process_is_ancestor(pid_t pid)
{
    for (pid_t at = getppid(); at > 0; at = find_parent(at))
        if (at == pid)
            return true;
    return false;
}
