#include "store/repair.h"

#include <stdlib.h>
#include <sys/file.h>

#include "store/damage.h"
#include "store/remote.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

struct repair {
    struct store *store;
    const struct repair_request *request;
    struct remote remote;
    bool has_remote;
    struct survey found;   /* by the latest survey */
    struct survey *report; /* all that any survey found */
    struct names reported; /* a key for each of those */
};

/* Its entry in the report. */
static struct damage *report(struct repair *repair, const struct damage *damage)
{
    struct survey *all = repair->report;
    char *key = xformat("%d %d %s", (int)damage->kind, damage->is_local, damage->path);
    const size_t number = names_intern(&repair->reported, key);
    free(key);
    if (number == all->count) {
        *ARRAY_PUSH(all->items, all->count, all->capacity) = *damage;
        all->items[number].path = xstrdup(damage->path);
    }
    return &all->items[number];
}

static int look_again(struct repair *repair, int (*survey)(struct survey *, struct store *))
{
    struct survey *all = repair->report;
    survey_free(&repair->found);
    const int result = survey(&repair->found, repair->store);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].state == DAMAGE_PRESENT)
            all->items[i].state = DAMAGE_REPAIRED;
    for (size_t i = 0; i < repair->found.count; i++)
        report(repair, &repair->found.items[i])->state = DAMAGE_PRESENT;
    all->profiles = repair->found.profiles;
    all->records = repair->found.records;
    return result;
}

static bool has_found(const struct repair *repair, enum damage_kind kind)
{
    return repair->found.count && repair->found.items[0].kind == kind;
}

static int mend_frame(struct repair *repair)
{
    struct store *store = repair->store;
    char *git_dir = path_join(store->path, ".git");
    store_disconnect(store);
    int result = rescue_move(store, ".git/HEAD", DAMAGED_FOLDER);
    result = result ? result : rescue_move(store, ".git/config", DAMAGED_FOLDER);
    result = result ? result : store_write_frame(git_dir);
    result = result ? result : store_connect(store);
    if (!result && !damage_can_list_refs(store))
        result = rescue_move(store, ".git/packed-refs", DAMAGED_FOLDER);
    free(git_dir);
    return result ? result : look_again(repair, survey_locked);
}

/* They only spare a fetch some work, and would make git believe that we have what is lost. */
static int forget_remotes(struct store *store)
{
    struct strlist packed = {0};
    char *folder = path_join(store->path, ".git/refs/perf/remotes");
    int result = folder_remove(folder);
    result = result ? result : store_list_refs(&packed, store, "refs/perf/remotes/");
    for (size_t i = 0; i < packed.count && !result; i++)
        if (git_reference_remove(store->repository, packed.items[i]) < 0)
            result = store_fail(store, "write to");
    strlist_free(&packed);
    free(folder);
    return result;
}

static int find_remote(struct repair *repair)
{
    const char *word = repair->request->remote;
    const int result = remote_find(&repair->remote, repair->store, repair->request->repo,
                                   word ? word : "origin", REMOTE_FETCH);
    repair->has_remote = result == 0;
    return word ? result : 0;
}

/* Git sends nothing that it believes we have, so it fetches into an empty repository. */
static int restore_from_remote(struct repair *repair)
{
    struct remote *remote = &repair->remote;
    bool has_shared_loss = false;
    for (size_t i = 0; i < repair->found.count; i++)
        has_shared_loss |= !repair->found.items[i].is_local;
    if (!has_shared_loss || !repair->has_remote)
        return 0;
    free(remote->git_dir);
    remote->git_dir = path_join(repair->store->path, "repair.git");
    replace_string(&remote->tracking_ref, store_ref_name(STORE_SHARED));
    int result = folder_remove(remote->git_dir);
    result = result ? result : store_write_frame(remote->git_dir);
    int fetched = result ? result : remote_fetch(remote);
    /* A colleague's store has no ref for each project. */
    if (fetched == ERROR_NOT_FOUND && repair->store->project) {
        replace_string(&remote->ref, store_ref_name(STORE_SHARED));
        fetched = remote_fetch(remote);
    }
    if (!fetched)
        result = rescue_from(repair->store, remote->git_dir, &repair->found);
    /* What an absent remote may still hold is not given up. */
    else if (fetched != ERROR_NOT_FOUND && (repair->request->remote || repair->request->drops))
        result = fetched;
    else
        warn_user("%s", error_message());
    if (folder_remove(remote->git_dir) < 0)
        result = ERROR_FAILED;
    return result ? result : look_again(repair, survey_contents);
}

/* Applies the planned updates to the tip's tree in memory. */
static int apply_plan(struct store *store, struct store_tip *tip)
{
    git_oid id;
    git_tree *tree = NULL;
    const bool failed = git_tree_create_updated(&id, store->repository, tip->tree,
                                                tip->update_count, tip->updates) < 0 ||
                        git_tree_lookup(&tree, store->repository, &id) < 0;
    while (tip->update_count)
        free((char *)tip->updates[--tip->update_count].path);
    free(tip->updates);
    tip->updates = NULL;
    tip->update_capacity = 0;
    if (failed)
        return store_fail(store, "write to");
    git_tree_free(tip->tree);
    tip->tree = tree;
    return 0;
}

/* Points the ref at the tip's tree. */
static int commit_side(struct store *store, enum store_side side, const git_commit *parent)
{
    const struct store_tip *tip = &store->tips[side];
    git_reference *ref = NULL;
    git_oid id;
    if (store_make_commit(&id, store, "Repair", tip->earliest, tip->tree, parent) < 0 ||
        git_reference_create(&ref, store->repository, store_ref_name(side), &id, true, NULL) < 0)
        return store_fail(store, "write to");
    git_reference_free(ref);
    return 0;
}

static int start_side_anew(struct store *store, enum store_side side)
{
    char *witness = store_witness_path(store, side);
    char *ref_file = path_join(".git", store_ref_name(side));
    int result = file_write(witness, "", 0);
    result = result ? result : rescue_move(store, ref_file, DAMAGED_FOLDER);
    if (!result && store_plan_format(store, &store->tips[side]) < 0)
        result = store_fail(store, "write to");
    free(ref_file);
    free(witness);
    return result;
}

/* A folder with the id of the lost one lacks nothing. */
static bool is_as_before(const struct store *store, const struct damage *loss)
{
    git_oid id;
    git_tree *tree = NULL;
    const bool is_back = *loss->id && git_oid_fromstr(&id, loss->id) == 0 &&
                         git_tree_lookup(&tree, store->repository, &id) == 0;
    git_tree_free(tree);
    return is_back;
}

static int rebuild_side(struct repair *repair, enum store_side side, const struct salvage *salvage)
{
    struct store *store = repair->store;
    struct store_tip *tip = &store->tips[side];
    int result = 0;
    for (size_t i = 0; i < repair->found.count && !result; i++) {
        const struct damage *loss = &repair->found.items[i];
        if (damage_side(loss) != side || (loss->kind != DAMAGE_REF && !salvage->refills[i]))
            continue;
        report(repair, loss)->state = DAMAGE_REBUILT;
        if (loss->kind == DAMAGE_REF)
            result = start_side_anew(store, side);
        else
            store_plan_removal(tip, xstrdup(loss->path));
    }
    if (result || !tip->update_count)
        return result;
    result = apply_plan(store, tip);
    for (size_t i = 0; i < salvage->count && !result; i++) {
        const struct salvaged_file *file = &salvage->files[i];
        if (file->side != side)
            continue;
        store_plan_file(tip, xstrdup(file->path), &file->id);
        tip->earliest = file->commit_time < tip->earliest ? file->commit_time : tip->earliest;
    }
    result = result ? result : apply_plan(store, tip);
    return result ? result : commit_side(store, side, tip->commit);
}

static int rebuild_folders(struct repair *repair)
{
    struct salvage salvage;
    int result = salvage_find(&salvage, repair->store, &repair->found);
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++)
        result = rebuild_side(repair, side, &salvage);
    for (size_t i = 0; i < repair->found.count; i++)
        if (is_as_before(repair->store, &repair->found.items[i]))
            report(repair, &repair->found.items[i])->state = DAMAGE_REPAIRED;
    salvage_free(&salvage);
    return result ? result : look_again(repair, survey_contents);
}

static int drop_losses(struct repair *repair)
{
    struct store *store = repair->store;
    int result = 0;
    for (size_t i = 0; i < repair->found.count; i++) {
        const struct damage *loss = &repair->found.items[i];
        if (loss->kind == DAMAGE_REF || text_equal(loss->path, STORE_FORMAT_FILE))
            continue;
        store_plan_removal(&store->tips[damage_side(loss)], xstrdup(loss->path));
        report(repair, loss)->state = DAMAGE_DROPPED;
    }
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++) {
        struct store_tip *tip = &store->tips[side];
        if (!tip->update_count)
            continue;
        result = apply_plan(store, tip);
        result = result ? result : commit_side(store, side, tip->commit);
    }
    return result;
}

/* The latest tree holds everything, so no profile goes with the earlier commits. */
static int cut_history(struct repair *repair)
{
    int result = 0;
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++)
        if (repair->store->tips[side].tree)
            result = commit_side(repair->store, side, NULL);
    return result ? result : look_again(repair, survey_locked);
}

static int run_steps(struct repair *repair)
{
    int result = look_again(repair, survey_locked);
    if (!result && has_found(repair, DAMAGE_FRAME))
        result = mend_frame(repair);
    result = result ? result : find_remote(repair);
    if (result || !repair->found.count || has_found(repair, DAMAGE_FRAME))
        return result;
    result = rescue_files(repair->store, &repair->found);
    result = result ? result : forget_remotes(repair->store);
    result = result ? result : look_again(repair, survey_contents);
    result = result ? result : restore_from_remote(repair);
    if (!result && repair->found.count)
        result = rebuild_folders(repair);
    if (!result && repair->request->drops)
        result = drop_losses(repair);
    result = result ? result : look_again(repair, survey_locked);
    return !result && has_found(repair, DAMAGE_HISTORY) ? cut_history(repair) : result;
}

int repair_store(struct survey *out, struct store *store, const struct repair_request *request)
{
    struct repair repair = {.store = store,
                            .request = request,
                            .report = out,
                            .remote = {.objects_lock_fd = -1, .turn_lock_fd = -1}};
    *out = (struct survey){0};
    if (!folder_has(store->path, ".git"))
        return 0;
    int packing_lock = store_lock_named(store, STORE_PACKING_LOCK, LOCK_EX);
    int lock =
        packing_lock < 0 ? packing_lock : store_lock_named(store, STORE_OBJECTS_LOCK, LOCK_EX);
    int result = lock < 0 ? lock : store_lock(store);
    result = result ? result : run_steps(&repair);
    store_abort(store);
    file_close(&lock);
    file_close(&packing_lock);
    remote_free(&repair.remote);
    survey_free(&repair.found);
    names_free(&repair.reported);
    return result;
}
