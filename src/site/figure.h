/* What a view draws, as a part of a page. */
#ifndef PERF_SITE_FIGURE_H
#define PERF_SITE_FIGURE_H

#include "site/page.h"

struct figure {
    const char *view;           /* its name in the registry */
    const char *heading;        /* of the fold that holds it; or NULL for none */
    const char *stem;           /* of a picture's path, which goes on with the view's name */
    const char *option, *value; /* one of the view's options to set, or NULL */
    bool is_open;               /* the fold, at first */
    struct view_input input;    /* without settings */
};

/*
 * Returns false if the view fits no profile, and adds the view's message if it refuses to draw.
 * Text stands in the page; a picture is a file of its own, whose script and style are shared.
 */
bool figure_add(struct page *page, const struct figure *figure);

#endif
