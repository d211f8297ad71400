#include "cli/measuring.h"

#include "run/measure_lock.h"
#include "util/error.h"
#include "util/interrupt.h"

int measuring_run(struct invocation *invocation, const struct strlist *job_globs,
                  int (*work)(struct invocation *invocation, struct project *project))
{
    struct project *project = &invocation->project;
    if (project_find(project, &plugin_registry) < 0 || project_load_config(project) < 0)
        return ERROR_FAILED;
    if (!project->jobs.count)
        return error_set("%s has no jobs; add one ('perf help config')", project->config.path);
    if (project_check_job_globs(project, job_globs, NULL) < 0)
        return ERROR_FAILED;
    interrupt_catch();
    struct measure_lock lock = {-1, -1};
    const int result = measure_lock_take(&lock, project->state, false) < 0
                           ? ERROR_FAILED
                           : work(invocation, project);
    measure_lock_release(&lock);
    return result;
}
