#include "vcs/submodule.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* git keeps a clone under the submodule's name, which only starts out as its path. */
static char *find_name(const struct repo *parent, const char *checkout, const char *path)
{
    struct strlist settings = {0};
    char *name = NULL;
    char *ending = xformat(".path\n%s", path);
    repo_git(NULL, parent, &(struct git_call){.work_tree = checkout, .items = &settings},
             GIT_ARGS("config", "--file", ".gitmodules", "--list", "-z"));
    for (size_t i = 0; i < settings.count && !name; i++) {
        const char *rest = text_after(settings.items[i], "submodule.");
        if (rest && text_ends_with(rest, ending) && !strstr(rest, "../"))
            name = xstrndup(rest, strlen(rest) - strlen(ending));
    }
    strlist_free(&settings);
    free(ending);
    return name ? name : xstrdup(path);
}

static int open_in_tree(struct repo *out, const char *top, const char *path)
{
    *out = (struct repo){0};
    char *folder = path_join(top, path);
    const int result = folder_has(folder, ".git") ? repo_discover(out, folder) : ERROR_NOT_FOUND;
    free(folder);
    return result;
}

static int open_kept(struct repo *out, const char *git_dir, const char *name, const char *top)
{
    char *kept = xformat("%s/modules/%s", git_dir, name);
    *out = (struct repo){.top = xstrdup(top), .git_dir = kept, .common_dir = xstrdup(kept)};
    return folder_has(kept, "objects") ? 0 : ERROR_NOT_FOUND;
}

enum clone_place { IN_THIS_TREE, KEPT_FOR_THIS_TREE, KEPT_FOR_MAIN_TREE, IN_MAIN_TREE, PLACES };

static int open_clone(struct repo *out, enum clone_place place, const struct repo *parent,
                      const char *checkout, const char *path)
{
    if (place == IN_THIS_TREE)
        return open_in_tree(out, parent->top, path);
    if (place == IN_MAIN_TREE) {
        char *main_top = repo_main_top(parent);
        const int result = open_in_tree(out, main_top ? main_top : parent->top, path);
        free(main_top);
        return result;
    }
    char *name = find_name(parent, checkout, path);
    char *top = path_join(parent->top, path);
    const int result = open_kept(
        out, place == KEPT_FOR_THIS_TREE ? parent->git_dir : parent->common_dir, name, top);
    free(top);
    free(name);
    return result;
}

int submodule_find_clone(struct repo *out, const struct repo *parent, const char *checkout,
                         const char *path, const struct object_id *commit)
{
    bool has_clone = false;
    for (enum clone_place place = 0; place < PLACES; place++) {
        if (open_clone(out, place, parent, checkout, path) == 0) {
            has_clone = true;
            out->is_offline = parent->is_offline;
            if (repo_git(NULL, out, &(struct git_call){.work_tree = checkout},
                         GIT_ARGS("cat-file", "-e", commit->hex)) == 0)
                return 0;
        }
        repo_free(out);
    }
    if (has_clone)
        return error_set_code(
            ERROR_NOT_FOUND, "your clone of it lacks the commit %s; fetch that there", commit->hex);
    return error_set_code(ERROR_NOT_FOUND,
                          "you have no clone of it; run 'git submodule update --init --recursive'");
}

bool submodule_has_changes(const struct repo *repo, const char *path)
{
    struct repo clone;
    bool has_changes = false;
    if (open_in_tree(&clone, repo->top, path) == 0)
        repo_has_changes(&has_changes, &clone);
    repo_free(&clone);
    return has_changes;
}
