#include "check/stored.h"

#include <math.h>
#include <stdlib.h>

#include "check/breaches.h"
#include "check/culprits.h"
#include "check/rules.h"
#include "check/stored_sizes.h"
#include "check/superlinear.h"
#include "profile/conditions.h"
#include "profile/inferred_traits.h"
#include "stats/ratio.h"
#include "util/order.h"
#include "util/text.h"

/* The samples behind one point of series_size_medians, padded. */
static size_t gather_values(double *out, const struct series *series, double size, bool is_dense,
                            double padding)
{
    double from = size;
    if (is_dense) {
        memcpy(out, series->sizes, series->count * sizeof(*out));
        from = order_quantile(out, series->count, SIZE_MEDIANS_DENSE_SHARE);
    }
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (!series->sizes || (series->sizes[i] >= from && series->sizes[i] <= size))
            out[count++] = series->values[i] + padding;
    return count;
}

struct shared_point {
    struct size_median old, new;
    bool is_dense;
};

static struct ratio ratio_at(size_t *samples, const struct series *old, const struct series *new,
                             const struct shared_point *point, double padding)
{
    double *old_values = xcalloc(old->count, sizeof(double));
    double *new_values = xcalloc(new->count, sizeof(double));
    const size_t old_count =
        gather_values(old_values, old, point->old.size, point->is_dense, padding);
    const size_t new_count =
        gather_values(new_values, new, point->new.size, point->is_dense, padding);
    struct ratio ratio =
        ratio_of_groups(old_values, old_count, new_values, new_count, RATIO_REPORTED_ALPHA);
    if (point->old.median == point->new.median && isnan(ratio.estimate))
        ratio = (struct ratio){1, 1, 1}; /* zero on both sides */
    *samples = old_count < new_count ? old_count : new_count;
    free(old_values);
    free(new_values);
    return ratio;
}

static bool find_shared_point(struct shared_point *out, const struct series *old,
                              const struct series *new)
{
    if (!series_shared_medians(&out->old, &out->new, old, new))
        return false;
    out->is_dense = series_is_dense(old) && series_is_dense(new);
    return true;
}

struct matching {
    struct comparison *comparison;
    const struct profile *old, *new;
    const struct gate_settings *gate;
    struct stored_history *history;
    bool ignores_names;
    bool has_threshold_flag;
};

/* A job's own threshold is meant for paired runs, so it can only widen that of stored timings. */
static double find_threshold(const struct matching *pairing, const struct change *change)
{
    const double threshold = policy_threshold(&change->traits, change->evidence, pairing->gate);
    if (pairing->has_threshold_flag || change->traits.noise != NOISE_TIMING)
        return threshold;
    return fmax(threshold, policy_threshold(&change->traits, change->evidence, NULL));
}

static const struct series *find_partner(const struct matching *pairing, struct series like)
{
    if (pairing->ignores_names)
        like.name = pairing->old->series[0].name;
    return profile_find_series(pairing->old, &like);
}

static bool compare_series(const struct matching *pairing, const struct series *new)
{
    const struct series *old = find_partner(pairing, *new);
    struct shared_point point;
    if (!rules_judge(new) || !old || !find_shared_point(&point, old, new))
        return false;
    struct change *change = comparison_add_change(pairing->comparison, &pairing->new->header, new);
    const struct ratio ratio = ratio_at(&change->samples, old, new, &point, 0);
    const double padding = policy_padding(pairing->old, old, point.old);
    change->size = point.new.size;
    change->old_value = point.old.median;
    change->new_value = point.new.median;
    change->ratio = ratio.estimate;
    change->low = isfinite(ratio.high) ? ratio.low : NAN;
    change->high = isfinite(ratio.high) ? ratio.high : NAN;
    change->is_slight = padding > change->old_value;
    change->evidence = policy_evidence(&new->traits, false);
    change->threshold = find_threshold(pairing, change);
    /* Between negative values, a ratio above 1 is a fall. */
    const struct traits direction = {.higher_is_better =
                                         new->traits.higher_is_better != (change->old_value < 0)};
    const struct ratio padded = ratio_at(&change->samples, old, new, &point, padding);
    change->verdict = policy_judge_interval(&direction, padded.estimate, padded.low, padded.high,
                                            change->threshold);
    const double threshold = change->threshold;
    rules_judge_growth(change, old, new);
    stored_evidence_apply(change,
                          &(struct evidence_request){pairing->history, &pairing->old->header,
                                                     &pairing->new->header, new, pairing->gate,
                                                     pairing->comparison});
    const struct pairing *paired =
        pairing->old->header.commit ? series_find_pairing(new, pairing->old->header.commit) : NULL;
    if (!paired || !paired->is_identical)
        stored_sizes_judge(change, pairing->old, old, new, threshold);
    culprits_name(change, pairing->old, pairing->new);
    superlinear_judge(change, pairing->old, pairing->new);
    return true;
}

static void note_difference(struct comparison *comparison, const char *what, const char *old,
                            const char *new)
{
    if (old && new && !text_equal(old, new))
        comparison_warn(comparison, "the %s changed from %s to %s", what, old, new);
}

/* Files come unmarked, and one side's series may be named after another job. */
static void mark_profile(struct profile *profile, const struct stored_request *request,
                         const char *full_name)
{
    const struct job *job = job_list_find(request->jobs, full_name);
    if (job)
        job_mark(profile, job);
    for (size_t i = 0; request->metrics && i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        series->traits.ruling.is_named |= strlist_matches(request->metrics, series->metric);
    }
}

/* A limit holds even where there is nothing to compare with. */
static void judge_alone(struct comparison *comparison, const struct stored_request *request,
                        const struct profile *stored)
{
    struct profile profile;
    profile_copy(&profile, stored);
    mark_profile(&profile, request, profile.header.job);
    breaches_judge(comparison, comparison->change_count, NULL, &profile);
    profile_free(&profile);
}

static void compare_profiles(struct comparison *comparison, const struct stored_request *request,
                             const struct profile *stored_old, const struct profile *stored_new)
{
    char *methods = rules_describe_methods(&stored_old->header, &stored_new->header);
    if (methods) {
        comparison_add_remark(comparison, &stored_new->header, JOB_INCOMPARABLE, methods, NULL);
        free(methods);
        return;
    }
    struct profile old;
    struct profile new;
    struct options gate;
    profile_copy(&old, stored_old);
    profile_copy(&new, stored_new);
    profile_add_whole_cost(&old, old.header.job);
    profile_add_whole_cost(&new, new.header.job);
    mark_profile(&old, request, new.header.job);
    mark_profile(&new, request, new.header.job);
    job_gate(&gate, job_list_find(request->jobs, new.header.job), request->gate);
    const bool has_lone_names =
        old.series_count && profile_has_one_name(&old) && profile_has_one_name(&new);
    const struct matching pairing = {
        .comparison = comparison,
        .old = &old,
        .new = &new,
        .gate = gate.values,
        .history = request->history,
        .ignores_names = request->ignores_names &&has_lone_names,
        .has_threshold_flag = request->gate &&options_given(request->gate, "threshold"),
    };
    const size_t first = comparison->change_count;
    bool has_compared = false;
    for (size_t i = 0; i < new.series_count; i++) {
        const struct series *partner = find_partner(&pairing, new.series[i]);
        if (partner)
            policy_share_noise(&old.series[partner - old.series].traits, &new.series[i].traits);
        has_compared |= compare_series(&pairing, &new.series[i]);
    }
    rules_judge_followers(comparison, first);
    breaches_judge(comparison, first, &old, &new);
    rules_judge_cases(comparison, &old, &new);
    const bool both_ran = old.outcome.kind == OUTCOME_OK && new.outcome.kind == OUTCOME_OK;
    if (!has_compared && both_ran)
        comparison_add_remark(comparison, &new.header, JOB_INCOMPARABLE,
                              "the two have no series with a size in common", NULL);
    else if (!both_ran || !pairing.ignores_names)
        rules_judge_outcomes(comparison, &old, &new);
    note_difference(comparison, "compiler", old.header.compiler, new.header.compiler);
    note_difference(comparison, "kernel", old.header.kernel, new.header.kernel);
    options_free(&gate);
    profile_free(&old);
    profile_free(&new);
}

/* Of the same job and collector; with the same key, if there is one such. */
static const struct profile *find_counterpart(const struct profile_list *list,
                                              const struct profile *profile)
{
    const struct profile *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct profile_header *header = &list->items[i].header;
        if (text_equal(header->job, profile->header.job) &&
            text_equal(header->collector, profile->header.collector) &&
            (!found || profile_key(header) == profile_key(&profile->header)))
            found = &list->items[i];
    }
    return found;
}

/* NULL if the two are comparable. */
static char *describe_mismatch(const struct profile_header *old, const struct profile_header *new)
{
    if (profile_key(old) == profile_key(new)) {
        char *difference = conditions_difference_of(old, new);
        char *text =
            difference ? xformat("measured before and after a change of %s", difference) : NULL;
        free(difference);
        return text;
    }
    if (!text_equal(old->machine, new->machine))
        return xformat("measured on different machines, %s and %s",
                       old->machine ? old->machine : "an unknown one",
                       new->machine ? new->machine : "an unknown one");
    char *methods = rules_describe_methods(old, new);
    if (methods)
        return methods;
    return xformat("measured with different definitions of the job (its command, build, env, input "
                   "or setup); if they do the same work, give it 'was: [%.*s]'",
                   (int)strcspn(old->job, "["), old->job);
}

static void suggest_former_name(struct comparison *out, const struct stored_request *request,
                                const struct profile *profile)
{
    const char *name = profile->header.job;
    for (size_t i = 0; profile->header.command && i < request->old->count; i++) {
        const struct profile *old = &request->old->items[i];
        const int length = (int)strcspn(old->header.job, "[");
        if (text_equal(old->header.command, profile->header.command) &&
            text_equal(old->header.collector, profile->header.collector) &&
            !find_counterpart(request->new, old))
            comparison_warn(
                out, "%.*s seems to be %.*s renamed; give it 'was: [%.*s]' to keep its history",
                (int)strcspn(name, "["), name, length, old->header.job, length, old->header.job);
    }
}

void stored_compare(struct comparison *out, const struct stored_request *request)
{
    const struct profile_list *old = request->old;
    const struct profile_list *new = request->new;
    if (request->ignores_names && old->count == 1 && new->count == 1) {
        note_difference(out, "machine", old->items->header.machine, new->items->header.machine);
        compare_profiles(out, request, old->items, new->items);
        return;
    }
    for (size_t i = 0; i < new->count; i++) {
        const struct profile *profile = &new->items[i];
        const struct profile *partner = find_counterpart(old, profile);
        char *mismatch = partner ? describe_mismatch(&partner->header, &profile->header) : NULL;
        if (!partner && profile->outcome.kind != OUTCOME_OK)
            comparison_add_remark(out, &profile->header, JOB_FAILS, profile->outcome.reason,
                                  profile->outcome.output);
        else if (!partner)
            comparison_add_remark(out, &profile->header, JOB_NEW,
                                  "the old side has no profile of it", NULL);
        else if (mismatch && !request->crosses_keys)
            comparison_add_remark(out, &profile->header, JOB_INCOMPARABLE, mismatch, NULL);
        else
            compare_profiles(out, request, partner, profile);
        if (!partner)
            suggest_former_name(out, request, profile);
        if (!partner || (mismatch && !request->crosses_keys))
            judge_alone(out, request, profile);
        const struct job *job = job_list_find(request->jobs, profile->header.job);
        breaches_note_rules(out, job ? job->rules : NULL, profile);
        if (mismatch && request->crosses_keys)
            comparison_warn(out, "%s was %s", profile->header.job, mismatch);
        free(mismatch);
    }
    for (size_t i = 0; i < old->count; i++)
        if (!find_counterpart(new, &old->items[i]))
            comparison_add_remark(out, &old->items[i].header, JOB_GONE,
                                  "the new side has no profile of it", NULL);
}
