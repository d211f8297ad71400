/* What the git hooks call. It only queues commits, and never opens the store: a commit waits on it.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/project.h"
#include "run/queue.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/commit_walk.h"
#include "vcs/projects.h"

enum { REFLOG_TAIL_BYTES = 8192, REWRITE_LIST_MAX = 1 << 26 };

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

static bool turn_to_first_project(struct project *project)
{
    struct strlist roots = {0};
    list_roots(&roots, &project->repo);
    const bool has_any = roots.count > 0;
    if (has_any)
        project_set_root(project, roots.items[0]);
    strlist_free(&roots);
    return has_any;
}

static int queue_for_each_project(const struct project *project, const struct object_id *commit,
                                  const struct object_id *replaced)
{
    struct strlist roots = {0};
    int result = 0;
    list_roots(&roots, &project->repo);
    for (size_t i = 0; i < roots.count && !result; i++)
        result = queue_add(project->state, roots.items[i], commit, replaced);
    strlist_free(&roots);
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

static int after_commit(const struct project *project)
{
    struct object_id commit;
    struct object_id amended;
    if (repo_is_rebasing(&project->repo))
        return 0;
    const int result = repo_resolve_fresh_head(&commit, &project->repo);
    if (result < 0)
        return result;
    find_amended(&amended, &project->repo, &commit);
    return queue_for_each_project(project, &commit, &amended);
}

/* Only the new tip: a pull may bring thousands of commits. A squash has made none yet. */
static int after_merge(const struct project *project, const char *is_squash)
{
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
    return result ? result : queue_for_each_project(project, &commit, &before);
}

/* Commits that were made while a rebase had stopped are in no list of rewrites. */
static int queue_rebased(const struct project *project)
{
    char *path = path_join(project->repo.git_dir, "rebase-merge/onto");
    char *onto = file_read_trimmed(path);
    char *range = xformat("%s..HEAD", onto ? onto : "HEAD");
    struct commit_walk walk;
    int result = commit_walk_start(&walk, &project->repo,
                                   &(struct walk_spec){.revisions = GIT_ARGS(range, "^ORIG_HEAD"),
                                                       .limit = -1,
                                                       .oldest_first = true});
    while (!result && commit_walk_next(&walk) > 0)
        result = queue_for_each_project(project, &walk.id, NULL);
    commit_walk_end(&walk);
    free(range);
    free(onto);
    free(path);
    return result;
}

static int after_rewrite(const struct project *project, const char *cause)
{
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
            result = queue_for_each_project(project, &new, &old);
    }
    if (!result && is_rebase)
        result = queue_rebased(project);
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
}

static int run_hook(struct invocation *invocation)
{
    const char *name = invocation_word(invocation, 0, "");
    const bool is_rewrite = text_equal(name, "post-rewrite");
    const bool is_merge = text_equal(name, "post-merge");
    if (!is_rewrite && !is_merge && !text_equal(name, "post-commit"))
        return error_set("name a hook: post-commit, post-rewrite or post-merge");
    if (text_equal(getenv("PERF_HOOK"), "0"))
        return EXIT_FINE;
    struct project project;
    int result = project_find_in_hook(&project);
    const char *from = ((const struct hook_options *)invocation->options.values)->from;
    if (!result && (!from || projects_welcome_hook(&project.repo, from)) &&
        turn_to_first_project(&project)) {
        if (!is_rewrite)
            say_notices(&project);
        result = is_rewrite ? after_rewrite(&project, invocation_word(invocation, 1, ""))
                 : is_merge ? after_merge(&project, invocation_word(invocation, 1, ""))
                            : after_commit(&project);
        if (!result && queue_length(project.state))
            result = project_start_worker(&project);
    }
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
