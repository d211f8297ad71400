#include "views/absolute/crossings.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"

/* Two lines that change places more often than this are one line with noise. */
enum { PAIR_CROSSINGS_MAX = 2 };

/* A lead counts from this share of the value; or from the second, if it lasts for one size only. */
#define LEAD_LEAST 0.05
#define LONE_LEAD_LEAST 0.2

/* Two series at one size. */
struct gap {
    double size;
    double first, second;
    double lead; /* of the first over the second, as a share; 0 where their spreads overlap */
};

/* The opposite of scale_between. */
static double share_of(const struct scale *scale, double from, double to, double value)
{
    if (scale->kind == SCALE_LOG && from > 0 && to > 0 && value > 0)
        return log(value / from) / log(to / from);
    return (value - from) / (to - from);
}

static double between(const struct scale *scale, double from, double to, double share)
{
    return from > 0 && to > 0 ? scale_between(scale, from, to, share) : from + (to - from) * share;
}

/* `size` lies within the levels. */
static struct level level_at(const struct levels *levels, double size, const struct plot *plot)
{
    const struct level *to = levels->items;
    while (to->size < size)
        to++;
    if (to->size == size)
        return *to;
    const struct level *from = to - 1;
    const struct scale *y = &plot->y.scale;
    const double share = share_of(&plot->x.scale, from->size, to->size, size);
    return (struct level){size, between(y, from->median, to->median, share),
                          between(y, from->low, to->low, share),
                          between(y, from->high, to->high, share)};
}

/* Fills `gaps` at the sizes of either series, where both have a line. Returns how many. */
static size_t measure_gaps(struct gap *gaps, const struct levels *first,
                           const struct levels *second, const struct plot *plot)
{
    const size_t size_count = first->count + second->count;
    double *sizes = xcalloc(size_count, sizeof(*sizes));
    for (size_t i = 0; i < size_count; i++)
        sizes[i] = i < first->count ? first->items[i].size : second->items[i - first->count].size;
    const double from = fmax(sizes[0], sizes[first->count]);
    const double to = fmin(sizes[first->count - 1], sizes[size_count - 1]);
    order_sort(sizes, size_count);
    size_t count = 0;
    for (size_t i = 0; i < size_count; i++) {
        if (sizes[i] < from || sizes[i] > to || (i && sizes[i] == sizes[i - 1]))
            continue;
        const struct level a = level_at(first, sizes[i], plot);
        const struct level b = level_at(second, sizes[i], plot);
        const bool is_apart = a.low > b.high || b.low > a.high;
        const double larger = fmax(fabs(a.median), fabs(b.median));
        gaps[count++] = (struct gap){sizes[i], a.median, b.median,
                                     is_apart && larger > 0 ? (a.median - b.median) / larger : 0};
    }
    free(sizes);
    return count;
}

static bool continues(const struct gap *gap, const struct gap *neighbour)
{
    return fabs(neighbour->lead) >= LEAD_LEAST && neighbour->lead * gap->lead > 0;
}

/* A lone lead counts only at an end: in the middle it is an outlier. */
static bool is_clear(const struct gap *gaps, size_t count, size_t at)
{
    const struct gap *gap = &gaps[at];
    if (fabs(gap->lead) < LEAD_LEAST)
        return false;
    if ((at > 0 && continues(gap, gap - 1)) || (at + 1 < count && continues(gap, gap + 1)))
        return true;
    return (at == 0 || at + 1 == count) && fabs(gap->lead) >= LONE_LEAD_LEAST;
}

static double distance(const struct gap *gap, const struct scale *y)
{
    const bool is_ratio = y->kind == SCALE_LOG && gap->first > 0 && gap->second > 0;
    return is_ratio ? log(gap->first / gap->second) : gap->first - gap->second;
}

/* Where the lines meet between two opposite leads: the place that most sizes agree with. */
static struct crossing locate(const struct gap *from, const struct gap *to, const struct plot *plot)
{
    const struct scale *y = &plot->y.scale;
    const struct gap *last = from;
    int votes = 0;
    for (const struct gap *gap = from + 1; gap < to; gap++) {
        votes += distance(gap, y) * from->lead > 0 ? 1 : -1;
        if (votes > 0) {
            last = gap;
            votes = 0;
        }
    }
    const struct gap *next = last + 1;
    const double share = distance(last, y) / (distance(last, y) - distance(next, y));
    return (struct crossing){between(&plot->x.scale, last->size, next->size, share),
                             between(y, last->first, next->first, share)};
}

static void keep(struct crossings *out, struct crossing crossing)
{
    out->found_count++;
    if (out->count == CROSSINGS_MAX) {
        if (crossing.size <= out->items[0].size)
            return;
        memmove(out->items, out->items + 1, --out->count * sizeof(crossing));
    }
    size_t at = out->count++;
    for (; at > 0 && out->items[at - 1].size > crossing.size; at--)
        out->items[at] = out->items[at - 1];
    out->items[at] = crossing;
}

static void cross_pair(struct crossings *out, const struct contest *contest, size_t first,
                       size_t second, const struct plot *plot)
{
    const struct contender *a = &contest->items[first];
    const struct contender *b = &contest->items[second];
    struct gap *gaps = xcalloc(a->levels.count + b->levels.count, sizeof(*gaps));
    const size_t count = measure_gaps(gaps, &a->levels, &b->levels, plot);
    struct crossing found[PAIR_CROSSINGS_MAX + 1];
    size_t found_count = 0;
    const struct gap *latest = NULL;
    for (size_t i = 0; i < count && found_count < COUNT_OF(found); i++) {
        if (!is_clear(gaps, count, i))
            continue;
        if (latest && latest->lead * gaps[i].lead < 0) {
            const bool was_first_better = (latest->lead > 0) == a->series->higher_is_better;
            struct crossing *crossing = &found[found_count++];
            *crossing = locate(latest, &gaps[i], plot);
            crossing->before = was_first_better ? first : second;
            crossing->after = was_first_better ? second : first;
        }
        latest = &gaps[i];
    }
    for (size_t i = 0; i < found_count && found_count <= PAIR_CROSSINGS_MAX; i++)
        keep(out, found[i]);
    free(gaps);
}

void crossings_find(struct crossings *out, const struct contest *contest, const struct plot *plot)
{
    *out = (struct crossings){0};
    for (size_t i = 0; i < contest->count; i++)
        for (size_t j = 0; j < i; j++)
            cross_pair(out, contest, j, i, plot);
}
