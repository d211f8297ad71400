#include "store/damage.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

#include "store/object_files.h"
#include "store/objects.h"
#include "store/record.h"
#include "store/walk.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vcs/repo.h"

struct side_survey {
    struct survey *survey;
    struct store *store;
    enum store_side side;
};

int damage_run_git(const struct store *store, int input_fd, const char *const *arguments)
{
    struct strlist argv = {0};
    strlist_add_array(&argv, GIT_ARGS("git", "--git-dir=.git", "--bare", "-c", "core.fsync=objects",
                                      "-c", "core.commitGraph=false"));
    strlist_add_array(&argv, arguments);
    const struct child_spec spec = {.argv = strlist_array(&argv), .folder = store->path};
    const int fds[CHILD_FDS] = {input_fd, CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL};
    pid_t pid = 0;
    const int result = child_spawn(&pid, &spec, fds) < 0 ? ERROR_FAILED : child_wait(pid);
    strlist_free(&argv);
    return interrupt_pending() ? interrupt_check() : result;
}

bool damage_can_list_refs(const struct store *store)
{
    git_oid id;
    return git_reference_name_to_id(&id, store->repository, "refs/perf/none") == GIT_ENOTFOUND;
}

static struct damage *add_damage(struct survey *survey, enum damage_kind kind, const char *path,
                                 const git_oid *id)
{
    struct damage *damage = ARRAY_PUSH(survey->items, survey->count, survey->capacity);
    *damage = (struct damage){.kind = kind, .path = xstrdup(path)};
    if (id)
        git_oid_tostr(damage->id, sizeof(damage->id), id);
    return damage;
}

static bool is_sound_profile(struct store *store, const struct store_file *file)
{
    char id[STORE_ID_LENGTH + 1];
    struct profile profile;
    const bool is_sound =
        store_read(&profile, store, git_oid_tostr(id, sizeof(id), file->id)) == 0 &&
        text_equal(profile.header.commit, file->commit) &&
        profile_key(&profile.header) == strtoull(file->name, NULL, 16);
    profile_free(&profile);
    return is_sound;
}

static bool is_sound_record(struct store *store, const struct store_file *file)
{
    struct record record;
    if (record_read(&record, store, file->name, file->id) < 0)
        return false;
    record_free(&record);
    return true;
}

static int check_file(const struct store_file *file, void *data)
{
    const struct side_survey *at = data;
    enum damage_kind kind = DAMAGE_FOLDER;
    bool is_sound = file->kind == STORE_FILE_FOREIGN;
    if (file->kind == STORE_FILE_PROFILE) {
        kind = DAMAGE_PROFILE;
        is_sound = is_sound_profile(at->store, file);
        at->survey->profiles += is_sound;
    } else if (file->kind == STORE_FILE_RECORD) {
        kind = DAMAGE_RECORD;
        is_sound = is_sound_record(at->store, file);
        at->survey->records += is_sound;
    } else if (file->kind == STORE_FILE_FORMAT || file->kind == STORE_FILE_INDEX) {
        kind = DAMAGE_MARKER;
        is_sound = objects_can_read(at->store->objects, file->id);
    }
    if (!is_sound) {
        struct damage *damage = add_damage(at->survey, kind, file->path, file->id);
        damage->is_local = at->side == STORE_LOCAL;
        memcpy(damage->commit, file->commit, sizeof(damage->commit));
    }
    return interrupt_check();
}

static int check_side(struct survey *survey, struct store *store, enum store_side side)
{
    const struct store_tip *tip = &store->tips[side];
    const int result = store_read_tip(store, side);
    if (result < 0 && !tip->tree) {
        add_damage(survey, DAMAGE_REF, store_ref_name(side),
                   tip->commit ? git_commit_tree_id(tip->commit) : NULL)
            ->is_local = side == STORE_LOCAL;
        return 0;
    }
    if (result < 0) {
        const git_tree_entry *format = git_tree_entry_byname(tip->tree, STORE_FORMAT_FILE);
        if (!format || objects_can_read(store->objects, git_tree_entry_id(format)))
            return result; /* another format is no damage, and not ours to mend */
    }
    return store_walk(store, tip->tree, NULL, check_file,
                      &(struct side_survey){survey, store, side});
}

int survey_contents(struct survey *survey, struct store *store)
{
    store_disconnect(store); /* what libgit2 remembers may have changed on disk */
    int result = store_connect(store);
    for (enum store_side side = 0; store->repository && !result && side < STORE_SIDES; side++)
        result = check_side(survey, store, side);
    return result;
}

static void check_loose_files(struct survey *survey, const struct store *store)
{
    struct object_files files;
    object_files_list(&files, store);
    for (size_t i = 0; i < files.loose.count; i++) {
        git_oid id;
        const char *hex = files.loose.items[i];
        char *path = xformat("%s/.git/objects/%.2s/%s", store->path, hex, hex + 2);
        if (git_oid_fromstr(&id, hex) == 0 && !objects_file_is_sound(path, &id))
            add_damage(survey, DAMAGE_OBJECT, path + strlen(store->path) + 1, &id);
        free(path);
    }
    object_files_free(&files);
}

/* A pack without an index may be left from a killed fetch; if not, its objects will be missed. */
static int check_packs(struct survey *survey, const struct store *store, const char *folder)
{
    struct strlist names = {0};
    int result = 0;
    char *full_folder = path_join(store->path, folder);
    folder_list(&names, full_folder);
    free(full_folder);
    for (size_t i = 0; i < names.count && result >= 0; i++) {
        const char *name = names.items[i];
        if (*name == '.' || !text_ends_with(name, ".pack"))
            continue;
        char *path = path_join(folder, name);
        char *index = xformat("%.*sidx", (int)(strlen(name) - strlen("pack")), name);
        result = text_equal(folder, RESCUE_FOLDER);
        if (!result && strlist_has(&names, index))
            result = damage_run_git(store, CHILD_FD_NULL, GIT_ARGS("index-pack", "--verify", path));
        if (result > 0)
            add_damage(survey, DAMAGE_PACK, path, NULL);
        free(index);
        free(path);
    }
    strlist_free(&names);
    return result < 0 ? result : 0;
}

int survey_locked(struct survey *out, struct store *store)
{
    *out = (struct survey){0};
    if (!folder_has(store->path, ".git"))
        return 0;
    store_disconnect(store);
    int result = damage_run_git(store, CHILD_FD_NULL, GIT_ARGS("rev-parse", "--git-dir"));
    if (result < 0)
        return result;
    if (result || store_connect(store) < 0 || !damage_can_list_refs(store)) {
        add_damage(out, DAMAGE_FRAME, ".git", NULL);
        return 0;
    }
    check_loose_files(out, store);
    if (check_packs(out, store, PACK_FOLDER) < 0 || check_packs(out, store, RESCUE_FOLDER) < 0 ||
        survey_contents(out, store) < 0)
        return ERROR_FAILED;
    if (out->count) /* any other damage would fail the walk of the history too */
        return 0;
    result =
        damage_run_git(store, CHILD_FD_NULL, GIT_ARGS("rev-list", "--objects", "--all", "--quiet"));
    if (result > 0)
        add_damage(out, DAMAGE_HISTORY, ".git", NULL);
    return result < 0 ? result : 0;
}

int survey_store(struct survey *out, struct store *store)
{
    /* The lock keeps gc out. A store that is missing or read-only is checked without it. */
    int packing_lock = store_lock_named(store, STORE_PACKING_LOCK, LOCK_SH);
    const int result = survey_locked(out, store);
    file_close(&packing_lock);
    return result;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        free(survey->items[i].path);
    free(survey->items);
    *survey = (struct survey){0};
}
