#include "stats/lineup.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"

struct place {
    double size;
    size_t origin;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

void lineup_init(struct lineup *lineup, const double *sizes, const double *values, size_t count)
{
    struct place *places = xcalloc(count, sizeof(*places));
    for (size_t i = 0; i < count; i++)
        places[i] = (struct place){sizes ? sizes[i] : (double)(i + 1), i};
    if (sizes)
        qsort(places, count, sizeof(*places), compare_places);
    *lineup = (struct lineup){xcalloc(count, sizeof(double)), xcalloc(count, sizeof(double)),
                              xcalloc(count, sizeof(size_t)), count};
    for (size_t i = 0; i < count; i++) {
        lineup->sizes[i] = places[i].size;
        lineup->values[i] = values[places[i].origin];
        lineup->origins[i] = places[i].origin;
    }
    free(places);
}

size_t lineup_next_size(const struct lineup *lineup, size_t start)
{
    size_t end = start + 1;
    while (end < lineup->count && lineup->sizes[end] == lineup->sizes[start])
        end++;
    return end;
}

double lineup_log_size(const struct lineup *lineup, size_t at)
{
    const double least = lineup->sizes[0];
    return least > 0 ? log(lineup->sizes[at]) : log1p(lineup->sizes[at] - least);
}

size_t lineup_window_start(const struct lineup *lineup, size_t at, size_t width)
{
    const size_t start = at > width / 2 ? at - width / 2 : 0;
    return start + width > lineup->count ? lineup->count - width : start;
}

void lineup_free(struct lineup *lineup)
{
    free(lineup->sizes);
    free(lineup->values);
    free(lineup->origins);
    *lineup = (struct lineup){0};
}
