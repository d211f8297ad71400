#include "vcs/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vcs/submodule.h"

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
    strlist_add(&env, "LANGUAGE=C"); /* we read its messages */
    strlist_take(&env, xformat("GIT_INDEX_FILE=%s", index));
    strlist_add_array(&all, GIT_ARGS("-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
                                     "-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c",
                                     "core.ignoreStat=false", "-c", "core.safecrlf=false", "-c",
                                     "submodule.recurse=false", "-c", "core.hooksPath=/dev/null"));
    /* A partial clone's fetch would go on to tidy the user's repository, by our objects. */
    strlist_add_array(&all, GIT_ARGS("-c", "maintenance.auto=false", "-c", "gc.auto=0"));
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

static int make_own_repository(const struct scratch *scratch, const char *checkout,
                               const char *git_dir, const struct object_id *head)
{
    struct buffer tags = {0};
    char *refs = path_join(git_dir, "refs");
    char *shallow_path = path_join(scratch->repo->common_dir, "shallow");
    char *own_shallow = path_join(git_dir, "shallow");
    struct buffer shallow = {0};
    char *head_line = xformat("%s\n", *head->hex ? head->hex : "ref: refs/heads/main");
    int result = folder_make(refs);
    if (!result)
        result =
            repo_git(&tags, scratch->repo, &(struct git_call){.work_tree = checkout},
                     GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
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

/* Replaces git's account of a failed fetch with what the user can do about it. */
static void explain_missing_files(const struct repo *repo, const struct object_id *head)
{
    const bool is_lfs = strstr(error_message(), "git-lfs") || strstr(error_message(), "filter lfs");
    if (!is_lfs && !strstr(error_message(), "promisor"))
        return;
    const char *lack = is_lfs ? "this clone lacks LFS files" : "this partial clone lacks files";
    if (repo->is_offline)
        error_record("%s of the commit, and a hook fetches nothing; run 'perf collect' on it",
                     lack);
    else
        error_record_prefix("%s of %.*s, and cannot fetch them; try again when its remote can be "
                            "reached",
                            lack, SHORT_ID_LENGTH, head->hex);
}

static int check_out_files(const struct scratch *scratch, const char *checkout,
                           const struct object_id *tree, const struct object_id *head)
{
    char *git_dir = path_join(checkout, ".git");
    char *index = path_join(git_dir, "index");
    int result = make_own_repository(scratch, checkout, git_dir, head);
    if (!result)
        result = run_git(NULL, scratch, index, (struct git_call){.work_tree = checkout},
                         GIT_ARGS("read-tree", "-u", "--reset", tree->hex));
    if (result == ERROR_FAILED)
        explain_missing_files(scratch->repo, head);
    free(index);
    free(git_dir);
    return result;
}

/* A submodule in a checkout, at any depth. */
struct part {
    struct repo repo;
    char *path;   /* of its files */
    char *folder; /* as in struct scratch */
    struct object_id tree;
};

struct part_list {
    struct part *items;
    size_t count, capacity;
};

static int add_submodule(struct part_list *parts, const struct repo *parent, const char *checkout,
                         const char *path, const struct object_id *commit)
{
    struct repo clone;
    const int result = submodule_find_clone(&clone, parent, checkout, path, commit);
    if (result < 0)
        return result;
    struct part *part = ARRAY_PUSH(parts->items, parts->count, parts->capacity);
    *part = (struct part){.repo = clone, .path = path_join(checkout, path), .tree = *commit};
    part->folder = path_join(part->path, ".git/perf");
    return check_out_files(&(struct scratch){&part->repo, part->folder}, part->path, commit,
                           commit);
}

/* A missing one is only a warning, since the jobs may not need it. */
static int add_submodules(struct part_list *parts, const struct scratch *scratch,
                          const char *checkout, const struct object_id *tree)
{
    if (!folder_has(checkout, ".gitmodules"))
        return 0;
    struct buffer out = {0};
    struct strlist entries = {0};
    char *index = path_join(scratch->folder, "unused.index");
    int result = run_git(&out, scratch, index, (struct git_call){.work_tree = checkout},
                         GIT_ARGS("ls-tree", "-r", "-z", "--full-tree", tree->hex));
    strlist_split(&entries, buffer_text(&out), out.length, '\0');
    for (size_t i = 0; i < entries.count && !result; i++) {
        const char *link = text_after(entries.items[i], "160000 commit ");
        const char *tab = link ? strchr(link, '\t') : NULL;
        struct object_id commit;
        if (!tab || !object_id_parse(&commit, link))
            continue;
        const int status = add_submodule(parts, scratch->repo, checkout, tab + 1, &commit);
        result = interrupt_check();
        if (!result && status == ERROR_NOT_FOUND)
            warn_user("the submodule %s is left empty: %s", tab + 1, error_message());
        else if (!result && status < 0)
            result = error_prefix("in the submodule %s", tab + 1);
    }
    strlist_free(&entries);
    buffer_free(&out);
    free(index);
    return result;
}

int scratch_check_out(const struct scratch *scratch, const char *checkout,
                      const struct object_id *tree, const struct object_id *head)
{
    struct part_list parts = {0};
    int result = check_out_files(scratch, checkout, tree, head);
    result = result ? result : add_submodules(&parts, scratch, checkout, tree);
    for (size_t i = 0; i < parts.count; i++) {
        struct part part = parts.items[i]; /* a copy, as the list grows */
        if (!result)
            result = add_submodules(&parts, &(struct scratch){&part.repo, part.folder}, part.path,
                                    &part.tree);
        repo_free(&part.repo);
        free(part.path);
        free(part.folder);
    }
    free(parts.items);
    return result;
}
