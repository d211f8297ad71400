/* What the git hooks call. It only queues commits, and never opens the store: a commit waits on it.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "project/project.h"
#include "run/queue.h"
#include "run/queued_environment.h"
#include "run/snapshot.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/commit_walk.h"
#include "vcs/projects.h"

enum { REFLOG_TAIL_BYTES = 8192, REWRITE_LIST_MAX = 1 << 26 };
/* Behind a longer queue, no further process stays to keep its environment. */
enum { KEPT_ENVIRONMENTS_MAX = 100 };

/* One run of a hook. */
struct queueing {
    struct project *project;
    int64_t stamp;
    struct strlist roots;
    struct strlist snapshots; /* a name for each root, once a commit is queued; "" for none */
};

struct hook_options {
    char *from;
};

/* The folders of this working tree that have a config: its top, and those of a monorepo. */
static void list_roots(struct strlist *roots, const struct repo *repo)
{
    struct strlist prefixes = {0};
    projects_list(&prefixes, repo);
    if (folder_has(repo->top, PROJECT_CONFIG))
        strlist_add(roots, repo->top);
    for (size_t i = 0; i < prefixes.count; i++) {
        char *root = path_join(repo->top, prefixes.items[i]);
        if (*prefixes.items[i] != '/' && folder_has(root, PROJECT_CONFIG))
            strlist_add(roots, root);
        free(root);
    }
    strlist_free(&prefixes);
}

/* Without a snapshot the commit is queued all the same, and the worker says what is wrong. */
static void take_snapshots(struct queueing *queueing)
{
    const struct project *project = queueing->project;
    for (size_t i = queueing->snapshots.count; i < queueing->roots.count; i++) {
        const char *prefix = queueing->roots.items[i] + strlen(project->repo.top);
        char *name = snapshot_take(project->state, &project->repo, prefix + (*prefix == '/'),
                                   PROJECT_CONFIG, queueing->stamp);
        strlist_take(&queueing->snapshots, name ? name : xstrdup(""));
    }
}

static int queue_for_each_project(struct queueing *queueing, const struct object_id *commit,
                                  const struct object_id *replaced)
{
    int result = 0;
    take_snapshots(queueing);
    for (size_t i = 0; i < queueing->roots.count && !result; i++)
        result = queue_add(queueing->project->state, queueing->roots.items[i],
                           queueing->snapshots.items[i], commit, replaced);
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

static int after_commit(struct queueing *queueing)
{
    const struct project *project = queueing->project;
    struct object_id commit;
    struct object_id amended;
    if (repo_is_rebasing(&project->repo))
        return 0;
    const int result = repo_resolve_fresh_head(&commit, &project->repo);
    if (result < 0)
        return result;
    find_amended(&amended, &project->repo, &commit);
    return queue_for_each_project(queueing, &commit, &amended);
}

/* Only the new tip: a pull may bring thousands of commits. A squash has made none yet. */
static int after_merge(struct queueing *queueing, const char *is_squash)
{
    const struct project *project = queueing->project;
    if (text_equal(is_squash, "1") || repo_is_rebasing(&project->repo))
        return 0;
    struct object_id commit;
    struct object_id before;
    char *path = path_join(project->repo.git_dir, "ORIG_HEAD");
    char *text = file_read_trimmed(path);
    object_id_parse(&before, text ? text : "");
    free(text);
    free(path);
    const int result = repo_resolve_fresh_head(&commit, &project->repo);
    return result ? result : queue_for_each_project(queueing, &commit, &before);
}

/* Commits that were made while a rebase had stopped are in no list of rewrites. */
static int queue_rebased(struct queueing *queueing)
{
    const struct project *project = queueing->project;
    char *path = path_join(project->repo.git_dir, "rebase-merge/onto");
    char *onto = file_read_trimmed(path);
    char *range = xformat("%s..HEAD", onto ? onto : "HEAD");
    struct commit_walk walk;
    int result = commit_walk_start(&walk, &project->repo,
                                   &(struct walk_spec){.revisions = GIT_ARGS(range, "^ORIG_HEAD"),
                                                       .limit = -1,
                                                       .oldest_first = true});
    while (!result && commit_walk_next(&walk) > 0)
        result = queue_for_each_project(queueing, &walk.id, NULL);
    commit_walk_end(&walk);
    free(range);
    free(onto);
    free(path);
    return result;
}

static int after_rewrite(struct queueing *queueing, const char *cause)
{
    const struct project *project = queueing->project;
    const bool is_rebase = text_equal(cause, "rebase");
    struct buffer input = {0};
    struct strlist lines = {0};
    int result = isatty(STDIN_FILENO)
                     ? 0
                     : file_read_fd(&input, STDIN_FILENO, "git's list of rewritten commits",
                                    REWRITE_LIST_MAX);
    /* An amend within a rebase is listed again when that ends. */
    if (is_rebase || !repo_is_rebasing(&project->repo))
        strlist_split(&lines, buffer_text(&input), input.length, '\n');
    for (size_t i = 0; i < lines.count && !result; i++) {
        struct object_id old;
        struct object_id new;
        const char *line = lines.items[i];
        if (object_id_parse(&old, line) && line[OBJECT_ID_LENGTH] &&
            object_id_parse(&new, line + OBJECT_ID_LENGTH + 1))
            result = queue_for_each_project(queueing, &new, &old);
    }
    if (!result && is_rebase)
        result = queue_rebased(queueing);
    strlist_free(&lines);
    buffer_free(&input);
    return result;
}

static void say_notices(const struct project *project)
{
    struct strlist lines = {0};
    queue_take_notices(&lines, project->state, NOTICE_FOR_HOOK);
    for (size_t i = 0; i < lines.count; i++)
        terminal_say("perf: %s", lines.items[i]);
    strlist_free(&lines);
    if (queue_has_held(project->state))
        terminal_say("perf: commits wait for you to approve the config; see 'perf status'");
}

/* Where there is a worker already, this one only keeps our environment for it. */
static int start_worker(const struct queueing *queueing)
{
    const struct project *project = queueing->project;
    char *program = NULL;
    if (self_path(&program) < 0)
        return ERROR_FAILED;
    struct strlist env = {0};
    strlist_take(&env, xformat(QUEUED_STAMP_VARIABLE "=%lld", (long long)queueing->stamp));
    if (getenv("PERF_STORE")) /* it may be relative */
        strlist_take(&env, xformat("PERF_STORE=%s", project->store_path));
    const struct child_spec spec = {.argv = (const char *const[]){program, "worker", NULL},
                                    .folder = project->root,
                                    .env = strlist_array(&env),
                                    .is_detached = true};
    pid_t pid = 0;
    const int result = child_spawn(
        &pid, &spec, (const int[]){CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL});
    strlist_free(&env);
    free(program);
    return result;
}

static int queue_commits(struct queueing *queueing, const char *hook, const char *argument)
{
    struct project *project = queueing->project;
    const bool is_rewrite = text_equal(hook, "post-rewrite");
    const size_t ahead = queue_length(project->state);
    project_set_root(project, queueing->roots.items[0]);
    if (!is_rewrite)
        say_notices(project);
    const int result = is_rewrite                       ? after_rewrite(queueing, argument)
                       : text_equal(hook, "post-merge") ? after_merge(queueing, argument)
                                                        : after_commit(queueing);
    if (result < 0)
        return result;
    if (queueing->snapshots.count && ahead < KEPT_ENVIRONMENTS_MAX)
        return start_worker(queueing);
    return ahead ? project_start_worker(project) : 0;
}

static int run_hook(struct invocation *invocation)
{
    const char *name = invocation_word(invocation, 0, "");
    if (!text_is_one_of(name, GIT_ARGS("post-commit", "post-rewrite", "post-merge")))
        return error_set("name a hook: post-commit, post-rewrite or post-merge");
    if (text_equal(getenv("PERF_HOOK"), "0"))
        return EXIT_FINE;
    struct project project;
    int result = project_find_in_hook(&project);
    const char *from = ((const struct hook_options *)invocation->options.values)->from;
    struct queueing queueing = {.project = &project, .stamp = clock_epoch_ns()};
    if (!result && (!from || projects_welcome_hook(&project.repo, from)))
        list_roots(&queueing.roots, &project.repo);
    if (queueing.roots.count)
        result = queue_commits(&queueing, name, invocation_word(invocation, 1, ""));
    strlist_free(&queueing.snapshots);
    strlist_free(&queueing.roots);
    if (result < 0)
        warn_user("perf will not measure this commit: %s", error_message());
    project_free(&project);
    return EXIT_FINE;
}

static const struct option_spec specs[] = {
    {"from", OPTION_TEXT, offsetof(struct hook_options, from), .value_name = "FILE",
     .help = "the calling hook; one outside the repository needs 'perf init' here"},
};
static const struct option_table table = OPTION_TABLE(specs, struct hook_options);

const struct command hook_command = {
    .name = "hook",
    .usage = "post-commit\npost-rewrite amend|rebase\npost-merge 0|1",
    .description =
        "What the git hooks run; a hook manager can call it too. It queues the new commits,\n"
        "starts the background worker and returns at once. PERF_HOOK=0 skips it.\n",
    .options = &table,
    .most_words = 2,
    .run = run_hook,
};
