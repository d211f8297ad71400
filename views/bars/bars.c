/* The bars view: the values of a matrix side by side, in a panel for each unit. */
#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "util/error.h"
#include "util/text.h"
#include "views/bars/drawing.h"

extern const char embedded_views_bars_bars_css[];

enum {
    CHARTS_MAX = 8,
    CHART_GAP = 14,
    USUAL_WIDTH = 720,
    PLOT_ROWS = 13, /* the rows that count as one plot of the sheet */
    USUAL_PITCH = 24,
    DISTRIBUTION_PITCH = 34,
    PITCH_MAX = 64,
};

struct picture {
    struct chart *charts;
    size_t chart_count;
    struct caption caption;
};

static void make_charts(struct picture *picture, const struct readings *readings,
                        const struct bars_options *options)
{
    struct names units = {0};
    size_t left_out = 0;
    picture->charts = xcalloc(CHARTS_MAX, sizeof(*picture->charts));
    for (size_t i = 0; i < readings->count; i++) {
        const size_t unit = names_intern(&units, readings->items[i].series->unit);
        if (unit < CHARTS_MAX)
            chart_add(&picture->charts[unit], &readings->items[i]);
        else
            left_out++;
    }
    picture->chart_count = units.list.count < CHARTS_MAX ? units.list.count : CHARTS_MAX;
    for (size_t i = 0; i < picture->chart_count; i++) {
        picture->charts[i].options = options;
        chart_arrange(&picture->charts[i]);
        left_out += picture->charts[i].left_out_count;
    }
    if (left_out)
        strlist_take(
            &picture->caption.notices,
            xformat("%zu more left out; choose with --job, --series or --metric", left_out));
    if (readings->skipped_count)
        strlist_take(
            &picture->caption.notices,
            xformat("%zu series left out: not measured at that size", readings->skipped_count));
    names_free(&units);
}

/* The readings are in the order of their profiles. */
static void make_caption(struct caption *caption, const struct readings *readings,
                         const struct view_input *input)
{
    size_t next = 0;
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        for (size_t j = 0; j < source->profile_count; j++) {
            const struct profile *profile = &source->profiles[j];
            const size_t first = next;
            while (next < readings->count && readings->items[next].profile == profile)
                next++;
            if (next > first)
                caption_add_drawn(caption, source, profile);
            else if (profile_has_samples(profile))
                continue;
            char *name = caption_name_profile(input, source, profile);
            caption_add_trouble(caption, name, profile);
            free(name);
        }
    }
}

static double lay_out(struct svg *svg, const void *content, struct box room)
{
    const struct picture *picture = content;
    const double top = room.y;
    /* The sheet needs a measure that grows evenly with the room, so only drawing is capped. */
    const double pitch = fmin(room.height / PLOT_ROWS, svg ? (double)PITCH_MAX : HUGE_VAL);
    if (svg)
        svg_embed(svg, "style", embedded_views_bars_bars_css);
    for (size_t i = 0; i < picture->chart_count; i++) {
        if (svg)
            chart_draw(svg, &picture->charts[i], room, pitch);
        room.y += chart_height(&picture->charts[i], room.width, pitch) + CHART_GAP;
    }
    return room.y - CHART_GAP - top;
}

static int draw(struct buffer *out, const struct view_input *input, const void *values)
{
    const struct bars_options *options = values;
    if (options->stack && options->shows_distribution)
        return error_set("runs cannot be stacked; use --group with --distribution");
    if (options->stack && text_equal(options->stack, options->group))
        return error_set("--group and --stack need different variables");

    struct readings readings = {0};
    struct picture picture = {0};
    int result = readings_gather(&readings, input, options);
    if (result == 0) {
        make_charts(&picture, &readings, options);
        make_caption(&picture.caption, &readings, input);
        const double pitch = options->shows_distribution ? DISTRIBUTION_PITCH : USUAL_PITCH;
        const struct sheet sheet = {&picture.caption, USUAL_WIDTH, pitch * PLOT_ROWS, lay_out,
                                    &picture};
        result = sheet_draw(out, input, &sheet);
    }
    for (size_t i = 0; i < picture.chart_count; i++)
        chart_free(&picture.charts[i]);
    free(picture.charts);
    caption_free(&picture.caption);
    readings_free(&readings);
    return result;
}

static const struct option_spec specs[] = {
    {"group", OPTION_TEXT, offsetof(struct bars_options, group), .value_name = "VAR",
     .help = "a group of bars for each value of this variable"},
    {"stack", OPTION_TEXT, offsetof(struct bars_options, stack), .value_name = "VAR",
     .help = "a part of each bar for each value of this variable"},
    {"size", OPTION_LIST, offsetof(struct bars_options, sizes), .value_name = "N",
     .help = "the sizes to show, in place of the largest shared one"},
    {"distribution", OPTION_FLAG, offsetof(struct bars_options, shows_distribution),
     .help = "show the runs themselves"},
};

static const struct option_table table = OPTION_TABLE(specs, struct bars_options);

const struct view bars_view = {
    .about = {.name = "bars",
              .summary = "the matrix side by side, grouped or stacked",
              .description =
                  "Draws a bar for each series, in a panel for each unit. A bar is the median at\n"
                  "the largest shared size, and its error bar spans the middle half of the runs.\n"
                  "\n"
                  "VAR is a variable of the matrix, or job, name, metric, size, revision,\n"
                  "collector or machine. `--stack metric` stacks user and system time.",
              .options = &table},
    .extension = "svg",
    .needs = "samples",
    .fits = profile_has_samples,
    .draw = draw,
};
