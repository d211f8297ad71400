#include "check/bisection.h"

#include <math.h>
#include <stdlib.h>

#include "check/inherited_profiles.h"
#include "check/live.h"
#include "check/stored.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

/* A step's threshold is this power of the whole ratio: wide enough to be quick, and narrow enough
 * to find the first of several regressions. */
static const double STEP_EXPONENT = 0.25;
static const double STEP_THRESHOLD_LEAST = 0.03, STEP_THRESHOLD_MOST = 0.25;

double bisection_extent(const struct bisection *bisection, const struct change *change)
{
    if (bisection->sought == VERDICT_REGRESSION)
        return change_severity(change);
    struct traits turned = change->traits;
    turned.higher_is_better = !turned.higher_is_better;
    return policy_severity(&turned, change->ratio, change->is_of_growth);
}

void bisect_result_restart(struct bisect_result *result, const struct object_id *before,
                           const struct object_id *after)
{
    comparison_free(&result->comparison);
    result->before = *before;
    result->after = *after;
}

int bisection_compare_live(struct bisection *bisection, const struct object_id *before,
                           const struct object_id *after, const struct options *gate)
{
    const struct bisect_request *request = bisection->request;
    struct target old;
    struct target new;
    bisect_result_restart(bisection->result, before, after);
    if (target_of_commit(&old, request->context, before) < 0 ||
        target_of_commit(&new, request->context, after) < 0)
        return ERROR_FAILED;
    struct side_configs configs;
    side_configs_load(&configs,
                      &(struct side_configs_request){request->context, request->registry,
                                                     request->all_jobs, NULL, &old, &new});
    const struct live_request live = {request->context,
                                      &old,
                                      &new,
                                      bisection->job ? &bisection->job : request->jobs,
                                      bisection->job ? 1 : request->job_count,
                                      gate,
                                      .configs = &configs};
    const int result = live_compare(&bisection->result->comparison, &live);
    side_configs_free(&configs);
    return result;
}

static bool load_stored(struct profile_list *out, const struct bisect_request *request,
                        const struct object_id *commit)
{
    return history_load(out, request->history, commit->hex, HISTORY_CONFIGURED, NULL) >= 0 &&
           inherited_profiles_add(out, request->context, request->history, request->all_jobs,
                                  commit->hex, NULL) == 0;
}

int bisection_compare_stored(struct bisection *bisection, const struct object_id *before,
                             const struct object_id *after)
{
    const struct bisect_request *request = bisection->request;
    struct profile_list old = {0};
    struct profile_list new = {0};
    bisect_result_restart(bisection->result, before, after);
    const bool is_loaded = load_stored(&old, request, before) && load_stored(&new, request, after);
    char *folder = path_join(request->context->state, "cache");
    const struct previous_search search = {request->context->repo, request->context->store,
                                           summary_cache_open(request->history, folder)};
    struct stored_history history = {&search};
    if (is_loaded)
        stored_compare(&bisection->result->comparison,
                       &(struct stored_request){&old, &new, request->all_jobs, request->gate,
                                                .history = &history});
    stored_history_free(&history);
    summary_cache_close(search.cache);
    free(folder);
    profile_list_free(&old);
    profile_list_free(&new);
    return is_loaded ? 0 : ERROR_FAILED;
}

static bool is_of_job(const struct change *change, const struct job *job)
{
    return job_covers(job, change->job) &&
           text_equal(change->collector, job->collector->about.name);
}

/* Load alone moves a stored timing several times, so it counts for less than a paired one. */
static double weigh(const struct bisection *bisection, const struct change *change)
{
    return policy_weight(bisection_extent(bisection, change), change->evidence) /
           (change->evidence == EVIDENCE_STORED ? 2 : 1);
}

bool bisection_count_leads(const struct bisection *bisection)
{
    const struct bisect_request *request = bisection->request;
    const struct comparison *comparison = &bisection->result->comparison;
    double count = 0, rival = 0;
    for (size_t i = 0; i < request->job_count; i++) {
        bool is_stored = false;
        for (size_t j = 0; j < comparison->change_count; j++) {
            const struct change *change = &comparison->changes[j];
            if (!is_of_job(change, request->jobs[i]))
                continue;
            const double extent = bisection_extent(bisection, change);
            const double weight = extent > 1 ? policy_weight(extent, change->evidence) : 0;
            is_stored = true;
            if (policy_is_change(change->verdict) && change->verdict != bisection->sought)
                continue;
            if (change->evidence != EVIDENCE_EXACT)
                rival = fmax(rival, weight);
            else if (change->verdict == bisection->sought)
                count = fmax(count, weight);
        }
        if (!is_stored)
            return false;
    }
    return count > rival;
}

/* By the ratio as measured. A line that turned quadratic is severe, and may yet cost little. */
static double find_step_threshold(const struct change *change)
{
    const double extent = change->note ? INFINITY : fmax(change->ratio, 1 / change->ratio);
    return fmin(pow(extent, STEP_EXPONENT) - 1, STEP_THRESHOLD_MOST);
}

bool bisection_choose_series(struct bisection *bisection, double least)
{
    const struct bisect_request *request = bisection->request;
    const struct comparison *comparison = &bisection->result->comparison;
    struct bisect_log *log = &bisection->log;
    double heaviest = -1;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        for (size_t j = 0; j < request->job_count; j++) {
            if (change->verdict != bisection->sought || !is_of_job(change, request->jobs[j]) ||
                bisection_extent(bisection, change) <= least ||
                weigh(bisection, change) <= heaviest)
                continue;
            heaviest = weigh(bisection, change);
            log->ratio = bisection_extent(bisection, change);
            log->step_threshold = find_step_threshold(change);
            log->difference = change->note ? NAN : change->new_value - change->old_value;
            test_jobs_free(&bisection->test);
            if (job_is_suite(request->jobs[j]))
                test_jobs_add_named(&bisection->test, request->jobs[j], change->job);
            bisection->job = bisection->test.count ? bisection->test.items : request->jobs[j];
            log->job_key = job_key(bisection->job, request->context->machine);
            replace_string(&log->name, change->name);
            replace_string(&log->metric, change->metric);
        }
    }
    return bisection->job != NULL;
}

const struct change *bisection_followed_change(const struct bisection *bisection)
{
    const struct comparison *comparison = &bisection->result->comparison;
    const struct change *found = NULL;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (is_of_job(change, bisection->job) && change->note)
            return change;
        const bool is_named = text_equal(change->name, bisection->log.name) &&
                              text_equal(change->metric, bisection->log.metric);
        if (is_of_job(change, bisection->job) &&
            (is_named || (!found && isinf(bisection->log.ratio))))
            found = change;
    }
    return found;
}

int bisection_judge_stored(enum finding *finding, struct bisection *bisection,
                           const struct object_id *base, const struct object_id *commit)
{
    if (!bisection->trusts_store)
        return 0;
    if (bisection_compare_stored(bisection, base, commit) < 0)
        return ERROR_FAILED;
    const struct change *change = bisection_followed_change(bisection);
    if (!change || comparison_has_error(&bisection->result->comparison))
        return 0;
    if (change->evidence == EVIDENCE_STORED ? bisection->log.ratio < POLICY_PLAIN_SEVERITY
                                            : change->verdict == VERDICT_UNKNOWN)
        return 0;
    const bool is_small = !change->is_newly_breached &&
                          bisection_extent(bisection, change) < 1 + bisection->log.step_threshold;
    *finding = change->verdict == bisection->sought && !is_small ? FINDING_BAD : FINDING_GOOD;
    const bool can_tell = *finding == FINDING_BAD || is_small;
    bisection->has_used_store |= can_tell;
    return can_tell;
}

int bisection_judge_live(enum finding *finding, struct bisection *bisection,
                         const struct object_id *base, const struct object_id *commit)
{
    struct options gate;
    job_gate(&gate, bisection->job, bisection->request->gate);
    if (!options_given(&gate, "threshold") && bisection->log.step_threshold > STEP_THRESHOLD_LEAST)
        options_set(&gate, options_find(gate.table, "threshold"),
                    number_exact(bisection->log.step_threshold).text);
    const int result = bisection_compare_live(bisection, base, commit, &gate);
    const struct change *change = bisection_followed_change(bisection);
    options_free(&gate);
    if (change && change->verdict == bisection->sought)
        *finding = FINDING_BAD;
    else if (!change || comparison_has_error(&bisection->result->comparison))
        *finding = FINDING_SKIPPED;
    else if (change->verdict ==
             VERDICT_UNKNOWN) /* then the nearer end; the confirmation checks it */
        *finding = bisection_extent(bisection, change) >
                           fmin(sqrt(bisection->log.ratio), POLICY_PLAIN_SEVERITY)
                       ? FINDING_BAD
                       : FINDING_GOOD;
    else
        *finding = FINDING_GOOD;
    return result;
}

int bisection_judge(enum finding *finding, struct bisection *bisection,
                    const struct object_id *base, const struct object_id *commit)
{
    const int result = bisection_judge_stored(finding, bisection, base, commit);
    return result != 0 ? result : bisection_judge_live(finding, bisection, base, commit);
}
