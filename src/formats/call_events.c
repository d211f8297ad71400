/* Writers of calls in the order of time: as a profile.log, and as a trace for Perfetto. */
#include "formats/profile_log.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "profile/profile.h"
#include "tasks/machine.h"
#include "tasks/path.h"
#include "tasks/schedule.h"
#include "util/json.h"
#include "util/number.h"
#include "util/text.h"

struct trace_track {
    size_t process, thread;
};

#define NS_PER_MICROSECOND 1000.0

/* A call, within its caller and after its earlier siblings. */
struct span {
    uint32_t node;
    size_t depth; /* 0 for a root */
    int64_t start_ns, end_ns;
};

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

static void open_event(struct json *json, struct trace_track track, const char *phase,
                       const char *name)
{
    json_open_object(json, NULL);
    json_text(json, "ph", phase);
    json_text(json, "name", name);
    json_int(json, "pid", (int64_t)track.process);
    json_int(json, "tid", (int64_t)track.thread);
}

/* `kind` is "process_name" or "thread_name". */
static void trace_label(struct json *json, struct trace_track track, const char *kind,
                        const char *label)
{
    open_event(json, track, "M", kind);
    json_open_object(json, "args");
    json_text(json, "name", label);
    json_close_object(json);
    json_close_object(json);
}

/* The caller adds any members, and closes the object. */
static void trace_open_slice(struct json *json, struct trace_track track, const char *name,
                             double start_ns, double duration_ns)
{
    open_event(json, track, "X", name);
    json_number(json, "ts", start_ns / NS_PER_MICROSECOND);
    json_number(json, "dur", duration_ns / NS_PER_MICROSECOND);
}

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

/* A task graph's simulated schedule is a process, with a thread for each processor. */
static void write_schedule(struct json *json, const struct profile *profile, size_t process)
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

static int64_t clamp(int64_t time_ns, int64_t least, int64_t most)
{
    return time_ns < least ? least : time_ns > most ? most : time_ns;
}

/* Threads and runs each have their own clock, so a root that overlaps another is put after it. */
static struct span *lay_out_calls(const struct profile *profile)
{
    const int64_t limit = (int64_t)NUMBER_EXACT_MAX;
    const struct call_log *log = &profile->calls;
    struct span *spans = xcalloc(log->count, sizeof(*spans));
    size_t *open = xcalloc(log->count, sizeof(*open));
    size_t depth = 0;
    int64_t now = 0;
    int64_t shift = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct call_record *call = &log->items[i];
        while (depth && spans[open[depth - 1]].node != profile->tree.nodes[call->node].parent)
            now = spans[open[--depth]].end_ns;
        const int64_t own_start = clamp(call->start_ns, -limit, limit);
        if (!depth && own_start + shift < now)
            shift = now - own_start;
        const int64_t most = depth ? spans[open[depth - 1]].end_ns : limit;
        now = clamp(own_start + shift, now, most);
        spans[i] =
            (struct span){call->node, depth, now, now + clamp(call->duration_ns, 0, most - now)};
        open[depth++] = i;
    }
    free(open);
    return spans;
}

static void write_log_line(struct buffer *out, const char *name, int64_t time_ns)
{
    text_add_clean(out, name);
    buffer_printf(out, " -- time : %" PRId64 ".%09" PRId64 "s\n", time_ns / NS_PER_SECOND,
                  time_ns % NS_PER_SECOND);
}

static void write_log(struct buffer *out, const struct profile *profile)
{
    struct span *spans = lay_out_calls(profile);
    int64_t *ends = xcalloc(profile->calls.count, sizeof(*ends));
    size_t depth = 0;
    for (size_t i = 0; i < profile->calls.count; i++) {
        const char *name = call_tree_name(&profile->tree, spans[i].node);
        while (depth > spans[i].depth)
            write_log_line(out, "END", ends[--depth]);
        if (!*name || *name == '#' || strcasecmp(name, "END") == 0)
            buffer_add_text(out, "::"); /* or the line would be no call */
        write_log_line(out, name, spans[i].start_ns);
        ends[depth++] = spans[i].end_ns;
    }
    while (depth)
        write_log_line(out, "END", ends[--depth]);
    free(ends);
    free(spans);
}

int call_events_write_log(struct buffer *out, const struct profile_list *profiles)
{
    const struct profile *chosen = NULL;
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        if (profile->calls.count && chosen)
            return error_set("a profile.log holds one profile, and both %s and %s have single "
                             "calls; choose one with --job",
                             chosen->header.job, profile->header.job);
        chosen = profile->calls.count ? profile : chosen;
    }
    if (!chosen)
        return error_set("a profile.log needs single calls, which the macro-log collector keeps "
                         "up to %d; a call tree can be written with --format folded or chrome",
                         CALL_LOG_MAX);
    write_log(out, chosen);
    return 0;
}

static void write_calls(struct json *json, const struct profile *profile, struct trace_track track)
{
    struct span *spans = lay_out_calls(profile);
    for (size_t i = 0; i < profile->calls.count; i++) {
        trace_open_slice(json, track, call_tree_name(&profile->tree, spans[i].node),
                         (double)spans[i].start_ns, (double)(spans[i].end_ns - spans[i].start_ns));
        json_close_object(json);
    }
    free(spans);
}

/* Without single calls, each path is one slice, as in a flame graph. Whole ns nest exactly. */
static void write_paths(struct json *json, const struct call_tree *tree, struct trace_track track)
{
    double *totals = xcalloc(tree->count, sizeof(*totals));
    double *next = xcalloc(tree->count, sizeof(*next)); /* where a node's next child starts */
    double next_root = 0;
    for (size_t i = tree->count; i-- > 0;) {
        totals[i] += round(fmax(tree->nodes[i].self, 0));
        if (tree->nodes[i].parent != CALL_NONE)
            totals[tree->nodes[i].parent] += totals[i];
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        double *place = node->parent == CALL_NONE ? &next_root : &next[node->parent];
        next[i] = *place;
        *place += totals[i];
        trace_open_slice(json, track, call_tree_name(tree, i), next[i], totals[i]);
        json_open_object(json, "args");
        json_number(json, "calls", tree->lacks_calls ? NAN : node->calls);
        json_close_object(json);
        json_close_object(json);
    }
    free(next);
    free(totals);
}

static void write_tree(struct json *json, const struct profile *profile, size_t process)
{
    const struct trace_track track = {process, process};
    char *label = xformat("%s (%s)", profile->header.job, profile->header.collector);
    trace_label(json, track, "process_name", label);
    trace_label(json, track, "thread_name", profile->calls.count ? "calls" : "summed by call path");
    if (profile->calls.count)
        write_calls(json, profile, track);
    else
        write_paths(json, &profile->tree, track);
    free(label);
}

static int write_chrome(struct buffer *out, const struct profile_list *profiles)
{
    struct json json = {.out = out};
    size_t process = 0;
    json_open_object(&json, NULL);
    json_text(&json, "displayTimeUnit", "ns");
    json_open_array(&json, "traceEvents");
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        if (profile->tree.count && text_equal(profile->tree.unit, "ns"))
            write_tree(&json, profile, ++process);
        if (profile->graph)
            write_schedule(&json, profile, ++process);
    }
    json_close_array(&json);
    json_close_object(&json);
    buffer_add_char(out, '\n');
    return process ? 0
                   : error_set("a trace needs a call tree of times, as the complexity and "
                               "macro-log collectors give, or a task graph; samples go into "
                               "--format json or csv, "
                               "and other trees into folded");
}

const struct format chrome_format = {
    .name = "chrome",
    .summary = "Chrome's trace events, for Perfetto",
    .write = write_chrome,
    .ending = ".trace.json",
};
