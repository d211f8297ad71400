#include "picture/trace_page.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "picture/caption.h"
#include "picture/style.h"
#include "picture/trace_figure.h"
#include "svg/label.h"
#include "svg/script.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

extern const char embedded_src_picture_trace_css[];
extern const char embedded_src_picture_trace_layout_js[];
extern const char embedded_src_picture_trace_panel_js[];

enum {
    PANELS_MAX = 4,
    FILE_BYTES_MAX = 2000 * 1000,
    GRAPH_WIDTH = 1200,
    SCHEME_WIDTH = 1440,
    TRACE_HEIGHT = 960,
    HEADING_HEIGHT = 22,
    BAR_HEIGHT = 62,
    GAP = 18,
};

struct panel {
    const struct task_graph *graph;
    char *name;
    struct vertex_range range;
    struct task_path path;
    struct scheme_chart *chart; /* or NULL */
    struct outline outline;
    struct trace_layout layout;
};

struct page {
    struct panel panels[PANELS_MAX];
    size_t count;
    struct caption caption;
    const struct view_input *input;
    double trace_x; /* from the left of a panel */
};

bool trace_page_fits(const struct profile *profile)
{
    return profile->graph != NULL;
}

static int choose_range(struct panel *panel, const struct trace_options *options)
{
    const struct task_graph *graph = panel->graph;
    if (options->vertices && options->activation)
        return error_set("--activation and --vertices each choose a part; give one of them");
    if ((uint64_t)options->activation >= graph->activation_count)
        return error_set("%s has no activation %" PRId64 "; its last is %zu", panel->name,
                         options->activation, graph->activation_count - 1);
    panel->range = outline_range_of(graph, (uint32_t)options->activation);
    if (!options->vertices)
        return 0;
    const char *dash = strchr(options->vertices, '-');
    char *start = xstrndup(options->vertices, strcspn(options->vertices, "-"));
    int64_t first = 0;
    int64_t last = 0;
    const bool is_range = dash && number_parse_int(&first, start) &&
                          number_parse_int(&last, dash + 1) && first <= last;
    free(start);
    if (!is_range)
        return error_set("--vertices takes two rising numbers, such as 120-480, not '%s'",
                         options->vertices);
    if ((uint64_t)last >= graph->vertex_count)
        return error_set("%s has no vertex %" PRId64 "; its last is %zu", panel->name, last,
                         graph->vertex_count - 1);
    panel->range = (struct vertex_range){(uint32_t)first, (uint32_t)last};
    return 0;
}

static void find_panels(struct page *page)
{
    const struct view_input *input = page->input;
    size_t wanted = 0;
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        for (size_t j = 0; j < source->profile_count; j++) {
            const struct profile *profile = &source->profiles[j];
            if (!profile->graph || wanted++ >= PANELS_MAX)
                continue;
            struct panel *panel = &page->panels[page->count++];
            *panel = (struct panel){profile->graph, caption_name_profile(input, source, profile)};
            caption_add_drawn(&page->caption, source, profile);
            caption_add_trouble(&page->caption, panel->name, profile);
        }
    }
    if (wanted > page->count)
        strlist_take(
            &page->caption.notices,
            xformat("only the first %zu of %zu task graphs are drawn; choose others with --job",
                    page->count, wanted));
}

static int study(struct panel *panel, const struct page *page, const struct trace_options *options)
{
    if (choose_range(panel, options) < 0)
        return ERROR_FAILED;
    task_path_find(&panel->path, panel->graph);
    if (page->trace_x == 0)
        return 0;
    panel->chart = xmalloc(sizeof(*panel->chart));
    scheme_chart_make(panel->chart, panel->graph, &panel->path, &options->procedures,
                      SCHEME_ROWS_MAX / page->count);
    if (!panel->chart->row_count)
        return error_set("%s has no procedure %s; without --procedure all are drawn", panel->name,
                         strlist_quote_choices(&options->procedures).text);
    return 0;
}

static void add_notices(struct strlist *notices, const struct panel *panel)
{
    const struct outline *outline = &panel->outline;
    if (outline->folded_vertices)
        strlist_take(notices,
                     xformat("%s: %zu of %" PRIu32
                             " vertices are left out, to keep the file small. "
                             "A box marked … names the --activation or --vertices that draws it.",
                             panel->name, outline->folded_vertices,
                             outline->parts->last - outline->parts->first + 1));
    if (panel->chart && panel->chart->wanted_count > panel->chart->row_count)
        strlist_take(notices,
                     xformat("%s: only the first %zu of the scheme's %zu vertices are "
                             "drawn; choose others with --procedure",
                             panel->name, panel->chart->row_count, panel->chart->wanted_count));
}

static double height_of(const struct panel *panel)
{
    return fmax(panel->layout.parts->box.height, panel->chart ? panel->chart->height : 0);
}

/* The height of all that stands above a panel's figures. */
static double trim_of(double width)
{
    return HEADING_HEIGHT + trace_figure_key(NULL, (struct box){.width = width}) + BAR_HEIGHT;
}

static double measure(const struct page *page, double width)
{
    double height = -GAP;
    for (size_t i = 0; i < page->count; i++)
        height += trim_of(width) + height_of(&page->panels[i]) + GAP;
    return height;
}

static void lay_out(struct page *page, struct document *document, size_t step_limit)
{
    const double count = (double)page->count;
    double widest = 0;
    for (size_t i = 0; i < page->count; i++) {
        struct panel *panel = &page->panels[i];
        outline_make(&panel->outline, panel->graph, &panel->path, panel->range, step_limit);
        add_notices(&document->notices, panel);
        const struct box body = document_body(document);
        const double height = document->height > 0 ? body.height / count - trim_of(body.width) - GAP
                                                   : TRACE_HEIGHT / sqrt(count);
        trace_layout_make(
            &panel->layout, &panel->outline,
            (struct box){.width = body.width - page->trace_x,
                         .height = fmax(height, panel->chart ? panel->chart->height : 0)});
        widest = fmax(widest, page->trace_x + panel->layout.parts->box.width);
    }
    struct box body = document_body(document);
    while (body.width < widest ||
           (document->height > 0 && body.height < measure(page, body.width))) {
        document->shrink *= 1.02;
        body = document_body(document);
    }
    if (document->height == 0)
        document->height = ceil((measure(page, body.width) - body.height) / document->shrink);
}

static void draw_heading(struct svg *svg, const struct page *page, const struct panel *panel,
                         double width)
{
    const struct task_path *path = &panel->path;
    const size_t count = panel->graph->activation_count;
    struct buffer text = {0};
    if (page->count > 1)
        buffer_printf(&text, "%s · ", panel->name);
    buffer_printf(&text, "work %s · span %s", number_human((double)path->work, "ns").text,
                  number_human((double)path->span, "ns").text);
    if (path->span)
        buffer_printf(&text, " · parallelism %s",
                      number_human((double)path->work / (double)path->span, "count").text);
    buffer_printf(&text, " · %zu activation%s", count, text_plural(count));
    label_draw(svg, (struct label){{0, 13}, width, FONT_HEADING}, buffer_text(&text));
    buffer_free(&text);
}

static void open_moved(struct svg *svg, const char *classes, struct box box)
{
    svg_open_region(svg, classes, box);
    svg_numbers(svg, "transform", "translate(# #)", (double[]){box.x, box.y});
}

static void draw_panel(struct svg *svg, const struct page *page, const struct panel *panel,
                       struct box room)
{
    const double top = trim_of(room.width);
    open_moved(svg, "panel", (struct box){room.x, room.y, room.width, top + height_of(panel)});
    draw_heading(svg, page, panel, room.width);
    trace_figure_key(svg, (struct box){0, HEADING_HEIGHT, room.width});
    if (panel->chart) {
        open_moved(svg, "scheme", (struct box){0, top, SCHEME_CHART_WIDTH, panel->chart->height});
        scheme_chart_draw(svg, panel->chart);
        svg_close(svg);
    }
    open_moved(svg, "trace", (struct box){page->trace_x, top, room.width - page->trace_x});
    trace_figure_draw(svg, &panel->layout);
    svg_close(svg);

    const struct box bar = {0, top - BAR_HEIGHT + 6, room.width, BAR_HEIGHT - 16};
    struct label label = {{0, bar.y + 4}, room.width, FONT_BODY, .classes = "muted"};
    svg_open_region(svg, "bar", bar);
    label_add_paragraph(svg, &label,
                        "Each box is an activation, and runs from left to right; what it forks "
                        "hangs below it. A segment's width grows with the square root of its time.",
                        panel->chart ? 1 : 2);
    if (panel->chart)
        label_add_paragraph(
            svg, &label,
            "The scheme folds the trace by source line, and × says how often. "
            "Dashed arrows are calls; the darker an action, the more time it takes.",
            1);
    svg_close(svg);

    struct buffer data = {0};
    trace_figure_write(&(struct json){.out = &data}, &panel->layout, panel->chart);
    svg_data(svg, buffer_text(&data));
    buffer_free(&data);
    svg_close(svg);
}

static int draw_page(struct buffer *out, struct page *page, size_t step_limit)
{
    const struct view_settings *settings = page->input->settings;
    const double usual_width = page->trace_x > 0 ? SCHEME_WIDTH : GRAPH_WIDTH;
    char *title = caption_title(&page->caption, page->input);
    char *subtitle = caption_subtitle(&page->caption);
    struct document document = {.width = settings->width ? (double)settings->width : usual_width,
                                .height = (double)settings->height,
                                .shrink = 1,
                                .theme = style_theme(settings),
                                .title = settings->title ? settings->title : title,
                                .subtitle = *subtitle ? subtitle : NULL,
                                .style = embedded_src_picture_trace_css};
    strlist_add_array(&document.notices, strlist_array(&page->caption.notices));
    lay_out(page, &document, step_limit);

    struct svg svg = {.out = out};
    struct box room = document_open(&svg, &document);
    for (size_t i = 0; i < page->count; i++) {
        struct panel *panel = &page->panels[i];
        draw_panel(&svg, page, panel, room);
        room.y += trim_of(room.width) + height_of(panel) + GAP;
        trace_layout_free(&panel->layout);
        outline_free(&panel->outline);
    }
    svg_script(&svg, (const char *[]){embedded_src_picture_trace_layout_js,
                                      embedded_src_picture_trace_panel_js, NULL});
    strlist_free(&document.notices);
    free(subtitle);
    free(title);
    return document_close(&svg);
}

int trace_page_draw(struct buffer *out, const struct view_input *input,
                    const struct trace_options *options, bool shows_scheme)
{
    struct page page = {.input = input, .trace_x = shows_scheme ? SCHEME_CHART_WIDTH + GAP : 0};
    find_panels(&page);
    int result = page.count ? 0 : error_set("there is no task graph to draw");
    for (size_t i = 0; i < page.count && !result; i++)
        result = study(&page.panels[i], &page, options);

    const size_t start = out->length;
    for (size_t steps = (size_t)options->limit; !result; steps = steps * 2 / 3) {
        result = draw_page(out, &page, steps / page.count);
        if (out->length - start <= FILE_BYTES_MAX || !steps)
            break;
        buffer_resize(out, start);
    }
    for (size_t i = 0; i < page.count; i++) {
        struct panel *panel = &page.panels[i];
        if (panel->chart)
            scheme_chart_free(panel->chart);
        free(panel->chart);
        task_path_free(&panel->path);
        free(panel->name);
    }
    caption_free(&page.caption);
    return result;
}
