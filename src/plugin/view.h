/**
 * @file
 * A view draws a list of profiles, as a picture or as text for the terminal. One commit, a
 * comparison and a history all arrive through this one interface.
 */
#ifndef PERF_PLUGIN_VIEW_H
#define PERF_PLUGIN_VIEW_H

#include "plugin/plugin.h"
#include "profile/profile.h"

/** A statement that a commit's change to some jobs is intended. */
struct view_acceptance {
    const char *job_glob; /**< the jobs that it covers */
    const char *reason;   /**< "" if none was given */
};

/** Where profiles come from: a commit, uncommitted work, or a file. All of it is users' text. */
struct view_source {
    const char *label;              /**< a short commit id, "WORK", or the file's name */
    const char *commit;             /**< the full id, or NULL */
    const char *subject;            /**< or NULL */
    const char *author;             /**< or NULL */
    int64_t time;                   /**< seconds since 1970, or 0 */
    const struct profile *profiles; /**< what was measured there; none in a timeline */
    size_t profile_count;           /**< of `profiles` */

    const char *tags; /**< "v1.0, stable", or NULL; from here on, only a history has them */
    const struct view_acceptance *acceptances; /**< those recorded for this commit */
    size_t acceptance_count;                   /**< of `acceptances` */
    const char *link; /**< the address that a click on this commit leads to, or NULL */

    /** Adds a file that a profile's lines name, as it was measured; false if it is not at hand.
     * It is NULL where there are no files. */
    bool (*read_file)(struct buffer *out, const void *owner, const struct profile *profile,
                      const char *path);
    const void *owner; /**< for `read_file` */
};

/** A picture's colours; auto follows the reader's setting. */
enum view_theme { VIEW_THEME_AUTO, VIEW_THEME_LIGHT, VIEW_THEME_DARK };

/** The options that every view takes. */
struct view_settings {
    int64_t width;            /**< in pixels; 0 leaves it to the view */
    int64_t height;           /**< likewise */
    char *title;              /**< in place of the view's own, or NULL */
    enum view_theme theme;    /**< for pictures */
    struct strlist series;    /**< globs for names */
    struct strlist metrics;   /**< globs for metrics; none means all but the details */
    struct strlist files;     /**< globs for the files of lines */
    char *root;               /**< already applied to the profiles that a view is given */
    enum function_order sort; /**< for call_tree_functions_by */
};
/** Fills a struct view_settings. */
extern const struct option_table view_settings_table;

/** One series of one job, by exact names. NULL matches any. */
struct view_focus {
    const char *job;       /**< the full name */
    const char *collector; /**< such as time */
    const char *name;      /**< the series' */
    const char *metric;    /**< such as wall */
};

struct timeline;

/** All that a view may draw from. */
struct view_input {
    const struct view_source *sources;    /**< oldest first */
    size_t source_count;                  /**< of `sources` */
    const struct view_settings *settings; /**< the options that every view takes */
    bool use_colour;                      /**< for text */
    size_t columns;                       /**< for text */
    struct view_focus focus;              /**< for a history: narrows what the settings ask for */
    const struct timeline *timeline;      /**< for a history: the sources' series; or NULL */
};

/** The options of a view that wants a history start with these, which whoever loads it reads. */
struct view_history_options {
    int64_t max_count; /**< of commits; 0 for all */
};

/** A view: its description, what it can draw, and how. */
struct view {
    struct plugin about;   /**< its name, help and options */
    const char *extension; /**< "svg" for a picture, NULL for text */
    const char *needs;     /**< what `fits` looks for: "samples", "a call tree" */
    /** Whether the view can draw this profile. */
    bool (*fits)(const struct profile *profile);
    /** Called when at least one profile fits. The same input must give the same bytes. */
    int (*draw)(struct buffer *out, const struct view_input *input, const void *options);
    /** A revision stands for the commits up to it, with or without profiles. */
    bool wants_history;
};

/** Whether --series and --metric ask for this series. */
bool view_wants_series(const struct view_settings *settings, const struct series *series);
/** The same, for a series that is known by its names and traits. */
bool view_wants_named(const struct view_settings *settings, const char *name, const char *metric,
                      const struct traits *traits);
/** The first acceptance of a commit that covers the job with this full name, or NULL. */
const struct view_acceptance *view_find_acceptance(const struct view_source *source,
                                                   const char *job);
/** Whether --series asks for this function of a call tree, or for the benchmark that it is of. */
bool view_wants_function(const struct view_settings *settings, const struct profile *profile,
                         const char *name);

#endif
