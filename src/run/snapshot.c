#include "run/snapshot.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/config.h"
#include "config/source.h"
#include "run/queue.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/names.h"
#include "util/text.h"

/* A snapshot is a folder called STAMP-PID-TIME, after the process that took it. */
#define SNAPSHOTS "snapshots"
#define CONFIG_COPY "config.yml"
#define OVERLAY_COPY "overlay"
#define LINKED_MARK "linked"
#define ORIGIN "origin" /* "HEAD PREFIX/", written last */

/* As much as can be copied in a few milliseconds. */
enum { COPIED_FILES_MAX = 64, COPIED_BYTES_MAX = 1 << 20 };

/* Stops early, as a folder may hold any number. */
static bool add_children(struct strlist *paths, const char *path, const char *relative)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry && paths->count <= COPIED_FILES_MAX;
         entry = readdir(folder))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strlist_take(paths, path_join(relative, entry->d_name));
    closedir(folder);
    return true;
}

/* Adds everything under `paths` to them, unless that is too much to copy. */
static bool expand_if_small(struct strlist *paths, const char *top)
{
    off_t bytes = 0;
    bool is_small = true;
    for (size_t i = 0; i < paths->count && is_small; i++) {
        struct stat status;
        char *path = path_join(top, paths->items[i]);
        if (lstat(path, &status) == 0) {
            bytes += S_ISREG(status.st_mode) ? status.st_size : 0;
            is_small = !S_ISDIR(status.st_mode) || add_children(paths, path, paths->items[i]);
        }
        is_small &= paths->count <= COPIED_FILES_MAX && bytes <= COPIED_BYTES_MAX;
        free(path);
    }
    return is_small;
}

static bool copy_entry(const char *from, const char *to)
{
    struct stat status;
    if (lstat(from, &status) < 0 || file_exists(to))
        return true;
    struct buffer bytes = {0};
    char target[PATH_MAX] = "";
    bool is_copied = (S_ISDIR(status.st_mode) ? folder_make(to) : folder_make_parent(to)) == 0;
    if (is_copied && S_ISLNK(status.st_mode))
        is_copied = readlink(from, target, sizeof(target) - 1) > 0 && symlink(target, to) == 0;
    else if (is_copied && S_ISREG(status.st_mode))
        is_copied = file_read(&bytes, from, COPIED_BYTES_MAX) == 0 &&
                    file_write(to, buffer_text(&bytes), bytes.length) == 0 &&
                    (!(status.st_mode & S_IXUSR) || chmod(to, S_IRWXU) == 0);
    buffer_free(&bytes);
    return is_copied;
}

static void copy_small_overlay(const char *folder, const char *top, const char *prefix,
                               const struct strlist *overlay)
{
    struct strlist paths = {0};
    char *copy = path_join(folder, OVERLAY_COPY);
    for (size_t i = 0; i < overlay->count; i++)
        strlist_take(&paths, path_join(prefix, overlay->items[i]));
    bool is_whole = paths.count && expand_if_small(&paths, top) && folder_make(copy) == 0;
    for (size_t i = 0; i < paths.count && is_whole; i++) {
        char *from = path_join(top, paths.items[i]);
        char *to = path_join(copy, paths.items[i]);
        is_whole = copy_entry(from, to);
        free(to);
        free(from);
    }
    if (!is_whole)
        folder_remove(copy);
    free(copy);
    strlist_free(&paths);
}

static bool is_linked(const char *path, const char *top)
{
    char *at = realpath(path, NULL);
    bool is_found = !text_equal(at, path);
    while (!is_found && strlen(at) > strlen(top)) {
        is_found = folder_has(at, ".git");
        *strrchr(at, '/') = '\0';
    }
    free(at);
    return is_found;
}

static int fill(const char *folder, const struct repo *repo, const char *prefix, const char *path)
{
    struct stat status;
    struct object_id head;
    struct buffer text = {0};
    struct config config = {0};
    char *copy = path_join(folder, CONFIG_COPY);
    int result = ERROR_FAILED;
    /* A link to a terminal or a pipe would hold up the commit. */
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        file_read(&text, path, SOURCE_BYTES_MAX) < 0 || repo_resolve_fresh_head(&head, repo) < 0 ||
        file_replace(copy, buffer_text(&text), text.length, 0666) < 0 ||
        (is_linked(path, repo->top) && folder_write(folder, LINKED_MARK, "%s", "") < 0))
        goto done;
    if (config_parse(&config, buffer_text(&text), text.length, path) == 0)
        copy_small_overlay(folder, repo->top, prefix, &config.overlay);
    result = folder_write(folder, ORIGIN, "%s %s/", head.hex, prefix);
done:
    free(copy);
    config_free(&config);
    buffer_free(&text);
    return result;
}

char *snapshot_take(const char *state, const struct repo *repo, const char *prefix,
                    const char *config, int64_t stamp)
{
    char *name =
        xformat("%lld-%ld-%lld", (long long)stamp, (long)getpid(), (long long)clock_epoch_ns());
    char *all = path_join(state, SNAPSHOTS);
    char *folder = path_join(all, name);
    char *root = path_join(repo->top, prefix);
    char *path = path_join(root, config);
    if (folder_make(all) < 0 || mkdir(folder, S_IRWXU) < 0 ||
        fill(folder, repo, prefix, path) < 0) {
        folder_remove(folder);
        replace_string(&name, NULL);
    }
    free(path);
    free(root);
    free(folder);
    free(all);
    return name;
}

bool snapshot_read(struct snapshot *out, const char *state, const char *name)
{
    *out = (struct snapshot){0};
    if (!name)
        return false;
    struct stat status;
    char *folder = xformat("%s/" SNAPSHOTS "/%s", state, name);
    char *origin = folder_read_text(folder, ORIGIN);
    const bool is_whole = origin && object_id_parse(&out->overlay.head, origin) &&
                          strlen(origin) >= OBJECT_ID_LENGTH + strlen(" /") &&
                          folder_stat(&status, folder, ORIGIN);
    if (is_whole) {
        const char *prefix = origin + OBJECT_ID_LENGTH + 1;
        out->stamp = strtoll(name, NULL, 10);
        out->config = path_join(folder, CONFIG_COPY);
        out->prefix = xstrndup(prefix, strlen(prefix) - 1);
        out->is_linked = folder_has(folder, LINKED_MARK);
        out->overlay.time_ns = clock_ns_of(status.st_mtim);
        if (folder_has(folder, OVERLAY_COPY))
            out->overlay.copy = path_join(folder, OVERLAY_COPY);
    }
    free(origin);
    free(folder);
    return is_whole;
}

void snapshot_free(struct snapshot *snapshot)
{
    free(snapshot->config);
    free(snapshot->prefix);
    free(snapshot->overlay.copy);
    *snapshot = (struct snapshot){0};
}

/* While the process that took a snapshot lives, it may still queue commits that need it. */
static bool has_taker_ended(const char *name)
{
    const char *dash = strchr(name, '-');
    const pid_t taker = dash ? (pid_t)strtol(dash + 1, NULL, 10) : 0;
    return taker <= 0 || taker == getpid() || kill(taker, 0) < 0;
}

void snapshot_sweep(const char *state)
{
    struct strlist names = {0};
    struct names kept = {0};
    struct queue queue;
    char *all = path_join(state, SNAPSHOTS);
    folder_list(&names, all);
    for (size_t i = 0; i < names.count; i++)
        if (!has_taker_ended(names.items[i]))
            names_intern(&kept, names.items[i]);
    queue_read(&queue, state);
    for (size_t i = 0; i < queue.count; i++)
        if (queue.entries[i].snapshot)
            names_intern(&kept, queue.entries[i].snapshot);
    for (size_t i = 0; i < names.count; i++)
        if (!names_has(&kept, names.items[i]))
            folder_remove_entry(all, "%s", names.items[i]);
    queue_free(&queue);
    free(all);
    names_free(&kept);
    strlist_free(&names);
}
