#include "vcs/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { UNTRACKED_BYTES_MAX = 16 << 20 };

static int write_into(const char *folder, const char *name, const char *text)
{
    char *path = path_join(folder, name);
    char *parent = path_parent(path);
    const int result = folder_make(parent) < 0 ? ERROR_FAILED : file_replace_text(path, text);
    free(parent);
    free(path);
    return result;
}

/* It is written each time, because the repository may have moved. */
static int borrow_objects(const char *git_dir, const char *lender)
{
    char *line = xformat("%s/objects\n", lender);
    const int result = write_into(git_dir, "objects/info/alternates", line);
    free(line);
    return result;
}

/* Runs git on our index and objects, without the settings that are about the user's own tree. */
static int run_git(struct buffer *out, const struct scratch *scratch, const char *index,
                   struct git_call call, const char *const *arguments)
{
    struct strlist env = {0};
    struct strlist all = {0};
    strlist_take(&env, xformat("GIT_OBJECT_DIRECTORY=%s/objects", scratch->folder));
    strlist_take(&env, xformat("GIT_INDEX_FILE=%s", index));
    strlist_add_array(&all, GIT_ARGS("-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
                                     "-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c",
                                     "core.ignoreStat=false", "-c", "core.safecrlf=false", "-c",
                                     "submodule.recurse=false", "-c", "core.hooksPath=/dev/null"));
    strlist_add_array(&all, arguments);
    call.env = strlist_array(&env);
    /* Only one of us works here at a time, so a lock is left from one that was killed. */
    char *lock = xformat("%s.lock", index);
    unlink(lock);
    int result = borrow_objects(scratch->folder, scratch->repo->common_dir);
    result = result ? result : repo_git(out, scratch->repo, &call, strlist_array(&all));
    free(lock);
    strlist_free(&all);
    strlist_free(&env);
    return result;
}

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

static int list_git_output(struct strlist *items, const struct repo *repo,
                           const char *const *arguments)
{
    struct buffer out = {0};
    const int result = repo_git(&out, repo, NULL, arguments);
    strlist_split(items, buffer_text(&out), out.length, '\0');
    buffer_free(&out);
    return result;
}

/* `paths` holds the files to take from the user's tree, each ending in NUL. */
static int compose_tree(struct object_id *out, const struct scratch *scratch,
                        const struct object_id *base, const struct buffer *paths)
{
    struct buffer tree = {0};
    char *index = path_join(scratch->folder, "compose.index");
    unlink(index);
    int result = run_git(NULL, scratch, index, (struct git_call){0},
                         GIT_ARGS("read-tree", *base->hex ? base->hex : "--empty"));
    if (!result)
        result =
            run_git(NULL, scratch, index, (struct git_call){.input = paths},
                    GIT_ARGS("update-index", "--add", "--remove", "--replace", "-z", "--stdin"));
    if (!result)
        result = run_git(&tree, scratch, index, (struct git_call){0},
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
    int result = list_git_output(
        &entries, repo,
        GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"));
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = entries.items[i] + strlen("XY ");
        if (entries.items[i][0] == '?') {
            const off_t size = size_of_file(repo, path);
            if (size < 0 || size > UNTRACKED_BYTES_MAX || is_build_product(repo, path))
                continue;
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
    const int result = list_git_output(
        &entries, repo, GIT_ARGS("ls-files", "-z", "-t", "--cached", "--others", "--", overlay));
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

int scratch_list_changes(struct strlist *changes, const struct scratch *scratch,
                         const struct object_id *from, const struct object_id *to)
{
    struct buffer out = {0};
    struct strlist fields = {0};
    char *index = path_join(scratch->folder, "unused.index");
    const int result = run_git(
        &out, scratch, index, (struct git_call){0},
        GIT_ARGS("diff-tree", "-r", "-z", "--no-renames", "--name-status", from->hex, to->hex));
    strlist_split(&fields, buffer_text(&out), out.length, '\0');
    for (size_t i = 0; i + 1 < fields.count; i += 2)
        strlist_take(changes, xformat("%c%s", fields.items[i][0], fields.items[i + 1]));
    strlist_free(&fields);
    buffer_free(&out);
    free(index);
    return result;
}

static int make_own_repository(const struct scratch *scratch, const char *git_dir,
                               const struct object_id *head)
{
    struct buffer tags = {0};
    char *refs = path_join(git_dir, "refs");
    char *shallow_path = path_join(scratch->repo->common_dir, "shallow");
    char *own_shallow = path_join(git_dir, "shallow");
    struct buffer shallow = {0};
    char *head_line = xformat("%s\n", *head->hex ? head->hex : "ref: refs/heads/main");
    int result =
        repo_git(&tags, scratch->repo, NULL,
                 GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
    result = result ? result : folder_make(refs);
    result = result ? result : borrow_objects(git_dir, scratch->folder);
    result = result ? result : write_into(git_dir, "packed-refs", buffer_text(&tags));
    result = result ? result : write_into(git_dir, "HEAD", head_line);
    if (!result)
        result = file_read(&shallow, shallow_path, 1 << 28) == 0
                     ? file_replace_text(own_shallow, buffer_text(&shallow))
                     : folder_remove(own_shallow);
    buffer_free(&shallow);
    buffer_free(&tags);
    free(head_line);
    free(own_shallow);
    free(shallow_path);
    free(refs);
    return result;
}

static int check_out_files(const struct scratch *scratch, const char *checkout,
                           const struct object_id *tree, const struct object_id *head)
{
    char *git_dir = path_join(checkout, ".git");
    char *index = path_join(git_dir, "index");
    int result = make_own_repository(scratch, git_dir, head);
    if (!result)
        result = run_git(NULL, scratch, index, (struct git_call){.work_tree = checkout},
                         GIT_ARGS("read-tree", "-u", "--reset", tree->hex));
    free(index);
    free(git_dir);
    return result;
}

/* It comes from the user's own clone of the submodule, so nothing is fetched. */
static int check_out_submodule(const struct repo *repo, const char *checkout, const char *path,
                               const struct object_id *commit)
{
    struct repo clone = {0};
    char *source = path_join(repo->top, path);
    char *target = path_join(checkout, path);
    char *folder = path_join(target, ".git/perf");
    int result = folder_has(source, ".git")
                     ? repo_discover(&clone, source)
                     : error_set("it is not in your tree; run 'git submodule update --init'");
    if (!result)
        result = check_out_files(&(struct scratch){&clone, folder}, target, commit, commit);
    repo_free(&clone);
    free(folder);
    free(target);
    free(source);
    return result;
}

/* A missing one is only a warning, since the jobs may not need it. */
static int check_out_submodules(const struct scratch *scratch, const char *checkout,
                                const struct object_id *tree)
{
    struct buffer out = {0};
    struct strlist entries = {0};
    char *index = path_join(scratch->folder, "unused.index");
    int result = run_git(&out, scratch, index, (struct git_call){0},
                         GIT_ARGS("ls-tree", "-r", "-z", "--full-tree", tree->hex));
    strlist_split(&entries, buffer_text(&out), out.length, '\0');
    for (size_t i = 0; i < entries.count && !result; i++) {
        const char *link = text_after(entries.items[i], "160000 commit ");
        const char *tab = link ? strchr(link, '\t') : NULL;
        if (!tab)
            continue;
        struct object_id commit = {""};
        memcpy(commit.hex, link, OBJECT_ID_LENGTH);
        const int status = check_out_submodule(scratch->repo, checkout, tab + 1, &commit);
        if (status == ERROR_INTERRUPTED)
            result = status;
        else if (status < 0)
            warn_user("the submodule %s is left empty: %s", tab + 1, error_message());
    }
    strlist_free(&entries);
    buffer_free(&out);
    free(index);
    return result;
}

int scratch_check_out(const struct scratch *scratch, const char *checkout,
                      const struct object_id *tree, const struct object_id *head)
{
    const int result = check_out_files(scratch, checkout, tree, head);
    if (result < 0 || !folder_has(checkout, ".gitmodules"))
        return result;
    return check_out_submodules(scratch, checkout, tree);
}
