/**
 * @file
 * A postprocessor turns a profile into another. A pipeline is several of them in a row.
 */
#ifndef PERF_PLUGIN_POSTPROCESSOR_H
#define PERF_PLUGIN_POSTPROCESSOR_H

#include "plugin/plugin.h"
#include "profile/profile.h"

/** A postprocessor: its description and its work. */
struct postprocessor {
    struct plugin about; /**< its name, help and options */
    /**
     * Changes `profile`, which is the caller's own copy. The same input and options must give the
     * same result. One that changes a series' samples clears its growth.
     */
    int (*apply)(struct profile *profile, const void *options);
    bool only_selects; /**< it drops samples and changes none, so it makes sense of a single run */
    /** A pipeline leaves the step out for a profile that does not fit. NULL if all do. */
    bool (*fits)(const struct profile *profile);
    const char *needs; /**< what `fits` looks for */
};

/** Whether a pipeline would apply it to this profile. */
bool postprocessor_fits(const struct postprocessor *postprocessor, const struct profile *profile);

/** Adds to `out`, which starts as `series` without samples, the samples that take their place. */
typedef void series_rewriter(struct series *out, const struct series *series, void *context);

/**
 * Rewrites every series, each from the profile as it was. One left without samples is dropped, and
 * one that comes out the same keeps its growth. If none is left: false, and nothing has changed.
 */
bool postprocessor_rewrite(struct profile *profile, series_rewriter *rewrite, void *context);
/** "names: a, b; metrics: wall (1 ms to 9 ms); sizes: 10 to 80", for an error's message. */
NEVER_NULL char *postprocessor_describe_series(const struct profile *profile);
/** Fails, saying how to get sizes, unless a series has them. */
int postprocessor_require_sizes(const struct profile *profile);
/** Fails unless there is a series. */
int postprocessor_require_series(const struct profile *profile);

/** A postprocessor with the options that it was given. */
struct pipeline_step {
    const struct postprocessor *postprocessor; /**< what to apply */
    struct options options;                    /**< the values of its option table */
};

/** Postprocessors that run one after another. */
struct pipeline {
    struct pipeline_step *steps; /**< in order */
    size_t count;                /**< of `steps` */
    size_t capacity;             /**< the room in `steps` */
    bool needs_sizes; /**< leaves a profile without sizes alone, as the default pipeline does */
};

/** Adds a step with default options, and returns those for the caller to set. */
struct options *pipeline_add(struct pipeline *pipeline, const struct plugin *postprocessor);
/** Regression, where there are sizes. */
void pipeline_init_default(struct pipeline *pipeline, const struct registry *registry);
/** Adds a line for each step, with its options, as a profile's header records them. */
void pipeline_describe(struct strlist *steps, const struct pipeline *pipeline);
/** Whether pipeline_apply would run any step. */
bool pipeline_affects(const struct pipeline *pipeline, const struct profile *profile);
/** Runs the steps, and records them in the profile's header. */
int pipeline_apply(struct profile *profile, const struct pipeline *pipeline);
/** Runs only the steps that select. Where one refuses the profile, no series is left. */
void pipeline_select(struct profile *profile, const struct pipeline *pipeline);
/** Frees the steps and their options. */
void pipeline_free(struct pipeline *pipeline);

#endif
