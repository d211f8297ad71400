/* How far chance moves the figures of a tree whose `sample_cost` is known. */
#ifndef PERF_PROFILE_SAMPLING_ERROR_H
#define PERF_PROFILE_SAMPLING_ERROR_H

#include <cJSON.h>
#include <stdbool.h>

/* A stored `sample_cost`; 0 if it is absent or makes no sense. */
double sampling_read_cost(const cJSON *value);
/* Half the width of the 95% interval of `part / whole`; 0 if `sample_cost` is. */
double sampling_share_error(double part, double whole, double sample_cost);
/* Whether chance alone may give two costs this far apart. Never, if neither was sampled. */
bool sampling_explains(double old, double old_sample_cost, double new, double new_sample_cost);

#endif
