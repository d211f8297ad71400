#include "check/rules.h"

#include <math.h>
#include <stdlib.h>

#include "profile/function_floor.h"
#include "profile/metric.h"
#include "profile/size_tree.h"
#include "stats/model.h"
#include "util/order.h"
#include "util/text.h"

/* Code layout alone moves a program's time by 2%. */
static const double TIME_THRESHOLD = 0.03;
/* It moves a single instrumented function, or a traced program's critical path, far more. */
static const double FUNCTION_THRESHOLD = 0.2;
/* Timings stored at different moments stopped raising false alarms only here. */
static const double STORED_TIME_THRESHOLD = 0.5;
static const double MEMORY_THRESHOLD = 0.05;
/* Counts repeat all but exactly. */
static const double COUNT_THRESHOLD = 0.01;

/* A change of class counts if the ratio of new to old grows this much over the sizes. */
static const double GROWTH_EVIDENCE = 2;
/* Less will do where the code clearly got faster: start-up then hides most of the gain at first. */
static const double GROWTH_EVIDENCE_IF_FASTER = 1.3;

enum { CULPRITS_MAX = 3, LISTED_SERIES_MAX = 5 };

bool rules_judge(const struct series *series)
{
    return series->count && metric_is_judged(series->metric, series->is_detail);
}

bool rules_is_timing(const struct series *series)
{
    return metric_is_timing(series->unit);
}

double rules_threshold(const struct gate_settings *gate, const struct profile *profile,
                       const struct series *series, bool is_stored)
{
    if (metric_is_peak_memory(series->metric))
        return gate->memory_threshold > 0 ? gate->memory_threshold : MEMORY_THRESHOLD;
    if (gate->threshold > 0)
        return gate->threshold;
    if (text_equal(series->metric, "calls"))
        return FUNCTION_THRESHOLD; /* a few more calls of something cheap are no regression */
    if (!rules_is_timing(series))
        return COUNT_THRESHOLD;
    return is_stored                               ? STORED_TIME_THRESHOLD
           : profile->tree.count || profile->graph ? FUNCTION_THRESHOLD
                                                   : TIME_THRESHOLD;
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

static double floor_of_function(const struct profile *profile, const struct series *series,
                                double value)
{
    struct function_floors floors;
    function_floors_init(&floors, profile);
    const double floor = function_floor(&floors, series, value);
    function_floors_free(&floors);
    return floor;
}

double rules_padding(const struct profile *profile, const struct series *old, struct size_median at)
{
    char metric[] = "wall";
    const struct series *wall = profile_find_series(
        profile, &(struct series){.name = old->name, .metric = metric, .unit = old->unit});
    /* A program that mostly waits uses too little CPU time to judge it by itself. */
    const bool may_wait = wall && text_equal(old->metric, "cpu");
    double floor = 0;
    if (metric_is_peak_memory(old->metric))
        floor = METRIC_MEMORY_FLOOR_BYTES;
    else if (may_wait)
        floor = value_near(wall, at.size) / 2;
    else if (profile->tree.count && text_equal(old->unit, "ns"))
        floor = floor_of_function(profile, old, at.median);
    return floor > 0 ? fmax(floor - at.median, 0) : 0;
}

/* Not in elapsed time, whose classes a busy machine bends by delaying only the longer runs. */
static bool is_surely_faster(const struct change *change)
{
    return change->verdict == VERDICT_IMPROVEMENT && !text_equal(change->metric, "wall");
}

/*
 * How much the ratio of new to old grows from the smaller sizes to the compared one; NaN if they
 * share none. Unless the change is sure, the median keeps one disturbed size from deciding.
 */
static double relative_growth(const struct change *change, const struct series *old,
                              const struct series *new)
{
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

void rules_judge_growth(struct change *change, const struct series *old, const struct series *new)
{
    memcpy(change->from_class, old->growth.class_name, MODEL_NAME_MAX);
    memcpy(change->to_class, new->growth.class_name, MODEL_NAME_MAX);
    const struct model_kind *from = model_find(change->from_class);
    const struct model_kind *to = model_find(change->to_class);
    const bool is_one_family =
        text_equal(metric_class_family(change->from_class), metric_class_family(change->to_class));
    if (!from || !to || is_one_family || !old->sizes || !new->sizes || !old->count || !new->count ||
        new->higher_is_better)
        return;
    const double growth = relative_growth(change, old, new);
    const enum verdict verdict = to > from ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    /* A shorter start-up uncovers growth that was there before. */
    if (change->verdict == VERDICT_IMPROVEMENT && from == model_find("constant"))
        return;
    const double enough = is_surely_faster(change) ? GROWTH_EVIDENCE_IF_FASTER : GROWTH_EVIDENCE;
    const bool is_shown = to > from ? growth >= enough : growth <= 1 / GROWTH_EVIDENCE;
    const bool may_overrule = !change->is_slight && change->verdict != VERDICT_REGRESSION;
    if (is_shown && (may_overrule || change->verdict == verdict)) {
        change->verdict = verdict;
        change->is_of_growth = true;
    }
}

static void follow_span(struct change *parallelism, const struct change *span)
{
    const enum verdict own = parallelism->verdict;
    if (own == VERDICT_UNCHANGED || own == span->verdict)
        return;
    /* Where the span is decided, doubt about the quotient decides nothing. */
    const bool may_be_lost = span->verdict == VERDICT_UNKNOWN && own == VERDICT_REGRESSION;
    parallelism->verdict = may_be_lost ? VERDICT_UNKNOWN : VERDICT_UNCHANGED;
}

void rules_judge_parallelism(struct comparison *comparison, size_t first)
{
    struct change *changes = comparison->changes;
    for (size_t i = first; i < comparison->change_count; i++) {
        if (!text_equal(changes[i].metric, METRIC_PARALLELISM))
            continue;
        for (size_t j = first; j < comparison->change_count; j++)
            if (text_equal(changes[j].metric, METRIC_SPAN) &&
                text_equal(changes[j].name, changes[i].name))
                follow_span(&changes[i], &changes[j]);
    }
}

/* Adds each function's own cost, under `root` if the tree has a function of that name. */
static void add_own_costs(struct call_tree *flat, double sign, const struct call_tree *tree,
                          const char *root)
{
    size_t number = 0;
    const bool has_root = names_find(&number, &tree->functions, root);
    bool *is_inside = xcalloc(tree->count, sizeof(*is_inside));
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        is_inside[i] = !has_root || node->function == number ||
                       (node->parent != CALL_NONE && is_inside[node->parent]);
        if (!is_inside[i])
            continue;
        const uint32_t place = call_tree_child_named(flat, CALL_NONE, call_tree_name(tree, i));
        flat->nodes[place].self += sign * node->self;
        flat->nodes[place].calls += sign < 0 ? node->self : 0;
    }
    free(is_inside);
}

/* `flat` has a root for each function: `self` holds its difference, and `calls` its old cost. */
static void pick_culprits(struct change *change, struct call_tree *flat, double sign)
{
    double unexplained = 0;
    for (size_t i = 0; i < flat->count; i++)
        unexplained += fmax(sign * flat->nodes[i].self, 0);
    change->culprits = xcalloc(CULPRITS_MAX, sizeof(*change->culprits));
    change->culprit_unit = xstrdup(change->unit);
    for (const double enough = unexplained / 10;
         flat->nodes && unexplained > enough && change->culprit_count < CULPRITS_MAX;) {
        uint32_t worst = 0;
        for (uint32_t i = 1; i < flat->count; i++)
            worst = sign * flat->nodes[i].self > sign * flat->nodes[worst].self ? i : worst;
        struct call_node *node = &flat->nodes[worst];
        change->culprits[change->culprit_count++] = (struct culprit){
            xstrdup(call_tree_name(flat, worst)), node->calls, node->calls + node->self};
        unexplained -= sign * node->self;
        node->self = 0;
    }
}

/* Sizes are exact, so even a change below the threshold has its causes. */
static void name_resized_symbols(struct change *change, const struct call_tree *old,
                                 const struct call_tree *new)
{
    if (change->new_value == change->old_value)
        return;
    struct call_tree flat = {0}, old_parts, new_parts;
    size_tree_flatten(&old_parts, old, new, change->name, change->metric);
    size_tree_flatten(&new_parts, new, old, change->name, change->metric);
    add_own_costs(&flat, -1, &old_parts, "");
    add_own_costs(&flat, 1, &new_parts, "");
    pick_culprits(change, &flat, change->new_value > change->old_value ? 1 : -1);
    call_tree_free(&new_parts);
    call_tree_free(&old_parts);
    call_tree_free(&flat);
}

/* A wrapper calls nothing else that allocates, and has several callers or a telling name. */
static bool looks_like_wrapper(const struct call_tree *tree, const char *name)
{
    size_t number = 0;
    if (*name == '[' || !names_find(&number, &tree->functions, name))
        return false;
    uint32_t last_caller = CALL_NONE;
    bool is_shared = false;
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        const uint32_t caller =
            node->parent == CALL_NONE ? CALL_NONE : tree->nodes[node->parent].function;
        if (caller == number)
            return false;
        if (node->function != number)
            continue;
        is_shared |= last_caller != CALL_NONE && caller != last_caller;
        last_caller = caller;
    }
    return is_shared || strcasestr(name, "alloc");
}

void rules_name_culprits(struct change *change, const struct call_tree *old,
                         const struct call_tree *new)
{
    if (!old->count || !new->count || !text_equal(change->unit, new->unit))
        return;
    if (text_equal(new->metric, SIZE_TREE_METRIC)) {
        name_resized_symbols(change, old, new);
        return;
    }
    if (change->verdict != VERDICT_REGRESSION && change->verdict != VERDICT_IMPROVEMENT)
        return;
    /* A tree of the bytes allocated does not tell who held them at the peak, or leaked them. */
    if (text_equal(change->metric, "peak") || text_equal(change->metric, "left"))
        return;
    struct call_tree flat = {0};
    /* Instructions are the whole job's, even if a function has its name. */
    const char *root = text_equal(change->metric, "instructions") ? "" : change->name;
    add_own_costs(&flat, -1, old, root);
    add_own_costs(&flat, 1, new, root);
    pick_culprits(change, &flat, change->verdict == VERDICT_REGRESSION ? 1 : -1);
    for (size_t i = 0; i < change->culprit_count && text_equal(change->collector, "memory"); i++)
        change->culprits[i].may_be_wrapper = looks_like_wrapper(new, change->culprits[i].name);
    call_tree_free(&flat);
}

static void remark_on_lone_series(struct comparison *comparison, const struct profile *profile,
                                  const struct profile *other, const struct profile_header *header,
                                  enum job_fate fate)
{
    struct names lone = {0};
    struct buffer reason = {0};
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        size_t number = 0;
        /* A function may be in the tree without being among those that got series. */
        if (rules_judge(series) && !profile_find_series(other, series) &&
            !names_find(&number, &other->tree.functions, series->name))
            names_intern(&lone, series->name);
    }
    buffer_printf(&reason, "only the %s side has ", fate == JOB_NEW ? "new" : "old");
    for (size_t i = 0; i < lone.list.count && i < LISTED_SERIES_MAX; i++)
        buffer_printf(&reason, "%s%s", i ? ", " : "", lone.list.items[i]);
    if (lone.list.count > LISTED_SERIES_MAX)
        buffer_printf(&reason, " and %zu more", lone.list.count - LISTED_SERIES_MAX);
    if (lone.list.count)
        comparison_add_remark(comparison, header, fate, reason.data, NULL);
    buffer_free(&reason);
    names_free(&lone);
}

/* The largest size with a sample: -infinity without samples, and 0 without sizes. */
static double reach_of(const struct profile *profile)
{
    double reach = -INFINITY;
    for (size_t i = 0; i < profile->series_count; i++)
        for (size_t j = 0; j < profile->series[i].count; j++)
            reach = fmax(reach, profile->series[i].sizes ? profile->series[i].sizes[j] : 0);
    return reach;
}

/* The job's elapsed time is what a timeout is about, whatever the collector measures. */
static void add_timeout(struct comparison *comparison, const struct profile *new)
{
    char *name = xstrndup(new->header.job, strcspn(new->header.job, "["));
    char metric[] = "wall";
    char unit[] = "ns";
    struct change *change = NULL;
    for (size_t i = 0; i < comparison->change_count && !change; i++) {
        struct change *other = &comparison->changes[i];
        if (text_equal(other->job, new->header.job) &&
            text_equal(other->collector, new->header.collector) && text_equal(other->name, name) &&
            text_equal(other->metric, metric))
            change = other;
    }
    change =
        change
            ? change
            : comparison_add_change(comparison, &new->header,
                                    &(struct series){.name = name, .metric = metric, .unit = unit});
    change->verdict = VERDICT_REGRESSION;
    free(change->note);
    change->note = xformat("%s, where the old side finished", new->outcome.reason);
    free(name);
}

void rules_judge_outcomes(struct comparison *comparison, const struct profile *old,
                          const struct profile *new)
{
    const bool old_fails = old->outcome.kind != OUTCOME_OK;
    const bool new_fails = new->outcome.kind != OUTCOME_OK;
    if (new->outcome.kind == OUTCOME_TIMEOUT && (!old_fails || reach_of(old) > reach_of(new))) {
        add_timeout(comparison, new);
    } else if (new_fails) {
        comparison_add_remark(comparison, &new->header, old_fails ? JOB_FAILS_BOTH : JOB_FAILS,
                              new->outcome.reason, new->outcome.output);
    } else if (old_fails) {
        char *reason = xformat("on the old side, %s", old->outcome.reason);
        comparison_add_remark(comparison, &new->header, JOB_NEW, reason, old->outcome.output);
        free(reason);
    } else {
        remark_on_lone_series(comparison, new, old, &new->header, JOB_NEW);
        remark_on_lone_series(comparison, old, new, &new->header, JOB_GONE);
    }
}
