#include "check/live.h"

#include <stdlib.h>

#include "check/breaches.h"
#include "check/explain.h"
#include "check/identical.h"
#include "check/pairs.h"
#include "run/collect.h"
#include "run/environment.h"
#include "run/measure_lock.h"
#include "run/outside_files.h"
#include "run/paired_job.h"
#include "run/test_jobs.h"
#include "run/workspace.h"
#include "util/file.h"
#include "util/text.h"

/* A job as each side runs it. It points into itself. */
struct sided_job {
    struct config_job definitions[SIDES];
    struct job jobs[SIDES];
};

/* The ways to define the sides, of which the next is tried while one fails. */
static const enum ownership attempts[][SIDES] = {
    {OWN_BUILD, OWN_BUILD}, {OWN_EVERYTHING, OWN_BUILD}, {OWN_NOTHING, OWN_NOTHING}};

static void define_sides(struct sided_job *out, const struct live_request *request,
                         const struct job *job, size_t attempt)
{
    for (enum side side = 0; side < SIDES; side++) {
        side_configs_define(&out->definitions[side], request->configs, job->definition, side,
                            attempts[attempt][side]);
        out->jobs[side] = *job;
        out->jobs[side].definition = &out->definitions[side];
    }
}

static uint64_t key_of(const struct sided_job *sided, enum side side)
{
    return job_key(&sided->jobs[side], NULL);
}

/* A commit whose own config has the job is not, so a change cannot switch a job off this way. */
static bool is_too_old(const struct live_request *request, const struct job *job, enum side side)
{
    const struct repo *repo = request->context->repo;
    const struct target *target = side == SIDE_OLD ? request->old : request->new;
    struct object_id since;
    return job->definition->since && !side_configs_have(request->configs, job->definition, side) &&
           repo_resolve(&since, repo, job->definition->since) == 0 &&
           repo_git(NULL, repo, NULL,
                    GIT_ARGS("merge-base", "--is-ancestor", since.hex, target->head.hex)) < 0;
}

static int build_sides(const struct workspace *built[SIDES], const struct live_request *request,
                       struct paired_job *paired, struct workspaces workspaces[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        if (is_too_old(request, paired->job, side)) {
            outcome_set(&paired->pairs.profiles[side].outcome, OUTCOME_FAILED,
                        "the commit is older than the job's 'since'", NULL);
            continue;
        }
        progress_begin_task(paired->context->progress, "%s %s", workspaces[side].target->label,
                            paired->job->full_name);
        const struct job job = paired_job_of_side(paired, side);
        const int result = workspaces_prepare(&built[side], &workspaces[side], &job);
        if (result < 0)
            return result;
        const struct outcome *outcome = &built[side]->outcome;
        outcome_set(&paired->pairs.profiles[side].outcome, outcome->kind, outcome->reason,
                    outcome->output);
        paired->folders[side] = built[side]->folder;
        char *reason =
            side == SIDE_NEW ? outside_files_find_built(&job, paired->context, built[side]) : NULL;
        if (reason)
            outcome_set(&paired->pairs.profiles[side].outcome, OUTCOME_FAILED, reason, NULL);
        free(reason);
    }
    return 0;
}

static void warn_of_libraries(struct comparison *out, const struct paired_job *paired)
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct job job = paired_job_of_side(paired, side);
        char *warning = paired_job_is_running(paired, side)
                            ? job_find_unused_library(&job, paired->context, paired->folders[side])
                            : NULL;
        if (warning)
            comparison_warn(out, "%s", warning);
        free(warning);
    }
}

/* Returns 1 if the builds are identical, which is then in `out`. */
static int run_pairs(struct comparison *out, const struct live_request *request,
                     struct paired_job *paired, struct workspaces workspaces[SIDES])
{
    const struct job old = paired_job_of_side(paired, SIDE_OLD);
    const struct job new = paired_job_of_side(paired, SIDE_NEW);
    const struct workspace *built[SIDES] = {0};
    int result = build_sides(built, request, paired, workspaces);
    if (result < 0)
        return result;
    warn_of_libraries(out, paired);
    progress_begin_task(paired->context->progress, "%s %s", new.full_name,
                        new.collector->about.name);
    if (request->reused_count && !request->kept && paired_job_is_running(paired, SIDE_OLD) &&
        paired_job_is_running(paired, SIDE_NEW) && job_key(&old, NULL) == job_key(&new, NULL))
        result = identical_conclude(out, paired->context, &new, paired->pairs.gate, built);
    if (result != 0 || (result = paired_job_run_all_sizes(paired)) < 0)
        return result;
    return paired_job_time_cases(
        paired, (struct workspaces *const[SIDES]){&workspaces[SIDE_OLD], &workspaces[SIDE_NEW]});
}

bool live_can_use_stored(const struct live_request *request)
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

static bool has_failed(const struct paired_job *paired, enum side side)
{
    const enum outcome_kind kind = paired->pairs.profiles[side].outcome.kind;
    return kind != OUTCOME_OK && kind != OUTCOME_TIMEOUT;
}

/*
 * The next attempt that defines a failing side otherwise, or 0. A new side that fails as its own
 * commit defines it has failed, unless today's command needs today's build on both.
 */
static size_t find_next_attempt(const struct live_request *request, const struct paired_job *paired,
                                const struct sided_job *tried, size_t attempt)
{
    while (++attempt < COUNT_OF(attempts)) {
        struct sided_job next;
        define_sides(&next, request, paired->job, attempt);
        bool may_mend = has_failed(paired, SIDE_OLD);
        for (enum side side = 0; side < SIDES; side++)
            may_mend &= !has_failed(paired, side) || key_of(&next, side) != key_of(tried, side);
        if (may_mend)
            return attempt;
    }
    return 0;
}

static void warn_of_definitions(struct comparison *out, const struct sided_job *sided,
                                size_t attempt)
{
    const char *name = sided->definitions[SIDE_NEW].name;
    if (attempts[attempt][SIDE_OLD] == OWN_EVERYTHING)
        comparison_warn(out, "the old side cannot run the new command of %s, so it ran its own",
                        name);
    else if (attempts[attempt][SIDE_OLD] == OWN_NOTHING)
        comparison_warn(out, "%s fails with the old side's own build, so both sides got today's",
                        name);
    else if (key_of(sided, SIDE_OLD) != key_of(sided, SIDE_NEW))
        comparison_warn(out, "the sides differ in the build or env of %s, and each got its own",
                        name);
}

static int measure_job(struct comparison *out, const struct live_request *request,
                       const struct job *job, const struct gate_settings *gate,
                       struct workspaces workspaces[SIDES])
{
    const size_t first = out->change_count;
    size_t attempt = 0;
    int result = 0;
    measure_lock_announce(request->context->state, request->new->name, job->full_name);
    do {
        struct sided_job sided;
        struct paired_job paired;
        struct profile *profiles = paired.pairs.profiles;
        define_sides(&sided, request, job, attempt);
        paired_job_init(&paired, request->context, job, gate, request->job_count);
        for (enum side side = 0; side < SIDES; side++)
            paired.definitions[side] = &sided.definitions[side];
        result = run_pairs(out, request, &paired, workspaces);
        const size_t next = result == 0 ? find_next_attempt(request, &paired, &sided, attempt) : 0;
        if (result == 0 && !next) {
            for (enum side side = 0; side < SIDES; side++)
                environment_hide_in_messages(&profiles[side], &sided.jobs[side]);
            if (!has_failed(&paired, SIDE_OLD))
                warn_of_definitions(out, &sided, attempt);
            pairs_conclude(out, &paired.pairs, job->pipeline);
            breaches_note_rules(out, job->rules, &profiles[SIDE_NEW]);
            explain_changes(out, first, profiles, workspaces);
            live_keep(request, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
        }
        paired_job_free(&paired);
        attempt = next;
    } while (attempt);
    return result < 0 ? result : 0;
}

static int compare_job(struct comparison *out, const struct live_request *request,
                       const struct job *job, struct workspaces workspaces[SIDES])
{
    struct options gate;
    int result = 0;
    job_gate(&gate, job, request->gate);
    if (is_too_old(request, job, SIDE_NEW))
        comparison_add_remark(out, &(struct profile_header){.job = job->full_name},
                              JOB_INCOMPARABLE, "the new side is older than the job's 'since'",
                              NULL);
    else if (live_can_use_stored(request) && use_stored(out, request, job, gate.values, workspaces))
        ++*request->reused_count;
    else
        result = measure_job(out, request, job, gate.values, workspaces);
    progress_end_task(request->context->progress);
    options_free(&gate);
    return result;
}

/* The tests of one side, as its own build makes them. Returns 1 if it cannot tell. */
static int list_tests(struct test_jobs *out, const struct live_request *request,
                      const struct job *suite, struct workspaces workspaces[SIDES], enum side side)
{
    struct sided_job sided;
    define_sides(&sided, request, suite, 0);
    progress_begin_task(request->context->progress, "%s %s", workspaces[side].target->label,
                        suite->full_name);
    const int result = test_jobs_list(out, &sided.jobs[side], &workspaces[side]);
    for (size_t i = 0; i < out->count; i++)
        out->items[i].definition = suite->definition;
    return result;
}

static void remark_on_test(struct comparison *out, const struct job *job, enum job_fate fate)
{
    const struct profile_header header = {.job = job->full_name,
                                          .collector = (char *)job->collector->about.name};
    comparison_add_remark(out, &header, fate,
                          fate == JOB_NEW ? "only the new side has this test"
                                          : "only the old side has this test",
                          NULL);
}

static int compare_suite(struct comparison *out, const struct live_request *request,
                         const struct job *suite, struct workspaces workspaces[SIDES])
{
    struct test_jobs old = {0}, new = {0};
    const int old_result = list_tests(&old, request, suite, workspaces, SIDE_OLD);
    int result =
        old_result < 0 ? old_result : list_tests(&new, request, suite, workspaces, SIDE_NEW);
    struct live_request part = *request;
    part.job_count *= new.count;
    if (result > 0 || (result == 0 && !old.count && !new.count)) {
        result = compare_job(out, request, suite, workspaces);
        goto done;
    }
    request->context->progress->total += new.count - 1;
    for (const struct job *job = new.items; job &&job < new.items + new.count && !result; job++) {
        if (old_result > 0 || test_jobs_have(&old, job))
            result = compare_job(out, &part, job, workspaces);
        else
            remark_on_test(out, job, JOB_NEW);
    }
    for (size_t i = 0; i < old.count && !result; i++)
        if (!test_jobs_have(&new, &old.items[i]))
            remark_on_test(out, &old.items[i], JOB_GONE);
done:
    test_jobs_free(&new);
    test_jobs_free(&old);
    return result;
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
        result = (job_is_suite(request->jobs[i]) ? compare_suite : compare_job)(
            out, request, request->jobs[i], workspaces);
    for (enum side side = 0; side < SIDES; side++)
        workspaces_free(&workspaces[side]);
    return result;
}
