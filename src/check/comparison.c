#include "check/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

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

void comparison_take_changes(struct comparison *comparison, struct comparison *from)
{
    for (size_t i = 0; i < from->change_count; i++)
        *ARRAY_PUSH(comparison->changes, comparison->change_count, comparison->change_capacity) =
            from->changes[i];
    from->change_count = 0;
}

bool change_is_of_same_series(const struct change *left, const struct change *right)
{
    return text_equal(left->name, right->name) && text_equal(left->metric, right->metric) &&
           text_equal(left->unit, right->unit) && text_equal(left->job, right->job) &&
           text_equal(left->collector, right->collector);
}

struct change *comparison_find_change(const struct comparison *comparison,
                                      const struct change *like)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (change_is_of_same_series(&comparison->changes[i], like))
            return &comparison->changes[i];
    return NULL;
}

void change_take_pairing(struct change *change, const struct pairing *pairing)
{
    change->samples = pairing->pairs;
    change->verdict = pairing->verdict;
    change->size = pairing->size;
    change->threshold = pairing->threshold;
    change->old_value = pairing->old_value;
    change->new_value = pairing->new_value;
    change->ratio = pairing->ratio;
    change->low = pairing->low;
    change->high = pairing->high;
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
        free(comparison->remarks[i].accepted);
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
        if (!comparison->changes[i].accepted && !comparison->changes[i].is_excused &&
            comparison->changes[i].verdict > verdict)
            verdict = comparison->changes[i].verdict;
    for (size_t i = 0; i < comparison->remark_count; i++)
        verdict = remark_blocks(&comparison->remarks[i]) ? VERDICT_REGRESSION : verdict;
    return verdict;
}

bool remark_blocks(const struct job_remark *remark)
{
    return remark->needs_acceptance && !remark->accepted;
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
    static const char *const names[] = {"new",        "gone",         "fails",
                                        "fails-both", "incomparable", "loosened"};
    return names[fate];
}
