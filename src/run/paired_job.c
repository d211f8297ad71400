#include "run/paired_job.h"

#include <math.h>
#include <stdlib.h>

#include "util/clock.h"
#include "util/number.h"

enum {
    PAIRS_AT_EACH_SIZE = 3,
    KEPT_PAIRS_MAX = 5,          /* more at the largest size would outweigh the others */
    PAIRS_LEAST_BY_DEFAULT = 12, /* a slow job would otherwise always end as unknown */
    SMALLER_SIZE_SHARE = 4,      /* one that looks worse gets this part of the budget anew */
};

enum step { STEP_SET_UP, STEP_WARM_UP, STEP_RUN };

bool paired_job_is_running(const struct paired_job *paired, enum side side)
{
    return paired->pairs.profiles[side].outcome.kind == OUTCOME_OK;
}

struct job paired_job_of_side(const struct paired_job *paired, enum side side)
{
    struct job job = *paired->job;
    job.definition = paired->definitions[side];
    return job;
}

/* Each run is a collection of its own, so every collector yields a value a run in the same way. */
static int take_step(struct profile *run, struct paired_job *paired, enum side side, size_t place,
                     enum step step)
{
    const struct job job = paired_job_of_side(paired, side);
    struct measurement measurement;
    *run = (struct profile){0};
    profile_header_copy(&run->header, &paired->pairs.profiles[side].header);
    int result = measurement_begin(&measurement, run, paired->context, &job, paired->folders[side]);
    if (result < 0)
        return result;
    paired->run_count += step != STEP_SET_UP;
    measurement.state = &paired->states[side];
    measurement.collection.wanted_cases = paired->wanted[side].count ? &paired->wanted[side] : NULL;
    result = step == STEP_SET_UP ? measurement_set_up(&measurement, place)
                                 : measurement_run(&measurement, place, step == STEP_WARM_UP);
    result = measurement_end(&measurement, result);
    if (run->outcome.kind != OUTCOME_OK)
        outcome_set(&paired->pairs.profiles[side].outcome, run->outcome.kind, run->outcome.reason,
                    run->outcome.output);
    pipeline_select(run, paired->job->pipeline);
    job_mark(run, paired->job);
    return result;
}

static void choose_cases(struct paired_job *paired, size_t place)
{
    for (enum side side = 0; side < SIDES; side++)
        strlist_free(&paired->wanted[side]);
    if (paired->counts[place])
        pairs_are_waiting(paired->wanted, &paired->pairs, place);
    for (enum side side = 0; side < SIDES; side++)
        if (!paired->wanted[side].count)
            strlist_add_list(&paired->wanted[side], &paired->timed[side]);
}

/* A side that has failed is skipped. The other goes on, as how far it gets decides the verdict. */
static int take_pair(struct paired_job *paired, size_t place, enum step step, bool keeps_runs)
{
    struct profile runs[SIDES] = {0};
    const size_t first = random_below(&paired->random, SIDES);
    int result = 0;
    choose_cases(paired, place);
    for (size_t i = 0; i < SIDES && !result; i++) {
        const enum side side = (first + i) % SIDES;
        if (paired_job_is_running(paired, side))
            result = take_step(&runs[side], paired, side, place, step);
        if (!result && keeps_runs && paired_job_is_running(paired, side))
            pairs_keep_run(&paired->pairs, side, &runs[side]);
    }
    if (!result && step == STEP_RUN && paired_job_is_running(paired, SIDE_OLD) &&
        paired_job_is_running(paired, SIDE_NEW))
        paired->counts[place] += pairs_add(&paired->pairs, place, runs);
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&runs[side]);
    return result;
}

static void show_progress(const struct paired_job *paired, const char *what, size_t number)
{
    const double share =
        (double)(clock_steady_ns() - paired->started_ns) / (double)paired->budget_ns;
    progress_step(paired->context->progress, fmin(share, 1), "%s %zu", what, number);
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

static bool is_decided(struct paired_job *paired, size_t place)
{
    pairs_look(&paired->pairs, false);
    return paired->counts[place] && !pairs_are_waiting(NULL, &paired->pairs, place);
}

static bool needs_no_more_pairs(struct paired_job *paired, size_t place)
{
    const struct pairs *pairs = &paired->pairs;
    return pairs->is_mismatched || (pairs->place == place && pairs_have_repeated(pairs)) ||
           (pairs->profiles[SIDE_NEW].cases.count && is_decided(paired, place));
}

static int visit_sizes(struct paired_job *paired)
{
    const size_t size_count = paired->job->definition->sizes.count;
    const size_t rounds = job_method(paired->job).repeat.most_rounds == 1 ? 1 : PAIRS_AT_EACH_SIZE;
    int result = 0;
    for (size_t place = 0; (place < size_count || !place) && !result; place++) {
        if (paired->pairs.is_mismatched || (place && !paired_job_is_running(paired, SIDE_NEW)))
            break;
        show_progress(paired, "size", place + 1);
        result = prepare_size(paired, place);
        for (size_t round = 0; round < rounds && !result && !needs_no_more_pairs(paired, place);
             round++)
            result = take_pair(paired, place, STEP_RUN, true);
    }
    return result;
}

static bool is_out_of_time(const struct paired_job *paired, size_t place)
{
    return paired->counts[place] >= RATIO_PAIRS_MAX ||
           (paired->counts[place] >= paired->least_pairs &&
            clock_steady_ns() - paired->started_ns >= paired->budget_ns);
}

static bool both_run(const struct paired_job *paired)
{
    return paired_job_is_running(paired, SIDE_OLD) && paired_job_is_running(paired, SIDE_NEW);
}

static int settle_size(struct paired_job *paired, size_t place)
{
    int result = prepare_size(paired, place);
    for (size_t attempts = 0; !result && both_run(paired); attempts++) {
        const size_t count = paired->counts[place];
        const bool has_stopped_giving_values = attempts > 2 * count;
        if (needs_no_more_pairs(paired, place) || is_out_of_time(paired, place) ||
            has_stopped_giving_values || is_decided(paired, place))
            break;
        show_progress(paired, "pair", count + 1);
        result = take_pair(paired, place, STEP_RUN, count < KEPT_PAIRS_MAX);
    }
    return result;
}

static int settle_smaller_sizes(struct paired_job *paired)
{
    int result = 0;
    for (size_t place = paired->pairs.place; place-- > 0 && !result && both_run(paired);) {
        if (pairs_have_repeated(&paired->pairs) || !pairs_are_waiting(NULL, &paired->pairs, place))
            continue;
        paired->started_ns =
            clock_steady_ns() - paired->budget_ns + paired->budget_ns / SMALLER_SIZE_SHARE;
        result = settle_size(paired, place);
    }
    return result;
}

/* A failure at a larger size leaves the smaller one to be judged, so both sides run again. */
static int settle_sizes(struct paired_job *paired)
{
    struct pairs *pairs = &paired->pairs;
    struct outcome earlier[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        earlier[side] = pairs->profiles[side].outcome;
        pairs->profiles[side].outcome = (struct outcome){0};
    }
    int result = settle_size(paired, pairs->place);
    if (result == 0)
        result = settle_smaller_sizes(paired);
    if (pairs_have_repeated(pairs))
        pairs_take_as_exact(pairs);
    else
        pairs_look(pairs, true);
    for (enum side side = 0; side < SIDES; side++) {
        if (paired_job_is_running(paired, side))
            pairs->profiles[side].outcome = earlier[side];
        else
            outcome_clear(&earlier[side]);
    }
    return result;
}

void paired_job_init(struct paired_job *out, const struct run_context *context,
                     const struct job *job, const struct gate_settings *gate, size_t job_count)
{
    *out = (struct paired_job){
        .context = context,
        .job = job,
        .definitions = {job->definition, job->definition},
        .pairs = {.gate = gate, .job_count = job_count},
        .random = {(uint64_t)clock_epoch_ns()},
        .budget_ns = gate->budget_ns ? gate->budget_ns : GATE_BUDGET_SECONDS * NS_PER_SECOND,
        .least_pairs = gate->budget_ns ? PAIRS_LEAST : PAIRS_LEAST_BY_DEFAULT,
        .set_up_place = SIZE_MAX,
        .counts = xcalloc(job->definition->sizes.count + 1, sizeof(size_t)),
    };
    for (enum side side = 0; side < SIDES; side++)
        job_describe(&out->pairs.profiles[side].header, job, context->machine);
}

int paired_job_run_all_sizes(struct paired_job *paired)
{
    paired->started_ns = clock_steady_ns();
    const int result = visit_sizes(paired);
    if (result < 0)
        return result;
    if (paired->job->collector->needs_no_command)
        pairs_take_as_exact(&paired->pairs);
    else if (paired->pairs.count && !paired->pairs.is_mismatched)
        return settle_sizes(paired);
    return 0;
}

int paired_job_run_largest_size(struct paired_job *paired)
{
    const size_t size_count = paired->job->definition->sizes.count;
    paired->started_ns = clock_steady_ns();
    paired->pairs.place = size_count ? size_count - 1 : 0;
    return settle_sizes(paired);
}

int paired_job_time_cases(struct paired_job *paired, struct workspaces *const workspaces[SIDES])
{
    struct pairs *pairs = &paired->pairs;
    const struct collector *timer = paired->job->collector->timer;
    if (!timer || !both_run(paired) ||
        (pairs->profiles[SIDE_NEW].cases.count &&
         !pairs_choose_timed(paired->timed, pairs, paired->job->rules)))
        return 0;
    paired->timer = *paired->job;
    paired->timer.collector = timer;
    paired->job = &paired->timer;
    paired->set_up_place = SIZE_MAX;
    memset(paired->counts, 0, (paired->job->definition->sizes.count + 1) * sizeof(size_t));
    for (enum side side = 0; side < SIDES; side++) {
        const struct workspace *workspace = NULL;
        job_state_end(&paired->states[side]);
        const struct job job = paired_job_of_side(paired, side);
        const int result = workspaces_prepare(&workspace, workspaces[side], &job);
        if (result < 0)
            return result;
        outcome_set(&pairs->profiles[side].outcome, workspace->outcome.kind,
                    workspace->outcome.reason, workspace->outcome.output);
        paired->folders[side] = workspace->folder;
    }
    return paired_job_run_all_sizes(paired);
}

void paired_job_free(struct paired_job *paired)
{
    for (enum side side = 0; side < SIDES; side++) {
        job_state_end(&paired->states[side]);
        strlist_free(&paired->timed[side]);
        strlist_free(&paired->wanted[side]);
    }
    free(paired->counts);
    pairs_free(&paired->pairs);
}
