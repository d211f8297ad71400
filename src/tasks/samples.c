#include "tasks/samples.h"

#include <stdlib.h>

#include "profile/metric.h"
#include "tasks/statistics.h"

struct run {
    struct profile *profile;
    const double *size;
};

static struct series *add_sample(const struct run *run, const char *name, const char *metric,
                                 const char *unit, double value)
{
    struct series *series = profile_series(run->profile, name, metric, unit);
    series_add_at(series, run->size, value);
    return series;
}

static void add_detail(const struct run *run, const char *name, const char *metric,
                       const char *unit, double value)
{
    add_sample(run, name, metric, unit, value)->is_detail = true;
}

static void add_totals(const struct run *run, const char *name, const struct task_figures *total)
{
    add_sample(run, name, "work", "ns", (double)total->work);
    add_sample(run, name, METRIC_SPAN, "ns", (double)total->span);
    add_sample(run, name, METRIC_PARALLELISM, "x", task_parallelism(total))->higher_is_better =
        true;
    add_detail(run, name, "tasks", "count", (double)total->tasks);
    add_detail(run, name, "depth", "count", total->depth);
    if (total->tasks)
        add_detail(run, name, "grain", "ns", total->grain.median);
    if (task_bytes_moved(total) > 0)
        add_detail(run, name, "traffic", "B", task_bytes_moved(total));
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
        add_detail(run, name, "own-work", "ns", (double)sums[i].work);
        add_detail(run, name, "own-span", "ns", (double)sums[i].span);
        if (sums[i].tasks)
            add_detail(run, name, "own-tasks", "count", (double)sums[i].tasks);
        if (task_bytes_moved(&sums[i]) > 0)
            add_detail(run, name, "own-traffic", "B", task_bytes_moved(&sums[i]));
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
