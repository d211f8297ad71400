#include "run/hook_event.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/queue.h"
#include "run/run_context.h"
#include "run/snapshot.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"
#include "vcs/commit_walk.h"
#include "vcs/projects.h"

enum { REFLOG_TAIL_BYTES = 8192, REWRITE_LIST_MAX = 1 << 26 };

bool hook_event_init(struct hook_event *out, const struct repo *repo, const char *state)
{
    *out = (struct hook_event){.repo = repo, .state = state, .stamp = clock_epoch_ns()};
    struct strlist prefixes = {0};
    projects_list(&prefixes, repo);
    if (folder_has(repo->top, PROJECT_CONFIG))
        strlist_add(&out->roots, repo->top);
    for (size_t i = 0; i < prefixes.count; i++) {
        char *root = path_join(repo->top, prefixes.items[i]);
        if (*prefixes.items[i] != '/' && folder_has(root, PROJECT_CONFIG))
            strlist_add(&out->roots, root);
        free(root);
    }
    strlist_free(&prefixes);
    return out->roots.count > 0;
}

/* Without a snapshot the commit is queued all the same, and the worker says what is wrong. */
static void take_snapshots(struct hook_event *event)
{
    for (size_t i = event->snapshots.count; i < event->roots.count; i++) {
        const char *prefix = event->roots.items[i] + strlen(event->repo->top);
        char *name = snapshot_take(event->state, event->repo, prefix + (*prefix == '/'),
                                   PROJECT_CONFIG, event->stamp);
        strlist_take(&event->snapshots, name ? name : xstrdup(""));
    }
}

static int queue_for_each_project(struct hook_event *event, const struct object_id *commit,
                                  const struct object_id *replaced)
{
    int result = 0;
    take_snapshots(event);
    for (size_t i = 0; i < event->roots.count && !result; i++)
        result = queue_add(event->state, event->roots.items[i], event->snapshots.items[i], commit,
                           replaced);
    return result;
}

/*
 * post-rewrite tells of an amend too, but only after post-commit has woken the worker. The
 * reflog's last line, "OLD NEW who when\tcommit (amend): subject", tells in time.
 */
static void find_amended(struct object_id *old, const struct repo *repo,
                         const struct object_id *commit)
{
    char tail[REFLOG_TAIL_BYTES + 1] = "";
    char *path = path_join(repo->git_dir, "logs/HEAD");
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    const ssize_t got = size <= 0 ? 0
                                  : pread(fd, tail, REFLOG_TAIL_BYTES,
                                          size > REFLOG_TAIL_BYTES ? size - REFLOG_TAIL_BYTES : 0);
    file_close(&fd);
    free(path);
    const char *before = got > 1 ? memrchr(tail, '\n', (size_t)got - 1) : NULL;
    const char *line = before ? before + 1 : tail;
    if (!strstr(line, "\tcommit (amend)") || !object_id_parse(old, line) ||
        !text_after(line + OBJECT_ID_LENGTH + 1, commit->hex))
        *old = (struct object_id){""};
}

/* Commits that were made while a rebase had stopped are in no list of rewrites. */
static int queue_rebased(struct hook_event *event)
{
    char *onto = folder_read_text(event->repo->git_dir, "rebase-merge/onto");
    char *range = xformat("%s..HEAD", onto ? onto : "HEAD");
    struct commit_walk walk;
    int result = commit_walk_start(&walk, event->repo,
                                   &(struct walk_spec){.revisions = GIT_ARGS(range, "^ORIG_HEAD"),
                                                       .limit = -1,
                                                       .oldest_first = true});
    while (!result && commit_walk_next(&walk) > 0)
        result = queue_for_each_project(event, &walk.id, NULL);
    commit_walk_end(&walk);
    free(range);
    free(onto);
    return result;
}

static int after_rewrite(struct hook_event *event, const char *cause)
{
    const bool is_rebase = text_equal(cause, "rebase");
    struct buffer input = {0};
    struct strlist lines = {0};
    int result = isatty(STDIN_FILENO)
                     ? 0
                     : file_read_fd(&input, STDIN_FILENO, "git's list of rewritten commits",
                                    REWRITE_LIST_MAX);
    /* An amend within a rebase is listed again when that ends. */
    if (is_rebase || !repo_is_rebasing(event->repo))
        strlist_split(&lines, buffer_text(&input), input.length, '\n');
    for (size_t i = 0; i < lines.count && !result; i++) {
        struct object_id old;
        struct object_id new;
        const char *line = lines.items[i];
        if (object_id_parse(&old, line) && line[OBJECT_ID_LENGTH] &&
            object_id_parse(&new, line + OBJECT_ID_LENGTH + 1))
            result = queue_for_each_project(event, &new, &old);
    }
    if (!result && is_rebase)
        result = queue_rebased(event);
    strlist_free(&lines);
    buffer_free(&input);
    return result;
}

int hook_event_queue(struct hook_event *event, const char *hook, const char *argument)
{
    if (text_equal(hook, "post-rewrite"))
        return after_rewrite(event, argument);
    const bool is_merge = text_equal(hook, "post-merge");
    /* A rebase lists its commits when it ends, and a squashed merge has made none yet. */
    if (repo_is_rebasing(event->repo) || (is_merge && text_equal(argument, "1")))
        return 0;
    /* Only the new tip is queued, as a pull may bring thousands of commits. */
    struct object_id commit;
    struct object_id replaced;
    if (repo_resolve_fresh_head(&commit, event->repo) < 0)
        return ERROR_FAILED;
    if (is_merge) {
        char *text = folder_read_text(event->repo->git_dir, "ORIG_HEAD");
        object_id_parse(&replaced, text ? text : "");
        free(text);
    } else {
        find_amended(&replaced, event->repo, &commit);
    }
    return queue_for_each_project(event, &commit, &replaced);
}

void hook_event_free(struct hook_event *event)
{
    strlist_free(&event->snapshots);
    strlist_free(&event->roots);
}
