#include "check/live.h"

#include <stdlib.h>

#include "check/breaches.h"
#include "check/explain.h"
#include "check/pairs.h"
#include "run/collect.h"
#include "run/measure_lock.h"
#include "run/paired_job.h"
#include "run/workspace.h"
#include "util/file.h"
#include "util/text.h"

static int build_sides(struct paired_job *paired, struct workspaces workspaces[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct workspace *workspace = NULL;
        struct profile *profile = &paired->pairs.profiles[side];
        progress_begin_task(paired->context->progress, "%s %s", workspaces[side].target->label,
                            paired->job->full_name);
        const int result = workspaces_prepare(&workspace, &workspaces[side], paired->job);
        if (result < 0)
            return result;
        outcome_set(&profile->outcome, workspace->outcome.kind, workspace->outcome.reason,
                    workspace->outcome.output);
        paired->folders[side] = workspace->folder;
    }
    return 0;
}

static void warn_of_libraries(struct comparison *out, const struct paired_job *paired)
{
    for (enum side side = 0; side < SIDES; side++) {
        char *warning =
            paired_job_is_running(paired, side)
                ? job_find_unused_library(paired->job, paired->context, paired->folders[side])
                : NULL;
        if (warning)
            comparison_warn(out, "%s", warning);
        free(warning);
    }
}

static int run_pairs(struct comparison *out, struct paired_job *paired,
                     struct workspaces workspaces[SIDES])
{
    const struct job *job = paired->job;
    int result = build_sides(paired, workspaces);
    if (result < 0)
        return result;
    warn_of_libraries(out, paired);
    progress_begin_task(paired->context->progress, "%s %s", job->full_name,
                        job->collector->about.name);
    if ((result = paired_job_run_all_sizes(paired)) < 0)
        return result;
    return paired_job_time_cases(
        paired, (struct workspaces *const[SIDES]){&workspaces[SIDE_OLD], &workspaces[SIDE_NEW]});
}

/* The jobs that a change drops from the config are found only in checkouts. */
static bool can_use_stored(const struct live_request *request)
{
    const struct run_context *context = request->context;
    if (!request->reused_count || !context->store)
        return false;
    char *config = path_join(context->prefix, PROJECT_CONFIG);
    const bool is_same =
        repo_git(NULL, context->repo, NULL,
                 GIT_ARGS("--literal-pathspecs", "diff-tree", "-r", "--quiet", request->old->name,
                          request->new->name, "--", config)) == 0;
    free(config);
    return is_same;
}

void live_keep(const struct live_request *request, const struct profile *old,
               const struct profile *new)
{
    if (!request->kept || !new->tree.count)
        return;
    for (size_t i = 0; i < request->kept->count; i++)
        if (text_equal(request->kept->items[i].header.job, old->header.job))
            return;
    profile_copy(profile_list_add(&request->kept[SIDE_OLD]), old);
    profile_copy(profile_list_add(&request->kept[SIDE_NEW]), new);
}

static bool use_stored(struct comparison *out, const struct live_request *request,
                       const struct job *job, const struct gate_settings *gate,
                       struct workspaces workspaces[SIDES])
{
    struct profile profiles[SIDES] = {0};
    const size_t first = out->change_count;
    bool is_used = collect_read_current(&profiles[SIDE_NEW], &workspaces[SIDE_NEW], job) &&
                   collect_read_current(&profiles[SIDE_OLD], &workspaces[SIDE_OLD], job);
    for (enum side side = 0; side < SIDES; side++)
        job_mark(&profiles[side], job);
    is_used = is_used && pairs_conclude_stored(out, profiles, gate, job->pipeline);
    if (is_used) {
        breaches_note_rules(out, job->rules, &profiles[SIDE_NEW]);
        explain_changes(out, first, profiles, workspaces);
        live_keep(request, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
    }
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&profiles[side]);
    return is_used;
}

static int compare_job(struct comparison *out, const struct live_request *request,
                       const struct job *job, struct workspaces workspaces[SIDES])
{
    struct options gate;
    struct paired_job paired;
    const size_t first = out->change_count;
    int result = 0;
    job_gate(&gate, job, request->gate);
    paired_job_init(&paired, request->context, job, gate.values, request->job_count);
    if (can_use_stored(request) && use_stored(out, request, job, gate.values, workspaces)) {
        ++*request->reused_count;
        goto done;
    }
    measure_lock_announce(paired.context->state, request->new->name, job->full_name);
    result = run_pairs(out, &paired, workspaces);
    if (result < 0)
        goto done;
    pairs_conclude(out, &paired.pairs, job->pipeline);
    breaches_note_rules(out, job->rules, &paired.pairs.profiles[SIDE_NEW]);
    explain_changes(out, first, paired.pairs.profiles, workspaces);
    live_keep(request, &paired.pairs.profiles[SIDE_OLD], &paired.pairs.profiles[SIDE_NEW]);
done:
    paired_job_free(&paired);
    progress_end_task(request->context->progress);
    options_free(&gate);
    return result;
}

/* Of the config that a side's own commit holds. False if it has none that can be read. */
static bool list_own_jobs(struct strlist *names, const struct workspaces *workspaces)
{
    if (!workspaces->count || !workspaces->items[0]->folder)
        return false;
    struct config config = {0};
    char *path = path_join(workspaces->items[0]->folder, PROJECT_CONFIG);
    const bool is_read = config_load(&config, path, path) == 0;
    for (size_t i = 0; is_read && i < config.job_count; i++)
        strlist_add(names, config.jobs[i].name);
    config_free(&config);
    free(path);
    return is_read;
}

/* Only today's jobs run, so one that the change drops from the config would leave unnoticed. */
static void remark_on_dropped_jobs(struct comparison *out, const struct live_request *request,
                                   const struct workspaces workspaces[SIDES])
{
    struct strlist old = {0};
    struct strlist new = {0};
    struct strlist run = {0};
    for (size_t i = 0; i < request->job_count; i++)
        strlist_add(&run, request->jobs[i]->definition->name);
    bool covers_all =
        list_own_jobs(&old, &workspaces[SIDE_OLD]) && list_own_jobs(&new, &workspaces[SIDE_NEW]);
    for (size_t i = 0; i < new.count; i++)
        covers_all &= strlist_has(&run, new.items[i]);
    for (size_t i = 0; covers_all && i < old.count; i++)
        if (!strlist_has(&run, old.items[i]))
            comparison_add_remark(out, &(struct profile_header){.job = old.items[i]}, JOB_GONE,
                                  "only the old side's config has it", NULL);
    strlist_free(&old);
    strlist_free(&new);
    strlist_free(&run);
}

int live_compare(struct comparison *out, const struct live_request *request)
{
    struct workspaces workspaces[SIDES] = {
        {.context = request->context, .target = request->old, .slots = "b"},
        {.context = request->context, .target = request->new, .slots = "a"},
    };
    int result = 0;
    progress_start(request->context->progress, request->job_count);
    for (size_t i = 0; i < request->job_count && !result; i++)
        result = compare_job(out, request, request->jobs[i], workspaces);
    if (!result && !request->is_partial)
        remark_on_dropped_jobs(out, request, workspaces);
    for (enum side side = 0; side < SIDES; side++)
        workspaces_free(&workspaces[side]);
    return result;
}
