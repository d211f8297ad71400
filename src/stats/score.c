#include "stats/score.h"

#include <float.h>
#include <math.h>

/* Timings within a tenth of a curve are on it; further off, something else has happened. */
static const double RESIDUAL_USUAL = 0.1;
/* With a base nearer to 1, an exponential imitates any polynomial. */
static const double BASE_MIN = 1.1;
/* A free base can thread any three bins, so it is never credited with a closer fit than this. */
static const double FREE_BASE_RESIDUAL_MIN = 0.01;
/* What is left of a term below this share, once the others are taken out, is rounding error. */
static const double PIVOT_MIN = 1e-12;

enum {
    REWEIGHTINGS = 3, /* the weights have settled by then */
    BASE_STEPS = 8,   /* bases tried in one round of the search */
    BASE_ROUNDS = 4,  /* each narrows the search fourfold */
};

/* A curve is a weighted sum of these. */
enum part { PART_FIXED, PART_GROWING, PART_JUMP, PART_COUNT };

/* The bins with each part's term in place of n, and both axes scaled to end at 1. */
struct shape {
    double terms[BINS_MAX][PART_COUNT], values[BINS_MAX];
    size_t count;
    bool may_be_negative; /* the fixed part */
};

struct curve {
    double parts[PART_COUNT];
};

static double huber_loss(double residual)
{
    const double distance = fabs(residual);
    return distance <= RESIDUAL_USUAL ? distance * distance / 2
                                      : RESIDUAL_USUAL * (distance - RESIDUAL_USUAL / 2);
}

static double curve_at(const struct shape *shape, const struct curve *curve, size_t i)
{
    double sum = 0;
    for (size_t part = 0; part < PART_COUNT; part++)
        sum += curve->parts[part] * shape->terms[i][part];
    return sum;
}

static double residual_at(const struct shape *shape, const struct curve *curve, size_t i)
{
    return log(shape->values[i] / fmax(curve_at(shape, curve, i), DBL_MIN));
}

/* Solves the normal equations for the parts in use. One that repeats the others gets 0. */
static struct curve solve(const double equations[PART_COUNT][PART_COUNT + 1], const bool *is_used)
{
    double rows[PART_COUNT][PART_COUNT + 1];
    bool is_solved[PART_COUNT];
    memcpy(rows, equations, sizeof(rows));
    for (size_t part = 0; part < PART_COUNT; part++) {
        is_solved[part] = is_used[part] && rows[part][part] > PIVOT_MIN * equations[part][part];
        for (size_t row = 0; row < PART_COUNT && is_solved[part]; row++) {
            const double multiple = row == part ? 0 : rows[row][part] / rows[part][part];
            for (size_t column = 0; column <= PART_COUNT; column++)
                rows[row][column] -= multiple * rows[part][column];
        }
    }
    struct curve curve;
    for (size_t part = 0; part < PART_COUNT; part++)
        curve.parts[part] = is_solved[part] ? rows[part][PART_COUNT] / rows[part][part] : 0;
    return curve;
}

/* Weighted least squares. A part that comes out negative is dropped. */
static struct curve fit_curve(const struct shape *shape, const double *weights)
{
    double equations[PART_COUNT][PART_COUNT + 1] = {0};
    for (size_t i = 0; i < shape->count; i++) {
        for (size_t row = 0; row < PART_COUNT; row++) {
            const double weighted = weights[i] * shape->terms[i][row];
            for (size_t column = 0; column < PART_COUNT; column++)
                equations[row][column] += weighted * shape->terms[i][column];
            equations[row][PART_COUNT] += weighted * shape->values[i];
        }
    }
    bool is_used[PART_COUNT] = {true, true, true};
    for (;;) {
        const struct curve curve = solve((const double(*)[PART_COUNT + 1]) equations, is_used);
        size_t part = shape->may_be_negative ? PART_GROWING : PART_FIXED;
        while (part < PART_COUNT && !(curve.parts[part] < 0))
            part++;
        if (part == PART_COUNT)
            return curve;
        is_used[part] = false;
    }
}

static struct curve fit_robustly(const struct shape *shape)
{
    double weights[BINS_MAX] = {0};
    for (size_t i = 0; i < shape->count; i++)
        weights[i] = 1 / (shape->values[i] * shape->values[i]);
    struct curve curve = fit_curve(shape, weights);
    for (int round = 0; round < REWEIGHTINGS; round++) {
        for (size_t i = 0; i < shape->count; i++) {
            const double distance = fabs(residual_at(shape, &curve, i));
            const double trust = distance > RESIDUAL_USUAL ? RESIDUAL_USUAL / distance : 1;
            weights[i] = trust / (shape->values[i] * shape->values[i]);
        }
        curve = fit_curve(shape, weights);
    }
    return curve;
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

static struct shape shape_of(const struct model_kind *kind, double log_base,
                             const struct bins *bins)
{
    const struct bin *last = &bins->items[bins->count - 1];
    struct shape shape = {.count = bins->count};
    for (size_t i = 0; i < bins->count; i++) {
        shape.terms[i][PART_FIXED] = 1;
        shape.terms[i][PART_GROWING] =
            relative_term(kind, log_base, bins->items[i].size, last->size);
        shape.values[i] = bins->items[i].value / last->value;
    }
    return shape;
}

static struct score score_fitted(const struct model_kind *kind, const struct bins *bins,
                                 const struct shape *shape, const struct curve *curve)
{
    const double scale = bins->items[bins->count - 1].value;
    double loss = 0;
    for (size_t i = 0; i < shape->count; i++)
        loss += huber_loss(residual_at(shape, curve, i));
    return (struct score){
        .kind = kind,
        .loss = isnan(loss) ? INFINITY : loss,
        .fixed = curve->parts[PART_FIXED] * scale,
        .first = curve_at(shape, curve, 0) * scale,
        .last = curve_at(shape, curve, shape->count - 1) * scale,
    };
}

static struct score score_curve(const struct model_kind *kind, double log_base,
                                const struct bins *bins)
{
    const struct shape shape = shape_of(kind, log_base, bins);
    const struct curve curve = fit_robustly(&shape);
    return score_fitted(kind, bins, &shape, &curve);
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
    best.loss = fmax(best.loss, score_loss_at(bins, FREE_BASE_RESIDUAL_MIN));
    return best;
}

struct score score_class(const struct model_kind *kind, const struct bins *bins)
{
    return kind->form == MODEL_FORM_EXPONENTIAL ? score_exponential(kind, bins)
                                                : score_curve(kind, 0, bins);
}

struct score score_with_offset(const struct model_kind *kind, const struct bins *bins)
{
    struct shape shape = shape_of(kind, 0, bins);
    shape.may_be_negative = true;
    const struct curve curve = fit_robustly(&shape);
    return score_fitted(kind, bins, &shape, &curve);
}

struct score score_with_jump(const struct model_kind *kind, const struct bins *bins, size_t from,
                             size_t to)
{
    struct jump jump = {.from = bins->items[from].size, .to = bins->items[to].size};
    struct shape shape = shape_of(kind, 0, bins);
    for (size_t i = from + 1; i < bins->count; i++) {
        const double progress =
            i < to ? log(bins->items[i].size / jump.from) / log(jump.to / jump.from) : 1;
        shape.terms[i][PART_JUMP] = progress * shape.terms[i][PART_GROWING];
    }
    const struct curve curve = fit_robustly(&shape);
    struct score score = score_fitted(kind, bins, &shape, &curve);

    /* The fixed part of a constant or a logarithm is steps of the work too; elsewhere, start-up. */
    const bool is_all_work = kind->degree == 0 || kind->term == MODEL_TERM_LOG;
    const double work = curve.parts[PART_GROWING] + (is_all_work ? curve.parts[PART_FIXED] : 0);
    if (work > 0 && curve.parts[PART_JUMP] > 0) {
        jump.factor = 1 + curve.parts[PART_JUMP] / work;
        score.jump = jump;
    } else {
        score.loss = INFINITY;
    }
    return score;
}

double score_loss_at(const struct bins *bins, double residual)
{
    return (double)bins->count * huber_loss(residual);
}
