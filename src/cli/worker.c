/* The background worker: it measures the queued commits one at a time, and ends with the queue. */
#include <stdlib.h>
#include <unistd.h>

#include "check/notice.h"
#include "cli/command.h"
#include "project/approve.h"
#include "project/maintenance.h"
#include "project/project.h"
#include "run/measure_lock.h"
#include "run/plan.h"
#include "run/queue.h"
#include "run/queued_environment.h"
#include "run/snapshot.h"
#include "store/catalog.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vcs/provenance.h"

enum { HANDOVER_MS = 100 };

struct worker {
    struct project home; /* its config is never loaded */
    int64_t stamp;       /* of the hook that started us, or 0 */
};

/* The work on one entry of the queue. */
struct service {
    const struct queue_entry *entry;
    struct snapshot snapshot;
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

static int measure_commit(struct service *service)
{
    struct project *project = &service->project;
    const struct queue_entry *entry = service->entry;
    struct run_context context = project_run_context(project);
    struct target target;
    context.is_background = true;
    context.overlay_source = &service->snapshot.overlay;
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
    result = request.has_gaps ? 0 : inherit_profiles(project, entry, &target);
    result = result ? result : plan_tasks(&tasks, &request);
    result = result ? result : collect_run(&context, &tasks, count_result, &measured);
    if (!result && measured)
        notice_if_worse(&context, &project->history,
                        &entry->commit); /* only a hint: the commit is measured anyway */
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
static int open_project(struct service *service, const struct project *home)
{
    struct project *project = &service->project;
    const char *prefix = service->snapshot.prefix;
    const char *queued_root = service->entry->root;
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
        service->snapshot.overlay.time_ns = 0; /* another tree's files are not the ones we saw */
    free(root);
    project->repo.is_offline = true;
    return 0;
}

/*
 * Where no sound config was taken at queueing, today's serves, but only while HEAD has gained
 * nothing from elsewhere: a stranger's branch could bring an overlay for our own commands to run.
 */
static int load_todays_config(bool *is_loaded, struct service *service, const struct project *home)
{
    struct project *project = &service->project;
    struct commit commit = {0};
    int result = open_project(service, home);
    if (!result)
        result = commit_read(&commit, &project->repo, &service->entry->commit);
    commit_free(&commit);
    if (result < 0)
        return result;
    char *name = snapshot_take(home->state, &project->repo, project->prefix, PROJECT_CONFIG, 0);
    snapshot_free(&service->snapshot);
    if (snapshot_read(&service->snapshot, home->state, name))
        result = provenance_range_is_own(is_loaded, &project->repo, &service->entry->commit,
                                         &service->snapshot.overlay.head);
    else if (project_has_config(project) && project_load_config(project) < 0)
        result = ERROR_FAILED;
    free(name);
    if (*is_loaded && project_load_config_copy(project, service->snapshot.config) < 0)
        result = ERROR_FAILED;
    return result;
}

/* ERROR_NOT_FOUND if the commit is gone. */
static int load_config(struct service *service, const struct project *home)
{
    bool is_loaded = service->snapshot.config && open_project(service, home) == 0 &&
                     project_load_config_copy(&service->project, service->snapshot.config) == 0;
    const int result = is_loaded ? 0 : load_todays_config(&is_loaded, service, home);
    if (result < 0 || !is_loaded)
        return result;
    /* If git cannot tell who wrote the config, the user can still approve it. */
    approve_check(&service->is_approved, &service->project, service->snapshot.is_linked);
    return service->is_approved && project_prepare_store(&service->project) < 0 ? ERROR_FAILED : 0;
}

/* Fails if the commit is to stay queued: after an interrupt, or until config or store is mended. */
static int serve_entry(const struct worker *worker, const struct queue_entry *entry)
{
    const struct project *home = &worker->home;
    struct service service = {.entry = entry};
    struct strlist own_environment = {0};
    snapshot_read(&service.snapshot, home->state, entry->snapshot);
    if (service.snapshot.stamp != worker->stamp)
        queued_environment_adopt(&own_environment, home->state, service.snapshot.stamp);
    int result = load_config(&service, home);
    const bool is_held = !result && !service.is_approved;
    bool can_wait = result < 0 && result != ERROR_NOT_FOUND;
    if (result == ERROR_NOT_FOUND)
        result = 0;
    else if (!result && !is_held)
        result = measure_commit(&service);
    can_wait |=
        result < 0 && service.project.store && store_write_has_failed(service.project.store);
    project_free(&service.project);
    snapshot_free(&service.snapshot);
    queued_environment_restore(&own_environment);
    if (interrupt_pending())
        return ERROR_INTERRUPTED;
    if (result < 0)
        error_record_prefix("%.*s was not measured", SHORT_ID_LENGTH, entry->commit.hex);
    queue_set_trouble(home->state, result < 0 ? error_message() : NULL);
    if (can_wait)
        return ERROR_FAILED;
    result = is_held ? queue_hold(home->state, entry) : queue_remove(entry);
    if (result < 0)
        queue_set_trouble(home->state, error_message());
    return result;
}

static int serve_first(const struct worker *worker)
{
    const char *state = worker->home.state;
    struct measure_lock lock;
    struct queue queue = {0};
    int result = measure_lock_take(&lock, state, true);
    if (result == ERROR_FAILED)
        queue_set_trouble(state, error_message());
    if (!result)
        queue_read(&queue, state);
    if (queue.count)
        result = serve_entry(worker, &queue.entries[0]);
    queue_free(&queue);
    measure_lock_release(&lock);
    return result;
}

static int serve_queue(const struct worker *worker)
{
    int result = 0;
    while (!result && queue_length(worker->home.state)) {
        result = serve_first(worker);
        if (interrupt_pending() == MEASURE_LOCK_YIELD_SIGNAL) {
            interrupt_clear();
            result = 0;
        }
    }
    snapshot_sweep(worker->home.state);
    return result;
}

/* A worker lets go of its lock for a moment before its last look at the queue. */
static void keep_environment(const char *state)
{
    do {
        measure_lock_wait_for_worker(state);
        if (queue_length(state))
            clock_sleep_ms(HANDOVER_MS);
    } while (!interrupt_pending() && queue_length(state) && measure_lock_has_worker(state));
}

static int run_worker(struct invocation *invocation)
{
    (void)invocation;
    closefrom(STDERR_FILENO + 1); /* whoever ran git may be waiting for these to close */
    interrupt_catch();
    interrupt_catch_signal(MEASURE_LOCK_YIELD_SIGNAL);
    struct worker worker = {.stamp = queued_environment_take_stamp()};
    struct project *home = &worker.home;
    int result = project_find(home, &plugin_registry);
    result = result ? result : folder_make(home->state);
    int offer = !result && worker.stamp ? queued_environment_offer(home->state, worker.stamp) : -1;
    /* A hook's worker gives up while we hold the lock, so look again after letting go of it. */
    for (bool is_first = true; !result && (is_first || queue_length(home->state));
         is_first = false) {
        int lock = measure_lock_become_worker(home->state);
        if (lock == ERROR_NOT_FOUND && is_first && offer >= 0)
            keep_environment(home->state);
        result = lock < 0 ? lock : serve_queue(&worker);
        if (!result && maintenance_is_due(home))
            maintenance_run_unasked(home);
        if (interrupt_pending() == MEASURE_LOCK_YIELD_SIGNAL)
            interrupt_clear();
        result = result ? result : interrupt_check();
        file_close(&lock);
    }
    file_close(&offer);
    project_free(home);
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
