#include "collectors/macro_log/foreign.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/profile_log.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

enum { SAMPLE_BYTES = 16 << 10, TICK_WAIT_MS_MAX = 20 };

/* Enough to tell later whether a file was left alone, added to, or written anew. */
struct log_stamp {
    int64_t size, changed_ns;
    uint64_t ends_hash;
};

static void add_matches(struct strlist *paths, const char *folder, const char *pattern)
{
    struct buffer full = {0};
    glob_t found = {0};
    for (const char *at = folder; *pattern != '/' && *at; at++)
        buffer_printf(&full, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    buffer_printf(&full, "%s%s", full.length ? "/" : "", pattern);
    const size_t count = glob(full.data, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode))
            strlist_add(paths, found.gl_pathv[i]);
    }
    globfree(&found);
    buffer_free(&full);
}

/* Our own header falls back on the usual names when the command clears its environment. */
static void list_logs(struct strlist *paths, const struct foreign_logs *logs)
{
    add_matches(paths, logs->folder, logs->pattern ? logs->pattern : "profile.log");
    if (!logs->pattern)
        add_matches(paths, logs->folder, "profile.[0-9]*.[0-9]*.log");
}

/* Of the start and the end of a file's first `size` bytes, which hold times. */
static uint64_t hash_ends(const char *path, int64_t size)
{
    char sample[SAMPLE_BYTES];
    const int64_t length = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    const int64_t offsets[] = {0, size - length};
    uint64_t hash = HASH_START;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    for (size_t i = 0; fd >= 0 && i < COUNT_OF(offsets); i++) {
        const ssize_t got = pread(fd, sample, (size_t)length, offsets[i]);
        hash = hash_bytes(hash, sample, got > 0 ? (size_t)got : 0);
    }
    file_close(&fd);
    return hash;
}

static struct log_stamp take_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return (struct log_stamp){0};
    return (struct log_stamp){status.st_size, clock_ns_of(status.st_ctim),
                              hash_ends(path, status.st_size)};
}

/* Files are dated by a coarse clock, so a change within the same tick would not show. */
static void wait_for_tick_after(int64_t time_ns)
{
    for (int i = 0; i < TICK_WAIT_MS_MAX && clock_read_ns(CLOCK_REALTIME_COARSE) <= time_ns; i++)
        clock_sleep_ms(1);
}

void foreign_logs_look(struct foreign_logs *logs)
{
    struct strlist paths = {0};
    int64_t latest_ns = 0;
    for (size_t i = 0; i < logs->created.count; i++)
        unlink(logs->created.items[i]);
    foreign_logs_free(logs);
    list_logs(&paths, logs);
    logs->stamps = xcalloc(paths.count, sizeof(*logs->stamps));
    for (size_t i = 0; i < paths.count; i++) {
        const struct log_stamp stamp = take_stamp(paths.items[i]);
        logs->stamps[names_intern(&logs->paths, paths.items[i])] = stamp;
        latest_ns = stamp.changed_ns > latest_ns ? stamp.changed_ns : latest_ns;
    }
    wait_for_tick_after(latest_ns);
    strlist_free(&paths);
}

/* Where the run's own lines start, or -1 if it wrote none. */
static int64_t find_new_part(const char *path, const struct log_stamp *before)
{
    const struct log_stamp now = take_stamp(path);
    if (now.size == before->size)
        return now.changed_ns == before->changed_ns && now.ends_hash == before->ends_hash ? -1 : 0;
    return now.size > before->size && hash_ends(path, before->size) == before->ends_hash
               ? before->size
               : 0;
}

int log_file_read(struct profile *out, const char *path, const char *name, int64_t offset)
{
    struct input input;
    char *label = xformat("%s%s", name, offset ? " (the part that the run added)" : "");
    int result = input_open_at(&input, path, offset);
    input.name = label;
    if (result == 0)
        result = profile_log_add(out, &input);
    input_close(&input);
    free(label);
    return result;
}

int foreign_logs_read(struct profile *out, struct foreign_logs *logs)
{
    struct strlist paths = {0};
    int result = 0;
    list_logs(&paths, logs);
    for (size_t i = 0; i < paths.count && !result; i++) {
        const char *path = paths.items[i];
        const char *inside = text_after(path, logs->folder);
        size_t number;
        const bool was_there = names_find(&number, &logs->paths, path);
        const int64_t offset = was_there ? find_new_part(path, &logs->stamps[number]) : 0;
        logs->has_stale |= offset < 0;
        if (offset >= 0)
            result = log_file_read(out, path, inside && *inside == '/' ? inside + 1 : path, offset);
        if (!was_there && !result)
            strlist_add(&logs->created, path);
    }
    strlist_free(&paths);
    return result;
}

void foreign_logs_free(struct foreign_logs *logs)
{
    names_free(&logs->paths);
    strlist_free(&logs->created);
    free(logs->stamps);
    logs->stamps = NULL;
}
