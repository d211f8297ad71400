#include "store/reach.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/interrupt.h"

/* Commits and trees that are yet to be read. */
struct pending {
    struct unread {
        git_oid id;
        git_object_t type;
    } * items;
    size_t count, capacity;
};

bool reach_has(const struct reach *reach, const char *id)
{
    while (reach && !names_has(&reach->ids, id))
        reach = reach->base;
    return reach != NULL;
}

/* Returns whether it is new. */
static bool add_object(struct reach *reach, const git_oid *id)
{
    const char *hex = git_oid_tostr_s(id);
    const size_t count = reach->ids.list.count;
    return !reach_has(reach->base, hex) && names_intern(&reach->ids, hex) == count;
}

static void meet(struct pending *pending, struct reach *reach, const git_oid *id, git_object_t type)
{
    if (add_object(reach, id) && type != GIT_OBJECT_BLOB)
        *ARRAY_PUSH(pending->items, pending->count, pending->capacity) = (struct unread){*id, type};
}

static void meet_links(struct pending *pending, struct reach *reach, const git_object *object)
{
    if (git_object_type(object) == GIT_OBJECT_COMMIT) {
        const git_commit *commit = (const git_commit *)object;
        for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
            meet(pending, reach, git_commit_parent_id(commit, i), GIT_OBJECT_COMMIT);
        meet(pending, reach, git_commit_tree_id(commit), GIT_OBJECT_TREE);
        return;
    }
    for (size_t i = 0; i < git_tree_entrycount((const git_tree *)object); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex((const git_tree *)object, i);
        if (git_tree_entry_type(entry) != GIT_OBJECT_COMMIT)
            meet(pending, reach, git_tree_entry_id(entry), git_tree_entry_type(entry));
    }
}

int reach_add(struct reach *reach, const git_oid *start, git_object_t type)
{
    struct pending pending = {0};
    int result = 0;
    meet(&pending, reach, start, type);
    while (pending.count && !result) {
        const struct unread next = pending.items[--pending.count];
        git_object *object = NULL;
        result = interrupt_check();
        if (git_object_lookup(&object, reach->store->repository, &next.id, next.type) == 0)
            meet_links(&pending, reach, object);
        else if (!reach->is_lenient)
            result = error_set("the object %.12s is lost or damaged", git_oid_tostr_s(&next.id));
        git_object_free(object);
    }
    free(pending.items);
    return result;
}

int reach_add_commit(struct reach *reach, const git_commit *commit)
{
    add_object(reach, git_commit_id(commit));
    return reach_add(reach, git_commit_tree_id(commit), GIT_OBJECT_TREE);
}
