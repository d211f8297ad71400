#include "store/drop.h"

#include <stdlib.h>

#include "store/gc.h"
#include "store/walk.h"
#include "util/error.h"
#include "util/text.h"

struct choice {
    struct drop_list *list;
    struct store *store;
    enum store_side side;
    int64_t time_ns;
    const struct names *reachable; /* NULL when old WORK is wanted */
};

/* A derived profile cannot be read without its parent, so the parent's age counts. */
static bool is_old(const struct choice *choice, const struct profile_header *header)
{
    struct profile parent = {0};
    if (header->parent && store_read_header(&parent, choice->store, header->parent) == 0)
        header = &parent.header;
    const bool is_before = header->time_ns < choice->time_ns;
    profile_free(&parent);
    return is_before;
}

static int consider(const struct store_file *file, void *data)
{
    const struct choice *choice = data;
    if (file->kind == STORE_FILE_LOST_FOLDER) {
        error_record("the folder %s is lost or damaged", file->path);
        return gc_refuse_damage(choice->store);
    }
    const bool is_work = text_equal(file->commit, PROFILE_WORK);
    if (file->kind != STORE_FILE_PROFILE ||
        (choice->reachable ? is_work || names_has(choice->reachable, file->commit) : !is_work))
        return 0;
    struct profile profile;
    int result = store_read_header(&profile, choice->store, git_oid_tostr_s(file->id));
    if (result < 0) {
        error_record("the profile %.12s is lost or damaged", git_oid_tostr_s(file->id));
        result = gc_refuse_damage(choice->store);
    } else if (is_work ? is_old(choice, &profile.header)
                       : !names_has(choice->reachable, profile.header.tree)) {
        struct drop_list *list = choice->list;
        *ARRAY_PUSH(list->items, list->count, list->capacity) =
            (struct dropped_profile){xstrdup(file->path), xstrdup(file->commit),
                                     xstrdup(profile.header.job), choice->side == STORE_LOCAL};
    }
    profile_free(&profile);
    return result;
}

int drop_choose_old_work(struct drop_list *out, struct store *store, int64_t time_ns)
{
    struct choice choice = {.list = out, .store = store, .side = STORE_LOCAL, .time_ns = time_ns};
    return store_walk(store, store->tips[STORE_LOCAL].tree, NULL, consider, &choice);
}

int drop_choose_unreachable(struct drop_list *out, struct store *store, const struct names *ids)
{
    struct choice choice = {.list = out, .store = store, .reachable = ids};
    int result = 0;
    for (; choice.side < STORE_SIDES && !result; choice.side++)
        result = store_walk(store, store->tips[choice.side].tree, NULL, consider, &choice);
    return result;
}

int drop_apply(struct store *store, const struct drop_list *list)
{
    if (!list->count)
        return 0;
    const int result = store_begin(store);
    if (result < 0)
        return result;
    for (size_t i = 0; i < list->count; i++) {
        const struct dropped_profile *item = &list->items[i];
        struct store_tip *tip = &store->tips[item->is_local ? STORE_LOCAL : STORE_SHARED];
        git_tree_entry *entry = NULL;
        /* Another command may have taken it since. */
        if (tip->tree && git_tree_entry_bypath(&entry, tip->tree, item->path) == 0)
            store_plan_removal(tip, xstrdup(item->path));
        git_tree_entry_free(entry);
    }
    return store_commit(store);
}

void drop_list_free(struct drop_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        free(list->items[i].commit);
        free(list->items[i].job);
    }
    free(list->items);
    *list = (struct drop_list){0};
}
