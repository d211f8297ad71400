#include "svg/shapes.h"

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

void svg_path_to(struct svg_path *path, struct point point)
{
    buffer_add_char(&path->steps, path->is_pen_down ? 'L' : 'M');
    svg_add_coordinate(path->svg, &path->steps, point.x);
    buffer_add_char(&path->steps, ' ');
    svg_add_coordinate(path->svg, &path->steps, point.y);
    path->is_pen_down = true;
}

void svg_path_lift(struct svg_path *path)
{
    path->is_pen_down = false;
}

void svg_path_end(struct svg_path *path, const char *classes)
{
    if (path->steps.length) {
        svg_open(path->svg, "path", classes);
        svg_attribute(path->svg, "d", buffer_text(&path->steps));
        svg_close(path->svg);
    }
    buffer_free(&path->steps);
    svg_path_lift(path);
}
