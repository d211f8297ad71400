#include "store/packs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/child.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"

/* A pack is made in a folder of this name, where readers do not look. */
#define STAGE_PREFIX "tmp_stage_"

int pack_check_objects(git_odb *objects, const struct strlist *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        git_oid id;
        git_odb_object *object = NULL;
        if (interrupt_pending())
            return interrupt_check();
        if (git_oid_fromstr(&id, ids->items[i]) < 0 || git_odb_read(&object, objects, &id) < 0)
            return error_set("the object %.12s is lost or damaged", ids->items[i]);
        git_odb_object_free(object);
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
    char *folder = object_files_path(store, "pack");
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

/* The stage is git's object folder and borrows ours, so that a failure leaves nothing elsewhere. */
static int make_stage(char *stage)
{
    if (!mkdtemp(stage))
        return error_set_errno("cannot make %s", stage);
    return folder_create_file(stage, "info/alternates", "..\n");
}

int pack_write(struct object_files *replaced, const struct store *store, const struct strlist *ids)
{
    if (!ids->count)
        return 0;
    struct buffer name = {0};
    char *stage = object_files_path(store, STAGE_PREFIX "XXXXXX");
    int result = make_stage(stage) < 0 ? ERROR_FAILED : run_pack_objects(&name, store, stage, ids);
    if (result == 0)
        result = install_pack(replaced, store, stage, buffer_text(&name), ids);
    if (result == ERROR_FAILED)
        error_record_prefix("cannot pack the store %s, which has lost nothing", store->path);
    folder_remove(stage);
    buffer_free(&name);
    free(stage);
    return result;
}
