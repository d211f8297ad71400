/* The time collector: what the kernel accounts to one whole run of the command. */
#include "plugin/collector.h"

static int measure_time(struct collection *collection, const struct collector_run *run)
{
    struct supervised_result result;
    const int status = collection_execute(&result, collection, run);
    const struct {
        const char *metric, *unit;
        int64_t value;
        bool is_detail;
    } samples[] = {
        {"wall", "ns", result.wall_ns, false},
        {"cpu", "ns", result.user_ns + result.system_ns, true},
        {"user", "ns", result.user_ns, true},
        {"system", "ns", result.system_ns, true},
        {"rss", "B", result.rss_bytes, false},
    };
    const bool counts = status == 0 && result.end == SUPERVISED_OK && !run->is_warmup;
    for (size_t i = 0; counts && i < COUNT_OF(samples); i++)
        collection_record(collection, run, collection->name, samples[i].metric, samples[i].unit,
                          (double)samples[i].value)
            ->is_detail = samples[i].is_detail;
    supervised_result_free(&result);
    return status;
}

const struct collector time_collector = {
    .about =
        {
            .name = "time",
            .summary = "elapsed time, CPU time and peak memory of whole runs",
            .description =
                "Records five series for the command and the children that it waits for: wall\n"
                "(elapsed time), user and system (CPU time), cpu (their sum) and rss (peak\n"
                "resident memory). It is the default collector.\n"
                "\n"
                "After one warm-up run at each size, it measures in rounds. A round visits every\n"
                "size once, in shuffled order, so that a machine that drifts does not look like\n"
                "growth. Without --runs it makes as many rounds as fit the budget: at least 5,\n"
                "and at most 100.\n",
        },
    .repeat = {.warmup = 1, .least_rounds = 5, .most_rounds = 100},
    .measure = measure_time,
};
