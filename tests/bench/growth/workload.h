/* Small algorithms of known growth class, whose real timings test the rule that names it. */
#ifndef PERF_BENCH_GROWTH_WORKLOAD_H
#define PERF_BENCH_GROWTH_WORKLOAD_H

#include "util/random.h"

enum { ITEMS_MAX = 1 << 20 };

/* What a workload runs on. Each array has room for ITEMS_MAX numbers, and a few more. */
struct input {
    size_t n;
    size_t *items; /* n of them, arranged as the workload asks */
    size_t *spare;
    struct random random;
};

enum arrangement { ITEMS_UNUSED, ITEMS_ASCENDING, ITEMS_SHUFFLED, ITEMS_CYCLE };

struct workload {
    const char *name;
    size_t (*run)(struct input *input); /* returns a result, so that the work must be done */
    const char *class_name;
    enum arrangement arrangement;
    size_t from, to;
    const char *what;
    void (*prepare)(struct input *input); /* untimed, or NULL */
};

/* Each list ends in a workload without a name. */
extern const struct workload cheap_workloads[];    /* up to linear */
extern const struct workload costly_workloads[];   /* the rest */
extern const struct workload textbook_workloads[]; /* more of every class */

#define WORKLOAD(function, ...)          \
    {                                    \
#function, function, __VA_ARGS__ \
    }

#endif
