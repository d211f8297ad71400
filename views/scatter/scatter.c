/* The scatter view: each series' samples against their sizes, with the models fitted to them. */
#include <math.h>
#include <stdlib.h>

#include "picture/caption.h"
#include "picture/style.h"
#include "plugin/view.h"
#include "svg/cloud.h"
#include "svg/document.h"
#include "svg/script.h"
#include "util/error.h"
#include "util/text.h"
#include "views/scatter/panel.h"

/* The grid of panels: how many columns, how large each panel is, and so how large the picture. */
struct layout {
    const struct panel *panels;
    size_t count; /* at least 1 */

    size_t columns;
    struct panel_room room;
};

enum {
    COLUMN_GAP = 32,
    ROW_GAP = 24,
    SINGLE_WIDTH = 720,
    COLUMN_WIDTH = 550,
    PANEL_WIDTH_MIN = 360,
    PLOT_HEIGHT_MIN = 170,
    PLOT_HEIGHT_MAX = 520,
};

#define PLOT_ASPECT 0.58
#define SHRINK_STEP 1.04

extern const char embedded_src_svg_scale_js[];
extern const char embedded_src_svg_ticks_js[];
extern const char embedded_src_svg_plot_js[];
extern const char embedded_src_svg_cloud_js[];
extern const char embedded_views_scatter_curves_js[];
extern const char embedded_views_scatter_pane_js[];
extern const char embedded_views_scatter_scatter_js[];
extern const char embedded_views_scatter_scatter_css[];

enum { PANELS_MAX = 60, LISTED_MAX = 20 };

struct picture {
    struct panel panels[PANELS_MAX];
    size_t panel_count;
    size_t wanted_count;
    struct caption caption;
};

static size_t usual_columns(size_t count)
{
    if (count <= 2)
        return count;
    return count <= 8 && count % 2 == 0 ? 2 : 3;
}

static size_t row_count(const struct layout *layout)
{
    return (layout->count + layout->columns - 1) / layout->columns;
}

static double row_height(const struct layout *layout, size_t row)
{
    double height = 0;
    for (size_t i = row * layout->columns; i < (row + 1) * layout->columns && i < layout->count;
         i++)
        height = fmax(height, panel_height(&layout->panels[i], &layout->room));
    return height;
}

static double grid_height(const struct layout *layout)
{
    double height = -ROW_GAP;
    for (size_t row = 0; row < row_count(layout); row++)
        height += row_height(layout, row) + ROW_GAP;
    return height;
}

static size_t columns_that_fit(const struct layout *layout, struct box body)
{
    const double columns = (body.width + COLUMN_GAP) / (PANEL_WIDTH_MIN + COLUMN_GAP);
    return (size_t)fmin(fmax(columns, 1), (double)layout->count);
}

static void set_columns(struct layout *layout, struct box body, size_t columns)
{
    layout->columns = columns;
    layout->room.width = floor((body.width + COLUMN_GAP) / (double)columns - COLUMN_GAP);
}

/* Shares the body's height among the plots. False if they get too little. */
static bool fill_body(struct layout *layout, struct box body, size_t columns, bool is_brief)
{
    set_columns(layout, body, columns);
    layout->room.is_brief = is_brief;
    layout->room.plot_height = 0;
    layout->room.plot_height = (body.height - grid_height(layout)) / (double)row_count(layout);
    return layout->room.plot_height >= PLOT_HEIGHT_MIN;
}

/* Tries the usual columns, then more of them, and then the same with brief panels. */
static bool fit_body(struct layout *layout, struct box body)
{
    const size_t most = columns_that_fit(layout, body);
    const size_t usual = usual_columns(layout->count);
    for (int is_brief = 0; is_brief <= 1; is_brief++)
        for (size_t columns = usual < most ? usual : most; columns <= most; columns++)
            if (fill_body(layout, body, columns, is_brief))
                return true;
    return false;
}

static void grow_to_fit(struct layout *layout, struct document *document)
{
    const struct box body = document_body(document);
    const size_t most = columns_that_fit(layout, body);
    const size_t usual = usual_columns(layout->count);
    set_columns(layout, body, usual < most ? usual : most);
    layout->room.plot_height = round(fmin(layout->room.width * PLOT_ASPECT, PLOT_HEIGHT_MAX));
    /* With no height, the body's falls short by just what the frame takes. */
    document->height = ceil((grid_height(layout) - body.height) / document->shrink);
}

/* Fills in the layout, and the document's width and height where they are 0. */
static void layout_choose(struct layout *layout, struct document *document)
{
    layout->room.cloud_bytes = CLOUD_PICTURE_BYTES / layout->count;
    if (document->width == 0)
        document->width = fmax(SINGLE_WIDTH, (double)usual_columns(layout->count) * COLUMN_WIDTH);

    document->shrink = 1;
    while (document_body(document).width < PANEL_WIDTH_MIN)
        document->shrink *= SHRINK_STEP;
    if (document->height == 0) {
        grow_to_fit(layout, document);
        return;
    }
    while (!fit_body(layout, document_body(document)))
        document->shrink *= SHRINK_STEP;
}

static void layout_draw(struct svg *svg, const struct layout *layout, struct box body)
{
    for (size_t i = 0; i < layout->count; i++) {
        const size_t column = i % layout->columns;
        if (i && !column)
            body.y += row_height(layout, i / layout->columns - 1) + ROW_GAP;
        const struct point corner = {body.x + (double)column * (layout->room.width + COLUMN_GAP),
                                     body.y};
        panel_draw(svg, &layout->panels[i], corner, &layout->room);
    }
}

static int check_models(const struct strlist *chosen)
{
    struct strlist known = {0};
    strlist_add_array(&known, (const char *[]){"all", "class", "none", NULL});
    strlist_add_array(&known, model_names);
    int result = 0;
    for (size_t i = 0; i < chosen->count && !result; i++) {
        if (strlist_has(&known, chosen->items[i]))
            continue;
        char *advice = text_suggest(chosen->items[i], strlist_array(&known));
        result = error_set("--models: there is no model '%s'; %s", chosen->items[i], advice);
        free(advice);
    }
    strlist_free(&known);
    return result;
}

static void add_profile(struct picture *picture, const struct view_input *input,
                        const struct view_source *source, const struct profile *profile,
                        const struct scatter_options *options)
{
    const size_t panels_before = picture->panel_count;
    char *name = caption_name_profile(input, source, profile);
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        if (!series->count || !view_wants_series(input->settings, series))
            continue;
        if (++picture->wanted_count > PANELS_MAX)
            continue;
        char *owner = caption_name_series(name, profile, series);
        panel_init(&picture->panels[picture->panel_count++], owner, series, options);
        free(owner);
    }
    const bool is_drawn = picture->panel_count > panels_before;
    if (is_drawn)
        caption_add_drawn(&picture->caption, source, profile);
    if (is_drawn || !profile_has_samples(profile))
        caption_add_trouble(&picture->caption, name, profile);
    free(name);
}

static void list_series(struct names *names, const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        char *name = xformat("%s (%s)", series->name, series->metric);
        if (series->count)
            names_intern(names, name);
        free(name);
    }
}

static int refuse_empty_choice(const struct view_input *input)
{
    struct names names = {0};
    for (size_t i = 0; i < input->source_count; i++)
        for (size_t j = 0; j < input->sources[i].profile_count; j++)
            list_series(&names, &input->sources[i].profiles[j]);
    struct buffer list = {0};
    for (size_t i = 0; i < names.list.count && i < LISTED_MAX; i++) {
        buffer_add_text(&list, i ? ", " : "");
        text_add_clean(&list, names.list.items[i]);
    }
    if (names.list.count > LISTED_MAX)
        buffer_printf(&list, " and %zu more", names.list.count - LISTED_MAX);
    const int result =
        list.length ? error_set("no series matches; choose with --series and --metric from: %s",
                                buffer_text(&list))
                    : error_set("there are no samples to draw");
    buffer_free(&list);
    names_free(&names);
    return result;
}

static int draw_picture(struct buffer *out, const struct picture *picture,
                        const struct view_input *input)
{
    const struct view_settings *settings = input->settings;
    char *title = caption_title(&picture->caption, input);
    char *subtitle = caption_subtitle(&picture->caption);
    struct document document = {.width = (double)settings->width,
                                .height = (double)settings->height,
                                .theme = style_theme(settings),
                                .title = settings->title ? settings->title : title,
                                .subtitle = subtitle,
                                .style = embedded_views_scatter_scatter_css};
    if (picture->wanted_count > picture->panel_count)
        strlist_take(&document.notices,
                     xformat("the first %zu of %zu series; choose others with --job, --series or "
                             "--metric",
                             picture->panel_count, picture->wanted_count));
    strlist_add_list(&document.notices, &picture->caption.notices);

    struct layout layout = {picture->panels, picture->panel_count};
    layout_choose(&layout, &document);
    struct svg svg = {.out = out};
    layout_draw(&svg, &layout, document_open(&svg, &document));
    svg_script(&svg,
               (const char *[]){embedded_src_svg_scale_js, embedded_src_svg_ticks_js,
                                embedded_src_svg_plot_js, embedded_src_svg_cloud_js,
                                embedded_views_scatter_curves_js, embedded_views_scatter_pane_js,
                                embedded_views_scatter_scatter_js, NULL});

    strlist_free(&document.notices);
    free(subtitle);
    free(title);
    return document_close(&svg);
}

static int draw(struct buffer *out, const struct view_input *input, const void *values)
{
    const struct scatter_options *options = values;
    if (check_models(&options->models) < 0)
        return ERROR_FAILED;

    struct picture picture = {0};
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        for (size_t j = 0; j < source->profile_count; j++)
            add_profile(&picture, input, source, &source->profiles[j], options);
    }
    const int result =
        picture.panel_count ? draw_picture(out, &picture, input) : refuse_empty_choice(input);
    for (size_t i = 0; i < picture.panel_count; i++)
        panel_free(&picture.panels[i]);
    caption_free(&picture.caption);
    return result;
}

static const char *const scale_names[] = {"auto", "linear", "log", NULL};

static const struct option_spec specs[] = {
    {"models", OPTION_LIST, offsetof(struct scatter_options, models), .value_name = "NAME",
     .help = "the curves to draw: models' names, class, all or none"},
    {"x-scale", OPTION_CHOICE, offsetof(struct scatter_options, x_scale), .value_name = "SCALE",
     .choices = scale_names, .fallback = "auto", .help = "the scale of the sizes"},
    {"y-scale", OPTION_CHOICE, offsetof(struct scatter_options, y_scale), .value_name = "SCALE",
     .choices = scale_names, .fallback = "auto", .help = "the scale of the values"},
    {"residuals", OPTION_FLAG, offsetof(struct scatter_options, has_residuals),
     .help = "add a plot of each sample's distance from the first curve"},
};

static const struct option_table table = OPTION_TABLE(specs, struct scatter_options);

const struct view scatter_view = {
    .about = {.name = "scatter",
              .summary = "samples against their sizes, with the fitted models",
              .description =
                  "Draws a panel for each series: its samples, its growth class, and a table of\n"
                  "the fitted models with their r². The bold curve is the class's robust fit; the\n"
                  "runner-up and the best other model are drawn as least-squares curves.\n"
                  "--models draws the least-squares curves that it names; `class` is the\n"
                  "bold curve alone.\n"
                  "\n"
                  "A series without sizes is drawn against the run number, with its median.\n"
                  "Many samples are drawn as density, with the outliers as dots.\n"
                  "In a browser: hover, drag to zoom, and click a model to show or hide it.",
              .options = &table},
    .extension = "svg",
    .needs = "samples",
    .fits = profile_has_samples,
    .draw = draw,
};
