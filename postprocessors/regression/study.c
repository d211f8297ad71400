#include "postprocessors/regression/study.h"

#include <math.h>
#include <stdio.h>

#include "stats/prediction.h"

_Static_assert(MODEL_DEGREE_MAX + 1 <= MODEL_COEFFICIENTS_MAX, "a profile must hold every fit");

static const double TREND_MISS_MAX = 0.05;

static void start_part(struct part *out, const struct points *points)
{
    *out = (struct part){.from = INFINITY, .to = -INFINITY};
    for (size_t i = 0; i < points->count; i++) {
        out->from = points->sizes[i] < out->from ? points->sizes[i] : out->from;
        out->to = points->sizes[i] > out->to ? points->sizes[i] : out->to;
    }
}

void study_whole(struct part *out, const struct study *study)
{
    start_part(out, study->points);
    out->bins = *study->bins;
    out->kind = model_find(study->growth->class_name);
    out->runner_up = model_find(study->growth->runner_up);
    out->exact = growth_classify(study->bins, study->models).exact;
}

void study_part(struct part *out, const struct study *study, const struct points *points)
{
    start_part(out, points);
    verdict_bin_points(&out->bins, study->series, points, study->statistic);
    const struct growth_verdict verdict = growth_classify(&out->bins, study->models);
    out->kind = verdict.winner;
    out->runner_up = verdict.runner_up;
    out->exact = verdict.exact;
}

bool study_fit_one(struct fit *out, const struct study *study, const struct points *points,
                   const struct model_kind *preferred)
{
    if (preferred && fit_model(out, preferred, points))
        return true;
    *out = (struct fit){0};
    struct fit fits[MODEL_KIND_COUNT];
    fit_models(fits, study->models, points);
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (fits[i].kind && (!out->kind || fits[i].r2 > out->r2))
            *out = fits[i];
    return out->kind != NULL;
}

void study_record_fit(const struct study *study, const struct fit *fit)
{
    struct model *model = growth_add_model(study->growth, fit->kind->name);
    memcpy(model->coefficients, fit->coefficients, sizeof(fit->coefficients));
    model->coefficient_count = fit->kind->coefficient_count;
    model->r2 = fit->r2;
    model->from = fit->from;
    model->to = fit->to;
}

/* A trend has few terms, so it may miss a sum that the class's least-squares model follows. */
static bool misses_counts(const struct trend *trend, const struct part *part)
{
    for (size_t i = 0; i < part->bins.count && part->exact.class_name; i++) {
        const struct bin *bin = &part->bins.items[i];
        if (fabs(trend_at(trend, bin->size) / bin->value - 1) >
            TREND_MISS_MAX + 3 * part->exact.error)
            return trend->kind->degree > 1;
    }
    return false;
}

static void record_curve(struct growth *growth, const struct part *part,
                         const struct trend_data *data)
{
    const struct trend trend = trend_fit_loosely(part->kind, data);
    if (!isfinite(trend.loss) || misses_counts(&trend, part))
        return;
    struct class_curve *curve =
        ARRAY_PUSH(growth->curves, growth->curve_count, growth->curve_capacity);
    *curve = (struct class_curve){.fixed = trend.fixed,
                                  .rise = trend.rise,
                                  .size = trend.size,
                                  .shape = trend.shape,
                                  .from = part->from,
                                  .to = part->to};
    snprintf(curve->name, sizeof(curve->name), "%s", part->kind->name);
}

static struct estimate predict(const struct part *part, const struct trend_data *data, double size)
{
    if (!part->kind)
        return (struct estimate){NAN, NAN, NAN};
    if (part->exact.class_name && part->exact.error <= EXACT_GROWTH_ERROR_CLOSE)
        return prediction_of_counts(size, &part->exact, &part->bins);
    if (data->count)
        return prediction_at(size, data, part->kind, part->runner_up);
    /* Values that are not positive have a class only when they are all the same. */
    const double value = part->bins.items[0].value;
    return (struct estimate){value, value, value};
}

void study_record_part(const struct study *study, const struct part *part, double from)
{
    struct growth *growth = study->growth;
    const struct trend_data data = trend_data_of(part->bins.items, part->bins.count);
    if (part->kind && data.count)
        record_curve(growth, part, &data);
    for (size_t i = 0; i < growth->prediction_count; i++) {
        struct prediction *prediction = &growth->predictions[i];
        if (prediction->size <= from)
            continue;
        const struct estimate estimate = predict(part, &data, prediction->size);
        prediction->value = estimate.value;
        prediction->low = estimate.low;
        prediction->high = estimate.high;
    }
}
