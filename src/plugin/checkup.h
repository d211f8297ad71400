/* What 'perf status --doctor' has to say: one finding for each thing that it looked at. */
#ifndef PERF_PLUGIN_CHECKUP_H
#define PERF_PLUGIN_CHECKUP_H

#include "util/alloc.h"

enum checkup_level {
    CHECKUP_OK,
    CHECKUP_NOTE,  /* may be as the user wants it */
    CHECKUP_NOISE, /* timings will scatter */
    CHECKUP_FAULT, /* something cannot be measured */
    CHECKUP_LEVELS,
};

struct checkup_item {
    const char *topic; /* a fixed word, for scripts */
    enum checkup_level level;
    char *text;
    char *cure; /* or NULL */
    char *job;  /* the first that it concerns, or NULL */
};

struct checkup {
    struct checkup_item *items;
    size_t count, capacity;
    const char *job; /* given to those that are added */
};

/* Does nothing if the list has the same text under that topic. */
void checkup_add(struct checkup *list, const char *topic, enum checkup_level level,
                 const char *cure, const char *format, ...) PRINTF_LIKE(5, 6);
size_t checkup_count(const struct checkup *list, enum checkup_level level);
void checkup_free(struct checkup *list);

#endif
