#include "check/identical.h"

#include <poll.h>

#include "check/breaches.h"
#include "check/rules.h"
#include "run/measurement.h"
#include "run/sameness.h"
#include "util/text.h"

enum { ROUNDS_FOR_LIMITS = 3 }; /* one disturbed run must not break a limit */

static bool has_fired(int watch)
{
    return poll(&(struct pollfd){watch, POLLIN}, 1, 0) != 0;
}

static size_t count_rounds(const struct job *job)
{
    for (const struct job *at = job; at; at = at->former)
        for (size_t i = 0; i < at->rules->count; i++) {
            const struct options *rule = &at->rules->items[i].options;
            if (options_given(rule, "max") || options_given(rule, "min") ||
                options_given(rule, "class"))
                return ROUNDS_FOR_LIMITS;
        }
    return 1;
}

static int run_alone(struct profile *profile, const struct run_context *context,
                     const struct job *job, const char *folder, int watch)
{
    struct measurement measurement;
    const size_t size_count = job->definition->sizes.count;
    int result = measurement_begin(&measurement, profile, context, job, folder);
    if (result < 0)
        return result;
    for (size_t place = 0; (place < size_count || !place) && !result; place++)
        for (size_t round = 0; round < count_rounds(job) && !result && !has_fired(watch) &&
                               profile->outcome.kind == OUTCOME_OK;
             round++) {
            if (!round && job->definition->setup)
                result = measurement_set_up(&measurement, place);
            if (!result && profile->outcome.kind == OUTCOME_OK)
                result = measurement_run(&measurement, place, false);
        }
    return measurement_end(&measurement, result);
}

static void add_unchanged(struct comparison *out, const struct profile *profile,
                          const struct series *series, const struct gate_settings *gate)
{
    struct size_median medians[SIZE_MEDIANS_MAX];
    series_size_medians(medians, series);
    struct change *change = comparison_add_change(out, &profile->header, series);
    change->evidence = policy_evidence(&series->traits, true);
    change_take_pairing(change,
                        &(struct pairing){
                            .verdict = VERDICT_UNCHANGED,
                            .ratio = 1,
                            .low = 1,
                            .high = 1,
                            .threshold = policy_threshold(&series->traits, change->evidence, gate),
                            .size = medians->size,
                            .old_value = medians->median,
                            .new_value = medians->median,
                        });
}

/* Debug information does not shape a run, but it adds to the size of a file. */
static bool may_measure_files(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        if (text_equal(series->unit, "B") && series->traits.noise != NOISE_MEMORY &&
            series->traits.scope != SCOPE_ALLOCATIONS)
            return true;
    }
    return false;
}

static bool add_changes(struct comparison *out, struct profile *profile, const struct job *job,
                        const struct gate_settings *gate)
{
    const size_t first = out->change_count;
    pipeline_select(profile, job->pipeline);
    job_mark(profile, job);
    for (size_t i = 0; i < profile->series_count; i++)
        if (rules_judge(&profile->series[i]))
            add_unchanged(out, profile, &profile->series[i], gate);
    if (out->change_count == first)
        return false;
    if (count_rounds(job) > 1)
        rules_add_classes(profile, job->pipeline);
    breaches_judge(out, first, profile, profile);
    breaches_note_rules(out, job->rules, profile);
    rules_judge_cases(out, profile, profile);
    comparison_warn(out, "all that %s reads is the same in both builds, so only one was run",
                    job->full_name);
    return true;
}

int identical_conclude(struct comparison *out, const struct run_context *context,
                       const struct job *job, const struct gate_settings *gate,
                       const struct workspace *const workspaces[SIDES])
{
    const struct workspace *old = workspaces[SIDE_OLD], *new = workspaces[SIDE_NEW];
    if (job->collector->needs_no_command || old->outcome.kind != OUTCOME_OK ||
        new->outcome.kind != OUTCOME_OK)
        return 0;
    int watch = sameness_watch(old->checkout, new->checkout, job->definition);
    if (watch < 0)
        return 0;
    struct profile profile = {0};
    job_describe(&profile.header, job, context->machine);
    const int result = run_alone(&profile, context, job, new->folder, watch);
    const bool is_identical = sameness_holds(&watch) && !result &&
                              profile.outcome.kind == OUTCOME_OK && !may_measure_files(&profile) &&
                              add_changes(out, &profile, job, gate);
    profile_free(&profile);
    return result < 0 ? result : is_identical;
}
