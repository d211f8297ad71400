/* The time collector: what the kernel accounts to one whole run of the command. */
#include "plugin/collector.h"

/* The kernel splits CPU time coarsely into user and system, so only their sum is judged. */
static const struct metric metrics[] = {
    {"wall", "ns", {NOISE_TIMING, .includes_waiting = true}},
    /* A program that mostly waits uses too little CPU time to judge it by itself. */
    {"cpu",
     "ns",
     {NOISE_TIMING, .is_detail = true, .is_always_judged = true, .floor_metric = "wall"}},
    {"user", "ns", {NOISE_TIMING, .is_detail = true}},
    {"system", "ns", {NOISE_TIMING, .is_detail = true}},
    {"rss", "B", {NOISE_MEMORY, .floor = TRAITS_MEMORY_FLOOR_BYTES}},
};

static int measure_time(struct collection *collection, const struct collector_run *run)
{
    struct supervised_result result;
    const int status = collection_execute(&result, collection, run);
    const int64_t values[COUNT_OF(metrics)] = {result.wall_ns, result.user_ns + result.system_ns,
                                               result.user_ns, result.system_ns, result.rss_bytes};
    const bool counts = status == 0 && result.end == SUPERVISED_OK && !run->is_warmup;
    for (size_t i = 0; counts && i < COUNT_OF(metrics); i++)
        collection_record(collection, run, collection->name, &metrics[i], (double)values[i]);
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
