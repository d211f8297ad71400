#include "collectors/macro_log/runs.h"

#include <stdlib.h>

#include "profile/call_summary.h"
#include "util/text.h"

/* Sizes need not all get as many runs, so each is averaged by itself. */
struct size_sum {
    double size;
    size_t runs;
    struct call_tree tree;
};

struct run_figures {
    double size;
    struct function_figures *functions; /* by their numbers in all the runs */
    size_t count;
};

static struct size_sum *find_size(struct logged_runs *runs, double size)
{
    for (size_t i = 0; i < runs->size_count; i++)
        if (runs->sizes[i].size == size)
            return &runs->sizes[i];
    struct size_sum *sum = ARRAY_PUSH(runs->sizes, runs->size_count, runs->size_capacity);
    sum->size = size;
    return sum;
}

static void add_figures(struct logged_runs *runs, const struct call_tree *tree, double size)
{
    const struct strlist *names = &tree->functions.list;
    struct function_figures *figures = call_tree_functions(tree);
    struct run_figures *run =
        ARRAY_PUSH(runs->complete, runs->complete_count, runs->complete_capacity);
    run->size = size;
    run->count = runs->functions.list.count + names->count;
    run->functions = xcalloc(run->count, sizeof(*run->functions));
    for (size_t i = 0; i < names->count; i++)
        run->functions[names_intern(&runs->functions, names->items[i])] = figures[i];
    free(figures);
}

bool logged_runs_add(struct logged_runs *runs, const struct profile *log,
                     const struct collector_run *run, bool is_complete)
{
    struct size_sum *sum = find_size(runs, run->size);
    if (!is_complete && (sum->runs || !log->tree.count))
        return false;
    runs->has_sizes = run->has_size;
    sum->runs++;
    call_tree_merge(&sum->tree, &log->tree);
    call_log_free(&runs->calls);
    if (!runs->count++) /* merging into an empty tree keeps the nodes' numbers */
        call_log_copy(&runs->calls, &log->calls);
    if (is_complete && log->tree.count)
        add_figures(runs, &log->tree, run->size);
    return true;
}

/* A run that never called the function gives no time, but a count of 0. */
static void add_series(struct profile *profile, const struct logged_runs *runs, const char *name)
{
    size_t number;
    if (!names_find(&number, &runs->functions, name))
        return;
    bool is_called_once = true;
    for (size_t i = 0; i < runs->complete_count; i++) {
        const struct run_figures *run = &runs->complete[i];
        const double *size = runs->has_sizes ? &run->size : NULL;
        const struct function_figures figures =
            number < run->count ? run->functions[number] : (struct function_figures){0};
        struct series *wall = profile_metric_series(
            profile, name, &(struct metric){"wall", "ns", TRAITS_FUNCTION_TIME});
        if (figures.calls > 0)
            series_add_at(wall, size, figures.total);
        struct series *calls = profile_metric_series(
            profile, name, &(struct metric){"calls", "count", TRAITS_FUNCTION_CALLS});
        series_add_at(calls, size, figures.calls);
        is_called_once &= figures.calls == 1;
        calls->traits.is_detail = is_called_once;
    }
}

static void choose_costliest(struct strlist *chosen, const struct call_tree *tree, size_t top)
{
    struct function_figures *figures = call_tree_functions(tree);
    const size_t count = function_figures_keep_top(figures, tree->functions.list.count, top);
    for (size_t i = 0; i < count; i++)
        strlist_add(chosen, tree->functions.list.items[figures[i].function]);
    free(figures);
}

static void choose_matching(struct strlist *chosen, struct profile *profile,
                            const struct strlist *globs)
{
    const struct strlist *names = &profile->tree.functions.list;
    for (size_t i = 0; i < names->count; i++)
        if (strlist_matches(globs, names->items[i]))
            strlist_add(chosen, names->items[i]);
    for (size_t i = 0; i < globs->count; i++) {
        bool has_match = false;
        for (size_t j = 0; j < chosen->count && !has_match; j++)
            has_match = text_matches(globs->items[i], chosen->items[j]);
        if (!has_match)
            profile_warn(profile, "%s: no such function was logged; does it start with PROFILE?",
                         globs->items[i]);
    }
}

void logged_runs_finish(struct profile *profile, struct logged_runs *runs,
                        const struct macro_log_options *options)
{
    struct strlist chosen = {0};
    for (size_t i = 0; i < runs->size_count; i++) {
        call_tree_average(&runs->sizes[i].tree, runs->sizes[i].runs);
        call_tree_merge(&profile->tree, &runs->sizes[i].tree);
    }
    if (!profile->tree.count)
        return;
    call_tree_set_cost(&profile->tree, "wall", "ns");
    call_log_copy(&profile->calls, &runs->calls);
    if (options->functions.count)
        choose_matching(&chosen, profile, &options->functions);
    else
        choose_costliest(&chosen, &profile->tree, (size_t)options->top);
    strlist_sort(&chosen);
    for (size_t i = 0; i < chosen.count; i++)
        add_series(profile, runs, chosen.items[i]);
    strlist_free(&chosen);
}

void logged_runs_free(struct logged_runs *runs)
{
    for (size_t i = 0; i < runs->size_count; i++)
        call_tree_free(&runs->sizes[i].tree);
    for (size_t i = 0; i < runs->complete_count; i++)
        free(runs->complete[i].functions);
    free(runs->sizes);
    free(runs->complete);
    names_free(&runs->functions);
    call_log_free(&runs->calls);
}
