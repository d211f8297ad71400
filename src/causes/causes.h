/* From two profiles and the diff between their trees to the lines behind a change. */
#ifndef PERF_CAUSES_CAUSES_H
#define PERF_CAUSES_CAUSES_H

#include "causes/source_change.h"
#include "profile/profile.h"

/* On the new side. What is unknown is NULL or 0. */
struct code_place {
    char *function, *file;
    uint32_t line;
};

/* A function whose own cost moved, placed at its line that moved most. */
struct cause {
    struct code_place place;
    struct code_place origin; /* the changed line that led there; without a file if none did */
    bool is_origin_indirect;  /* it is inferred, and no counted call leads from it */
    bool is_guessed;          /* it rests on a share of library functions that others call too */
    double old_cost, new_cost;
    double share;                      /* of the whole change; below 0 if it went the other way */
    double old_calls, new_calls;       /* NaN if unknown */
    bool is_in_calls;                  /* their number moved more than the cost of each */
    const char *from_class, *to_class; /* static; NULL unless the class changed */
    struct strlist quote;              /* the hunk at the origin, or else the source at the place */
    char *text;                        /* the line at the place, or NULL */
};

struct cause_list {
    struct cause *items; /* the largest first */
    size_t count, capacity;
    struct strlist suspects; /* the changed files, if a line has no origin */
};

struct cause_request {
    const struct profile *old, *new;
    struct source_change *change;
    double old_value, new_value; /* of the series, in the unit of the profiles' trees */
    bool has_grown;              /* which direction is to be explained */
};

/*
 * Goes by lines where both profiles have them, and else by their trees. Profiles without either,
 * or with a distorted tree, give no causes.
 */
void causes_find(struct cause_list *out, const struct cause_request *request);
void cause_list_free(struct cause_list *list);

#endif
