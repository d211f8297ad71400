/*
 * The SVG writer. It escapes all text, closes the tags that it opened, and refuses numbers that are
 * not finite. Its first failure sticks, so drawing code checks once, with svg_finish.
 *
 *     struct svg svg = {.out = &buffer};
 *     svg_open(&svg, "text", "muted");
 *     svg_number(&svg, "x", 12.5);
 *     svg_content(&svg, name);
 *     svg_close(&svg);
 *     return svg_finish(&svg);
 *
 * Names of tags and attributes, and patterns, are string literals. Values and content may be users'
 * text.
 */
#ifndef PERF_SVG_WRITER_H
#define PERF_SVG_WRITER_H

#include <stdbool.h>

#include "util/buffer.h"

enum { SVG_DEPTH_MAX = 32 };

struct svg {
    struct buffer *out;

    const char *open_tags[SVG_DEPTH_MAX];
    size_t depth;
    size_t text_depth;     /* that of the outermost open <text>, or 0 */
    bool takes_attributes; /* the latest start tag still lacks its `>` */
    size_t id_count;
    const char *failure;
};

/* Starts an element. `classes` may be NULL. Its attributes come before its content. */
void svg_open(struct svg *svg, const char *tag, const char *classes);
void svg_close(struct svg *svg);

/* A NULL value leaves the attribute out. */
void svg_attribute(struct svg *svg, const char *name, const char *value);
void svg_number(struct svg *svg, const char *name, double value);
/* Several numbers in one attribute, each in place of a `#`: "translate(# #)". */
void svg_numbers(struct svg *svg, const char *name, const char *pattern, const double *values);

void svg_content(struct svg *svg, const char *text);
/* As svg_content, but its many quotes stay one byte each. */
void svg_json(struct svg *svg, const char *json);
/* A whole <style> or <script> element, from our own source code. */
void svg_embed(struct svg *svg, const char *tag, const char *source);

/* Adds a coordinate to `out`, to a hundredth of a pixel. */
void svg_add_coordinate(struct svg *svg, struct buffer *out, double value);

/* 0, or an error if anything failed or an element is still open. */
int svg_finish(struct svg *svg);

#endif
