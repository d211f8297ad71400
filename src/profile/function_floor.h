/* The time below which a function does not matter to its run, for the gate and the history. */
#ifndef PERF_PROFILE_FUNCTION_FLOOR_H
#define PERF_PROFILE_FUNCTION_FLOOR_H

#include "profile/profile.h"

struct function_floors {
    const struct profile *profile;
    struct function_figures *figures; /* NULL if no function's share counts */
    double whole;
};

void function_floors_init(struct function_floors *out, const struct profile *profile);
void function_floors_free(struct function_floors *floors);
/* The floor of a series whose median is `value`. It is at least the floor in its traits. */
double function_floor(const struct function_floors *floors, const struct series *series,
                      double value);

#endif
