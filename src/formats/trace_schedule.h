/* A task graph's simulated schedule as trace events: a process, with a thread for each processor.
 */
#ifndef PERF_FORMATS_TRACE_SCHEDULE_H
#define PERF_FORMATS_TRACE_SCHEDULE_H

#include "profile/profile.h"

void trace_schedule_write(struct json *json, const struct profile *profile, size_t process);

#endif
