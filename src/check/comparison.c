#include "check/comparison.h"

#include <math.h>
#include <stdlib.h>

struct change *comparison_add_change(struct comparison *comparison,
                                     const struct profile_header *header,
                                     const struct series *series)
{
    struct change *change =
        ARRAY_PUSH(comparison->changes, comparison->change_count, comparison->change_capacity);
    change->job = xstrdup(header->job);
    change->collector = xstrdup(header->collector);
    change->name = xstrdup(series->name);
    change->metric = xstrdup(series->metric);
    change->unit = xstrdup(series->unit);
    change->traits = series->traits;
    change->verdict = VERDICT_UNKNOWN;
    change->size = change->old_value = change->new_value = NAN;
    change->ratio = change->low = change->high = change->threshold = NAN;
    change->from_exponent = change->to_exponent = NAN;
    change->old_system = change->new_system = NAN;
    return change;
}

void comparison_add_remark(struct comparison *comparison, const struct profile_header *header,
                           enum job_fate fate, const char *reason, const char *output)
{
    *ARRAY_PUSH(comparison->remarks, comparison->remark_count, comparison->remark_capacity) =
        (struct job_remark){xstrdup(header->job), xstrdup(header->collector), fate, xstrdup(reason),
                            xstrdup(output)};
}

void comparison_warn(struct comparison *comparison, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    strlist_add_once(&comparison->warnings, format, values);
    va_end(values);
}

static void change_free(struct change *change)
{
    cause_list_free(&change->causes);
    char *const strings[] = {change->job,      change->collector,    change->name,
                             change->metric,   change->unit,         change->note,
                             change->accepted, change->culprit_unit, change->breach};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    for (size_t i = 0; i < change->culprit_count; i++)
        free(change->culprits[i].name);
    free(change->culprits);
    for (size_t i = 0; i < change->superlinear_count; i++) {
        free(change->superlinear[i].function);
        free(change->superlinear[i].file);
    }
    free(change->superlinear);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        change_free(&comparison->changes[i]);
    for (size_t i = 0; i < comparison->remark_count; i++) {
        free(comparison->remarks[i].job);
        free(comparison->remarks[i].collector);
        free(comparison->remarks[i].reason);
        free(comparison->remarks[i].output);
    }
    free(comparison->changes);
    free(comparison->remarks);
    strlist_free(&comparison->warnings);
    names_free(&comparison->matched_rules);
    names_free(&comparison->unmatched_rules);
    *comparison = (struct comparison){0};
}

enum verdict comparison_verdict(const struct comparison *comparison)
{
    enum verdict verdict = comparison->change_count ? VERDICT_UNCHANGED : VERDICT_UNKNOWN;
    for (size_t i = 0; i < comparison->change_count; i++)
        if (!comparison->changes[i].accepted && comparison->changes[i].verdict > verdict)
            verdict = comparison->changes[i].verdict;
    return verdict;
}

double change_severity(const struct change *change)
{
    return policy_severity(&change->traits, change->note ? NAN : change->ratio,
                           change->is_of_growth);
}

double change_weight(const struct change *change)
{
    return policy_weight(change_severity(change), change->evidence);
}

bool job_fate_is_error(enum job_fate fate)
{
    return fate == JOB_FAILS || fate == JOB_FAILS_BOTH;
}

bool comparison_has_error(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->remark_count; i++)
        if (job_fate_is_error(comparison->remarks[i].fate))
            return true;
    return false;
}

const char *job_fate_name(enum job_fate fate)
{
    static const char *const names[] = {"new", "gone", "fails", "fails-both", "incomparable"};
    return names[fate];
}
