/*
 * The frame that every picture shares: size, styles, background, title and subtitle.
 *
 *     struct svg svg = {.out = out};
 *     const struct box body = document_open(&svg, &document);
 *     ... draw inside body ...
 *     return document_close(&svg);
 */
#ifndef PERF_SVG_DOCUMENT_H
#define PERF_SVG_DOCUMENT_H

#include "svg/shapes.h"
#include "util/strlist.h"

/* Auto is light, and dark for a reader whose system prefers that. */
enum theme { THEME_AUTO, THEME_LIGHT, THEME_DARK };

struct document {
    double width, height;
    double shrink; /* above 1, the content is laid out that much larger and scaled down to fit */
    enum theme theme;
    const char *title;
    const char *subtitle;   /* or NULL */
    struct strlist notices; /* warnings, under the subtitle */
    const char *style;      /* the view's own CSS, or NULL */
};

/* The room that is left for the view. Its height may be negative. */
struct box document_body(const struct document *document);
/* Draws the frame, and returns the body. */
struct box document_open(struct svg *svg, const struct document *document);
/* 0, or the first error in drawing. */
int document_close(struct svg *svg);

#endif
