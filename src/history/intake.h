/*
 * Taking profiles from files into the store. Add the profiles of each file, with their commit and
 * machine set, and then store them all in one write. Start from a zeroed intake.
 */
#ifndef PERF_HISTORY_INTAKE_H
#define PERF_HISTORY_INTAKE_H

#include "history/history.h"

enum intake_state {
    INTAKE_NEW,
    INTAKE_REPLACES, /* it counts in place of another of its job, collector and machine */
    INTAKE_KNOWN,    /* the store has these samples already */
};

struct intake_item {
    struct profile profile; /* once stored, it has its id and its models */
    struct strlist files;
    enum intake_state state;
    uint64_t *parts; /* private: a hash of each profile that went into it */
    size_t part_count, part_capacity;
};

struct intake {
    struct intake_item *items;
    size_t count, capacity;
    struct names places; /* private: one for each item */
};

/*
 * Profiles of one commit, job, collector and machine are joined, and one that repeats another is
 * left out. It takes what it keeps out of `profiles`, and on an error nothing.
 */
int intake_add(struct intake *intake, struct profile_list *profiles, const char *file);
/* `fallback` is for the jobs that the history has no pipeline for. */
int intake_store(struct intake *intake, const struct history *history,
                 const struct pipeline *fallback);
void intake_free(struct intake *intake);

#endif
