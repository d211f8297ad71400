/* The background worker's work on a project: measuring queued commits, and maintenance. */
#ifndef PERF_PROJECT_BACKGROUND_H
#define PERF_PROJECT_BACKGROUND_H

#include "plugin/plugin.h"

/* Runs the worker (see run/worker.h) for the repository around the current folder. */
int background_run(const struct registry *registry);

#endif
