/* A series' models: which of them are drawn and how, and the table of formulas under the plot. */
#ifndef PERF_VIEWS_SCATTER_LEGEND_H
#define PERF_VIEWS_SCATTER_LEGEND_H

#include "profile/series.h"
#include "stats/model.h"
#include "svg/plot.h"

struct legend_entry {
    const struct model *model;
    const struct model_kind *kind;
    size_t rank; /* of its kind: the class, the runner-up, then by r²; or of its part */
    bool is_class;
    bool is_drawn;
    const struct class_curve *guide; /* the robust curve that stands in for the model, or NULL */
};

struct legend {
    struct legend_entry *entries; /* those drawn first, each part by rank */
    size_t count, drawn_count;
    bool is_piecewise;
};

/*
 * `chosen` holds the words of --models. Without any, each class is drawn as its robust curve, and
 * the next two kinds as their least-squares curves. The word "class" also stands
 * for the robust curve, and a model's name for its least-squares curve.
 */
void legend_init(struct legend *legend, const struct growth *growth, const struct strlist *chosen);
void legend_free(struct legend *legend);

/* The value of the first curve at a size, or of the part that covers it. NaN if there is none. */
double legend_expect(const struct legend *legend, double n);

void legend_draw_curves(struct svg *svg, const struct legend *legend, const struct plot *plot);
/* Writes every model, drawn or not, in the order of the table, for curves.js. */
void legend_write_curves(struct json *json, const struct legend *legend);

/*
 * Returns the table's height, and draws it at the top of `box` unless `svg` is NULL. A brief table
 * leaves out the models that are not drawn.
 */
double legend_add_table(struct svg *svg, const struct legend *legend, const struct plot *plot,
                        struct box box, bool is_brief);

#endif
