#include "vcs/descendants.h"

#include "util/error.h"

int descendants_list(struct names *out, const struct repo *repo, const char *revision,
                     const struct strlist *tips)
{
    struct object_id start;
    if (repo_resolve(&start, repo, revision) < 0)
        return ERROR_FAILED;
    struct buffer ends = {0};
    struct strlist ids = {0};
    buffer_printf(&ends, "^%s\n", start.hex);
    for (size_t i = 0; tips && i < tips->count; i++)
        buffer_printf(&ends, "%s\n", tips->items[i]);
    const int result =
        repo_git(NULL, repo, &(struct git_call){.input = &ends, .items = &ids, .separator = '\n'},
                 GIT_ARGS("rev-list", "--ancestry-path", "--stdin", tips ? NULL : "--all"));
    names_intern(out, start.hex);
    for (size_t i = 0; i < ids.count; i++)
        names_intern(out, ids.items[i]);
    strlist_free(&ids);
    buffer_free(&ends);
    return result;
}
