/* The treemap view: calls as nested rectangles, with a table of functions beside them. */
#include <math.h>

#include "util/error.h"
#include "views/treemap/cells.h"
#include "views/treemap/functions.h"

extern const char embedded_views_treemap_treemap_css[];
extern const char embedded_views_treemap_functions_js[];
extern const char embedded_views_treemap_treemap_js[];

enum { TABLE_LEAST = 380, TABLE_MOST = 640, MAP_LEAST = 580, GAP = 16, KEY_HEIGHT = 22 };

struct treemap_options {
    bool shows_calls, merges_calls;
};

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
    treemap_draw_functions(svg, scene,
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
    .needs = "a call tree",
    .fits = call_picture_fits,
    .draw = draw,
};
