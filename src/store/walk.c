#include "store/walk.h"

#include <stdio.h>

#include "util/text.h"

enum { FOLDER_LEVELS = 4, SHARD_DIGITS = 2, REST_DIGITS = STORE_ID_LENGTH - 2 * SHARD_DIGITS };

struct level {
    git_tree *tree, *known;
    size_t next, path_length;
};

struct walk {
    struct store *store;
    struct buffer path;
    struct level levels[FOLDER_LEVELS];
    size_t depth;
};

static bool is_hex_folder(const char *part, size_t digits)
{
    return strspn(part, TEXT_HEX_DIGITS) == digits && part[digits] == '/';
}

/* Whether the file lies directly in the folder of a commit or of WORK. */
static bool find_commit(struct store_file *file)
{
    const char *path = file->path;
    const char *slash = strchr(path, '/');
    if (text_after(path, "work/") && strchr(slash + 1, '/') == file->name - 1) {
        snprintf(file->commit, sizeof(file->commit), "%s", PROFILE_WORK);
        return true;
    }
    if (!is_hex_folder(path, SHARD_DIGITS))
        return false;
    const char *second = path + SHARD_DIGITS + 1;
    if (!is_hex_folder(second, SHARD_DIGITS))
        return false;
    const char *rest = second + SHARD_DIGITS + 1;
    if (!is_hex_folder(rest, REST_DIGITS) || rest + REST_DIGITS + 1 != file->name)
        return false;
    snprintf(file->commit, sizeof(file->commit), "%.2s%.2s%.36s", path, second, rest);
    return true;
}

static enum store_file_kind classify(struct store_file *file)
{
    if (text_equal(file->path, STORE_FORMAT_FILE))
        return STORE_FILE_FORMAT;
    if (text_after(file->path, STORE_RECORD_INDEX "/") &&
        file->name == file->path + sizeof(STORE_RECORD_INDEX) &&
        strlen(file->name) == STORE_ID_LENGTH &&
        strspn(file->name, TEXT_HEX_DIGITS) == STORE_ID_LENGTH) {
        snprintf(file->commit, sizeof(file->commit), "%s", file->name);
        return STORE_FILE_INDEX;
    }
    if (!find_commit(file))
        return STORE_FILE_FOREIGN;
    if (store_is_profile_name(file->name))
        return STORE_FILE_PROFILE;
    return store_record_kind_length(file->name) ? STORE_FILE_RECORD : STORE_FILE_FOREIGN;
}

static bool enter(struct walk *walk, const git_tree_entry *entry, const git_tree_entry *known)
{
    struct level level = {0};
    if (git_tree_lookup(&level.tree, walk->store->repository, git_tree_entry_id(entry)) < 0)
        return false;
    if (known && git_tree_lookup(&level.known, walk->store->repository, git_tree_entry_id(known)))
        level.known = NULL;
    buffer_add_char(&walk->path, '/');
    level.path_length = walk->path.length;
    walk->levels[walk->depth++] = level;
    return true;
}

static void leave(struct walk *walk)
{
    const struct level *level = &walk->levels[--walk->depth];
    git_tree_free(level->tree);
    git_tree_free(level->known);
}

static int step(struct walk *walk, store_visitor *visit, void *data)
{
    struct level *level = &walk->levels[walk->depth - 1];
    const git_tree_entry *entry = git_tree_entry_byindex(level->tree, level->next++);
    if (!entry) {
        leave(walk);
        return 0;
    }
    const char *name = git_tree_entry_name(entry);
    const git_filemode_t mode = git_tree_entry_filemode(entry);
    const git_tree_entry *known = level->known ? git_tree_entry_byname(level->known, name) : NULL;
    if (known && git_tree_entry_filemode(known) == mode &&
        git_oid_equal(git_tree_entry_id(known), git_tree_entry_id(entry)))
        return 0;
    buffer_resize(&walk->path, level->path_length);
    buffer_add_text(&walk->path, name);
    const bool is_folder = mode == GIT_FILEMODE_TREE && walk->depth < FOLDER_LEVELS;
    if (is_folder && enter(walk, entry, known))
        return 0;
    struct store_file file = {.kind = is_folder ? STORE_FILE_LOST_FOLDER : STORE_FILE_FOREIGN,
                              .path = walk->path.data,
                              .name = walk->path.data + level->path_length,
                              .id = git_tree_entry_id(entry)};
    if (mode == GIT_FILEMODE_BLOB)
        file.kind = classify(&file);
    return visit(&file, data);
}

int store_walk(struct store *store, const git_tree *tree, const git_tree *known,
               store_visitor *visit, void *data)
{
    if (!tree)
        return 0;
    struct walk walk = {.store = store, .depth = 1};
    int result = 0;
    git_tree_dup(&walk.levels[0].tree, (git_tree *)tree);
    if (known)
        git_tree_dup(&walk.levels[0].known, (git_tree *)known);
    while (walk.depth && !result)
        result = step(&walk, visit, data);
    while (walk.depth)
        leave(&walk);
    buffer_free(&walk.path);
    return result;
}
