/* The overlay: files of the user's tree that are laid over every commit. */
#ifndef PERF_RUN_OVERLAY_H
#define PERF_RUN_OVERLAY_H

#include "run/run_context.h"

/* The tree `base` with the overlay laid over it. Without a base, the tree of the overlay alone. */
int overlay_apply(struct object_id *out, const struct run_context *context,
                  const struct object_id *base);

#endif
