/* The timeline view: a task graph's simulated schedule, its parallelism, and its speed-up. */
#include <stdlib.h>

#include "picture/sheet.h"
#include "tasks/machine.h"
#include "util/error.h"
#include "views/timeline/panel.h"

extern const char embedded_views_timeline_timeline_css[];

enum { PANELS_MAX = 4, PANEL_GAP = 24, USUAL_WIDTH = 900, CURVE_REACH = 64, CURVE_RUNS_MAX = 18 };

struct timeline_options {
    struct strlist processors;
    char *spawn_cost, *byte_cost;
};

struct picture {
    struct timeline_panel *panels;
    size_t count, left_out;
    struct caption caption;
};

/* The powers of two up to 64 or beyond, and `processors` in its place among them. */
static void plan_doublings(struct simulation *curve, uint32_t processors)
{
    curve->runs = xcalloc(CURVE_RUNS_MAX, sizeof(*curve->runs));
    for (uint32_t power = 1; power <= CURVE_REACH || power / 2 < processors; power *= 2) {
        if (power / 2 < processors && processors < power)
            curve->runs[curve->count++].processors = processors;
        if (power <= CURVE_REACH || power <= processors)
            curve->runs[curve->count++].processors = power;
    }
}

static int make_replay(struct replay *out, const struct profile *profile,
                       const struct timeline_options *options)
{
    const struct simulation *stored = &profile->simulation;
    struct simulation curve = {0};
    if (!options->processors.count)
        simulation_copy(&curve, stored);
    else if (task_processors_parse(&curve, &options->processors) < 0)
        return ERROR_FAILED;
    const uint32_t processors = task_processors_shown(&curve);
    if (curve.count < 2) {
        simulation_free(&curve);
        plan_doublings(&curve, processors);
    }
    curve.costs = task_costs_parse(options->spawn_cost, options->byte_cost, stored->costs);
    for (size_t i = 0; i < curve.count && (options->spawn_cost || options->byte_cost); i++)
        curve.runs[i].time = 0;
    replay_init(out, profile->graph, processors, curve);
    return 0;
}

static bool has_work(const struct profile *profile)
{
    for (size_t i = 0; profile->graph && i < profile->graph->vertex_count; i++)
        if (profile->graph->vertices[i].kind == VERTEX_SEGMENT && profile->graph->vertices[i].value)
            return true;
    return false;
}

static int add_panel(struct picture *picture, const struct view_input *input,
                     const struct view_source *source, const struct profile *profile,
                     const struct timeline_options *options)
{
    if (picture->count == PANELS_MAX) {
        picture->left_out++;
        return 0;
    }
    struct timeline_panel *panel = &picture->panels[picture->count];
    if (make_replay(&panel->replay, profile, options) < 0)
        return ERROR_FAILED;
    picture->count++;
    panel->name = caption_name_profile(input, source, profile);
    caption_add_drawn(&picture->caption, source, profile);
    caption_add_trouble(&picture->caption, panel->name, profile);
    return 0;
}

static int gather(struct picture *picture, const struct view_input *input,
                  const struct timeline_options *options)
{
    for (const struct view_source *source = input->sources;
         source < input->sources + input->source_count; source++)
        for (size_t i = 0; i < source->profile_count; i++)
            if (has_work(&source->profiles[i]) &&
                add_panel(picture, input, source, &source->profiles[i], options) < 0)
                return ERROR_FAILED;
    if (picture->count == 1)
        replace_string(&picture->panels->name, NULL);
    if (picture->left_out)
        strlist_take(&picture->caption.notices,
                     xformat("%zu more left out; choose with --job", picture->left_out));
    return 0;
}

static double lay_out(struct svg *svg, const void *content, struct box room)
{
    const struct picture *picture = content;
    const double top = room.y;
    if (svg) {
        svg_embed(svg, "style", embedded_views_timeline_timeline_css);
        /* What has no hue takes the colour of text from this. */
        svg_open(svg, "g", "field");
    }
    for (size_t i = 0; i < picture->count; i++)
        room.y += timeline_panel_lay_out(svg, &picture->panels[i], room) + PANEL_GAP;
    if (svg)
        svg_close(svg);
    return room.y - PANEL_GAP - top;
}

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    struct picture picture = {.panels = xcalloc(PANELS_MAX, sizeof(*picture.panels))};
    const struct sheet sheet = {&picture.caption, USUAL_WIDTH, PANEL_PLOT_HEIGHT, lay_out,
                                &picture};
    int result = gather(&picture, input, options);
    if (result < 0)
        goto done;
    result = sheet_draw(out, input, &sheet);
done:
    for (size_t i = 0; i < picture.count; i++) {
        replay_free(&picture.panels[i].replay);
        free(picture.panels[i].name);
    }
    free(picture.panels);
    caption_free(&picture.caption);
    return result;
}

static const struct option_spec specs[] = {
    {"processors", OPTION_LIST, offsetof(struct timeline_options, processors), .value_name = "LIST",
     .check = task_processors_check,
     .help = "how many to schedule on; of several, the most, and all go into the plot"},
    TASK_COST_OPTIONS(struct timeline_options),
};
static const struct option_table table = OPTION_TABLE(specs, struct timeline_options);

const struct view timeline_view = {
    .about = {.name = "timeline",
              .summary = "a parallel program's simulated schedule, and parallelism over time",
              .description =
                  "Draws what each processor runs, coloured by procedure and with the critical\n"
                  "path underlined; how many are busy; how many could be; and the speed-up.\n"
                  "\n"
                  "Processors and costs are those of the postprocessor 'simulate' if it has run,\n"
                  "and otherwise 8 and none.",
              .options = &table},
    .extension = "svg",
    .needs = "a task graph with some work",
    .fits = has_work,
    .draw = draw,
};
