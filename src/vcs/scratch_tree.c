/* The trees that go into scratch checkouts: uncommitted work, and overlays. */
#include "vcs/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/scratch_git.h"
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

/* A copied product would look newer than its source, and the build would keep it. */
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
    char *path = path_join(repo->top, relative);
    const bool is_file =
        lstat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
    free(path);
    return is_file ? status.st_size : -1;
}

/* `paths` holds the files to take from the user's tree, each ending in NUL. */
static int compose_tree(struct object_id *out, const struct scratch *scratch,
                        const struct object_id *base, const struct buffer *paths)
{
    struct buffer tree = {0};
    char *index = path_join(scratch->folder, "compose.index");
    unlink(index);
    int result = scratch_git(NULL, scratch, index, (struct git_call){0},
                             GIT_ARGS("read-tree", *base->hex ? base->hex : "--empty"));
    if (!result)
        result = scratch_git(
            NULL, scratch, index, (struct git_call){.input = paths},
            GIT_ARGS("update-index", "--add", "--remove", "--replace", "-z", "--stdin"));
    if (!result)
        result = scratch_git(&tree, scratch, index, (struct git_call){0},
                             GIT_ARGS("write-tree", "--missing-ok"));
    if (!result && !object_id_parse(out, buffer_text(&tree)))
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
    result = result ? result : compose_tree(out, scratch, base, &paths);
    buffer_free(&paths);
    strlist_free(&entries);
    return result;
}

static int add_overlay_files(struct buffer *paths, const struct repo *repo, const char *overlay)
{
    if (!folder_has(repo->top, overlay))
        return error_set("the overlay %s is not in %s; add it, or take it out of the config",
                         overlay, repo->top);
    struct strlist entries = {0};
    const int result =
        repo_git_list(&entries, repo, '\0',
                      GIT_ARGS("ls-files", "-z", "-t", "--cached", "--others", "--", overlay));
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.items[i] + strlen("? ");
        const bool is_wanted_as_is = entries.items[i][0] != '?' || text_equal(path, overlay);
        if (size_of_file(repo, path) >= 0 && (is_wanted_as_is || !is_build_product(repo, path)))
            buffer_add(paths, path, strlen(path) + 1);
    }
    strlist_free(&entries);
    return result;
}

int scratch_tree_with_overlay(struct object_id *out, const struct scratch *scratch,
                              const struct object_id *base, const struct strlist *paths)
{
    struct buffer files = {0};
    int result = 0;
    for (size_t i = 0; i < paths->count && !result; i++)
        result = add_overlay_files(&files, scratch->repo, paths->items[i]);
    result = result ? result : compose_tree(out, scratch, base, &files);
    buffer_free(&files);
    return result;
}
