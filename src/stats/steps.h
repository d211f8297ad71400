/*
 * Likely steps and slow drift in a series of values that were measured at different moments, one
 * for each commit. They are hints: only running two builds side by side gives a verdict.
 *
 * Steps come from a running median, which removes lone spikes, and then PELT on the logarithms,
 * with a penalty that follows the series' own noise. Time is linear in the number of values.
 */
#ifndef PERF_STATS_STEPS_H
#define PERF_STATS_STEPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most values that a drift reaches back. */
enum { STEPS_DRIFT_SPAN_MAX = 24 };

struct step_rules {
    bool is_exact; /* unless the values prove noisy */
    double floor;  /* positive; changes below this value do not count */
    /* The least ratios that count. */
    double exact_step, exact_drift;
    double confirmed_step; /* in noisy values, where several show the new level; also for a drift */
    double lone_step;      /* where few do */
};

/* What is found at one value. */
struct step_marks {
    bool is_step;
    bool is_stray;       /* far from the values before it, and yet no step */
    uint32_t drift_span; /* a drift that ends here began so many values earlier; 0 for none */
    double step_ratio;   /* the level from here on over the level before; infinite from zero */
    double drift_ratio;
};

/*
 * Fills one mark for each of `values`, which are finite and oldest first. Returns whether they were
 * taken as exact.
 */
bool steps_find(struct step_marks *marks, const double *values, size_t count,
                struct step_rules rules);

/* What the last few of some noisy values agree on, and how far the next may be from that. */
struct usual_level {
    double value;
    double stray, step; /* the least ratios that noise seldom makes, and that it never does */
};

/* `count` is at least 1. */
struct usual_level steps_usual_level(const double *values, size_t count, struct step_rules rules);

#endif
