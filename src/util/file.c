#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

static int fail_to_open(const char *path)
{
    error_record_errno("cannot read %s", path);
    return errno == ENOENT || errno == ENOTDIR ? ERROR_NOT_FOUND : ERROR_FAILED;
}

static int refuse_size(const char *name, size_t limit, const char *cure)
{
    enum { MIB = 1 << 20 };
    const bool is_round = limit && limit % MIB == 0;
    const size_t amount = is_round ? limit / MIB : limit;
    return error_set("%s is larger than the limit of %zu %s%s%s", name, amount,
                     is_round ? "MiB" : "B", cure ? "; " : "", cure ? cure : "");
}

static int read_all(struct buffer *out, int fd, const char *name, size_t limit, const char *cure)
{
    enum { CHUNK = 16384 };
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((size_t)status.st_size > limit)
            return refuse_size(name, limit, cure);
        buffer_reserve(out, (size_t)status.st_size + CHUNK);
    }
    for (const size_t start = out->length; out->length - start <= limit;) {
        char *end = buffer_reserve(out, CHUNK);
        const ssize_t got = read(fd, end, out->capacity - out->length - 1);
        if (got == 0)
            return 0;
        if (got > 0)
            buffer_resize(out, out->length + (size_t)got);
        else if (errno != EINTR)
            return error_set_errno("cannot read %s", name);
    }
    return refuse_size(name, limit, cure);
}

int file_read_fd(struct buffer *out, int fd, const char *name, size_t limit)
{
    return read_all(out, fd, name, limit, NULL);
}

int file_read(struct buffer *out, const char *path, size_t limit)
{
    return file_read_or_advise(out, path, limit, NULL);
}

int file_read_or_advise(struct buffer *out, const char *path, size_t limit, const char *cure)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_to_open(path);
    const int result = read_all(out, fd, path, limit, cure);
    close(fd);
    return result;
}

char *file_read_trimmed(const char *path)
{
    struct buffer text = {0};
    if (file_read(&text, path, 1 << 22) < 0) {
        buffer_free(&text);
        return NULL;
    }
    buffer_trim(&text);
    return buffer_detach(&text);
}

bool file_write_fd(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool write_new(const char *path, const void *bytes, size_t length, mode_t mode)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (fd < 0)
        return false;
    const bool written = file_write_fd(fd, bytes, length);
    return close(fd) == 0 && written;
}

int file_write(const char *path, const void *bytes, size_t length)
{
    return write_new(path, bytes, length, 0666) ? 0 : error_set_errno("cannot write %s", path);
}

int file_replace(const char *path, const void *bytes, size_t length, mode_t mode)
{
    int result = 0;
    char *aside = xformat("%s.%ld.tmp", path, (long)getpid());
    if (!write_new(aside, bytes, length, mode) || rename(aside, path) < 0) {
        result = error_set_errno("cannot write %s", path);
        unlink(aside);
    }
    free(aside);
    return result;
}

int file_replace_text(const char *path, const char *text)
{
    return file_replace(path, text, strlen(text), 0666);
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_program(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

bool folder_has(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    const bool exists = file_exists(path);
    free(path);
    return exists;
}

int folder_make(const char *path)
{
    if (file_is_folder(path))
        return 0;
    int result = 0;
    char *partial = xformat("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash && !result; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) < 0 && !file_is_folder(partial))
            result = error_set_errno("cannot make the folder %s", partial);
        *slash = '/';
    }
    free(partial);
    return result;
}

int folder_list(struct strlist *names, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_to_open(path);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            strlist_add(names, entry->d_name);
    closedir(folder);
    strlist_sort(names);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path) < 0 && errno != ENOENT ? error_set_errno("cannot remove %s", path) : 0;
}

int folder_remove(const char *path)
{
    enum { OPEN_FOLDERS_MAX = 32 };
    if (!file_exists(path))
        return 0;
    if (nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
        return error_set_errno("cannot remove %s", path);
    return 0;
}

uint64_t folder_measure(const char *path)
{
    enum { STAT_BLOCK_BYTES = 512 };
    struct strlist pending = {0};
    uint64_t bytes = 0;
    strlist_add(&pending, path);
    while (pending.count) {
        char *next = pending.items[--pending.count];
        struct strlist names = {0};
        struct stat status;
        if (lstat(next, &status) == 0) {
            bytes += (uint64_t)status.st_blocks * STAT_BLOCK_BYTES;
            if (S_ISDIR(status.st_mode))
                folder_list(&names, next);
        }
        for (size_t i = 0; i < names.count; i++)
            strlist_take(&pending, path_join(next, names.items[i]));
        strlist_free(&names);
        free(next);
    }
    strlist_free(&pending);
    return bytes;
}

int folder_make_temporary(char **path)
{
    const char *parent = getenv("TMPDIR");
    *path = path_join(parent && *parent == '/' ? parent : "/tmp", "perf-XXXXXX");
    if (mkdtemp(*path))
        return 0;
    error_record_errno("cannot make the temporary folder %s", *path);
    replace_string(path, NULL);
    return ERROR_FAILED;
}

char *path_join(const char *folder, const char *name)
{
    if (*name == '/' || !*folder)
        return xformat("%s", name);
    return xformat("%s%s%s", folder, !*name || folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? xstrndup(path, slash == path ? 1 : (size_t)(slash - path)) : xstrndup(".", 1);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_within(const char *path, const char *folder)
{
    char *inner = realpath(path, NULL);
    char *outer = realpath(folder, NULL);
    const char *rest = inner && outer ? text_after(inner, outer) : NULL;
    const bool is_within = rest && (*rest == '/' || !*rest);
    free(outer);
    free(inner);
    return is_within;
}

int file_lock(const char *path, int operation)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_set_errno("cannot open the lock %s", path);
    while (flock(fd, operation) < 0) {
        if (errno == EINTR && !interrupt_pending())
            continue;
        error_record_errno("cannot lock %s", path);
        const int cause = errno;
        close(fd);
        return cause == EINTR         ? interrupt_check()
               : cause == EWOULDBLOCK ? ERROR_NOT_FOUND
                                      : ERROR_FAILED;
    }
    return fd;
}

void file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
