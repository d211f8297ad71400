#include "store/catalog.h"

#include <stdlib.h>

#include "store/record.h"
#include "store/removal.h"
#include "util/error.h"
#include "util/text.h"

static int compare_ages(const void *left, const void *right)
{
    const struct profile_header *a = &((const struct catalog_item *)left)->profile.header;
    const struct profile_header *b = &((const struct catalog_item *)right)->profile.header;
    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns ? 1 : -1) : strcmp(a->id, b->id);
}

static void choose_those_that_count(struct catalog *catalog, bool prefers_success)
{
    struct names keys = {0};
    struct catalog_item **chosen = xcalloc(catalog->count, sizeof(struct catalog_item *));
    for (size_t i = 0; i < catalog->count; i++) {
        struct catalog_item *item = &catalog->items[i];
        if (item->profile.header.parent)
            continue;
        char *key = xformat("%llx", (unsigned long long)item->key);
        struct catalog_item **best = &chosen[names_intern(&keys, key)];
        free(key);
        if (!*best || !prefers_success || item->profile.outcome.kind == OUTCOME_OK ||
            (*best)->profile.outcome.kind != OUTCOME_OK)
            *best = item;
    }
    for (size_t i = 0; i < keys.list.count; i++)
        if (chosen[i])
            chosen[i]->counts = true;
    free(chosen);
    names_free(&keys);
}

void catalog_read(struct catalog *out, struct store *store, const char *commit)
{
    struct store_entries entries = {0};
    *out = (struct catalog){0};
    store_list(&entries, store, commit);
    for (size_t i = 0; i < entries.count; i++) {
        struct catalog_item *item = ARRAY_PUSH(out->items, out->count, out->capacity);
        item->key = entries.items[i].key;
        if (store_read_header(&item->profile, store, entries.items[i].id) < 0) {
            store_warn_once(store);
            profile_free(&item->profile);
            out->count--;
            out->damaged++;
        }
    }
    out->damaged += entries.lost_folders;
    free(entries.items);
    if (out->count)
        qsort(out->items, out->count, sizeof(*out->items), compare_ages);
    choose_those_that_count(out, !text_equal(commit, PROFILE_WORK));
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        profile_free(&catalog->items[i].profile);
    free(catalog->items);
    *catalog = (struct catalog){0};
}

const struct profile *catalog_find(const struct catalog *catalog, uint64_t key)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].counts && catalog->items[i].key == key)
            return &catalog->items[i].profile;
    return NULL;
}

static int put_moved(struct profile *moved, struct store *store, const char *id,
                     const struct profile_header *to, const struct profile *parent)
{
    if (store_read(moved, store, id) < 0)
        return ERROR_FAILED;
    replace_string(&moved->header.commit, to->commit);
    moved->header.commit_time = to->commit_time;
    return store_put(store, moved, parent);
}

static int inherit_family(struct store *store, const struct catalog *from, const char *id,
                          const struct profile_header *to)
{
    struct profile collected;
    int result = put_moved(&collected, store, id, to, NULL);
    for (size_t i = 0; i < from->count && !result; i++) {
        const struct profile_header *header = &from->items[i].profile.header;
        if (!text_equal(header->parent, id))
            continue;
        struct profile derived;
        result = put_moved(&derived, store, header->id, to, &collected);
        profile_free(&derived);
    }
    profile_free(&collected);
    return result;
}

/* A copy has the same id, so what names a record still does, and copying twice does no harm. */
static int inherit_records(struct store *store, const char *from, const struct profile_header *to)
{
    struct record_list records;
    int result = 0;
    record_list_read(&records, store, from);
    for (size_t i = 0; i < records.count && !result; i++)
        if (text_equal(records.items[i].tree, to->tree) &&
            !text_equal(records.items[i].kind, REMOVAL_KIND))
            result = record_put(store, to->commit, &records.items[i]);
    record_list_free(&records);
    return result;
}

int catalog_inherit(struct store *store, const char *from, const struct profile_header *to)
{
    struct catalog old = {0};
    struct catalog present = {0};
    struct names removed = {0};
    int result = store_begin(store);
    if (result < 0)
        return result;
    catalog_read(&old, store, from);
    catalog_read(&present, store, to->commit);
    removal_read_ids(&removed, store, to->commit);
    /* A commit with removals inherits nothing, or a removed profile could come back as a copy. */
    for (size_t i = 0; i < old.count && !removed.list.count && !result; i++) {
        const struct catalog_item *item = &old.items[i];
        if (item->counts && text_equal(item->profile.header.tree, to->tree) &&
            !catalog_find(&present, item->key))
            result = inherit_family(store, &old, item->profile.header.id, to);
    }
    names_free(&removed);
    catalog_free(&old);
    catalog_free(&present);
    if (result == 0)
        result = inherit_records(store, from, to);
    return store_end(store, result);
}
