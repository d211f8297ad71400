#include "store/object_files.h"

#include <errno.h>
#include <git2/sys/odb_backend.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/objects.h"
#include "util/child.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/text.h"

enum { LOOSE_FOLDERS = 256, SAMPLE_STRIDE = 16, REST_DIGITS = STORE_ID_LENGTH - 2 };

static char *loose_folder(const struct store *store, unsigned number)
{
    return xformat("%s/.git/objects/%02x", store->path, number);
}

static void list_loose(struct strlist *ids, const struct store *store, unsigned stride)
{
    for (unsigned number = 0; number < LOOSE_FOLDERS; number += stride) {
        struct strlist names = {0};
        char *folder = loose_folder(store, number);
        folder_list(&names, folder);
        for (size_t i = 0; i < names.count; i++)
            if (text_is_hex(names.items[i], REST_DIGITS))
                strlist_take(ids, xformat("%02x%s", number, names.items[i]));
        strlist_free(&names);
        free(folder);
    }
}

size_t object_files_estimate_loose(const struct store *store)
{
    struct strlist ids = {0};
    list_loose(&ids, store, SAMPLE_STRIDE);
    const size_t count = ids.count * SAMPLE_STRIDE;
    strlist_free(&ids);
    return count;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct pack_file *a = left;
    const struct pack_file *b = right;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static bool has_sibling(const char *path, const char *ending, const char *other_ending)
{
    if (!text_ends_with(path, ending))
        return false;
    char *sibling = xformat("%.*s%s", (int)(strlen(path) - strlen(ending)), path, other_ending);
    const bool exists = file_exists(sibling);
    free(sibling);
    return exists;
}

void object_files_list_packs(struct object_files *out, const struct store *store)
{
    struct strlist paths = {0};
    *out = (struct object_files){0};
    folder_list_paths(&paths, store->path, ".git/objects/pack");
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        const char *path = paths.items[i];
        if (has_sibling(path, ".pack", ".idx") && stat(path, &status) == 0)
            *ARRAY_PUSH(out->packs, out->pack_count, out->pack_capacity) = (struct pack_file){
                xstrndup(path, strlen(path) - strlen(".pack")), (uint64_t)status.st_size};
    }
    if (out->pack_count)
        qsort(out->packs, out->pack_count, sizeof(*out->packs), compare_sizes);
    strlist_free(&paths);
}

void object_files_list(struct object_files *out, const struct store *store)
{
    object_files_list_packs(out, store);
    list_loose(&out->loose, store, 1);
}

void object_files_spare(struct object_files *files, const char *stem)
{
    for (size_t i = 0; i < files->pack_count; i++) {
        struct pack_file *pack = &files->packs[i];
        if (!text_equal(pack->stem, stem))
            continue;
        free(pack->stem);
        memmove(pack, pack + 1, (--files->pack_count - i) * sizeof(*pack));
        return;
    }
}

git_odb *object_files_open_pack(const char *stem)
{
    git_odb *objects = NULL;
    git_odb_backend *backend = NULL;
    char *index = xformat("%s.idx", stem);
    if (git_odb_backend_one_pack(&backend, index) == 0 &&
        (git_odb_new(&objects) < 0 || git_odb_add_backend(objects, backend, 1) < 0)) {
        backend->free(backend);
        git_odb_free(objects);
        objects = NULL;
    }
    free(index);
    return objects;
}

static int add_id(const git_oid *id, void *ids)
{
    strlist_add(ids, git_oid_tostr_s(id));
    return 0;
}

void object_files_read_ids(struct strlist *ids, struct object_files *files)
{
    strlist_add_list(ids, &files->loose);
    for (size_t i = files->pack_count; i-- > 0;) {
        git_odb *objects = object_files_open_pack(files->packs[i].stem);
        if (!objects || git_odb_foreach(objects, add_id, ids) < 0)
            object_files_spare(files, files->packs[i].stem);
        git_odb_free(objects);
    }
}

void object_files_free(struct object_files *files)
{
    for (size_t i = 0; i < files->pack_count; i++)
        free(files->packs[i].stem);
    free(files->packs);
    strlist_free(&files->loose);
    *files = (struct object_files){0};
}

int object_files_delete(const struct object_files *files, const struct store *store)
{
    /* A `git gc` in the store leaves these, which would speak of objects that are gone. */
    static const char *const overviews[] = {"pack/multi-pack-index", "info/commit-graph",
                                            "info/packs"};
    /* An index without its pack is known for a leftover; a pack without its index is damage. */
    static const char *const endings[] = {"pack", "idx", "rev", "bitmap", "mtimes", "keep"};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(overviews) && !result; i++)
        result = folder_remove_entry(store->path, ".git/objects/%s", overviews[i]);
    for (size_t i = 0; i < files->pack_count; i++)
        for (size_t j = 0; j < COUNT_OF(endings) && !result; j++)
            result = folder_remove_entry(store->path, ".git/objects/pack/%s.%s",
                                         path_base(files->packs[i].stem), endings[j]);
    for (size_t i = 0; i < files->loose.count && !result; i++) {
        const char *id = files->loose.items[i];
        result = folder_remove_entry(store->path, ".git/objects/%.2s/%s", id, id + 2);
    }
    for (unsigned number = 0; number < LOOSE_FOLDERS; number++) {
        char *folder = loose_folder(store, number);
        rmdir(folder); /* if it is empty */
        free(folder);
    }
    return result;
}

void object_files_delete_leftovers(const struct store *store)
{
    struct strlist paths = {0};
    folder_list_paths(&paths, store->path, ".git/objects");
    const size_t top_count = paths.count;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const char *name = path_base(path);
        if (i < top_count && (text_equal(name, "pack") || text_is_hex(name, 2)))
            folder_list_paths(&paths, path, "");
        else if (text_after(name, "tmp_") || text_after(name, "pack_git2_") ||
                 (text_ends_with(path, ".idx") && !has_sibling(path, ".idx", ".pack")))
            folder_remove(path);
    }
    strlist_free(&paths);
}

/* A pack is made in a folder of this name, where readers do not look. */
#define STAGE_PREFIX "tmp_stage_"

int pack_check_objects(git_odb *objects, const struct strlist *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        git_oid id;
        if (interrupt_pending())
            return interrupt_check();
        if (git_oid_fromstr(&id, ids->items[i]) < 0 || !objects_can_read(objects, &id))
            return error_set("the object %.12s is lost or damaged", ids->items[i]);
    }
    return 0;
}

/*
 * Deltas would save a quarter, but git bases thousands of profiles on one, and one bad byte in that
 * would lose them all. Unlike libgit2, git copies what is packed already. Sets the pack's `name`.
 */
static int run_pack_objects(struct buffer *name, const struct store *store, const char *stage,
                            const struct strlist *ids)
{
    char *git_dir = path_join(store->path, ".git");
    char *base = path_join(stage, "pack");
    char *objects = xformat("GIT_OBJECT_DIRECTORY=%s", stage);
    struct buffer lines = {0};
    for (size_t i = 0; i < ids->count; i++)
        buffer_printf(&lines, "%s\n", ids->items[i]);
    const struct child_spec spec = {
        .argv =
            (const char *const[]){"git", "--git-dir", git_dir, "-c", "pack.packSizeLimit=0", "-c",
                                  "pack.indexVersion=2", "pack-objects", "--quiet", "--window=0",
                                  "--no-reuse-delta", "--compression=6", base, NULL},
        .env = (const char *const[]){objects, NULL},
        .input = &lines,
    };
    struct child git;
    struct buffer errors = {0};
    int result = child_start(&git, &spec);
    if (!result) {
        char byte = 0;
        ssize_t length = 0;
        while (!interrupt_pending() && (length = read(git.out_fd, &byte, 1)) != 0 &&
               (length > 0 || errno == EINTR))
            buffer_add(name, &byte, length > 0);
        if (interrupt_pending())
            kill(git.pid, SIGTERM);
        buffer_trim(name);
        if (child_finish(&git, &errors) != 0)
            result = interrupt_pending() ? interrupt_check()
                                         : error_set("git failed: %s", buffer_text(&errors));
    }
    buffer_free(&errors);
    buffer_free(&lines);
    free(objects);
    free(base);
    free(git_dir);
    return result;
}

static int move_synced(const char *from_stem, const char *to_stem, const char *ending)
{
    char *from = xformat("%s.%s", from_stem, ending);
    char *to = xformat("%s.%s", to_stem, ending);
    int result = store_sync_path(from);
    if (!result && rename(from, to) < 0)
        result = error_set_errno("cannot make %s", to);
    free(to);
    free(from);
    return result;
}

static int install_pack(struct object_files *replaced, const struct store *store, const char *stage,
                        const char *name, const struct strlist *ids)
{
    char *folder = path_join(store->path, ".git/objects/pack");
    char *from = xformat("%s/pack-%s", stage, name);
    char *to = xformat("%s/pack-%s", folder, name);
    git_odb *objects = object_files_open_pack(from);
    int result =
        objects ? pack_check_objects(objects, ids) : error_set("the new pack cannot be read back");
    git_odb_free(objects);
    if (result == 0 && (folder_make(folder) < 0 || move_synced(from, to, "idx") < 0 ||
                        move_synced(from, to, "pack") < 0 || store_sync_path(folder) < 0))
        result = ERROR_FAILED;
    object_files_spare(replaced, to);
    free(to);
    free(from);
    free(folder);
    return result;
}

int pack_write(struct object_files *replaced, const struct store *store, const struct strlist *ids)
{
    if (!ids->count)
        return 0;
    struct buffer name = {0};
    char *stage = path_join(store->path, ".git/objects/" STAGE_PREFIX "XXXXXX");
    /* The stage is git's object folder and borrows ours, so a failure leaves nothing elsewhere. */
    int result = mkdtemp(stage) ? folder_create_file(stage, "info/alternates", "..\n")
                                : error_set_errno("cannot make %s", stage);
    if (result == 0)
        result = run_pack_objects(&name, store, stage, ids);
    if (result == 0)
        result = install_pack(replaced, store, stage, buffer_text(&name), ids);
    if (result == ERROR_FAILED)
        error_record_prefix("cannot pack the store %s, which has lost nothing", store->path);
    folder_remove(stage);
    buffer_free(&name);
    free(stage);
    return result;
}
