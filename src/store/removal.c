#include "store/removal.h"

#include <stdio.h>
#include <stdlib.h>

#include "store/objects.h"
#include "store/walk.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/text.h"

#define PROFILE_FIELD "profile"

struct search {
    struct removal_list *found;
    struct store *store;
    const struct removal_choice *choice;
    enum store_side side;
};

static bool is_chosen(const struct removal_choice *choice, const struct profile_header *header)
{
    return job_is_selected(choice->job_globs, header->job) &&
           strlist_selects(choice->machine_globs, header->machine ? header->machine : "");
}

static bool has_globs(const struct strlist *globs)
{
    return globs && globs->count;
}

static void consider(struct search *search, const char *commit, const char *path, const git_oid *id)
{
    const struct removal_choice *choice = search->choice;
    struct removal item = {.is_shared = search->side == STORE_SHARED};
    struct profile head;
    const struct profile_header *header = &head.header;
    git_oid_tostr(item.id, sizeof(item.id), id);
    const bool is_sound = store_read_header(&head, search->store, item.id) == 0;
    if (is_sound ? is_chosen(choice, header)
                 : !has_globs(choice->job_globs) && !has_globs(choice->machine_globs)) {
        snprintf(item.commit, sizeof(item.commit), "%s", commit);
        item.path = xstrdup(path);
        if (is_sound) {
            item.tree = xstrdup(header->tree);
            item.job = xstrdup(header->job);
            item.collector = xstrdup(header->collector);
            item.machine = xstrdup(header->machine);
            item.is_derived = header->parent != NULL;
            item.is_failure = head.outcome.kind != OUTCOME_OK;
        }
        struct removal_list *found = search->found;
        *ARRAY_PUSH(found->items, found->count, found->capacity) = item;
    } else if (!is_sound) {
        store_warn_once(search->store);
    }
    profile_free(&head);
}

static int visit(const struct store_file *file, void *data)
{
    struct search *search = data;
    if (file->kind == STORE_FILE_LOST_FOLDER)
        return store_fail_damaged(search->store, "a folder of profiles");
    if (file->kind == STORE_FILE_PROFILE)
        consider(search, file->commit, file->path, file->id);
    return 0;
}

static int search_commit(struct search *search, const git_tree *root, const char *commit)
{
    git_tree *tree = NULL;
    char *folder = store_folder_of(search->store, commit);
    const int result = store_find_folder(&tree, search->store, root, folder);
    for (size_t i = 0; tree && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *file = git_tree_entry_byindex(tree, i);
        char *path = xformat("%s/%s", folder, git_tree_entry_name(file));
        if (store_is_profile_name(git_tree_entry_name(file)))
            consider(search, commit, path, git_tree_entry_id(file));
        free(path);
    }
    git_tree_free(tree);
    free(folder);
    return result;
}

int removal_find(struct removal_list *out, struct store *store, const struct removal_choice *choice)
{
    struct search search = {.found = out, .store = store, .choice = choice};
    int result = 0;
    *out = (struct removal_list){0};
    for (; search.side < STORE_SIDES && !result; search.side++) {
        const git_tree *root = store->tips[search.side].tree;
        if (!choice->commits)
            result = store_walk(store, root, NULL, visit, &search);
        for (size_t i = 0; root && choice->commits && i < choice->commits->count && !result; i++)
            result = search_commit(&search, root, choice->commits->items[i]);
    }
    return result;
}

static int put_record(struct store *store, const struct removal *item, int64_t time_us)
{
    struct record record = {.kind = xstrdup(REMOVAL_KIND),
                            .tree = xstrdup(item->tree ? item->tree : ""),
                            .time_us = time_us};
    strlist_take(&record.fields, xformat(PROFILE_FIELD "=%s", item->id));
    const int result = record_put(store, item->commit, &record);
    record_free(&record);
    return result;
}

int removal_put(struct store *store, const struct removal_list *list)
{
    const int64_t time_us = clock_epoch_ns() / 1000;
    int result = 0;
    batch_expect(store, list->count);
    for (size_t i = 0; i < list->count && !result; i++) {
        const struct removal *item = &list->items[i];
        store_plan_removal(&store->tips[item->is_shared ? STORE_SHARED : STORE_LOCAL],
                           xstrdup(item->path));
        result = item->is_shared ? put_record(store, item, time_us) : 0;
    }
    return result;
}

void removal_list_free(struct removal_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct removal *item = &list->items[i];
        char *const strings[] = {item->path, item->tree, item->job, item->collector, item->machine};
        for (size_t j = 0; j < COUNT_OF(strings); j++)
            free(strings[j]);
    }
    free(list->items);
    *list = (struct removal_list){0};
}

void removal_note(struct names *removed, const struct record *record)
{
    const char *id = strlist_lookup(&record->fields, PROFILE_FIELD);
    if (id && text_equal(record->kind, REMOVAL_KIND))
        names_intern(removed, id);
}

void removal_read_ids(struct names *removed, struct store *store, const char *commit)
{
    struct record_list records;
    record_list_read(&records, store, commit);
    for (size_t i = 0; i < records.count; i++)
        removal_note(removed, &records.items[i]);
    record_list_free(&records);
}
