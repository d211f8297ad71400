#include "profile/series.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"
#include "util/text.h"

void series_add(struct series *series, double value)
{
    if (series->count >= series->capacity || !series->values)
        series->values =
            array_reserve(series->values, &series->capacity, series->count + 1, sizeof(double));
    series->values[series->count++] = value;
}

void series_add_sized(struct series *series, double size, double value)
{
    const size_t capacity = series->capacity;
    series_add(series, value);
    if (!series->sizes || series->capacity != capacity)
        series->sizes = xrealloc(series->sizes, series->capacity, sizeof(double));
    series->sizes[series->count - 1] = size;
}

void series_add_at(struct series *series, const double *size, double value)
{
    if (size)
        series_add_sized(series, *size, value);
    else
        series_add(series, value);
}

void series_add_from(struct series *series, const struct series *from, size_t index)
{
    series_add_at(series, from->sizes ? &from->sizes[index] : NULL, from->values[index]);
}

bool series_same_subject(const struct series *left, const struct series *right)
{
    return text_equal(left->name, right->name) && text_equal(left->metric, right->metric) &&
           text_equal(left->unit, right->unit);
}

static bool same_column(const double *left, const double *right, size_t count)
{
    return left && right ? memcmp(left, right, count * sizeof(double)) == 0 : left == right;
}

bool series_same_samples(const struct series *left, const struct series *right)
{
    return left->count == right->count && same_column(left->values, right->values, left->count) &&
           same_column(left->sizes, right->sizes, left->count);
}

void series_clear_samples(struct series *series)
{
    free(series->values);
    free(series->sizes);
    series->values = series->sizes = NULL;
    series->count = series->capacity = 0;
}

void series_copy_samples(struct series *series, const struct series *from)
{
    series_clear_samples(series);
    series->count = series->capacity = from->count;
    series->values = from->values ? xmemdup(from->values, from->count, sizeof(double)) : NULL;
    series->sizes = from->sizes ? xmemdup(from->sizes, from->count, sizeof(double)) : NULL;
}

static void growth_copy(struct growth *out, const struct growth *growth)
{
    *out = *growth;
    out->notes = out->warnings = (struct strlist){0};
    strlist_add_list(&out->notes, &growth->notes);
    strlist_add_list(&out->warnings, &growth->warnings);
    out->models = xmemdup(growth->models, growth->model_count, sizeof(*growth->models));
    out->model_capacity = growth->model_count;
    out->curves = xmemdup(growth->curves, growth->curve_count, sizeof(*growth->curves));
    out->curve_capacity = growth->curve_count;
    out->predictions =
        xmemdup(growth->predictions, growth->prediction_count, sizeof(*growth->predictions));
    out->prediction_capacity = growth->prediction_count;
}

void series_copy(struct series *out, const struct series *series)
{
    *out = *series;
    out->name = xstrdup(series->name);
    out->metric = xstrdup(series->metric);
    out->unit = xstrdup(series->unit);
    out->alias = xstrdup(series->alias);
    out->values = out->sizes = NULL;
    series_copy_samples(out, series);
    growth_copy(&out->growth, &series->growth);
    out->pairings = NULL;
    out->pairing_count = out->pairing_capacity = 0;
    for (size_t i = 0; i < series->pairing_count; i++)
        series_add_pairing(out, &series->pairings[i]);
}

void series_free(struct series *series)
{
    free(series->name);
    free(series->metric);
    free(series->unit);
    free(series->alias);
    series_clear_samples(series);
    growth_clear(&series->growth);
    free(series->pairings);
    *series = (struct series){0};
}

struct series_figures series_figures(const struct series *series)
{
    struct series_figures figures = {order_median(series->values, series->count), NAN, NAN,
                                     series->count ? 0 : NAN};
    for (size_t i = 0; i < series->count; i++) {
        figures.min = fmin(figures.min, series->values[i]);
        figures.max = fmax(figures.max, series->values[i]);
        figures.total += series->values[i];
    }
    return figures;
}

/* Largest first. Returns 0 when there are too many. */
static size_t list_sizes(struct size_median out[SIZE_MEDIANS_MAX], const struct series *series)
{
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        size_t at = 0;
        while (at < count && out[at].size > series->sizes[i])
            at++;
        if (at < count && out[at].size == series->sizes[i])
            continue;
        if (count == SIZE_MEDIANS_MAX)
            return 0;
        memmove(&out[at + 1], &out[at], (count++ - at) * sizeof(*out));
        out[at].size = series->sizes[i];
    }
    return count;
}

static double median_between(const struct series *series, double from, double to, double *scratch)
{
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (series->sizes[i] >= from && series->sizes[i] <= to)
            scratch[count++] = series->values[i];
    return order_quantile(scratch, count, 0.5);
}

size_t series_size_medians(struct size_median out[SIZE_MEDIANS_MAX], const struct series *series)
{
    if (!series->sizes || !series->count) {
        out[0] = (struct size_median){NAN, order_median(series->values, series->count)};
        return series->count ? 1 : 0;
    }
    double *scratch = xmemdup(series->sizes, series->count, sizeof(double));
    size_t count = list_sizes(out, series);
    for (size_t i = 0; i < count; i++)
        out[i].median = median_between(series, out[i].size, out[i].size, scratch);
    if (!count) {
        const double from = order_quantile(scratch, series->count, SIZE_MEDIANS_DENSE_SHARE);
        const double to = order_quantile(scratch, series->count, 1);
        out[count++] = (struct size_median){to, median_between(series, from, to, scratch)};
    }
    free(scratch);
    return count;
}

bool series_is_dense(const struct series *series)
{
    struct size_median points[SIZE_MEDIANS_MAX];
    return series->sizes && series->count && !list_sizes(points, series);
}

bool size_medians_match(struct size_median *old_match, struct size_median *new_match,
                        const struct size_median *old, size_t old_count,
                        const struct size_median *new, size_t new_count)
{
    /* Sizes that a program reports itself never repeat exactly. */
    const double tolerance = old_count == 1 && new_count == 1 ? 0.02 : 0;
    for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
        *old_match = old[i];
        *new_match = new[j];
        if (fabs(old[i].size - new[j].size) <= tolerance * fabs(old[i].size) ||
            (isnan(old[i].size) && isnan(new[j].size)))
            return true;
        if (old[i].size > new[j].size)
            i++;
        else
            j++;
    }
    return false;
}

bool series_shared_medians(struct size_median *old_match, struct size_median *new_match,
                           const struct series *old, const struct series *new)
{
    struct size_median old_points[SIZE_MEDIANS_MAX];
    struct size_median new_points[SIZE_MEDIANS_MAX];
    const size_t old_count = series_size_medians(old_points, old);
    const size_t new_count = series_size_medians(new_points, new);
    return size_medians_match(old_match, new_match, old_points, old_count, new_points, new_count);
}

struct model *growth_add_model(struct growth *growth, const char *name)
{
    struct model *model = ARRAY_PUSH(growth->models, growth->model_count, growth->model_capacity);
    text_copy_valid(model->name, sizeof(model->name), name);
    return model;
}

bool growth_is_piecewise(const struct growth *growth)
{
    for (size_t i = 1; i < growth->model_count; i++) {
        const struct model *model = &growth->models[i];
        if (model->from >= model[-1].to && model->to > model->from && model[-1].to > model[-1].from)
            return true;
    }
    return false;
}

void growth_clear(struct growth *growth)
{
    strlist_free(&growth->notes);
    strlist_free(&growth->warnings);
    free(growth->models);
    free(growth->curves);
    free(growth->predictions);
    *growth = (struct growth){0};
}
