/* What the top of a picture says about where its samples come from. */
#ifndef PERF_PICTURE_CAPTION_H
#define PERF_PICTURE_CAPTION_H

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

/* "sort at 1a2b3c4: Use a heap". A job that is named after its file is left out. */
NEVER_NULL char *caption_title(const struct caption *caption, const struct view_input *input);
/* The machines, and when the newest profile was made. */
NEVER_NULL char *caption_subtitle(const struct caption *caption);
void caption_free(struct caption *caption);

/* The job's full name, with whatever else it takes to tell this profile from the others. */
NEVER_NULL char *caption_name_profile(const struct view_input *input,
                                      const struct view_source *source,
                                      const struct profile *profile);
/* `profile_name`, followed by the series' name unless that only repeats the job's. */
NEVER_NULL char *caption_name_series(const char *profile_name, const struct profile *profile,
                                     const struct series *series);

#endif
