/* After the worker has measured a commit: a line for the user if it is worse than the last. */
#ifndef PERF_CHECK_NOTICE_H
#define PERF_CHECK_NOTICE_H

#include "history/history.h"
#include "run/run_context.h"

/* The line is left with queue_add_notice. */
int notice_if_worse(const struct run_context *context, const struct history *history,
                    const struct object_id *id);

#endif
