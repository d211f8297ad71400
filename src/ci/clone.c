#include "ci/clone.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/commit.h"

enum { WHOLE_HISTORY = INT32_MAX };

static bool is_shallow(const struct repo *repo)
{
    return folder_has(repo->common_dir, "shallow");
}

static bool has_commit(struct repo *repo, const struct object_id *id)
{
    struct commit commit;
    const bool is_read = commit_read(&commit, repo, id) == 0;
    commit_free(&commit);
    return is_read;
}

/* By id, since the branch may have moved on. A complete clone stays complete. */
static int fetch(const struct clone *clone, const char *const *ids, int64_t depth)
{
    struct strlist arguments = {0};
    strlist_add_array(&arguments, GIT_ARGS("fetch", "--quiet", "--no-tags", "--no-auto-gc",
                                           "--no-recurse-submodules", "--no-write-fetch-head"));
    if (is_shallow(clone->repo))
        strlist_take(&arguments, xformat("--depth=%" PRId64, depth));
    strlist_add_array(&arguments, GIT_ARGS("--", clone->remote));
    strlist_add_array(&arguments, ids);
    const int result = repo_git(NULL, clone->repo, NULL, strlist_array(&arguments));
    strlist_free(&arguments);
    return result < 0 ? error_prefix("cannot fetch the history of %.*s", SHORT_ID_LENGTH, *ids) : 0;
}

/* Takes `ref`. Returns 1 if the remote has it, or 0. */
static int find_ref(struct object_id *out, const struct clone *clone, char *ref)
{
    struct strlist lines = {0};
    char *peeled = xformat("%s^{}", ref);
    int result = repo_git_list(&lines, clone->repo, '\n',
                               GIT_ARGS("ls-remote", "--", clone->remote, ref, peeled));
    /* A pattern also matches the end of a longer name. A tag's commit follows the tag. */
    for (size_t i = 0; i < lines.count && result >= 0; i++) {
        const char *tab = strchr(lines.items[i], '\t');
        if (tab && (text_equal(tab + 1, ref) || text_equal(tab + 1, peeled)))
            result = object_id_parse(out, lines.items[i]);
    }
    strlist_free(&lines);
    free(peeled);
    free(ref);
    return result;
}

int clone_find_branch(struct object_id *out, const struct clone *clone, const char *branch)
{
    const int result = find_ref(out, clone, xformat("refs/heads/%s", branch));
    return result == 0 ? error_set("the remote has no branch '%s'", branch) : result;
}

int clone_find_revision(struct object_id *out, const struct clone *clone, const char *revision)
{
    if (text_is_hex(revision, OBJECT_ID_LENGTH))
        return object_id_parse(out, revision);
    if (repo_resolve(out, clone->repo, revision) == 0)
        return 0;
    struct object_id head;
    /* HEAD~5 counts commits that a shallow clone hides. */
    if (strpbrk(revision, "~^") && repo_resolve(&head, clone->repo, "HEAD") == 0)
        return clone_fetch_history(clone, &head, WHOLE_HISTORY) < 0
                   ? ERROR_FAILED
                   : repo_resolve(out, clone->repo, revision);
    const char *rest = text_after(revision, clone->remote);
    const char *branch = rest && *rest == '/' ? rest + 1 : revision;
    int result = find_ref(out, clone, xformat("refs/heads/%s", branch));
    if (result == 0)
        result = find_ref(out, clone, xformat("refs/tags/%s", revision));
    return result == 0 ? error_set("'%s' is no commit of this clone, and no branch or tag of the "
                                   "remote%s",
                                   revision, repo_shallow_hint(clone->repo))
                       : result;
}

/* Adds the commits of base..head whose parents the shallow clone hides. */
static int list_cut_commits(struct strlist *out, struct repo *repo, const struct object_id *base,
                            const struct object_id *head)
{
    struct strlist roots = {0};
    const int result = repo_git_list(
        &roots, repo, '\n', GIT_ARGS("rev-list", "--max-parents=0", head->hex, "--not", base->hex));
    for (size_t i = 0; i < roots.count; i++) {
        struct object_id id;
        struct commit commit = {0};
        if (object_id_parse(&id, roots.items[i]) && commit_read(&commit, repo, &id) == 0 &&
            *commit.parent.hex)
            strlist_add(out, id.hex);
        commit_free(&commit);
    }
    strlist_free(&roots);
    return result;
}

/*
 * That a merge base appears is not enough: a nearer one, or a commit that accepts the change, may
 * lie behind another cut. `--deepen` would pass over commits that no ref of the remote reaches.
 */
int clone_fetch_range(const struct clone *clone, const struct object_id *base,
                      const struct object_id *head)
{
    static const int64_t depths[] = {32, 256, 2048, WHOLE_HISTORY};
    if (!has_commit(clone->repo, base) && fetch(clone, GIT_ARGS(base->hex), depths[0]) < 0)
        return ERROR_FAILED;
    int result = 0;
    bool is_cut = is_shallow(clone->repo);
    for (size_t i = 0; i < COUNT_OF(depths) && is_cut && !result; i++) {
        struct strlist ids = {0};
        result = list_cut_commits(&ids, clone->repo, base, head);
        is_cut = ids.count > 0;
        strlist_add(&ids, base->hex);
        if (!result && is_cut)
            result = fetch(clone, strlist_array(&ids), depths[i]);
        strlist_free(&ids);
    }
    return result;
}

int clone_fetch_history(const struct clone *clone, const struct object_id *head, int64_t depth)
{
    if (!is_shallow(clone->repo))
        return 0;
    char *count =
        repo_git_line(clone->repo, GIT_ARGS("rev-list", "--count", "--first-parent", head->hex));
    const bool is_deep_enough = count && strtoll(count, NULL, 10) >= depth;
    free(count);
    return is_deep_enough ? 0 : fetch(clone, GIT_ARGS(head->hex), depth);
}

/* A checkout of a tag may have rewritten that tag, and git then fetches the others but fails. */
int clone_fetch_all(const struct clone *clone, const struct object_id *head)
{
    if (clone_fetch_history(clone, head, WHOLE_HISTORY) < 0)
        return ERROR_FAILED;
    if (fetch(clone, GIT_ARGS("refs/tags/*:refs/tags/*"), WHOLE_HISTORY) < 0)
        warn_user("some tags could not be fetched");
    return 0;
}

/* `entry` is "ID FOLDER". Its own submodules are added to `pending` in the same form. */
static void fetch_submodule(struct strlist *pending, const char *entry)
{
    const char *folder = entry + OBJECT_ID_LENGTH + 1;
    struct repo repo = {0};
    struct object_id id;
    struct strlist files = {0};
    object_id_parse(&id, entry);
    if (repo_discover(&repo, folder) < 0 ||
        (!has_commit(&repo, &id) &&
         fetch(&(struct clone){&repo, "origin"}, GIT_ARGS(id.hex), 1) < 0) ||
        repo_git_list(&files, &repo, '\0', GIT_ARGS("ls-tree", "-r", "-z", id.hex)) < 0)
        warn_user("%s: %s", folder, error_message());
    for (size_t i = 0; i < files.count; i++) {
        const char *link = text_after(files.items[i], "160000 commit ");
        char *path = link ? path_join(folder, link + OBJECT_ID_LENGTH + 1) : NULL;
        if (path && folder_has(path, ".git"))
            strlist_take(pending, xformat("%.*s %s", OBJECT_ID_LENGTH, link, path));
        free(path);
    }
    strlist_free(&files);
    repo_free(&repo);
}

void clone_fetch_submodules(const struct clone *clone, const struct object_id *commit)
{
    struct strlist pending = {0};
    if (folder_has(clone->repo->top, ".gitmodules"))
        strlist_take(&pending, xformat("%s %s", commit->hex, clone->repo->top));
    for (size_t i = 0; i < pending.count; i++)
        fetch_submodule(&pending, pending.items[i]);
    strlist_free(&pending);
}
