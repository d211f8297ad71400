#include "stats/trend.h"

#include <math.h>

#include "util/order.h"

/* Even exact counts stray this far from their class's curve, through rounding and lower terms. */
static const double NOISE_MIN = 0.03;
/* Beyond this, the bins are too few or too bent to tell their noise. */
static const double NOISE_MAX = 0.3;
/* Turns the median distance of normal noise into its standard deviation. */
static const double MEDIAN_TO_DEVIATION = 1.48;
/* Errors follow Student's t with this many degrees of freedom, the usual robust choice. */
static const double FREEDOM = 4;
/* An interruption makes a value too high by any amount, but nothing makes one too low. */
static const double LOSS_ABOVE_MAX = 5;
static const double LOSS_BELOW_MAX = 10;
/* With a base nearer to 1, an exponential imitates any polynomial. */
static const double BASE_MIN = 1.1;
/* Each weight of a lower term that is tried is this many times the last. */
static const double WEIGHT_STEP = 1.25;

enum { REWEIGHTINGS = 5, WEIGHTS_TRIED_MAX = 100, BASES_TRIED = 12 };

/* From each bin's distance to the line between its neighbours, on logarithmic axes. */
static double estimate_noise(const struct bin *bins, size_t count)
{
    double distances[TREND_BINS_MAX];
    size_t known = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        const struct bin *before = &bins[i - 1];
        const struct bin *after = &bins[i + 1];
        const double share = log(bins[i].size / before->size) / log(after->size / before->size);
        const double distance =
            log(bins[i].value / before->value) - share * log(after->value / before->value);
        if (isfinite(distance))
            distances[known++] = fabs(distance) / sqrt(1 + pow(share, 2) + pow(1 - share, 2));
    }
    const double noise = MEDIAN_TO_DEVIATION * order_quantile(distances, known, 0.5);
    return fmin(fmax(noise, NOISE_MIN), NOISE_MAX);
}

struct trend_data trend_data_of(const struct bin *bins, size_t count)
{
    size_t start = count;
    while (start > 0 && bins[start - 1].value > 0)
        start--;
    bins += start;
    count -= start;
    /* Where sizes are dense, the first bins hold the fewest samples and are the noisiest. */
    const double of_first = estimate_noise(bins, count < BINS_MAX ? count : BINS_MAX);
    return (struct trend_data){bins, count, fmax(of_first, estimate_noise(bins, count))};
}

double trend_loss(double value, double expected, double noise)
{
    const double distance = log(value / expected) / noise;
    return fmin((FREEDOM + 1) / 2 * log1p(distance * distance / FREEDOM),
                distance > 0 ? LOSS_ABOVE_MAX : LOSS_BELOW_MAX);
}

/* A term over the one of the next lower order: n² over n, or n ln n over n. */
static double order_gap(const struct model_kind *kind, double n)
{
    return kind->term == MODEL_TERM_SIZE ? n : log(n);
}

static double relative_term(const struct trend *trend, double n)
{
    const struct model_kind *kind = trend->kind;
    if (kind->form == MODEL_FORM_EXPONENTIAL)
        return exp(trend->shape * (n - trend->size));
    if (kind->form == MODEL_FORM_POWER)
        return pow(n / trend->size, trend->shape);
    const double ratio = model_term_at(kind->term, n) / model_term_at(kind->term, trend->size);
    double term = 1;
    for (size_t power = 0; power < kind->degree; power++)
        term *= ratio;
    if (trend->shape == 0 || term == 0)
        return term;
    return term * fmax(0, 1 + trend->shape / order_gap(kind, n)) /
           (1 + trend->shape / order_gap(kind, trend->size));
}

double trend_at(const struct trend *trend, double n)
{
    return trend->rise == 0 ? trend->fixed : trend->fixed + trend->rise * relative_term(trend, n);
}

/* Weighted sums over the terms t and the values v. */
struct moments {
    double weight, t, v, tt, tv;
};

static void solve(struct trend *trend, const struct moments *sums)
{
    const double determinant = sums->weight * sums->tt - sums->t * sums->t;
    trend->rise = (sums->weight * sums->tv - sums->t * sums->v) / determinant;
    if (trend->kind->degree == 0 || !(determinant > 0 && trend->rise > 0))
        trend->rise = 0;
    trend->fixed = (sums->v - trend->rise * sums->t) / sums->weight;
    if (trend->fixed < 0) {
        trend->fixed = 0;
        trend->rise = sums->tv / sums->tt;
    }
}

static struct trend fit_shape(const struct model_kind *kind, double shape,
                              const struct trend_data *data)
{
    const struct bin *last = &data->bins[data->count - 1];
    struct trend trend = {.kind = kind, .size = last->size, .shape = shape};
    double terms[TREND_BINS_MAX];
    for (size_t i = 0; i < data->count; i++)
        terms[i] = relative_term(&trend, data->bins[i].size);

    for (int round = 0; round <= REWEIGHTINGS; round++) {
        struct moments sums = {0};
        for (size_t i = 0; i < data->count; i++) {
            const double value = data->bins[i].value / last->value;
            const double fitted = round ? trend.fixed + trend.rise * terms[i] : value;
            const double distance = 2 * (value - fitted) / ((value + fitted) * data->noise);
            const double weight = 1 / ((FREEDOM + distance * distance) * value * value);
            sums.weight += weight;
            sums.t += weight * terms[i];
            sums.v += weight * value;
            sums.tt += weight * terms[i] * terms[i];
            sums.tv += weight * terms[i] * value;
        }
        solve(&trend, &sums);
    }
    trend.fixed *= last->value;
    trend.rise *= last->value;
    for (size_t i = 0; i < data->count; i++)
        trend.loss +=
            trend_loss(data->bins[i].value, trend.fixed + trend.rise * terms[i], data->noise);
    if (!isfinite(trend.fixed + trend.rise))
        trend.loss = INFINITY;
    return trend;
}

static bool improve(struct trend *best, double shape, const struct trend_data *data)
{
    const struct trend trend = fit_shape(best->kind, shape, data);
    const bool is_better = trend.loss < best->loss;
    if (is_better)
        *best = trend;
    return is_better;
}

/*
 * Fits an exponential or a power. It starts from the median step of the upper half, where a fixed
 * cost matters least.
 */
static struct trend fit_free_shape(const struct model_kind *kind, const struct trend_data *data)
{
    const bool is_power = kind->form == MODEL_FORM_POWER;
    const double least = is_power ? 0 : log(BASE_MIN);
    double steps[TREND_BINS_MAX];
    size_t count = 0;
    for (size_t i = data->count / 2; i > 0 && i < data->count; i++) {
        const struct bin *bin = &data->bins[i];
        const double step = (log(bin->value) - log(bin[-1].value)) /
                            (is_power ? log(bin->size / bin[-1].size) : bin->size - bin[-1].size);
        if (isfinite(step))
            steps[count++] = step;
    }
    struct trend best = {.kind = kind, .loss = INFINITY};
    const double start = order_quantile(steps, count, 0.5);
    if (!(start >= least) || !improve(&best, start, data))
        return best;
    double stride = start / 4;
    for (int i = 0; i < BASES_TRIED; i++)
        if (!improve(&best, best.shape + stride, data) &&
            !improve(&best, fmax(best.shape - stride, least), data))
            stride /= 2;
    return best;
}

struct trend trend_fit(const struct model_kind *kind, const struct trend_data *data)
{
    return kind->form != MODEL_FORM_SUM ? fit_free_shape(kind, data) : fit_shape(kind, 0, data);
}

struct trend trend_fit_loosely(const struct model_kind *kind, const struct trend_data *data)
{
    struct trend best = trend_fit(kind, data);
    if (kind->degree < 2 && kind->term != MODEL_TERM_SIZE_LOG)
        return best;
    /* Counts such as ln n!, n(n-1) and n(n-1)(n-2) take away about this much. */
    const double deficit_max = (double)(kind->degree * (kind->degree - 1)) / 2;
    const double gap = order_gap(kind, data->bins[data->count - 1].size);
    double weight = pow(WEIGHT_STEP, -4);
    for (int i = 0; i < WEIGHTS_TRIED_MAX && weight < gap; i++) {
        improve(&best, weight, data);
        if (weight < fmax(deficit_max, 1) * sqrt(WEIGHT_STEP))
            improve(&best, -weight, data);
        weight *= WEIGHT_STEP;
    }
    return best;
}
