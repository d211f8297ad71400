#include "policy/gate.h"

static const struct option_spec specs[] = {
    {"threshold", OPTION_REAL, offsetof(struct gate_settings, threshold), .value_name = "PERCENT",
     .least = 0.0001,
     .help = "the least change that counts, as in 5% (default: 3%; more for stored timings)"},
    {"memory-threshold", OPTION_REAL, offsetof(struct gate_settings, memory_threshold),
     .value_name = "PERCENT", .least = 0.0001, .help = "the same for peak memory (default: 5%)"},
    {"budget", OPTION_DURATION, offsetof(struct gate_settings, budget_ns), .value_name = "TIME",
     .help = "the time to spend on a job's runs (default: 8s, or as long as 12 pairs take)"},
};

const struct option_table gate_settings_table = OPTION_TABLE(specs, struct gate_settings);
