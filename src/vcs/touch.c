#include "vcs/touch.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"
#include "vcs/commit.h"

/* git has two kinds of pattern. Both are given, so that a star crosses folders, and two stars
 * between slashes also stand for no folder. */
static void add_pathspecs(struct strlist *arguments, const char *prefix, const char *path)
{
    const bool excludes = *path == '!';
    const char *magic = excludes ? "exclude" : "";
    struct buffer full = {0};
    buffer_add_text(&full, "./");
    for (const char *at = prefix; *at; at++)
        buffer_printf(&full, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    buffer_printf(&full, "/%s", path + excludes);
    strlist_take(arguments, xformat(":(%s)%s", magic, full.data));
    if (strpbrk(full.data, "*?[\\")) {
        strlist_take(arguments, xformat(":(%s)%s/*", magic, full.data));
        strlist_take(arguments, xformat(":(glob,%s)%s", magic, full.data));
    }
    buffer_free(&full);
}

static bool leaves_repository(const char *prefix, const char *path)
{
    struct strlist parts = {0};
    char *full = xformat("%s/%s", prefix, path + (*path == '!'));
    strlist_split(&parts, full, strlen(full), '/');
    ptrdiff_t depth = 0;
    for (size_t i = 0; i < parts.count && depth >= 0; i++)
        if (*parts.items[i] && !text_equal(parts.items[i], "."))
            depth += text_equal(parts.items[i], "..") ? -1 : 1;
    strlist_free(&parts);
    free(full);
    return depth < 0;
}

static int run_on_paths(struct strlist *lines, const struct watched_paths *watched,
                        const struct buffer *input, const char *const *command)
{
    for (size_t i = 0; i < watched->paths->count; i++)
        if (leaves_repository(watched->prefix, watched->paths->items[i]))
            return error_set("'%s' lies outside the repository; name a tracked file or folder",
                             watched->paths->items[i]);
    struct strlist arguments = {0};
    bool only_excludes = true;
    strlist_add(&arguments, "--no-literal-pathspecs");
    strlist_add_array(&arguments, command);
    strlist_add(&arguments, "--");
    for (size_t i = 0; i < watched->paths->count; i++) {
        add_pathspecs(&arguments, watched->prefix, watched->paths->items[i]);
        only_excludes &= *watched->paths->items[i] == '!';
    }
    if (only_excludes)
        add_pathspecs(&arguments, watched->prefix, ".");
    const int result = repo_git(
        NULL, watched->repo, &(struct git_call){.input = input, .items = lines, .separator = '\n'},
        strlist_array(&arguments));
    strlist_free(&arguments);
    return result;
}

/* The step's base, or else the commit's parent. It is empty if the repository lacks it. */
static struct object_id find_base(struct repo *repo, const struct commit_step *step)
{
    struct commit commit = {0};
    struct object_id base = step->base;
    if (!*base.hex && commit_read(&commit, repo, &step->commit) == 0)
        base = commit.parent;
    commit_free(&commit);
    if (*base.hex && commit_read(&commit, repo, &base) < 0)
        base = (struct object_id){""};
    commit_free(&commit);
    return base;
}

int touch_find(struct names *touching, const struct watched_paths *watched,
               const struct commit_step *steps, size_t count)
{
    struct buffer input = {0};
    struct strlist lines = {0};
    for (size_t i = 0; i < count; i++) {
        const struct object_id base = find_base(watched->repo, &steps[i]);
        buffer_printf(&input, "%s%s%s\n", steps[i].commit.hex, *base.hex ? " " : "", base.hex);
    }
    const int result = !count ? 0
                              : run_on_paths(&lines, watched, &input,
                                             GIT_ARGS("diff-tree", "--stdin", "-r", "--root", "-s",
                                                      "--no-renames", "--ignore-submodules=none"));
    for (size_t i = 0; i < lines.count; i++)
        names_intern(touching, lines.items[i]);
    strlist_free(&lines);
    buffer_free(&input);
    return result;
}

int touch_find_latest(struct object_id *out, const struct watched_paths *watched,
                      const struct object_id *commit)
{
    struct strlist lines = {0};
    const int result = run_on_paths(&lines, watched, NULL,
                                    GIT_ARGS("rev-list", "-1", "--first-parent", commit->hex));
    object_id_parse(out, lines.count ? lines.items[0] : "");
    strlist_free(&lines);
    return result;
}

const char *touch_find_unmatched(const struct watched_paths *watched)
{
    const char *unmatched = NULL;
    for (size_t i = 0; i < watched->paths->count && !unmatched; i++) {
        const struct strlist one = {.items = &watched->paths->items[i], .count = 1};
        struct strlist files = {0};
        run_on_paths(&files, &(struct watched_paths){watched->repo, watched->prefix, &one}, NULL,
                     GIT_ARGS("ls-files"));
        if (*one.items[0] != '!' && !files.count)
            unmatched = one.items[0];
        strlist_free(&files);
    }
    return unmatched;
}
