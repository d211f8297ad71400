#include "views/history/branches.h"

#include <math.h>
#include <stdlib.h>

#include "svg/palette.h"

enum { RING_RADIUS = 3 };

/* Its value at the line's own size, or NaN. */
static double value_in(const struct merged_commit *merged, const struct timeline_point *like)
{
    const struct profile_summary *profile =
        summary_find_profile(&merged->summary, like->profile->key);
    const struct series_summary *series = profile && profile->outcome == OUTCOME_OK
                                              ? summary_find_series(profile, like->series, 0)
                                              : NULL;
    if (!series)
        return NAN;
    const double size = like->series->points->size;
    return isnan(size) || size == series->points->size
               ? series->points->median
               : like->value * summary_ratio(like->series, series);
}

static void add_rings(struct rings *out, const struct chart_line *line,
                      const struct merged_commit *merged, size_t count, size_t *near)
{
    while (*near + 1 < line->count && line->points[*near]->commit < merged->merge)
        ++*near;
    for (size_t i = 0; i < count; i++) {
        const double value = value_in(&merged[i], line->points[*near]);
        const double room = merged->merge ? 1 : 0.5;
        if (isfinite(value))
            *ARRAY_PUSH(out->items, out->count, out->capacity) = (struct ring){
                &merged[i], line->machine,
                (double)merged->merge - room * (double)(count - i) / (double)(count + 1), value};
    }
}

void rings_list(struct rings *out, const struct chart *chart, const struct chart_panel *panel)
{
    const struct timeline *timeline = chart->input->timeline;
    size_t *near = xcalloc(panel->line_count, sizeof(*near)); /* each line's point at the merge */
    *out = (struct rings){0};
    for (size_t start = 0, end = 1; end <= timeline->merged_count; end++) {
        if (end < timeline->merged_count &&
            timeline->merged[end].merge == timeline->merged[start].merge)
            continue;
        for (size_t i = 0; i < panel->line_count; i++)
            add_rings(out, &panel->lines[i], timeline->merged + start, end - start, &near[i]);
        start = end;
    }
    free(near);
}

void ring_draw(struct svg *svg, size_t machine, struct point centre)
{
    char *classes = xformat("line merged %s", palette_hue(machine));
    svg_open(svg, "circle", classes);
    svg_numbers(svg, "cx", "#", &centre.x);
    svg_numbers(svg, "cy", "#", &centre.y);
    svg_numbers(svg, "r", "#", (double[]){RING_RADIUS});
    svg_close(svg);
    free(classes);
}

/* Of rings that would cover each other, the first is drawn, so the picture's size has a limit. */
void rings_draw(struct svg *svg, const struct rings *rings, const struct commit_axis *axis,
                const struct scale *y)
{
    struct names taken = {0};
    for (size_t i = 0; i < rings->count; i++) {
        const struct ring *ring = &rings->items[i];
        const struct point centre = {commit_axis_place(axis, ring->place),
                                     scale_place(y, ring->value)};
        if (!(centre.y >= 0))
            continue;
        const size_t count = taken.list.count;
        const uint32_t cell[NAMES_KEY_PARTS] = {(uint32_t)(centre.x / (2 * RING_RADIUS)),
                                                (uint32_t)(centre.y / (2 * RING_RADIUS))};
        if (names_intern_key(&taken, cell) == count)
            ring_draw(svg, ring->machine, centre);
    }
    names_free(&taken);
}
