#include "store/repair.h"

#include <stdlib.h>
#include <sys/file.h>

#include "store/damage.h"
#include "store/remote.h"
#include "util/error.h"
#include "util/folder.h"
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

/* Adds the damage to the report unless it is there, and returns its entry. */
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

static int survey_again(struct repair *repair, int (*survey)(struct survey *, struct store *))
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
    const bool is_written = rescue_move(store, ".git/HEAD", DAMAGED_FOLDER) == 0 &&
                            rescue_move(store, ".git/config", DAMAGED_FOLDER) == 0 &&
                            store_write_frame(git_dir) == 0;
    free(git_dir);
    if (!is_written || store_connect(store) < 0 ||
        (!damage_can_list_refs(store) &&
         rescue_move(store, ".git/packed-refs", DAMAGED_FOLDER) < 0))
        return ERROR_FAILED;
    return survey_again(repair, survey_locked);
}

/* Tracking refs only speed up a fetch, and would make git believe that we have what is lost. */
static int forget_remotes(struct store *store)
{
    struct strlist packed = {0};
    if (folder_remove_entry(store->path, ".git/refs/perf/remotes") < 0)
        return ERROR_FAILED;
    int result = store_list_refs(&packed, store, "refs/perf/remotes/");
    for (size_t i = 0; i < packed.count && !result; i++)
        if (git_reference_remove(store->repository, packed.items[i]) < 0)
            result = store_fail(store, "write to");
    strlist_free(&packed);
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
    if (folder_remove(remote->git_dir) < 0 || store_write_frame(remote->git_dir) < 0)
        return ERROR_FAILED;
    int result = 0;
    int fetched = remote_fetch(remote);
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
    if (folder_remove(remote->git_dir) < 0 || result < 0)
        return ERROR_FAILED;
    return survey_again(repair, survey_contents);
}

/* Applies the planned updates to the tip's tree in memory. */
static int apply_plan(struct store *store, struct store_tip *tip)
{
    git_oid id;
    git_tree *tree = NULL;
    const bool failed = git_tree_create_updated(&id, store->repository, tip->tree,
                                                tip->update_count, tip->updates) < 0 ||
                        git_tree_lookup(&tree, store->repository, &id) < 0;
    store_forget_plan(tip);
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
    if (result == 0)
        result = rescue_move(store, ref_file, DAMAGED_FOLDER);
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
    if (result < 0 || apply_plan(store, tip) < 0)
        return ERROR_FAILED;
    return commit_side(store, side, tip->commit);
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
    if (result < 0)
        return result;
    return survey_again(repair, survey_contents);
}

static int drop_losses(struct repair *repair)
{
    struct store *store = repair->store;
    for (size_t i = 0; i < repair->found.count; i++) {
        const struct damage *loss = &repair->found.items[i];
        if (loss->kind == DAMAGE_REF || text_equal(loss->path, STORE_FORMAT_FILE))
            continue;
        store_plan_removal(&store->tips[damage_side(loss)], xstrdup(loss->path));
        report(repair, loss)->state = DAMAGE_DROPPED;
    }
    for (enum store_side side = 0; side < STORE_SIDES; side++) {
        struct store_tip *tip = &store->tips[side];
        if (tip->update_count &&
            (apply_plan(store, tip) < 0 || commit_side(store, side, tip->commit) < 0))
            return ERROR_FAILED;
    }
    return 0;
}

/* The latest tree holds everything, so no profile goes with the earlier commits. */
static int cut_history(struct repair *repair)
{
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        if (repair->store->tips[side].tree && commit_side(repair->store, side, NULL) < 0)
            return ERROR_FAILED;
    return survey_again(repair, survey_locked);
}

static int run_steps(struct repair *repair)
{
    if (store_lock(repair->store) < 0 || survey_again(repair, survey_locked) < 0 ||
        (has_found(repair, DAMAGE_FRAME) && mend_frame(repair) < 0) || find_remote(repair) < 0)
        return ERROR_FAILED;
    if (!repair->found.count || has_found(repair, DAMAGE_FRAME))
        return 0;
    if (rescue_files(repair->store, &repair->found) < 0 || forget_remotes(repair->store) < 0 ||
        survey_again(repair, survey_contents) < 0 || restore_from_remote(repair) < 0)
        return ERROR_FAILED;
    if ((repair->found.count && rebuild_folders(repair) < 0) ||
        (repair->request->drops && drop_losses(repair) < 0) ||
        survey_again(repair, survey_locked) < 0)
        return ERROR_FAILED;
    return has_found(repair, DAMAGE_HISTORY) ? cut_history(repair) : 0;
}

int repair_store(struct survey *out, struct store *store, const struct repair_request *request)
{
    struct repair repair = {.store = store,
                            .request = request,
                            .report = out,
                            .remote = {.objects_lock_fd = -1, .transfer_lock_fd = -1}};
    *out = (struct survey){0};
    if (!folder_has(store->path, ".git"))
        return 0;
    int packing_lock = store_lock_named(store, STORE_PACKING_LOCK, LOCK_EX);
    int lock =
        packing_lock < 0 ? packing_lock : store_lock_named(store, STORE_OBJECTS_LOCK, LOCK_EX);
    const int result = lock < 0 ? lock : run_steps(&repair);
    store_abort(store);
    file_close(&lock);
    file_close(&packing_lock);
    remote_free(&repair.remote);
    survey_free(&repair.found);
    names_free(&repair.reported);
    return result;
}
