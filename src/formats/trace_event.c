#include "formats/trace_event.h"

#define NS_PER_MICROSECOND 1000.0

static void open_event(struct json *json, struct trace_track track, const char *phase,
                       const char *name)
{
    json_open_object(json, NULL);
    json_text(json, "ph", phase);
    json_text(json, "name", name);
    json_int(json, "pid", (int64_t)track.process);
    json_int(json, "tid", (int64_t)track.thread);
}

void trace_label(struct json *json, struct trace_track track, const char *kind, const char *label)
{
    open_event(json, track, "M", kind);
    json_open_object(json, "args");
    json_text(json, "name", label);
    json_close_object(json);
    json_close_object(json);
}

void trace_open_slice(struct json *json, struct trace_track track, const char *name,
                      double start_ns, double duration_ns)
{
    open_event(json, track, "X", name);
    json_number(json, "ts", start_ns / NS_PER_MICROSECOND);
    json_number(json, "dur", duration_ns / NS_PER_MICROSECOND);
}
