/*
 * The page of a comparison: plots of one height, with whatever the view puts between them. It
 * chooses that height, scales down what cannot fit, and adds the tooltips and the switches.
 */
#ifndef PERF_PICTURE_SHEET_H
#define PERF_PICTURE_SHEET_H

#include "picture/caption.h"
#include "svg/shapes.h"

struct sheet {
    const struct caption *caption;
    double width, plot_height; /* unless the user chooses a size */
    /* `room.height` is that of one plot. Returns the whole height, and draws unless `svg` is NULL.
     */
    double (*lay_out)(struct svg *svg, const void *content, struct box room);
    const void *content;
    const char *key; /* what the marks mean, to stand under the plots; or NULL */
};

int sheet_draw(struct buffer *out, const struct view_input *input, const struct sheet *sheet);

/* Opens a group with a tooltip, and frees both texts. "; " parts the lines of `details`. */
void sheet_open_tip(struct svg *svg, char *heading, char *details);
/*
 * Opens a group in the colour of series `index`. Of those in one parent, a click on the one with
 * the class `switch` hides and shows the others.
 */
void sheet_open_series(struct svg *svg, size_t index, const char *classes);

#endif
