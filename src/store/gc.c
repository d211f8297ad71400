#include "store/gc.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "profile/encoding.h"
#include "store/object_files.h"
#include "store/reach.h"
#include "store/removal.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

/*
 * What gc keeps of the tracking refs. A remote's latest commit spares the next fetch from getting
 * everything again, but its ancestors hold all that the remote ever had. So the commit stays as
 * the edge of a shallow history, for as long as the remote is in use.
 */

#define TRACKING_PREFIX "refs/perf/remotes/"

struct tracking {
    int64_t unused_since_ns;
    struct strlist dropped; /* refs that are unused, or damaged */
    struct buffer edges;    /* the lines of git's file `shallow` */
};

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
    for (size_t i = 0; is_sound && i < more.ids.list.count; i++)
        names_intern(&live->ids, more.ids.list.items[i]);
    if (is_sound && git_commit_parentcount(commit))
        buffer_printf(&tracking->edges, "%s\n", git_oid_tostr_s(&id));
    git_commit_free(commit);
    names_free(&more.ids);
    return is_sound;
}

/* Adds the objects of the refs that stay to `live`. */
static int tracking_choose(struct tracking *tracking, struct reach *live)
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

/* Needs the store's locks. Afterwards nothing asks for the objects that were left out. */
static int tracking_cut(const struct tracking *tracking, struct store *store)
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

static void tracking_free(struct tracking *tracking)
{
    strlist_free(&tracking->dropped);
    buffer_free(&tracking->edges);
}

/* A write adds about six loose objects. */
enum { LOOSE_OBJECTS_MAX = 1500, PACKS_MAX = 20 };

struct gc {
    struct store *store;
    const struct gc_plan *plan;
    struct gc_report *report;
    struct object_files old; /* what goes, once the new packs hold all that is needed of it */
    int objects_lock;
};

bool gc_is_due(const char *path)
{
    struct object_files files;
    struct store *store = store_new(path, NULL);
    object_files_list_packs(&files, store);
    const bool is_due =
        files.pack_count > PACKS_MAX || object_files_estimate_loose(store) > LOOSE_OBJECTS_MAX;
    object_files_free(&files);
    store_close(store);
    return is_due;
}

int gc_refuse_damage(const struct store *store)
{
    return error_set("%s, so the store %s was not packed; " STORE_CURE, error_message(),
                     store->path);
}

/* Keeps out transfers and writers. Call let_others_in whatever the result. */
static int keep_others_out(struct gc *gc)
{
    gc->objects_lock = store_lock_named(gc->store, STORE_OBJECTS_LOCK, LOCK_EX);
    return gc->objects_lock < 0 ? gc->objects_lock : store_begin(gc->store);
}

static void let_others_in(struct gc *gc)
{
    store_abort(gc->store);
    file_close(&gc->objects_lock);
}

static bool is_ours(const char *ref)
{
    return text_equal(ref, store_ref_name(STORE_SHARED)) ||
           text_equal(ref, store_ref_name(STORE_LOCAL)) || text_after(ref, TRACKING_PREFIX);
}

/* The history of every ref, or only of those that somebody else has made in the store. */
static int reach_refs(struct reach *reach, bool includes_ours)
{
    struct strlist refs = {0};
    int result = store_list_refs(&refs, reach->store, "");
    for (size_t i = 0; i < refs.count && !result; i++) {
        git_oid id;
        if ((includes_ours || !is_ours(refs.items[i])) &&
            git_reference_name_to_id(&id, reach->store->repository, refs.items[i]) == 0)
            result = reach_add(reach, &id, GIT_OBJECT_COMMIT);
    }
    strlist_free(&refs);
    return result;
}

/* All that stays once the refs are squashed. */
static int reach_live(struct reach *live)
{
    int result = reach_refs(live, false);
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++) {
        const git_commit *commit = live->store->tips[side].commit;
        if (commit)
            result = git_commit_parentcount(commit)
                         ? reach_add(live, git_commit_tree_id(commit), GIT_OBJECT_TREE)
                         : reach_add_commit(live, commit);
    }
    return result == ERROR_FAILED ? gc_refuse_damage(live->store) : result;
}

static bool was_removed(struct store *store, const char *commit, const char *id)
{
    struct names removed = {0};
    removal_read_ids(&removed, store, commit);
    const bool is_named = names_has(&removed, id);
    names_free(&removed);
    return is_named;
}

static bool is_worth_salvaging(struct store *store, const char *hex)
{
    git_oid id;
    git_odb_object *object = NULL;
    if (git_oid_fromstr(&id, hex) < 0 || git_odb_read(&object, store->objects, &id) < 0)
        return false;
    struct profile profile = {0};
    const bool is_worth = git_odb_object_type(object) == GIT_OBJECT_BLOB &&
                          profile_decode_header(&profile, git_odb_object_data(object),
                                                git_odb_object_size(object)) == 0 &&
                          profile.outcome.kind == OUTCOME_OK && profile.header.commit &&
                          strlen(profile.header.commit) == STORE_ID_LENGTH &&
                          !was_removed(store, profile.header.commit, hex);
    profile_free(&profile);
    git_odb_object_free(object);
    return is_worth;
}

/*
 * What a ref once led to was dropped on purpose. Any other profile is from a write that was cut
 * short, or is all that is left of a ref that was lost, and we cannot tell which.
 */
static int keep_strays(struct reach *live, struct gc *gc)
{
    struct reach past = {.store = gc->store, .base = live, .is_lenient = true};
    struct strlist ids = {0};
    int result = reach_refs(&past, true);
    object_files_read_ids(&ids, &gc->old);
    for (size_t i = 0; i < ids.count && !result; i++) {
        result = interrupt_check();
        if (reach_has(&past, ids.items[i]) || !is_worth_salvaging(gc->store, ids.items[i]))
            continue;
        names_intern(&live->ids, ids.items[i]);
        gc->report->strays++;
    }
    strlist_free(&ids);
    names_free(&past.ids);
    return result;
}

/* A pack that cannot be made is put down to damage if there is any, or else to the disk. */
static int write_pack(struct gc *gc, const struct strlist *ids)
{
    const int result = pack_write(&gc->old, gc->store, ids);
    if (result == ERROR_FAILED && pack_check_objects(gc->store->objects, ids) == ERROR_FAILED)
        return gc_refuse_damage(gc->store);
    return result;
}

/* Makes a commit with the tip's tree and no parent, unless the tip is one. */
static int make_squashed(git_oid *out, struct store *store, const struct store_tip *tip)
{
    *out = *git_commit_id(tip->commit);
    if (!git_commit_parentcount(tip->commit))
        return 0;
    if (store_make_commit(out, store, "Pack profiles", tip->earliest, tip->tree, NULL) < 0)
        return store_fail(store, "write to");
    return 0;
}

static int move_ref(struct store *store, enum store_side side, const git_oid *to)
{
    git_reference *ref = NULL;
    const git_oid *from = git_commit_id(store->tips[side].commit);
    if (!git_oid_equal(from, to) &&
        git_reference_create_matching(&ref, store->repository, store_ref_name(side), to, true, from,
                                      NULL) < 0)
        return store_fail(store, "write to");
    git_reference_free(ref);
    return 0;
}

/*
 * What was written while we packed may use an object that was garbage when we began, so it gets a
 * small pack of its own, with the squashed commits.
 */
static int squash(struct gc *gc, struct reach *late, struct tracking *tracking)
{
    struct store *store = gc->store;
    git_oid squashed[STORE_SIDES];
    if (reach_live(late) < 0 || tracking_choose(tracking, late) < 0)
        return ERROR_FAILED;
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        if (store->tips[side].commit &&
            (make_squashed(&squashed[side], store, &store->tips[side]) < 0 ||
             reach_add(late, &squashed[side], GIT_OBJECT_COMMIT) < 0))
            return ERROR_FAILED;
    if (write_pack(gc, &late->ids.list) < 0)
        return ERROR_FAILED;
    strlist_add_list(&gc->old.loose, &late->ids.list);
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        if (store->tips[side].commit && move_ref(store, side, &squashed[side]) < 0)
            return ERROR_FAILED;
    return tracking_cut(tracking, store);
}

static int pack_all(struct gc *gc)
{
    struct reach live = {.store = gc->store};
    struct reach late = {.store = gc->store, .base = &live};
    struct tracking at_start = {.unused_since_ns = gc->plan->remotes_unused_since_ns};
    struct tracking at_end = at_start;
    const bool is_packed = reach_live(&live) == 0 && tracking_choose(&at_start, &live) == 0 &&
                           keep_strays(&live, gc) == 0 && write_pack(gc, &live.ids.list) == 0 &&
                           keep_others_out(gc) == 0 && squash(gc, &late, &at_end) == 0;
    tracking_free(&at_end);
    tracking_free(&at_start);
    names_free(&late.ids);
    names_free(&live.ids);
    if (is_packed)
        return 0;
    return interrupt_pending() ? interrupt_check() : ERROR_FAILED;
}

/* Each pack that stays is twice as large as all that is merged, so an object moves seldom. */
static int pack_newest(struct gc *gc)
{
    struct object_files *old = &gc->old;
    size_t merged = old->pack_count > 1;
    uint64_t bytes = merged ? old->packs[0].bytes : 0;
    while (merged + 1 < old->pack_count &&
           (old->packs[merged].bytes < 2 * bytes || old->pack_count - merged > PACKS_MAX / 2))
        bytes += old->packs[merged++].bytes;
    while (old->pack_count > merged)
        object_files_spare(old, old->packs[merged].stem);

    struct strlist ids = {0};
    object_files_read_ids(&ids, old);
    const int result = pack_write(old, gc->store, &ids);
    strlist_free(&ids);
    if (result < 0)
        return result;
    return keep_others_out(gc);
}

static bool has_outgrown_largest_pack(const struct object_files *files)
{
    uint64_t others = 0;
    for (size_t i = 0; i + 1 < files->pack_count; i++)
        others += files->packs[i].bytes;
    return !files->pack_count || 2 * others >= files->packs[files->pack_count - 1].bytes;
}

static int pack_and_delete(struct gc *gc)
{
    int result = keep_others_out(gc);
    if (!result) {
        object_files_delete_leftovers(gc->store);
        object_files_list(&gc->old, gc->store);
    }
    let_others_in(gc);
    if (result < 0)
        return result;
    const bool is_partial = !gc->plan->is_thorough && !has_outgrown_largest_pack(&gc->old);
    result = is_partial ? pack_newest(gc) : 0;
    /* The newest files may have a damaged object that nothing needs; only a full pass can tell. */
    if (!is_partial || result == ERROR_FAILED) {
        let_others_in(gc);
        result = pack_all(gc);
    }
    if (result == 0)
        result = object_files_delete(&gc->old, gc->store);
    let_others_in(gc);
    if (result < 0)
        return result;
    return store_refresh(gc->store);
}

int gc_pack(struct gc_report *out, struct store *store, const struct gc_plan *plan)
{
    *out = (struct gc_report){0};
    if (!store->repository)
        return 0;
    int packing_lock = store_lock_named(store, STORE_PACKING_LOCK, LOCK_EX);
    if (packing_lock < 0)
        return packing_lock;
    struct gc gc = {.store = store, .plan = plan, .report = out, .objects_lock = -1};
    char *objects = path_join(store->path, ".git/objects");
    out->bytes_before = folder_measure(objects);
    const int result = pack_and_delete(&gc);
    out->bytes_after = folder_measure(objects);
    free(objects);
    object_files_free(&gc.old);
    file_close(&packing_lock);
    return result;
}
