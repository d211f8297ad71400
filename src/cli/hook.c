/*
 * perf hook, which the git hooks call, and perf worker, which it starts. A commit waits on the
 * first, so that only queues, and never opens the store.
 */
#include <stdlib.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "project/background.h"
#include "run/hook_event.h"
#include "run/worker.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/projects.h"

/* Behind a longer queue, no further process stays to keep its environment. */
enum { KEPT_ENVIRONMENTS_MAX = 100 };

struct hook_options {
    char *from;
};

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

static int queue_commits(struct project *project, const char *hook, const char *argument)
{
    struct hook_event event;
    int result = 0;
    if (!hook_event_init(&event, &project->repo, project->state))
        return 0;
    const size_t ahead = queue_length(project->state);
    project_set_root(project, event.roots.items[0]);
    if (!text_equal(hook, "post-rewrite"))
        say_notices(project);
    if (hook_event_queue(&event, hook, argument) < 0)
        result = ERROR_FAILED;
    /* Where there is a worker already, the new one only keeps our environment for it. */
    else if (event.snapshots.count && ahead < KEPT_ENVIRONMENTS_MAX)
        result = worker_start(project->root, project->store_path, event.stamp);
    else if (ahead)
        result = project_start_worker(project);
    hook_event_free(&event);
    return result;
}

static int run_hook(struct invocation *invocation)
{
    const char *name = invocation_word(invocation, 0, "");
    if (!text_is_one_of(name, GIT_ARGS("post-commit", "post-rewrite", "post-merge")))
        return error_set("name a hook: post-commit, post-rewrite or post-merge");
    if (text_equal(getenv("PERF_HOOK"), "0"))
        return EXIT_FINE;
    struct project *project = &invocation->project;
    int result = project_find_in_hook(project);
    const char *from = ((const struct hook_options *)invocation->options.values)->from;
    if (result == 0 && (!from || projects_welcome_hook(&project->repo, from)))
        result = queue_commits(project, name, invocation_word(invocation, 1, ""));
    if (result < 0)
        warn_user("perf will not measure this commit: %s", error_message());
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

/* Whoever ran git may be waiting for these to close. */
static void close_inherited_files(void)
{
    struct strlist numbers = {0};
    folder_list(&numbers, "/proc/self/fd");
    for (size_t i = 0; i < numbers.count; i++) {
        const int fd = (int)strtol(numbers.items[i], NULL, 10);
        if (fd > STDERR_FILENO)
            close(fd);
    }
    strlist_free(&numbers);
}

static int run_worker(struct invocation *invocation)
{
    (void)invocation;
    close_inherited_files();
    return background_run(&plugin_registry);
}

const struct command worker_command = {
    .name = "worker",
    .usage = "[OPTIONS]",
    .description =
        "Measures the queued commits, packs the store if that is due, and ends. The hooks\n"
        "start it in the background, and 'perf status' shows what it does.\n",
    .run = run_worker,
};
