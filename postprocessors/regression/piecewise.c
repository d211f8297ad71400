/* The methods that divide the range of sizes, and give each part the model of its own class. */
#include <math.h>

#include "postprocessors/regression/methods.h"
#include "stats/split.h"
#include "util/number.h"

static void describe_part(struct buffer *story, const struct part *part,
                          const struct model_kind *previous, bool is_last)
{
    buffer_printf(story, "%s%s%s", story->length ? ", then " : "",
                  part->kind ? part->kind->name : "no class",
                  part->kind && part->kind == previous ? " again" : "");
    if (!is_last)
        buffer_printf(story, " up to n = %s", number_exact(part->to).text);
}

static void record_parts(const struct study *study, const struct split *split)
{
    struct buffer story = {0};
    struct part part = {.to = -INFINITY};
    for (size_t i = 0; i < split->count; i++) {
        const struct model_kind *previous = part.kind;
        const double from = part.to;
        if (split->count == 1)
            study_whole(&part, study);
        else
            study_part(&part, study, &split->parts[i]);
        struct fit fit;
        if (study_fit_one(&fit, study, &split->parts[i], part.kind)) {
            fit.from = i ? from : fit.from;
            study_record_fit(study, &fit);
        }
        study_record_part(study, &part, from);
        describe_part(&story, &part, previous, i + 1 == split->count);
    }
    if (split->count > 1)
        strlist_add(&study->growth->notes, buffer_text(&story));
    buffer_free(&story);
}

void method_interval(const struct study *study)
{
    struct points_copy sorted;
    points_sort(&sorted, study->points);
    struct split split;
    split_evenly(&split, &sorted.points, study->steps);
    record_parts(study, &split);
    if (split.count < study->steps)
        strlist_take(&study->growth->warnings,
                     xformat("%zu parts need %zu or more sizes, so there %s only %zu; measure more "
                             "sizes or lower --steps",
                             study->steps, study->steps * (GROWTH_SIZES_MIN - 1) + 1,
                             split.count == 1 ? "is" : "are", split.count));
    points_copy_free(&sorted);
}

void method_bisection(const struct study *study)
{
    struct points_copy sorted;
    points_sort(&sorted, study->points);
    struct split split;
    split_at_changes(&split, &sorted.points, study->band, study->models);
    record_parts(study, &split);
    points_copy_free(&sorted);
}
