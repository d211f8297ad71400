/* What the top of the scatter picture says about where its samples come from. */
#ifndef PERF_VIEWS_SCATTER_CAPTION_H
#define PERF_VIEWS_SCATTER_CAPTION_H

#include "plugin/view.h"

/* Gathered from the profiles that are drawn. Start from `{0}`. */
struct caption {
    struct names sources, jobs, machines;
    struct strlist notices; /* failures and warnings */
    int64_t newest_ns;
};

void caption_add_drawn(struct caption *caption, const struct view_source *source,
                       const struct profile *profile);
/* Takes note of a profile's failure and warnings, as those of `owner`. */
void caption_add_trouble(struct caption *caption, const char *owner, const struct profile *profile);

/* "sort at 1a2b3c4: Use a heap" */
NEVER_NULL char *caption_title(const struct caption *caption, const struct view_input *input);
/* The machines, and when the newest profile was made. */
NEVER_NULL char *caption_subtitle(const struct caption *caption);
void caption_free(struct caption *caption);

#endif
