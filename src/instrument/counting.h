/* Building and running a program with instruction counters in it. */
#ifndef PERF_INSTRUMENT_COUNTING_H
#define PERF_INSTRUMENT_COUNTING_H

#include "instrument/assembler/rewrite.h"
#include "instrument/special_build.h"

/* Whether this perf can do so, which it can on x86-64. */
bool counting_is_available(void);
/* Adds what such a build needs. */
void counting_describe_build(struct special_build *build, enum rewrite_mode mode);
/* Makes the run repeatable, and lets the runtime see the threads of programs that were not rebuilt.
 */
int counting_prepare_run(struct supervised_command *command, const char *scratch);

#endif
