#include "picture/sheet.h"

#include <math.h>
#include <stdlib.h>

#include "picture/style.h"
#include "svg/document.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "svg/script.h"

extern const char embedded_src_picture_sheet_css[];
extern const char embedded_src_picture_sheet_js[];

enum { LEAST_WIDTH = 420, LEAST_PLOT_HEIGHT = 220, KEY_GAP = 6, KEY_LINES_MAX = 3 };

/* Draws the key below `at`, and returns its height. A NULL `svg` only measures. */
static double add_key(struct svg *svg, const struct sheet *sheet, struct point at, double width)
{
    if (!sheet->key)
        return 0;
    struct label label = {{at.x, at.y + KEY_GAP}, width, FONT_SMALL, .classes = "key muted"};
    label_add_paragraph(svg, &label, sheet->key, KEY_LINES_MAX);
    return label.at.y - at.y;
}

static double measure(const struct sheet *sheet, double width, double plot_height)
{
    return sheet->lay_out(NULL, sheet->content,
                          (struct box){.width = width, .height = plot_height}) +
           add_key(NULL, sheet, (struct point){0}, width);
}

/* Sets the document's size, and returns the height of a plot. */
static double choose_sizes(struct document *document, const struct sheet *sheet)
{
    const bool has_height = document->height > 0;
    document->shrink = 1;
    struct box body = document_body(document);
    while (body.width < LEAST_WIDTH ||
           (has_height && body.height < measure(sheet, body.width, LEAST_PLOT_HEIGHT))) {
        document->shrink *= 1.02;
        body = document_body(document);
    }
    if (has_height) {
        const double trim = measure(sheet, body.width, 0);
        return floor((body.height - trim) / (measure(sheet, body.width, 1) - trim));
    }
    const double needed = measure(sheet, body.width, sheet->plot_height);
    document->height = ceil((needed - body.height) / document->shrink);
    return sheet->plot_height;
}

int sheet_draw(struct buffer *out, const struct view_input *input, const struct sheet *sheet)
{
    const struct view_settings *settings = input->settings;
    char *title = caption_title(sheet->caption, input);
    char *subtitle = caption_subtitle(sheet->caption);
    struct document document = {.width = settings->width ? (double)settings->width : sheet->width,
                                .height = (double)settings->height,
                                .theme = style_theme(settings),
                                .title = settings->title ? settings->title : title,
                                .subtitle = *subtitle ? subtitle : NULL,
                                .notices = sheet->caption->notices,
                                .style = embedded_src_picture_sheet_css};
    const double plot_height = choose_sizes(&document, sheet);
    struct svg svg = {.out = out};
    struct box room = document_open(&svg, &document);
    room.height = plot_height;
    const double height = sheet->lay_out(&svg, sheet->content, room);
    add_key(&svg, sheet, (struct point){room.x, room.y + height}, room.width);
    svg_script(&svg, (const char *[]){embedded_src_picture_sheet_js, NULL});
    free(subtitle);
    free(title);
    return document_close(&svg);
}

void sheet_open_tip(struct svg *svg, char *heading, char *details)
{
    char *text = xformat("%s: %s", heading, details);
    svg_open(svg, "g", "tip");
    svg_tooltip(svg, text);
    free(text);
    free(details);
    free(heading);
}

void sheet_open_series(struct svg *svg, size_t index, const char *classes)
{
    char *all = xformat("%s %s", classes, palette_hue(index));
    svg_open(svg, "g", all);
    svg_number(svg, "data-series", (double)index);
    free(all);
}
