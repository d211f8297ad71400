/* Finds the lines that sites name, by the paths that the compiler was given. Start from `{folder}`.
 */
#ifndef PERF_COLLECTORS_PARALLEL_SOURCES_H
#define PERF_COLLECTORS_PARALLEL_SOURCES_H

#include "symbols/places.h"
#include "util/buffer.h"
#include "util/names.h"

struct source_file {
    char *name; /* from the folder, if it is in there */
    struct buffer text;
};

struct sources {
    const char *folder;   /* the project's */
    struct places places; /* for sites that are addresses */

    /* private */
    struct names paths;
    struct source_file *files; /* one for each path */
    size_t count, capacity;
};

struct source_line {
    const char *file; /* lasts as the sources do */
    char *text;       /* the caller's, without its indent; NULL if it was not found */
};

struct source_line sources_find(struct sources *sources, const char *path, uint32_t line);
/* The line of a file on which main is defined, or 0. */
uint32_t sources_find_main(struct sources *sources, const char *path);
void sources_free(struct sources *sources);

#endif
