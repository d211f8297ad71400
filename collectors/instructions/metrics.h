/* The series of the instructions collector. */
#ifndef PERF_INSTRUCTIONS_METRICS_H
#define PERF_INSTRUCTIONS_METRICS_H

#include "profile/traits.h"

static const struct metric all_instructions = {"instructions", "count", {NOISE_NONE}};
/* The part of those that the model of the libraries adds. */
static const struct metric library_instructions = {
    "library", "count", {NOISE_NONE, SCOPE_NONE, .is_detail = true}};
static const struct metric region_instructions = {
    "instructions", "count", {NOISE_NONE, SCOPE_NONE}};
/* Of a run that crashed or timed out. It is a detail, so that nothing takes it for a whole run's.
 */
static const struct metric unfinished_instructions = {
    "unfinished", "count", {NOISE_NONE, .is_detail = true}};

#endif
