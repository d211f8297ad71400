/*
 * Text that fits. The reader's font is unknown, so widths are those of DejaVu Sans, which is wider
 * than the other sans fonts: a label that fits here fits there.
 */
#ifndef PERF_SVG_LABEL_H
#define PERF_SVG_LABEL_H

#include "svg/shapes.h"
#include "util/strlist.h"

enum font { FONT_SMALL, FONT_BODY, FONT_SMALL_BOLD, FONT_HEADING, FONT_TITLE };

enum anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

struct label {
    struct point at; /* on the baseline */
    double room;     /* longer text is shortened, and gets a tooltip; 0 sets no limit */
    enum font font;
    enum anchor anchor;
    bool reads_upwards;
    const char *classes; /* or NULL */
};

void label_draw(struct svg *svg, struct label label, const char *text);

double label_width(enum font font, const char *text);
/* From one baseline to the next. */
double label_line_height(enum font font);

/*
 * `text`, cleaned, with an ellipsis for its middle if it is wider than `room`: long names tend to
 * differ at their ends. C++ names lose their scopes first. It is empty where not even the ellipsis
 * fits.
 */
NEVER_NULL char *label_shorten(enum font font, const char *text, double room);
/* Adds `text` as at most `most` lines, broken at spaces. The last is left for label_draw to cut. */
void label_wrap(struct strlist *lines, enum font font, const char *text, double room, size_t most);

/* Moves the label down a line at a time and draws the wrapped text. A NULL `svg` only measures. */
void label_add_paragraph(struct svg *svg, struct label *label, const char *text, size_t most);
/* Likewise adds "and 3 more", if a list of `count` items was cut after `shown`. */
void label_add_rest(struct svg *svg, struct label *label, size_t count, size_t shown);

#endif
