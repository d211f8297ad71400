#include "vcs/tree_file.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/submodule.h"
#include "vcs/tree_objects.h"

/* How many links and submodules one path may pass, and the longest path. */
enum { DETOURS_MAX = 16, PATH_BYTES_MAX = 4096, FILE_BYTES_MAX = 64 << 20 };

/* The names along a path, without "." and "..". False if it leaves the tree. */
static bool split_path(struct strlist *names, const char *path)
{
    struct strlist parts = {0};
    bool is_inside = *path != '/' && strlen(path) < PATH_BYTES_MAX;
    strlist_split(&parts, path, strlen(path), '/');
    for (size_t i = 0; is_inside && i < parts.count; i++) {
        if (text_equal(parts.items[i], "..")) {
            is_inside = names->count > 0;
            if (is_inside)
                replace_string(&names->items[--names->count], NULL);
        } else if (!text_equal(parts.items[i], ".")) {
            strlist_add(names, parts.items[i]);
        }
    }
    strlist_free(&parts);
    return is_inside;
}

/* Only the objects are opened, so extensions that libgit2 does not know are no obstacle. */
git_repository *tree_objects_open(const struct scratch *scratch)
{
    git_repository *objects = NULL;
    git_odb *odb = NULL;
    char *users = path_join(scratch->repo->common_dir, "objects");
    char *ours = scratch->folder ? path_join(scratch->folder, "objects") : NULL;
    if (git_libgit2_init() >= 0 && git_odb_open(&odb, users) == 0) {
        if (ours && file_is_folder(ours))
            git_odb_add_disk_alternate(odb, ours);
        git_repository_wrap_odb(&objects, odb);
    }
    git_odb_free(odb);
    free(ours);
    free(users);
    return objects;
}

git_object *tree_objects_find(git_repository *objects, const char *id)
{
    git_object *named = NULL, *tree = NULL;
    git_oid oid;
    if (objects && git_oid_fromstrp(&oid, id) == 0 &&
        git_object_lookup_prefix(&named, objects, &oid, strlen(id), GIT_OBJECT_ANY) == 0)
        git_object_peel(&tree, named, GIT_OBJECT_TREE);
    git_object_free(named);
    return tree;
}

static bool read_blob(struct buffer *out, git_repository *objects, const git_tree_entry *entry)
{
    git_blob *blob = NULL;
    const bool is_read = git_blob_lookup(&blob, objects, git_tree_entry_id(entry)) == 0 &&
                         git_blob_rawsize(blob) <= FILE_BYTES_MAX;
    if (is_read)
        buffer_add(out, git_blob_rawcontent(blob), git_blob_rawsize(blob));
    git_blob_free(blob);
    return is_read;
}

/* The first entry along a path that is no folder, with its own path and what follows that. */
struct stop {
    git_tree_entry *entry; /* or NULL */
    struct buffer path, rest;
};

static void walk(struct stop *out, const git_tree *tree, const char *path)
{
    struct strlist names = {0};
    const bool is_inside = split_path(&names, path);
    for (size_t i = 0; is_inside && i < names.count; i++) {
        struct buffer *part = out->entry ? &out->rest : &out->path;
        buffer_printf(part, "%s%s", part->length ? "/" : "", names.items[i]);
        if (out->entry)
            continue;
        if (git_tree_entry_bypath(&out->entry, tree, out->path.data) < 0)
            break;
        if (git_tree_entry_type(out->entry) == GIT_OBJECT_TREE) {
            git_tree_entry_free(out->entry);
            out->entry = NULL;
        }
    }
    strlist_free(&names);
}

static int read_path(struct buffer *out, const struct scratch *scratch, const char *id,
                     const char *path, size_t detours);

static bool read_in_submodule(struct buffer *out, const struct repo *repo, const struct stop *stop,
                              size_t detours)
{
    struct object_id commit;
    struct repo clone;
    struct repo parent = *repo;
    parent.is_offline = true;
    git_oid_tostr(commit.hex, sizeof(commit.hex), git_tree_entry_id(stop->entry));
    if (submodule_find_clone(&clone, &parent, repo->top, stop->path.data, &commit) < 0)
        return false;
    const int result =
        read_path(out, &(struct scratch){&clone}, commit.hex, buffer_text(&stop->rest), detours);
    repo_free(&clone);
    return result > 0;
}

static int read_path(struct buffer *out, const struct scratch *scratch, const char *id,
                     const char *path, size_t detours)
{
    git_repository *objects = tree_objects_open(scratch);
    git_object *tree = tree_objects_find(objects, id);
    struct stop stop = {0};
    struct buffer target = {0};
    int result = tree ? 0 : ERROR_NOT_FOUND;
    if (tree && detours <= DETOURS_MAX)
        walk(&stop, (const git_tree *)tree, path);
    if (!stop.entry)
        goto done;
    if (git_tree_entry_filemode(stop.entry) == GIT_FILEMODE_COMMIT) {
        result = read_in_submodule(out, scratch->repo, &stop, detours + 1);
    } else if (git_tree_entry_filemode(stop.entry) != GIT_FILEMODE_LINK) {
        result = !stop.rest.length && read_blob(out, objects, stop.entry);
    } else if (read_blob(&target, objects, stop.entry) && *buffer_text(&target) != '/') {
        char *further =
            xformat("%s/../%s/%s", stop.path.data, buffer_text(&target), buffer_text(&stop.rest));
        result = read_path(out, scratch, id, further, detours + 1);
        free(further);
    }
done:
    buffer_free(&target);
    buffer_free(&stop.rest);
    buffer_free(&stop.path);
    git_tree_entry_free(stop.entry);
    git_object_free(tree);
    git_repository_free(objects);
    return result;
}

int tree_file_read(struct buffer *out, const struct scratch *scratch, const char *tree,
                   const char *path)
{
    return read_path(out, scratch, tree, path, 0);
}
