#include "project/background.h"

#include <stdlib.h>

#include "check/notice.h"
#include "project/approve.h"
#include "project/maintenance.h"
#include "run/plan.h"
#include "run/worker.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/provenance.h"

/* The work on one entry of the queue. */
struct queued_commit {
    const struct queue_entry *entry;
    struct snapshot *snapshot;
    struct project project;
    bool is_approved;
};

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

static int measure_commit(struct queued_commit *queued)
{
    struct project *project = &queued->project;
    const struct queue_entry *entry = queued->entry;
    struct run_context context = project_run_context(project);
    struct target target;
    context.is_background = true;
    context.overlay_source = &queued->snapshot->overlay;
    int result = target_of_commit(&target, &context, &entry->commit);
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
        .context = &context,
        .targets = &target,
        .target_count = 1,
        .jobs = jobs,
        .job_count = job_count,
        .has_gaps = has_advanced(context.repo, entry),
        .base = entry->replaced,
    };
    if ((!request.has_gaps && inherit_profiles(project, entry, &target) < 0) ||
        plan_tasks(&tasks, &request) < 0 ||
        collect_run(&context, &tasks, count_result, &measured) < 0)
        result = ERROR_FAILED;
    else if (measured) /* a notice is only a hint, so its failure does not count */
        notice_if_worse(&context, &project->history, &entry->commit);
    free(tasks.items);
    free(jobs);
    return result;
}

static bool find_in(struct project *project, const char *folder, const struct project *home)
{
    project_free(project);
    return *folder == '/' && project_find_from(project, home->registry, folder) == 0 &&
           text_equal(project->state, home->state);
}

/*
 * The branch that is checked out now may lack the config or its whole folder, and the working tree
 * that the commit was made in may have been moved or removed.
 */
static int open_project(struct queued_commit *queued, const struct project *home)
{
    struct project *project = &queued->project;
    const char *prefix = queued->snapshot->prefix;
    const char *queued_root = queued->entry->root;
    const size_t cut = prefix && text_ends_with(queued_root, prefix) ? strlen(prefix) : 0;
    char *folder = xstrndup(queued_root, strlen(queued_root) - cut);
    const bool is_in_place = find_in(project, folder, home);
    const bool is_found = is_in_place || find_in(project, home->repo.top, home);
    free(folder);
    if (!is_found)
        return ERROR_FAILED;
    char *root = prefix ? path_join(project->repo.top, prefix)
                        : xstrdup(is_in_place ? project->here : home->root);
    project_set_root(project, root);
    if (!text_equal(root, queued_root))
        queued->snapshot->overlay.time_ns = 0; /* another tree's files are not the ones we saw */
    free(root);
    project->repo.is_offline = true;
    return 0;
}

/*
 * Where no sound config was taken at queueing, today's serves, but only while HEAD has gained
 * nothing from elsewhere: a stranger's branch could bring an overlay for our own commands to run.
 */
static int load_todays_config(bool *is_loaded, struct queued_commit *queued,
                              const struct project *home)
{
    struct project *project = &queued->project;
    struct commit commit = {0};
    int result = open_project(queued, home);
    if (!result)
        result = commit_read(&commit, &project->repo, &queued->entry->commit);
    commit_free(&commit);
    if (result < 0)
        return result;
    char *name = snapshot_take(home->state, &project->repo, project->prefix, PROJECT_CONFIG, 0);
    snapshot_free(queued->snapshot);
    if (snapshot_read(queued->snapshot, home->state, name))
        result = provenance_range_is_own(is_loaded, &project->repo, &queued->entry->commit,
                                         &queued->snapshot->overlay.head);
    else if (project_has_config(project) && project_load_config(project) < 0)
        result = ERROR_FAILED;
    free(name);
    if (*is_loaded && project_load_config_copy(project, queued->snapshot->config) < 0)
        result = ERROR_FAILED;
    return result;
}

/* ERROR_NOT_FOUND if the commit is gone. */
static int load_config(struct queued_commit *queued, const struct project *home)
{
    bool is_loaded = queued->snapshot->config && open_project(queued, home) == 0 &&
                     project_load_config_copy(&queued->project, queued->snapshot->config) == 0;
    const int result = is_loaded ? 0 : load_todays_config(&is_loaded, queued, home);
    if (result < 0 || !is_loaded)
        return result;
    /* If git cannot tell who wrote the config, the user can still approve it. */
    approve_check(&queued->is_approved, &queued->project, queued->snapshot->is_linked);
    return queued->is_approved && project_prepare_store(&queued->project) < 0 ? ERROR_FAILED : 0;
}

static int serve_entry(enum entry_fate *fate, void *home, const struct queue_entry *entry,
                       struct snapshot *snapshot)
{
    struct queued_commit queued = {.entry = entry, .snapshot = snapshot};
    int result = load_config(&queued, home);
    if (result == ERROR_NOT_FOUND) {
        result = 0;
    } else if (result < 0) {
        *fate = ENTRY_KEPT;
    } else if (!queued.is_approved) {
        *fate = ENTRY_HELD;
    } else {
        result = measure_commit(&queued);
        if (result < 0 && store_write_has_failed(queued.project.store))
            *fate = ENTRY_KEPT;
    }
    project_free(&queued.project);
    return result;
}

static void maintain(void *home)
{
    if (maintenance_is_due(home))
        maintenance_run_unasked(home);
}

int background_run(const struct registry *registry)
{
    struct project home; /* its config is never loaded */
    int result = project_find(&home, registry);
    if (result == 0)
        result = worker_run(&(struct worker){home.state, &home, serve_entry, maintain});
    project_free(&home);
    return result == ERROR_NOT_FOUND ? 0 : result;
}
