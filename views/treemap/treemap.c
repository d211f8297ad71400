/* The treemap view: calls as nested rectangles, with a table of functions beside them. */
#include <math.h>
#include <stdlib.h>

#include "picture/call_picture.h"
#include "profile/size_tree.h"
#include "svg/label.h"
#include "svg/script.h"
#include "util/error.h"
#include "views/treemap/cells.h"

extern const char embedded_views_treemap_treemap_css[];
extern const char embedded_views_treemap_functions_js[];
extern const char embedded_views_treemap_treemap_js[];

enum { TABLE_LEAST = 380, TABLE_MOST = 640, MAP_LEAST = 580, GAP = 16, KEY_HEIGHT = 22 };

struct treemap_options {
    bool shows_calls, merges_calls;
};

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
    const double calls = scene->tree->lacks_calls || figures->calls <= 0 ? NAN : figures->calls;
    const struct number_text numbers[FIGURES] = {
        number_human(calls, "count"),
        number_human(figures->total, unit),
        number_human(figures->self, unit),
        number_human(figures->is_inlined ? NAN : figures->total / calls, unit),
        call_scene_share_text(scene, figures->total),
    };
    const char *texts[1 + FIGURES] = {scene->names.items[figures->function]};
    for (size_t i = 0; i < FIGURES; i++)
        texts[1 + i] = numbers[i].text;
    draw_row(svg, scene->tree, row, FONT_SMALL, texts);
}

/* functions.js draws the table again, for the current root. */
static void draw_functions(struct svg *svg, const struct call_scene *scene, struct box box)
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

static double best_height(const struct call_scene *scene, double width)
{
    (void)scene;
    return round(width / 2);
}

static void draw_area(struct svg *svg, const struct call_scene *scene, struct box area,
                      uint32_t rank_limit)
{
    const double table = fmin(fmax(round(area.width * 0.36), TABLE_LEAST), TABLE_MOST);
    const struct box map = {area.x, area.y, floor(area.width - table - GAP),
                            area.height - KEY_HEIGHT};
    const double key_line = area.y + area.height - 2;
    treemap_draw_cells(svg, scene, map, rank_limit);
    treemap_draw_key(svg, (struct point){map.x, key_line});
    call_cell_key(svg, (struct point){map.x + map.width, key_line});
    draw_functions(svg, scene,
                   (struct box){area.x + area.width - table, area.y, table, area.height});
}

static int draw(struct buffer *out, const struct view_input *input, const void *values)
{
    const struct treemap_options *options = values;
    if (options->shows_calls && options->merges_calls)
        return error_set("--calls and --no-calls contradict each other; give one of them");
    const struct call_picture picture = {
        .style = embedded_views_treemap_treemap_css,
        .scripts = (const char *[]){embedded_views_treemap_functions_js,
                                    embedded_views_treemap_treemap_js, NULL},
        .order = CALLS_BY_COST,
        .single_calls = options->shows_calls    ? SINGLE_CALLS_ALWAYS
                        : options->merges_calls ? SINGLE_CALLS_NEVER
                                                : SINGLE_CALLS_AUTO,
        .least_width = MAP_LEAST + GAP + TABLE_LEAST,
        .least_height = 260,
        .best_height = best_height,
        .draw = draw_area,
    };
    return call_picture_draw(out, input, &picture);
}

static const struct option_spec specs[] = {
    {"calls", OPTION_FLAG, offsetof(struct treemap_options, shows_calls),
     .help = "show each single call; the default for up to 300 calls"},
    {"no-calls", OPTION_FLAG, offsetof(struct treemap_options, merges_calls),
     .help = "merge the calls that have the same path"},
};

static const struct option_table table = OPTION_TABLE(specs, struct treemap_options);

const struct view treemap_view = {
    .about = {.name = "treemap",
              .summary = "calls as nested rectangles, with a table of functions",
              .description =
                  "Draws each call inside its caller, with area by time, from green at 0% to red\n"
                  "at 100% of the root's time. The room that callees leave is a call's own time.\n"
                  "\n"
                  "In a browser, click to zoom, press Escape to return, search for functions, and\n"
                  "sort the table by its headings.",
              .options = &table},
    .extension = "svg",
    .needs = "a call tree (as from the collector sample)",
    .fits = call_picture_fits,
    .draw = draw,
};
