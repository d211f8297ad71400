#include "store/place.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "store/damage.h"
#include "store/share.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"

#define USUAL_ENTRANCE ".perf/store"
/* In the home: a second store that waits to be merged into it. */
#define ARRIVED "arrived"

static bool has_store(const char *folder)
{
    return folder_has(folder, ".git");
}

/* Whether the folder is missing, or has only such files as a store is made of. */
static bool has_only_store_files(const char *folder)
{
    static const char *const own[] = {".git",
                                      "new.git",
                                      "repair.git",
                                      "moved.git",
                                      "commits.git",
                                      "gc.failed",
                                      DAMAGED_FOLDER,
                                      STORE_WRITE_LOCK,
                                      STORE_PACKING_LOCK,
                                      STORE_REMOTE_LOCK,
                                      STORE_OBJECTS_LOCK,
                                      NULL};
    struct strlist names = {0};
    bool is_own = !file_exists(folder) || folder_list(&names, folder) == 0;
    for (size_t i = 0; i < names.count; i++)
        is_own &= text_is_one_of(names.items[i], own);
    strlist_free(&names);
    return is_own;
}

static char *read_link(const char *path)
{
    char text[PATH_MAX];
    const ssize_t length = readlink(path, text, sizeof(text));
    return length < 0 ? NULL : xstrndup(text, (size_t)length);
}

/* Resolves the links in as much of the path's parent as exists. */
static char *resolve_parent(const char *path)
{
    struct strlist parts = {0};
    char *resolved = xstrdup("/");
    strlist_split(&parts, path, strlen(path), '/');
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        if (text_equal(part, "."))
            continue;
        char *next = text_equal(part, "..") ? path_parent(resolved) : path_join(resolved, part);
        char *real = i + 1 < parts.count ? realpath(next, NULL) : NULL;
        replace_string(&resolved, real ? real : next);
        free(real);
        free(next);
    }
    strlist_free(&parts);
    return resolved;
}

/* The rest of `path`, or NULL unless it lies below `folder`, which may be NULL. */
static const char *below(const char *path, const char *folder)
{
    const char *rest = folder ? text_after(path, folder) : NULL;
    return rest && *rest == '/' ? rest + 1 : NULL;
}

/* `relative` is an entrance in the main working tree. */
static char *home_of(const struct repo *repo, const char *relative)
{
    if (text_equal(relative, USUAL_ENTRANCE))
        return path_join(repo->common_dir, USUAL_ENTRANCE);
    if (!text_ends_with(relative, "/" USUAL_ENTRANCE))
        return xformat("%s/.perf/at/%s", repo->common_dir, relative);
    return xformat("%s/.perf/in/%.*sstore", repo->common_dir,
                   (int)(strlen(relative) - strlen(USUAL_ENTRANCE)), relative);
}

static void find_given(struct store_place *out, const struct repo *repo, const char *main_top,
                       const char *given)
{
    char *path = resolve_parent(given);
    const char *in_main = below(path, main_top);
    const char *in_linked = text_equal(repo->top, main_top) ? NULL : below(path, repo->top);
    if (in_linked)
        out->home =
            xformat("%s/.perf/linked/%s/%s", repo->common_dir, path_base(repo->git_dir), in_linked);
    else if (in_main && !below(path, repo->common_dir))
        out->home = home_of(repo, in_main);
    char *link = read_link(path);
    const bool leads_elsewhere =
        link && out->home && file_is_folder(path) && !path_is_within(path, out->home);
    if (!out->home || leads_elsewhere || (!link && !has_only_store_files(path))) {
        replace_string(&out->home, given);
        free(path);
    } else {
        out->entrance = path;
        out->relative = in_linked ? in_linked : in_main;
    }
    free(link);
}

void store_place_find(struct store_place *out, const struct repo *repo, const char *prefix,
                      const char *given)
{
    char *top = repo_main_top(repo);
    char *relative = *prefix ? path_join(prefix, USUAL_ENTRANCE) : xstrdup(USUAL_ENTRANCE);
    *out = (struct store_place){0};
    if (given) {
        find_given(out, repo, top, given);
    } else {
        out->home = home_of(repo, relative);
        out->entrance = top ? path_join(top, relative) : NULL;
        out->relative = top ? out->entrance + strlen(out->entrance) - strlen(relative) : NULL;
    }
    free(relative);
    free(top);
}

void store_place_free(struct store_place *place)
{
    free(place->home);
    free(place->entrance);
    *place = (struct store_place){0};
}

static int sync_parent(const char *path)
{
    char *parent = path_parent(path);
    const int result = store_sync_path(parent);
    free(parent);
    return result;
}

/* Renames a store to the home if that is free, and else into it. Sets errno, and no message. */
static bool rename_to_home(const char *folder, const char *home)
{
    char *arrived = path_join(home, ARRIVED);
    const bool is_done =
        rename(folder, home) == 0 || ((errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR) &&
                                      rename(folder, arrived) == 0);
    const int cause = errno;
    free(arrived);
    errno = cause;
    return is_done;
}

static int copy_to_home(const char *folder, const char *home)
{
    struct buffer errors = {0};
    char *contents = path_join(folder, ".");
    char *copy = xformat("%s.copy", home);
    const struct child_spec spec = {.argv = GIT_ARGS("cp", "-RPp", "--", contents, copy)};
    int result = folder_remove(copy);
    if (!result && child_run(NULL, &errors, &spec) != 0)
        result = error_set("cannot copy it: %s", buffer_text(&errors));
    int fd = result ? -1 : open(copy, O_RDONLY | O_CLOEXEC);
    if (!result && (fd < 0 || syncfs(fd) < 0 || !rename_to_home(copy, home)))
        result = error_set_errno("cannot finish the copy %s", copy);
    file_close(&fd);
    free(copy);
    free(contents);
    buffer_free(&errors);
    if (result < 0)
        return result;
    return sync_parent(home);
}

/* The repository goes in one step, so that a kill leaves no half of one to be taken for a store. */
static int remove_store(const char *folder)
{
    char *git_dir = path_join(folder, ".git");
    char *moved = path_join(folder, "moved.git");
    int result = folder_remove(moved);
    if (!result && rename(git_dir, moved) < 0)
        result = error_set_errno("cannot remove %s", git_dir);
    free(moved);
    free(git_dir);
    if (result < 0)
        return result;
    return folder_remove(folder);
}

static int move_locked(const struct store_place *place)
{
    if (rename_to_home(place->entrance, place->home))
        return sync_parent(place->home);
    if (errno != EXDEV)
        return error_set_errno("cannot rename it to %s", place->home);
    if (copy_to_home(place->entrance, place->home) < 0)
        return ERROR_FAILED;
    return remove_store(place->entrance);
}

/*
 * Whoever works in the store must finish first. We wait for that only if there are two stores, as
 * a single one can be used where it is. ERROR_NOT_FOUND says that it is busy.
 */
static int move_store(const struct store_place *place)
{
    static const char *const locks[] = {STORE_PACKING_LOCK, STORE_REMOTE_LOCK, STORE_OBJECTS_LOCK,
                                        STORE_WRITE_LOCK};
    int fds[COUNT_OF(locks)];
    size_t held = 0;
    int result = 0;
    for (; held < COUNT_OF(locks) && !result; held++) {
        char *path = path_join(place->entrance, locks[held]);
        fds[held] = file_lock(path, LOCK_EX | (has_store(place->home) ? 0 : LOCK_NB));
        result = fds[held] < 0 ? fds[held] : 0;
        free(path);
    }
    if (!result)
        result = move_locked(place);
    while (held)
        file_close(&fds[--held]);
    return result;
}

static int keep_as_damaged(const char *home, const char *arrived)
{
    char *kept = xformat("%s/" DAMAGED_FOLDER "/store-%lld", home, (long long)clock_epoch_ns());
    int result = folder_make_parent(kept);
    if (!result && rename(arrived, kept) < 0)
        result = error_set_errno("cannot make %s", kept);
    if (!result)
        warn_user("not all of a second store could be merged; it is kept as %s", kept);
    free(kept);
    return result;
}

static int merge_arrived(const char *home)
{
    char *arrived = path_join(home, ARRIVED);
    bool is_whole = false;
    int result = 0;
    if (!has_store(arrived))
        result = folder_remove(arrived);
    else if (store_absorb(&is_whole, home, arrived) < 0)
        result = error_prefix("cannot merge %s yet", arrived);
    else if (is_whole && has_only_store_files(arrived) && !folder_has(arrived, DAMAGED_FOLDER))
        result = remove_store(arrived);
    else
        result = keep_as_damaged(home, arrived);
    free(arrived);
    return result;
}

/* It is relative, so that a repository that was moved or copied uses its own store. */
static char *link_text(const struct store_place *place)
{
    struct buffer text = {0};
    char *entrance = resolve_parent(place->entrance);
    size_t shared = 0;
    for (size_t i = 0; entrance[i] && entrance[i] == place->home[i]; i++)
        shared = entrance[i] == '/' ? i + 1 : shared;
    for (const char *at = entrance + shared; *at; at++)
        buffer_add_text(&text, *at == '/' ? "../" : "");
    buffer_add_text(&text, place->home + shared);
    free(entrance);
    return buffer_detach(&text);
}

/* A project that is only in a linked worktree gets no folder in the main one. */
static bool has_room_for_link(const struct store_place *place)
{
    if (!text_ends_with(place->entrance, "/" USUAL_ENTRANCE))
        return true;
    char *root = xstrndup(place->entrance, strlen(place->entrance) - strlen(USUAL_ENTRANCE));
    const bool has_root = file_is_folder(root);
    free(root);
    return has_root;
}

/* Nothing depends on the link, so a tree in which it cannot be made does without. */
static void make_link(const struct store_place *place, const struct repo *repo)
{
    if (file_exists(place->entrance) || !file_is_folder(place->home) || !has_room_for_link(place) ||
        repo_exclude(repo, place->relative) < 0 || folder_make_parent(place->entrance) < 0)
        return;
    char *text = link_text(place);
    if (symlink(text, place->entrance) < 0)
        error_record_errno("cannot make the link %s", place->entrance);
    free(text);
}

static bool is_tracked(const struct store_place *place, const struct repo *repo)
{
    return repo_git(NULL, repo, NULL,
                    GIT_ARGS("ls-files", "--error-unmatch", "--", place->relative)) == 0;
}

/* Deals with a link at the entrance that does not lead to the home. */
static int adopt_link(const struct store_place *place, const struct repo *repo, const char *link)
{
    char *marker = xformat("/%s/.perf/", path_base(repo->common_dir));
    const char *own = strstr(link, marker);
    /* A link that we made leads to another home after its project was renamed or copied. */
    char *target = own ? xformat("%s/.perf/%s", repo->common_dir, own + strlen(marker))
                       : realpath(place->entrance, NULL);
    int result = 0;
    if (target && !own && !file_exists(place->home)) {
        /* The user keeps the store elsewhere, and this link to it is out of git's reach. */
        if (symlink(target, place->home) < 0)
            result = error_set_errno("cannot make the link %s", place->home);
    } else if (target && has_store(target) && !path_is_within(target, place->home)) {
        result = copy_to_home(target, place->home);
    } else if (!target && !strstr(link, "/.perf/")) {
        result = error_set("it is a link to %s, which is missing", link);
    }
    free(target);
    free(marker);
    if (result < 0)
        return result;
    return folder_remove(place->entrance);
}

static int clear_entrance(const struct store_place *place, const struct repo *repo)
{
    if (!file_exists(place->entrance) || path_is_within(place->entrance, place->home))
        return 0;
    /* What git tracks is left as it is. A link among that came from a commit, and is not followed.
     */
    char *link = read_link(place->entrance);
    if (is_tracked(place, repo)) {
        const bool is_store = !link && has_store(place->entrance);
        free(link);
        return is_store ? error_set("git tracks it; run 'git rm --cached' on it") : 0;
    }
    int result = 0;
    if (folder_make_parent(place->home) < 0)
        result = ERROR_FAILED;
    else if (link)
        result = adopt_link(place, repo, link);
    else if (has_store(place->entrance))
        result = move_store(place);
    else if (has_only_store_files(place->entrance))
        result = folder_remove(place->entrance);
    free(link);
    return result;
}

static int move_in(const struct store_place *place, const struct repo *repo)
{
    char *path = path_join(repo->common_dir, ".perf/move.lock");
    int lock = folder_make_parent(path) < 0 ? ERROR_FAILED : file_lock(path, LOCK_EX);
    int result = lock < 0 ? lock : merge_arrived(place->home);
    if (!result && place->entrance)
        result = clear_entrance(place, repo);
    if (!result && place->entrance) {
        make_link(place, repo);
        result = merge_arrived(place->home);
    }
    file_close(&lock);
    free(path);
    return result;
}

static bool can_change(const struct store_place *place, const struct repo *repo)
{
    char *parent = path_parent(place->entrance);
    const bool is_writable = access(repo->common_dir, W_OK) == 0 && access(parent, W_OK) == 0;
    free(parent);
    return is_writable;
}

const char *store_place_settle(const struct store_place *place, const struct repo *repo,
                               bool will_write)
{
    if (!place->entrance)
        return place->home;
    const bool is_taken =
        file_exists(place->entrance) && !path_is_within(place->entrance, place->home);
    const int result = is_taken || folder_has(place->home, ARRIVED) ? move_in(place, repo) : 0;
    const bool stays = result < 0 && !has_store(place->home) && file_exists(place->entrance);
    if (result == ERROR_FAILED && (!stays || can_change(place, repo)))
        warn_user("cannot move the store %s into the git directory: %s", place->entrance,
                  error_message());
    if (stays)
        return place->entrance;
    if (will_write)
        folder_make(place->home); /* the write itself reports a failure */
    make_link(place, repo);
    return place->home;
}
