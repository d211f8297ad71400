/*
 * Two line tables laid over one another, with the old one's lines and functions renamed to what
 * they became. Library code is charged to the project's lines that called it.
 */
#ifndef PERF_CAUSES_COST_MAP_H
#define PERF_CAUSES_COST_MAP_H

#include "causes/source_change.h"
#include "profile/line_table.h"

#define MAP_NONE UINT32_MAX

enum { MAP_OLD, MAP_NEW, MAP_SIDES };

/* All instances of a template are one function. Costs are at the largest size that both have. */
struct map_function {
    double cost[MAP_SIDES], calls[MAP_SIDES], inlined[MAP_SIDES];
    double guessed[MAP_SIDES]; /* the part of `cost` that is its share of library functions */
    double *by_size[MAP_SIDES];
    uint32_t file, first, last; /* its lines that ran on the new side; `last` is 0 if none did */
    bool has_kept_lines;
};

struct map_line {
    uint32_t function, file, number;
    double cost[MAP_SIDES];
};

struct map_call {
    uint32_t caller, callee, file, line;
    double calls[MAP_SIDES], inlined[MAP_SIDES];
};

struct cost_map {
    struct names names, files; /* the names are those of `functions` */
    double *sizes;
    size_t size_count; /* 0 if the tables share no size, and the map is empty */
    struct map_function *functions;
    struct map_line *lines;
    struct map_call *calls;
    size_t function_count, line_count, call_count;

    /* private */
    size_t function_capacity, line_capacity, call_capacity;
    struct names line_index, call_index;
};

void cost_map_build(struct cost_map *out, const struct line_table *old,
                    const struct line_table *new, const struct source_change *change);
void cost_map_free(struct cost_map *map);

#endif
