/* What the text and the JSON of a commit's results share: which there are, and how they moved. */
#ifndef PERF_CLI_RESULT_H
#define PERF_CLI_RESULT_H

#include "cli/results.h"
#include "timeline/change_words.h"

/* One series, and the same one in the previous measured commit. */
struct result {
    const struct profile_summary *profile;
    const struct series_summary *series;
    const struct series_summary *old;   /* or NULL */
    const struct timeline_series *line; /* NULL outside a history */
    const struct timeline_point *point; /* in that line; without one, a point with no marks */
    /* With the previous measured commit, or NULL. Outside a history, only this tells a change. */
    const struct pairing_summary *pairing;
};

/* Its members are empty if no earlier commit has that profile. */
const struct previous_profile *results_previous(const struct results *results, size_t profile);
struct result result_at(const struct results *results, size_t profile, size_t series);

/* Whether the commit has a profile of the jobs and machines that were asked for. */
bool results_has_any(const struct results *results);
/* Whether the timeline ends too soon to hold a profile that this commit is compared with. */
bool results_lack_context(const struct results *results);

/* Whether it bears on the jobs, or the metrics, that were asked for. */
bool results_want_profile(const struct results *results, const struct profile_summary *profile);
bool results_want_series(const struct results *results, const struct series_summary *series);
bool results_want_acceptance(const struct results *results, const struct acceptance *acceptance);

/* Notes each compiler, kernel and condition that changed since the previous measured commit. */
void results_list_notes(struct strlist *notes, const struct results *results);

/* A series' recent values as a row of block characters. */
enum { SPARKLINE_VALUES = 10 };

struct sparkline {
    char text[SPARKLINE_VALUES * sizeof("█")];
};

/* The values up to `last`, which is one of the series' points. One value alone gives "". */
struct sparkline sparkline_of(const struct timeline_series *series,
                              const struct timeline_point *last);
/* False for TERM=dumb, and for a locale that is set and is not UTF-8. */
bool sparkline_suits_terminal(void);

#endif
