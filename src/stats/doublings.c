/* Bins that each span whole doublings of size, for the mean and the largest value. */
#include <math.h>
#include <stdbool.h>

#include "stats/bins.h"

enum {
    DOUBLINGS_MIN = 5,  /* fewer show too little of the shape */
    SAMPLES_PER_BIN = 5 /* on average; with fewer, these are not single calls */
};

struct doubling {
    struct bin sum, peak;
    size_t count;
};

/* Counts down from the largest size, so that only the first bin can be a part of a doubling. */
static void gather(struct doubling *doublings, const struct points *points, double from, double to)
{
    const double log_width = log(2) * ceil((floor(log2(to / from)) + 1) / BINS_MAX);
    for (size_t i = 0; i < points->count; i++) {
        const struct bin sample = {points->sizes[i], points->values[i]};
        if (sample.size <= 0)
            continue;
        const double place = fmax(0, log(to / sample.size) / log_width);
        struct doubling *doubling = &doublings[(size_t)fmin(place, BINS_MAX - 1)];
        if (!doubling->count++ || sample.value > doubling->peak.value)
            doubling->peak = sample;
        doubling->sum.size += sample.size;
        doubling->sum.value += sample.value;
    }
}

/* Leaves a rising series as it is. */
static void level_interruptions(struct bins *bins)
{
    const struct bins before = *bins;
    for (size_t i = 1; i + 1 < bins->count; i++)
        bins->items[i].value =
            fmin(before.items[i].value, fmax(before.items[i - 1].value, before.items[i + 1].value));
}

static void make(struct bins *out, const struct points *points, bool takes_peaks)
{
    bins_make(out, points, (struct band){takes_peaks ? 1 : 0, 1});
    if (out->count && points->count >= (size_t)BINS_MAX * SAMPLES_PER_BIN &&
        out->to >= ldexp(out->from, DOUBLINGS_MIN) && isfinite(out->to / out->from)) {
        struct doubling doublings[BINS_MAX] = {0};
        gather(doublings, points, out->from, out->to);
        struct bins wide = {.from = out->from, .to = out->to};
        for (size_t i = BINS_MAX; i-- > 0;) {
            const struct doubling *doubling = &doublings[i];
            const double count = (double)doubling->count;
            if (doubling->count)
                wide.items[wide.count++] = takes_peaks ? doubling->peak
                                                       : (struct bin){doubling->sum.size / count,
                                                                      doubling->sum.value / count};
        }
        if (wide.count >= DOUBLINGS_MIN)
            *out = wide;
    }
    level_interruptions(out);
}

void bins_make_means(struct bins *out, const struct points *points)
{
    make(out, points, false);
}

void bins_make_peaks(struct bins *out, const struct points *points)
{
    make(out, points, true);
}
