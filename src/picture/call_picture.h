/*
 * What the pictures of call trees share: a panel for each profile, the limit on the file's size,
 * and the data and scripts that make them interactive. A view only draws one panel's area.
 *
 * The still picture is complete. In a browser, call_panel.js adds the controls, and the view's
 * script draws again what lies in the groups that were opened with svg_open_region.
 */
#ifndef PERF_PICTURE_CALL_PICTURE_H
#define PERF_PICTURE_CALL_PICTURE_H

#include "picture/call_scene.h"
#include "plugin/view.h"
#include "svg/shapes.h"

/* Whether to show single calls in place of merged paths. Auto does so where they are few. */
enum single_calls { SINGLE_CALLS_NEVER, SINGLE_CALLS_AUTO, SINGLE_CALLS_ALWAYS };

struct call_picture {
    const char *style;
    const char *const *scripts; /* ends in NULL */
    enum call_order order;      /* of merged paths */
    enum single_calls single_calls;
    bool shows_changes; /* of two sources, each new tree is drawn with its changes from the old */
    double least_width, least_height; /* of an area; a smaller picture is scaled down */
    double (*best_height)(const struct call_scene *scene, double width);
    /* Leaves out the calls from `rank_limit` on. It is called again if it writes too much. */
    void (*draw)(struct svg *svg, const struct call_scene *scene, struct box area,
                 uint32_t rank_limit);
};

bool call_picture_fits(const struct profile *profile);
int call_picture_draw(struct buffer *out, const struct view_input *input,
                      const struct call_picture *picture);

/* Opens a call's group, with its tooltip and its rectangle. The caller adds labels and closes. */
void call_cell_open(struct svg *svg, const struct call_scene *scene, uint32_t call, struct box box,
                    const char *classes);
/* The mark, in the lower right corner, for a call that has more in it than is drawn. */
void call_cell_mark(struct svg *svg, struct box box);
/* A line that explains the mark and the dashed outline. It ends at `end`, on the baseline. */
void call_cell_key(struct svg *svg, struct point end);

#endif
