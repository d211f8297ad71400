/*
 * Letting intended regressions pass; history/acceptance.h says where acceptances come from. One
 * covers what its commit changed, and no more, so the stretches around it are compared too.
 */
#ifndef PERF_CHECK_ACCEPTED_H
#define PERF_CHECK_ACCEPTED_H

#include "check/revisions.h"

/*
 * Sets `accepted` on each regression, and on each remark that needs it, that the accepting commits
 * in old..new account for. That takes in merged branches, and leaves out `old` itself. Each side is
 * a full id, or WORK, which stands on HEAD.
 */
int accepted_apply(struct comparison *comparison, const struct gate_request *request,
                   const char *old, const char *new);

#endif
