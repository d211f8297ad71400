/*
 * Finding the files of a lost folder among all objects. A profile's header gives its path. A
 * record's comes from any old tree that lists it, or else from its fields.
 */
#include "store/damage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "store/removal.h"
#include "store/walk.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

enum { SHARD_DIGITS = 4, REST_DIGITS = STORE_ID_LENGTH - SHARD_DIGITS };

/* A file name, and the name of a folder that some tree has it in. */
struct sighting {
    char *folder, *name;
    git_oid id;
};

struct search {
    struct salvage *out;
    struct store *store;
    struct names losses;  /* keys of the lost refs and folders */
    size_t *loss_numbers; /* where each of those is in the survey */
    bool has_local_loss;

    struct names seen;      /* objects; one may be both loose and packed */
    struct names paths;     /* of `out`, each after its side's number */
    struct names removed;   /* ids of profiles */
    struct names rests;     /* commits, without the digits of their shard */
    struct strlist commits; /* one for each of those */
    struct sighting *sightings;
    size_t sighting_count, sighting_capacity;
    struct profile_list profiles; /* the headers of those that belong in a loss */
    struct record_list records;
};

/* The key of a ref is its side's number; that of a folder goes on with the path and a slash. */
static void note_losses(struct search *search, const struct survey *losses)
{
    search->loss_numbers = xcalloc(losses->count, sizeof(size_t));
    for (size_t i = 0; i < losses->count; i++) {
        const struct damage *loss = &losses->items[i];
        if (loss->kind != DAMAGE_REF && loss->kind != DAMAGE_FOLDER)
            continue;
        char *key = loss->kind == DAMAGE_REF ? xformat("%d", (int)damage_side(loss))
                                             : xformat("%d%s/", (int)damage_side(loss), loss->path);
        search->loss_numbers[names_intern(&search->losses, key)] = i;
        search->has_local_loss |= loss->is_local;
        free(key);
    }
}

/* The flag in `refills` of the loss that the path lies in, or NULL. */
static bool *find_loss(const struct search *search, enum store_side side, const char *path)
{
    char *key = xformat("%d%s", (int)side, path);
    size_t number = 0;
    bool is_found = false;
    for (size_t length = strlen(key); length && !is_found; length--) {
        key[length] = '\0';
        is_found =
            (length == 1 || key[length - 1] == '/') && names_find(&number, &search->losses, key);
    }
    free(key);
    return is_found ? &search->out->refills[search->loss_numbers[number]] : NULL;
}

/* Takes `path` over. */
static void add_file(struct search *search, enum store_side side, char *path, const git_oid *id,
                     int64_t commit_time)
{
    struct salvage *out = search->out;
    char *key = xformat("%d%s", (int)side, path);
    bool *is_refilled = find_loss(search, side, path);
    if (is_refilled)
        *is_refilled = true;
    if (is_refilled && names_intern(&search->paths, key) == out->count)
        *ARRAY_PUSH(out->files, out->count, out->capacity) =
            (struct salvaged_file){side, path, *id, commit_time};
    else
        free(path);
    free(key);
}

static void note_commit(struct search *search, const char *commit)
{
    if (names_intern(&search->rests, commit + SHARD_DIGITS) == search->commits.count)
        strlist_add(&search->commits, commit);
}

static enum store_side side_of(const struct profile *profile)
{
    return text_equal(profile->header.commit, PROFILE_WORK) || profile->outcome.kind != OUTCOME_OK
               ? STORE_LOCAL
               : STORE_SHARED;
}

static void look_at_blob(struct search *search, const git_oid *id, const char *hex)
{
    struct profile head;
    struct record record;
    if (store_read_header(&head, search->store, hex) == 0 &&
        (text_is_hex(head.header.commit, STORE_ID_LENGTH) ||
         text_equal(head.header.commit, PROFILE_WORK))) {
        const bool is_work = text_equal(head.header.commit, PROFILE_WORK);
        char *folder = store_folder_of(search->store, head.header.commit);
        char *path = xformat("%s/", folder);
        if (is_work ? search->has_local_loss : find_loss(search, side_of(&head), path) != NULL)
            profile_copy(profile_list_add(&search->profiles), &head);
        if (!is_work)
            note_commit(search, head.header.commit);
        free(path);
        free(folder);
    } else if (record_read(&record, search->store, REMOVAL_KIND "-", id) == 0) {
        removal_note(&search->removed, &record);
        struct record_list *records = &search->records;
        *ARRAY_PUSH(records->items, records->count, records->capacity) = record;
    }
    profile_free(&head);
}

static void look_into_folder(struct search *search, const git_tree_entry *entry, bool is_of_work)
{
    git_tree *folder = NULL;
    if (git_tree_lookup(&folder, search->store->repository, git_tree_entry_id(entry)) < 0)
        return;
    for (size_t i = 0; i < git_tree_entrycount(folder); i++) {
        const git_tree_entry *file = git_tree_entry_byindex(folder, i);
        const char *name = git_tree_entry_name(file);
        if (is_of_work ? store_is_profile_name(name) : store_record_kind_length(name) > 0)
            *ARRAY_PUSH(search->sightings, search->sighting_count, search->sighting_capacity) =
                (struct sighting){xstrdup(git_tree_entry_name(entry)), xstrdup(name),
                                  *git_tree_entry_id(file)};
    }
    git_tree_free(folder);
}

static void look_at_tree(struct search *search, const git_tree *tree)
{
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        const bool is_of_work = text_equal(name, "main") || text_after(name, "linked-");
        if (text_is_hex(name, STORE_ID_LENGTH))
            note_commit(search, name);
        else if (is_of_work || text_is_hex(name, REST_DIGITS))
            look_into_folder(search, entry, is_of_work);
    }
}

static int note_if_local(const struct store_file *file, void *data)
{
    struct search *search = data;
    char id[STORE_ID_LENGTH + 1];
    struct profile head;
    if (store_read_header(&head, search->store, git_oid_tostr(id, sizeof(id), file->id)) == 0 &&
        side_of(&head) == STORE_LOCAL)
        names_intern(&search->removed, id);
    profile_free(&head);
    return 0;
}

static int stop_at_lost_folder(const struct store_file *file, void *data)
{
    (void)data;
    return file->kind == STORE_FILE_LOST_FOLDER;
}

/* A local profile leaves no record when it is removed, but a commit that lacks it. */
static void look_at_commit(struct search *search, const git_commit *commit)
{
    git_commit *parent = NULL;
    git_tree *before = NULL;
    git_tree *after = NULL;
    /* The files of a lost folder would be mistaken for removed ones. */
    if (git_commit_parent(&parent, commit, 0) == 0 && git_commit_tree(&before, parent) == 0 &&
        git_commit_tree(&after, commit) == 0 &&
        store_walk(search->store, after, before, stop_at_lost_folder, NULL) == 0)
        store_walk(search->store, before, after, note_if_local, search);
    git_tree_free(after);
    git_tree_free(before);
    git_commit_free(parent);
}

static int list_object(const git_oid *id, void *data)
{
    names_intern(data, git_oid_tostr_s(id));
    return 0;
}

static void look_at_object(struct search *search, const char *hex)
{
    git_oid id;
    git_object *object = NULL;
    if (git_oid_fromstr(&id, hex) < 0 ||
        git_object_lookup(&object, search->store->repository, &id, GIT_OBJECT_ANY) < 0)
        return;
    if (git_object_type(object) == GIT_OBJECT_BLOB)
        look_at_blob(search, &id, hex);
    else if (git_object_type(object) == GIT_OBJECT_TREE)
        look_at_tree(search, (const git_tree *)object);
    else if (git_object_type(object) == GIT_OBJECT_COMMIT && search->has_local_loss)
        look_at_commit(search, (const git_commit *)object);
    git_object_free(object);
}

static void add_index(struct search *search, const char *commit)
{
    git_oid empty;
    git_odb_hash(&empty, "", 0, GIT_OBJECT_BLOB);
    add_file(search, STORE_SHARED, xformat(STORE_RECORD_INDEX "/%s", commit), &empty, INT64_MAX);
}

static void add_record(struct search *search, const char *commit, const char *name,
                       const git_oid *id)
{
    char *folder = store_folder_of(search->store, commit);
    add_file(search, STORE_SHARED, xformat("%s/%s", folder, name), id, INT64_MAX);
    add_index(search, commit);
    free(folder);
}

static void place_sightings(struct names *placed, struct search *search)
{
    for (size_t i = 0; i < search->sighting_count; i++) {
        const struct sighting *sighting = &search->sightings[i];
        char id[STORE_ID_LENGTH + 1];
        size_t number = 0;
        git_oid_tostr(id, sizeof(id), &sighting->id);
        if (store_is_profile_name(sighting->name)) {
            if (!names_has(&search->removed, id) &&
                git_odb_exists(search->store->objects, &sighting->id))
                add_file(search, STORE_LOCAL,
                         xformat("work/%s/%s", sighting->folder, sighting->name), &sighting->id,
                         INT64_MAX);
            names_intern(placed, id);
        } else if (names_find(&number, &search->rests, sighting->folder)) {
            add_record(search, search->commits.items[number], sighting->name, &sighting->id);
            names_intern(placed, id);
        }
    }
}

static void place_profile(struct search *search, const struct profile *head)
{
    const struct profile_header *header = &head->header;
    git_oid id;
    if (names_has(&search->removed, header->id) || names_has(&search->removed, header->parent) ||
        git_oid_fromstr(&id, header->id) < 0)
        return;
    char *folder = store_folder_of(search->store, header->commit);
    add_file(search, side_of(head),
             xformat("%s/%016" PRIx64 "-%s", folder, profile_key(header), header->id), &id,
             text_equal(header->commit, PROFILE_WORK) ? INT64_MAX : header->commit_time);
    free(folder);
}

static void place_stray_record(struct search *search, const struct record *record,
                               const char *commit)
{
    const char *kind = strlist_lookup(&record->fields, "profile")  ? REMOVAL_KIND
                       : strlist_lookup(&record->fields, "record") ? "undo"
                                                                   : "accept";
    char *name = xformat("%s-%s", kind, record->id);
    git_oid id;
    git_oid_fromstr(&id, record->id);
    add_record(search, commit, name, &id);
    free(name);
}

/* A record that no tree lists any more goes to the commits that were profiled with its tree. */
static void place_stray_records(struct search *search, const struct names *placed)
{
    struct names trees = {0};
    struct names *commits = xcalloc(search->profiles.count, sizeof(*commits)); /* of each tree */
    for (size_t i = 0; i < search->profiles.count; i++) {
        const struct profile *head = &search->profiles.items[i];
        if (side_of(head) == STORE_SHARED && head->header.tree)
            names_intern(&commits[names_intern(&trees, head->header.tree)], head->header.commit);
    }
    for (size_t i = 0; i < search->records.count; i++) {
        const struct record *record = &search->records.items[i];
        size_t tree = 0;
        if (names_has(placed, record->id) || !names_find(&tree, &trees, record->tree))
            continue;
        for (size_t j = 0; j < commits[tree].list.count; j++)
            place_stray_record(search, record, commits[tree].list.items[j]);
    }
    for (size_t i = 0; i < trees.list.count; i++)
        names_free(&commits[i]);
    free(commits);
    names_free(&trees);
}

static int index_if_record(const struct store_file *file, void *data)
{
    if (file->kind == STORE_FILE_RECORD)
        add_index(data, file->commit);
    return 0;
}

static void place_all(struct search *search)
{
    struct names placed = {0};
    place_sightings(&placed, search);
    for (size_t i = 0; i < search->profiles.count; i++)
        if (!names_has(&placed, search->profiles.items[i].header.id))
            place_profile(search, &search->profiles.items[i]);
    place_stray_records(search, &placed);
    store_walk(search->store, search->store->tips[STORE_SHARED].tree, NULL, index_if_record,
               search);
    names_free(&placed);
}

static void free_search(struct search *search)
{
    for (size_t i = 0; i < search->sighting_count; i++) {
        free(search->sightings[i].folder);
        free(search->sightings[i].name);
    }
    free(search->sightings);
    record_list_free(&search->records);
    profile_list_free(&search->profiles);
    strlist_free(&search->commits);
    names_free(&search->rests);
    names_free(&search->removed);
    names_free(&search->paths);
    names_free(&search->seen);
    names_free(&search->losses);
    free(search->loss_numbers);
}

int salvage_find(struct salvage *out, struct store *store, const struct survey *losses)
{
    struct search search = {.out = out, .store = store};
    *out = (struct salvage){.refills = xcalloc(losses->count, sizeof(bool))};
    note_losses(&search, losses);
    int result = 0;
    if (search.losses.list.count && git_odb_foreach(store->objects, list_object, &search.seen) < 0)
        result = store_fail(store, "list the objects of");
    for (size_t i = 0; i < search.seen.list.count && !result; i++) {
        look_at_object(&search, search.seen.list.items[i]);
        result = interrupt_check();
    }
    if (!result && search.losses.list.count)
        place_all(&search);
    free_search(&search);
    return result;
}

void salvage_free(struct salvage *salvage)
{
    for (size_t i = 0; i < salvage->count; i++)
        free(salvage->files[i].path);
    free(salvage->files);
    free(salvage->refills);
    *salvage = (struct salvage){0};
}
