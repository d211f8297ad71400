#include "tasks/samples.h"

#include <stdlib.h>

#include "tasks/statistics.h"

struct run {
    struct profile *profile;
    const double *size;
};

static const struct metric work = {
    "work", "ns", {NOISE_TIMING, .threshold = TRAITS_PART_THRESHOLD}};
static const struct metric span = {
    "span", "ns", {NOISE_TIMING, .threshold = TRAITS_PART_THRESHOLD}};
static const struct metric parallelism = {"parallelism",
                                          "x",
                                          {NOISE_TIMING, .higher_is_better = true,
                                           .threshold = TRAITS_PART_THRESHOLD, .follows = "span"}};

static void add_sample(const struct run *run, const char *name, const struct metric *metric,
                       double value)
{
    series_add_at(profile_metric_series(run->profile, name, metric), run->size, value);
}

static void add_time(const struct run *run, const char *name, const char *metric, double ns)
{
    const struct metric detail = {
        metric, "ns", {NOISE_TIMING, .is_detail = true, .threshold = TRAITS_PART_THRESHOLD}};
    add_sample(run, name, &detail, ns);
}

static void add_count(const struct run *run, const char *name, const char *metric, const char *unit,
                      double value)
{
    add_sample(run, name, &(struct metric){metric, unit, {NOISE_NONE, .is_detail = true}}, value);
}

static void add_totals(const struct run *run, const char *name, const struct task_figures *total)
{
    add_sample(run, name, &work, (double)total->work);
    add_sample(run, name, &span, (double)total->span);
    add_sample(run, name, &parallelism, task_parallelism(total));
    add_count(run, name, "tasks", "count", (double)total->tasks);
    add_count(run, name, "depth", "count", total->depth);
    if (total->tasks)
        add_time(run, name, "grain", total->grain.median);
    if (task_bytes_moved(total) > 0)
        add_count(run, name, "traffic", "B", task_bytes_moved(total));
}

/* Lines move from commit to commit, so procedures that share a name share their series. */
static void add_procedures(const struct run *run, const struct task_statistics *statistics)
{
    struct names names = {0};
    struct task_figures *sums = xcalloc(statistics->procedure_count, sizeof(*sums));
    for (size_t i = 0; i < statistics->procedure_count; i++) {
        const struct procedure_figures *procedure = &statistics->procedures[i];
        task_figures_add(&sums[names_intern(&names, *procedure->name ? procedure->name : "?")],
                         &procedure->own);
    }
    /* The metrics differ from the totals', since a procedure may be named as the job is. */
    for (size_t i = 0; i < names.list.count; i++) {
        const char *name = names.list.items[i];
        add_time(run, name, "own-work", (double)sums[i].work);
        add_time(run, name, "own-span", (double)sums[i].span);
        if (sums[i].tasks)
            add_count(run, name, "own-tasks", "count", (double)sums[i].tasks);
        if (task_bytes_moved(&sums[i]) > 0)
            add_count(run, name, "own-traffic", "B", task_bytes_moved(&sums[i]));
    }
    free(sums);
    names_free(&names);
}

void task_samples_add(struct profile *profile, const char *name, const double *size,
                      const struct task_graph *graph)
{
    const struct run run = {profile, size};
    struct task_statistics statistics;
    task_statistics_find(&statistics, graph);
    add_totals(&run, name, &statistics.total);
    add_procedures(&run, &statistics);
    task_statistics_free(&statistics);
}
