#include "collectors/complexity/result.h"

#include <math.h>
#include <stdlib.h>

#include "profile/call_summary.h"
#include "util/file.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"

/* Without a list, a function must have this share of the time, with its callees, to be shown. */
#define SHARE_LEAST 0.01

/* The cost of the hooks is only known roughly, so it may be at most this share of what is left. */
#define HOOK_SHARE_MOST 0.25
/* Hooks cause some instructions that stay in each call's count: saved registers, and lost inlining.
 */
enum { MEAN_INSTRUCTIONS_LEAST = 80 };

enum { NAMES_IN_WARNING_MAX = 8 };

/* The series of one function, in one clock. */
struct call_metrics {
    struct metric each, mean, worst, total;
};

static const struct call_metrics time_metrics = {
    {"wall", "ns", TRAITS_FUNCTION_TIME},
    {"wall_mean", "ns", TRAITS_FUNCTION_TIME},
    {"wall_max", "ns", TRAITS_FUNCTION_TIME},
    {"total", "ns", TRAITS_FUNCTION_TIME},
};
/* Other calls are kept once their number changes, which moves the median by a few percent. */
static const struct call_metrics instruction_metrics = {
    {"instructions", "count", {NOISE_NONE, SCOPE_FUNCTION, .threshold = 0.05}},
    {"instructions_mean", "count", {NOISE_NONE, SCOPE_FUNCTION}},
    {"instructions_max", "count", {NOISE_NONE, SCOPE_FUNCTION}},
    {"total", "count", {NOISE_NONE, SCOPE_FUNCTION}},
};
static const struct metric call_count = {"calls", "count", TRAITS_FUNCTION_CALLS};

struct result {
    struct profile *profile;
    struct tally *tally;
    const struct selection *selection;
    const struct call_metrics *metrics;
    struct function_figures *figures; /* by number */
    char **labels;                    /* by number; NULL for a function never called */
    struct strlist too_short, swamped, unfinished, partly_sized, unsteady;
};

/* Functions that were called and share a name are told apart by their files. */
static void label_functions(struct result *result)
{
    const size_t count = result->tally->function_count;
    const struct selected_function *functions = result->selection->functions;
    struct names names = {0};
    struct names labels = {0};
    size_t *uses = xcalloc(count, sizeof(*uses));
    for (size_t i = 0; i < count; i++)
        uses[names_intern(&names, functions[i].name)] += result->figures[i].calls > 0;
    for (size_t i = 0; i < count; i++) {
        if (result->figures[i].calls == 0)
            continue;
        const char *file = functions[i].source ? path_base(functions[i].source) : "?";
        char *label = uses[names_intern(&names, functions[i].name)] > 1
                          ? xformat("%s [%s]", functions[i].name, file)
                          : xstrdup(functions[i].name);
        for (size_t copy = 2, taken = 0; names_find(&taken, &labels, label); copy++) {
            free(label);
            label = xformat("%s [%s #%zu]", functions[i].name, file, copy);
        }
        names_intern(&labels, label);
        result->labels[i] = label;
    }
    free(uses);
    names_free(&labels);
    names_free(&names);
}

static void fill_tree(const struct result *result, size_t rounds)
{
    const struct call_tree *summed = &result->tally->tree;
    struct call_tree *tree = &result->profile->tree;
    uint32_t *places = xcalloc(summed->count, sizeof(*places));
    call_tree_set_cost(tree, result->metrics->each.name, result->metrics->each.unit);
    for (size_t i = 0; i < summed->count; i++) {
        const struct call_node *node = &summed->nodes[i];
        const char *label = result->labels[node->function];
        places[i] = call_tree_child_named(
            tree, node->parent == CALL_NONE ? CALL_NONE : places[node->parent],
            label ? label : result->selection->functions[node->function].name);
        tree->nodes[places[i]].calls += node->calls;
        tree->nodes[places[i]].self += node->self;
    }
    call_tree_average(tree, rounds);
    free(places);
}

static void add_run_series(struct profile *profile, const char *label, const struct metric *metric,
                           const struct series *samples, bool is_detail)
{
    if (!samples->count)
        return;
    struct series *series = profile_metric_series(profile, label, metric);
    series_copy_samples(series, samples);
    series->traits.is_detail = is_detail;
}

static bool is_always_one(const struct series *series)
{
    const struct series_figures figures = series_figures(series);
    return figures.min == 1 && figures.max == 1;
}

static bool repeats_at_each_size(const struct series *series)
{
    for (size_t i = 0; i < series->count; i++)
        for (size_t j = 0; j < i; j++)
            if (series->sizes[i] == series->sizes[j] && series->values[i] != series->values[j])
                return false;
    return true;
}

static void make_noisy(struct call_metrics *metrics)
{
    struct metric *const all[] = {&metrics->each, &metrics->mean, &metrics->worst, &metrics->total};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i]->traits.noise = NOISE_TIMING;
}

static void add_function(struct result *result, size_t number, bool job_has_sizes)
{
    struct function_tally *function = &result->tally->functions[number];
    const char *label = result->labels[number];
    const bool states_size = function->sized.sample_count > 0;
    struct pool *pool = states_size ? &function->sized : &function->unsized;
    struct call_metrics metrics = *result->metrics;
    if (result->metrics == &instruction_metrics) {
        pool_thin_evenly(pool, (size_t)result->selection->options->samples);
        if (!repeats_at_each_size(&function->totals)) {
            make_noisy(&metrics);
            strlist_add(&result->unsteady, label);
        }
    }
    if (pool->sample_count) {
        struct series *series = profile_metric_series(result->profile, label, &metrics.each);
        struct size_median largest[SIZE_MEDIANS_MAX];
        pool_fill_series(series, pool, (size_t)result->selection->options->samples,
                         states_size || job_has_sizes);
        if (series_size_medians(largest, series) &&
            largest[0].median < result->tally->timed_call_cost / 2)
            strlist_add(&result->too_short, label);
        else if (function->overhead > function->elapsed)
            strlist_add(&result->swamped, label);
    }
    add_run_series(result->profile, label, &metrics.mean, &function->means, true);
    add_run_series(result->profile, label, &metrics.worst, &function->worsts, true);
    /* For a function called once a run, these two say nothing new. */
    const bool are_details = states_size || is_always_one(&function->calls);
    add_run_series(result->profile, label, &metrics.total, &function->totals, are_details);
    add_run_series(result->profile, label, &call_count, &function->calls, are_details);
    if (function->unfinished > 0)
        strlist_add(&result->unfinished, label);
    if (states_size && function->unsized.calls > 0)
        strlist_add(&result->partly_sized, label);
}

/* Returns how many of `order` to show, having put those first. */
static size_t choose_functions(struct function_figures *order, const struct result *result)
{
    const size_t count = result->tally->function_count;
    const struct complexity_options *options = result->selection->options;
    double whole = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        whole += result->figures[i].self;
    for (size_t i = 0; i < count; i++) {
        const struct function_figures figures = result->figures[i];
        const bool matters =
            figures.total >= SHARE_LEAST * whole || result->tally->functions[i].sized.sample_count;
        if (figures.calls > 0 && (options->functions.count || matters))
            order[chosen++] = figures;
    }
    if (options->functions.count)
        return chosen;
    return function_figures_keep_top(order, chosen, (size_t)options->top);
}

static int compare_labels(const void *left, const void *right, void *labels)
{
    return strcmp(((char **)labels)[((const struct function_figures *)left)->function],
                  ((char **)labels)[((const struct function_figures *)right)->function]);
}

static void warn_about(struct profile *profile, struct strlist *names, const char *problem)
{
    struct buffer list = {0};
    for (size_t i = 0; i < names->count && i < NAMES_IN_WARNING_MAX; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", names->items[i]);
    if (names->count > NAMES_IN_WARNING_MAX)
        buffer_printf(&list, " and %zu more", names->count - NAMES_IN_WARNING_MAX);
    if (names->count)
        profile_warn(profile, "%s: %s", list.data, problem);
    buffer_free(&list);
    strlist_free(names);
}

static bool is_distorted(const struct result *result)
{
    const struct tally *tally = result->tally;
    const double whole = call_tree_whole_cost(&tally->tree);
    if (result->metrics == &instruction_metrics)
        return whole < MEAN_INSTRUCTIONS_LEAST * tally->nested_calls;
    /* A list may leave out callees that have hooks all the same, and the tree does not count those.
     */
    const bool has_hidden_hooks = result->selection->options->functions.count &&
                                  result->swamped.count && tally->tree.count > 1;
    return has_hidden_hooks || tally->hook_cost > HOOK_SHARE_MOST * whole;
}

static void add_warnings(struct result *result)
{
    struct profile *profile = result->profile;
    const struct strlist *patterns = &result->selection->options->functions;
    struct strlist uncalled = {0};
    if (profile->tree.is_distorted)
        profile_warn(
            profile,
            "hooks in very short functions have distorted the call tree, so it gives no shares, "
            "and only its calls are true; for where the cost goes, use the collector "
            "'instructions' and 'perf show lines', or name a few long 'functions'");
    for (size_t i = 0; i < result->tally->function_count; i++)
        if (result->figures[i].calls == 0 &&
            strlist_has(patterns, result->selection->functions[i].name) &&
            !profile_find_series(profile,
                                 &(struct series){.name = result->selection->functions[i].name,
                                                  .metric = (char *)result->metrics->each.name,
                                                  .unit = (char *)result->metrics->each.unit}))
            strlist_add(&uncalled, result->selection->functions[i].name);
    char *too_short = xformat("too short to measure well, as timing a call costs %s; counts are "
                              "exact, but for times select a caller",
                              number_human(round(result->tally->timed_call_cost), "ns").text);
    warn_about(profile, &result->too_short, too_short);
    warn_about(profile, &result->swamped,
               "the hooks in its callees cost more than the call itself; they are subtracted, but "
               "name fewer functions for better times");
    warn_about(
        profile, &result->unfinished,
        "some calls never returned (longjmp, an exception, exec or a crash), and gave no sample");
    warn_about(profile, &result->partly_sized, "some calls stated no size, and gave no sample");
    warn_about(
        profile, &result->unsteady,
        "the count differs from run to run (a seed, a race or a clock), so it is judged as noisy");
    warn_about(profile, &uncalled, "never called");
    free(too_short);
    if (result->tally->stray_calls > 0)
        profile_warn(
            profile,
            "%.0f calls are counted but not timed: made by a signal handler that interrupted a "
            "hook, or over two million deep",
            result->tally->stray_calls);
    if (result->tally->was_full)
        profile_warn(profile, "there were too many call paths or functions to keep apart, so some "
                              "calls are only counted; name fewer functions");
}

void result_fill(struct profile *profile, struct tally *tally, const struct selection *selection,
                 size_t rounds, bool job_has_sizes)
{
    if (!tally->tree.count)
        return;
    struct result result = {
        profile,
        tally,
        selection,
        selection->options->clock == CALL_CLOCK_INSTRUCTIONS ? &instruction_metrics : &time_metrics,
        call_tree_functions(&tally->tree),
        xcalloc(tally->function_count, sizeof(char *))};
    struct function_figures *order = xcalloc(tally->function_count, sizeof(*order));
    label_functions(&result);
    fill_tree(&result, rounds);
    const size_t count = choose_functions(order, &result);
    qsort_r(order, count, sizeof(*order), compare_labels, result.labels);
    for (size_t i = 0; i < count; i++)
        add_function(&result, order[i].function, job_has_sizes);
    profile->tree.is_distorted = is_distorted(&result);
    add_warnings(&result);
    for (size_t i = 0; i < tally->function_count; i++)
        free(result.labels[i]);
    free(result.labels);
    free(result.figures);
    free(order);
}
