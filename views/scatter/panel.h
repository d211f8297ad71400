/* One series in the scatter picture: a heading, the verdict, the plot, the legend and remarks. */
#ifndef PERF_VIEWS_SCATTER_PANEL_H
#define PERF_VIEWS_SCATTER_PANEL_H

#include "views/scatter/legend.h"

/* How far each sample lies from the curve that a panel draws first, or from the median. */
struct residuals {
    double *x, *y;
    size_t count; /* samples that no curve covers are left out */
    struct axis axis;
};

enum scale_choice { SCALE_CHOICE_AUTO, SCALE_CHOICE_LINEAR, SCALE_CHOICE_LOG };

struct scatter_options {
    struct strlist models;
    enum scale_choice x_scale, y_scale;
    bool has_residuals;
};

struct panel {
    const struct series *series;
    char *heading;
    double *run_numbers; /* stand in for the sizes of a series that has none */
    struct plot plot;
    struct legend legend;
    struct residuals residuals; /* empty unless they were asked for */
    struct strlist warnings, notes;
};

/* How much room a panel gets. */
struct panel_room {
    double width;
    double plot_height;
    bool is_brief; /* to save height: no notes, and only the drawn models */
    size_t cloud_bytes;
};

/* `owner` names the series' job. The series needs a sample, and must outlive the panel. */
void panel_init(struct panel *panel, const char *owner, const struct series *series,
                const struct scatter_options *options);
void panel_free(struct panel *panel);

double panel_height(const struct panel *panel, const struct panel_room *room);
void panel_draw(struct svg *svg, const struct panel *panel, struct point corner,
                const struct panel_room *room);

#endif
