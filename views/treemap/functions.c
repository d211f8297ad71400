#include "views/treemap/functions.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "svg/script.h"

enum { ROW_HEIGHT = 18, BASELINE = 13, PADDING = 4, FIGURE_WIDTH = 54, FIGURES = 5, ROWS_MAX = 60 };

/* `texts` are the name and then the figures. */
static void draw_row(struct svg *svg, struct box row, enum font font, const char *const *texts)
{
    const double name_end = row.x + row.width - PADDING - FIGURES * FIGURE_WIDTH;
    struct label label = {{row.x + PADDING, row.y + BASELINE}, name_end - row.x - PADDING, font};
    char *name = label_shorten(font, texts[0], label.room);
    label_draw(svg, label, name);
    free(name);
    label.anchor = ANCHOR_END;
    label.room = FIGURE_WIDTH;
    for (int i = 1; i <= FIGURES; i++) {
        label.at.x = name_end + i * FIGURE_WIDTH;
        label_draw(svg, label, texts[i]);
    }
}

static void draw_function(struct svg *svg, const struct call_scene *scene, struct box row,
                          const struct function_figures *figures)
{
    const char *unit = scene->tree->unit;
    const double calls = scene->tree->lacks_calls ? NAN : figures->calls;
    const struct number_text numbers[FIGURES] = {
        number_human(calls, "count"),
        number_human(figures->total, unit),
        number_human(figures->self, unit),
        number_human(figures->total / calls, unit),
        call_share_text(call_scene_share(scene, figures->total)),
    };
    const char *texts[1 + FIGURES] = {scene->names.items[figures->function]};
    for (size_t i = 0; i < FIGURES; i++)
        texts[1 + i] = numbers[i].text;
    draw_row(svg, row, FONT_SMALL, texts);
}

void treemap_draw_functions(struct svg *svg, const struct call_scene *scene, struct box box)
{
    /* The headings and the last line take a row each. */
    const double room = fmin(floor(box.height / ROW_HEIGHT) - 2, ROWS_MAX);
    const size_t shown = (size_t)fmin(room, (double)scene->listed_count);
    struct box row = {box.x, box.y, box.width, ROW_HEIGHT};
    svg_open_region(svg, "functions", box);
    draw_row(svg, row, FONT_SMALL_BOLD,
             (const char *[]){"function", "calls", "total", "self", "mean", "share"});
    for (size_t i = 0; i < shown; i++) {
        row.y += ROW_HEIGHT;
        if (i % 2 == 0)
            svg_rect(svg, "stripe", row);
        draw_function(svg, scene, row, &scene->functions[i]);
    }
    struct label rest = {
        {row.x + PADDING, row.y + ROW_HEIGHT - 2}, box.width, FONT_SMALL, .classes = "muted"};
    label_add_rest(svg, &rest, scene->function_count, shown);
    svg_close(svg);
}
