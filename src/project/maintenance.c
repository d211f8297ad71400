#include "project/maintenance.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "run/measure_lock.h"
#include "run/queue.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

/* In the store's folder. It is there while the latest attempt was a failure. */
#define FAILURE_MARK "gc.failed"

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

/* The store was read before the repository is, so no commit is newer than what we know. */
static int choose_unreachable(struct drop_list *out, struct project *project)
{
    struct names ids = {0};
    int result = reachable_list(&ids, &project->repo);
    if (result == 0)
        result = drop_choose_unreachable(out, project->store, &ids);
    names_free(&ids);
    return result;
}

static int drop_and_pack(struct maintenance *maintenance, struct project *project, int64_t limit_ns)
{
    struct store *store = project->store;
    int result = drop_choose_old_work(&maintenance->old_work, store, limit_ns);
    if (!result && maintenance->drops_unreachable)
        result = choose_unreachable(&maintenance->unreachable, project);
    if (result < 0 || maintenance->is_dry_run)
        return result;
    const struct gc_plan plan = {
        .is_thorough = !maintenance->is_unasked,
        .remotes_unused_since_ns = maintenance->unreachable.count ? INT64_MAX : limit_ns,
    };
    if (drop_apply(store, &maintenance->old_work) < 0 ||
        drop_apply(store, &maintenance->unreachable) < 0)
        return ERROR_FAILED;
    result = gc_pack(&maintenance->packing, store, &plan);
    const size_t dropped = maintenance->old_work.count + maintenance->unreachable.count;
    if (result == ERROR_FAILED && dropped)
        error_record_prefix("dropped %zu profile%s, but cannot pack the rest", dropped,
                            text_plural(dropped));
    return result;
}

/* Trimming comes first, since it may make the room that packing needs. */
int maintenance_run(struct maintenance *maintenance, struct project *project)
{
    const int64_t limit_ns = clock_epoch_ns() - maintenance->days * SECONDS_PER_DAY * NS_PER_SECOND;
    struct measure_lock lock = {-1, -1};
    maintenance->trim = (struct trim){project->state, limit_ns, maintenance->is_dry_run};
    maintenance->has_lock = maintenance->is_unasked || measure_lock_try(&lock, project->state);
    if ((maintenance->has_lock && trim_scratch(&maintenance->trim) == ERROR_FAILED) ||
        trim_caches(&maintenance->trim) == ERROR_FAILED)
        warn_user("%s", error_message());
    measure_lock_release(&lock);
    if (interrupt_check() < 0 || project_open_store(project) < 0 ||
        drop_and_pack(maintenance, project, limit_ns) < 0)
        return ERROR_FAILED;
    if (!maintenance->is_dry_run && folder_has(project->store_path, FAILURE_MARK)) {
        queue_set_trouble(project->state, NULL);
        folder_remove_entry(project->store_path, FAILURE_MARK);
    }
    return 0;
}

void maintenance_free(struct maintenance *maintenance)
{
    drop_list_free(&maintenance->old_work);
    drop_list_free(&maintenance->unreachable);
}

bool maintenance_is_due(const struct project *project)
{
    struct stat status;
    const bool has_just_failed =
        folder_stat(&status, project->store_path, FAILURE_MARK) &&
        status.st_mtime + SECONDS_PER_DAY > clock_epoch_ns() / NS_PER_SECOND;
    return !has_just_failed && gc_is_due(project->store_path);
}

void maintenance_start_if_due(const struct project *project)
{
    char *message = xstrdup(error_message());
    if (project->store && store_has_grown(project->store) && maintenance_is_due(project))
        project_start_worker(project);
    error_record("%s", message);
    free(message);
}

/* It takes the measure lock, since packing beside a measurement would spoil the times. */
void maintenance_run_unasked(struct project *project)
{
    struct maintenance maintenance = {.days = MAINTENANCE_DAYS, .is_unasked = true};
    struct measure_lock lock;
    if (measure_lock_take(&lock, project->state, true) == 0 && maintenance_is_due(project) &&
        maintenance_run(&maintenance, project) < 0 && !interrupt_pending()) {
        error_record_prefix("'perf gc' is due, but failed");
        queue_set_trouble(project->state, error_message());
        folder_write(project->store_path, FAILURE_MARK, "%s", "");
    }
    measure_lock_release(&lock);
    maintenance_free(&maintenance);
}
