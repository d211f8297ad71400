#include "views/treemap/functions.h"

#include <math.h>
#include <stdlib.h>

#include "profile/size_tree.h"
#include "svg/label.h"
#include "svg/script.h"

enum { ROW_HEIGHT = 18, BASELINE = 13, PADDING = 4, FIGURE_WIDTH = 54, ROWS_MAX = 60 };

enum figure { FIGURE_CALLS, FIGURE_TOTAL, FIGURE_SELF, FIGURE_MEAN, FIGURE_SHARE, FIGURES };

/* `texts` are the name and then the figures, of which a tree without calls shows fewer. */
static void draw_row(struct svg *svg, const struct call_tree *tree, struct box row, enum font font,
                     const char *const *texts)
{
    const char *shown[FIGURES];
    int count = 0;
    for (enum figure figure = 0; figure < FIGURES; figure++)
        if (!tree->lacks_calls || (figure != FIGURE_CALLS && figure != FIGURE_MEAN))
            shown[count++] = texts[1 + figure];
    const double name_end = row.x + row.width - PADDING - count * FIGURE_WIDTH;
    struct label label = {{row.x + PADDING, row.y + BASELINE}, name_end - row.x - PADDING, font};
    char *name = label_shorten(font, texts[0], label.room);
    label_draw(svg, label, name);
    free(name);
    label.anchor = ANCHOR_END;
    label.room = FIGURE_WIDTH;
    for (int i = 0; i < count; i++) {
        label.at.x = name_end + (i + 1) * FIGURE_WIDTH;
        label_draw(svg, label, shown[i]);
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
    draw_row(svg, scene->tree, row, FONT_SMALL, texts);
}

void treemap_draw_functions(struct svg *svg, const struct call_scene *scene, struct box box)
{
    /* The headings and the last line take a row each. */
    const double room = fmin(floor(box.height / ROW_HEIGHT) - 2, ROWS_MAX);
    const size_t shown = (size_t)fmin(room, (double)scene->listed_count);
    struct box row = {box.x, box.y, box.width, ROW_HEIGHT};
    svg_open_region(svg, "functions", box);
    draw_row(svg, scene->tree, row, FONT_SMALL_BOLD,
             (const char *[]){size_tree_node_noun(scene->tree), "calls", "total", "self", "mean",
                              "share"});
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
