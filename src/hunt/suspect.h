/* A pattern that may make a counter grow too fast, and its runs at rising sizes. */
#ifndef PERF_HUNT_SUSPECT_H
#define PERF_HUNT_SUSPECT_H

#include "hunt/examine.h"

enum {
    LADDER_STEPS_MAX = 48,
    STEP_FACTOR = 5,  /* by which the cost may rise from one size to the next */
    RISING_STEPS = 3, /* an array that is doubled or tripled costs more in some steps only */
    PAST_LIMITS_SIZE = 14000, /* programs often allow 10,000 of a thing */
};

/* n log n has a slope of 1.1 at these sizes, and n log² n of 1.2. */
#define SUSPECT_SLOPE_MIN 1.35

/* Runs of one pattern at rising sizes. */
struct ladder {
    struct trial steps[LADDER_STEPS_MAX];
    size_t count;
};

struct suspect {
    struct examiner *examiner;
    uint32_t counter;
    struct pattern pattern;
    struct ladder ladder;
    bool *is_growing; /* for each counter */
    double far_cost;  /* of the leap past the usual limits, or 0 */
    /* While it is shrunk. */
    struct trial pair[2];
    double least_slope;
    double density; /* the most that the counter ran for the square of the length; or NaN */
    bool ends_well;
};

/* The run at the largest size so far. */
const struct trial *suspect_top(const struct suspect *suspect);
/* The exponent by the length of the input, or 0 if there is nothing to compare with. */
double trials_slope(const struct trial *small, const struct trial *large, double from, double to);
/* Marks the counters that grow in each of the last steps, and returns their cost at the top. */
double trials_mark_growing(bool *is_growing, const struct counted_program *program,
                           const struct trial *steps, size_t count);
double suspect_count(const struct suspect *suspect, const struct trial *trial, uint32_t counter);
double suspect_slope_between(const struct suspect *suspect, const struct trial *small,
                             const struct trial *large, uint32_t counter);
/* Of the suspect's counter, in the step that ends `back` before the top. */
double suspect_slope(const struct suspect *suspect, size_t back);
/* Goes on from the ladder's top, or from `first` if it is empty. A new crash ends it. */
int suspect_climb(struct suspect *suspect, int64_t first, int64_t last, double cost_limit);
/* Cost that a limit in the program bounds begins to flatten, and is followed until it is flat. */
int suspect_climb_to_top(struct suspect *suspect);
/* The largest step that is at most a tenth as long as the top, or NULL. */
const struct trial *suspect_find_foot(const struct suspect *suspect);
double suspect_mark_growing(struct suspect *suspect);
double suspect_growing_cost(const struct suspect *suspect, const struct trial *trial);

#endif
