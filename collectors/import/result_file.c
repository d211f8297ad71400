#include "collectors/import/result_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/template.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/number.h"
#include "util/text.h"

enum { ENDING_BYTES = 4096 };

/* By the real paths, since `..` or a link may lead out of the checkout. */
static bool is_ours(const char *path, const struct collection *collection)
{
    return !collection->is_in_place && path_is_within(path, collection->folder);
}

/* Of the last bytes before `end`. */
static uint64_t hash_ending(const char *path, off_t end)
{
    char bytes[ENDING_BYTES];
    const off_t length = end < ENDING_BYTES ? end : ENDING_BYTES;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = fd < 0 ? 0 : pread(fd, bytes, (size_t)length, end - length);
    file_close(&fd);
    return hash_bytes(HASH_START, bytes, got > 0 ? (size_t)got : 0);
}

static int64_t changed_ns(const struct stat *status)
{
    return clock_ns_of(status->st_ctim);
}

/* File times move in ticks, of a second on some systems; a write in the same tick would not show.
 */
static void wait_for_next_tick(const struct stat *status)
{
    const int64_t next = changed_ns(status) + (status->st_ctim.tv_nsec ? 1 : NS_PER_SECOND);
    for (;;) {
        const int64_t left = next - clock_read_ns(CLOCK_REALTIME_COARSE);
        if (left <= 0 ||
            left > 2 * NS_PER_SECOND) /* further ahead, it is another machine's clock */
            return;
        clock_sleep_ms(1);
    }
}

static int refuse_special(const struct result_file *file)
{
    return error_set("%s is not a plain file; name one, or leave 'file' out to read stdout",
                     file->name);
}

int result_file_watch(struct result_file *out, const struct collection *collection,
                      const char *name, const struct strlist *variables)
{
    *out = (struct result_file){.name = template_expand(name, variables)};
    out->path = path_join(collection->folder, out->name);
    if (stat(out->path, &out->before) < 0)
        return 0;
    if (!S_ISREG(out->before.st_mode))
        return refuse_special(out);
    if (is_ours(out->path, collection)) {
        char *target = realpath(out->path, NULL);
        const bool is_removed = target && unlink(target) == 0;
        free(target);
        if (is_removed)
            return 0;
    }
    out->was_there = true;
    out->ending_hash = hash_ending(out->path, out->before.st_size);
    wait_for_next_tick(&out->before);
    return 0;
}

int result_file_require_fresh(const struct result_file *file)
{
    const struct stat *before = &file->before;
    struct stat now;
    if (stat(file->path, &now) < 0)
        return error_set("the command did not write %s; 'file' names what it writes at each run",
                         file->name);
    if (!S_ISREG(now.st_mode))
        return refuse_special(file);
    if (!file->was_there)
        return 0;
    if (now.st_ino == before->st_ino && changed_ns(&now) == changed_ns(before))
        return error_set("the command did not write %s; the file that is there is from before",
                         file->name);
    if (before->st_size && now.st_size > before->st_size &&
        hash_ending(file->path, before->st_size) == file->ending_hash)
        return error_set("the command added to %s, which holds earlier results; let it remove the "
                         "file first",
                         file->name);
    return 0;
}

void result_file_free(struct result_file *file)
{
    free(file->name);
    free(file->path);
}
