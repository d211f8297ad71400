/* What a profile records of the machine. The caller frees each string. */
#ifndef PERF_RUN_MACHINE_H
#define PERF_RUN_MACHINE_H

#include "util/supervise.h"

/*
 * $PERF_MACHINE, or else a name made of the processor, its cores and the system, such as
 * "amd-epyc-7763-4c-debian-12". The host name is no part of it, since CI runners change theirs.
 */
char *machine_name(void);
char *machine_kernel(void);
/* Adds the kind of processor, whatever $PERF_MACHINE says. */
void machine_add_processor(struct strlist *conditions);
/* The first line that $CC or cc prints for --version, or NULL. `env` is what the build adds. */
char *machine_compiler(const struct strlist *env);
/* Adds a condition for each compiler that the build may call, and returns a digest of them all. */
uint64_t machine_list_compilers(struct strlist *conditions, const struct supervised_command *build);

#endif
