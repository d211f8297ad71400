/*
 * What a series says about itself, so that nothing has to guess from its names. Whoever produces
 * the series states its traits, and the store keeps them.
 */
#ifndef PERF_PROFILE_TRAITS_H
#define PERF_PROFILE_TRAITS_H

#include <stdbool.h>

/* What makes a value differ from run to run. */
enum noise {
    NOISE_UNSTATED, /* until profile_infer_traits has run */
    NOISE_TIMING,   /* the machine's load moves it: times and rates */
    NOISE_MEMORY,   /* it moves by some pages, whatever the load: peak resident memory */
    NOISE_NONE,     /* it is exact: counts and sizes */
};

/* Which part of the profile's call tree accounts for the value. */
enum scope {
    SCOPE_RUN,         /* all of it */
    SCOPE_FUNCTION,    /* the function that the series is named after, with its callees */
    SCOPE_ALLOCATIONS, /* all of it, though a wrapper of malloc may stand for its callers */
    SCOPE_FILE,        /* the symbols of the built file that the series is named after */
    SCOPE_NONE,
};

enum { TRAITS_METRIC_MAX = 16 };

/* A few readings of the clock. Below this floor, the time of a function says little. */
#define TRAITS_FUNCTION_FLOOR_NS 200
/* Code layout alone moves one function, or a critical path, far more than a whole program. */
#define TRAITS_PART_THRESHOLD 0.2
/* A small program's peak moves by a few hundred kilobytes from run to run. */
#define TRAITS_MEMORY_FLOOR_BYTES 8e6

/* What today's rules say of a series; see policy/rule.h. It is zero without them, and not stored.
 */
struct ruling {
    double threshold;        /* or 0 */
    const double *max, *min; /* or NULL */
    const char *worst_class; /* or NULL */
    const char *since;       /* the revision that a creep is counted from, or NULL */
    double since_threshold;  /* or 0 */
    bool is_ignored;
    bool is_named; /* by its metric, so it gets a verdict even as a detail */
};

struct traits {
    enum noise noise;
    enum scope scope;
    bool higher_is_better;
    bool is_detail;        /* shown only on request, as another series tells the main story */
    bool is_always_judged; /* it gets a verdict even as a detail */
    bool includes_waiting; /* elapsed time, of which a busy machine adds most to long runs */
    double threshold;      /* the least change that counts; 0 for the usual one of its noise */
    double floor;          /* an amount too small to matter, in its unit */
    /* These name another metric of the same thing, or are "". */
    char floor_metric[TRAITS_METRIC_MAX]; /* half of that one is a floor too */
    char follows[TRAITS_METRIC_MAX];      /* a verdict stands only where that one's agrees */
    struct ruling ruling;
};

/* One kind of series, as its producer declares it. */
struct metric {
    const char *name, *unit;
    struct traits traits;
};

/* Of the time that a function takes, and of its calls. A few more of those are no regression. */
#define TRAITS_FUNCTION_TIME                                              \
    {                                                                     \
        NOISE_TIMING, SCOPE_FUNCTION, .includes_waiting = true,           \
                                      .threshold = TRAITS_PART_THRESHOLD, \
                                      .floor = TRAITS_FUNCTION_FLOOR_NS   \
    }
#define TRAITS_FUNCTION_CALLS                                          \
    {                                                                  \
        NOISE_NONE, SCOPE_FUNCTION, .threshold = TRAITS_PART_THRESHOLD \
    }

static inline bool traits_are_exact(const struct traits *traits)
{
    return traits->noise == NOISE_NONE;
}

static inline bool traits_are_judged(const struct traits *traits)
{
    return !traits->ruling.is_ignored &&
           (!traits->is_detail || traits->is_always_judged || traits->ruling.is_named);
}

#endif
