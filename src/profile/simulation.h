/* What came of replaying a task graph on several numbers of processors. */
#ifndef PERF_PROFILE_SIMULATION_H
#define PERF_PROFILE_SIMULATION_H

#include <stddef.h>

#include "util/json.h"

struct cJSON;

enum { PROCESSORS_MAX = 65536, SIMULATED_RUNS_MAX = 256 };

struct task_costs {
    double spawn, byte; /* ns */
};

struct simulated_run {
    uint32_t processors;
    double time;        /* ns */
    double speedup;     /* the work over the time; NaN if neither is above 0 */
    double utilisation; /* the share of the processors' time that is not idle; likewise */
};

struct simulation {
    struct task_costs costs;
    struct simulated_run *runs; /* by rising number of processors */
    size_t count;               /* 0 if nothing was simulated */
};

/* Adds `spawn_cost`, `byte_cost` and the list `simulated` to the object that is open. */
void simulation_write_members(struct json *json, const struct simulation *simulation);
/* Adds those as the object `simulation`, if there are runs. */
void simulation_write(struct json *json, const struct simulation *simulation);
/* Reads that object, which may be missing or null. Free `out` whatever the result. */
int simulation_read(struct simulation *out, const struct cJSON *object);

void simulation_copy(struct simulation *out, const struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
