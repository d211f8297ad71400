/* What the parallel collector does for programs that use OpenMP itself. */
#ifndef PERF_COLLECTORS_PARALLEL_OPENMP_H
#define PERF_COLLECTORS_PARALLEL_OPENMP_H

#include "collectors/runtime/openmp/gaps.h"
#include "plugin/checkup.h"
#include "profile/profile.h"
#include "util/options.h"
#include "util/supervise.h"

struct openmp_options {
    int64_t threads;
    char *libomp;
};

extern const struct option_table openmp_option_table;

/* Offers the command libomp, if there is one, and settings that are the same on every machine. */
void openmp_prepare(struct supervised_command *command, const struct openmp_options *options);
/* Why no OpenMP program could be recorded, to follow another clause; or "". */
const char *openmp_obstacle(const struct openmp_options *options);
/* The same as a finding. It is no fault, as a program with <perf_parallel.h> needs no libomp. */
void openmp_examine(struct checkup *out, const void *options, bool has_build);

void openmp_tell_gap(struct profile *profile, enum openmp_gap gap, const struct task_graph *graph,
                     uint32_t site);
/* False, and no warning, for a module that is not the user's to rebuild. */
bool openmp_tell_no_lines(struct profile *profile, const char *module);

#endif
