#include "store/record.h"

#include <cJSON.h>
#include <stdlib.h>

#include "store/internal.h"
#include "util/error.h"
#include "util/json.h"

size_t store_record_kind_length(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    return name[length] == '-' && !store_is_profile_name(name) ? length : 0;
}

int record_decode(struct record *out, const char *text, size_t length)
{
    cJSON *root = cJSON_ParseWithLength(text, length);
    const char *tree = cJSON_GetStringValue(cJSON_GetObjectItem(root, "tree"));
    const double time = cJSON_GetNumberValue(cJSON_GetObjectItem(root, "time_us"));
    const cJSON *fields = cJSON_GetObjectItem(root, "fields");
    const bool is_sound = tree && time >= 0 && time < 1e18 && cJSON_IsObject(fields);
    if (is_sound) {
        out->tree = xstrdup(tree);
        out->time_us = (int64_t)time;
        for (const cJSON *field = fields->child; field; field = field->next)
            if (cJSON_IsString(field))
                strlist_take(&out->fields, xformat("%s=%s", field->string, field->valuestring));
    }
    cJSON_Delete(root);
    return is_sound ? 0 : ERROR_FAILED;
}

int record_read(struct record *out, struct store *store, const char *name, const git_oid *id)
{
    git_odb_object *blob = NULL;
    *out = (struct record){0};
    git_oid_tostr(out->id, sizeof(out->id), id);
    const bool failed =
        git_odb_read(&blob, store->objects, id) < 0 ||
        record_decode(out, git_odb_object_data(blob), git_odb_object_size(blob)) < 0;
    git_odb_object_free(blob);
    if (failed)
        return error_set("the record %.12s in %s is lost or damaged; " STORE_CURE, out->id,
                         store->path);
    out->kind = xstrndup(name, store_record_kind_length(name));
    return 0;
}

void record_free(struct record *record)
{
    free(record->kind);
    free(record->tree);
    strlist_free(&record->fields);
}

static void add_record(struct record_list *out, struct store *store, const git_tree_entry *file)
{
    const char *name = git_tree_entry_name(file);
    struct record record;
    if (!store_record_kind_length(name))
        return;
    if (record_read(&record, store, name, git_tree_entry_id(file)) < 0)
        store_warn_once(store);
    else
        *ARRAY_PUSH(out->items, out->count, out->capacity) = record;
}

static int compare_ages(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    return a->time_us != b->time_us ? (a->time_us > b->time_us ? 1 : -1) : strcmp(a->id, b->id);
}

/* Sets `out` to NULL if the commit has no records. */
static int find_folder_with_records(git_tree **out, struct store *store, const char *commit)
{
    struct store_tip *tip = &store->tips[STORE_SHARED];
    *out = NULL;
    if (!tip->tree || !git_tree_entry_byname(tip->tree, STORE_RECORD_INDEX))
        return 0;
    if (!tip->recorded &&
        store_find_folder(&tip->recorded, store, tip->tree, STORE_RECORD_INDEX) < 0 &&
        !store_catch_up(store))
        store_warn_once(store); /* it is only a short cut */
    if (tip->recorded && !git_tree_entry_byname(tip->recorded, commit))
        return 0;
    char *folder = store_folder_of(store, commit);
    const int result = store_find_folder(out, store, tip->tree, folder);
    free(folder);
    return result;
}

void record_list_read(struct record_list *out, struct store *store, const char *commit)
{
    git_tree *tree = NULL;
    int result = 0;
    *out = (struct record_list){0};
    do
        result = find_folder_with_records(&tree, store, commit);
    while (result < 0 && store_catch_up(store));
    if (result < 0)
        store_warn_once(store);
    for (size_t i = 0; tree && i < git_tree_entrycount(tree); i++)
        add_record(out, store, git_tree_entry_byindex(tree, i));
    if (out->count)
        qsort(out->items, out->count, sizeof(*out->items), compare_ages);
    git_tree_free(tree);
}

void record_list_free(struct record_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        record_free(&list->items[i]);
    free(list->items);
    *list = (struct record_list){0};
}

/* libgit2 refuses a path twice in one write. Takes `path` over. */
static void plan_once(struct store *store, char *path, const git_oid *blob)
{
    const size_t known = store->planned_records.list.count;
    if (names_intern(&store->planned_records, path) == known)
        store_plan_file(&store->tips[STORE_SHARED], path, blob);
    else
        free(path);
}

int record_put(struct store *store, const char *commit, const struct record *record)
{
    struct buffer blob = {0};
    struct json json = {.out = &blob};
    git_oid id;
    git_oid empty;
    json_open_object(&json, NULL);
    json_text(&json, "tree", record->tree);
    json_int(&json, "time_us", record->time_us);
    json_pairs(&json, "fields", &record->fields);
    json_close_object(&json);
    buffer_add_char(&blob, '\n');
    const bool failed =
        git_odb_write(&id, store->objects, blob.data, blob.length, GIT_OBJECT_BLOB) < 0 ||
        git_odb_write(&empty, store->objects, "", 0, GIT_OBJECT_BLOB) < 0;
    buffer_free(&blob);
    if (failed)
        return store_fail(store, "write to");
    char *folder = store_folder_of(store, commit);
    plan_once(store, xformat("%s/%s-%s", folder, record->kind, git_oid_tostr_s(&id)), &id);
    plan_once(store, xformat(STORE_RECORD_INDEX "/%s", commit), &empty);
    free(folder);
    return 0;
}
