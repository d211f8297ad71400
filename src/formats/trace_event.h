/* The events of Chrome's trace format, as items of the array that is open. */
#ifndef PERF_FORMATS_TRACE_EVENT_H
#define PERF_FORMATS_TRACE_EVENT_H

#include "util/json.h"

struct trace_track {
    size_t process, thread;
};

/* `kind` is "process_name" or "thread_name". */
void trace_label(struct json *json, struct trace_track track, const char *kind, const char *label);
/* The caller adds any members, and closes the object. */
void trace_open_slice(struct json *json, struct trace_track track, const char *name,
                      double start_ns, double duration_ns);

#endif
