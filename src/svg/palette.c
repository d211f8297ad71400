#include "svg/palette.h"

#include "util/alloc.h"

const char *palette_hue(size_t index)
{
    static const char *const hues[] = {"blue",   "vermilion", "green", "purple",
                                       "orange", "sky",       "olive", "grey"};
    return hues[index % COUNT_OF(hues)];
}

const char *palette_dash(size_t index)
{
    static const char *const dashes[] = {"solid", "dashed", "dotted", "dash-dotted", "long-dashed"};
    return dashes[index % COUNT_OF(dashes)];
}
