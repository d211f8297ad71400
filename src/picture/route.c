#include "picture/route.h"

#include <math.h>

enum { BEND = 6 };

static void add_point(struct svg_path *path, char command, struct point point)
{
    buffer_add_char(&path->steps, command);
    svg_add_coordinate(path->svg, &path->steps, point.x);
    buffer_add_char(&path->steps, ' ');
    svg_add_coordinate(path->svg, &path->steps, point.y);
}

static struct point towards(struct point from, struct point to)
{
    const double length = hypot(to.x - from.x, to.y - from.y);
    const double share = length > 0 ? fmin(BEND / length, 0.5) : 0;
    return (struct point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

void route_add(struct svg_path *path, const struct point *points, size_t count)
{
    add_point(path, 'M', points[0]);
    for (size_t i = 1; i + 1 < count; i++) {
        add_point(path, 'L', towards(points[i], points[i - 1]));
        add_point(path, 'Q', points[i]);
        add_point(path, ' ', towards(points[i], points[i + 1]));
    }
    add_point(path, 'L', points[count - 1]);
}
