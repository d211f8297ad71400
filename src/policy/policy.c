#include "policy/policy.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "profile/function_floor.h"
#include "stats/model.h"
#include "stats/sorted_samples.h"
#include "util/order.h"
#include "util/text.h"

/* Code layout alone moves a program's time by 2%. */
static const double TIME_THRESHOLD = 0.03;
/* Timings stored at different moments stopped raising false alarms only here. */
static const double STORED_TIME_THRESHOLD = 0.5;
/* A level that several stored timings agree on can be believed sooner. */
static const double STORED_LEVEL_THRESHOLD = 0.1;
static const double MEMORY_THRESHOLD = 0.05;
static const double EXACT_THRESHOLD = 0.01, EXACT_DRIFT_THRESHOLD = 0.03;

/* A count this steady cannot cross its threshold by chance. */
static const double EXACT_SPREAD_MAX = 0.001;

/* A change of class counts if the ratio of new to old grows this much over the sizes. */
static const double GROWTH_EVIDENCE = 2;
/* Less will do where the code clearly got faster: start-up then hides most of the gain at first. */
static const double GROWTH_EVIDENCE_IF_FASTER = 1.3;

/* A busy machine delays only the longer runs, which alone makes that ratio grow several times. */
static const double GROWTH_EVIDENCE_IF_ELAPSED = 6;

/* Two exponents that are nearer than this may be one cost, fitted twice. */
static const double EXPONENT_GAP_MIN = 0.2;

const char *evidence_name(enum evidence evidence)
{
    return (const char *const[]){"stored", "paired", "exact"}[evidence];
}

bool policy_is_change(enum verdict verdict)
{
    return verdict == VERDICT_REGRESSION || verdict == VERDICT_IMPROVEMENT;
}

double policy_learn_noise(struct series *series)
{
    struct sorted_samples sorted = {.values = series->values, .count = series->count};
    double spread = 0;
    if (series->sizes)
        sorted_samples_init(&sorted, series->sizes, series->values, series->count);
    for (size_t start = 0, end = 0; start < sorted.count; start = end) {
        end = series->sizes ? sorted_samples_next_size(&sorted, start) : sorted.count;
        const struct series_figures figures =
            series_figures(&(struct series){.values = sorted.values + start, .count = end - start});
        if (figures.max != figures.min)
            spread = fmax(spread,
                          (figures.max - figures.min) / fmax(fabs(figures.min), fabs(figures.max)));
    }
    if (series->sizes)
        sorted_samples_free(&sorted);
    if (traits_are_exact(&series->traits) && spread > EXACT_SPREAD_MAX)
        series->traits.noise = NOISE_TIMING;
    return spread;
}

void policy_share_noise(struct traits *old, struct traits *new)
{
    if (traits_are_exact(old) && new->noise == NOISE_TIMING)
        old->noise = NOISE_TIMING;
    if (traits_are_exact(new) && old->noise == NOISE_TIMING)
        new->noise = NOISE_TIMING;
}

enum evidence policy_evidence(const struct traits *traits, bool is_paired)
{
    return traits_are_exact(traits) ? EVIDENCE_EXACT
           : is_paired              ? EVIDENCE_PAIRED
                                    : EVIDENCE_STORED;
}

double policy_threshold(const struct traits *traits, enum evidence evidence,
                        const struct gate_settings *gate)
{
    /* A rule's threshold is meant for paired runs, so it can only widen that of stored timings. */
    if (traits->ruling.threshold > 0)
        return evidence == EVIDENCE_STORED && traits->noise != NOISE_MEMORY
                   ? fmax(STORED_TIME_THRESHOLD, traits->ruling.threshold)
                   : traits->ruling.threshold;
    if (traits->noise == NOISE_MEMORY)
        return gate && gate->memory_threshold > 0 ? gate->memory_threshold : MEMORY_THRESHOLD;
    if (gate && gate->threshold > 0)
        return gate->threshold;
    if (evidence == EVIDENCE_STORED)
        return fmax(STORED_TIME_THRESHOLD, traits->threshold);
    if (traits->threshold > 0)
        return traits->threshold;
    return traits_are_exact(traits) ? EXACT_THRESHOLD : TIME_THRESHOLD;
}

/* The lower quartile of the values near a size, or of all without sizes: noise only adds cost. */
static double value_near(const struct series *series, double size)
{
    const double reach = 1.2;
    double *near = xcalloc(series->count, sizeof(*near));
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (!series->sizes ||
            (series->sizes[i] >= size / reach && series->sizes[i] <= size * reach))
            near[count++] = series->values[i];
    const double value = order_quantile(near, count, 0.25);
    free(near);
    return value;
}

double policy_padding(const struct profile *profile, const struct series *old,
                      struct size_median at)
{
    struct function_floors floors = {0};
    if (old->traits.scope == SCOPE_FUNCTION)
        function_floors_init(&floors, profile);
    double floor = function_floor(&floors, old, at.median);
    function_floors_free(&floors);
    const struct series *other = profile_find_sibling(profile, old, old->traits.floor_metric);
    if (other)
        floor = fmax(floor, value_near(other, at.size) / 2);
    return floor > 0 ? fmax(floor - at.median, 0) : 0;
}

struct step_rules policy_step_rules(const struct traits *traits)
{
    const double ruled = traits->ruling.threshold;
    return (struct step_rules){
        .is_exact = traits_are_exact(traits),
        .floor = fmax(traits->floor, FLT_MIN),
        .exact_step = 1 + policy_threshold(traits, EVIDENCE_EXACT, NULL),
        .exact_drift = 1 + fmax(EXACT_DRIFT_THRESHOLD, ruled > 0 ? ruled : traits->threshold),
        .confirmed_step = 1 + fmax(STORED_LEVEL_THRESHOLD, ruled),
        .lone_step = 1 + fmax(STORED_TIME_THRESHOLD, ruled),
    };
}

enum verdict policy_judge(const struct traits *traits, double ratio, double threshold)
{
    if (isnan(ratio))
        return VERDICT_UNKNOWN;
    if (ratio <= 1 + threshold && ratio >= 1 / (1 + threshold))
        return VERDICT_UNCHANGED;
    return (ratio > 1) == traits->higher_is_better ? VERDICT_IMPROVEMENT : VERDICT_REGRESSION;
}

enum verdict policy_judge_interval(const struct traits *traits, double ratio, double low,
                                   double high, double threshold)
{
    const enum verdict verdict = policy_judge(traits, ratio, threshold);
    const bool may_be_noise = isfinite(high) && low <= 1 && high >= 1;
    if (!may_be_noise || verdict == VERDICT_UNKNOWN)
        return verdict;
    return verdict == VERDICT_REGRESSION ? VERDICT_UNKNOWN : VERDICT_UNCHANGED;
}

enum verdict policy_judge_level(const struct traits *traits, enum verdict verdict, double ratio,
                                double threshold, struct usual_level usual)
{
    const enum verdict way = verdict == VERDICT_UNKNOWN ? VERDICT_REGRESSION : verdict;
    if (policy_judge(traits, ratio, fmax(threshold, usual.stray - 1)) != way)
        return VERDICT_UNCHANGED;
    if (policy_judge(traits, ratio, usual.step - 1) == way)
        return verdict;
    return way == VERDICT_REGRESSION ? VERDICT_UNKNOWN : VERDICT_UNCHANGED;
}

/* Parallelism is work over span, so less work alone lowers it, and that is no loss. */
enum verdict policy_follow(enum verdict own, enum verdict leader)
{
    if (own == VERDICT_UNCHANGED || own == leader)
        return own;
    return leader == VERDICT_UNKNOWN && own == VERDICT_REGRESSION ? VERDICT_UNKNOWN
                                                                  : VERDICT_UNCHANGED;
}

enum verdict policy_judge_stored(const struct traits *traits, double ratio, double threshold,
                                 double leader_ratio)
{
    const enum verdict own = policy_judge(traits, ratio, threshold);
    const struct traits cost = {NOISE_TIMING};
    return isnan(leader_ratio)
               ? own
               : policy_follow(own, policy_judge(&cost, leader_ratio, STORED_LEVEL_THRESHOLD));
}

double policy_severity(const struct traits *traits, double ratio, bool is_of_growth)
{
    if (!(ratio >= 0))
        return INFINITY;
    const double severity = traits->higher_is_better ? 1 / ratio : ratio;
    return is_of_growth ? fmax(severity, POLICY_PLAIN_SEVERITY) : severity;
}

double policy_weight(double severity, enum evidence evidence)
{
    return fabs(log(severity)) * (evidence == EVIDENCE_EXACT ? 2 : 1);
}

double policy_class_order(const char *class_name, double exponent)
{
    const struct model_kind *kind = model_find(class_name);
    if (!kind)
        return NAN;
    if (kind->form != MODEL_FORM_SUM)
        return kind->form == MODEL_FORM_POWER ? exponent : FLT_MAX;
    /* Caches turn linear and n log n into each other, so the two classes count as one. */
    return kind->term == MODEL_TERM_LOG ? 0 : kind->degree ? (double)kind->degree : -1;
}

bool policy_classes_differ(double from, double to)
{
    return fabs(to - from) >= EXPONENT_GAP_MIN;
}

bool policy_confirms_class(double ratio)
{
    return fabs(log(ratio)) >= log(1 + STORED_TIME_THRESHOLD);
}

bool policy_is_trade(const struct traits *traits, double from, double to, double ratio)
{
    return to < from && policy_classes_differ(from, to) && !traits->higher_is_better && ratio < 1 &&
           policy_confirms_class(ratio);
}

/* Not in elapsed time, whose classes a busy machine bends by delaying only the longer runs. */
static bool is_surely_faster(const struct class_change *change)
{
    return change->verdict == VERDICT_IMPROVEMENT && !change->new->traits.includes_waiting;
}

/*
 * How much the ratio of new to old grows from the smaller sizes to the compared one; NaN if they
 * share none. Unless the change is sure, the median keeps one disturbed size from deciding.
 */
static double relative_growth(const struct class_change *change)
{
    const struct series *old = change->old, *new = change->new;
    static const double shares[] = {0.1, 0.3, 0.5};
    double *sizes = xcalloc(new->count, sizeof(*sizes));
    size_t size_count = 0;
    for (size_t i = 0; i < new->count; i++)
        if (new->sizes[i] < change->size)
            sizes[size_count++] = new->sizes[i];
    double ratios[COUNT_OF(shares)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(shares) && size_count; i++) {
        const double size =
            order_select(sizes, size_count, (size_t)(shares[i] * (double)size_count));
        ratios[count] = value_near(new, size) / value_near(old, size);
        count += isfinite(ratios[count]) != 0;
    }
    free(sizes);
    return change->ratio / order_quantile(ratios, count, is_surely_faster(change) ? 0 : 0.5);
}

enum verdict policy_judge_classes(const struct class_change *change)
{
    const struct growth *old = &change->old->growth, *new = &change->new->growth;
    const double from = policy_class_order(old->class_name, old->exponent);
    const double to = policy_class_order(new->class_name, new->exponent);
    if (!policy_classes_differ(from, to) || change->new->traits.higher_is_better)
        return VERDICT_UNKNOWN;
    /* A shorter start-up uncovers growth that was there before. */
    if (change->verdict == VERDICT_IMPROVEMENT && text_equal(old->class_name, "constant"))
        return VERDICT_UNKNOWN;
    const double growth = relative_growth(change);
    const enum verdict verdict = to > from ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    const bool needs_more = change->new->traits.includes_waiting && change->verdict != verdict;
    const double enough = is_surely_faster(change) ? GROWTH_EVIDENCE_IF_FASTER
                          : needs_more             ? GROWTH_EVIDENCE_IF_ELAPSED
                                                   : GROWTH_EVIDENCE;
    const bool is_shown = to > from ? growth >= enough : growth <= 1 / GROWTH_EVIDENCE;
    /* A busy machine can delay the old side's longer runs, and so make the new one look flatter. */
    const bool may_be_luck = verdict == VERDICT_IMPROVEMENT && change->new->traits.includes_waiting;
    const bool may_overrule =
        !change->is_slight && !may_be_luck && change->verdict != VERDICT_REGRESSION;
    return is_shown && (may_overrule || change->verdict == verdict) ? verdict : VERDICT_UNKNOWN;
}
