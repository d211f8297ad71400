/* Running a benchmark program with flags of our own, and finding out which framework it uses. */
#ifndef PERF_BENCHMARKS_PROGRAM_H
#define PERF_BENCHMARKS_PROGRAM_H

#include "formats/benchmark_listing.h"
#include "plugin/collector.h"

enum framework { FRAMEWORK_GOOGLE, FRAMEWORK_CATCH2 };

/* The job's command for one run. Set the first two fields, and zero the rest. */
struct program {
    struct collection *collection;
    const struct collector_run *run;
    enum framework framework;
    bool has_warmup_flag;           /* Catch2 has it since 2.11 */
    char *results;                  /* the file for the framework's results */
    struct supervised_result ended; /* of the latest process */
};

/* Asks the program for its help. The collection has a failure if that is of neither framework. */
int program_identify(struct program *program);
/* Runs it with `flags` after its own, and frees those. A failure goes to the collection. */
int program_run(struct program *program, struct strlist *flags, bool keeps_stdout);
bool program_has_failed(const struct program *program);
/* Whether the job's command has this flag already. */
bool program_has_flag(const struct program *program, const char *flag);

/* Adds the flags that send the results to their file, and select `filters`, or all for NULL. */
void program_add_flags(struct strlist *flags, const struct program *program,
                       const struct strlist *filters);
/*
 * Reads the results of the latest process, and passes on their warnings and failed cases. Those are
 * no failure of the run, but a file without any result is, unless `may_be_empty`.
 */
void program_read_results(struct profile *out, struct benchmark_listing *listing,
                          struct program *program, bool may_be_empty);
void program_free(struct program *program);

#endif
