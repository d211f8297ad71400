#include "store/absorb.h"

#include "store/batch.h"
#include "store/merge.h"
#include "store/reach.h"
#include "store/survey.h"
#include "store/walk.h"
#include "util/error.h"

/* What cannot be read is passed over here, and the survey tells of it. */
static int copy_objects(struct store *store, struct store *other, const git_tree *tree)
{
    struct reach reach = {.store = other, .is_lenient = true};
    int result = reach_add_tree(&reach, git_tree_id(tree));
    batch_expect(store, reach.ids.list.count);
    for (size_t i = 0; i < reach.ids.list.count && !result; i++) {
        git_odb_object *object = NULL;
        git_oid id;
        if (git_oid_fromstr(&id, reach.ids.list.items[i]) == 0 &&
            git_odb_read(&object, other->objects, &id) == 0 &&
            git_odb_write(&id, store->objects, git_odb_object_data(object),
                          git_odb_object_size(object), git_odb_object_type(object)) < 0)
            result = store_fail(store, "write to");
        git_odb_object_free(object);
    }
    reach_free(&reach);
    return result;
}

static int plan_local_file(const struct store_file *file, void *data)
{
    struct store *store = data;
    if (file->kind == STORE_FILE_PROFILE && git_odb_exists(store->objects, file->id))
        store_plan_file(&store->tips[STORE_LOCAL], xstrdup(file->path), file->id);
    return 0;
}

static int plan_side(struct share_counts *counts, struct store *store, struct store *other,
                     enum store_side side)
{
    const struct store_tip *from = &other->tips[side];
    struct store_tip *into = &store->tips[side];
    git_tree *tree = NULL;
    if (!from->tree)
        return 0;
    if (copy_objects(store, other, from->tree) < 0)
        return ERROR_FAILED;
    if (git_tree_lookup(&tree, store->repository, git_tree_id(from->tree)) < 0)
        return store_fail(store, "write to");
    if (side == STORE_LOCAL)
        into->earliest_update = from->earliest;
    const int result = side == STORE_LOCAL
                           ? store_walk(store, tree, into->tree, plan_local_file, store)
                           : merge_plan(counts, store, into, tree, other->path, NULL);
    git_tree_free(tree);
    return result;
}

int store_absorb(bool *is_whole, const char *path, const char *other_path)
{
    struct store *store = store_new(path, "main");
    struct store *other = store_new(other_path, "main");
    struct share_counts counts = {0};
    struct survey survey;
    bool is_sound = survey_store(&survey, other) == 0 && !survey.count;
    int result = store_begin(store);
    const bool is_open = store_connect(other) == 0 && other->repository;
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++) {
        if (is_open && store_read_tip(other, side) == 0)
            result = plan_side(&counts, store, other, side);
        else
            is_sound = false;
    }
    result = store_end(store, result);
    *is_whole = is_sound && !counts.left_out;
    survey_free(&survey);
    store_close(other);
    store_close(store);
    return result;
}
