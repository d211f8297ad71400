#include "stats/sorted_samples.h"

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

void sorted_samples_init(struct sorted_samples *sorted, const double *sizes, const double *values,
                         size_t count)
{
    struct place *places = xcalloc(count, sizeof(*places));
    for (size_t i = 0; i < count; i++)
        places[i] = (struct place){sizes ? sizes[i] : (double)(i + 1), i};
    if (sizes)
        qsort(places, count, sizeof(*places), compare_places);
    *sorted =
        (struct sorted_samples){xcalloc(count, sizeof(double)), xcalloc(count, sizeof(double)),
                                xcalloc(count, sizeof(size_t)), count};
    for (size_t i = 0; i < count; i++) {
        sorted->sizes[i] = places[i].size;
        sorted->values[i] = values[places[i].origin];
        sorted->origins[i] = places[i].origin;
    }
    free(places);
}

size_t sorted_samples_next_size(const struct sorted_samples *sorted, size_t start)
{
    size_t end = start + 1;
    while (end < sorted->count && sorted->sizes[end] == sorted->sizes[start])
        end++;
    return end;
}

double sorted_samples_log_size(const struct sorted_samples *sorted, size_t at)
{
    const double least = sorted->sizes[0];
    return least > 0 ? log(sorted->sizes[at]) : log1p(sorted->sizes[at] - least);
}

size_t sorted_samples_window_start(const struct sorted_samples *sorted, size_t at, size_t width)
{
    const size_t start = at > width / 2 ? at - width / 2 : 0;
    return start + width > sorted->count ? sorted->count - width : start;
}

void sorted_samples_free(struct sorted_samples *sorted)
{
    free(sorted->sizes);
    free(sorted->values);
    free(sorted->origins);
    *sorted = (struct sorted_samples){0};
}
