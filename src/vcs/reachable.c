#include "vcs/reachable.h"

#include "util/error.h"
#include "util/file.h"

static int add_ids(struct names *ids, const struct repo *repo, const struct git_call *call)
{
    struct buffer text = {0};
    const int result =
        repo_git(&text, repo, call, GIT_ARGS("rev-list", "--all", "--reflog", "--format=%T"));
    /* The lines are "commit ID" and "ID" in turns. */
    for (const char *line = buffer_text(&text), *end = NULL; (end = strchr(line, '\n'));
         line = end + 1)
        if (end - line >= OBJECT_ID_LENGTH)
            names_intern_bytes(ids, end - OBJECT_ID_LENGTH, OBJECT_ID_LENGTH);
    buffer_free(&text);
    return result;
}

int reachable_list(struct names *ids, const struct repo *repo)
{
    if (folder_has(repo->common_dir, "shallow"))
        return error_set("a shallow clone cannot tell which commits are unreachable; run "
                         "'git fetch --unshallow' first");
    /* What `git replace` hides comes back with the replacement's removal, so both views count. */
    const struct git_call as_stored = {.env = GIT_ARGS("GIT_NO_REPLACE_OBJECTS=1")};
    const int result = add_ids(ids, repo, NULL);
    if (result < 0)
        return result;
    return add_ids(ids, repo, &as_stored);
}
