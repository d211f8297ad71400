/* The cases of one run of a benchmark program, with the counts that the runtime left for them. */
#ifndef PERF_BENCHMARKS_SUITE_H
#define PERF_BENCHMARKS_SUITE_H

#include "collectors/benchmarks/program.h"
#include "collectors/runtime/counts/loop_record.h"

/* A benchmark that occurs several times, as under Catch2's generators, is their mean. */
struct suite_case {
    char *filter;
    double iterations; /* 0 if any of it could not be counted */
    bool is_uncounted, has_own_clock;
    double cpu_ns, waited_ns, spans; /* of all threads */
    struct loop_count *counts;
    size_t count, capacity;
};

/* Start from a zeroed one. */
struct suite {
    struct names names; /* as the framework has them */
    struct suite_case *cases;
    size_t count, capacity;
};

/* The case with the framework's name `name`, which is added if it is new. */
struct suite_case *suite_add(struct suite *suite, const char *name, const char *filter);
/* Adds the cases of one process, in their order, and takes their records out of `folder`. Those
 * among `failed` are left out. */
void suite_take_loops(struct suite *suite, const struct strlist *names,
                      const struct strlist *filters, const struct strlist *failed,
                      const char *folder);
/* Adds the cases to `out`, under the names that their times get. Free the list of their places. */
size_t *suite_name_cases(struct case_list *out, const struct suite *suite,
                         const struct program *program);
void suite_free(struct suite *suite);

#endif
