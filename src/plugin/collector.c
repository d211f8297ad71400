#include "plugin/collector.h"

#include <stdlib.h>

#include "util/error.h"

static const struct option_spec repeat_specs[] = {
    {"runs", OPTION_INT, offsetof(struct repeat_settings, runs), .value_name = "N", .least = 1,
     .most = 1e7, .help = "runs at each size (default: as many as fit the budget)"},
    {"warmup", OPTION_INT, offsetof(struct repeat_settings, warmup), .value_name = "N", .most = 1e7,
     .help = "unmeasured runs at each size, beforehand"},
    {"budget", OPTION_DURATION, offsetof(struct repeat_settings, budget_ns), .value_name = "TIME",
     .fallback = "3s", .help = "the time to spend on a job when runs is not given"},
};

const struct option_table repeat_settings_table =
    OPTION_TABLE(repeat_specs, struct repeat_settings);

void outcome_set_from_result(struct outcome *outcome, const char *what,
                             const struct supervised_result *result)
{
    static const enum outcome_kind kinds[] = {
        [SUPERVISED_FAILED] = OUTCOME_FAILED,
        [SUPERVISED_SIGNAL] = OUTCOME_SIGNAL,
        [SUPERVISED_TIMEOUT] = OUTCOME_TIMEOUT,
    };
    if (result->end == SUPERVISED_OK)
        return;
    char *reason = xformat("%s %s", what, result->reason);
    outcome_set(outcome, kinds[result->end], reason,
                result->tail.length ? result->tail.data : NULL);
    free(reason);
}

int collection_execute(struct supervised_result *result, struct collection *collection,
                       const struct collector_run *run)
{
    const int status = supervise_run(result, run->command);
    if (status == 0)
        outcome_set_from_result(&collection->failure, "the command", result);
    return status;
}

struct series *collection_record(struct collection *collection, const struct collector_run *run,
                                 const char *name, const struct metric *metric, double value)
{
    struct series *series = profile_metric_series(collection->profile, name, metric);
    series_add_at(series, run->has_size ? &run->size : NULL, value);
    return series;
}

static bool has_several_sizes(const struct series *series)
{
    for (size_t i = 1; series->sizes && i < series->count; i++)
        if (series->sizes[i] != series->sizes[0])
            return true;
    return false;
}

static void add_reported_series(struct profile *profile, const struct collector_run *run,
                                const struct series *from)
{
    struct series *series = profile_series(profile, from->name, from->metric, from->unit);
    const bool has_sizes = from->sizes || run->has_size;
    if (series->count && has_sizes != (series->sizes != NULL)) {
        profile_warn(profile,
                     "%s has a size in only some runs; those unlike the first are left out",
                     from->name);
        return;
    }
    if (run->has_size && has_several_sizes(from))
        profile_warn(profile, "the results have sizes of their own, which are used instead of the "
                              "job's; if the two differ in meaning, rename the job's variable");
    profile_set_alias(profile, series, from->alias);
    series->traits = from->traits;
    series->is_summary |= from->is_summary;
    for (size_t i = 0; i < from->count; i++) {
        if (has_sizes)
            series_add_sized(series, from->sizes ? from->sizes[i] : run->size, from->values[i]);
        else
            series_add(series, from->values[i]);
    }
}

void collection_add_results(struct collection *collection, const struct collector_run *run,
                            const struct profile *results)
{
    if (run->is_warmup)
        return;
    for (size_t i = 0; i < results->series_count; i++)
        if (results->series[i].count)
            add_reported_series(collection->profile, run, &results->series[i]);
    profile_merge_remarks(collection->profile, results);
}

void collection_refuse_run(struct collection *collection, const struct supervised_result *result)
{
    if (collection->origin)
        error_record_prefix("%s", collection->origin);
    outcome_set(&collection->failure, OUTCOME_FAILED, error_message(),
                result->tail.length ? result->tail.data : NULL);
}
