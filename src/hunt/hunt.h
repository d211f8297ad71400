/* A hunt through one job, for inputs whose cost grows too fast. It needs the measure lock. */
#ifndef PERF_HUNT_HUNT_H
#define PERF_HUNT_HUNT_H

#include "hunt/search.h"

struct hunt_request {
    const struct job *job;
    const struct registry *registry;
    struct workspaces *own;
    struct workspaces *base; /* or NULL; what it has as well is left out */
    struct search_limits limits;
    bool starts_afresh; /* without what earlier hunts have kept */
};

/*
 * A job that cannot be hunted gets a refusal, which is no error. After an interrupt, `out` has what
 * was found until then.
 */
int hunt_job(struct findings *out, const struct hunt_request *request);

#endif
