/* Turns the bytes of an event file, which are not trusted, into a task graph. */
#ifndef PERF_COLLECTORS_PARALLEL_READER_H
#define PERF_COLLECTORS_PARALLEL_READER_H

#include "collectors/parallel/sources.h"
#include "profile/profile.h"

/* An error like any other, but the runtime ended the program, so its exit status says nothing. */
enum { EVENTS_STOPPED = -100 };

/* Sets `out->graph` and adds warnings. With `sources` NULL, no file is opened. */
int events_read(struct profile *out, const void *bytes, size_t length, struct sources *sources);

#endif
