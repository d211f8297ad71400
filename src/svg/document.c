#include "svg/document.h"

#include <math.h>

#include "svg/label.h"

extern const char embedded_src_svg_style_css[];
extern const char embedded_src_svg_light_css[];
extern const char embedded_src_svg_dark_css[];

enum { MARGIN = 20, HEADER_GAP = 14, TITLE_LINES_MAX = 2, NOTICE_LINES_MAX = 2, NOTICES_MAX = 6 };

static struct box canvas_of(const struct document *document)
{
    const double shrink = fmax(document->shrink, 1);
    return (struct box){0, 0, document->width * shrink, document->height * shrink};
}

/* Returns the body, and draws what is above it unless `svg` is NULL. */
static struct box lay_out_header(struct svg *svg, const struct document *document)
{
    const struct box canvas = canvas_of(document);
    struct label label = {{MARGIN, MARGIN - 10}, canvas.width - 2 * MARGIN, FONT_TITLE};
    label_add_paragraph(svg, &label, document->title, TITLE_LINES_MAX);

    label.at.y += 3;
    label.font = FONT_BODY;
    label.classes = "muted";
    if (document->subtitle)
        label_add_paragraph(svg, &label, document->subtitle, TITLE_LINES_MAX);

    label.classes = "warning";
    const struct strlist *notices = &document->notices;
    for (size_t i = 0; i < notices->count && i < NOTICES_MAX; i++)
        label_add_paragraph(svg, &label, notices->items[i], NOTICE_LINES_MAX);
    label_add_rest(svg, &label, notices->count, NOTICES_MAX);
    const double top = label.at.y + HEADER_GAP;
    return (struct box){MARGIN, top, label.room, canvas.height - top - MARGIN};
}

struct box document_body(const struct document *document)
{
    return lay_out_header(NULL, document);
}

static void add_styles(struct svg *svg, const struct document *document)
{
    struct buffer css = {0};
    buffer_add_text(&css, embedded_src_svg_style_css);
    buffer_add_text(&css, document->theme == THEME_DARK ? embedded_src_svg_dark_css
                                                        : embedded_src_svg_light_css);
    if (document->theme == THEME_AUTO)
        buffer_printf(&css, "@media (prefers-color-scheme: dark) {\n%s}\n",
                      embedded_src_svg_dark_css);
    if (document->style)
        buffer_add_text(&css, document->style);
    svg_embed(svg, "style", buffer_text(&css));
    buffer_free(&css);
}

/* Without this a phone shrinks the whole picture to its own width, and the text with it. */
static void add_viewport(struct svg *svg)
{
    svg_open(svg, "meta", NULL);
    svg_attribute(svg, "xmlns", "http://www.w3.org/1999/xhtml");
    svg_attribute(svg, "name", "viewport");
    svg_attribute(svg, "content", "width=device-width, initial-scale=1");
    svg_close(svg);
}

struct box document_open(struct svg *svg, const struct document *document)
{
    const struct box canvas = canvas_of(document);
    svg_open(svg, "svg", NULL);
    svg_attribute(svg, "xmlns", "http://www.w3.org/2000/svg");
    svg_number(svg, "width", document->width);
    svg_number(svg, "height", document->height);
    svg_numbers(svg, "viewBox", "0 0 # #", (double[]){canvas.width, canvas.height});
    svg_tooltip(svg, document->title);
    add_viewport(svg);
    add_styles(svg, document);
    svg_rect(svg, "background", canvas);
    return lay_out_header(svg, document);
}

int document_close(struct svg *svg)
{
    svg_close(svg);
    return svg_finish(svg);
}
