/* Writers of calls in the order of time: as a profile.log, and as a trace for Perfetto. */
#ifndef PERF_FORMATS_CALL_EVENTS_H
#define PERF_FORMATS_CALL_EVENTS_H

#include "formats/format.h"

int call_events_write_log(struct buffer *out, const struct profile_list *profiles);

#endif
