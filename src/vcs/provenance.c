#include "vcs/provenance.h"

#include <git2.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/names.h"
#include "util/text.h"

/*
 * A reflog's message is "ACTION: DETAIL". What a merge, a rebase or a revert takes over is in other
 * commits that we see too. A cherry-pick or a patch may have no such source, so it is foreign.
 */
static bool is_own_commit_action(const char *message)
{
    static const char *const actions[] = {"commit",         "commit (initial)", "commit (amend)",
                                          "commit (merge)", "revert",           NULL};
    static const char *const steps[] = {" (pick)",  " (reword)",   " (edit)",  " (squash)",
                                        " (fixup)", " (continue)", " (merge)", NULL};
    const char *colon = strstr(message, ": ");
    char *action = xstrndup(message, colon ? (size_t)(colon - message) : strcspn(message, ":"));
    bool is_making = text_is_one_of(action, actions);
    for (size_t i = 0; steps[i]; i++)
        is_making |= text_ends_with(action, steps[i]);
    if (colon && (text_after(action, "merge ") || text_after(action, "pull")))
        is_making |= text_after(colon, ": Merge made by") != NULL;
    free(action);
    return is_making;
}

/* `visited` gets a line for each commit in a reflog. The stash holds only the user's own edits. */
static int read_reflogs(struct names *own, struct buffer *visited, const struct repo *repo)
{
    struct strlist lines = {0};
    const int result = repo_git_list(&lines, repo, '\n',
                                     GIT_ARGS("log", "--walk-reflogs", "--no-show-signature",
                                              "--format=%H %gs", "--exclude=refs/stash", "--all"));
    for (size_t i = 0; i < lines.count; i++) {
        struct object_id id;
        if (!object_id_parse(&id, lines.items[i]) || !lines.items[i][OBJECT_ID_LENGTH])
            continue;
        buffer_printf(visited, "%s\n", id.hex);
        if (is_own_commit_action(lines.items[i] + OBJECT_ID_LENGTH + 1))
            names_intern(own, id.hex);
    }
    strlist_free(&lines);
    return result;
}

/* `revisions` are for rev-list, and may end in a path. */
static int list_foreign(struct strlist *foreign, const struct repo *repo, bool starts_at_reflogs,
                        const char *const *revisions)
{
    struct names own = {0};
    struct buffer visited = {0};
    struct strlist arguments = {0};
    struct strlist commits = {0};
    strlist_add_array(&arguments, GIT_ARGS("rev-list", "--full-history", "--stdin"));
    strlist_add_array(&arguments, revisions);
    int result = read_reflogs(&own, &visited, repo);
    if (!result)
        result = repo_git(NULL, repo,
                          &(struct git_call){.input = starts_at_reflogs ? &visited : NULL,
                                             .items = &commits,
                                             .separator = '\n'},
                          strlist_array(&arguments));
    for (size_t i = 0; i < commits.count; i++)
        if (!names_has(&own, commits.items[i]))
            strlist_add(foreign, commits.items[i]);
    strlist_free(&commits);
    strlist_free(&arguments);
    buffer_free(&visited);
    names_free(&own);
    return result;
}

/* The blobs at `path` in those commits, each once. A partial clone may lack some. */
static int list_blobs(struct names *blobs, const struct repo *repo, const struct strlist *commits,
                      const char *path)
{
    struct buffer names = {0};
    struct strlist lines = {0};
    for (size_t i = 0; i < commits->count; i++)
        buffer_printf(&names, "%s:%s\n", commits->items[i], path);
    const int result = repo_git(
        NULL, repo, &(struct git_call){.input = &names, .items = &lines, .separator = '\n'},
        GIT_ARGS("cat-file", "--batch-check=%(objecttype) %(objectname)"));
    for (size_t i = 0; i < lines.count; i++)
        if (text_after(lines.items[i], "blob "))
            names_intern(blobs, text_after(lines.items[i], "blob "));
    strlist_free(&lines);
    buffer_free(&names);
    return result;
}

static int refuse_converted(const struct repo *repo, const char *path)
{
    struct strlist lines = {0};
    int result = repo_git_list(
        &lines, repo, '\n',
        GIT_ARGS("check-attr", "ident", "filter", "working-tree-encoding", "--", path));
    for (size_t i = 0; i < lines.count && !result; i++)
        if (!text_ends_with(lines.items[i], ": unspecified") &&
            !text_ends_with(lines.items[i], ": unset"))
            result = error_set("git converts %s when it checks it out", path);
    strlist_free(&lines);
    return result;
}

int provenance_visit_foreign_versions(const struct repo *repo, const char *path,
                                      void (*visit)(void *context, const char *text, size_t length),
                                      void *context)
{
    if (refuse_converted(repo, path) < 0)
        return ERROR_FAILED;
    struct strlist commits = {0};
    struct names blobs = {0};
    int result = list_foreign(
        &commits, repo, true,
        GIT_ARGS("--ignore-missing", "--exclude=refs/stash", "--all", "FETCH_HEAD", "--", path));
    if (!result && commits.count)
        result = list_blobs(&blobs, repo, &commits, path);
    for (size_t i = 0; i < blobs.list.count && !result; i++) {
        struct buffer text = {0};
        result = repo_git(&text, repo, NULL, GIT_ARGS("cat-file", "blob", blobs.list.items[i]));
        if (!result)
            visit(context, buffer_text(&text), text.length);
        buffer_free(&text);
    }
    names_free(&blobs);
    strlist_free(&commits);
    return result;
}

int provenance_range_is_own(bool *out, const struct repo *repo, const struct object_id *from,
                            const struct object_id *to)
{
    struct strlist foreign = {0};
    const int result =
        list_foreign(&foreign, repo, false, GIT_ARGS(to->hex, "--not", from->hex, "--"));
    *out = !result && !foreign.count;
    strlist_free(&foreign);
    return result;
}

int provenance_digest(struct object_id *out, const char *path, const struct strlist *texts)
{
    if (git_libgit2_init() < 0)
        return error_set("cannot start libgit2");
    int result = 0;
    for (size_t i = 0; i < texts->count && !result; i++) {
        git_oid hash;
        char *text = xformat("%s\n%s", path, texts->items[i]);
        out[i] = (struct object_id){""};
        if (git_odb_hash(&hash, text, strlen(text), GIT_OBJECT_BLOB) < 0)
            result = error_set("cannot make a digest of %s", path);
        else
            git_oid_fmt(out[i].hex, &hash);
        free(text);
    }
    git_libgit2_shutdown();
    return result;
}
