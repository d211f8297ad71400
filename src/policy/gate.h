/* How strictly a job is judged: its `check:` key, which the flags of check, compare and bisect
 * override. */
#ifndef PERF_POLICY_GATE_H
#define PERF_POLICY_GATE_H

#include "util/options.h"

enum { GATE_BUDGET_SECONDS = 8 }; /* where none is given */

/* A threshold that is not given is 0. */
struct gate_settings {
    double threshold;
    double memory_threshold;
    int64_t budget_ns;
};

extern const struct option_table gate_settings_table;

#endif
