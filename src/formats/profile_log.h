/*
 * profile.log, in which `NAME -- time : S.Fs` opens a call and `END -- time : S.Fs` closes the
 * latest open one. It is read as a stream, in memory that follows the distinct call paths.
 */
#ifndef PERF_FORMATS_PROFILE_LOG_H
#define PERF_FORMATS_PROFILE_LOG_H

#include "formats/format.h"

/*
 * Adds a log to the profile's tree and calls, and a warning for each kind of repair. The logs of
 * several threads may go into one profile. A log without calls is no error. After an error, the
 * profile holds what came before it.
 */
int profile_log_add(struct profile *profile, struct input *input);
int call_events_write_log(struct buffer *out, const struct profile_list *profiles);

#endif
