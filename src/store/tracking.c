#include "store/tracking.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "store/packs.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"

static bool has_moved_since(const struct store *store, const char *ref, int64_t time_ns)
{
    struct stat status;
    char *path = xformat("%s/.git/%s", store->path, ref);
    const bool has_moved = stat(path, &status) == 0 && clock_ns_of(status.st_mtim) >= time_ns;
    free(path);
    return has_moved;
}

/* Damage here is no reason to refuse, since the remote has it all. */
static bool keep_if_sound(struct tracking *tracking, struct reach *live, const char *ref)
{
    struct store *store = live->store;
    struct reach more = {.store = store, .base = live};
    git_commit *commit = NULL;
    git_oid id;
    const bool is_sound = git_reference_name_to_id(&id, store->repository, ref) == 0 &&
                          git_commit_lookup(&commit, store->repository, &id) == 0 &&
                          reach_add_commit(&more, commit) == 0 &&
                          pack_check_objects(store->objects, &more.ids.list) == 0;
    if (is_sound)
        reach_add_all(live, &more);
    if (is_sound && git_commit_parentcount(commit))
        buffer_printf(&tracking->edges, "%s\n", git_oid_tostr_s(&id));
    git_commit_free(commit);
    reach_free(&more);
    return is_sound;
}

int tracking_choose(struct tracking *tracking, struct reach *live)
{
    struct strlist refs = {0};
    const int result = store_list_refs(&refs, live->store, TRACKING_PREFIX);
    for (size_t i = 0; i < refs.count; i++)
        if (!has_moved_since(live->store, refs.items[i], tracking->unused_since_ns) ||
            !keep_if_sound(tracking, live, refs.items[i]))
            strlist_add(&tracking->dropped, refs.items[i]);
    strlist_free(&refs);
    if (result < 0)
        return result;
    return interrupt_check();
}

static int delete_ref(struct store *store, const char *ref)
{
    char *lock = xformat("%s/.git/%s.lock", store->path, ref);
    char *folder = path_parent(lock);
    int result = folder_remove(lock); /* of a fetch that was killed */
    if (!result && git_reference_remove(store->repository, ref) < 0)
        result = store_fail(store, "write to");
    if (!result && file_exists(folder))
        result = store_sync_path(folder);
    free(folder);
    free(lock);
    return result;
}

int tracking_cut(const struct tracking *tracking, struct store *store)
{
    for (size_t i = 0; i < tracking->dropped.count; i++)
        if (delete_ref(store, tracking->dropped.items[i]) < 0)
            return ERROR_FAILED;
    char *git_dir = path_join(store->path, ".git");
    char *shallow = path_join(git_dir, "shallow");
    const bool is_written = tracking->edges.length
                                ? file_replace_text(shallow, buffer_text(&tracking->edges)) == 0 &&
                                      store_sync_path(shallow) == 0
                                : folder_remove(shallow) == 0;
    const int result = is_written ? store_sync_path(git_dir) : ERROR_FAILED;
    free(shallow);
    free(git_dir);
    return result;
}

void tracking_free(struct tracking *tracking)
{
    strlist_free(&tracking->dropped);
    buffer_free(&tracking->edges);
}
