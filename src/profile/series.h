/*
 * A series: the samples of one metric of one thing, as columns, with the models fitted to them.
 * Columns are doubles in memory, so that every plug-in has one kind to handle; the encoding stores
 * a column of whole numbers as 64-bit integers. No sample is NaN or infinite.
 */
#ifndef PERF_PROFILE_SERIES_H
#define PERF_PROFILE_SERIES_H

#include <stdbool.h>
#include <stdint.h>

#include "profile/pairing.h"
#include "profile/traits.h"
#include "util/strlist.h"

enum { MODEL_COEFFICIENTS_MAX = 4, MODEL_NAME_MAX = 16 };

/* A fitted curve. src/stats knows what each name means. */
struct model {
    char name[MODEL_NAME_MAX];
    double coefficients[MODEL_COEFFICIENTS_MAX];
    size_t coefficient_count;
    double r2;       /* NaN if unknown */
    double from, to; /* the sizes it was fitted on */
};

/* The robust curve of a class over some sizes. stats/trend.h explains the numbers. */
struct class_curve {
    char name[MODEL_NAME_MAX];
    double fixed, rise, size, shape;
    double from, to;
};

/* The cost to expect at a size. What is unknown or overflows is NaN. */
struct prediction {
    double size, value, low, high;
    bool is_extrapolated;
};

/* What regression concluded. Empty names mean that it could not tell. */
struct growth {
    char class_name[MODEL_NAME_MAX];
    char runner_up[MODEL_NAME_MAX];
    double exponent; /* of the class, if there is one: see stats/exact_growth.h. It may be NaN. */
    struct strlist notes;    /* facts that refine the class */
    struct strlist warnings; /* why the class is missing or doubtful, and what to change */
    struct model *models;
    size_t model_count, model_capacity;
    struct class_curve *curves; /* one for the whole range, or one for each part */
    size_t curve_count, curve_capacity;
    struct prediction *predictions;
    size_t prediction_count, prediction_capacity;
};

struct series {
    char *name;   /* what was measured: the function, the benchmark, or else the job */
    char *metric; /* wall, cpu, rss, ... */
    char *unit;   /* ns, B, count, or the source's own */
    struct traits traits;
    bool is_summary; /* each value stands for runs that the source did not keep */
    /* A shorter name, without a package say, that other commits may know it by; or NULL. */
    char *alias;

    double *values;
    double *sizes; /* one for each value, or NULL */
    size_t count, capacity;

    struct growth growth;
    struct pairing *pairings; /* none unless it was measured against earlier commits */
    size_t pairing_count, pairing_capacity;
};

/* A series takes either kind of sample, never both. */
void series_add(struct series *series, double value);
void series_add_sized(struct series *series, double size, double value);
/* Either of the two: `size` may be NULL. */
void series_add_at(struct series *series, const double *size, double value);
/* The sample of `from` at that index, with its size if it has one. */
void series_add_from(struct series *series, const struct series *from, size_t index);

/* Whether both measure the same thing, and so can be compared. */
bool series_same_subject(const struct series *left, const struct series *right);
bool series_same_samples(const struct series *left, const struct series *right);

void series_copy(struct series *out, const struct series *series);
void series_copy_samples(struct series *series, const struct series *from);
void series_clear_samples(struct series *series);
void series_free(struct series *series);

/* Over all samples; NaN when there are none. */
struct series_figures {
    double median, min, max, total;
};
struct series_figures series_figures(const struct series *series);

/* The median value at one size. */
struct size_median {
    double size; /* NaN in a series without sizes */
    double median;
};

enum { SIZE_MEDIANS_MAX = 64 };
#define SIZE_MEDIANS_DENSE_SHARE 0.95

/*
 * Fills `out` with the median at each size, largest size first, and returns how many there are.
 * The first is "the value" of the series. With more sizes than fit, few samples share a size, so
 * the one result is the median over the largest twentieth of them.
 */
size_t series_size_medians(struct size_median out[SIZE_MEDIANS_MAX], const struct series *series);

/* Whether it has more sizes than that. */
bool series_is_dense(const struct series *series);
/* Finds the largest size that two lists of medians share. */
bool size_medians_match(struct size_median *old_match, struct size_median *new_match,
                        const struct size_median *old, size_t old_count,
                        const struct size_median *new, size_t new_count);
/* The same, of two series. */
bool series_shared_medians(struct size_median *old_match, struct size_median *new_match,
                           const struct series *old, const struct series *new);

struct model *growth_add_model(struct growth *growth, const char *name);
/* Whether the models belong to successive parts of the range, rather than all to the whole. */
bool growth_is_piecewise(const struct growth *growth);
void growth_clear(struct growth *growth);

#endif
