#include "policy/limits.h"

#include <math.h>
#include <stdio.h>

#include "policy/policy.h"
#include "stats/model.h"
#include "util/number.h"

/* Counts tell n log n from n, which it exceeds by about this exponent over the usual sizes. */
static const double LOGARITHM_ORDER = 0.1;
/* A timing must rise this many times more than the allowed class would, as caches add some. */
static const double TIMING_EXCESS = 2;

bool limits_exist(const struct ruling *ruling)
{
    return ruling->max || ruling->min || ruling->worst_class;
}

static double exact_order(const char *class_name, double exponent)
{
    const struct model_kind *kind = model_find(class_name);
    const bool has_logarithm = kind && kind->term == MODEL_TERM_SIZE_LOG;
    return policy_class_order(class_name, exponent) + (has_logarithm ? LOGARITHM_ORDER : 0);
}

/* From whichever smaller size shows it best, since start-up flattens the smallest ones. */
static bool outgrows(const struct limit_facts *facts, double order)
{
    const struct size_median *points = facts->points;
    for (size_t i = 1; i < facts->point_count; i++)
        if (facts->lower_quartile >=
            TIMING_EXCESS * points[i].median * pow(points->size / points[i].size, fmax(order, 0)))
            return true;
    return facts->point_count == 1; /* so many sizes that the class rests on plenty */
}

static bool has_worse_class(const struct limit_facts *facts)
{
    const char *worst = facts->traits->ruling.worst_class;
    if (!worst || facts->traits->higher_is_better)
        return false;
    if (traits_are_exact(facts->traits))
        return exact_order(facts->class_name, facts->exponent) - exact_order(worst, NAN) >
               0.9 * LOGARITHM_ORDER;
    const double allowed = policy_class_order(worst, NAN);
    const double order = policy_class_order(facts->class_name, facts->exponent);
    return order > allowed && policy_classes_differ(allowed, order) && outgrows(facts, allowed);
}

double limits_since_threshold(const struct traits *traits, bool is_paired)
{
    struct traits whole = *traits;
    if (traits->ruling.since_threshold > 0)
        whole.ruling.threshold = traits->ruling.since_threshold;
    return policy_threshold(&whole, policy_evidence(traits, is_paired), NULL);
}

enum breach limits_find_breach(const struct limit_facts *facts)
{
    const struct traits *traits = facts->traits;
    const struct ruling *ruling = &traits->ruling;
    if (!traits_are_judged(traits))
        return BREACH_NONE;
    if (has_worse_class(facts))
        return BREACH_CLASS;
    if (ruling->max && facts->lower_quartile > *ruling->max)
        return BREACH_MAX;
    if (ruling->min && facts->upper_quartile < *ruling->min)
        return BREACH_MIN;
    return ruling->since &&
                   policy_judge(traits, facts->since_ratio,
                                limits_since_threshold(traits, false)) == VERDICT_REGRESSION
               ? BREACH_SINCE
               : BREACH_NONE;
}

struct breach_text limits_describe(enum breach breach, const struct limit_facts *facts,
                                   const char *unit)
{
    const struct ruling *ruling = &facts->traits->ruling;
    struct breach_text out = {""};
    if (breach == BREACH_MAX)
        snprintf(out.text, sizeof(out.text), "over its budget of %.40s",
                 number_human(*ruling->max, unit).text);
    else if (breach == BREACH_MIN)
        snprintf(out.text, sizeof(out.text), "under its minimum of %.40s",
                 number_human(*ruling->min, unit).text);
    else if (breach == BREACH_SINCE)
        snprintf(out.text, sizeof(out.text), "%.10s since %.40s, over the limit",
                 traits_are_exact(facts->traits) ? number_change(facts->since_ratio).text : "worse",
                 ruling->since);
    else if (breach == BREACH_CLASS)
        snprintf(out.text, sizeof(out.text), "%.30s, where the limit is %.16s",
                 model_class_text(facts->class_name, facts->exponent).text, ruling->worst_class);
    return out;
}
