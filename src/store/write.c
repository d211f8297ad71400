/* Writing to the store: take the lock, write and sync the objects, then move the ref. */
#include "store/internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "profile/encoding.h"
#include "store/objects.h"
#include "store/removal.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"

int store_sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const int result = fd < 0 || fsync(fd) < 0 ? error_set_errno("cannot sync %s", path) : 0;
    file_close(&fd);
    return result;
}

void store_forget_plan(struct store_tip *tip)
{
    for (size_t i = 0; i < tip->update_count; i++)
        free((char *)tip->updates[i].path);
    free(tip->updates);
    tip->updates = NULL;
    tip->update_count = tip->update_capacity = 0;
}

int store_write_frame(const char *git_dir)
{
    static const struct {
        const char *name;
        const char *text; /* NULL for a folder */
    } parts[] = {
        {"objects/pack", NULL},
        {"refs/perf", NULL},
        {"HEAD", "ref: refs/heads/main\n"},
        {"config", "[core]\n\trepositoryformatversion = 0\n\tlogallrefupdates = false\n"},
        {"", NULL},
    };
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(parts) && !result; i++) {
        char *path = path_join(git_dir, parts[i].name);
        result = parts[i].text ? file_replace_text(path, parts[i].text) : folder_make(path);
        if (result == 0)
            result = store_sync_path(path);
        free(path);
    }
    return result;
}

/* It is made aside and renamed, so that a crash leaves a whole repository or none. */
static int create_repository(const struct store *store)
{
    char *aside = path_join(store->path, "new.git");
    char *git_dir = path_join(store->path, ".git");
    int result = 0;
    if (folder_remove(aside) < 0 || store_write_frame(aside) < 0)
        result = ERROR_FAILED;
    else if (rename(aside, git_dir) < 0)
        result = error_set_errno("cannot make the store %s", git_dir);
    else
        result = store_sync_path(store->path);
    free(aside);
    free(git_dir);
    return result;
}

int store_lock_named(const struct store *store, const char *name, int operation)
{
    char *lock = path_join(store->path, name);
    const int fd = file_lock(lock, operation);
    if (fd == ERROR_FAILED && file_exists(lock))
        error_record("%s; delete it while no perf is running", error_message());
    free(lock);
    return fd;
}

int store_lock(struct store *store)
{
    if (folder_make(store->path) < 0)
        return ERROR_FAILED;
    const int fd = store_lock_named(store, STORE_WRITE_LOCK, LOCK_EX);
    if (fd < 0)
        return fd;
    store->lock_fd = fd;
    /* We hold the flock, so a ref's lock file can only be left from a writer that was killed. */
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        folder_remove_entry(store->path, ".git/%s.lock", store_ref_name(side));
    return folder_has(store->path, ".git") ? 0 : create_repository(store);
}

/* A witness is an empty file that says a ref exists, so that the loss of the ref is noticed. */
static void leave_witnesses(const struct store *store)
{
    for (enum store_side side = 0; side < STORE_SIDES; side++) {
        if (!store->tips[side].commit || store->tips[side].has_witness)
            continue;
        char *path = store_witness_path(store, side);
        file_write(path, "", 0);
        free(path);
    }
}

int store_begin(struct store *store)
{
    store->is_write_unfinished = true;
    int result = store_lock(store);
    if (result == 0 && (store_renew_objects(store) < 0 || store_refresh(store) < 0))
        result = ERROR_FAILED;
    if (result < 0)
        store_abort(store);
    return result;
}

void store_plan_file(struct store_tip *tip, const char *path, const git_oid *blob)
{
    *ARRAY_PUSH(tip->updates, tip->update_count, tip->update_capacity) =
        (git_tree_update){GIT_TREE_UPDATE_UPSERT, *blob, GIT_FILEMODE_BLOB, path};
}

void store_plan_removal(struct store_tip *tip, const char *path)
{
    *ARRAY_PUSH(tip->updates, tip->update_count, tip->update_capacity) =
        (git_tree_update){.action = GIT_TREE_UPDATE_REMOVE, .path = path};
}

int store_make_commit(git_oid *out, struct store *store, const char *subject, int64_t earliest,
                      const git_tree *tree, const git_commit *parent)
{
    git_signature *signature = NULL;
    char *message = xformat("%s\n" STORE_EARLIEST_TRAILER "%" PRId64 "\n", subject, earliest);
    /* Releases of libgit2 differ in the type of an array of parents, but not in this form. */
    const bool failed = git_signature_now(&signature, "perf", "perf@localhost") < 0 ||
                        git_commit_create_v(out, store->repository, NULL, signature, signature,
                                            NULL, message, tree, parent != NULL, parent) < 0;
    git_signature_free(signature);
    free(message);
    return failed ? ERROR_FAILED : 0;
}

int store_commit_plan(git_oid *out, struct store *store, const char *subject,
                      const struct store_tip *tip)
{
    const int64_t earliest =
        tip->earliest < tip->earliest_update ? tip->earliest : tip->earliest_update;
    git_tree *tree = NULL;
    git_oid tree_id;
    const bool failed = git_tree_create_updated(&tree_id, store->repository, tip->tree,
                                                tip->update_count, tip->updates) < 0 ||
                        git_tree_lookup(&tree, store->repository, &tree_id) < 0 ||
                        store_make_commit(out, store, subject, earliest, tree, tip->commit) < 0 ||
                        batch_write(store) < 0;
    git_tree_free(tree);
    return failed ? ERROR_FAILED : 0;
}

static int write_profile(git_oid *id, struct store *store, struct profile *profile,
                         const struct profile *parent)
{
    struct buffer blob = {0};
    int result = profile_encode(&blob, profile, parent);
    if (!result && git_odb_write(id, store->objects, blob.data, blob.length, GIT_OBJECT_BLOB) < 0)
        result = store_fail(store, "write to");
    buffer_free(&blob);
    return result;
}

/* A file that is imported again after its removal needs a new id, or a merge would drop it. */
static int write_unremoved(git_oid *id, struct store *store, struct profile *profile,
                           const struct profile *parent)
{
    enum { TICK_NS = 1000 };
    struct names removed = {0};
    removal_read_ids(&removed, store, profile->header.commit);
    int result = write_profile(id, store, profile, parent);
    while (!result && names_has(&removed, git_oid_tostr_s(id))) {
        profile->header.time_ns += TICK_NS;
        result = write_profile(id, store, profile, parent);
    }
    names_free(&removed);
    return result;
}

int store_put(struct store *store, struct profile *profile, const struct profile *parent)
{
    struct profile_header *header = &profile->header;
    git_oid id;
    replace_string(&header->parent, parent ? parent->header.id : NULL);
    if (write_unremoved(&id, store, profile, parent) < 0)
        return ERROR_FAILED;
    replace_string(&header->id, git_oid_tostr_s(&id));

    const bool is_work = text_equal(header->commit, PROFILE_WORK);
    const bool is_local = is_work || profile->outcome.kind != OUTCOME_OK;
    struct store_tip *tip = &store->tips[is_local ? STORE_LOCAL : STORE_SHARED];
    char *folder = store_folder_of(store, header->commit);
    store_plan_file(tip, xformat("%s/%016" PRIx64 "-%s", folder, profile_key(header), header->id),
                    &id);
    free(folder);
    if (!is_work && header->commit_time < tip->earliest_update)
        tip->earliest_update = header->commit_time;
    return 0;
}

int store_write_format(git_oid *out, struct store *store)
{
    char text[16];
    snprintf(text, sizeof(text), "%d\n", STORE_FORMAT);
    return git_odb_write(out, store->objects, text, strlen(text), GIT_OBJECT_BLOB);
}

int store_plan_format(struct store *store, struct store_tip *tip)
{
    git_oid id;
    if (store_write_format(&id, store) < 0)
        return ERROR_FAILED;
    store_plan_file(tip, xstrdup(STORE_FORMAT_FILE), &id);
    return 0;
}

static int advance_ref(struct store *store, enum store_side side)
{
    struct store_tip *tip = &store->tips[side];
    git_reference *ref = NULL;
    git_oid id;
    batch_expect(store, tip->update_count);
    if ((!tip->commit && store_plan_format(store, tip) < 0) ||
        store_commit_plan(&id, store, "Add profiles", tip) < 0 ||
        git_reference_create_matching(&ref, store->repository, store_ref_name(side), &id,
                                      tip->commit != NULL,
                                      tip->commit ? git_commit_id(tip->commit) : NULL, NULL) < 0)
        return store_fail(store, "write to");
    git_reference_free(ref);
    return 0;
}

int store_commit(struct store *store)
{
    int result = 0;
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++)
        if (store->tips[side].update_count)
            result = advance_ref(store, side);
    store_abort(store);
    store->is_write_unfinished = result < 0;
    store->has_grown |= result == 0;
    if (result < 0 || store_refresh(store) < 0)
        return ERROR_FAILED;
    leave_witnesses(store);
    return 0;
}

bool store_write_has_failed(const struct store *store)
{
    return store->is_write_unfinished;
}

bool store_has_grown(const struct store *store)
{
    return store->has_grown;
}

void store_abort(struct store *store)
{
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        store_forget_plan(&store->tips[side]);
    batch_drop(store);
    names_free(&store->planned_records);
    file_close(&store->lock_fd);
}

int store_end(struct store *store, int result)
{
    if (result == 0)
        return store_commit(store);
    store_abort(store);
    return result;
}
