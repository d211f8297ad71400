/* Opening and reading the store. */
#include "store/internal.h"

#include <git2/sys/repository.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/encoding.h"
#include "store/objects.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/text.h"

enum { KEY_DIGITS = 16, CACHED_OBJECT_BYTES = 1 << 16, CACHE_BYTES = 32 << 20 };

const char *store_ref_name(enum store_side side)
{
    return side == STORE_SHARED ? "refs/perf/store" : "refs/perf/local";
}

int store_list_refs(struct strlist *names, struct store *store, const char *prefix)
{
    git_strarray refs = {0};
    if (git_reference_list(&refs, store->repository) < 0)
        return store_fail(store, "list the refs of");
    for (size_t i = 0; i < refs.count; i++)
        if (text_after(refs.strings[i], prefix))
            strlist_add(names, refs.strings[i]);
    git_strarray_dispose(&refs);
    return 0;
}

char *store_folder_of(const struct store *store, const char *commit)
{
    if (strlen(commit) != STORE_ID_LENGTH)
        return xformat("work/%s", store->worktree);
    return xformat("%.2s/%.2s/%s", commit, commit + 2, commit + 4);
}

int store_fail(const struct store *store, const char *action)
{
    const git_error *cause = git_error_last();
    const bool is_of_system = cause && cause->klass == GIT_ERROR_OS;
    return error_set("cannot %s the store %s: %s; %s", action, store->path,
                     cause ? cause->message : "unknown cause",
                     is_of_system ? "check the disk's free space and the folder's permissions"
                                  : STORE_CURE);
}

int store_fail_damaged(const struct store *store, const char *part)
{
    return error_set("the store %s has lost %s; " STORE_CURE, store->path, part);
}

void store_warn_once(struct store *store)
{
    const size_t known = store->warnings.list.count;
    if (names_intern(&store->warnings, error_message()) == known)
        warn_user("%s", error_message());
}

#define START_OVER "move it aside, and 'perf pull' fetches what was pushed"

long store_read_format(const struct store *store, const git_tree *tree)
{
    enum { FORMAT_BYTES_MAX = 32 };
    const git_tree_entry *entry = git_tree_entry_byname(tree, STORE_FORMAT_FILE);
    git_odb_object *blob = NULL;
    git_object_t type = GIT_OBJECT_INVALID;
    size_t size = 0;
    if (!entry)
        return 0;
    if (git_odb_read_header(&size, &type, store->objects, git_tree_entry_id(entry)) < 0)
        return -1;
    if (type != GIT_OBJECT_BLOB || size > FORMAT_BYTES_MAX)
        return 0;
    if (git_odb_read(&blob, store->objects, git_tree_entry_id(entry)) < 0)
        return -1;
    char *text = xstrndup(git_odb_object_data(blob), git_odb_object_size(blob));
    const long format = strtol(text, NULL, 10);
    free(text);
    git_odb_object_free(blob);
    return format < 0 ? 0 : format;
}

static int check_format(const struct store *store, const git_tree *tree)
{
    if (!git_tree_entry_byname(tree, STORE_FORMAT_FILE))
        return error_set("%s is not a perf store: it has no format version; " START_OVER,
                         store->path);
    const long format = store_read_format(store, tree);
    if (format < 0)
        return store_fail_damaged(store, "its format version");
    if (format > STORE_FORMAT)
        return error_set("the store %s has format %ld, and this perf reads formats up to %d; "
                         "upgrade perf",
                         store->path, format, STORE_FORMAT);
    if (format < 1)
        return error_set("the store %s has a damaged format version; " START_OVER, store->path);
    return 0;
}

void store_forget_tip(struct store_tip *tip)
{
    store_forget_plan(tip);
    git_tree_free(tip->recorded);
    git_tree_free(tip->tree);
    git_commit_free(tip->commit);
    *tip = (struct store_tip){.earliest = INT64_MAX, .earliest_update = INT64_MAX};
}

char *store_witness_path(const struct store *store, enum store_side side)
{
    return xformat("%s/.git/has-%s", store->path, path_base(store_ref_name(side)));
}

int64_t store_read_earliest(const git_commit *commit)
{
    const char *trailer = strstr(git_commit_message(commit), STORE_EARLIEST_TRAILER);
    return trailer ? strtoll(trailer + strlen(STORE_EARLIEST_TRAILER), NULL, 10) : 0;
}

int store_read_tip(struct store *store, enum store_side side)
{
    struct store_tip *tip = &store->tips[side];
    git_oid id;
    store_forget_tip(tip);
    /* The witness is read before the ref, since a writer makes them in the other order. */
    char *witness = store_witness_path(store, side);
    tip->has_witness = file_exists(witness);
    free(witness);
    const int found = git_reference_name_to_id(&id, store->repository, store_ref_name(side));
    if (found == GIT_ENOTFOUND && !tip->has_witness)
        return 0;
    if (found < 0)
        return store_fail_damaged(store, store_ref_name(side));
    if (git_commit_lookup(&tip->commit, store->repository, &id) < 0)
        return store_fail_damaged(store, "its latest commit");
    if (git_commit_tree(&tip->tree, tip->commit) < 0)
        return store_fail_damaged(store, "its top folder");
    tip->earliest = store_read_earliest(tip->commit);
    return check_format(store, tip->tree);
}

void store_disconnect(struct store *store)
{
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        store_forget_tip(&store->tips[side]);
    git_odb_free(store->objects);
    git_repository_free(store->repository);
    store->objects = NULL;
    store->repository = NULL;
}

static uint64_t stamp_packs(const struct store *store)
{
    struct strlist paths = {0};
    uint64_t stamp = HASH_START;
    folder_list_paths(&paths, store->path, ".git/objects/pack");
    for (size_t i = 0; i < paths.count; i++)
        stamp = hash_text(stamp, paths.items[i]);
    strlist_free(&paths);
    return stamp;
}

static int attach_objects(struct store *store, uint64_t stamp)
{
    git_odb *objects = NULL;
    char *folder = path_join(store->path, ".git/objects");
    const bool failed = objects_open(&objects, folder) < 0 ||
                        git_repository_set_odb(store->repository, objects) < 0;
    free(folder);
    git_odb_free(failed ? objects : store->objects);
    if (failed)
        return store_fail(store, "open");
    store->objects = objects;
    store->packs_stamp = stamp;
    return 0;
}

int store_renew_objects(struct store *store)
{
    const uint64_t stamp = stamp_packs(store);
    return store->repository && stamp != store->packs_stamp ? attach_objects(store, stamp) : 0;
}

static int open_repository(struct store *store, const char *git_dir)
{
    static const int config_levels[] = {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG,
                                        GIT_CONFIG_LEVEL_GLOBAL};
    if (git_libgit2_init() < 0)
        return store_fail(store, "open");
    /* The user's git settings are not meant for this repository. */
    for (size_t i = 0; i < COUNT_OF(config_levels); i++)
        git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, config_levels[i], "");
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)CACHED_OBJECT_BYTES);
    /* A profile is read for its header first, and then whole. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_BLOB, (size_t)CACHED_OBJECT_BYTES);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)CACHE_BYTES);
    const int result = git_repository_open_bare(&store->repository, git_dir) < 0
                           ? store_fail(store, "open")
                           : attach_objects(store, stamp_packs(store));
    if (result < 0)
        store_disconnect(store);
    return result;
}

int store_connect(struct store *store)
{
    if (store->repository)
        return 0;
    char *git_dir = path_join(store->path, ".git");
    const int result = file_exists(git_dir) ? open_repository(store, git_dir) : 0;
    free(git_dir);
    return result;
}

static git_oid peek_ref(const struct store *store, enum store_side side)
{
    git_oid id;
    return git_reference_name_to_id(&id, store->repository, store_ref_name(side)) == 0
               ? id
               : (git_oid){{0}};
}

/* Between reading the ref and reading its commit, gc may have replaced them. */
static int read_latest_tip(struct store *store, enum store_side side)
{
    int result = store_read_tip(store, side);
    for (git_oid tried = {{0}}; result < 0; result = store_read_tip(store, side)) {
        const git_oid latest = peek_ref(store, side);
        if (git_oid_equal(&latest, &tried))
            break;
        tried = latest;
    }
    return result;
}

bool store_catch_up(struct store *store)
{
    bool has_moved = false;
    for (enum store_side side = 0; side < STORE_SIDES && store->lock_fd < 0; side++) {
        const git_commit *commit = store->tips[side].commit;
        const git_oid latest = peek_ref(store, side);
        if (commit && !git_oid_equal(&latest, git_commit_id(commit)))
            has_moved |= read_latest_tip(store, side) == 0;
    }
    return has_moved;
}

int store_refresh(struct store *store)
{
    for (enum store_side side = 0; side < STORE_SIDES; side++)
        store_forget_tip(&store->tips[side]);
    int result = store_connect(store);
    for (enum store_side side = 0; store->repository && !result && side < STORE_SIDES; side++)
        result = read_latest_tip(store, side);
    return result;
}

struct store *store_new(const char *path, const char *worktree)
{
    struct store *store = xcalloc(1, sizeof(*store));
    store->path = xstrdup(path);
    store->worktree = xstrdup(worktree);
    store->lock_fd = -1;
    return store;
}

void store_set_project(struct store *store, const char *folder)
{
    replace_string(&store->project, *folder ? folder : NULL);
}

int store_open(struct store **out, const char *path, const char *worktree)
{
    struct store *store = store_new(path, worktree);
    const int result = store_refresh(store);
    if (result < 0)
        store_close(store);
    *out = result < 0 ? NULL : store;
    return result;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_abort(store);
    store_disconnect(store);
    names_free(&store->warnings);
    free(store->path);
    free(store->worktree);
    free(store->project);
    free(store);
}

bool store_is_profile_name(const char *name)
{
    return strspn(name, TEXT_HEX_DIGITS) == KEY_DIGITS && name[KEY_DIGITS] == '-';
}

static void add_entry(struct store_entries *out, const git_tree_entry *file)
{
    const char *name = git_tree_entry_name(file);
    if (!store_is_profile_name(name))
        return;
    struct store_entry *entry = ARRAY_PUSH(out->items, out->count, out->capacity);
    entry->key = strtoull(name, NULL, 16);
    git_oid_tostr(entry->id, sizeof(entry->id), git_tree_entry_id(file));
}

int store_find_folder(git_tree **out, struct store *store, const git_tree *root, const char *folder)
{
    git_tree_entry *found = NULL;
    *out = NULL;
    int result = git_tree_entry_bypath(&found, root, folder);
    const git_error *cause = result == GIT_ENOTFOUND ? git_error_last() : NULL;
    if (cause && cause->klass == GIT_ERROR_TREE)
        return 0; /* no such path, as opposed to a lost object */
    if (result < 0 || git_tree_lookup(out, store->repository, git_tree_entry_id(found)) < 0)
        result = store_fail_damaged(store, "a folder of profiles");
    git_tree_entry_free(found);
    return result;
}

static int list_folder(struct store_entries *out, struct store *store, const git_tree *root,
                       const char *folder)
{
    git_tree *tree = NULL;
    const int result = store_find_folder(&tree, store, root, folder);
    for (size_t i = 0; tree && i < git_tree_entrycount(tree); i++)
        add_entry(out, git_tree_entry_byindex(tree, i));
    git_tree_free(tree);
    return result;
}

void store_list(struct store_entries *out, struct store *store, const char *commit)
{
    char *folder = store_folder_of(store, commit);
    for (enum store_side side = 0; side < STORE_SIDES; side++) {
        int result = 0;
        do {
            const git_tree *root = store->tips[side].tree;
            result = root ? list_folder(out, store, root, folder) : 0;
        } while (result < 0 && store_catch_up(store));
        if (result < 0) {
            store_warn_once(store);
            out->lost_folders++;
        }
    }
    free(folder);
}

enum reading { READ_HEADER, READ_ALL };

static int read_blob(struct profile *out, struct store *store, const char *id, enum reading reading,
                     const struct profile *parent)
{
    git_oid oid;
    git_odb_object *blob = NULL;
    *out = (struct profile){0};
    if (!store->objects || strlen(id) != STORE_ID_LENGTH || git_oid_fromstr(&oid, id) < 0 ||
        git_odb_read(&blob, store->objects, &oid) < 0)
        return error_set("the profile %.12s in %s is lost or damaged; " STORE_CURE, id,
                         store->path);
    const void *bytes = git_odb_object_data(blob);
    const size_t length = git_odb_object_size(blob);
    const int result = reading == READ_HEADER ? profile_decode_header(out, bytes, length)
                                              : profile_decode(out, bytes, length, parent);
    git_odb_object_free(blob);
    replace_string(&out->header.id, id);
    if (result == 0)
        return 0;
    return error_set("the profile %.12s in %s is damaged: %s; " STORE_CURE, id, store->path,
                     error_message());
}

int store_read_header(struct profile *out, struct store *store, const char *id)
{
    return read_blob(out, store, id, READ_HEADER, NULL);
}

int store_read(struct profile *out, struct store *store, const char *id)
{
    struct profile header;
    struct profile parent = {0};
    *out = (struct profile){0};
    int result = store_read_header(&header, store, id);
    if (!result && header.header.parent)
        result = read_blob(&parent, store, header.header.parent, READ_ALL, NULL);
    if (!result)
        result = read_blob(out, store, id, READ_ALL, &parent);
    profile_free(&parent);
    profile_free(&header);
    return result;
}

uint64_t store_shard_stamp(const struct store *store, const char *commit)
{
    const char name[] = {commit[0], commit[1], '\0'};
    uint64_t stamp = 0;
    for (enum store_side side = 0; side < STORE_SIDES; side++) {
        const git_tree *root = store->tips[side].tree;
        const git_tree_entry *shard = root ? git_tree_entry_byname(root, name) : NULL;
        if (shard)
            stamp = hash_bytes(stamp ^ HASH_START, git_tree_entry_id(shard)->id, GIT_OID_RAWSZ) | 1;
    }
    return stamp;
}

int64_t store_earliest_commit_time(const struct store *store)
{
    const int64_t shared = store->tips[STORE_SHARED].earliest;
    const int64_t local = store->tips[STORE_LOCAL].earliest;
    return shared < local ? shared : local;
}
