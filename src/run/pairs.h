/* One job's runs on two sides, gathered pair by pair, and the verdict that they add up to. */
#ifndef PERF_RUN_PAIRS_H
#define PERF_RUN_PAIRS_H

#include "policy/policy.h"
#include "stats/sequential.h"

enum side { SIDE_OLD, SIDE_NEW, SIDES };

/* Beside each series of `values`. */
struct paired_series {
    size_t place; /* of the job's size that its values are from */
    double size;
    double padding, threshold;
    enum shift shift;
    bool is_unsteady; /* it claims to be exact, but did not repeat at some size */
};

/* Set the first two fields, describe both profiles' headers, and zero the rest. */
struct pairs {
    const struct gate_settings *gate;
    size_t job_count; /* in the whole check, which shares one rate of false alarms */

    /* A few runs of every size, for the classes; the trees of the largest; one run's lines at each
     * size; and the outcomes. */
    struct profile profiles[SIDES];
    /* A value for each pair, at the largest size so far. Both list their series alike. */
    struct profile values[SIDES];
    struct paired_series *series;
    size_t series_capacity;
    size_t place, count; /* the largest size that gave values, and its pairs */
    bool is_mismatched;  /* the sides were measured by different methods, as their headers say */
};

/* Adds a run that has no partner, or is one of the first few at its size. */
void pairs_keep_run(struct pairs *pairs, enum side side, const struct profile *run);
void pairs_add(struct pairs *pairs, size_t place, const struct profile runs[SIDES]);
/* Whether every series is a count that has repeated at the largest size so far. */
bool pairs_have_repeated(const struct pairs *pairs);
/* Returns whether every series is decided. */
bool pairs_look(struct pairs *pairs, bool is_last);
/* Stands for the last look where a further run could give no other value, so that the first pair
 * decides. */
void pairs_take_as_exact(struct pairs *pairs);
/*
 * After the last look, fills in all but the base for the series of `values` at `index`. False if
 * too few pairs had that series.
 */
bool pairs_describe(struct pairing *out, const struct pairs *pairs, size_t index);
void pairs_free(struct pairs *pairs);

#endif
