/* The simulated machine as users describe it: numbers of processors, and costs. */
#ifndef PERF_TASKS_MACHINE_H
#define PERF_TASKS_MACHINE_H

#include "profile/simulation.h"
#include "util/options.h"

/* The two options for costs, in a struct with the texts `spawn_cost` and `byte_cost`. */
#define TASK_COST_OPTION(type, name, member, what)                                       \
    {                                                                                    \
        name, OPTION_TEXT, offsetof(type, member), .value_name = "TIME", .help = (what), \
                                                   .check = task_cost_check              \
    }
#define TASK_COST_OPTIONS(type)                                                                  \
    TASK_COST_OPTION(type, "spawn-cost", spawn_cost, "what starting a task takes, as in 200ns"), \
        TASK_COST_OPTION(type, "byte-cost", byte_cost,                                           \
                         "what each byte read or written takes, as in 0.1ns")

/* 0.25ns or 2us, up to a second. A bare number is nanoseconds. */
int task_cost_check(const char *text);
/* Of texts that passed that check. Where one is NULL, the cost is that in `fallback`. */
struct task_costs task_costs_parse(const char *spawn, const char *byte, struct task_costs fallback);
/* Adds "a spawn costs 200 ns, a byte 0.1 ns", or that they are free. */
void task_costs_describe(struct buffer *out, struct task_costs costs);

int task_processors_check(const char *text);
/* Gives `out` a run, yet to be simulated, for each different number in the list. */
int task_processors_parse(struct simulation *out, const struct strlist *list);
/* For a single schedule: the most that were simulated, or else 8. */
uint32_t task_processors_shown(const struct simulation *simulation);

#endif
