#include "svg/placer.h"

#include <math.h>
#include <stdlib.h>

enum { NEAREST = 8, FARTHEST = 14, STEP = 6, DESCENT = 3 };

void placer_reserve(struct placer *placer, struct box box)
{
    *ARRAY_PUSH(placer->taken, placer->count, placer->capacity) = box;
}

void placer_reserve_dot(struct placer *placer, struct point centre, double radius)
{
    placer_reserve(placer,
                   (struct box){centre.x - radius, centre.y - radius, 2 * radius, 2 * radius});
}

void placer_reserve_line(struct placer *placer, struct point from, struct point to)
{
    const struct point span = {to.x - from.x, to.y - from.y};
    const size_t steps = (size_t)(hypot(span.x, span.y) / STEP) + 1;
    for (size_t i = 0; i <= steps; i++) {
        const double share = (double)i / (double)steps;
        placer_reserve_dot(placer, (struct point){from.x + share * span.x, from.y + share * span.y},
                           1);
    }
}

static bool is_free(const struct placer *placer, struct box box)
{
    const struct box area = placer->area;
    if (box.x < area.x + 2 || box.x + box.width > area.x + area.width || box.y < area.y ||
        box.y + box.height > area.y + area.height)
        return false;
    for (size_t i = 0; i < placer->count; i++) {
        const struct box other = placer->taken[i];
        if (box.x < other.x + other.width + 2 && other.x < box.x + box.width + 2 &&
            box.y < other.y + other.height && other.y < box.y + box.height)
            return false;
    }
    return true;
}

bool placer_draw(struct svg *svg, struct placer *placer, struct point point, enum font font,
                 const char *text)
{
    static const struct point sides[] = {{1, 0},  {-1, 0}, {-1, -1}, {1, 1},
                                         {0, -1}, {0, 1},  {1, -1},  {-1, 1}};
    struct box box = {.width = label_width(font, text), .height = label_line_height(font) - 2};
    for (int gap = NEAREST; gap <= FARTHEST; gap += STEP) {
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            const struct point side = sides[i];
            const double reach = gap / hypot(side.x, side.y);
            box.x = point.x + side.x * reach + (side.x - 1) * box.width / 2;
            box.y = point.y + side.y * reach + (side.y - 1) * box.height / 2;
            if (!is_free(placer, box))
                continue;
            /* Anchored at the point's end, it stays close in a narrower font. */
            const struct label label = {
                .at = {box.x + (1 - side.x) * box.width / 2, box.y + box.height - DESCENT},
                .font = font,
                .anchor = side.x > 0   ? ANCHOR_START
                          : side.x < 0 ? ANCHOR_END
                                       : ANCHOR_MIDDLE};
            label_draw(svg, label, text);
            placer_reserve(placer, box);
            return true;
        }
    }
    return false;
}

void placer_free(struct placer *placer)
{
    free(placer->taken);
}
