#include "formats/call_events.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/trace_event.h"
#include "formats/trace_schedule.h"
#include "util/number.h"
#include "util/text.h"

/* A call, within its caller and after its earlier siblings. */
struct span {
    uint32_t node;
    size_t depth; /* 0 for a root */
    int64_t start_ns, end_ns;
};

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
            trace_schedule_write(&json, profile, ++process);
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
