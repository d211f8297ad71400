/* Printing profiles: as the JSON that scripts read, or through a view. */
#ifndef PERF_CLI_REPORT_H
#define PERF_CLI_REPORT_H

#include "cli/source.h"

/* One element of the "profiles" array. */
void report_profile_json(struct json *json, const struct profile *profile);
/* The "profiles" member, with only the series that `settings` (which may be NULL) ask for. */
void report_profiles_json(struct json *json, const struct source *source,
                          const struct view_settings *settings);

struct drawing {
    const struct view *view;
    const void *options;
    const struct view_settings *settings;
    bool use_colour;
};

/* A view that fits none of the profiles is an error that names those that do. */
int report_draw(struct buffer *out, const struct drawing *drawing, const struct source *sources,
                size_t source_count);
/*
 * Draws the invocation's view, under its --root, to `destination`: a file, "-" for stdout, or NULL
 * for the view's usual place. `*path` is the file, or NULL; free it whatever the result. Under
 * --json it prints nothing, and the caller writes the document.
 */
int report_view(char **path, struct invocation *invocation, struct source *sources,
                size_t source_count, const char *destination);
/* The summary view with its defaults, or the JSON document. */
int report_summary(struct output *output, const struct source *source);

#endif
