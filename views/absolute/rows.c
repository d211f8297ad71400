/* Series without sizes: a row for each, with its samples, its middle half and its median. */
#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "svg/label.h"
#include "util/number.h"
#include "util/order.h"
#include "views/absolute/canvas.h"

enum { ROW_HEIGHT = 24, AXIS_HEIGHT = 46, FIGURES_WIDTH = 130, AXIS_INDENT = 44, DOTS_MAX = 100 };

double rows_height(const struct canvas *canvas)
{
    return (double)canvas->group->count * ROW_HEIGHT + AXIS_HEIGHT;
}

/* Of many samples, evenly spaced ranks are drawn, from the least to the greatest. */
static void draw_samples(struct svg *svg, const struct series *series, const struct scale *scale,
                         double middle)
{
    const size_t count = series->count < DOTS_MAX ? series->count : DOTS_MAX;
    double *sorted = xmemdup(series->values, series->count, sizeof(*sorted));
    order_sort(sorted, series->count);
    svg_open(svg, "g", "samples dots");
    for (size_t i = 0; i < count && count > 1; i++) {
        const double value = sorted[i * (series->count - 1) / (count - 1)];
        const double offset = (double)(i * 3 % 7) * 2 - 6;
        svg_circle(svg, NULL, (struct point){scale_place(scale, value), middle + offset}, 2);
    }
    svg_close(svg);
    free(sorted);
}

/* "12.3 ms (+4.2%)", against the same series in the first source, or else against the first row. */
static char *tell_median(const struct series_group *group, const struct group_member *member)
{
    const struct group_member *base = group->items;
    bool is_base = member == base;
    for (const struct group_member *other = group->items + group->count; other-- > group->items;) {
        if (!members_correspond(other, member))
            continue;
        is_base = other > member;
        base = other;
    }
    const double median = member->levels.items->median;
    const double base_median = base->levels.items->median;
    const struct number_text value = number_human(median, member->series->unit);
    if (is_base || median <= 0 || base_median <= 0)
        return xstrdup(value.text);
    return xformat("%s (%s)", value.text, number_change(median / base_median).text);
}

void rows_draw(struct svg *svg, const struct canvas *canvas, struct box box)
{
    const struct series_group *group = canvas->group;
    double room = AXIS_INDENT;
    for (size_t i = 0; i < group->count; i++)
        room = fmax(room, fmin(ceil(label_width(FONT_BODY, group->items[i].label)), box.width / 3));
    const double indent = room - AXIS_INDENT;
    struct plot plot = {.x = canvas->plot.y, .y = {{SCALE_LINEAR, 0, 1}, .unit = "count"}};
    plot_place(&plot,
               (struct box){box.x + indent, box.y, box.width - indent - FIGURES_WIDTH, box.height});
    plot_draw_axes(svg, &plot);
    const struct scale *x = &plot.x.scale;
    for (size_t i = 0; i < group->count; i++) {
        const struct group_member *member = &group->items[i];
        const struct level *level = member->levels.items;
        const double y = plot.area.y + plot.area.height * ((double)i + 0.5) / (double)group->count;
        const double low = scale_place(x, level->low);
        char *figures = tell_median(group, member);
        sheet_open_series(svg, i, "medians");
        label_draw(svg, (struct label){{box.x + room, y + 4}, room, FONT_BODY, ANCHOR_END},
                   member->label);
        svg_line(svg, "grid", (struct point){x->start, y}, (struct point){x->end, y});
        svg_rect(svg, "spread", (struct box){low, y - 9, scale_place(x, level->high) - low, 18});
        draw_samples(svg, member->series, x, y);
        canvas_draw_level(svg, member, level, (struct point){scale_place(x, level->median), y});
        label_draw(svg, (struct label){{x->end + 12, y + 4}, FIGURES_WIDTH, FONT_BODY}, figures);
        svg_close(svg);
        free(figures);
    }
}
