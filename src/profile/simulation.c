#include "profile/simulation.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>

#include "profile/metadata.h"
#include "util/error.h"
#include "util/number.h"

void simulation_write_members(struct json *json, const struct simulation *simulation)
{
    json_number(json, "spawn_cost", simulation->count ? simulation->costs.spawn : NAN);
    json_number(json, "byte_cost", simulation->count ? simulation->costs.byte : NAN);
    json_open_array(json, "simulated");
    for (size_t i = 0; i < simulation->count; i++) {
        const struct simulated_run *run = &simulation->runs[i];
        json_open_object(json, NULL);
        json_int(json, "processors", run->processors);
        json_number(json, "time", run->time);
        json_number(json, "speedup", run->speedup);
        json_number(json, "utilisation", run->utilisation);
        json_close_object(json);
    }
    json_close_array(json);
}

void simulation_write(struct json *json, const struct simulation *simulation)
{
    if (!simulation->count)
        return;
    json_open_object(json, "simulation");
    simulation_write_members(json, simulation);
    json_close_object(json);
}

static int read_run(struct simulation *simulation, const cJSON *item)
{
    const size_t number = simulation->count + 1;
    const uint32_t before = simulation->count ? simulation->runs[number - 2].processors : 0;
    const double processors = metadata_number(item, "processors");
    if (!number_is_whole(processors) || processors <= before || processors > PROCESSORS_MAX)
        return error_set("simulated run %zu needs a whole number of 'processors' from %u to %d",
                         number, before + 1, PROCESSORS_MAX);
    const struct simulated_run run = {(uint32_t)processors, metadata_number(item, "time"),
                                      metadata_number(item, "speedup"),
                                      metadata_number(item, "utilisation")};
    if (!(run.time >= 0) || run.speedup < 0 || run.speedup > processors || run.utilisation < 0 ||
        run.utilisation > 1)
        return error_set("simulated run %zu needs a 'time' of 0 or more, a 'speedup' from 0 to its "
                         "processors and a 'utilisation' from 0 to 1",
                         number);
    simulation->runs[simulation->count++] = run;
    return 0;
}

int simulation_read(struct simulation *out, const cJSON *object)
{
    *out = (struct simulation){0};
    if (!object || cJSON_IsNull(object))
        return 0;
    const cJSON *list = metadata_member(object, "simulated");
    const int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    out->costs = (struct task_costs){metadata_number(object, "spawn_cost"),
                                     metadata_number(object, "byte_cost")};
    if (!(out->costs.spawn >= 0 && out->costs.byte >= 0))
        return error_set("the simulation needs a 'spawn_cost' and a 'byte_cost' of 0 or more");
    if (!count || count > SIMULATED_RUNS_MAX)
        return error_set("the simulation needs a list 'simulated' of 1 to %d runs",
                         SIMULATED_RUNS_MAX);
    out->runs = xcalloc((size_t)count, sizeof(*out->runs));
    int result = 0;
    for (const cJSON *item = list->child; item && !result; item = item->next)
        result = read_run(out, item);
    return result;
}

void simulation_copy(struct simulation *out, const struct simulation *simulation)
{
    *out = *simulation;
    out->runs = out->count ? xmemdup(simulation->runs, out->count, sizeof(*out->runs)) : NULL;
}

void simulation_free(struct simulation *simulation)
{
    free(simulation->runs);
    *simulation = (struct simulation){0};
}
