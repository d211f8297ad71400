#include "views/timeline/replay.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"

/* Up to this many lanes, idle processors have one too, and columns are at their finest. */
enum { FEW_LANES = 16 };

static void rank_procedures(struct replay *replay)
{
    const struct task_graph *graph = replay->graph;
    const size_t count = graph->names.list.count;
    uint64_t *work = xcalloc(count, sizeof(*work));
    for (size_t i = 0; i < graph->vertex_count; i++)
        if (graph->vertices[i].kind == VERTEX_SEGMENT)
            work[task_graph_procedure(graph, graph->vertices[i].activation)] +=
                graph->vertices[i].value;
    replay->use_of_name = memset(xcalloc(count, 1), USE_OTHER, count);
    for (size_t use = 0; use < USES_NAMED_MAX; use++) {
        uint32_t most = 0;
        for (uint32_t name = 1; name < count; name++)
            most = work[name] > work[most] ? name : most;
        if (!work[most])
            break;
        const char *name = task_graph_name(graph, most);
        replay->use_of_name[most] = (uint8_t)use;
        replay->use_names[use] = *name ? name : "(unknown)";
        work[most] = 0;
    }
    replay->use_names[USE_OTHER] = "other procedures";
    replay->use_names[USE_COSTS] = "spawns and bytes moved";
    free(work);
}

size_t replay_use(const struct replay *replay, uint32_t vertex)
{
    const struct task_vertex *at = &replay->graph->vertices[vertex];
    return at->kind == VERTEX_SEGMENT
               ? replay->use_of_name[task_graph_procedure(replay->graph, at->activation)]
               : USE_COSTS;
}

uint32_t replay_lane_processors(const struct replay *replay, size_t lane)
{
    const uint32_t left = replay->shown - (uint32_t)lane * replay->per_lane;
    return left < replay->per_lane ? left : replay->per_lane;
}

static struct strip strip_new(size_t count, double time)
{
    return (struct strip){xcalloc(count, sizeof(struct cell)), count, time};
}

static void strip_add(struct strip *strip, const struct task_slot *slot, size_t use,
                      bool is_critical)
{
    const double per_ns = (double)strip->count / strip->time;
    const double end = slot->end * per_ns;
    double from = slot->start * per_ns;
    for (size_t column = (size_t)from; from < end && column < strip->count; column++) {
        const double edge = (double)(column + 1);
        const double share = (end < edge ? end : edge) - from;
        strip->cells[column].load[use] += share;
        strip->cells[column].critical += is_critical ? share : 0;
        from = edge;
    }
}

static void cell_add(struct cell *sum, const struct cell *cell, double weight)
{
    for (size_t use = 0; use < USES; use++)
        sum->load[use] += cell->load[use] * weight;
    sum->critical += cell->critical * weight;
}

double cell_load(const struct cell *cell)
{
    double load = 0;
    for (size_t use = 0; use < USES; use++)
        load += cell->load[use];
    return load;
}

struct cell strip_mean(const struct strip *strip, size_t first, size_t count)
{
    struct cell mean = {0};
    for (size_t i = 0; i < count; i++)
        cell_add(&mean, &strip->cells[first + i], 1 / (double)count);
    return mean;
}

/* Whether only choices and memory operations part this segment from the latest slot, also one. */
static bool goes_on(const struct replay *replay, uint32_t vertex)
{
    const struct task_vertex *vertices = replay->graph->vertices;
    if (!replay->slot_count || vertex <= replay->latest_vertex)
        return false;
    for (uint32_t i = replay->latest_vertex + 1; i < vertex; i++)
        if (vertices[i].kind != VERTEX_SEGMENT && vertices[i].kind != VERTEX_CHOICE &&
            !vertex_is_access(&vertices[i]))
            return false;
    return vertices[replay->latest_vertex].kind == VERTEX_SEGMENT &&
           vertices[vertex].kind == VERTEX_SEGMENT;
}

static void keep_slot(struct replay *replay, const struct task_slot *slot)
{
    if (goes_on(replay, slot->vertex)) {
        replay->slots[replay->slot_count - 1].end = slot->end;
    } else if (replay->slot_count < SLOTS_MAX) {
        replay->slots[replay->slot_count++] = *slot;
    } else {
        free(replay->slots);
        replay->slots = NULL;
        replay->slot_count = 0;
    }
    replay->latest_vertex = slot->vertex;
}

static void add_slot(void *context, const struct task_slot *slot)
{
    struct replay *replay = context;
    const size_t use = replay_use(replay, slot->vertex);
    const bool is_critical = replay->path.is_critical[slot->vertex];
    replay->use_times[use] += slot->end - slot->start;
    strip_add(&replay->lanes[slot->processor / replay->per_lane], slot, use, is_critical);
    if (is_critical)
        strip_add(&replay->critical, slot, use, true);
    if (replay->slots)
        keep_slot(replay, slot);
}

static void fill_lanes(struct replay *replay)
{
    const struct simulated_run *run = &replay->extent.run;
    replay->shown = run->processors <= FEW_LANES ? run->processors : replay->extent.used;
    replay->per_lane = (replay->shown + LANES_MAX - 1) / LANES_MAX;
    replay->lane_count = (replay->shown + replay->per_lane - 1) / replay->per_lane;
    const size_t columns = replay->lane_count <= FEW_LANES ? COLUMNS_MAX : COLUMNS_MAX / 2;
    for (size_t lane = 0; lane < replay->lane_count; lane++)
        replay->lanes[lane] = strip_new(columns, run->time);
    replay->all = strip_new(columns, run->time);
    replay->critical = strip_new(columns, run->time);
    if (replay->per_lane == 1)
        replay->slots = xcalloc(SLOTS_MAX, sizeof(*replay->slots));
    task_schedule(replay->graph, run->processors, replay->curve.costs,
                  &(struct schedule_watcher){add_slot, replay});
    for (size_t lane = 0; lane < replay->lane_count; lane++)
        for (size_t column = 0; column < columns; column++)
            cell_add(&replay->all.cells[column], &replay->lanes[lane].cells[column], 1);
}

/* With no processor to wait for, one pass in the order of the vertices gives every start. */
static void fill_unlimited(struct replay *replay)
{
    const struct task_graph *graph = replay->graph;
    double *clocks = xcalloc(graph->activation_count, sizeof(*clocks));
    replay->unlimited = strip_new(COLUMNS_MAX / 4, (double)replay->path.span);
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        double *clock = &clocks[at->activation];
        if (at->kind == VERTEX_FORK)
            clocks[at->value] = *clock;
        for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
             joined = graph->activations[joined].next_joined)
            *clock = fmax(*clock, clocks[joined]);
        if (at->kind != VERTEX_SEGMENT)
            continue;
        const struct task_slot slot = {vertex, 0, *clock, *clock + (double)at->value};
        strip_add(&replay->unlimited, &slot, replay_use(replay, vertex), false);
        *clock = slot.end;
    }
    free(clocks);
}

void replay_init(struct replay *out, const struct task_graph *graph, uint32_t processors,
                 struct simulation curve)
{
    *out = (struct replay){.graph = graph, .curve = curve};
    task_path_find(&out->path, graph);
    out->extent = task_schedule_extent(graph, processors, curve.costs);
    for (struct simulated_run *run = curve.runs; run < curve.runs + curve.count; run++) {
        if (run->processors == processors)
            *run = out->extent.run;
        else if (!(run->time > 0 && run->speedup > 0 && run->utilisation > 0))
            *run = task_schedule(graph, run->processors, curve.costs, NULL);
    }
    rank_procedures(out);
    fill_lanes(out);
    fill_unlimited(out);
}

void replay_free(struct replay *replay)
{
    task_path_free(&replay->path);
    simulation_free(&replay->curve);
    free(replay->use_of_name);
    for (size_t lane = 0; lane < replay->lane_count; lane++)
        free(replay->lanes[lane].cells);
    free(replay->all.cells);
    free(replay->critical.cells);
    free(replay->unlimited.cells);
    free(replay->slots);
}
