#include "stats/bins.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/order.h"
#include "util/random.h"

enum {
    /* Counting samples into cells of log-size spares a sort. A cell is 2% wide over 1 to 1e9. */
    CELL_COUNT = 1024,
    /* With fewer, one slow sample would move a bin's value. */
    BIN_SAMPLES_MIN = 5,
    /* This many place a middle band to within a percentile, so more only take time. */
    BAND_SAMPLES_MAX = 8192,
};

/* No program starts faster than this. */
static const double START_UP_MIN_NS = 1e5;

struct histogram {
    double log_from, cells_per_log;
    size_t samples[CELL_COUNT];
    uint8_t bin_of_cell[CELL_COUNT];
    size_t sample_count, filled_cell_count;
};

static size_t cell_of(const struct histogram *histogram, double log_size)
{
    const double place = (log_size - histogram->log_from) * histogram->cells_per_log;
    return place < CELL_COUNT - 1 ? (size_t)(int)place : CELL_COUNT - 1;
}

static void find_size_range(struct bins *bins, const struct points *points)
{
    for (size_t i = 0; i < points->count; i++) {
        const double size = points->sizes[i];
        if (size > 0 && (size < bins->from || bins->from == 0))
            bins->from = size;
        if (size > bins->to)
            bins->to = size;
    }
}

static void count_cells(struct histogram *histogram, const struct points *points, double from,
                        double to)
{
    const double log_span = log(to) - log(from);
    histogram->log_from = log(from);
    histogram->cells_per_log = log_span > 0 ? CELL_COUNT / log_span : 0;
    for (size_t i = 0; i < points->count; i++) {
        if (points->sizes[i] <= 0)
            continue;
        histogram->sample_count++;
        if (!histogram->samples[cell_of(histogram, points->log_sizes[i])]++)
            histogram->filled_cell_count++;
    }
}

/*
 * Edges by log-size alone leave the first bins nearly empty when sizes are evenly spaced; edges by
 * rank alone lump the small sizes together, where a logarithm shows. So each has half a say.
 */
static size_t slot_of_cell(const struct histogram *histogram, size_t cell, size_t samples_before)
{
    const double rank = (double)samples_before + (double)histogram->samples[cell] / 2;
    const double by_rank = rank / (double)histogram->sample_count;
    const double by_log_size = (double)cell / CELL_COUNT;
    return (size_t)((by_rank + by_log_size) / 2 * BINS_MAX);
}

/* Gives each cell a bin of at least `samples_min` samples, and returns how many bins there are. */
static size_t group_cells(struct histogram *histogram, size_t samples_min)
{
    const bool is_bin_per_cell = histogram->filled_cell_count <= BINS_MAX;
    size_t bin = 0;
    size_t bin_start = 0;
    size_t previous_slot = 0;
    size_t seen = 0;
    for (size_t cell = 0; cell < CELL_COUNT; cell++) {
        if (!histogram->samples[cell])
            continue;
        const size_t slot = is_bin_per_cell ? cell : slot_of_cell(histogram, cell, seen);
        if (slot != previous_slot && seen - bin_start >= samples_min &&
            histogram->sample_count - seen >= samples_min) {
            bin++;
            bin_start = seen;
        }
        histogram->bin_of_cell[cell] = (uint8_t)bin;
        previous_slot = slot;
        seen += histogram->samples[cell];
    }
    return bin + 1;
}

/* Few samples are better spent on showing the shape than on full bins. */
static size_t choose_bins(struct histogram *histogram)
{
    const bool is_plenty = histogram->filled_cell_count > BINS_MAX &&
                           histogram->sample_count >= (size_t)BINS_MAX * BIN_SAMPLES_MIN;
    const size_t count = is_plenty ? group_cells(histogram, BIN_SAMPLES_MIN) : 0;
    return count > BINS_MAX / 2 ? count : group_cells(histogram, 1);
}

/* Keeps one of a bin's samples from each equal stretch: the same places for the same count. */
struct picker {
    struct random random;
    size_t count, quota;
    size_t seen, kept, next_place;
    double *sizes, *values;
};

static void choose_next_place(struct picker *picker)
{
    const size_t start = picker->kept * picker->count / picker->quota;
    const size_t end = (picker->kept + 1) * picker->count / picker->quota;
    picker->next_place = start + random_below(&picker->random, end - start);
}

static void start_picking(struct picker *picker, struct band band)
{
    const bool is_thinned = picker->count > BAND_SAMPLES_MAX && band.low > 0 && band.high < 1;
    picker->random = (struct random){1};
    picker->quota = is_thinned ? BAND_SAMPLES_MAX : picker->count;
    picker->sizes = xcalloc(picker->quota, sizeof(*picker->sizes));
    picker->values = xcalloc(picker->quota, sizeof(*picker->values));
    choose_next_place(picker);
}

/* Overwrites `numbers`. */
static double band_mean(double *numbers, size_t count, struct band band)
{
    const size_t first = (size_t)(band.low * (double)(count - 1) + 0.5);
    const size_t last = (size_t)(band.high * (double)(count - 1));
    order_select(numbers, count, last);
    const double base = order_select(numbers, last + 1, first < last ? first : last);

    /* Summing differences keeps equal numbers exactly equal. */
    double excess = 0;
    for (size_t i = first + 1; i <= last; i++)
        excess += numbers[i] - base;
    return first < last ? base + excess / (double)(last - first + 1) : base;
}

static void fill_bins(struct bins *bins, const struct histogram *histogram,
                      const struct points *points, struct band band)
{
    struct picker pickers[BINS_MAX] = {0};
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        pickers[histogram->bin_of_cell[cell]].count += histogram->samples[cell];
    for (size_t bin = 0; bin < bins->count; bin++)
        start_picking(&pickers[bin], band);

    for (size_t i = 0; i < points->count; i++) {
        if (points->sizes[i] <= 0)
            continue;
        struct picker *picker =
            &pickers[histogram->bin_of_cell[cell_of(histogram, points->log_sizes[i])]];
        if (picker->seen++ != picker->next_place)
            continue;
        picker->sizes[picker->kept] = points->sizes[i];
        picker->values[picker->kept++] = points->values[i];
        choose_next_place(picker);
    }
    /* A bin's cheaper samples come from its smaller sizes, so the size is from the same band. */
    for (size_t bin = 0; bin < bins->count; bin++) {
        const struct picker *picker = &pickers[bin];
        bins->items[bin].size = band_mean(picker->sizes, picker->kept, band);
        bins->items[bin].value = band_mean(picker->values, picker->kept, band);
        free(picker->sizes);
        free(picker->values);
    }
}

void bins_make(struct bins *out, const struct points *points, struct band band)
{
    *out = (struct bins){0};
    find_size_range(out, points);
    if (out->to == 0)
        return;
    struct histogram histogram = {0};
    count_cells(&histogram, points, out->from, out->to);
    out->count = choose_bins(&histogram);
    fill_bins(out, &histogram, points, band);
}

void bins_note_nanoseconds(struct bins *bins)
{
    bins->are_brief = bins->count > 0 && bins->items[0].value < START_UP_MIN_NS;
}

/* Bins that each span whole doublings of size, for the mean and the largest value. */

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

void bins_make_by_doublings(struct bins *out, const struct points *points, bool takes_peaks)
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
