/* The scatter view: each series' samples against their sizes, with the models fitted to them. */
#include <stdlib.h>

#include "picture/caption.h"
#include "picture/style.h"
#include "plugin/view.h"
#include "svg/script.h"
#include "util/error.h"
#include "util/text.h"
#include "views/scatter/layout.h"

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
