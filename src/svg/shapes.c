#include "svg/shapes.h"

#include <math.h>
#include <stdio.h>

void svg_line(struct svg *svg, const char *classes, struct point from, struct point to)
{
    struct svg_path path = {svg};
    svg_path_to(&path, from);
    svg_path_to(&path, to);
    svg_path_end(&path, classes);
}

void svg_circle(struct svg *svg, const char *classes, struct point centre, double radius)
{
    svg_open(svg, "circle", classes);
    svg_number(svg, "cx", centre.x);
    svg_number(svg, "cy", centre.y);
    svg_number(svg, "r", radius);
    svg_close(svg);
}

void svg_box_attributes(struct svg *svg, struct box box)
{
    svg_number(svg, "x", box.x);
    svg_number(svg, "y", box.y);
    svg_number(svg, "width", box.width);
    svg_number(svg, "height", box.height);
}

void svg_rect(struct svg *svg, const char *classes, struct box box)
{
    svg_open(svg, "rect", classes);
    svg_box_attributes(svg, box);
    svg_close(svg);
}

void svg_rounded_rect(struct svg *svg, const char *classes, struct box box, double radius)
{
    svg_open(svg, "rect", classes);
    svg_box_attributes(svg, box);
    svg_number(svg, "rx", radius);
    svg_close(svg);
}

void svg_outline(struct svg *svg, const char *classes, const char *steps)
{
    svg_open(svg, "path", classes);
    svg_attribute(svg, "d", steps);
    svg_close(svg);
}

void svg_tooltip(struct svg *svg, const char *text)
{
    svg_open(svg, "title", NULL);
    svg_content(svg, text);
    svg_close(svg);
}

void svg_open_clipped(struct svg *svg, struct box box)
{
    char id[32];
    char reference[40];
    snprintf(id, sizeof(id), "clip-%zu", ++svg->id_count);
    snprintf(reference, sizeof(reference), "url(#%s)", id);

    svg_open(svg, "clipPath", NULL);
    svg_attribute(svg, "id", id);
    svg_rect(svg, NULL, box);
    svg_close(svg);

    svg_open(svg, "g", NULL);
    svg_attribute(svg, "clip-path", reference);
}

static void add_point(struct svg_path *path, char command, struct point point)
{
    buffer_add_char(&path->steps, command);
    svg_add_coordinate(path->svg, &path->steps, point.x);
    buffer_add_char(&path->steps, ' ');
    svg_add_coordinate(path->svg, &path->steps, point.y);
}

void svg_path_to(struct svg_path *path, struct point point)
{
    add_point(path, path->is_pen_down ? 'L' : 'M', point);
    path->is_pen_down = true;
}

static struct point towards(struct point from, struct point to)
{
    enum { BEND = 6 };
    const double length = hypot(to.x - from.x, to.y - from.y);
    const double share = length > 0 ? fmin(BEND / length, 0.5) : 0;
    return (struct point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

void svg_path_route(struct svg_path *path, const struct point *points, size_t count)
{
    add_point(path, 'M', points[0]);
    for (size_t i = 1; i + 1 < count; i++) {
        add_point(path, 'L', towards(points[i], points[i - 1]));
        add_point(path, 'Q', points[i]);
        add_point(path, ' ', towards(points[i], points[i + 1]));
    }
    add_point(path, 'L', points[count - 1]);
}

void svg_path_lift(struct svg_path *path)
{
    path->is_pen_down = false;
}

void svg_path_end(struct svg_path *path, const char *classes)
{
    if (path->steps.length)
        svg_outline(path->svg, classes, buffer_text(&path->steps));
    buffer_free(&path->steps);
    svg_path_lift(path);
}
