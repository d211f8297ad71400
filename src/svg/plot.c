#include "svg/plot.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "svg/ticks.h"

enum {
    TICK_LENGTH = 5,
    MINOR_TICK_LENGTH = 3,
    TICK_LABEL_OFFSET = 8,
    MARGIN_TOP = 6,
    MARGIN_RIGHT = 14,
    MARGIN_BOTTOM = 40,
    TITLE_WIDTH = 20,
    /* Most labels are narrower, so that plots above one another line up. */
    LABELS_WIDTH_MIN = 32,
    CURVE_STEPS = 120,
};

static double widest_label(const struct axis *axis)
{
    struct ticks ticks;
    ticks_choose(&ticks, &axis->scale, axis->unit);
    double widest = 0;
    for (size_t i = 0; i < ticks.count; i++)
        widest = fmax(widest, label_width(FONT_SMALL, ticks.items[i].label.text));
    return ceil(widest);
}

static double left_margin(const struct plot *plot)
{
    return TITLE_WIDTH + fmax(widest_label(&plot->y), LABELS_WIDTH_MIN) + TICK_LABEL_OFFSET;
}

void plot_place(struct plot *plot, struct box box)
{
    struct scale *x = &plot->x.scale;
    struct scale *y = &plot->y.scale;
    y->start = round(box.y + box.height - MARGIN_BOTTOM);
    y->end = round(box.y + MARGIN_TOP);
    x->start = round(box.x + left_margin(plot));
    x->end = round(box.x + box.width - MARGIN_RIGHT);
    x->end -= fmax(0, ceil(widest_label(&plot->x) / 2) - MARGIN_RIGHT);
    plot->area = (struct box){x->start, y->end, x->end - x->start, y->start - y->end};
}

struct point plot_point(const struct plot *plot, double x, double y)
{
    return (struct point){scale_place(&plot->x.scale, x), scale_place(&plot->y.scale, y)};
}

/* The point at pixel `along` of an axis, and `out` pixels from it, away from the data. */
static struct point beside(const struct plot *plot, const struct axis *axis, double along,
                           double out)
{
    /* Thin lines are sharp in the middle of a pixel. */
    along = floor(along) + 0.5;
    return axis == &plot->x ? (struct point){along, plot->y.scale.start + 0.5 + out}
                            : (struct point){plot->x.scale.start + 0.5 - out, along};
}

/* Adds a stroke at right angles to an axis. */
static void add_stroke(struct svg_path *path, const struct plot *plot, const struct axis *axis,
                       double along, double out)
{
    svg_path_lift(path);
    svg_path_to(path, beside(plot, axis, along, 0));
    svg_path_to(path, beside(plot, axis, along, out));
}

static void draw_title(struct svg *svg, const struct plot *plot, const struct axis *axis)
{
    const bool is_x = axis == &plot->x;
    const char *unit = ticks_unit(&axis->scale, axis->unit).label;
    struct buffer text = {0};
    buffer_add_text(&text, axis->title);
    if (*unit)
        buffer_printf(&text, " (%s)", unit);
    const double room = is_x ? plot->area.width : plot->area.height + 12;
    const char *remark = axis->scale.kind == SCALE_LOG ? ", log scale" : "";
    if (label_width(FONT_BODY, buffer_text(&text)) + label_width(FONT_BODY, remark) <= room)
        buffer_add_text(&text, remark);

    const double middle = (axis->scale.start + axis->scale.end) / 2;
    const double out = is_x ? MARGIN_BOTTOM - 6 : left_margin(plot) - 11;
    const struct label label = {.at = beside(plot, axis, middle, out),
                                .room = room,
                                .font = FONT_BODY,
                                .anchor = ANCHOR_MIDDLE,
                                .reads_upwards = !is_x};
    label_draw(svg, label, buffer_text(&text));
    buffer_free(&text);
}

static void draw_axis(struct svg *svg, const struct plot *plot, const struct axis *axis)
{
    const bool is_x = axis == &plot->x;
    const double across = is_x ? plot->area.height : plot->area.width;
    struct ticks ticks;
    ticks_choose(&ticks, &axis->scale, axis->unit);

    struct svg_path grid = {svg};
    struct svg_path marks = {svg};
    svg_open(svg, "g", is_x ? "x-axis" : "y-axis");
    svg_path_to(&marks, beside(plot, axis, axis->scale.start, 0));
    svg_path_to(&marks, beside(plot, axis, axis->scale.end, 0));
    for (size_t i = 0; i < ticks.count; i++) {
        const char *text = ticks.items[i].label.text;
        const double along = scale_place(&axis->scale, ticks.items[i].value);
        add_stroke(&marks, plot, axis, along, *text ? TICK_LENGTH : MINOR_TICK_LENGTH);
        if (!*text)
            continue;
        if (fabs(along - axis->scale.start) >= 1)
            add_stroke(&grid, plot, axis, along, -across);
        struct label label = {.at = beside(plot, axis, along, TICK_LABEL_OFFSET),
                              .anchor = is_x ? ANCHOR_MIDDLE : ANCHOR_END,
                              .classes = "muted"};
        label.at.y += is_x ? 9 : 4;
        label_draw(svg, label, text);
    }
    svg_path_end(&grid, "grid");
    svg_path_end(&marks, "axis");
    if (axis->scale.strip) {
        add_stroke(&marks, plot, axis, scale_low_pixel(&axis->scale), -across);
        svg_path_end(&marks, "axis dotted");
    }
    draw_title(svg, plot, axis);
    svg_close(svg);
}

void plot_draw_axes(struct svg *svg, const struct plot *plot)
{
    if (plot->x.title)
        draw_axis(svg, plot, &plot->x);
    if (plot->y.title)
        draw_axis(svg, plot, &plot->y);
}

static void write_range(struct json *json, const char *key, const struct scale *scale)
{
    static const char *const strips[] = {
        [STRIP_NONE] = "", [STRIP_ZEROS] = "0", [STRIP_NEGATIVES] = "≤0"};
    json_open_object(json, key);
    json_number(json, "low", scale->low);
    json_number(json, "high", scale->high);
    json_bool(json, "isLog", scale->kind == SCALE_LOG);
    json_text(json, "strip", strips[scale->strip]);
    json_close_object(json);
}

void plot_write_axis(struct json *json, const char *key, const struct axis *axis,
                     const double *values, size_t count)
{
    struct extent extent = {0};
    extent_add(&extent, values, count);
    const struct scale other =
        scale_around(&extent, axis->scale.kind == SCALE_LOG ? SCALE_LINEAR : SCALE_LOG);
    json_open_object(json, key);
    json_text(json, "title", axis->title);
    json_text(json, "unit", axis->unit);
    json_bool(json, "isWhole", axis->scale.is_whole);
    json_number(json, "start", axis->scale.start);
    json_number(json, "end", axis->scale.end);
    write_range(json, "range", &axis->scale);
    if (other.kind != axis->scale.kind)
        write_range(json, "otherRange", &other);
    json_close_object(json);
}

void plot_draw_curve(struct svg *svg, const struct plot *plot, const struct curve *curve,
                     const char *classes)
{
    const double from = fmax(curve->from, plot->x.scale.low);
    const double to = fmin(curve->to, plot->x.scale.high);
    if (from > to)
        return;
    /* Without its strip, a log scale sends what is not positive out through the bottom. */
    struct scale y = plot->y.scale;
    y.start = scale_low_pixel(&y);
    y.strip = STRIP_NONE;

    struct svg_path path = {svg};
    for (int step = 0; step <= CURVE_STEPS; step++) {
        const double x = scale_between(&plot->x.scale, from, to, (double)step / CURVE_STEPS);
        const double value = curve->function(x, curve->context);
        if (isnan(value))
            svg_path_lift(&path);
        else
            svg_path_to(&path,
                        (struct point){scale_place(&plot->x.scale, x), scale_place(&y, value)});
    }
    svg_open_clipped(svg, (struct box){plot->area.x, y.end, plot->area.width, y.start - y.end});
    svg_path_end(&path, classes);
    svg_close(svg);
}
