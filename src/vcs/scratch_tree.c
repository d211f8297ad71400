/* The trees that go into scratch checkouts: uncommitted work, and overlays. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/names.h"
#include "util/text.h"
#include "vcs/scratch.h"
#include "vcs/submodule.h"

enum { UNTRACKED_BYTES_MAX = 16 << 20 };

static bool is_compiled(const char *path)
{
    char magic[8] = "";
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool has_magic = read(fd, magic, sizeof(magic)) == sizeof(magic);
    close(fd);
    return has_magic && (memcmp(magic, "\177ELF", 4) == 0 || memcmp(magic, "!<arch>\n", 8) == 0 ||
                         memcmp(magic, "BC\xC0\xDE", 4) == 0);
}

/* Build products are left out: a copy would look newer than its source, and not be rebuilt. */
static bool is_build_product(const struct repo *repo, const char *relative)
{
    char *path = path_join(repo->top, relative);
    bool is_product = text_ends_with(path, ".d") || text_ends_with(path, "/CMakeCache.txt") ||
                      strstr(relative, "CMakeFiles/") || is_compiled(path);
    for (char *slash = strrchr(path, '/'); !is_product && slash > path + strlen(repo->top);
         slash = strrchr(path, '/')) {
        *slash = '\0';
        is_product = folder_has(path, "CMakeCache.txt") || folder_has(path, "meson-private");
    }
    free(path);
    return is_product;
}

/* The size of a file or link; -1 for anything else, such as a nested repository. */
static off_t size_of_file(const struct repo *repo, const char *relative)
{
    struct stat status;
    const bool is_file = folder_stat(&status, repo->top, relative) &&
                         (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
    return is_file ? status.st_size : -1;
}

static int read_tree(const struct scratch *scratch, const char *index, const struct object_id *tree)
{
    unlink(index);
    return scratch_git(NULL, scratch, index, (struct git_call){0},
                       GIT_ARGS("read-tree", *tree->hex ? tree->hex : "--empty"));
}

#define TAKE_FILES GIT_ARGS("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
#define TAKE_ENTRIES GIT_ARGS("update-index", "-z", "--index-info")

/* `changes` is the input of `update`: paths in the user's tree or index entries, ending in NUL. */
static int compose_tree(struct object_id *out, const struct scratch *scratch,
                        const struct object_id *base, const char *const *update,
                        const struct buffer *changes)
{
    struct buffer tree = {0};
    char *index = path_join(scratch->folder, "compose.index");
    int result = 0;
    if (read_tree(scratch, index, base) < 0 ||
        scratch_git(NULL, scratch, index, (struct git_call){.input = changes}, update) < 0 ||
        scratch_git(&tree, scratch, index, (struct git_call){0},
                    GIT_ARGS("write-tree", "--missing-ok")) < 0)
        result = interrupt_pending() ? ERROR_INTERRUPTED : ERROR_FAILED;
    else if (!object_id_parse(out, buffer_text(&tree)))
        result = error_set("git write-tree printed no id");
    buffer_free(&tree);
    free(index);
    return result;
}

int scratch_tree_of_work(struct object_id *out, const struct scratch *scratch,
                         const struct object_id *base)
{
    const struct repo *repo = scratch->repo;
    struct strlist entries = {0};
    struct buffer paths = {0};
    int result = repo_git_list(
        &entries, repo, '\0',
        GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"));
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.items[i] + strlen("XY ");
        if (entries.items[i][0] == '?') {
            const off_t size = size_of_file(repo, path);
            if (size < 0 || size > UNTRACKED_BYTES_MAX || is_build_product(repo, path))
                continue;
        } else if (submodule_has_changes(repo, path)) {
            warn_user("the uncommitted changes in the submodule %s are left out; commit them "
                      "there, or use 'perf collect --in-place'",
                      path);
        }
        buffer_add(&paths, path, strlen(path) + 1);
    }
    if (result == 0)
        result = compose_tree(out, scratch, base, TAKE_FILES, &paths);
    buffer_free(&paths);
    strlist_free(&entries);
    return result;
}

static int refuse_overlay(const char *overlay, const struct repo *repo)
{
    return error_set("the overlay %s is not in %s; add it, or take it out of the config", overlay,
                     repo->top);
}

/* git lists nothing inside another repository, and one that is no submodule as "NAME/". */
static int check_is_readable(const struct strlist *entries, const struct repo *repo,
                             const char *overlay)
{
    if (entries->count > 1 || (entries->count && !text_ends_with(entries->items[0], "/")))
        return 0;
    struct strlist paths = {0};
    folder_list_paths(&paths, repo->top, overlay);
    const bool is_empty = !paths.count && size_of_file(repo, overlay) < 0;
    strlist_free(&paths);
    return is_empty ? 0
                    : error_set("git finds no file of the overlay %s; if it lies in a submodule or "
                                "another repository, keep it elsewhere and let the build copy it",
                                overlay);
}

/* `entry` is a line of `git ls-files -t`. */
static bool belongs_in_overlay(const struct repo *repo, const char *entry, const char *overlay)
{
    const char *path = entry + strlen("? ");
    const bool is_wanted_as_is = *entry != '?' || text_equal(path, overlay);
    return size_of_file(repo, path) >= 0 && (is_wanted_as_is || !is_build_product(repo, path));
}

static int add_overlay_files(struct buffer *paths, const struct repo *repo, const char *overlay)
{
    if (!folder_has(repo->top, overlay))
        return refuse_overlay(overlay, repo);
    struct strlist entries = {0};
    int result =
        repo_git_list(&entries, repo, '\0',
                      GIT_ARGS("ls-files", "-z", "-t", "--cached", "--others", "--", overlay));
    if (!result)
        result = check_is_readable(&entries, repo, overlay);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.items[i] + strlen("? ");
        if (belongs_in_overlay(repo, entries.items[i], overlay))
            buffer_add(paths, path, strlen(path) + 1);
    }
    strlist_free(&entries);
    return result;
}

/* Adds the index entries of the submodules under one path of the overlay. */
static int add_overlay_submodules(struct buffer *out, const struct repo *repo, const char *overlay)
{
    struct strlist entries = {0};
    const int result =
        repo_git_list(&entries, repo, '\0', GIT_ARGS("ls-files", "-z", "--stage", "--", overlay));
    for (size_t i = 0; i < entries.count; i++)
        if (text_after(entries.items[i], "160000 ") && strstr(entries.items[i], " 0\t"))
            buffer_add(out, entries.items[i], strlen(entries.items[i]) + 1);
    strlist_free(&entries);
    return result;
}

int scratch_tree_with_overlay(struct object_id *out, const struct scratch *scratch,
                              const struct object_id *base, const struct strlist *paths)
{
    struct buffer files = {0};
    struct buffer submodules = {0};
    int result = 0;
    for (size_t i = 0; i < paths->count && !result; i++)
        if ((result = add_overlay_files(&files, scratch->repo, paths->items[i])) == 0)
            result = add_overlay_submodules(&submodules, scratch->repo, paths->items[i]);
    if (result == 0)
        result = compose_tree(out, scratch, base, TAKE_FILES, &files);
    if (result == 0 && submodules.length)
        result = compose_tree(out, scratch, out, TAKE_ENTRIES, &submodules);
    buffer_free(&submodules);
    buffer_free(&files);
    return result;
}

/* An index that starts as the earlier HEAD, and is brought to what the user's tree held then. */
struct recovery {
    const struct scratch *scratch;
    const struct scratch_overlay_source *source;
    char *index;
    struct repo files; /* the user's repository, with the copy as its tree if there is one */
};

static int list_index(struct strlist *entries, const struct recovery *recovery,
                      const char *const *arguments)
{
    const struct git_call call = {.work_tree = recovery->files.top, .items = entries};
    return scratch_git(NULL, recovery->scratch, recovery->index, call, arguments);
}

/* Goes by the ctime, since no program can set that back as it can the mtime. */
static bool is_as_it_was(const struct recovery *recovery, const char *relative)
{
    struct stat status;
    return recovery->source->copy || (folder_stat(&status, recovery->files.top, relative) &&
                                      clock_ns_of(status.st_ctim) < recovery->source->time_ns);
}

/* A file that git tracks now, and did not then, came with a later commit or another branch. */
static int check_came_later(const struct strlist *changed, const struct repo *repo,
                            const char *overlay)
{
    struct strlist listed = {0};
    struct names tracked = {0};
    int result = repo_git_list(&listed, repo, '\0', GIT_ARGS("ls-files", "-z", "--", overlay));
    for (size_t i = 0; i < listed.count; i++)
        names_intern(&tracked, listed.items[i]);
    for (size_t i = 0; i < changed->count && !result; i++)
        if (!names_has(&tracked, changed->items[i]))
            result = error_set("%s in the overlay has changed since the commit was queued; "
                               "'perf collect' measures with today's overlay",
                               changed->items[i]);
    names_free(&tracked);
    strlist_free(&listed);
    return result;
}

/* Sets `is_outdated` if a file changed while git read it, as a checkout may make it. */
static int recover_files(bool *is_outdated, const struct recovery *recovery, const char *overlay)
{
    const struct repo *files = &recovery->files;
    struct strlist entries = {0};
    struct strlist changed = {0};
    struct buffer paths = {0};
    int result =
        list_index(&entries, recovery,
                   GIT_ARGS("ls-files", "-z", "-t", "--cached", "--others", "--", overlay));
    if (!result && !folder_has(files->top, overlay) && (recovery->source->copy || !entries.count))
        result = refuse_overlay(overlay, recovery->scratch->repo);
    if (!result)
        result = check_is_readable(&entries, files, overlay);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.items[i] + strlen("? ");
        const bool was_deleted = recovery->source->copy && !folder_has(files->top, path);
        if (!was_deleted && !belongs_in_overlay(files, entries.items[i], overlay))
            continue;
        if (is_as_it_was(recovery, path))
            buffer_add(&paths, path, strlen(path) + 1);
        else if (entries.items[i][0] == '?')
            strlist_add(&changed, path);
    }
    if (!result)
        result =
            scratch_git(NULL, recovery->scratch, recovery->index,
                        (struct git_call){.work_tree = files->top, .input = &paths}, TAKE_FILES);
    if (!result && changed.count)
        result = check_came_later(&changed, files, overlay);
    for (size_t at = 0; at < paths.length; at += strlen(paths.data + at) + 1)
        *is_outdated |= !is_as_it_was(recovery, paths.data + at);
    buffer_free(&paths);
    strlist_free(&changed);
    strlist_free(&entries);
    return result;
}

/* Adds the index entries of one path of the overlay. */
static int recover_entries(struct buffer *out, const struct recovery *recovery, const char *overlay)
{
    for (bool is_outdated = true; is_outdated;) {
        is_outdated = false;
        int result = read_tree(recovery->scratch, recovery->index, &recovery->source->head);
        if (result == 0)
            result = recover_files(&is_outdated, recovery, overlay);
        if (result < 0 && !is_outdated)
            return result;
    }
    struct strlist entries = {0};
    const int result =
        list_index(&entries, recovery, GIT_ARGS("ls-files", "-z", "--stage", "--", overlay));
    for (size_t i = 0; i < entries.count; i++)
        buffer_add(out, entries.items[i], strlen(entries.items[i]) + 1);
    strlist_free(&entries);
    return result;
}

int scratch_tree_with_earlier_overlay(struct object_id *out, const struct scratch *scratch,
                                      const struct object_id *base, const struct strlist *paths,
                                      const struct scratch_overlay_source *source)
{
    struct recovery recovery = {scratch, source, path_join(scratch->folder, "overlay.index"),
                                *scratch->repo};
    struct buffer entries = {0};
    int result = 0;
    if (source->copy)
        recovery.files.top = source->copy;
    for (size_t i = 0; i < paths->count && !result; i++)
        result = recover_entries(&entries, &recovery, paths->items[i]);
    if (!result)
        result = compose_tree(out, scratch, base, TAKE_ENTRIES, &entries);
    buffer_free(&entries);
    free(recovery.index);
    return result;
}
