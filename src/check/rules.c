#include "check/rules.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/text.h"

enum { LISTED_SERIES_MAX = 5 };

bool rules_judge(const struct series *series)
{
    return series->count && traits_are_judged(&series->traits);
}

void rules_judge_growth(struct change *change, const struct series *old, const struct series *new)
{
    memcpy(change->from_class, old->growth.class_name, MODEL_NAME_MAX);
    memcpy(change->to_class, new->growth.class_name, MODEL_NAME_MAX);
    change->from_exponent = *change->from_class ? old->growth.exponent : NAN;
    change->to_exponent = *change->to_class ? new->growth.exponent : NAN;
    if (!old->sizes || !new->sizes || !old->count || !new->count)
        return;
    const enum verdict verdict = policy_judge_classes(&(struct class_change){
        old, new, change->size, change->ratio, change->verdict, change->is_slight});
    change->is_of_growth = verdict != VERDICT_UNKNOWN;
    change->verdict = change->is_of_growth ? verdict : change->verdict;
}

char *rules_describe_methods(const struct profile_header *old, const struct profile_header *new)
{
    if (!old->method || !new->method || text_equal(old->method, new->method))
        return NULL;
    return xformat("the old side was measured with %s and the new side with %s", old->method,
                   new->method);
}

void rules_judge_followers(struct comparison *comparison, size_t first)
{
    struct change *changes = comparison->changes;
    for (size_t i = first; i < comparison->change_count; i++)
        for (size_t j = first; *changes[i].traits.follows && j < comparison->change_count; j++)
            if (text_equal(changes[j].metric, changes[i].traits.follows) &&
                text_equal(changes[j].name, changes[i].name))
                changes[i].verdict = policy_follow(changes[i].verdict, changes[j].verdict);
}

/* A tool's name for a benchmark is that of its series, with any arguments after it. */
static bool has_failed_case(const struct profile *profile, const char *series_name)
{
    for (size_t i = 0; i < profile->failed_cases.count; i++) {
        const char *rest = text_after(profile->failed_cases.items[i], series_name);
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

/* Version 0.1.0 stored only the warning. One about some of the runs is no failure of the case. */
static bool has_failed_before(const struct profile *old, const char *name)
{
    const char *warning = profile_explain_failed_case(old, name);
    return strlist_has(&old->failed_cases, name) || (warning && !strstr(warning, "' failed in "));
}

/* One that failed before too is no news, and is how some frameworks skip a benchmark. */
void rules_judge_cases(struct comparison *comparison, const struct profile *old,
                       const struct profile *new)
{
    for (size_t i = 0; i < new->failed_cases.count; i++) {
        const char *name = new->failed_cases.items[i];
        const char *cause = profile_explain_failed_case(new, name);
        char *reason = cause ? xstrdup(cause) : xformat("'%s' failed", name);
        if (has_failed_before(old, name))
            comparison_warn(comparison, "%s: on both sides, %s", new->header.job, reason);
        else
            comparison_add_remark(comparison, &new->header, JOB_FAILS, reason, NULL);
        free(reason);
    }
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
            !(fate == JOB_GONE && has_failed_case(other, series->name)) &&
            !names_find(&number, &other->tree.functions, series->name))
            names_intern(&lone, series->name);
    }
    for (size_t i = 0; other->cases.count && i < profile->cases.count; i++) {
        const struct benchmark_case *item = &profile->cases.items[i];
        if (names_has(&lone, item->name) || isnan(item->size) ||
            has_failed_case(other, item->name) ||
            case_list_find(&other->cases, item->name, item->size))
            continue;
        char *name = xformat("%s at n = %s", item->name, number_exact(item->size).text);
        names_intern(&lone, name);
        free(name);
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

/* The pipeline runs on a copy, since a step may rewrite the values that growth is judged by. */
void rules_add_classes(struct profile *profile, const struct pipeline *pipeline)
{
    struct profile fitted;
    profile_copy(&fitted, profile);
    const bool is_fitted = pipeline_apply(&fitted, pipeline) == 0;
    for (size_t i = 0; is_fitted && i < profile->series_count; i++) {
        const struct series *series = profile_find_series(&fitted, &profile->series[i]);
        if (!series)
            continue;
        memcpy(profile->series[i].growth.class_name, series->growth.class_name, MODEL_NAME_MAX);
        profile->series[i].growth.exponent = series->growth.exponent;
    }
    profile_free(&fitted);
}

bool rules_is_trade(const struct series *old, const struct series *new, double ratio)
{
    return policy_is_trade(&new->traits,
                           policy_class_order(old->growth.class_name, old->growth.exponent),
                           policy_class_order(new->growth.class_name, new->growth.exponent), ratio);
}
