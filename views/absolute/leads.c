/*
 * Each lead is scored in standard errors, and the scores add up from size to size (a CUSUM test).
 * So sizes that are each undecided can prove a lead together.
 */
#include "views/absolute/leads.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"

/* A lead counts from this logarithm of the ratio; or from the second, if one size must prove it. */
#define LEAD_LEAST 0.05
#define LONE_LEAD_LEAST 0.2

/* Each size costs the allowance. More sizes give chance more tries, so a proof takes more. */
#define SCORE_ALLOWANCE 0.6
#define PROOF_BASE 1.0
#define PROOF_PER_LOG 0.9

/* The largest of several rough estimates overstates an error, and a lone one may understate it. */
#define REPEATED_TRUST 0.85
#define SINGLE_DOUBT 1.35

/* Of a normal distribution, in standard deviations. */
#define QUARTILE_RANGE 1.349
#define MEDIAN_ERROR 1.253

/* With fewer sizes, a bend cannot be told from noise. */
enum { ROUGHNESS_SIZES_LEAST = 6 };

static double lead_of(const struct gap *gap)
{
    const double first = gap->first.median;
    const double second = gap->second.median;
    if (first > 0 && second > 0)
        return log(first) - log(second);
    return first == second ? 0 : (first - second) / fmax(fabs(first), fabs(second));
}

/* The standard error of the median, as a share of it. The quartiles of few samples lie closer. */
static double level_error(const struct level *level)
{
    const double count = (double)level->count;
    if (level->count < 2 || level->median == 0)
        return 0;
    const double deviation =
        (level->high - level->low) / QUARTILE_RANGE * (count + 0.5) / (count - 1);
    return MEDIAN_ERROR * deviation / sqrt(count) / fabs(level->median);
}

static double gap_error(const struct gap *gap)
{
    return REPEATED_TRUST * hypot(level_error(&gap->first), level_error(&gap->second));
}

/* The noise of a lead, judged by how far each lies from the middle of its neighbours. */
static double measure_roughness(struct gap *const *gaps, size_t count, double *scratch)
{
    if (count < ROUGHNESS_SIZES_LEAST)
        return 0;
    for (size_t i = 0; i + 2 < count; i++)
        scratch[i] = fabs(lead_of(gaps[i + 1]) - (lead_of(gaps[i]) + lead_of(gaps[i + 2])) / 2);
    return order_quantile(scratch, count - 2, 0.5) / (QUARTILE_RANGE / 2) / sqrt(1.5);
}

/* The error that every lead is taken to have, however close its own samples happen to lie. */
static double find_least_error(struct gap *const *gaps, size_t count)
{
    double *scratch = xcalloc(count, sizeof(*scratch));
    for (size_t i = 0; i < count; i++)
        scratch[i] = gap_error(gaps[i]);
    const double typical = order_quantile(scratch, count, 0.5);
    const double roughness = measure_roughness(gaps, count, scratch);
    free(scratch);
    /* Without repeated samples the roughness is all there is, and few sizes often understate it. */
    return typical > 0 ? fmax(typical, REPEATED_TRUST * roughness)
                       : SINGLE_DOUBT * roughness * (1 + 4 / (double)count);
}

static void mark_side(struct gap *const *gaps, size_t count, double least_error, int sign)
{
    /* Scores are capped at the proof, so that after the allowance an outlier falls short of it. */
    const double proof =
        PROOF_BASE + PROOF_PER_LOG * log(fmax((double)count, ROUGHNESS_SIZES_LEAST));
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double lead = sign * lead_of(gaps[i]);
        const double error = fmax(gap_error(gaps[i]), least_error);
        const double score = fabs(lead) < LEAD_LEAST      ? 0
                             : fabs(lead) < proof * error ? lead / error
                                                          : copysign(proof, lead);
        const bool is_end = i == 0 || i + 1 == count;
        sum = fmax(sum + score - SCORE_ALLOWANCE, 0);
        if (sum >= proof || (is_end && score >= proof && lead >= LONE_LEAD_LEAST)) {
            gaps[i]->clear_sign = sign;
            sum = 0;
        }
    }
}

void leads_mark(struct gap *gaps, size_t count)
{
    if (!count)
        return;
    struct gap **evidence = xcalloc(count, sizeof(struct gap *));
    size_t evidence_count = 0;
    for (size_t i = 0; i < count; i++)
        if (gaps[i].is_evidence)
            evidence[evidence_count++] = &gaps[i];
    const double least_error = find_least_error(evidence, evidence_count);
    mark_side(evidence, evidence_count, least_error, 1);
    mark_side(evidence, evidence_count, least_error, -1);
    free(evidence);
}
