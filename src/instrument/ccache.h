/* Putting ccache in front of a build's compilers, so that a clean build costs little. */
#ifndef PERF_INSTRUMENT_CCACHE_H
#define PERF_INSTRUMENT_CCACHE_H

#include <stdint.h>

#include "util/strlist.h"

/*
 * Adds to a build's environment what makes its compilers go through ccache, if that is installed.
 * The build in `checkout` then shares its results with those in other checkouts. `compilers` is a
 * digest of their versions, since ccache itself would miss an upgrade behind a wrapper script.
 */
int ccache_offer(struct strlist *env, const char *tools, const char *checkout, uint64_t compilers);

#endif
