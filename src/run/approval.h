/*
 * Which configs may run unasked. A config is taken apart into statements: one for all that each
 * job runs, with the overlay's list, and one for each line of that, so that an edit of the user's
 * does not vouch for the lines around it. A statement may run if the user has approved it, or if no
 * commit from elsewhere holds it, in which case the user wrote it.
 */
#ifndef PERF_RUN_APPROVAL_H
#define PERF_RUN_APPROVAL_H

#include "config/config.h"
#include "plugin/plugin.h"
#include "vcs/repo.h"

struct approval_request {
    const struct repo *repo;
    const char *state; /* as in run_context.h */
    const char *path;  /* of the config, relative to the top of the tree */
    const struct config *config;
    const struct registry *registry;
    bool is_linked; /* through a link or a submodule, so that git cannot tell who wrote it */
};

int approval_grant(const struct approval_request *request);
/* Whether the jobs that run after each commit may do so. If they may, that is remembered. */
int approval_check(bool *out, const struct approval_request *request);

#endif
