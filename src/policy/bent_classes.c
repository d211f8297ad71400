#include "policy/bent_classes.h"

#include <math.h>

#include "policy/policy.h"
#include "stats/model.h"
#include "util/text.h"

/* Elapsed time whose ratio to CPU time varies less than this over the sizes has its own shape. */
static const double STRETCH_SPREAD_MAX = 1.3;
/* A program that takes this many times its CPU time is waiting of its own accord. */
static const double OWN_WAITING = 20;

static bool is_bent(const struct series *elapsed, const struct series *cpu)
{
    struct size_median outer[SIZE_MEDIANS_MAX], inner[SIZE_MEDIANS_MAX];
    const size_t count = series_size_medians(outer, elapsed);
    if (!count || series_size_medians(inner, cpu) != count)
        return false;
    double least = INFINITY, most = 1, upper_most = 1;
    for (size_t i = 0; i < count; i++) {
        const double stretch = fmax(outer[i].median / inner[i].median, 1);
        least = fmin(least, stretch);
        most = fmax(most, stretch);
        upper_most = i <= count / 2 ? most : upper_most;
    }
    if (outer->median >= OWN_WAITING * inner->median)
        return false;
    const struct growth *own = &elapsed->growth, *other = &cpu->growth;
    const double order = policy_class_order(own->class_name, own->exponent);
    const double cpu_order = policy_class_order(other->class_name, other->exponent);
    if (policy_classes_differ(order, cpu_order))
        return most >= STRETCH_SPREAD_MAX * least;
    /* Start-up stretches the smallest sizes on an idle machine too, and decides no class. */
    return !text_equal(own->class_name, other->class_name) &&
           upper_most >= STRETCH_SPREAD_MAX * least;
}

void bent_classes_withhold(struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        struct growth *growth = &series->growth;
        if (!series->traits.includes_waiting || !*growth->class_name)
            continue;
        const struct series *cpu = profile_find_sibling(profile, series, "cpu");
        if (!cpu || !is_bent(series, cpu))
            continue;
        *growth->class_name = *growth->runner_up = '\0';
        growth->exponent = NAN;
        growth->curve_count = 0;
        for (size_t j = 0; j < growth->prediction_count; j++)
            growth->predictions[j].value = growth->predictions[j].low =
                growth->predictions[j].high = NAN;
        strlist_free(&growth->notes);
        strlist_add(&growth->warnings,
                    "elapsed time and CPU time grow differently, as on a busy machine, so only the "
                    "latter has a class; measure again when the machine is idle");
    }
}
