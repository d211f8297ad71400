/* The function, file and line of addresses in programs and libraries. Start from `{0}`. */
#ifndef PERF_SYMBOLS_PLACES_H
#define PERF_SYMBOLS_PLACES_H

#include <stdint.h>

#include "util/names.h"

struct places {
    struct names paths;
    struct place_module *modules; /* one for each path */
    size_t count, capacity;
};

struct place {
    char *function; /* the caller's. For code that OpenMP outlined, the one it was written in */
    char *file;     /* the caller's. Like the function, "" if it is unknown */
    uint32_t line;  /* 0 without debug information */
};

/* `address` is as in the file. A file that cannot be read has unknown places. */
struct place places_find(struct places *places, const char *path, uint64_t address);
void places_free(struct places *places);

#endif
