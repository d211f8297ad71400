#include "cli/report_parallel.h"

#include <math.h>

#include "tasks/allocations.h"
#include "tasks/faults.h"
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

static void write_operation(struct json *json, const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    const struct task_site *site = &graph->sites[at->site];
    const struct task_access *access = task_access_at(graph, vertex);
    const char *text = task_graph_name(graph, site->text);
    json_open_object(json, NULL);
    json_text(json, "operation", vertex_kind_name(at->kind));
    json_text(json, "function", task_graph_name(graph, site->function));
    write_place(json, graph, site);
    json_text(json, "source", *text ? text : NULL);
    json_int(json, "activation", at->activation);
    json_number(json, "block", access->block == TASK_NONE ? NAN : (double)access->block);
    json_int(json, "offset", (int64_t)access->offset);
    json_int(json, "count", (int64_t)access->count);
    json_int(json, "element_size", access->element_size);
    json_close_object(json);
}

static void write_fault(struct json *json, const struct task_graph *graph,
                        const struct fault *fault)
{
    json_open_object(json, NULL);
    json_text(json, "kind", fault_kind_name(fault->kind));
    json_int(json, "count", (int64_t)fault->count);
    json_number(json, "bytes", fault->kind == FAULT_LEAK ? fault->bytes : NAN);
    json_open_array(json, "operations");
    write_operation(json, graph, fault->vertex);
    if (fault->other != TASK_NONE)
        write_operation(json, graph, fault->other);
    json_close_array(json);
    json_close_object(json);
}

static void write_faults(struct json *json, const struct task_graph *graph)
{
    struct fault_list faults;
    size_t next = 0;
    task_faults_find(&faults, graph);
    json_open_array(json, "races");
    for (; next < faults.count && faults.items[next].kind == FAULT_RACE; next++)
        write_fault(json, graph, &faults.items[next]);
    json_close_array(json);
    json_open_array(json, "memory_errors");
    for (; next < faults.count; next++)
        write_fault(json, graph, &faults.items[next]);
    json_close_array(json);
    json_bool(json, "findings_cut_short", faults.is_cut_short);
    fault_list_free(&faults);
}

void report_parallel_json(struct json *json, const struct profile *profile)
{
    json_open_object(json, "parallel");
    write_statistics(json, profile->graph);
    write_faults(json, profile->graph);
    simulation_write_members(json, &profile->simulation);
    json_close_object(json);
}
