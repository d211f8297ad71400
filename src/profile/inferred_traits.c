#include "profile/inferred_traits.h"

#include "profile/size_tree.h"
#include "util/text.h"

/* The first row that fits applies; NULL fits anything. The last row fits all. */
static const struct {
    const char *collector, *metric, *unit;
    struct traits traits;
} rows[] = {
    {NULL, "rss", NULL, {NOISE_MEMORY, .floor = TRAITS_MEMORY_FLOOR_BYTES}},
    {NULL, "calls", "count", {NOISE_NONE, .threshold = TRAITS_PART_THRESHOLD}},
    {NULL, "peak", "B", {NOISE_NONE, SCOPE_NONE}},
    {NULL, "left", "B", {NOISE_NONE, SCOPE_NONE}},
    {"memory", NULL, NULL, {NOISE_NONE, SCOPE_ALLOCATIONS}},
    {NULL, NULL, "count", {NOISE_NONE}},
    {NULL, NULL, "B", {NOISE_NONE}},
    {NULL, "wall", NULL, {NOISE_TIMING, .includes_waiting = true}},
    {NULL, "cpu", NULL, {NOISE_TIMING, .is_always_judged = true, .floor_metric = "wall"}},
    {NULL, "parallelism", NULL, {NOISE_TIMING, .follows = "span"}},
    {NULL, NULL, NULL, {NOISE_TIMING}},
};

static bool fits(const char *wanted, const char *text)
{
    return !wanted || text_equal(wanted, text);
}

static struct traits infer(const struct profile *profile, const struct series *series)
{
    size_t row = 0;
    while (!fits(rows[row].collector, profile->header.collector) ||
           !fits(rows[row].metric, series->metric) || !fits(rows[row].unit, series->unit))
        row++;
    struct traits traits = rows[row].traits;
    const struct call_tree *tree = &profile->tree;
    traits.higher_is_better = series->traits.higher_is_better;
    traits.is_detail = series->traits.is_detail;
    if (traits.noise == NOISE_TIMING && (tree->count || profile->graph))
        traits.threshold = TRAITS_PART_THRESHOLD;
    if (tree->count && text_equal(series->unit, "ns"))
        traits.floor = TRAITS_FUNCTION_FLOOR_NS;
    /* Instructions are the whole job's, even if a function has its name. */
    if (text_equal(tree->metric, SIZE_TREE_METRIC))
        traits.scope = SCOPE_FILE;
    else if (traits.scope == SCOPE_RUN && names_has(&tree->functions, series->name) &&
             !text_equal(series->metric, "instructions"))
        traits.scope = SCOPE_FUNCTION;
    return traits;
}

void profile_infer_traits(struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        if (series->traits.noise != NOISE_UNSTATED)
            continue;
        series->traits = infer(profile, series);
        profile->tree.is_sampled |=
            series->traits.scope == SCOPE_ALLOCATIONS &&
            !text_equal(strlist_lookup(&profile->header.options, "stacks"), "all");
    }
}

void profile_add_whole_cost(struct profile *profile, const char *name)
{
    const struct call_tree *tree = &profile->tree;
    if (!profile_has_samples(profile) && tree->count)
        series_add(profile_series(profile, name, tree->metric, tree->unit),
                   call_tree_whole_cost(tree));
    profile_infer_traits(profile);
}
