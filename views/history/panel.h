/* One series across commits: a heading, the lane of marks, and the plot. */
#ifndef PERF_VIEWS_HISTORY_PANEL_H
#define PERF_VIEWS_HISTORY_PANEL_H

#include "svg/plot.h"
#include "views/history/branches.h"
#include "views/history/marks.h"

/* What a picture has used, and so what its key explains. */
struct usage {
    bool signs[SIGN_COUNT][VERDICT_COUNT];
    bool spread, gap, tag, raw, merged, certain_step;
};

struct panel {
    const struct chart *chart;
    const struct chart_panel *data;
    struct lane lane;
    struct rings rings;
    struct axis y;
    bool has_spread, has_noise, has_scaled_points;
};

void history_panel_init(struct panel *panel, const struct chart *chart,
                        const struct chart_panel *data);
void history_panel_free(struct panel *panel);

/* The pixels that the vertical axis needs on the left, for a plot this high. */
double history_panel_margin(const struct panel *panel, double plot_height);
/* Its height without the plot's, once the lane is placed. */
double history_panel_frame_height(const struct panel *panel);
void history_panel_note_usage(struct usage *usage, const struct panel *panel,
                              const struct commit_axis *axis);
void history_panel_draw(struct svg *svg, const struct panel *panel, const struct commit_axis *axis,
                        struct box box);

#endif
