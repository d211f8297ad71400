#include "store/published.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static void add_commits(struct published *published, const struct buffer *listing)
{
    for (size_t at = 0; at + OBJECT_ID_LENGTH < listing->length; at += OBJECT_ID_LENGTH + 1)
        names_intern_bytes(&published->commits, listing->data + at, OBJECT_ID_LENGTH);
}

static int list_tips(struct published *published)
{
    struct buffer listing = {0};
    struct strlist lines = {0};
    const int result = remote_list_refs(&listing, published->remote);
    strlist_split(&lines, buffer_text(&listing), listing.length, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct object_id id;
        const char *line = lines.items[i];
        if (!object_id_parse(&id, line) || text_after(line + OBJECT_ID_LENGTH, "\trefs/perf/"))
            continue;
        if (!text_ends_with(line, "^{}"))
            buffer_printf(&published->tips, "%s\n", id.hex);
        if (i + 1 == lines.count || !text_ends_with(lines.items[i + 1], "^{}"))
            strlist_add(&published->targets, id.hex);
    }
    strlist_free(&lines);
    buffer_free(&listing);
    return result;
}

/* Replacements and grafts are ours alone, and could put a private commit below a public one. */
static int walk_own_clone(struct published *published)
{
    struct repo offline = *published->remote->repo;
    struct buffer input = {0};
    struct buffer listing = {0};
    offline.is_offline = true;
    for (size_t i = 0; i < published->targets.count; i++)
        buffer_printf(&input, "%s\n", published->targets.items[i]);
    const struct git_call call = {
        .env = GIT_ARGS("GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=/dev/null"), .input = &input};
    const int result =
        repo_git(&listing, &offline, &call, GIT_ARGS("rev-list", "--ignore-missing", "--stdin"));
    add_commits(published, &listing);
    published->is_complete = !folder_has(offline.common_dir, "shallow");
    for (size_t i = 0; i < published->targets.count; i++)
        published->is_complete &= names_has(&published->commits, published->targets.items[i]);
    buffer_free(&listing);
    buffer_free(&input);
    return result;
}

/* It borrows the clone's objects, unless that is shallow: git would take its history for whole. */
static int make_scratch(const char *git_dir, const struct repo *repo)
{
    if (store_write_frame(git_dir) < 0)
        return ERROR_FAILED;
    return folder_has(repo->common_dir, "shallow") ? 0
                                                   : repo_borrow_objects(git_dir, repo->common_dir);
}

/* Fetches the commits that the clone lacks into a repository that is thrown away. */
static int walk_remote(struct published *published)
{
    struct remote scratch = *published->remote;
    struct buffer listing = {0};
    scratch.git_dir = path_join(scratch.store->path, "commits.git");
    int result = ERROR_FAILED;
    if (folder_remove(scratch.git_dir) == 0 && make_scratch(scratch.git_dir, scratch.repo) == 0)
        result = remote_list_commits(&listing, &scratch, &published->tips);
    add_commits(published, &listing);
    published->is_complete = true;
    if (folder_remove(scratch.git_dir) < 0)
        result = ERROR_FAILED;
    free(scratch.git_dir);
    buffer_free(&listing);
    return result;
}

int published_has(bool *out, struct published *published, const char *commit)
{
    int result = 0;
    if (!published->has_asked) {
        published->has_asked = true;
        result = list_tips(published);
        published->is_complete = !published->tips.length;
        if (!result && published->tips.length)
            result = walk_own_clone(published);
    }
    if (!result && !published->is_complete && !names_has(&published->commits, commit))
        result = walk_remote(published);
    *out = names_has(&published->commits, commit);
    return result;
}

void published_free(struct published *published)
{
    buffer_free(&published->tips);
    strlist_free(&published->targets);
    names_free(&published->commits);
}
