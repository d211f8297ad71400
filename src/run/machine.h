/* What a profile records of the machine. The caller frees each string. */
#ifndef PERF_RUN_MACHINE_H
#define PERF_RUN_MACHINE_H

/*
 * $PERF_MACHINE, or else a name made of the processor, its cores and the system, such as
 * "amd-epyc-7763-4c-debian-12". The host name is no part of it, since CI runners change theirs.
 */
char *machine_name(void);
char *machine_kernel(void);
/* The first line of `COMPILER --version`, or NULL. `compiler` is as in $CC; NULL means $CC or cc.
 */
char *machine_compiler(const char *compiler);

#endif
