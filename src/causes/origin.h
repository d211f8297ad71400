/* Following a function's change in cost to the changed line that led there. */
#ifndef PERF_CAUSES_ORIGIN_H
#define PERF_CAUSES_ORIGIN_H

#include "causes/cost_map.h"

struct origin_search {
    const struct cost_map *map;
    struct source_change *change;
    struct placed_edit *edits; /* private: one for each of the change's */
    bool may_have_new_data; /* changes that did not run may have shaped its input; false at first */
};

struct origin {
    const struct edit *edit; /* or NULL if no changed line explains it */
    uint32_t function;       /* that holds the edit, or MAP_NONE */
    bool is_indirect; /* it is no call or line of the costly code, but one that it relies on */
};

void origin_search_init(struct origin_search *out, const struct cost_map *map,
                        struct source_change *change);
/* `line` is the one whose cost moved most, and `sign` is 1 if that grew or -1 if it shrank. */
struct origin origin_find(const struct origin_search *search, const struct map_line *line,
                          double sign);
void origin_search_free(struct origin_search *search);

/* Where no line has a cost: the first changed line in a function, which is found by its name. */
const struct edit *origin_find_by_name(struct source_change *change, const char *function);

/* Whether the calls are all known, which those of inlined code are not. */
bool origin_knows_calls(const struct map_function *function);
/* Whether the number of calls explains more of the change than the cost of each does. */
bool origin_is_in_calls(const struct map_function *function);

#endif
