#include "store/merge.h"

#include <stdlib.h>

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
    struct share_counts *counts;

    /* The walk is in the order of paths, so a commit's files come together. */
    char commit[STORE_ID_LENGTH + 1];
    struct arrival *arrivals;
    size_t arrival_count, arrival_capacity;
    struct names present; /* ids of the commit's profiles on the receiving side */
    struct names removed; /* ids that either side has removed */
};

static void leave_out(struct merge *merge, const char *path, const char *cause)
{
    if (merge->counts->left_out++ < WARNINGS_MAX && merge->source)
        warn_user("left out %.120s of %s: %s", path, merge->source, cause);
}

static bool has_name(const struct names *names, const char *name)
{
    size_t number = 0;
    return name && names_find(&number, names, name);
}

static int check_blob(const struct merge *merge, const struct arrival *file, size_t bytes_max)
{
    git_object_t type = GIT_OBJECT_INVALID;
    size_t size = 0;
    if (!text_equal(strchr(file->name, '-') + 1, git_oid_tostr_s(&file->id)))
        return error_set("its name does not end in its id");
    if (git_odb_read_header(&size, &type, merge->store->objects, &file->id) < 0 ||
        type != GIT_OBJECT_BLOB)
        return error_set("it is lost or damaged");
    return size > bytes_max ? error_set("it is over the limit of %zu MiB", bytes_max >> 20) : 0;
}

static void take_record(struct merge *merge, const struct arrival *file)
{
    struct record record = {0};
    if (check_blob(merge, file, RECORD_BYTES_MAX) < 0 ||
        record_read(&record, merge->store, file->name, &file->id) < 0) {
        leave_out(merge, file->path, error_message());
        return;
    }
    removal_note(&merge->removed, &record);
    record_free(&record);
    store_plan_file(merge->into, xstrdup(file->path), &file->id);
    merge->counts->records++;
}

static int check_profile(const struct merge *merge, const struct arrival *file,
                         const struct profile *head)
{
    const struct profile_header *header = &head->header;
    if (!text_equal(header->commit, merge->commit))
        return error_set("it is a profile of another commit");
    if (profile_key(header) != strtoull(file->name, NULL, 16))
        return error_set("its name does not begin with its key");
    if (head->outcome.kind != OUTCOME_OK)
        return error_set("it is a failure, and those are not shared");
    if (header->parent && !has_name(&merge->present, header->parent))
        return error_set("the profile that it was derived from is missing");
    struct profile whole;
    const int result = store_read(&whole, merge->store, header->id);
    profile_free(&whole);
    return result;
}

/* Returns false for a derived profile while `is_last_pass` is not set, as its parent may follow. */
static bool take_profile(struct merge *merge, const struct arrival *file, bool is_last_pass)
{
    char id[STORE_ID_LENGTH + 1];
    struct profile head = {0};
    if (has_name(&merge->removed, git_oid_tostr(id, sizeof(id), &file->id)))
        return true;
    int result = check_blob(merge, file, PROFILE_BYTES_MAX);
    result = result ? result : store_read_header(&head, merge->store, id);
    const bool must_wait = !result && head.header.parent && !is_last_pass;
    if (!must_wait && !has_name(&merge->removed, head.header.parent)) {
        if (result < 0 || check_profile(merge, file, &head) < 0) {
            leave_out(merge, file->path, error_message());
        } else {
            names_intern(&merge->present, id);
            store_plan_file(merge->into, xstrdup(file->path), &file->id);
            if (head.header.commit_time < merge->into->earliest_update)
                merge->into->earliest_update = head.header.commit_time;
            merge->counts->profiles++;
        }
    }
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
        has_name(&merge->removed, id) || (store_read_header(&head, merge->store, id) == 0 &&
                                          has_name(&merge->removed, head.header.parent));
    profile_free(&head);
    return is_gone;
}

/* Goes through what the receiving side has of the commit. */
static void sift_own(struct merge *merge, const git_tree *own, const char *folder)
{
    for (size_t i = 0; i < git_tree_entrycount(own); i++) {
        const git_tree_entry *file = git_tree_entry_byindex(own, i);
        const char *name = git_tree_entry_name(file);
        struct record record;
        if (text_after(name, REMOVAL_KIND "-") &&
            record_read(&record, merge->store, name, git_tree_entry_id(file)) == 0) {
            removal_note(&merge->removed, &record);
            record_free(&record);
        }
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
    git_oid empty;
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
    if (!result) {
        for (size_t i = 0; i < merge->arrival_count; i++)
            if (!store_is_profile_name(merge->arrivals[i].name))
                take_record(merge, &merge->arrivals[i]);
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
    const int result = text_equal(file->commit, merge->commit) ? 0 : merge_commit(merge);
    memcpy(merge->commit, file->commit, sizeof(merge->commit));
    char *path = xstrdup(file->path);
    *ARRAY_PUSH(merge->arrivals, merge->arrival_count, merge->arrival_capacity) =
        (struct arrival){path, path + (file->name - file->path), *file->id};
    return result;
}

int merge_plan(struct share_counts *out, struct store *store, struct store_tip *into,
               const git_tree *from, const char *source)
{
    struct merge merge = {.store = store, .into = into, .source = source, .counts = out};
    *out = (struct share_counts){0};
    int result = store_walk(store, from, into->tree, visit, &merge);
    result = result ? result : merge_commit(&merge);
    if (source && out->left_out > WARNINGS_MAX)
        warn_user("left out %zu more of %s", out->left_out - WARNINGS_MAX, source);
    forget_commit(&merge);
    free(merge.arrivals);
    return result;
}
