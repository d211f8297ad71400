#include "views/absolute/canvas.h"

#include "picture/sheet.h"
#include "util/number.h"

void canvas_draw_level(struct svg *svg, const struct group_member *member,
                       const struct level *level, struct point at)
{
    const char *unit = member->series->unit;
    struct buffer details = {0};
    if (member->series->sizes)
        buffer_printf(&details, "size %s; ", number_exact(level->size).text);
    if (level->count == 1)
        buffer_add_text(&details, number_human(level->median, unit).text);
    else
        buffer_printf(&details, "median %s of %zu samples; half of them from %s to %s",
                      number_human(level->median, unit).text, level->count,
                      number_human(level->low, unit).text, number_human(level->high, unit).text);
    sheet_open_tip(svg, xstrdup(member->label), buffer_detach(&details));
    svg_circle(svg, "target", at, 7);
    svg_circle(svg, "fill", at, member->series->sizes ? 3 : 4.5);
    svg_close(svg);
}
