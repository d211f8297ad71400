/*
 * The curves that cost is fitted to, as a function of the size n. Each is one row of a table, and
 * the rest of the program works from the row's fields, never from its name.
 *
 *     const struct model_kind *kind = model_find("linear");
 *     double cost = model_evaluate(kind, coefficients, 1000);
 */
#ifndef PERF_STATS_MODEL_H
#define PERF_STATS_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

enum { MODEL_KIND_COUNT = 8, MODEL_DEGREE_MAX = 3 };

/* What a model is a polynomial in. */
enum model_term {
    MODEL_TERM_SIZE,     /* n */
    MODEL_TERM_LOG,      /* ln n */
    MODEL_TERM_SIZE_LOG, /* n ln n */
    MODEL_TERM_COUNT,
};

/* How the coefficients and the term t give a value. */
enum model_form {
    MODEL_FORM_SUM,         /* b0 + b1*t + ... up to the degree */
    MODEL_FORM_POWER,       /* b0 * n^b1: ln value is a line in ln n */
    MODEL_FORM_EXPONENTIAL, /* b0 * b1^n: ln value is a line in n */
};

struct model_kind {
    const char *name;        /* "linearithmic" */
    const char *label;       /* "n log n" */
    const char *class_label; /* "O(n log n)" */
    bool is_class;           /* a named one: power is the class only where none of those is */
    enum model_form form;
    enum model_term term;
    size_t degree;
    size_t coefficient_count; /* the constant has two: [mean, 0] */
    double handicap;          /* how many times better than its rivals a class must fit */
};

/* The named classes stand in order of growth, so comparing two pointers tells which grows faster.
 */
extern const struct model_kind model_kinds[MODEL_KIND_COUNT];
/* Their names, ending in NULL. */
extern const char *const model_names[MODEL_KIND_COUNT + 1];

/* NULL for an unknown name, or none. */
const struct model_kind *model_find(const char *name);
/* "O(n²)"; "" when the name is no class. */
NEVER_NULL const char *model_class_label(const char *name);

/* A class as people read it: its name, and for a power the exponent too, as in "power n^1.58". */
struct class_text {
    char text[40];
};
struct class_text model_class_text(const char *name, double exponent);

/* The term at size n. 0 ln 0 is 0; otherwise a logarithm is not finite unless n is positive. */
double model_term_at(enum model_term term, double n);
/* Not finite where the curve is undefined (ln 0) or overflows, so check before drawing. */
double model_evaluate(const struct model_kind *kind, const double *coefficients, double n);
/* Adds "0.42 + 1.3×10⁻⁴·n ln n": three significant digits, values divided by `unit_factor`. */
void model_add_formula(struct buffer *out, const struct model_kind *kind,
                       const double *coefficients, double unit_factor);

/* A choice among the models, with a bit for each. */
struct model_set {
    uint32_t bits;
};

#define MODEL_SET_ALL ((struct model_set){(UINT32_C(1) << MODEL_KIND_COUNT) - 1})

static inline void model_set_add(struct model_set *set, const struct model_kind *kind)
{
    set->bits |= UINT32_C(1) << (kind - model_kinds);
}

static inline bool model_set_has(struct model_set set, const struct model_kind *kind)
{
    return set.bits >> (kind - model_kinds) & 1;
}

#endif
