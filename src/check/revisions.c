#include "check/revisions.h"

#include <stdlib.h>

#include "check/doubts.h"
#include "check/live.h"
#include "check/stored_revisions.h"
#include "run/test_jobs.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

/* The target with this name, which is a full id or WORK. */
static int find_target(struct target *out, const struct gate_request *request, const char *name)
{
    struct object_id id;
    if (object_id_parse(&id, name))
        return target_of_commit(out, request->context, &id);
    *out = (struct target){.name = PROFILE_WORK, .label = PROFILE_WORK};
    return request->is_stored ? 0 : target_of_work(out, request->context);
}

static int compare_stored(struct comparison *out, struct strlist *imported_jobs,
                          const struct gate_request *request, const struct target *const *targets)
{
    const struct revisions_request stored = {
        .context = request->context,
        .history = request->history,
        .old = targets[SIDE_OLD],
        .new = targets[SIDE_NEW],
        .job_globs = request->job_globs,
        .rules = {.jobs = request->jobs,
                  .gate = request->gate,
                  .crosses_keys = request->crosses_keys},
        .imported_jobs = imported_jobs,
    };
    return stored_revisions_compare(out, &request->tally->lacks_damaged, &stored);
}

int revisions_list_imported(struct strlist *out, const struct gate_request *request,
                            const struct target *old, const struct target *new)
{
    struct comparison unused = {0};
    const int result = compare_stored(&unused, out, request, (const struct target *[]){old, new});
    comparison_free(&unused);
    return result;
}

/*
 * Counts the instructions of a job whose timings told nothing. They stand in for its time, so they
 * get that threshold. The user did not ask for them, so it is no error if they cannot be had.
 */
static int count_instead(struct comparison *out, struct live_request live, const struct job *timed,
                         const struct registry *registry)
{
    struct job job;
    struct options gate;
    struct comparison counted = {0};
    job_gate(&gate, timed, live.gate);
    const double threshold =
        policy_threshold(&(struct traits){NOISE_TIMING}, EVIDENCE_PAIRED, gate.values);
    options_set(&gate, options_find(gate.table, "threshold"), number_exact(threshold).text);
    job_borrow(&job, timed, plugin_find(registry, PLUGIN_COLLECTOR, "instructions"));
    options_set(&job.options, options_find(job.options.table, "source"), "compiler");
    live.jobs = (const struct job *[]){&job};
    live.job_count = 1;
    live.gate = &gate;
    const int result = live_compare(&counted, &live);
    if (!result && !counted.remark_count)
        comparison_take_changes(out, &counted);
    comparison_free(&counted);
    options_free(&gate);
    job_return(&job);
    return result;
}

/* Not where the user asked for a quick check, since counting takes two more builds. */
static bool could_count(const struct live_request *live, const struct job *job)
{
    struct options gate;
    job_gate(&gate, job, live->gate);
    const int64_t budget = ((const struct gate_settings *)gate.values)->budget_ns;
    options_free(&gate);
    if (budget && budget < GATE_BUDGET_SECONDS * NS_PER_SECOND)
        return false;
    for (size_t i = 0; i < live->job_count; i++)
        if (text_equal(live->jobs[i]->full_name, job->full_name) &&
            text_equal(live->jobs[i]->collector->about.name, "instructions"))
            return false;
    return job->definition->build &&
           text_equal(job->collector->about.name, PROFILE_DEFAULT_COLLECTOR);
}

static int compare_live(struct comparison *out, const struct side_configs *configs,
                        const struct gate_request *request, const struct target *const *targets)
{
    const struct job **jobs = xcalloc(request->jobs->count, sizeof(struct job *));
    struct live_request live = {
        request->context,      targets[SIDE_OLD],
        targets[SIDE_NEW],     jobs,
        .gate = request->gate, .reused_count = request->is_forced ? NULL : &request->tally->reused,
        .configs = configs};
    for (size_t i = 0; i < request->jobs->count; i++)
        if (job_select(&request->jobs->items[i], request->job_globs))
            jobs[live.job_count++] = &request->jobs->items[i];
    int result = live.job_count ? live_compare(out, &live) : 0;
    for (size_t i = 0; i < live.job_count && !result; i++)
        if (comparison_verdict(out) == VERDICT_UNKNOWN &&
            doubts_lack_evidence(out, jobs[i]->full_name) && could_count(&live, jobs[i]))
            result = count_instead(out, live, jobs[i], request->registry);
    free(jobs);
    return result;
}

int revisions_compare(struct comparison *out, struct side_configs *configs,
                      const struct gate_request *request, const struct target *old,
                      const struct target *new)
{
    const struct target *const targets[SIDES] = {old, new};
    struct gate_request ruled = *request;
    side_configs_load(configs,
                      &(struct side_configs_request){request->context, request->registry,
                                                     request->jobs, request->gate, old, new});
    if (!request->keeps_rules)
        ruled.jobs = &configs->jobs;
    if (request->is_stored || !request->jobs->count)
        return compare_stored(out, NULL, &ruled, targets);
    struct strlist imported = {0};
    const int result = compare_stored(out, &imported, &ruled, targets);
    strlist_free(&imported);
    return result < 0 ? result : compare_live(out, configs, &ruled, targets);
}

int revisions_compare_named(struct comparison *out, const struct gate_request *request,
                            const char *old, const char *new)
{
    struct target before, after;
    struct side_configs configs;
    if (find_target(&before, request, old) < 0 || find_target(&after, request, new) < 0)
        return ERROR_FAILED;
    const int result = revisions_compare(out, &configs, request, &before, &after);
    side_configs_free(&configs);
    return result;
}
