#include "stats/score.h"

#include <math.h>

/* Timings within a tenth of a curve are on it; further off, something else has happened. */
static const double RESIDUAL_USUAL = 0.1;
/* With a base nearer to 1, an exponential imitates any polynomial. */
static const double BASE_MIN = 1.1;
/* A free base can thread any three bins, so it is never credited with a closer fit than this. */
static const double FREE_BASE_RESIDUAL_MIN = 0.01;

enum {
    REWEIGHTINGS = 3, /* the weights have settled by then */
    BASE_STEPS = 8,   /* bases tried in one round of the search */
    BASE_ROUNDS = 4,  /* each narrows the search fourfold */
};

/* The bins with f(n) in place of n, and both axes scaled to end at 1. */
struct shape {
    double terms[BINS_MAX], values[BINS_MAX];
    size_t count;
};

struct line {
    double fixed, slope;
};

static double huber_loss(double residual)
{
    const double distance = fabs(residual);
    return distance <= RESIDUAL_USUAL ? distance * distance / 2
                                      : RESIDUAL_USUAL * (distance - RESIDUAL_USUAL / 2);
}

static double residual_at(const struct shape *shape, struct line line, size_t i)
{
    return log(shape->values[i] / (line.fixed + line.slope * shape->terms[i]));
}

/* Weighted least squares, with neither coefficient negative. */
static struct line fit_line(const struct shape *shape, const double *weights)
{
    double total = 0;
    double mean_term = 0;
    double mean_value = 0;
    for (size_t i = 0; i < shape->count; i++) {
        total += weights[i];
        mean_term += weights[i] * shape->terms[i];
        mean_value += weights[i] * shape->values[i];
    }
    mean_term /= total;
    mean_value /= total;

    double variance = 0;
    double covariance = 0;
    for (size_t i = 0; i < shape->count; i++) {
        const double offset = shape->terms[i] - mean_term;
        variance += weights[i] / total * offset * offset;
        covariance += weights[i] / total * offset * (shape->values[i] - mean_value);
    }
    if (!(covariance > 0 && variance > 0) || shape->terms[0] == 1)
        return (struct line){mean_value, 0};
    const double slope = covariance / variance;
    if (mean_value >= slope * mean_term)
        return (struct line){mean_value - slope * mean_term, slope};
    return (struct line){0, (covariance + mean_term * mean_value) /
                                (variance + mean_term * mean_term)};
}

static struct line fit_robustly(const struct shape *shape)
{
    double weights[BINS_MAX];
    for (size_t i = 0; i < shape->count; i++)
        weights[i] = 1 / (shape->values[i] * shape->values[i]);
    struct line line = fit_line(shape, weights);
    for (int round = 0; round < REWEIGHTINGS; round++) {
        for (size_t i = 0; i < shape->count; i++) {
            const double distance = fabs(residual_at(shape, line, i));
            const double trust = distance > RESIDUAL_USUAL ? RESIDUAL_USUAL / distance : 1;
            weights[i] = trust / (shape->values[i] * shape->values[i]);
        }
        line = fit_line(shape, weights);
    }
    return line;
}

/* f(n) / f(largest). Only an exponential looks at `log_base`. */
static double relative_term(const struct model_kind *kind, double log_base, double n,
                            double largest)
{
    if (kind->form == MODEL_FORM_EXPONENTIAL)
        return exp(log_base * (n - largest));
    return pow(model_term_at(kind->term, n) / model_term_at(kind->term, largest),
               (double)kind->degree);
}

static struct score score_curve(const struct model_kind *kind, double log_base,
                                const struct bins *bins)
{
    const struct bin *last = &bins->items[bins->count - 1];
    struct shape shape = {.count = bins->count};
    for (size_t i = 0; i < bins->count; i++) {
        shape.terms[i] = relative_term(kind, log_base, bins->items[i].size, last->size);
        shape.values[i] = bins->items[i].value / last->value;
    }
    const struct line line = fit_robustly(&shape);
    double loss = 0;
    for (size_t i = 0; i < shape.count; i++)
        loss += huber_loss(residual_at(&shape, line, i));
    return (struct score){
        .kind = kind,
        .loss = isnan(loss) ? INFINITY : loss,
        .fixed = line.fixed * last->value,
        .first = (line.fixed + line.slope * shape.terms[0]) * last->value,
        .last = (line.fixed + line.slope) * last->value,
    };
}

/* The logarithm of the steepest base that leads from one bin to the next. */
static double steepest_log_base(const struct bins *bins)
{
    double steepest = 0;
    for (size_t i = 1; i < bins->count; i++) {
        const struct bin *bin = &bins->items[i];
        steepest = fmax(steepest, log(bin->value / bin[-1].value) / (bin->size - bin[-1].size));
    }
    return steepest;
}

static struct score score_exponential(const struct model_kind *kind, const struct bins *bins)
{
    struct score best = {.kind = kind, .loss = INFINITY};
    /* A fixed cost flattens the visible steps, so the true base can be steeper than any. */
    double high = 2 * steepest_log_base(bins);
    double low = log(BASE_MIN);
    double best_log_base = low;
    for (int round = 0; round < BASE_ROUNDS && low < high; round++) {
        const double step = (high - low) / BASE_STEPS;
        for (int i = 0; i <= BASE_STEPS; i++) {
            const struct score score = score_curve(kind, low + i * step, bins);
            if (score.loss < best.loss) {
                best = score;
                best_log_base = low + i * step;
            }
        }
        low = fmax(low, best_log_base - step);
        high = best_log_base + step;
    }
    best.loss = fmax(best.loss, (double)bins->count * huber_loss(FREE_BASE_RESIDUAL_MIN));
    return best;
}

struct score score_class(const struct model_kind *kind, const struct bins *bins)
{
    return kind->form == MODEL_FORM_EXPONENTIAL ? score_exponential(kind, bins)
                                                : score_curve(kind, 0, bins);
}
