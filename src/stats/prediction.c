#include "stats/prediction.h"

#include <math.h>

#include "util/order.h"

/* A range reaches this many standard deviations each way. */
static const double DEVIATIONS = 2;
/* Caches that the measured sizes never outgrew make steps dearer: allow 10% for each doubling. */
static const double UNSEEN_EXPONENT = 0.14;
/* A runner-up is ruled out when the bins are 20 times less likely under it. */
static const double RIVAL_LOSS_MAX = 3;

/* The fewest of which one may be an outlier. */
enum { ANCHOR_BINS = 3 };

static double residual_at(const struct trend *trend, const struct bin *bin)
{
    return log(bin->value / trend_at(trend, bin->size));
}

/* The curve moved through the bins nearest to `size`. It reaches as far as the nearest of them. */
static struct estimate anchor(const struct trend *trend, const struct trend_data *data, double size)
{
    size_t nearest = 0;
    while (nearest + 1 < data->count &&
           size / data->bins[nearest].size > data->bins[nearest + 1].size / size)
        nearest++;
    const size_t count = data->count < ANCHOR_BINS ? data->count : ANCHOR_BINS;
    const size_t first = (size_t)fmin(fmax((double)nearest - 1, 0), (double)(data->count - count));
    double residuals[ANCHOR_BINS];
    for (size_t i = 0; i < count; i++) {
        residuals[i] = residual_at(trend, &data->bins[first + i]);
        if (!isfinite(residuals[i]))
            residuals[i] = 0;
    }
    const double curve = fmax(trend_at(trend, size), 0);
    const double value = curve * exp(order_quantile(residuals, count, 0.5));
    const double nearby = curve * exp(residual_at(trend, &data->bins[nearest]));
    return (struct estimate){value, fmin(value, nearby), fmax(value, nearby)};
}

static double scatter_around(const struct trend *trend, const struct trend_data *data)
{
    double sum = 0;
    for (size_t i = 0; i < data->count; i++)
        sum += fmin(fabs(residual_at(trend, &data->bins[i])), 1);
    /* The mean distance of normal noise is 0.8 standard deviations. */
    return fmax(sum / (double)data->count / 0.8, data->noise);
}

/* How far outside the bins `size` lies, on the axis along which the curve is about straight. */
static double distance_outside(const struct trend *trend, double from, double to, double size)
{
    if (trend->kind->form == MODEL_FORM_EXPONENTIAL)
        return trend->shape * fmax(0, fmax(size - to, from - size));
    return fmax(0, fmax(log(size / to), log(from / size)));
}

static double finite_or_unknown(double number)
{
    return isfinite(number) ? number : NAN;
}

struct estimate prediction_at(double size, const struct trend_data *data,
                              const struct model_kind *kind, const struct model_kind *runner_up)
{
    const struct trend trend = trend_fit(kind, data);
    if (!isfinite(trend.loss))
        return (struct estimate){NAN, NAN, NAN};
    struct estimate estimate = anchor(&trend, data, size);
    const struct trend rival = runner_up ? trend_fit(runner_up, data) : trend;
    if (rival.loss <= trend.loss + RIVAL_LOSS_MAX) {
        const double value = anchor(&rival, data, size).value;
        estimate.low = fmin(estimate.low, value);
        estimate.high = fmax(estimate.high, value);
    }

    /* Scatter leaves the slope in doubt too, and the more so the shorter the measured span. */
    const double from = data->bins[0].size;
    const double distance = distance_outside(&trend, from, trend.size, size);
    const double span = distance_outside(&trend, from, from, trend.size);
    const double spread =
        DEVIATIONS * scatter_around(&trend, data) * (1 + (distance > 0 ? distance / span : 0));
    return (struct estimate){
        finite_or_unknown(estimate.value), finite_or_unknown(estimate.low / exp(spread)),
        finite_or_unknown(estimate.high * exp(spread + UNSEEN_EXPONENT * distance))};
}

struct estimate prediction_of_counts(double size, const struct exact_growth *growth,
                                     const struct bins *bins)
{
    /* A term that is too small to show at the largest size may grow as much faster as the size. */
    const double reach = fmax(1, fmax(size / bins->to, bins->from / size));
    const double spread = 1 + DEVIATIONS * growth->error * reach;
    const double value = fmax(exact_growth_predict(growth, size), 0);
    /* Timings that follow a formula can still outgrow a cache. */
    const double unseen = bins->are_exact ? 1 : pow(reach, UNSEEN_EXPONENT);
    return (struct estimate){finite_or_unknown(value), finite_or_unknown(value / spread),
                             finite_or_unknown(value * spread * unseen)};
}
