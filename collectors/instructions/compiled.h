/* Counting with the counters that a special build has put into the program. */
#ifndef PERF_INSTRUCTIONS_COMPILED_H
#define PERF_INSTRUCTIONS_COMPILED_H

#include "plugin/collector.h"

/* What is learnt over a job's runs. Start from a zeroed one. */
struct compiled_counts {
    struct names sizes; /* those whose lines are in the profile */
    struct strlist inline_assembly, foreign_files;
    double cpu_ns, uncounted_ns; /* of the runs that were sampled */
};

/*
 * Runs the command, and records its series, also if it fails. The first run at each size gives the
 * lines, and at the largest the tree. Returns 1 and leaves `failure` alone if the run used no code
 * with counters.
 */
int compiled_count(struct compiled_counts *counts, struct collection *collection,
                   const struct collector_run *run);
/* Warns of what was not counted, and frees the counts. */
void compiled_finish(struct compiled_counts *counts, struct profile *profile);

#endif
