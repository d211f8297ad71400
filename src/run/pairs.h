/* One job's runs on two sides, gathered pair by pair, and the verdict that they add up to.
 * Every size of a series is judged, within the same rate of false alarms. */
#ifndef PERF_RUN_PAIRS_H
#define PERF_RUN_PAIRS_H

#include "policy/policy.h"
#include "policy/rule.h"
#include "stats/sequential.h"

enum side { SIDE_OLD, SIDE_NEW, SIDES };
enum { PAIRS_LEAST = 3 };

/* One series at one size. */
struct paired_point {
    size_t place; /* of the job's size that its values are from */
    double size;
    double padding, threshold;
    enum shift shift;
    bool is_case;                /* it can be run by itself */
    bool has_ended;              /* it has had its last look */
    bool is_unsteady;            /* it claims to be exact, but did not repeat */
    struct series values[SIDES]; /* one for each pair */
};

/* Beside each series of `values`. */
struct paired_series {
    struct traits traits; /* as the new side's first run stated them */
    struct paired_point *points;
    size_t count, capacity;
    size_t largest;

    /* Of the point that gives the verdict: the largest size, unless only smaller ones are worse. */
    size_t chosen;
    double padding;
    enum shift shift;
};

/* Set the first two fields, describe both profiles' headers, and zero the rest. */
struct pairs {
    const struct gate_settings *gate;
    size_t job_count; /* in the whole check, which shares one rate of false alarms */

    /* A few runs of every size, for the classes; the trees of the largest; one run's lines at each
     * size; and the outcomes. */
    struct profile profiles[SIDES];
    /* The series that are judged, without samples. Both list them alike. */
    struct profile values[SIDES];
    struct paired_series *series;
    size_t series_capacity;
    size_t place, count; /* the largest size that gave values, and its pairs */
    bool is_mismatched;  /* the sides were measured by different methods, as their headers say */
    /* If there are any, the only cases whose runs are still taken in. */
    struct case_list timed;
};

/* These two allow for a count that did not repeat at this point. */
struct traits paired_point_traits(const struct paired_series *series,
                                  const struct paired_point *point);
bool paired_point_is_exact(const struct paired_series *series, const struct paired_point *point);

/* Adds a run that has no partner, or is one of the first few at its size. */
void pairs_keep_run(struct pairs *pairs, enum side side, const struct profile *run);
/* Returns whether the runs had a value in common. */
bool pairs_add(struct pairs *pairs, size_t place, const struct profile runs[SIDES]);
/*
 * Whether more pairs at the job's size `place` may decide something. The largest size of a series
 * waits for any verdict, and a smaller one only while it looks worse. If it is only cases that
 * wait, it adds their filters for each side to `filters`, which may be NULL.
 */
bool pairs_are_waiting(struct strlist filters[SIDES], const struct pairs *pairs, size_t place);
/*
 * After the counts of cases are decided, keeps to those that need timing: they are worse, were not
 * counted, do not repeat, spend time that their count misses, or have a limit on their time. Adds
 * their filters, and returns false if there are none.
 */
bool pairs_choose_timed(struct strlist filters[SIDES], struct pairs *pairs,
                        const struct rule_set *rules);
/* Whether every series is a count that has repeated at the largest size so far. */
bool pairs_have_repeated(const struct pairs *pairs);
/* Decides what can be decided. Only some numbers of pairs are looked at, until the last look. */
void pairs_look(struct pairs *pairs, bool is_last);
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
