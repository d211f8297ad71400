#include "run/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "run/ancestors.h"
#include "run/paired_job.h"
#include "run/sameness.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

/* With this many runs in pairs for each of a profile's own, a range costs at most 2.5 times. */
static const double EARNED_RUNS = 1.5;

enum {
    PAIRS_PER_ROUND_MAX = 3, /* one noisy commit must not spend all that the others saved */
    CONFIRMING_PAIRS = 24,
    SETTLING_PAIRS = 12, /* enough for a plain change on a busy machine */
};

/* The runs that a job has earned and not yet spent on pairs. */
struct allowance {
    const struct job *job;
    double runs;
};

/* How far a commit seems to have changed a job's timings, before any pair has run. */
enum suspicion {
    SUSPICION_NONE,
    SUSPICION_WEAK, /* in elapsed time and not in CPU time, as on a busy machine */
    SUSPICION_STRONG,
};

/* One job's pairing with one earlier commit. */
struct attempt {
    struct baseline *baseline;
    struct profile *profile;
    struct allowance *allowance;
    size_t round_count;
    const char *base;
    bool is_tie;
};

static struct allowance *allowance_of(struct baselines *all, const struct job *job)
{
    for (size_t i = 0; i < all->allowance_count; i++)
        if (all->allowances[i].job == job)
            return &all->allowances[i];
    struct allowance *added =
        ARRAY_PUSH(all->allowances, all->allowance_count, all->allowance_capacity);
    added->job = job;
    return added;
}

static bool is_judged(const struct series *series)
{
    return series->count && traits_are_judged(&series->traits);
}

static bool is_all_exact(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (is_judged(&profile->series[i]) && !traits_are_exact(&profile->series[i].traits))
            return false;
    return true;
}

/* Other counts, such as a file's bytes or one function's instructions, say little of a run's time.
 */
static bool counts_instructions(const struct series *series)
{
    return is_judged(series) && traits_are_exact(&series->traits) &&
           series->traits.scope != SCOPE_FUNCTION && text_equal(series->metric, "instructions");
}

static bool find_stored(struct profile *out, const struct baselines *all, const struct job *job)
{
    const struct target *target = all->own.target;
    *out = (struct profile){0};
    const bool is_found = job->definition->is_paired && all->context->store && !target->place &&
                          ancestors_find_measured(out, all->context, target->name, job);
    job_mark(out, job);
    return is_found;
}

void baselines_begin_target(struct baselines *baselines, const struct target *target)
{
    workspaces_free(&baselines->own);
    workspaces_free(&baselines->earlier);
    names_free(&baselines->steady_jobs);
    names_free(&baselines->moved_jobs);
    baselines->base = (struct target){0};
    baselines->own = (struct workspaces){.context = baselines->context,
                                         .target = target,
                                         .slots = "ab",
                                         .partner = &baselines->earlier};
}

bool baselines_expect_counts(const struct baselines *baselines, const struct job *job)
{
    struct profile stored;
    bool has_counts = false;
    const bool is_found = find_stored(&stored, baselines, job);
    for (size_t i = 0; is_found && i < stored.series_count; i++)
        has_counts |= counts_instructions(&stored.series[i]);
    profile_free(&stored);
    return has_counts;
}

void baselines_free(struct baselines *baselines)
{
    baselines_begin_target(baselines, NULL);
    free(baselines->allowances);
}

void baseline_find(struct baseline *out, struct baselines *all, const struct job *job)
{
    *out = (struct baseline){all, job, .watch = -1};
    out->is_found = find_stored(&out->stored, all, job);
    if (out->is_found)
        object_id_parse(&all->own.spared, out->stored.header.commit);
}

/* A tie's base has a slot of its own, where it stays for the next ties. */
static int prepare_earlier(const struct workspace **out, struct baselines *all,
                           const struct job *job, const char *commit, bool is_tie)
{
    if (!text_equal(all->base.name, commit)) {
        struct object_id id;
        workspaces_free(&all->earlier);
        all->earlier = (struct workspaces){.context = all->context,
                                           .target = &all->base,
                                           .partner = &all->own,
                                           .takes_kept = true};
        if (!object_id_parse(&id, commit) || target_of_commit(&all->base, all->context, &id) < 0)
            return error_set("its commit cannot be read");
    }
    all->earlier.slots = is_tie ? "c" : "bac";
    const int result = workspaces_renew(out, &all->earlier, job);
    if (result < 0)
        return result;
    return (*out)->outcome.kind == OUTCOME_OK ? 0 : error_set("%s", (*out)->outcome.reason);
}

int baseline_watch(struct baseline *baseline, const struct workspace *own)
{
    const struct workspace *earlier = NULL;
    if (baseline->is_found && !is_all_exact(&baseline->stored) &&
        prepare_earlier(&earlier, baseline->all, baseline->job, baseline->stored.header.commit,
                        false) == 0)
        baseline->watch =
            sameness_watch(earlier->checkout, own->checkout, baseline->job->definition);
    return interrupt_check();
}

static void attach(struct series *series, struct pairing *pairing, const struct attempt *attempt)
{
    memcpy(pairing->base, attempt->base, PAIRING_BASE_LENGTH);
    pairing->is_tie = attempt->is_tie;
    series_add_pairing(series, pairing);
}

/* For where no pair ran: the two sides are identical, or nothing is known. */
static void attach_to_all(const struct attempt *attempt, const struct gate_settings *gate,
                          bool is_identical)
{
    for (size_t i = 0; i < attempt->profile->series_count; i++) {
        struct series *series = &attempt->profile->series[i];
        struct size_median medians[SIZE_MEDIANS_MAX];
        if (!is_judged(series) || !series_size_medians(medians, series))
            continue;
        const double ratio = is_identical ? 1 : NAN;
        struct pairing pairing = {
            .verdict = is_identical ? VERDICT_UNCHANGED : VERDICT_UNKNOWN,
            .ratio = ratio,
            .low = ratio,
            .high = ratio,
            .threshold =
                policy_threshold(&series->traits, policy_evidence(&series->traits, true), gate),
            .size = medians->size,
            .old_value = medians->median * ratio,
            .new_value = medians->median,
            .is_identical = is_identical,
        };
        attach(series, &pairing, attempt);
    }
}

static bool is_steady(const struct attempt *attempt)
{
    const struct baseline *baseline = attempt->baseline;
    return !attempt->is_tie && names_has(&baseline->all->steady_jobs, baseline->job->full_name);
}

static enum verdict follow_leader(const struct pairs *pairs, size_t index, enum verdict own)
{
    const struct profile *values = &pairs->values[SIDE_NEW];
    const struct series *series = &values->series[index];
    struct pairing leader;
    for (size_t i = 0; *series->traits.follows && i < values->series_count; i++)
        if (text_equal(values->series[i].metric, series->traits.follows) &&
            text_equal(values->series[i].name, series->name) && pairs_describe(&leader, pairs, i))
            return policy_follow(own, leader.verdict);
    return own;
}

/* The times of the cases that were not timed, since their counts are unchanged. */
static void attach_by_counts(const struct attempt *attempt, const struct pairs *pairs)
{
    struct profile *profile = attempt->profile;
    for (size_t i = 0; i < profile->series_count && profile->cases.count; i++) {
        struct series *series = &profile->series[i];
        const struct series *count = profile_find_sibling(
            profile, &(struct series){.name = series->name, .unit = (char[]){"count"}},
            "instructions");
        const struct pairing *counted = count ? series_find_pairing(count, attempt->base) : NULL;
        if (!is_judged(series) || series->traits.noise != NOISE_TIMING || !counted ||
            counted->verdict != VERDICT_UNCHANGED || series_find_pairing(series, attempt->base))
            continue;
        struct pairing pairing = {
            .verdict = VERDICT_UNCHANGED,
            .ratio = 1,
            .low = NAN,
            .high = NAN,
            .threshold = policy_threshold(&series->traits, EVIDENCE_PAIRED, pairs->gate),
            .size = counted->size,
            .old_value = NAN,
            .new_value = NAN,
            .is_by_counts = true};
        attach(series, &pairing, attempt);
    }
}

static void attach_results(const struct attempt *attempt, const struct pairs *pairs, bool has_run)
{
    const struct profile *values = &pairs->values[SIDE_NEW];
    for (size_t i = 0; i < values->series_count; i++) {
        const struct series *like = &values->series[i];
        struct pairing pairing;
        if (!profile_find_series(attempt->profile, like) || !pairs_describe(&pairing, pairs, i))
            continue;
        pairing.verdict = follow_leader(pairs, i, pairing.verdict);
        pairing.pairs = has_run ? pairing.pairs : 0;
        pairing.is_by_counts = pairing.verdict == VERDICT_UNKNOWN && is_steady(attempt) &&
                               like->traits.noise == NOISE_TIMING && pairing.low <= 1 &&
                               pairing.high >= 1;
        if (pairing.is_by_counts)
            pairing.verdict = VERDICT_UNCHANGED;
        attach(profile_series(attempt->profile, like->name, like->metric, like->unit), &pairing,
               attempt);
    }
    attach_by_counts(attempt, pairs);
}

/* Counts do not depend on the moment, so the base's stored ones serve. */
static bool compare_counts(const struct attempt *attempt, const struct gate_settings *gate)
{
    const struct profile *stored = &attempt->baseline->stored;
    if (!is_all_exact(stored) || !is_all_exact(attempt->profile))
        return false;
    char *difference = conditions_difference_of(&stored->header, &attempt->profile->header);
    const bool are_alike = !difference;
    free(difference);
    if (!are_alike)
        return false;
    struct pairs pairs = {.gate = gate, .job_count = 1};
    pairs_add(&pairs, 0, (const struct profile[SIDES]){*stored, *attempt->profile});
    pairs_take_as_exact(&pairs);
    attach_results(attempt, &pairs, false);
    pairs_free(&pairs);
    return true;
}

static void note_counts(const struct attempt *attempt)
{
    struct baselines *all = attempt->baseline->all;
    const char *job = attempt->baseline->job->full_name;
    const struct traits timing = {NOISE_TIMING};
    size_t counted = 0;
    size_t unchanged = 0;
    for (size_t i = 0; i < attempt->profile->series_count; i++) {
        const struct series *series = &attempt->profile->series[i];
        const struct pairing *pairing = series_find_pairing(series, NULL);
        if (!counts_instructions(series))
            continue;
        counted++;
        unchanged += pairing && pairing->verdict == VERDICT_UNCHANGED;
        if (pairing &&
            policy_is_change(policy_judge(&timing, pairing->ratio,
                                          policy_threshold(&timing, EVIDENCE_PAIRED, NULL))))
            names_intern(&all->moved_jobs, job);
    }
    if (counted && counted == unchanged)
        names_intern(&all->steady_jobs, job);
}

/* A timing is suspect if the counts moved, or if without pairs it would look worse or better. */
static enum suspicion find_suspicion(const struct attempt *attempt)
{
    const struct baseline *baseline = attempt->baseline;
    const struct profile *stored = &baseline->stored;
    if (attempt->is_tie)
        return SUSPICION_NONE;
    enum suspicion found = names_has(&baseline->all->moved_jobs, baseline->job->full_name)
                               ? SUSPICION_STRONG
                               : SUSPICION_NONE;
    for (size_t i = 0; found != SUSPICION_STRONG && i < attempt->profile->series_count; i++) {
        const struct series *new = &attempt->profile->series[i];
        const struct series *old = profile_find_series(stored, new);
        struct size_median before, after;
        if (!is_judged(new) || !old || !series_shared_medians(&before, &after, old, new))
            continue;
        const double padding = policy_padding(stored, old, before);
        if (policy_is_change(policy_judge(&new->traits,
                                          (after.median + padding) / (before.median + padding),
                                          policy_threshold(&new->traits, EVIDENCE_STORED, NULL))))
            found =
                new->traits.includes_waiting &&profile_find_sibling(attempt->profile, new, "cpu")
                    ? SUSPICION_WEAK
                    : SUSPICION_STRONG;
    }
    return found;
}

/*
 * The allowance counts the runs at the largest size alone, which are the dear ones. A commit that
 * looks changed also draws on those at the other sizes, and in the hook it is always settled.
 * Later commits pay that back, unless they are strongly suspect themselves. So a weak suspect takes
 * no more than settles it.
 */
static double affordable_pairs(const struct attempt *attempt, enum suspicion suspicion)
{
    const bool is_suspect = suspicion != SUSPICION_NONE;
    const struct job *job = attempt->baseline->job;
    const size_t size_count = job->definition->sizes.count;
    double runs = attempt->allowance->runs;
    if (suspicion == SUSPICION_STRONG)
        runs = fmax(runs, EARNED_RUNS * (double)attempt->round_count);
    const double warmup = job->collector->repeat.warmup > 0;
    const double most =
        suspicion == SUSPICION_WEAK ? fmax(runs, SIDES * (SETTLING_PAIRS + warmup)) : INFINITY;
    if (is_suspect && size_count)
        runs += EARNED_RUNS * (double)(attempt->round_count * (size_count - 1));
    const double pairs = fmin(runs, most) / SIDES - warmup;
    return is_suspect && attempt->baseline->all->context->is_background
               ? fmax(pairs, SETTLING_PAIRS)
               : pairs;
}

/*
 * Nobody waits for the hook, so there a job may also use the gate's budget, unless the user has
 * limited its runs. Returns false if it cannot afford enough pairs for any verdict.
 */
static bool set_limits(struct paired_job *paired, const struct attempt *attempt)
{
    const struct job *job = paired->job;
    if (job->collector->timer) /* few runs are counted, and few cases are timed */
        return true;
    const bool has_budget = paired->context->is_background && !is_steady(attempt) &&
                            !options_given(&job->repeat, "runs") &&
                            !options_given(&job->repeat, "budget");
    const enum suspicion suspicion = find_suspicion(attempt);
    const double affordable = affordable_pairs(attempt, suspicion);
    const double wanted = is_steady(attempt)
                              ? CONFIRMING_PAIRS
                              : fmax((double)(PAIRS_PER_ROUND_MAX * attempt->round_count),
                                     suspicion != SUSPICION_NONE ? SETTLING_PAIRS : 0);
    paired->least_pairs = (size_t)fmax(fmin(affordable, wanted), PAIRS_LEAST);
    if (!has_budget)
        paired->budget_ns = 1;
    return has_budget || affordable >= PAIRS_LEAST;
}

/* Both sides start from what their builds left, as in the gate. */
static int run_pairs(struct paired_job *paired, const struct attempt *attempt)
{
    struct baselines *all = attempt->baseline->all;
    const struct workspace *sides[SIDES] = {0};
    int result =
        prepare_earlier(&sides[SIDE_OLD], all, paired->job, attempt->base, attempt->is_tie);
    if (result < 0 || (result = workspaces_renew(&sides[SIDE_NEW], &all->own, paired->job)) < 0)
        return result;
    if (sides[SIDE_NEW]->outcome.kind != OUTCOME_OK)
        return error_set("%s", sides[SIDE_NEW]->outcome.reason);
    for (enum side side = 0; side < SIDES; side++)
        paired->folders[side] = sides[side]->folder;
    result = paired_job_run_largest_size(paired);
    if (result == 0)
        result = paired_job_time_cases(paired,
                                       (struct workspaces *const[SIDES]){&all->earlier, &all->own});
    for (enum side side = 0; side < SIDES && !result; side++)
        if (!paired_job_is_running(paired, side))
            result = error_set("%s", paired->pairs.profiles[side].outcome.reason);
    return result;
}

static bool shows_change(const struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++)
        if (pairs->series[i].shift == SHIFT_UP || pairs->series[i].shift == SHIFT_DOWN)
            return true;
    return false;
}

/* A timing that contradicts the counts is more often luck than truth, so it must show twice. */
static int run_pairs_afresh(struct paired_job *paired, const struct attempt *attempt)
{
    struct paired_job first = *paired;
    paired_job_init(paired, first.context, attempt->baseline->job, first.pairs.gate,
                    first.pairs.job_count);
    paired->budget_ns = first.budget_ns;
    paired->least_pairs = first.least_pairs;
    paired->run_count = first.run_count;
    paired_job_free(&first);
    return run_pairs(paired, attempt);
}

static int pair(const struct attempt *attempt, const struct gate_settings *gate)
{
    const struct baseline *baseline = attempt->baseline;
    struct paired_job paired;
    paired_job_init(&paired, baseline->all->context, baseline->job, gate, baseline->all->job_count);
    int result = set_limits(&paired, attempt) ? run_pairs(&paired, attempt) : 0;
    if (result == 0 && is_steady(attempt) && shows_change(&paired.pairs))
        result = run_pairs_afresh(&paired, attempt);
    attempt->allowance->runs -= (double)paired.run_count;
    if (result < 0)
        profile_warn(attempt->profile, "it could not be run in turns with %.*s: %s",
                     SHORT_ID_LENGTH, attempt->base, error_message());
    if (result < 0 && attempt->is_tie)
        attach_to_all(attempt, gate, false);
    if (result == 0 && !paired.pairs.is_mismatched)
        attach_results(attempt, &paired.pairs, true);
    paired_job_free(&paired);
    return result == ERROR_INTERRUPTED ? result : interrupt_check();
}

static int pair_and_tie(const struct attempt *attempt, const struct gate_settings *gate)
{
    const struct baseline *baseline = attempt->baseline;
    struct object_id anchor;
    const int result = pair(attempt, gate);
    if (result < 0 || is_all_exact(attempt->profile) || ancestors_is_anchor(attempt->profile) ||
        !ancestors_find_anchor(&anchor, baseline->all->context, &baseline->stored, baseline->job))
        return result;
    struct attempt tie = *attempt;
    tie.base = anchor.hex;
    tie.is_tie = true;
    return pair(&tie, gate);
}

int baseline_pair(struct baseline *baseline, struct profile *profile, size_t round_count)
{
    const bool is_identical = sameness_holds(&baseline->watch);
    if (profile->outcome.kind != OUTCOME_OK)
        return 0;
    const struct attempt attempt = {baseline, profile, allowance_of(baseline->all, baseline->job),
                                    round_count, baseline->stored.header.commit};
    attempt.allowance->runs += EARNED_RUNS * (double)round_count;
    if (!baseline->is_found)
        return 0;
    struct options gate;
    int result = 0;
    job_mark(profile, baseline->job);
    job_gate(&gate, baseline->job, NULL);
    if (is_identical)
        attach_to_all(&attempt, gate.values, true);
    else if (!compare_counts(&attempt, gate.values))
        result = pair_and_tie(&attempt, gate.values);
    note_counts(&attempt);
    options_free(&gate);
    return result;
}

void baseline_free(struct baseline *baseline)
{
    file_close(&baseline->watch);
    profile_free(&baseline->stored);
}
