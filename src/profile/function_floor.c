#include "profile/function_floor.h"

#include <math.h>
#include <stdlib.h>

/* Of the whole run. A function far below it is timed mostly by what ran before it. */
static const double FUNCTION_FLOOR_SHARE = 0.01;

void function_floors_init(struct function_floors *out, const struct profile *profile)
{
    *out = (struct function_floors){.profile = profile};
    /* A function that the user named always matters. */
    if (!profile->tree.count || strlist_lookup(&profile->header.options, "functions"))
        return;
    out->figures = call_tree_functions(&profile->tree);
    out->whole = call_tree_whole_cost(&profile->tree);
}

void function_floors_free(struct function_floors *floors)
{
    free(floors->figures);
}

static double total_of(const struct function_floors *floors, const char *name)
{
    size_t number = 0;
    return floors->figures && names_find(&number, &floors->profile->tree.functions, name)
               ? floors->figures[number].total
               : 0;
}

double function_floor(const struct function_floors *floors, const struct series *series,
                      double value)
{
    const bool is_function_time =
        series->traits.scope == SCOPE_FUNCTION && !traits_are_exact(&series->traits);
    const double total = is_function_time ? total_of(floors, series->name) : 0;
    return fmax(total > 0 ? value * FUNCTION_FLOOR_SHARE * floors->whole / total : 0,
                series->traits.floor);
}
