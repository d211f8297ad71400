#include "vcs/scratch_git.h"

#include <stdlib.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"

int scratch_git(struct buffer *out, const struct scratch *scratch, const char *index,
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
    /* The link to the user's objects is written each time, as the repository may have moved. */
    int result = repo_borrow_objects(scratch->folder, scratch->repo->common_dir);
    if (result == 0)
        result = repo_git(out, scratch->repo, &call, strlist_array(&all));
    free(lock);
    strlist_free(&all);
    strlist_free(&env);
    return result;
}
