/* The methods that fit the whole range of sizes, to all points or to random shares of them. */
#include <math.h>

#include "postprocessors/regression/methods.h"

/* A first share has a hundredth of the points, but enough to fill every bin well. */
enum { FIRST_SHARE_DIVISOR = 100, FIRST_SHARE_MIN = 2000 };

static void record_whole(const struct study *study)
{
    struct part whole;
    study_whole(&whole, study);
    study_record_part(study, &whole, -INFINITY);
}

static void record_fits(const struct study *study, const struct fit fits[MODEL_KIND_COUNT])
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (fits[i].kind)
            study_record_fit(study, &fits[i]);
    record_whole(study);
}

void method_full(const struct study *study)
{
    struct fit fits[MODEL_KIND_COUNT];
    fit_models(fits, study->models, study->points);
    record_fits(study, fits);
}

static size_t first_share(size_t count)
{
    const size_t share = count / FIRST_SHARE_DIVISOR;
    return share > FIRST_SHARE_MIN ? share : count < FIRST_SHARE_MIN ? count : FIRST_SHARE_MIN;
}

/* The class of these points, because by r² the cubic would always lead. */
static const struct model_kind *leader_on(const struct study *study, const struct points *share)
{
    /* The mean and the worst cost rest on rare samples, which a share would miss. */
    if (share->count == study->points->count || study->statistic != STATISTIC_TYPICAL)
        return model_find(study->growth->class_name);
    struct part part;
    study_part(&part, study, share);
    return part.kind;
}

void method_iterative(const struct study *study)
{
    const size_t count = study->points->count;
    const size_t first = study->steps > 1 ? first_share(count) : count;
    if (first == count) {
        method_full(study);
        return;
    }
    struct random random = {study->seed};
    struct fit fits[MODEL_KIND_COUNT];
    struct points_copy share;
    points_sample(&share, study->points, first, &random);
    fit_models(fits, study->models, &share.points);

    struct fit fit;
    for (size_t step = 1; step + 1 < study->steps; step++) {
        const struct model_kind *leader = leader_on(study, &share.points);
        const double factor =
            pow((double)count / (double)first, (double)step / (double)(study->steps - 1));
        points_copy_free(&share);
        points_sample(&share, study->points, (size_t)((double)first * factor), &random);
        if (study_fit_one(&fit, study, &share.points, leader))
            fits[fit.kind - model_kinds] = fit;
    }
    points_copy_free(&share);
    if (study_fit_one(&fit, study, study->points, leader_on(study, study->points))) {
        fits[fit.kind - model_kinds] = fit;
        strlist_take(&study->growth->notes,
                     xformat("only the %s model saw all samples; the others saw %zu or more",
                             fit.kind->name, first));
    }
    record_fits(study, fits);
}

void method_initial_guess(const struct study *study)
{
    struct random random = {study->seed};
    struct points_copy share;
    points_sample(&share, study->points, first_share(study->points->count), &random);
    struct fit guess;
    struct fit fit;
    const bool has_guess =
        study_fit_one(&guess, study, &share.points, leader_on(study, &share.points));
    if (study_fit_one(&fit, study, study->points, has_guess ? guess.kind : NULL))
        study_record_fit(study, &fit);
    points_copy_free(&share);
    record_whole(study);
}
