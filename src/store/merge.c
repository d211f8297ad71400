#include "store/merge.h"

#include <stdlib.h>

#include "profile/encoding.h"
#include "profile/one_off.h"
#include "store/record.h"
#include "store/removal.h"
#include "store/walk.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

enum { WARNINGS_MAX = 10, RECORD_BYTES_MAX = 1 << 20, PROFILE_BYTES_MAX = 1 << 30 };

/* A profile or record that the receiving side lacks. */
struct arrival {
    char *path;
    const char *name; /* points into `path` */
    git_oid id;
};

struct merge {
    struct store *store;
    struct store_tip *into;
    const char *source;
    const struct merge_filter *filter; /* or NULL */
    struct share_counts *counts;
    git_tree *index; /* of records on the receiving side; too large for libgit2's cache */

    /* The walk is in the order of paths, so a commit's files come together. */
    char commit[STORE_ID_LENGTH + 1];
    struct arrival *arrivals;
    size_t arrival_count, arrival_capacity;
    struct names present;  /* ids of the commit's profiles on the receiving side */
    struct names removed;  /* ids that either side has removed */
    struct names one_offs; /* ids of those kept back */
    bool is_published;
};

static void leave_out(struct merge *merge, const char *path, const char *cause)
{
    if (merge->counts->left_out++ < WARNINGS_MAX && merge->source)
        warn_user("left out %.120s of %s: %s", path, merge->source, cause);
}

/* Whether the receiving side has a file where the path needs a folder, or the reverse. */
static bool is_blocked(const struct merge *merge, const char *path)
{
    bool is_in_the_way = false;
    for (size_t length = 0; merge->into->tree && path[length] && !is_in_the_way;) {
        length += strcspn(path + length + 1, "/") + 1;
        char *part = xstrndup(path, length);
        git_tree_entry *entry = NULL;
        const int found = git_tree_entry_bypath(&entry, merge->into->tree, part);
        free(part);
        if (found < 0)
            return false;
        is_in_the_way =
            git_tree_entry_type(entry) != (path[length] ? GIT_OBJECT_TREE : GIT_OBJECT_BLOB);
        git_tree_entry_free(entry);
    }
    return is_in_the_way;
}

static int check_blob(const struct merge *merge, const char *name, const git_oid *id,
                      size_t bytes_max)
{
    git_object_t type = GIT_OBJECT_INVALID;
    size_t size = 0;
    if (!text_equal(strchr(name, '-') + 1, git_oid_tostr_s(id)))
        return error_set("its name does not end in its id");
    if (git_odb_read_header(&size, &type, merge->store->objects, id) < 0 || type != GIT_OBJECT_BLOB)
        return error_set("it is lost or damaged");
    return size > bytes_max
               ? error_set("it is over the limit of %zu MiB; whoever pushed it must store less",
                           bytes_max >> 20)
               : 0;
}

/* Checks a record of either side, and notes what it removes. */
static int heed_record(struct merge *merge, const char *name, const git_oid *id)
{
    struct record record;
    if (check_blob(merge, name, id, RECORD_BYTES_MAX) < 0)
        return ERROR_FAILED;
    if (record_read(&record, merge->store, name, id) < 0)
        return error_set("it cannot be read as a record");
    removal_note(&merge->removed, &record);
    record_free(&record);
    return 0;
}

/* Whether the record removes or undoes a file of `own`, which may be NULL. */
static bool takes_back(const struct merge *merge, const struct arrival *file, const git_tree *own)
{
    struct record record;
    bool is_found = false;
    if (!own || record_read(&record, merge->store, file->name, &file->id) < 0)
        return false;
    for (size_t i = 0; i < record.fields.count; i++) {
        const char *field = record.fields.items[i];
        git_oid id;
        is_found |= (text_after(field, "profile=") || text_after(field, "record=")) &&
                    git_oid_fromstrp(&id, strchr(field, '=') + 1) == 0 &&
                    git_tree_entry_byid(own, &id);
    }
    record_free(&record);
    return is_found;
}

static void take_record(struct merge *merge, const struct arrival *file, const git_tree *own)
{
    /* What was once sent must stay removable, even after its commit has left the remote. */
    if (!merge->is_published && !takes_back(merge, file, own)) {
        merge->counts->unpublished_records++;
        return;
    }
    if (heed_record(merge, file->name, &file->id) < 0) {
        leave_out(merge, file->path, error_message());
        return;
    }
    store_plan_file(merge->into, xstrdup(file->path), &file->id);
    merge->counts->records++;
}

static int check_samples(const struct merge *merge, git_odb_object *blob, const char *parent_id)
{
    struct profile parent = {0};
    struct profile whole = {0};
    int result = 0;
    if (parent_id && (!names_has(&merge->present, parent_id) ||
                      store_read(&parent, merge->store, parent_id) < 0 || parent.header.parent))
        result = error_set("the profile that it was derived from is missing or unusable");
    else
        result =
            profile_decode(&whole, git_odb_object_data(blob), git_odb_object_size(blob), &parent);
    profile_free(&whole);
    profile_free(&parent);
    return result;
}

static int check_header(const struct merge *merge, const char *name, const struct profile *head)
{
    if (!text_equal(head->header.commit, merge->commit))
        return error_set("it is a profile of another commit");
    if (profile_key(&head->header) != strtoull(name, NULL, 16))
        return error_set("its name does not begin with its key");
    return head->outcome.kind == OUTCOME_OK
               ? 0
               : error_set("it is a failure, and those are not shared");
}

static int read_header(struct profile *head, git_odb_object **blob, const struct merge *merge,
                       const struct arrival *file)
{
    if (check_blob(merge, file->name, &file->id, PROFILE_BYTES_MAX) < 0)
        return ERROR_FAILED;
    if (git_odb_read(blob, merge->store->objects, &file->id) < 0)
        return error_set("it is lost or damaged");
    const int result =
        profile_decode_header(head, git_odb_object_data(*blob), git_odb_object_size(*blob));
    if (result < 0)
        return result;
    return check_header(merge, file->name, head);
}

/* Counts the profile if it is private. A derived profile is private if its parent is. */
static bool keep_back(struct merge *merge, const struct profile_header *header, const char *id)
{
    if (!merge->filter)
        return false;
    if (header->parent ? names_has(&merge->one_offs, header->parent)
                       : one_off_is_private(header, merge->filter->configured)) {
        names_intern(&merge->one_offs, id);
        merge->counts->one_offs++;
        return true;
    }
    merge->counts->unpublished_profiles += !merge->is_published;
    return !merge->is_published;
}

/* Before the last pass it returns false for a derived profile, whose parent may yet come. */
static bool take_profile(struct merge *merge, const struct arrival *file, bool is_last_pass)
{
    char id[STORE_ID_LENGTH + 1];
    struct profile head = {0};
    git_odb_object *blob = NULL;
    if (names_has(&merge->removed, git_oid_tostr(id, sizeof(id), &file->id)))
        return true;
    const int result = read_header(&head, &blob, merge, file);
    const bool must_wait = !result && head.header.parent && !is_last_pass;
    if (!must_wait && !names_has(&merge->removed, head.header.parent) &&
        (result < 0 || !keep_back(merge, &head.header, id))) {
        if (result < 0 || check_samples(merge, blob, head.header.parent) < 0) {
            leave_out(merge, file->path, error_message());
        } else {
            names_intern(&merge->present, id);
            store_plan_file(merge->into, xstrdup(file->path), &file->id);
            if (head.header.commit_time < merge->into->earliest_update)
                merge->into->earliest_update = head.header.commit_time;
            merge->counts->profiles++;
        }
    }
    git_odb_object_free(blob);
    profile_free(&head);
    return !must_wait;
}

static void take_profiles(struct merge *merge)
{
    bool *is_done = xcalloc(merge->arrival_count, sizeof(bool));
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < merge->arrival_count; i++)
            if (!is_done[i] && store_is_profile_name(merge->arrivals[i].name))
                is_done[i] = take_profile(merge, &merge->arrivals[i], pass == 1);
    free(is_done);
}

static bool is_removed(const struct merge *merge, const char *id)
{
    struct profile head = {0};
    const bool is_gone =
        names_has(&merge->removed, id) || (store_read_header(&head, merge->store, id) == 0 &&
                                           names_has(&merge->removed, head.header.parent));
    profile_free(&head);
    return is_gone;
}

/* Goes through what the receiving side has of the commit. */
static void sift_own(struct merge *merge, const git_tree *own, const char *folder)
{
    for (size_t i = 0; i < git_tree_entrycount(own); i++) {
        const git_tree_entry *file = git_tree_entry_byindex(own, i);
        const char *name = git_tree_entry_name(file);
        if (text_after(name, REMOVAL_KIND "-"))
            heed_record(merge, name, git_tree_entry_id(file));
    }
    for (size_t i = 0; i < git_tree_entrycount(own); i++) {
        const git_tree_entry *file = git_tree_entry_byindex(own, i);
        const char *name = git_tree_entry_name(file);
        char id[STORE_ID_LENGTH + 1];
        git_oid_tostr(id, sizeof(id), git_tree_entry_id(file));
        if (!store_is_profile_name(name) || !text_ends_with(name, id))
            continue;
        if (merge->removed.list.count && is_removed(merge, id)) {
            store_plan_removal(merge->into, xformat("%s/%s", folder, name));
            merge->counts->removed++;
        } else {
            names_intern(&merge->present, id);
        }
    }
}

/* The index follows from the records, so the other side's is not needed. */
static int plan_index(struct merge *merge)
{
    const git_tree *root = merge->into->tree;
    const git_tree_entry *folder = root ? git_tree_entry_byname(root, STORE_RECORD_INDEX) : NULL;
    git_oid empty;
    if (folder && git_tree_entry_type(folder) != GIT_OBJECT_TREE)
        return 0;
    if (folder && !merge->index &&
        store_find_folder(&merge->index, merge->store, root, STORE_RECORD_INDEX) < 0)
        return ERROR_FAILED;
    if (merge->index && git_tree_entry_byname(merge->index, merge->commit))
        return 0;
    if (git_odb_write(&empty, merge->store->objects, "", 0, GIT_OBJECT_BLOB) < 0)
        return store_fail(merge->store, "write to");
    store_plan_file(merge->into, xformat(STORE_RECORD_INDEX "/%s", merge->commit), &empty);
    return 0;
}

static void forget_commit(struct merge *merge)
{
    for (size_t i = 0; i < merge->arrival_count; i++)
        free(merge->arrivals[i].path);
    merge->arrival_count = 0;
    names_free(&merge->present);
    names_free(&merge->removed);
    names_free(&merge->one_offs);
}

static int merge_commit(struct merge *merge)
{
    if (!merge->arrival_count)
        return 0;
    const git_tree *root = merge->into->tree;
    const size_t records = merge->counts->records;
    git_tree *own = NULL;
    char *folder = store_folder_of(merge->store, merge->commit);
    int result = root ? store_find_folder(&own, merge->store, root, folder) : 0;
    merge->is_published = true;
    if (!result && merge->filter)
        result = published_has(&merge->is_published, merge->filter->published, merge->commit);
    if (!result) {
        for (size_t i = 0; i < merge->arrival_count; i++)
            if (!store_is_profile_name(merge->arrivals[i].name))
                take_record(merge, &merge->arrivals[i], own);
        if (own)
            sift_own(merge, own, folder);
        take_profiles(merge);
        result = merge->counts->records > records ? plan_index(merge) : interrupt_check();
    }
    forget_commit(merge);
    git_tree_free(own);
    free(folder);
    return result;
}

static int visit(const struct store_file *file, void *data)
{
    struct merge *merge = data;
    if (file->kind == STORE_FILE_FORMAT || file->kind == STORE_FILE_INDEX)
        return 0;
    if (file->kind == STORE_FILE_LOST_FOLDER) {
        leave_out(merge, file->path, "the folder is lost or damaged");
        return 0;
    }
    if (file->kind == STORE_FILE_FOREIGN || text_equal(file->commit, PROFILE_WORK)) {
        leave_out(merge, file->path, "this perf knows no such file in a shared store");
        return 0;
    }
    if (is_blocked(merge, file->path)) {
        leave_out(merge, file->path, "something foreign has its place on the other side");
        return 0;
    }
    const int result = text_equal(file->commit, merge->commit) ? 0 : merge_commit(merge);
    memcpy(merge->commit, file->commit, sizeof(merge->commit));
    char *path = xstrdup(file->path);
    *ARRAY_PUSH(merge->arrivals, merge->arrival_count, merge->arrival_capacity) =
        (struct arrival){path, path + (file->name - file->path), *file->id};
    return result;
}

int merge_plan(struct share_counts *out, struct store *store, struct store_tip *into,
               const git_tree *from, const char *source, const struct merge_filter *filter)
{
    struct merge merge = {
        .store = store, .into = into, .source = source, .filter = filter, .counts = out};
    *out = (struct share_counts){0};
    int result = store_walk(store, from, into->tree, visit, &merge);
    if (result == 0)
        result = merge_commit(&merge);
    if (source && out->left_out > WARNINGS_MAX)
        warn_user("left out %zu more of %s", out->left_out - WARNINGS_MAX, source);
    forget_commit(&merge);
    git_tree_free(merge.index);
    free(merge.arrivals);
    return result;
}
