#include "stats/split.h"

#include <math.h>

#include "stats/growth.h"
#include "stats/trend.h"

/* What a cut must gain in log-likelihood: more than two outliers in a row could give it. */
static const double CUT_GAIN_MIN = 11;
/* Many bins make any slight bend significant, so a cut must also remove most of the misfit. */
static const double MISFIT_KEPT_MAX = 0.35;
/* What noise alone adds to the loss for each bin. */
static const double LOSS_OF_NOISE = 0.45;
/* A busy machine or a cache moves the cost by less than this factor from one size to the next. */
static const double JUMP_MIN = 1.8;
/* Without a jump, the exponent of n must change by more than a factor of log n gives. */
static const double BEND_MIN = 0.4;

enum { CHANGES_MAX = 3, CHUNKS_MAX = TREND_BINS_MAX / BINS_MAX };

static size_t count_sizes(const struct points *sorted)
{
    size_t count = 0;
    for (size_t i = 0; i < sorted->count; i = points_next_size(sorted, i))
        count++;
    return count;
}

/* The first sample of the size that comes `steps` sizes after that of sample `at`. */
static size_t skip_sizes(const struct points *sorted, size_t at, size_t steps)
{
    for (; steps > 0 && at < sorted->count; steps--)
        at = points_next_size(sorted, at);
    return at;
}

void split_evenly(struct split *out, const struct points *sorted, size_t wanted)
{
    size_t start = 0;
    size_t at = points_up_to(sorted, 0);
    const struct points positive = points_slice(sorted, at, sorted->count);
    const size_t gaps = positive.count ? count_sizes(&positive) - 1 : 0;
    const size_t possible = gaps / (GROWTH_SIZES_MIN - 1);
    out->count = (size_t)fmax(1, fmin(fmin((double)wanted, (double)possible), SPLIT_PARTS_MAX));
    for (size_t i = 0; i < out->count; i++) {
        at = skip_sizes(sorted, at, gaps * (i + 1) / out->count - gaps * i / out->count);
        out->parts[i] = points_slice(sorted, start, skip_sizes(sorted, at, 1));
        start = at;
    }
}

/* Where a chunk ends when the logarithm of the size and the rank have half a say each. */
static size_t chunk_end(const struct points *sorted, size_t start, double share)
{
    const double log_from = sorted->log_sizes[0];
    const double log_span = sorted->log_sizes[sorted->count - 1] - log_from;
    size_t end = start;
    while (end < sorted->count &&
           (sorted->log_sizes[end] - log_from) / log_span + (double)end / (double)sorted->count <=
               2 * share)
        end = points_next_size(sorted, end);
    return end;
}

/* Finer bins than a class needs, so that a change near either end has enough of them. */
static size_t make_fine_bins(struct bin *out, const struct points *positive, struct band band)
{
    const size_t size_count = count_sizes(positive);
    size_t count = 0;
    size_t start = 0;
    for (size_t chunk = 1; chunk <= CHUNKS_MAX && start < positive->count; chunk++) {
        const size_t end = size_count <= TREND_BINS_MAX ? skip_sizes(positive, start, BINS_MAX)
                           : chunk < CHUNKS_MAX
                               ? chunk_end(positive, start, (double)chunk / CHUNKS_MAX)
                               : positive->count;
        const struct points slice = points_slice(positive, start, end);
        struct bins bins;
        bins_make(&bins, &slice, band);
        memcpy(out + count, bins.items, bins.count * sizeof(*out));
        count += bins.count;
        start = end;
    }
    return count;
}

typedef struct trend trend_fitter(const struct model_kind *, const struct trend_data *);

static struct trend best_trend(trend_fitter *fit, const struct trend_data *data,
                               struct model_set classes)
{
    struct trend best = {.loss = INFINITY};
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
        if (!model_kinds[i].is_class || !model_set_has(classes, &model_kinds[i]))
            continue;
        const struct trend trend = fit(&model_kinds[i], data);
        if (trend.loss < best.loss)
            best = trend;
    }
    return best;
}

/* The best way to cover the first bins with a certain number of curves. */
struct cover {
    double loss;
    struct trend trends[CHANGES_MAX + 1];
    size_t ends[CHANGES_MAX + 1]; /* the bin after each curve's last */
    size_t count;                 /* 0 if there is no way */
};

/*
 * Fills out[k] with the best cover of all bins by k + 1 curves. Each is a shorter cover and one
 * more curve, so that an early cut is not fixed before the later ones are known.
 */
static void find_covers(struct cover out[CHANGES_MAX + 1], const struct trend_data *data,
                        struct model_set classes)
{
    struct cover covers[TREND_BINS_MAX + 1][CHANGES_MAX + 1] = {0};
    for (size_t end = GROWTH_SIZES_MIN; end <= data->count; end++) {
        for (size_t start = 0; start + GROWTH_SIZES_MIN <= end; start++) {
            const struct trend_data part = {data->bins + start, end - start, data->noise};
            const struct trend trend = best_trend(trend_fit, &part, classes);
            for (size_t k = 0; trend.kind && k < (start ? CHANGES_MAX : 1); k++) {
                struct cover longer = covers[start][k];
                if (start && !longer.count)
                    continue;
                longer.loss += trend.loss;
                longer.trends[longer.count] = trend;
                longer.ends[longer.count] = end;
                struct cover *known = &covers[end][longer.count++];
                if (!known->count || longer.loss <= known->loss)
                    *known = longer;
            }
        }
    }
    memcpy(out, covers[data->count], sizeof(covers[0]));
}

/* The k of the n^k that rises as fast as the curve at its end, where a fixed cost hides least. */
static double final_exponent(const struct trend *trend)
{
    return log2(trend_at(trend, 2 * trend->size) / trend_at(trend, trend->size));
}

static bool is_change(const struct trend *left, const struct trend *right, double cut)
{
    return fabs(log(trend_at(left, cut) / trend_at(right, cut))) >= log(JUMP_MIN) ||
           (left->kind != right->kind &&
            fabs(final_exponent(left) - final_exponent(right)) >= BEND_MIN);
}

static bool has_distinct_curves(const struct cover *cover, const struct bin *bins)
{
    for (size_t i = 1; i < cover->count; i++)
        if (!is_change(&cover->trends[i - 1], &cover->trends[i], bins[cover->ends[i - 1]].size))
            return false;
    return true;
}

static struct cover choose_cover(const struct trend_data *data, struct model_set classes)
{
    struct cover best = {.count = 1};
    if (data->count < (size_t)2 * GROWTH_SIZES_MIN)
        return best;
    best.loss = best_trend(trend_fit_loosely, data, classes).loss;
    if (best.loss < CUT_GAIN_MIN)
        return best;

    struct cover covers[CHANGES_MAX + 1];
    find_covers(covers, data, classes);
    const double of_noise = LOSS_OF_NOISE * (double)data->count;
    for (size_t k = 1; k <= CHANGES_MAX && covers[k].count; k++) {
        const double cuts = (double)(covers[k].count - best.count);
        if (best.loss - covers[k].loss >= cuts * CUT_GAIN_MIN &&
            covers[k].loss - of_noise <= pow(MISFIT_KEPT_MAX, cuts) * (best.loss - of_noise) &&
            has_distinct_curves(&covers[k], data->bins))
            best = covers[k];
    }
    return best;
}

/* A bin may hold many sizes, so the samples around the cut decide which curve each size is on. */
static size_t place_cut(const struct points *sorted, const struct trend_data *data,
                        const struct cover *cover, size_t part)
{
    const struct bin *after = &data->bins[cover->ends[part]];
    const size_t start = points_up_to(sorted, after[-2].size);
    const size_t end = points_up_to(sorted, nextafter(after[1].size, 0));
    size_t best = points_up_to(sorted, after[-1].size);
    const struct points window = points_slice(sorted, start, end);
    if (count_sizes(&window) <= 2)
        return best;

    double balance = 0;
    double least = 0;
    for (size_t i = start; i < end; i++) {
        const double size = sorted->sizes[i];
        balance += trend_loss(sorted->values[i], trend_at(&cover->trends[part], size), data->noise);
        balance -=
            trend_loss(sorted->values[i], trend_at(&cover->trends[part + 1], size), data->noise);
        if (sorted->sizes[i + 1] != size && balance < least) {
            least = balance;
            best = i + 1;
        }
    }
    return best;
}

void split_at_changes(struct split *out, const struct points *sorted, struct band band,
                      struct model_set classes)
{
    const struct points positive = points_slice(sorted, points_up_to(sorted, 0), sorted->count);
    struct bin bins[TREND_BINS_MAX];
    const struct trend_data data = trend_data_of(bins, make_fine_bins(bins, &positive, band));
    const struct cover cover = choose_cover(&data, classes);
    size_t start = 0;
    out->count = 0;
    for (size_t i = 0; i < cover.count; i++) {
        const size_t end =
            i + 1 < cover.count ? place_cut(sorted, &data, &cover, i) : sorted->count;
        if (end <= start && sorted->count)
            continue;
        out->parts[out->count++] = points_slice(sorted, start, end);
        start = end;
    }
}
