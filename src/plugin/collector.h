/**
 * @file
 * A collector measures one run at one size. src/run owns every loop, and calls it like this:
 *
 *     start, then measure for each run (warm-up runs too), then finish
 *
 * A run that fails is no error: the collector fills `failure` and returns 0.
 */
#ifndef PERF_PLUGIN_COLLECTOR_H
#define PERF_PLUGIN_COLLECTOR_H

#include "instrument/special_build.h"
#include "plugin/checkup.h"
#include "plugin/plugin.h"
#include "profile/profile.h"
#include "util/supervise.h"

/** One collector's work on one job. */
struct collection {
    struct profile *profile;     /**< the header is filled in; the collector adds the rest */
    const void *options;         /**< the struct that the collector's option table fills */
    const struct options *given; /**< the same, for options_given */
    const char *origin;          /**< the config's file and line that name the collector; or NULL */
    const char *name;            /**< the job's, without its variables */
    const char *folder;          /**< where the command runs */
    const char *scratch;         /**< a private, empty folder that lasts until after `finish` */
    bool was_built;              /**< by the job's build command, in `folder` */
    bool is_in_place;            /**< `folder` is the user's own, and no scratch checkout */
    /** Or NULL for all. The filters of the only cases that a run needs; see profile/cases.h. */
    const struct strlist *wanted_cases;
    void *state;                /**< the collector's own */
    struct outcome failure;     /**< why the latest run failed, if it did */
    bool failure_is_general;    /**< it has nothing to do with the size of the run */
    bool has_enough;            /**< further rounds are made only if the user asked for them */
    bool is_bound_to_processor; /**< another kind of processor would give other exact values */
};

/** One run to measure. */
struct collector_run {
    struct supervised_command *command; /**< this run's own, which the collector may change */
    bool has_size;                      /**< the job has sizes */
    double size;                        /**< the input size, if `has_size` */
    bool is_warmup;                     /**< nothing of it is kept */
    const struct strlist *variables;    /**< NAME=VALUE, for options that may use them */
};

/** How often to run when the user does not say. A round is one run at each size. */
struct repeat_rule {
    int64_t warmup;       /**< runs before the first one that counts */
    int64_t least_rounds; /**< even if they overrun the time budget */
    int64_t most_rounds;  /**< even if the budget allows more */
    /** One run holds many samples, so a job without sizes gets one. */
    bool repeats_only_with_sizes;
};

/** One of a collector's ways to measure, whose numbers do not compare with those of another. */
struct method {
    const char *name;          /**< or NULL if none works here */
    struct repeat_rule repeat; /**< in place of the collector's */
    /** Or NULL. The one that a run may turn to, by setting the header's, if this one cannot serve.
     */
    const char *fallback;
};

/** A collector: its description, its needs and its steps. */
struct collector {
    struct plugin about;       /**< its name, help and options */
    struct repeat_rule repeat; /**< its defaults for repeating */
    bool needs_no_command; /**< it runs nothing, so one pair decides, and its argv may be empty */
    /** Or NULL. Refuses options that are missing or do not go together. */
    int (*check_options)(const void *options);
    /** Or NULL. Says whether this machine has what it needs, and changes nothing. */
    void (*examine)(struct checkup *out, const void *options, bool has_build);
    /** Or NULL. Says how it would measure here, for a job that has a build or has none. */
    struct method (*choose_method)(const void *options, bool has_build);
    /** Or NULL. Asks for a special build, which never runs in the user's tree. */
    void (*describe_build)(struct special_build *out, const void *options);
    /**
     * Or NULL. If the special build lists edits, it changes the checkout's files in the project's
     * folder before the build. A failure is the build's.
     */
    int (*edit_checkout)(const char *folder, const void *options);
    /** Or NULL. Prepares for the runs, and may set the collection's `state`. */
    int (*start)(struct collection *collection);
    /** Measures one run, and adds the results to the profile. */
    int (*measure)(struct collection *collection, const struct collector_run *run);
    /** Or NULL. Follows every start that succeeded. */
    int (*finish)(struct collection *collection);
    /**
     * Or NULL. A second collector with the same name and options, which times the cases in the
     * ordinary build, into the same profile. In pairs, it gets only those that the counts leave
     * open.
     */
    const struct collector *timer;
};

/** The options that every collector takes. */
struct repeat_settings {
    int64_t runs;      /**< how many runs count, at each size */
    int64_t warmup;    /**< runs before the first one that counts */
    int64_t budget_ns; /**< the time to spend when `runs` is not given */
};
/** Fills a struct repeat_settings. */
extern const struct option_table repeat_settings_table;

/**
 * Runs the command, and fills `failure` if it fails. Free the result in either case. After an
 * error, keep nothing and return it unchanged: a run that was paused is then measured again.
 */
int collection_execute(struct supervised_result *result, struct collection *collection,
                       const struct collector_run *run);
/** Adds one sample of this run, and returns its series. */
struct series *collection_record(struct collection *collection, const struct collector_run *run,
                                 const char *name, const struct metric *metric, double value);
/** Adds the series and warnings that one run reported. Sizes of their own go before the run's. */
void collection_add_results(struct collection *collection, const struct collector_run *run,
                            const struct profile *results);
/** Fails a run that ended well but gave no results, for the reason in the latest error. */
void collection_refuse_run(struct collection *collection, const struct supervised_result *result);
/** Turns the failure of a command, which `what` names, into an outcome. */
void outcome_set_from_result(struct outcome *outcome, const char *what,
                             const struct supervised_result *result);

#endif
