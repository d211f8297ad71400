#include "run/run_context.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/self.h"
#include "vcs/scratch.h"

int target_of_commit(struct target *out, const struct run_context *context,
                     const struct object_id *id)
{
    struct commit commit;
    const int result = commit_read(&commit, context->repo, id);
    *out = (struct target){.head = *id, .tree = commit.tree, .commit_time = commit.commit_time};
    memcpy(out->name, id->hex, OBJECT_ID_LENGTH);
    memcpy(out->label, id->hex, SHORT_ID_LENGTH);
    commit_free(&commit);
    return result;
}

static void start_work(struct target *out, const struct run_context *context)
{
    *out = (struct target){.name = PROFILE_WORK, .label = PROFILE_WORK};
    if (context->repo && repo_resolve(&out->head, context->repo, "HEAD") < 0)
        out->head = (struct object_id){""};
}

int target_of_work(struct target *out, const struct run_context *context)
{
    start_work(out, context);
    return scratch_tree_of_work(&out->tree, &(struct scratch){context->repo, context->state},
                                &out->head);
}

int target_in_place(struct target *out, const struct run_context *context, const char *place)
{
    start_work(out, context);
    const struct object_id head = out->head;
    bool has_changes = true;
    int result = *head.hex ? repo_has_changes(&has_changes, context->repo) : 0;
    if (!result && !has_changes)
        result = target_of_commit(out, context, &head);
    out->place = place;
    return result;
}

void target_describe(struct profile_header *header, const struct target *target)
{
    replace_string(&header->commit, target->name);
    replace_string(&header->tree, *target->tree.hex ? target->tree.hex : NULL);
    header->commit_time = target->commit_time;
}

void run_context_offer_headers(struct strlist *env)
{
    char *headers = NULL;
    if (self_find_support(&headers, "include") < 0)
        return; /* most jobs need none, and a compiler names the one that it misses */
    const char *own = strlist_lookup(env, "CPATH");
    own = own ? own : getenv("CPATH");
    /* An empty item would stand for the current folder. */
    strlist_take(env,
                 own && *own ? xformat("CPATH=%s:%s", own, headers) : xformat("CPATH=%s", headers));
    free(headers);
}
