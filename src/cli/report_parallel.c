#include "cli/report_parallel.h"

#include <math.h>

#include "tasks/statistics.h"

static void write_place(struct json *json, const struct task_graph *graph,
                        const struct task_site *site)
{
    const char *file = task_graph_name(graph, site->file);
    json_text(json, "file", *file ? file : NULL);
    json_number(json, "line", site->line ? (double)site->line : NAN);
}

static void write_figures(struct json *json, const struct task_figures *figures)
{
    json_int(json, "tasks", (int64_t)figures->tasks);
    json_int(json, "work", (int64_t)figures->work);
    json_int(json, "span", (int64_t)figures->span);
    json_int(json, "depth", figures->depth);
    json_open_object(json, "grain");
    json_number(json, "min", figures->grain.min);
    json_number(json, "median", figures->grain.median);
    json_number(json, "mean", figures->grain.mean);
    json_number(json, "max", figures->grain.max);
    json_close_object(json);
    json_open_object(json, "traffic");
    json_number(json, "read", figures->traffic.read);
    json_number(json, "written", figures->traffic.written);
    json_number(json, "allocated", figures->traffic.allocated);
    json_close_object(json);
}

static void write_statistics(struct json *json, const struct task_graph *graph)
{
    struct task_statistics statistics;
    task_statistics_find(&statistics, graph);
    write_figures(json, &statistics.total);
    json_number(json, "parallelism", task_parallelism(&statistics.total));
    json_open_array(json, "procedures");
    for (size_t i = 0; i < statistics.procedure_count; i++) {
        const struct procedure_figures *procedure = &statistics.procedures[i];
        json_open_object(json, NULL);
        json_text(json, "name", procedure->name);
        write_place(json, graph, procedure->site);
        write_figures(json, &procedure->own);
        json_number(json, "critical_share", task_share(procedure->own.span, statistics.total.span));
        json_close_object(json);
    }
    json_close_array(json);
    task_statistics_free(&statistics);
}

void report_parallel_json(struct json *json, const struct profile *profile)
{
    json_open_object(json, "parallel");
    write_statistics(json, profile->graph);
    simulation_write_members(json, &profile->simulation);
    json_close_object(json);
}
