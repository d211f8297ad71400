/* Other rules for naming a growth class, to score ours against. */
#ifndef PERF_BENCH_GROWTH_RIVALS_H
#define PERF_BENCH_GROWTH_RIVALS_H

#include <math.h>

#include "stats/fit.h"
#include "stats/score.h"

static inline const struct model_kind *rival_by_r2(const struct points *points)
{
    struct fit best = {.r2 = -1};
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
        struct fit fit;
        if (model_kinds[i].is_class && fit_model(&fit, &model_kinds[i], points) && fit.r2 > best.r2)
            best = fit;
    }
    return best.kind;
}

/* Google Benchmark's rule: c*f(n) with the least squared error. It knows no exponential. */
static inline const struct model_kind *rival_by_rms(const struct points *points)
{
    const struct model_kind *best = NULL;
    double most_explained = -1;
    for (const struct model_kind *kind = model_kinds; kind < model_kinds + MODEL_KIND_COUNT;
         kind++) {
        double products = 0;
        double squares = 0;
        for (size_t i = 0; i < points->count; i++) {
            const double term =
                pow(model_term_at(kind->term, points->sizes[i]), (double)kind->degree);
            products += term * points->values[i];
            squares += term * term;
        }
        if (kind->form == MODEL_FORM_SUM && products * products / squares > most_explained) {
            most_explained = products * products / squares;
            best = kind;
        }
    }
    return best;
}

/* Our bins and our robust a + b*f(n), with no jumps and no cost for the fixed part. */
static inline const struct model_kind *rival_by_plain_loss(const struct points *points)
{
    struct bins bins;
    bins_make(&bins, points, BAND_TYPICAL_COST);
    const struct score flat = score_class(model_find("constant"), &bins);
    struct score best = flat;
    double least = flat.loss;
    for (const struct model_kind *kind = flat.kind + 1; kind < model_kinds + MODEL_KIND_COUNT;
         kind++) {
        const struct score score = score_class(kind, &bins);
        const double loss =
            score.loss * (kind->term == MODEL_TERM_SIZE_LOG ? 1.25 : kind->handicap);
        if (kind->is_class && loss < least) {
            least = loss;
            best = score;
        }
    }
    return best.last >= 1.15 * best.first && best.loss <= flat.loss / 2 ? best.kind : flat.kind;
}

enum { RIVAL_COUNT = 3 };

static const struct {
    const char *name;
    const struct model_kind *(*classify)(const struct points *points);
} rivals[RIVAL_COUNT] = {
    {"highest r²", rival_by_r2},
    {"Google Benchmark's rule", rival_by_rms},
    {"robust fit without jumps", rival_by_plain_loss},
};

#endif
