#include "plugin/collector.h"

#include <stdlib.h>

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
                                 const char *name, const char *metric, const char *unit,
                                 double value)
{
    struct series *series = profile_series(collection->profile, name, metric, unit);
    if (run->has_size)
        series_add_sized(series, run->size, value);
    else
        series_add(series, value);
    return series;
}
