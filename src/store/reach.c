#include "store/reach.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/interrupt.h"

struct id_stack {
    git_oid *items;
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

static void push(struct id_stack *stack, const git_oid *id)
{
    *ARRAY_PUSH(stack->items, stack->count, stack->capacity) = *id;
}

static int fail_at(const struct reach *reach, const git_oid *id)
{
    return reach->is_lenient
               ? 0
               : error_set("the object %.12s is lost or damaged", git_oid_tostr_s(id));
}

int reach_add_tree(struct reach *reach, const git_oid *tree)
{
    struct id_stack pending = {0};
    int result = 0;
    if (add_object(reach, tree))
        push(&pending, tree);
    while (pending.count && !result) {
        const git_oid id = pending.items[--pending.count];
        git_tree *folder = NULL;
        result = git_tree_lookup(&folder, reach->store->repository, &id) < 0 ? fail_at(reach, &id)
                                                                             : interrupt_check();
        for (size_t i = 0; folder && i < git_tree_entrycount(folder); i++) {
            const git_tree_entry *entry = git_tree_entry_byindex(folder, i);
            const git_object_t type = git_tree_entry_type(entry);
            if (type != GIT_OBJECT_COMMIT && add_object(reach, git_tree_entry_id(entry)) &&
                type == GIT_OBJECT_TREE)
                push(&pending, git_tree_entry_id(entry));
        }
        git_tree_free(folder);
    }
    free(pending.items);
    return result;
}

int reach_add_commit(struct reach *reach, const git_commit *commit)
{
    add_object(reach, git_commit_id(commit));
    return reach_add_tree(reach, git_commit_tree_id(commit));
}

int reach_add_history(struct reach *reach, const git_oid *commit)
{
    struct id_stack pending = {0};
    int result = 0;
    if (add_object(reach, commit))
        push(&pending, commit);
    while (pending.count && !result) {
        const git_oid id = pending.items[--pending.count];
        git_commit *found = NULL;
        result = git_commit_lookup(&found, reach->store->repository, &id) < 0
                     ? fail_at(reach, &id)
                     : reach_add_tree(reach, git_commit_tree_id(found));
        for (unsigned i = 0; found && i < git_commit_parentcount(found); i++)
            if (add_object(reach, git_commit_parent_id(found, i)))
                push(&pending, git_commit_parent_id(found, i));
        git_commit_free(found);
    }
    free(pending.items);
    return result;
}

void reach_add_all(struct reach *reach, const struct reach *more)
{
    for (size_t i = 0; i < more->ids.list.count; i++)
        names_intern(&reach->ids, more->ids.list.items[i]);
}

void reach_free(struct reach *reach)
{
    names_free(&reach->ids);
}
