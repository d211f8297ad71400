/* The history view: each series across commits, in panels above one another. */
#include <math.h>
#include <stdlib.h>

#include "picture/style.h"
#include "svg/document.h"
#include "util/error.h"
#include "util/text.h"
#include "views/history/hover.h"
#include "views/history/key.h"

extern const char embedded_views_history_history_css[];

enum {
    WIDTH = 960,
    WIDTH_MIN = 480, /* a narrower picture is scaled down */
    RIGHT_MARGIN = 12,
    KEY_GAP = 6,
    PLOT_HEIGHT_MIN = 70,
    PLOT_HEIGHT_LOW = 110,
    PLOT_HEIGHT_HIGH = 280,
    PLOT_HEIGHT_SHARED = 380,
    BINS_MIN = 10,
    BINS_MAX = 1000,
    COLUMNS_MAX = 10000, /* of all lines together */
};

/* To fit --height, the picture is scaled down this far before it loses panels. */
static const double SHRINK_MAX = 1.6;

struct layout {
    struct chart chart;
    struct panel panels[CHART_PANELS_MAX];
    size_t shown;
    struct commit_axis axis;
    struct usage usage;
    struct document document;
    double plot_height;
};

static bool has_samples(const struct profile *profile)
{
    return profile->outcome.kind == OUTCOME_OK && profile->series_count > 0;
}

static char *make_title(const struct chart *chart)
{
    const char *job = chart->panels->newest->profile->job;
    if (chart->input->settings->title)
        return xstrdup(chart->input->settings->title);
    for (size_t i = 1; i < chart->panel_count; i++)
        if (!text_equal(chart->panels[i].newest->profile->job, job))
            return xstrdup("Performance history");
    return xformat("History of %s", job);
}

static void add_source(struct buffer *out, const struct view_source *source)
{
    const struct number_text date = commit_date(source);
    buffer_add_text(out, source->label);
    if (*date.text)
        buffer_printf(out, " (%s)", date.text);
}

static char *make_subtitle(const struct chart *chart)
{
    const struct view_source *sources = chart->input->sources;
    const size_t count = chart->input->source_count;
    const struct strlist *machines = &chart->machines.list;
    struct buffer text = {0};
    if (count > 1 && sources->commit)
        buffer_printf(&text, "%zu commits, ", count);
    add_source(&text, sources);
    if (count > 1) {
        buffer_add_text(&text, " to ");
        add_source(&text, &sources[count - 1]);
    }
    if (chart->measured_count < count)
        buffer_printf(&text, "; %zu measured", chart->measured_count);
    if (machines->count == 1 && *machines->items[0])
        buffer_printf(&text, "; on %s", machines->items[0]);
    return buffer_detach(&text);
}

static void list_notices(struct layout *layout)
{
    const struct chart *chart = &layout->chart;
    const size_t all = chart->panel_names.list.count;
    struct strlist *notices = &layout->document.notices;
    strlist_free(notices);
    if (layout->shown < all)
        strlist_take(notices, xformat("Showing %zu of %zu series; choose with --job, --series or "
                                      "--metric.",
                                      layout->shown, all));
    for (const struct chart_job *job = chart->jobs; job < chart->jobs + chart->job_count; job++) {
        if (job->success_count)
            continue;
        const struct profile_summary *last = job->failures[job->failure_count - 1].profile;
        strlist_take(notices, xformat("%s has only failed: %s", last->job,
                                      *last->reason ? last->reason : outcome_name(last->outcome)));
    }
}

static size_t count_bins(const struct layout *layout)
{
    double lines = 0;
    for (size_t i = 0; i < layout->shown; i++)
        lines += (double)layout->panels[i].data->line_count;
    const double most = fmin(fmax(COLUMNS_MAX / lines, BINS_MIN), BINS_MAX);
    return (size_t)fmin(most, (double)layout->axis.count);
}

/* Places what depends on the width, and returns the height of all the body but the plots. */
static double place_across(struct layout *layout)
{
    list_notices(layout);
    const struct box body = document_body(&layout->document);
    double margin = 0;
    for (size_t i = 0; i < layout->shown; i++)
        margin = fmax(margin, fmax(history_panel_margin(&layout->panels[i], PLOT_HEIGHT_MIN),
                                   history_panel_margin(&layout->panels[i], PLOT_HEIGHT_HIGH)));
    layout->axis.left = body.x + margin;
    layout->axis.width = body.width - margin - RIGHT_MARGIN;
    layout->axis.bin_count = count_bins(layout);
    layout->usage = (struct usage){0};
    double height = KEY_GAP;
    for (size_t i = 0; i < layout->shown; i++) {
        lane_place(&layout->panels[i].lane, &layout->axis);
        history_panel_note_usage(&layout->usage, &layout->panels[i], &layout->axis);
        height += history_panel_frame_height(&layout->panels[i]);
    }
    return height + history_key_draw(NULL, &layout->chart, &layout->usage, body);
}

static void choose_height(struct layout *layout)
{
    struct document *document = &layout->document;
    const double shown = (double)layout->shown;
    const double frames = place_across(layout);
    layout->plot_height =
        round(fmin(fmax(PLOT_HEIGHT_SHARED / shown, PLOT_HEIGHT_LOW), PLOT_HEIGHT_HIGH));
    const double missing = frames + shown * layout->plot_height - document_body(document).height;
    document->height = ceil(missing / document->shrink);
}

static void fit_height(struct layout *layout)
{
    struct document *document = &layout->document;
    for (;;) {
        const double frames = place_across(layout);
        const double room = document_body(document).height - frames;
        layout->plot_height = floor(room / (double)layout->shown);
        if (layout->plot_height >= PLOT_HEIGHT_MIN)
            return;
        if (document->shrink >= SHRINK_MAX && layout->shown > 1)
            layout->shown -= 1 + layout->shown / 8;
        else
            document->shrink *= 1.1;
    }
}

static int draw_layout(struct buffer *out, const struct layout *layout)
{
    struct svg svg = {.out = out};
    struct box box = document_open(&svg, &layout->document);
    svg_open(&svg, "g", "key");
    box.y += history_key_draw(&svg, &layout->chart, &layout->usage, box) + KEY_GAP;
    svg_close(&svg);
    for (size_t i = 0; i < layout->shown; i++) {
        box.height = history_panel_frame_height(&layout->panels[i]) + layout->plot_height;
        history_panel_draw(&svg, &layout->panels[i], &layout->axis, box);
        box.y += box.height;
    }
    history_hover_write(&svg, layout->panels, layout->shown, &layout->axis);
    return document_close(&svg);
}

static int draw_chart(struct buffer *out, struct layout *layout)
{
    const struct chart *chart = &layout->chart;
    const struct view_settings *settings = chart->input->settings;
    const double width = settings->width ? (double)settings->width : WIDTH;
    char *title = make_title(chart);
    char *subtitle = make_subtitle(chart);
    layout->document = (struct document){width,
                                         (double)settings->height,
                                         fmax(WIDTH_MIN / width, 1),
                                         style_theme(settings),
                                         title,
                                         subtitle,
                                         .style = embedded_views_history_history_css};
    layout->axis = (struct commit_axis){chart->input->sources, chart->input->source_count};
    layout->shown = chart->panel_count;
    for (size_t i = 0; i < chart->panel_count; i++)
        history_panel_init(&layout->panels[i], chart, &chart->panels[i]);
    (settings->height ? fit_height : choose_height)(layout);
    const int result = draw_layout(out, layout);
    for (size_t i = 0; i < chart->panel_count; i++)
        history_panel_free(&layout->panels[i]);
    strlist_free(&layout->document.notices);
    free(subtitle);
    free(title);
    return result;
}

static int draw_timeline(struct buffer *out, const struct view_input *input)
{
    struct layout layout = {0};
    history_chart_init(&layout.chart, input);
    const int result = layout.chart.panel_count
                           ? draw_chart(out, &layout)
                           : error_set("no series matches --series and --metric; 'perf show' "
                                       "lists those of a commit");
    history_chart_free(&layout.chart);
    return result;
}

/* Files and compared revisions come as profiles, and so have no timeline yet. */
static int draw_history(struct buffer *out, const struct view_input *input, const void *options)
{
    (void)options;
    if (input->timeline)
        return draw_timeline(out, input);
    struct commit_summary *summaries = xcalloc(input->source_count, sizeof(*summaries));
    for (size_t i = 0; i < input->source_count; i++)
        summary_make(&summaries[i], input->sources[i].profiles, input->sources[i].profile_count);
    struct timeline timeline;
    struct view_input with_timeline = *input;
    timeline_build(&timeline, summaries, input->source_count);
    with_timeline.timeline = &timeline;
    const int result = draw_timeline(out, &with_timeline);
    timeline_free(&timeline);
    for (size_t i = 0; i < input->source_count; i++)
        summary_free(&summaries[i]);
    free(summaries);
    return result;
}

static const struct option_spec specs[] = {
    {"max-count", OPTION_INT, offsetof(struct view_history_options, max_count), 'n',
     .value_name = "N", .least = 1, .most = INT32_MAX, .help = "only the newest N commits"},
};
static const struct option_table options = OPTION_TABLE(specs, struct view_history_options);

const struct view history_view = {
    .about =
        {
            .name = "history",
            .summary = "each series across commits, with its steps, tags and failures",
            .description =
                "It follows first parents back from REV to the first measured commit, or over a\n"
                "range such as v1.0..HEAD. A line is the level on one machine, at the largest\n"
                "size, and only a change moves it. Behind it are the medians as measured, in a\n"
                "band that holds the middle half of the runs. Rings are commits of merged\n"
                "branches. Marks are those of 'perf log'. In a browser, hovering names the "
                "commit.\n",
            .options = &options,
        },
    .extension = "svg",
    .needs = "samples",
    .fits = has_samples,
    .draw = draw_history,
    .wants_history = true,
};
