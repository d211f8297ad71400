/*
 * A reading is the runs of one series at one size, with the variables that tell it from the
 * others: the matrix's, and job, name, metric, size, revision, collector and machine. A variable of
 * the matrix that has one of those names is known as $NAME.
 */
#ifndef PERF_VIEWS_BARS_READING_H
#define PERF_VIEWS_BARS_READING_H

#include "plugin/view.h"

struct bars_options {
    char *group, *stack;
    struct strlist sizes;
    bool shows_distribution;
};

struct reading {
    const struct view_source *source;
    const struct profile *profile;
    const struct series *series;
    struct strlist variables; /* NAME=VALUE */
    double *runs;             /* ascending, and never empty */
    size_t run_count;
    double lower_quartile, median, upper_quartile;
};

struct readings {
    struct reading *items;
    size_t count, capacity;
    size_t skipped_count; /* series that have none of the sizes asked for */
};

/* Gives at least one reading, or an error. Free them either way. */
int readings_gather(struct readings *out, const struct view_input *input,
                    const struct bars_options *options);
void readings_free(struct readings *readings);

/* Whether every profile has this variable, rather than a matrix giving it. */
bool reading_variable_is_built_in(const char *name);

#endif
