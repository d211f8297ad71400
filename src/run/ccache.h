/* Putting ccache in front of a build's compilers, so that a clean build costs little. */
#ifndef PERF_RUN_CCACHE_H
#define PERF_RUN_CCACHE_H

#include "run/run_context.h"

/*
 * Adds to a build's environment what makes its compilers go through ccache, if that is installed.
 * `compilers` is a digest of their versions: ccache itself would miss an upgrade behind a wrapper.
 */
int ccache_offer(struct strlist *env, const struct run_context *context, uint64_t compilers);
/* Lets the build in `checkout` share its results with those in other checkouts. */
void ccache_share_between_checkouts(struct strlist *env, const char *checkout);

#endif
