/* Replays a task graph on several numbers of processors. */
#include "plugin/postprocessor.h"
#include "tasks/machine.h"
#include "tasks/schedule.h"
#include "util/error.h"

struct simulate_options {
    struct strlist processors;
    char *spawn_cost, *byte_cost;
};

static const struct option_spec specs[] = {
    {"processors", OPTION_LIST, offsetof(struct simulate_options, processors), .value_name = "LIST",
     .fallback = "1,2,4,8,16,32,64", .check = task_processors_check,
     .help = "the numbers of processors to try"},
    TASK_COST_OPTIONS(struct simulate_options),
};
static const struct option_table option_table = OPTION_TABLE(specs, struct simulate_options);

static int apply_simulate(struct profile *profile, const void *values)
{
    const struct simulate_options *options = values;
    struct simulation simulation;
    if (task_processors_parse(&simulation, &options->processors) < 0)
        return ERROR_FAILED;
    simulation.costs =
        task_costs_parse(options->spawn_cost, options->byte_cost, (struct task_costs){0});
    for (size_t i = 0; i < simulation.count; i++)
        simulation.runs[i] =
            task_schedule(profile->graph, simulation.runs[i].processors, simulation.costs, NULL);
    simulation_free(&profile->simulation);
    profile->simulation = simulation;
    return 0;
}

static bool has_graph(const struct profile *profile)
{
    return profile->graph != NULL;
}

const struct postprocessor simulate_postprocessor = {
    .about.name = "simulate",
    .about.summary = "predict a parallel program's time on any number of processors",
    .about.description =
        "Replays the task graph with a greedy scheduler: a processor runs the child at a\n"
        "fork, and an idle one takes what has been ready longest. It gives the time, the\n"
        "speed-up and the utilisation. Spawns and bytes are free unless given a cost; the\n"
        "time then lies between max(work/P, span) and work/P + span.\n",
    .about.options = &option_table,
    .apply = apply_simulate,
    .needs = "a task graph, which the collector 'parallel' records",
    .fits = has_graph,
};
