/* Getting sound copies of objects: out of damaged packs, and from another repository. */
#include "store/damage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/object_files.h"
#include "store/objects.h"
#include "util/child.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"
#include "vcs/repo.h"

/* Objects on their way into a new pack of the store. */
struct copy {
    git_repository *source;
    git_odb *objects;
    git_packbuilder *pack;
    size_t unreadable;
};

int rescue_move(const struct store *store, const char *path, const char *folder)
{
    char *from = path_join(store->path, path);
    char *to = xformat("%s/%s/%s", store->path, folder, path_base(path));
    int result = 0;
    if (!file_exists(from) || text_equal(path, to + strlen(store->path) + 1))
        goto done;
    if (folder_make_parent(to) < 0 || folder_remove(to) < 0)
        result = ERROR_FAILED;
    else if (rename(from, to) < 0)
        result = error_set_errno("cannot move %s to %s/%s", from, store->path, folder);
done:
    free(to);
    free(from);
    return result;
}

/* Writes the pack unless `result`, a code of libgit2, is an error. Frees the copy either way. */
static int finish_copy(struct copy *copy, const struct store *store, int result)
{
    char *folder = path_join(store->path, PACK_FOLDER);
    if (!result && copy->pack && git_packbuilder_object_count(copy->pack))
        result = git_packbuilder_write(copy->pack, folder, 0, NULL, NULL);
    result = result < 0 ? store_fail(store, "copy objects into") : 0;
    git_packbuilder_free(copy->pack);
    git_repository_free(copy->source);
    git_odb_free(copy->objects);
    free(folder);
    return result;
}

static int copy_if_readable(const git_oid *id, void *data)
{
    struct copy *copy = data;
    copy->unreadable +=
        !objects_can_read(copy->objects, id) || git_packbuilder_insert(copy->pack, id, NULL);
    return 0;
}

static int copy_by_index(bool *is_complete, const struct store *store, const char *stem)
{
    struct copy copy = {0};
    char *path = path_join(store->path, stem);
    char *index = xformat("%s.idx", path);
    copy.objects = objects_index_is_safe(index) ? object_files_open_pack(path) : NULL;
    *is_complete = copy.objects && git_repository_wrap_odb(&copy.source, copy.objects) == 0 &&
                   git_packbuilder_new(&copy.pack, copy.source) == 0 &&
                   git_odb_foreach(copy.objects, copy_if_readable, &copy) == 0 && !copy.unreadable;
    free(index);
    free(path);
    return finish_copy(&copy, store, 0);
}

static int check_room(const struct store *store)
{
    enum { PROBE_BYTES = 1 << 16 };
    char *path = path_join(store->path, RESCUE_FOLDER "/probe");
    char *bytes = xcalloc(PROBE_BYTES, 1);
    const int result =
        file_write(path, bytes, PROBE_BYTES) < 0 ? ERROR_FAILED : store_sync_path(path);
    unlink(path);
    free(bytes);
    free(path);
    return result;
}

/* Unpacks a pack from its start, which needs no index but stops at the first damage. */
static int copy_from_start(const struct store *store, const char *stem)
{
    char *path = xformat("%s/%s.pack", store->path, stem);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const int result = fd < 0 ? error_set_errno("cannot read %s", path)
                              : damage_run_git(store, fd, GIT_ARGS("unpack-objects", "-q", "-r"));
    file_close(&fd);
    free(path);
    /* Git ends alike at the damage and on a full disk. */
    return result > 0 ? check_room(store) : result;
}

/* The pack itself moves first or last, whichever keeps it in RESCUE_FOLDER longer. */
static int rescue_pack(const struct store *store, const char *path)
{
    static const char *const endings[] = {"pack", "idx", "rev", "bitmap", "keep", "mtimes"};
    const char *name = path_base(path);
    const int length = (int)(strlen(name) - strlen(".pack"));
    char *stem = xformat(RESCUE_FOLDER "/%.*s", length, name);
    bool is_complete = false;
    int result = rescue_move(store, PACK_FOLDER "/multi-pack-index", DAMAGED_FOLDER);
    for (size_t i = 0; i < COUNT_OF(endings) && !result; i++) {
        char *part = xformat(PACK_FOLDER "/%.*s.%s", length, name, endings[i]);
        result = rescue_move(store, part, RESCUE_FOLDER);
        free(part);
    }
    if (result == 0)
        result = copy_by_index(&is_complete, store, stem);
    if (!result && !is_complete)
        result = copy_from_start(store, stem);
    for (size_t i = COUNT_OF(endings); i-- > 0 && !result;) {
        char *part = xformat("%s.%s", stem, endings[i]);
        result = rescue_move(store, part, DAMAGED_FOLDER);
        free(part);
    }
    free(stem);
    return result;
}

static int rescue_packs_without_index(const struct store *store)
{
    struct strlist names = {0};
    char *folder = path_join(store->path, PACK_FOLDER);
    int result = folder_make(folder);
    folder_list(&names, folder);
    for (size_t i = 0; i < names.count && !result; i++) {
        const char *name = names.items[i];
        if (*name == '.' || !text_ends_with(name, ".pack"))
            continue;
        char *index = xformat("%.*sidx", (int)(strlen(name) - strlen("pack")), name);
        result = strlist_has(&names, index) ? 0 : rescue_pack(store, name);
        free(index);
    }
    strlist_free(&names);
    free(folder);
    return result;
}

int rescue_files(struct store *store, const struct survey *found)
{
    git_oid id;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].kind == DAMAGE_OBJECT &&
            rescue_move(store, found->items[i].path, DAMAGED_FOLDER) < 0)
            return ERROR_FAILED;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].kind == DAMAGE_PACK && rescue_pack(store, found->items[i].path) < 0)
            return ERROR_FAILED;
    if (rescue_packs_without_index(store) < 0)
        return ERROR_FAILED;
    store_disconnect(store);
    if (store_connect(store) < 0)
        return ERROR_FAILED;
    if (git_odb_write(&id, store->objects, "", 0, GIT_OBJECT_BLOB) < 0 ||
        store_write_format(&id, store) < 0)
        return store_fail(store, "write to");
    return 0;
}

/* A folder that the other side never had in this state still has most of our files. */
static int copy_for_loss(struct copy *copy, const git_tree *top, const struct damage *loss)
{
    git_oid id;
    git_tree_entry *namesake = NULL;
    int result = 0;
    if (*loss->id && git_oid_fromstr(&id, loss->id) == 0 && git_odb_exists(copy->objects, &id))
        result = git_packbuilder_insert_recur(copy->pack, &id, NULL);
    else if (loss->kind == DAMAGE_REF)
        result = git_packbuilder_insert_tree(copy->pack, git_tree_id(top));
    else if (loss->kind == DAMAGE_FOLDER && git_tree_entry_bypath(&namesake, top, loss->path) == 0)
        result = git_packbuilder_insert_recur(copy->pack, git_tree_entry_id(namesake), NULL);
    git_tree_entry_free(namesake);
    return result;
}

int rescue_from(struct store *store, const char *git_dir, const struct survey *losses)
{
    struct copy copy = {0};
    git_object *top = NULL;
    char *revision = xformat("%s^{tree}", store_ref_name(STORE_SHARED));
    int result = 0;
    if (git_repository_open_bare(&copy.source, git_dir) < 0 ||
        git_repository_odb(&copy.objects, copy.source) < 0 ||
        git_revparse_single(&top, copy.source, revision) < 0 ||
        git_packbuilder_new(&copy.pack, copy.source) < 0)
        result = GIT_ERROR;
    for (size_t i = 0; i < losses->count && !result; i++)
        if (!losses->items[i].is_local)
            result = copy_for_loss(&copy, (const git_tree *)top, &losses->items[i]);
    git_object_free(top);
    free(revision);
    return finish_copy(&copy, store, result);
}
