/* The background worker: it measures the queued commits one at a time, and ends with the queue. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/notice.h"
#include "cli/project.h"
#include "cli/upkeep.h"
#include "run/plan.h"
#include "run/queue.h"
#include "run/turn.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"

static int count_result(void *context, const struct task *task, const struct profile *profile)
{
    (void)task;
    *(size_t *)context += profile != NULL;
    return 0;
}

static int inherit_profiles(const struct project *project, const struct queue_entry *entry,
                            const struct target *target)
{
    struct profile_header header = {0};
    struct strlist sources = {0};
    int result = 0;
    target_describe(&header, target);
    if (*entry->replaced.hex)
        strlist_add(&sources, entry->replaced.hex);
    commit_list_twins(&sources, &project->repo, &entry->commit, &target->tree);
    for (size_t i = 0; i < sources.count && !result; i++)
        result = catalog_inherit(project->store, sources.items[i], &header);
    strlist_free(&sources);
    profile_header_free(&header);
    return result;
}

/* After a merge or a pull, as opposed to a rewrite, the old commit is still in the history. */
static bool has_advanced(const struct repo *repo, const struct queue_entry *entry)
{
    return *entry->replaced.hex && repo_git(NULL, repo, NULL,
                                            GIT_ARGS("merge-base", "--is-ancestor",
                                                     entry->replaced.hex, entry->commit.hex)) == 0;
}

static int measure_commit(struct project *project, const struct queue_entry *entry)
{
    struct lab lab = project_lab(project);
    struct target target;
    lab.is_background = true;
    int result = target_of_commit(&target, &lab, &entry->commit);
    if (result < 0)
        return result == ERROR_NOT_FOUND ? 0 : result; /* dropped and pruned since */

    struct task_list tasks = {0};
    const struct job **jobs = xcalloc(project->jobs.count, sizeof(struct job *));
    size_t job_count = 0;
    size_t measured = 0;
    for (size_t i = 0; i < project->jobs.count; i++)
        if (project->jobs.items[i].definition->runs_in_hook)
            jobs[job_count++] = &project->jobs.items[i];
    const struct plan_request request = {
        .lab = &lab,
        .targets = &target,
        .target_count = 1,
        .jobs = jobs,
        .job_count = job_count,
        .has_gaps = has_advanced(lab.repo, entry),
        .base = entry->replaced,
    };
    result = request.has_gaps ? 0 : inherit_profiles(project, entry, &target);
    result = result ? result : plan_tasks(&tasks, &request);
    result = result ? result : collect_run(&lab, &tasks, count_result, &measured);
    if (!result && measured)
        notice_if_worse(project, &entry->commit); /* only a hint: the commit is measured anyway */
    free(tasks.items);
    free(jobs);
    return result;
}

/* Fails if the commit is to stay queued: after an interrupt, or until config or store is mended. */
static int serve_entry(const struct project *home, const struct queue_entry *entry)
{
    struct project project;
    /* The working tree that the commit was made in may have been moved or removed. */
    const bool has_root = *entry->root == '/' && folder_has(entry->root, PROJECT_CONFIG);
    int result = project_find(&project, has_root ? entry->root : home->root);
    project.skips_upkeep = true;
    project.repo.is_offline = true;
    result = result ? result : project_load_config(&project);
    result = result ? result : project_prepare_store(&project);
    bool can_wait = result < 0;
    result = result ? result : measure_commit(&project, entry);
    can_wait |= result < 0 && project.store && store_write_has_failed(project.store);
    project_free(&project);
    if (interrupt_pending())
        return ERROR_INTERRUPTED;
    if (result < 0)
        error_record_prefix("%.*s was not measured", SHORT_ID_LENGTH, entry->commit.hex);
    queue_set_trouble(home->state, result < 0 ? error_message() : NULL);
    if (can_wait)
        return ERROR_FAILED;
    result = queue_remove(entry);
    if (result < 0)
        queue_set_trouble(home->state, error_message());
    return result;
}

static int serve_first(const struct project *home)
{
    struct turn turn;
    struct queue queue = {0};
    int result = turn_take(&turn, home->state, true);
    if (result == ERROR_FAILED)
        queue_set_trouble(home->state, error_message());
    if (!result)
        queue_read(&queue, home->state);
    if (queue.count)
        result = serve_entry(home, &queue.entries[0]);
    queue_free(&queue);
    turn_release(&turn);
    return result;
}

static int serve_queue(const struct project *home)
{
    int result = 0;
    while (!result && queue_length(home->state)) {
        result = serve_first(home);
        if (interrupt_pending() == TURN_YIELD_SIGNAL) {
            interrupt_clear();
            result = 0;
        }
    }
    return result;
}

static int run_worker(struct invocation *invocation)
{
    (void)invocation;
    closefrom(STDERR_FILENO + 1); /* whoever ran git may be waiting for these to close */
    interrupt_catch();
    interrupt_catch_signal(TURN_YIELD_SIGNAL);
    struct project home;
    int result = project_find(&home, NULL);
    home.skips_upkeep = true;
    result = result ? result : folder_make(home.state);
    /* A hook starts no worker while we hold the lock, so look again after letting go of it. */
    for (bool is_first = true; !result && (is_first || queue_length(home.state));
         is_first = false) {
        int lock = turn_become_worker(home.state);
        result = lock < 0 ? lock : serve_queue(&home);
        if (!result && upkeep_is_due(&home))
            upkeep_run_unasked(&home);
        if (interrupt_pending() == TURN_YIELD_SIGNAL)
            interrupt_clear();
        result = result ? result : interrupt_check();
        file_close(&lock);
    }
    project_free(&home);
    return result == ERROR_NOT_FOUND ? EXIT_FINE : result;
}

const struct command worker_command = {
    .name = "worker",
    .usage = "[OPTIONS]",
    .description =
        "Measures the queued commits, packs the store if that is due, and ends. The hooks\n"
        "start it in the background, and 'perf status' shows what it does.\n",
    .run = run_worker,
};
