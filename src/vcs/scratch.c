/* Checking a tree out, with its submodules. */
#include "vcs/scratch.h"

#include <stdlib.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/names.h"
#include "util/text.h"
#include "vcs/settings.h"
#include "vcs/submodule.h"

static int make_own_repository(const struct scratch *scratch, const char *checkout,
                               const char *git_dir, const struct object_id *head)
{
    struct buffer tags = {0};
    struct buffer shallow = {0};
    char *refs = path_join(git_dir, "refs");
    int result = ERROR_FAILED;
    if (folder_make(refs) < 0)
        goto done;
    result = repo_git(&tags, scratch->repo, &(struct git_call){.work_tree = checkout},
                      GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
    if (result < 0)
        goto done;
    if (repo_borrow_objects(git_dir, scratch->folder) < 0 ||
        folder_write(git_dir, "packed-refs", "%s", buffer_text(&tags)) < 0 ||
        folder_write(git_dir, "HEAD", "%s\n", *head->hex ? head->hex : "ref: refs/heads/main") < 0)
        result = ERROR_FAILED;
    else if (folder_read(&shallow, scratch->repo->common_dir, "shallow", 1 << 28) == 0)
        result = folder_write(git_dir, "shallow", "%s", buffer_text(&shallow));
    else
        result = folder_remove_entry(git_dir, "shallow");
done:
    buffer_free(&shallow);
    buffer_free(&tags);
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

/* `kept` holds absolute paths, some of which may lie outside this submodule or around it. */
static int remove_untracked(const struct scratch *scratch, const char *checkout, const char *index,
                            const struct strlist *kept)
{
    struct strlist arguments = {0};
    bool keeps_all = false;
    strlist_add_array(&arguments, GIT_ARGS("clean", "-ffdxq"));
    for (size_t i = 0; i < kept->count; i++) {
        const char *inside = text_after(kept->items[i], checkout);
        const char *around = text_after(checkout, kept->items[i]);
        keeps_all |= around && (!*around || *around == '/');
        if (inside && *inside == '/')
            strlist_take(&arguments, xformat("--exclude=%s", inside));
    }
    const int result =
        keeps_all ? 0
                  : scratch_git(NULL, scratch, index, (struct git_call){.work_tree = checkout},
                                strlist_array(&arguments));
    strlist_free(&arguments);
    return result;
}

static int check_out_files(const struct scratch *scratch, const char *checkout,
                           const struct object_id *tree, const struct object_id *head,
                           const struct strlist *kept)
{
    char *git_dir = path_join(checkout, ".git");
    char *index = path_join(git_dir, "index");
    int result = make_own_repository(scratch, checkout, git_dir, head);
    if (!result)
        result = scratch_git(NULL, scratch, index, (struct git_call){.work_tree = checkout},
                             GIT_ARGS("read-tree", "-u", "--reset", tree->hex));
    if (!result)
        result = remove_untracked(scratch, checkout, index, kept);
    if (result == ERROR_FAILED)
        explain_missing_files(scratch->repo, head);
    free(index);
    free(git_dir);
    return result;
}

/* A submodule in a checkout, at any depth. */
struct submodule {
    struct repo repo;
    char *path;   /* of its files */
    char *folder; /* as in struct scratch */
    struct object_id tree;
};

struct submodule_list {
    struct strlist kept; /* absolute paths */
    struct submodule *items;
    size_t count, capacity;
};

static int add_submodule(struct submodule_list *parts, const struct repo *parent,
                         const char *checkout, const char *path, const struct object_id *commit)
{
    struct repo clone;
    const int result = submodule_find_clone(&clone, parent, checkout, path, commit);
    if (result == ERROR_NOT_FOUND) { /* it may still hold the files of another commit */
        char *folder = path_join(checkout, path);
        const bool is_emptied = folder_remove(folder) == 0 && folder_make(folder) == 0;
        free(folder);
        return is_emptied ? result : ERROR_FAILED;
    }
    if (result < 0)
        return result;
    struct submodule *part = ARRAY_PUSH(parts->items, parts->count, parts->capacity);
    *part = (struct submodule){.repo = clone, .path = path_join(checkout, path), .tree = *commit};
    part->folder = path_join(part->path, ".git/perf");
    return check_out_files(&(struct scratch){&part->repo, part->folder}, part->path, commit, commit,
                           &parts->kept);
}

/* A missing one is only a warning, since the jobs may not need it. */
/* A range makes several checkouts for each commit, and saying it once is enough. */
static void warn_of_empty_submodule(const char *path)
{
    static struct names said;
    char *text = xformat("the submodule %s is left empty: %s", path, error_message());
    if (!names_has(&said, text))
        warn_user("%s", names_keep(&said, text));
    free(text);
}

static int add_submodules(struct submodule_list *parts, const struct scratch *scratch,
                          const char *checkout, const struct object_id *tree)
{
    if (!folder_has(checkout, ".gitmodules"))
        return 0;
    struct strlist entries = {0};
    char *index = path_join(scratch->folder, "unused.index");
    int result = scratch_git(NULL, scratch, index,
                             (struct git_call){.work_tree = checkout, .items = &entries},
                             GIT_ARGS("ls-tree", "-r", "-z", "--full-tree", tree->hex));
    for (size_t i = 0; i < entries.count && !result; i++) {
        const char *link = text_after(entries.items[i], "160000 commit ");
        const char *tab = link ? strchr(link, '\t') : NULL;
        struct object_id commit;
        if (!tab || !object_id_parse(&commit, link))
            continue;
        const int status = add_submodule(parts, scratch->repo, checkout, tab + 1, &commit);
        result = interrupt_check();
        if (!result && status == ERROR_NOT_FOUND)
            warn_of_empty_submodule(tab + 1);
        else if (!result && status < 0)
            result = error_prefix("in the submodule %s", tab + 1);
    }
    strlist_free(&entries);
    free(index);
    return result;
}

int scratch_check_out(const struct scratch *scratch, const char *checkout,
                      const struct object_id *tree, const struct object_id *head,
                      const struct strlist *kept)
{
    struct submodule_list parts = {0};
    for (size_t i = 0; i < kept->count; i++) {
        char *path = path_join(checkout, kept->items[i]);
        if (text_ends_with(path, "/."))
            path[strlen(path) - strlen("/.")] = '\0';
        strlist_take(&parts.kept, path);
    }
    int result = check_out_files(scratch, checkout, tree, head, &parts.kept);
    if (result == 0)
        result = add_submodules(&parts, scratch, checkout, tree);
    for (size_t i = 0; i < parts.count; i++) {
        struct submodule part = parts.items[i]; /* a copy, as the list grows */
        if (!result)
            result = add_submodules(&parts, &(struct scratch){&part.repo, part.folder}, part.path,
                                    &part.tree);
        repo_free(&part.repo);
        free(part.path);
        free(part.folder);
    }
    free(parts.items);
    strlist_free(&parts.kept);
    return result;
}

int scratch_git(struct buffer *out, const struct scratch *scratch, const char *index,
                struct git_call call, const char *const *arguments)
{
    struct strlist env = {0};
    struct strlist all = {0};
    struct strlist settings = {0};
    strlist_take(&env, xformat("GIT_OBJECT_DIRECTORY=%s/objects", scratch->folder));
    strlist_add(&env, "LANGUAGE=C"); /* we read its messages */
    strlist_take(&env, xformat("GIT_INDEX_FILE=%s", index));
    settings_silence_hooks(&settings, scratch->repo->git_dir);
    settings_export(&env, &settings);
    strlist_add_array(&all, GIT_ARGS("-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
                                     "-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c",
                                     "core.ignoreStat=false", "-c", "core.safecrlf=false", "-c",
                                     "submodule.recurse=false"));
    /* A partial clone's fetch would go on to tidy the user's repository, by our objects. */
    strlist_add_array(&all, GIT_ARGS("-c", "maintenance.auto=false", "-c", "gc.auto=0"));
    strlist_add_array(&all, arguments);
    call.env = strlist_array(&env);
    /* Only one of us works here at a time, so a lock is left from one that was killed. */
    char *lock = xformat("%s.lock", index);
    unlink(lock);
    /* The link to the user's objects is written each time, as the repository may have moved. */
    int result = repo_borrow_objects(scratch->folder, scratch->repo->common_dir);
    if (result == 0)
        result = repo_git(out, scratch->repo, &call, strlist_array(&all));
    free(lock);
    strlist_free(&settings);
    strlist_free(&all);
    strlist_free(&env);
    return result;
}
