#include "site/sparkline.h"

#include <math.h>

#include "svg/shapes.h"

enum { WIDTH = 150, HEIGHT = 28, MARGIN = 4, POINTS_MAX = 60 };

/* The height spans at least this share of the values, so that a small change looks small. */
#define LEAST_SPAN 0.25

struct spark {
    const struct timeline_point *const *points;
    size_t count;
    double middle, half_span;
};

static struct spark spark_of(const struct track *track, size_t first)
{
    size_t start = track->count - 1;
    while (start && track->count - start < POINTS_MAX && track->points[start]->commit >= first)
        start--;
    struct spark spark = {track->points + start, track->count - start};
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < spark.count; i++) {
        low = fmin(low, spark.points[i]->level);
        high = fmax(high, spark.points[i]->level);
    }
    spark.middle = low / 2 + high / 2;
    spark.half_span = fmax(high / 2 - low / 2, fabs(spark.middle) * LEAST_SPAN / 2);
    return spark;
}

static struct point place_of(const struct spark *spark, size_t number)
{
    const double along = spark->count > 1 ? (double)number / (double)(spark->count - 1) : 1;
    const double above = spark->points[number]->level - spark->middle;
    const double up = spark->half_span > 0 ? above / spark->half_span : 0;
    return (struct point){MARGIN + along * (WIDTH - 2 * MARGIN),
                          HEIGHT / 2.0 - up * (HEIGHT / 2.0 - MARGIN)};
}

void sparkline_add(struct svg *svg, const struct track *track, size_t first)
{
    const struct spark spark = spark_of(track, first);
    struct buffer path = {0};
    for (size_t i = 0; i < spark.count; i++) {
        const struct point at = place_of(&spark, i);
        const bool starts = !i || spark.points[i]->is_break ||
                            spark.points[i]->profile->key != spark.points[i - 1]->profile->key;
        buffer_add_char(&path, starts ? 'M' : 'L');
        svg_add_coordinate(svg, &path, at.x);
        buffer_add_char(&path, ' ');
        svg_add_coordinate(svg, &path, at.y);
    }
    svg_open(svg, "svg", "spark blue");
    svg_number(svg, "width", WIDTH);
    svg_number(svg, "height", HEIGHT);
    svg_attribute(svg, "aria-hidden", "true");
    svg_open(svg, "path", NULL);
    svg_attribute(svg, "d", buffer_text(&path));
    svg_close(svg);
    const struct point newest = place_of(&spark, spark.count - 1);
    svg_open(svg, "circle", NULL);
    svg_number(svg, "cx", newest.x);
    svg_number(svg, "cy", newest.y);
    svg_number(svg, "r", 2.5);
    svg_close(svg);
    svg_close(svg);
    buffer_free(&path);
}
