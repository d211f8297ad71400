#include "check/live.h"

#include <stdlib.h>

#include "check/pairs.h"
#include "run/measure_lock.h"
#include "run/measurement.h"
#include "run/workspace.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/number.h"
#include "util/random.h"

enum {
    PAIRS_AT_EACH_SIZE = 3,
    KEPT_PAIRS_MAX = 5, /* more at the largest size would outweigh the others */
    PAIRS_LEAST = 3,
    PAIRS_LEAST_BY_DEFAULT = 12, /* a slow job would otherwise always end as unknown */
    BUDGET_SECONDS = 8,
};

/* One job on both sides. */
struct paired_job {
    const struct run_context *context;
    const struct job *job;
    const char *folders[SIDES];
    struct job_state states[SIDES];
    struct pairs pairs;
    struct random random;
    int64_t started_ns, budget_ns;
    size_t least_pairs;
    size_t set_up_place; /* whose setup ran last, or SIZE_MAX */
};

enum step { STEP_SET_UP, STEP_WARM_UP, STEP_RUN };

static bool is_running(const struct paired_job *paired, enum side side)
{
    return paired->pairs.profiles[side].outcome.kind == OUTCOME_OK;
}

/* Each run is a collection of its own, so every collector yields a value a run in the same way. */
static int take_step(struct profile *run, struct paired_job *paired, enum side side, size_t place,
                     enum step step)
{
    struct measurement measurement;
    *run = (struct profile){0};
    profile_header_copy(&run->header, &paired->pairs.profiles[side].header);
    int result =
        measurement_begin(&measurement, run, paired->context, paired->job, paired->folders[side]);
    if (result < 0)
        return result;
    measurement.state = &paired->states[side];
    result = step == STEP_SET_UP ? measurement_set_up(&measurement, place)
                                 : measurement_run(&measurement, place, step == STEP_WARM_UP);
    result = measurement_end(&measurement, result);
    if (run->outcome.kind != OUTCOME_OK)
        outcome_set(&paired->pairs.profiles[side].outcome, run->outcome.kind, run->outcome.reason,
                    run->outcome.output);
    pipeline_select(run, paired->job->pipeline);
    return result;
}

/* A side that has failed is skipped. The other goes on, as how far it gets decides the verdict. */
static int take_pair(struct paired_job *paired, size_t place, enum step step, bool keeps_runs)
{
    struct profile runs[SIDES] = {0};
    const size_t first = random_below(&paired->random, SIDES);
    int result = 0;
    for (size_t i = 0; i < SIDES && !result; i++) {
        const enum side side = (first + i) % SIDES;
        if (is_running(paired, side))
            result = take_step(&runs[side], paired, side, place, step);
        if (!result && keeps_runs && is_running(paired, side))
            pairs_keep_run(&paired->pairs, side, &runs[side]);
    }
    if (!result && step == STEP_RUN && is_running(paired, SIDE_OLD) && is_running(paired, SIDE_NEW))
        pairs_add(&paired->pairs, place, runs);
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&runs[side]);
    return result;
}

static void show_progress(const struct paired_job *paired, const char *what, size_t number)
{
    const double share =
        (double)(clock_steady_ns() - paired->started_ns) / (double)paired->budget_ns;
    progress_step(paired->context->progress, share, "%s %zu", what, number);
}

static int prepare_size(struct paired_job *paired, size_t place)
{
    const struct job *job = paired->job;
    const bool is_new_size = paired->set_up_place == SIZE_MAX ||
                             (job->definition->setup && paired->set_up_place != place);
    const int64_t began = clock_steady_ns();
    int result =
        is_new_size && job->definition->setup ? take_pair(paired, place, STEP_SET_UP, false) : 0;
    paired->started_ns += clock_steady_ns() - began; /* setups are not what the budget is for */
    paired->set_up_place = place;
    if (!result && is_new_size && job->collector->repeat.warmup)
        result = take_pair(paired, place, STEP_WARM_UP, false);
    return result;
}

static bool needs_no_more_pairs(const struct paired_job *paired, size_t place)
{
    const struct pairs *pairs = &paired->pairs;
    return pairs->mismatch || (pairs->place == place && pairs_have_repeated(pairs));
}

static int visit_sizes(struct paired_job *paired)
{
    const size_t size_count = paired->job->definition->sizes.count;
    const size_t rounds = job_method(paired->job).repeat.most_rounds == 1 ? 1 : PAIRS_AT_EACH_SIZE;
    int result = 0;
    for (size_t place = 0; (place < size_count || !place) && !result; place++) {
        if (paired->pairs.mismatch || (place && !is_running(paired, SIDE_NEW)))
            break;
        show_progress(paired, "size", place + 1);
        result = prepare_size(paired, place);
        for (size_t round = 0; round < rounds && !result && !needs_no_more_pairs(paired, place);
             round++)
            result = take_pair(paired, place, STEP_RUN, true);
    }
    return result;
}

static bool is_out_of_time(const struct paired_job *paired)
{
    return paired->pairs.count >= RATIO_PAIRS_MAX ||
           (paired->pairs.count >= paired->least_pairs &&
            clock_steady_ns() - paired->started_ns >= paired->budget_ns);
}

/* A failure at a larger size leaves the smaller one to be judged, so both sides run again. */
static int settle_largest_size(struct paired_job *paired)
{
    struct pairs *pairs = &paired->pairs;
    struct outcome earlier[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        earlier[side] = pairs->profiles[side].outcome;
        pairs->profiles[side].outcome = (struct outcome){0};
    }
    int result = prepare_size(paired, pairs->place);
    for (size_t attempts = 0;
         !result && is_running(paired, SIDE_OLD) && is_running(paired, SIDE_NEW); attempts++) {
        const bool has_stopped_giving_values = attempts > 2 * pairs->count;
        if (needs_no_more_pairs(paired, pairs->place) || is_out_of_time(paired) ||
            has_stopped_giving_values ||
            (sequential_is_look(pairs->count) && pairs_look(pairs, false)))
            break;
        show_progress(paired, "pair", pairs->count + 1);
        result = take_pair(paired, pairs->place, STEP_RUN, pairs->count < KEPT_PAIRS_MAX);
    }
    if (pairs_have_repeated(pairs))
        pairs_take_as_exact(pairs);
    else
        pairs_look(pairs, true);
    for (enum side side = 0; side < SIDES; side++) {
        if (is_running(paired, side))
            pairs->profiles[side].outcome = earlier[side];
        else
            outcome_clear(&earlier[side]);
    }
    return result;
}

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
        job_describe(&profile->header, paired->job, paired->context->machine);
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
            is_running(paired, side)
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
    paired->started_ns = clock_steady_ns();
    result = visit_sizes(paired);
    if (result < 0)
        return result;
    if (job->collector->needs_no_command)
        pairs_take_as_exact(&paired->pairs);
    else if (paired->pairs.count && !paired->pairs.mismatch)
        return settle_largest_size(paired);
    return 0;
}

static int compare_job(struct comparison *out, const struct live_request *request,
                       const struct job *job, struct workspaces workspaces[SIDES])
{
    struct options gate;
    job_gate(&gate, job, request->gate);
    const struct gate_settings *settings = gate.values;
    struct paired_job paired = {
        .context = request->context,
        .job = job,
        .pairs = {.gate = settings, .job_count = request->job_count},
        .random = {(uint64_t)clock_epoch_ns()},
        .budget_ns = settings->budget_ns ? settings->budget_ns : BUDGET_SECONDS * NS_PER_SECOND,
        .least_pairs = settings->budget_ns ? PAIRS_LEAST : PAIRS_LEAST_BY_DEFAULT,
        .set_up_place = SIZE_MAX,
    };
    measure_lock_announce(paired.context->state, request->new->name, job->full_name);
    const int result = run_pairs(out, &paired, workspaces);
    if (result == 0)
        pairs_conclude(out, &paired.pairs, job->pipeline);
    for (enum side side = 0; side < SIDES; side++)
        job_state_end(&paired.states[side]);
    progress_end_task(paired.context->progress);
    pairs_free(&paired.pairs);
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
        {.context = request->context, .target = request->old, .side = 'b'},
        {.context = request->context, .target = request->new, .side = 'a'},
    };
    int result = 0;
    progress_start(request->context->progress, request->job_count);
    for (size_t i = 0; i < request->job_count && !result; i++)
        result = compare_job(out, request, request->jobs[i], workspaces);
    if (!result)
        remark_on_dropped_jobs(out, request, workspaces);
    for (enum side side = 0; side < SIDES; side++)
        workspaces_free(&workspaces[side]);
    return result;
}
