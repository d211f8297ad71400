/* How the log, the notices, the picture and the site word what happened at a point of a timeline.
 */
#ifndef PERF_TIMELINE_CHANGE_WORDS_H
#define PERF_TIMELINE_CHANGE_WORDS_H

#include "timeline/timeline.h"

/* A part that does not apply is "". */
struct change_words {
    /*
     * "+12%" or "3.1x" where the evidence is exact or paired; else "unchanged", "not known",
     * "looks worse" or "looks better".
     */
    char amount[40];
    char place[80];   /* "somewhere in 1a2b3c4..5d6e7f8, 5 not measured", or "over 10 commits" */
    char command[64]; /* that would tell more: "perf bisect 1a2b3c4 5d6e7f8", or "perf check ..." */
};

/* Of `point->change`. */
struct change_words change_words_of(const struct timeline_point *point);
/* Of any change that ends at the point: its own, or its drift. */
struct change_words change_words_at(const struct timeline_point *point,
                                    const struct timeline_change *change);
/* The limit that the point breaks, or "". */
struct breach_text change_words_breach(const struct timeline_point *point);
/* The place alone, for a gap between two commits. */
struct change_words change_words_gap(const char *old, const char *new, size_t unmeasured);
/* The amount alone, for any ratio: that of two levels, say. */
struct change_words change_words_amount(enum verdict verdict, enum evidence evidence, double ratio);
/* For a change that was found at a smaller size than the one that is shown. */
void change_words_add_size(struct change_words *words, double size);

#endif
