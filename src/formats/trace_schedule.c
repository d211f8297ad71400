#include "formats/trace_schedule.h"

#include <math.h>
#include <stdlib.h>

#include "formats/trace_event.h"
#include "tasks/machine.h"
#include "tasks/path.h"
#include "tasks/schedule.h"
#include "util/text.h"

/* Viewers want thread ids that no other process has. */
enum { SLICES_MAX = 100000, THREADS_PER_PROCESS = 100000 };

/* Slots in a row on one processor, which become one slice. */
struct slice {
    struct task_slot first;
    double end, busy;
    size_t count;
};

struct tracer {
    struct json *json;
    const struct task_graph *graph;
    struct task_path path;
    size_t process;
    struct slice *open;         /* for each processor */
    double busy_most, gap_most; /* of a slice of several slots */
};

static struct trace_track track_of(const struct tracer *tracer, uint32_t processor)
{
    return (struct trace_track){tracer->process, tracer->process * THREADS_PER_PROCESS + processor};
}

static const char *slice_name(const struct task_graph *graph, const struct slice *slice)
{
    const struct task_vertex *vertex = &graph->vertices[slice->first.vertex];
    if (slice->count > 1)
        return "(short segments)";
    if (vertex->kind == VERTEX_SEGMENT)
        return task_graph_name(graph, task_graph_procedure(graph, vertex->activation));
    return vertex->kind == VERTEX_FORK ? "(spawn)" : "(bytes moved)";
}

static void write_slice(const struct tracer *tracer, const struct slice *slice)
{
    struct json *json = tracer->json;
    const struct task_graph *graph = tracer->graph;
    const struct task_vertex *vertex = &graph->vertices[slice->first.vertex];
    const struct task_site *site = &graph->sites[vertex->site];
    /* Viewers round to nanoseconds, and drop slices that then overlap. */
    const double start = round(slice->first.start);
    trace_open_slice(json, track_of(tracer, slice->first.processor), slice_name(graph, slice),
                     start, round(slice->end) - start);
    json_open_object(json, "args");
    if (slice->count > 1) {
        json_int(json, "segments", (int64_t)slice->count);
        json_number(json, "busy_ns", round(slice->busy));
    } else {
        json_int(json, "activation", vertex->activation);
        json_text(json, "file", task_graph_name(graph, site->file));
        json_int(json, "line", site->line);
        json_bool(json, "critical", tracer->path.is_critical[slice->first.vertex]);
    }
    json_close_object(json);
    json_close_object(json);
}

static void add_slot(void *context, const struct task_slot *slot)
{
    const struct tracer *tracer = context;
    struct slice *slice = &tracer->open[slot->processor];
    const double duration = slot->end - slot->start;
    if (slice->count && (slice->busy + duration >= tracer->busy_most ||
                         slot->start - slice->end > tracer->gap_most)) {
        write_slice(tracer, slice);
        slice->count = 0;
    }
    if (!slice->count)
        *slice = (struct slice){.first = *slot};
    slice->end = slot->end;
    slice->busy += duration;
    slice->count++;
}

static void write_labels(const struct tracer *tracer, const struct profile *profile,
                         const struct schedule_extent *extent)
{
    struct buffer label = {0};
    buffer_printf(&label, "%s (simulated on %u processor%s)", profile->header.job,
                  extent->run.processors, text_plural(extent->run.processors));
    trace_label(tracer->json, track_of(tracer, 0), "process_name", label.data);
    for (uint32_t processor = 0; processor < extent->used; processor++) {
        buffer_resize(&label, 0);
        buffer_printf(&label, "processor %u", processor);
        trace_label(tracer->json, track_of(tracer, processor), "thread_name", label.data);
    }
    buffer_free(&label);
}

void trace_schedule_write(struct json *json, const struct profile *profile, size_t process)
{
    const uint32_t processors = task_processors_shown(&profile->simulation);
    const struct task_costs costs = profile->simulation.costs;
    const struct schedule_extent extent = task_schedule_extent(profile->graph, processors, costs);
    struct tracer tracer = {json, profile->graph, .process = process,
                            .open = xcalloc(processors, sizeof(struct slice))};
    if (extent.slot_count > SLICES_MAX) {
        /* Each limit cuts at most half of the slices. Two in a row exceed `busy_most`. */
        tracer.busy_most = 4 * extent.run.utilisation * extent.run.time * processors / SLICES_MAX;
        tracer.gap_most = 2 * extent.run.time * extent.used / SLICES_MAX;
    }
    task_path_find(&tracer.path, profile->graph);
    write_labels(&tracer, profile, &extent);
    task_schedule(profile->graph, processors, costs, &(struct schedule_watcher){add_slot, &tracer});
    for (uint32_t processor = 0; processor < extent.used; processor++)
        if (tracer.open[processor].count)
            write_slice(&tracer, &tracer.open[processor]);
    task_path_free(&tracer.path);
    free(tracer.open);
}
