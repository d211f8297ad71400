#include "picture/call_picture.h"

#include <math.h>
#include <stdlib.h>

#include "picture/style.h"
#include "profile/size_tree.h"
#include "svg/document.h"
#include "svg/label.h"
#include "svg/script.h"
#include "util/error.h"
#include "util/text.h"

extern const char embedded_src_picture_calls_css[];
extern const char embedded_src_picture_call_scene_js[];
extern const char embedded_src_picture_slices_js[];
extern const char embedded_src_picture_call_panel_js[];

enum {
    PANELS_MAX = 12,
    DATA_BYTES = 1200 * 1000, /* these two are for all panels together */
    STILL_BYTES = 600 * 1000,
    FEW_CALLS = 300,
    DEFAULT_WIDTH = 1200,
    HEADING_HEIGHT = 20,
    BAR_HEIGHT = 30,
    PANEL_GAP = 18,
    MARK_SIZE = 7,
};

struct panel {
    const struct view_source *source;
    const struct profile *profile;
    char *name;
    struct call_tree single_calls; /* empty where paths are merged */
    const struct profile *old;     /* what it is compared with, or NULL */
    struct call_changes changes;
    struct call_scene scene;
    double height; /* of its area */
};

struct page {
    const struct call_picture *picture;
    struct panel panels[PANELS_MAX];
    size_t count, wanted_count;
    bool is_comparison;
};

bool call_picture_fits(const struct profile *profile)
{
    return profile->tree.count > 0;
}

/* "sort (complexity) at 1a2b3c4", or a file's name. */
static char *name_panel(const struct view_source *source, const struct profile_header *header)
{
    const bool is_file = !source->commit && !text_equal(source->label, PROFILE_WORK);
    if (is_file && source->profile_count == 1 && source->label)
        return xstrdup(source->label);
    struct buffer name = {0};
    buffer_add_text(&name, header->job ? header->job : "unnamed job");
    if (header->collector && !is_file)
        buffer_printf(&name, " (%s)", header->collector);
    if (source->label)
        buffer_printf(&name, " %s %s", is_file ? "in" : "at", source->label);
    return buffer_detach(&name);
}

static size_t count_trees(const struct view_source *source)
{
    size_t count = 0;
    for (size_t i = 0; i < source->profile_count; i++)
        count += call_picture_fits(&source->profiles[i]);
    return count;
}

/* The profile in `there` with the same cost and job. Two lone trees may be of different jobs. */
static const struct profile *find_counterpart(const struct profile *profile,
                                              const struct view_source *here,
                                              const struct view_source *there)
{
    const bool are_alone = count_trees(here) == 1 && count_trees(there) == 1;
    const struct profile *found = NULL;
    for (size_t i = 0; i < there->profile_count; i++) {
        const struct profile *other = &there->profiles[i];
        if (!call_picture_fits(other) || !text_equal(other->tree.metric, profile->tree.metric) ||
            !text_equal(other->tree.unit, profile->tree.unit))
            continue;
        const bool is_same_job = text_equal(other->header.job, profile->header.job) &&
                                 text_equal(other->header.collector, profile->header.collector);
        if ((are_alone || is_same_job) &&
            (!found || text_equal(other->header.machine, profile->header.machine)))
            found = other;
    }
    return found;
}

static void find_panels(struct page *page, const struct view_input *input)
{
    page->is_comparison = page->picture->shows_changes && input->source_count == 2;
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        for (size_t j = 0; j < source->profile_count; j++) {
            const struct profile *profile = &source->profiles[j];
            if (!call_picture_fits(profile))
                continue;
            const struct profile *other =
                page->is_comparison ? find_counterpart(profile, source, &input->sources[1 - i])
                                    : NULL;
            if ((other && i == 0) || page->wanted_count++ >= PANELS_MAX)
                continue;
            char *name = name_panel(source, &profile->header);
            page->panels[page->count++] = (struct panel){
                source, profile,
                other ? xformat("%s against %s", name, input->sources->label) : xstrdup(name),
                .old = other};
            free(name);
        }
    }
}

static bool has_sampled_stacks(const struct profile *profile)
{
    return profile->tree.lacks_calls || profile->tree.is_sampled;
}

static void build_scene(struct panel *panel, const struct page *page)
{
    const struct profile *profile = panel->profile;
    const enum single_calls wish = page->picture->single_calls;
    const size_t bytes = DATA_BYTES / page->count;
    if (profile->calls.count &&
        (wish == SINGLE_CALLS_ALWAYS ||
         (wish == SINGLE_CALLS_AUTO && profile->calls.count <= FEW_CALLS))) {
        call_log_as_tree(&panel->single_calls, &profile->calls, &profile->tree);
        call_scene_init(&panel->scene, &panel->single_calls, NULL, CALLS_AS_MADE, bytes);
    } else {
        if (panel->old)
            call_changes_find(&panel->changes, &panel->old->tree, &profile->tree,
                              has_sampled_stacks(profile));
        call_scene_init(&panel->scene, &profile->tree, panel->changes.paths, page->picture->order,
                        bytes);
    }
}

static void add_notices(struct strlist *notices, const struct panel *panel, const struct page *page)
{
    const struct profile *profile = panel->profile;
    char *owner = page->count > 1 ? xformat("%s: ", panel->name) : xstrdup("");
    if (page->is_comparison && !panel->old)
        strlist_take(
            notices,
            xformat(
                "%sthe other side has no call tree of this job and metric, so no changes are shown",
                owner));
    if (panel->old && panel->old->outcome.kind != OUTCOME_OK)
        strlist_take(notices, xformat("%sthe old side failed, so it may lack calls", owner));
    if (panel->changes.gone_notice)
        strlist_take(notices, xformat("%s%s", owner, panel->changes.gone_notice));
    if (panel->scene.left_out)
        strlist_take(notices, xformat("%sthe smallest %zu of %zu call paths are left out, to keep "
                                      "the file small; --root shows a part in more detail",
                                      owner, panel->scene.left_out, panel->scene.tree->count));
    if (page->picture->single_calls == SINGLE_CALLS_ALWAYS && !profile->calls.count)
        strlist_take(notices, xformat("%scalls are merged by path: single calls are kept only for "
                                      "logs of up to %d calls",
                                      owner, CALL_LOG_MAX));
    if (profile->outcome.kind != OUTCOME_OK)
        strlist_take(notices,
                     xformat("%sfailed: %s", owner,
                             profile->outcome.reason ? profile->outcome.reason
                                                     : outcome_name(profile->outcome.kind)));
    for (size_t i = 0; i < profile->warnings.count; i++)
        strlist_take(notices, xformat("%s%s", owner, profile->warnings.items[i]));
    free(owner);
}

/* "single calls · wall · x86-8c" */
static char *describe_panel(const struct panel *panel)
{
    const char *parts[] = {panel->profile->tree.metric, panel->profile->header.machine,
                           panel->source->subject};
    struct buffer text = {0};
    if (text_equal(parts[0], SIZE_TREE_METRIC))
        buffer_add_text(&text, "files, sections and symbols");
    else
        buffer_add_text(&text, panel->single_calls.count ? "single calls" : "calls merged by path");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] && *parts[i])
            buffer_printf(&text, " · %s", parts[i]);
    return buffer_detach(&text);
}

/* Sets the document's size, and shares out its height between the panels. */
static void choose_sizes(struct page *page, struct document *document)
{
    const struct call_picture *picture = page->picture;
    const double count = (double)page->count;
    const double trim = count * BAR_HEIGHT + (count - 1) * PANEL_GAP +
                        (page->count > 1 ? count * HEADING_HEIGHT : 0);
    const bool has_height = document->height > 0;
    document->shrink = 1;
    struct box body = document_body(document);
    while (body.width < picture->least_width ||
           (has_height && body.height < trim + count * picture->least_height)) {
        document->shrink *= 1.02;
        body = document_body(document);
    }
    double needed = trim;
    for (size_t i = 0; i < page->count; i++) {
        struct panel *panel = &page->panels[i];
        panel->height = has_height ? floor((body.height - trim) / count)
                                   : picture->best_height(&panel->scene, body.width);
        needed += panel->height;
    }
    if (!has_height)
        document->height = ceil((needed - body.height) / document->shrink);
}

/* Draws fewer and fewer calls, until they fit in the panel's share of the file. */
static void draw_area(struct svg *svg, const struct page *page, const struct call_scene *scene,
                      struct box area)
{
    const struct svg before = *svg;
    const size_t start = svg->out->length;
    for (uint32_t limit = (uint32_t)scene->count;; limit = limit * 2 / 3) {
        page->picture->draw(svg, scene, area, limit);
        if (svg->out->length - start <= STILL_BYTES / page->count || !limit)
            return;
        *svg = before;
        buffer_resize(svg->out, start);
    }
}

/* Returns where the panel ends. */
static double draw_panel(struct svg *svg, const struct page *page, const struct panel *panel,
                         struct box room)
{
    svg_open(svg, "g", "panel");
    if (page->count > 1) {
        char *about = describe_panel(panel);
        char *heading = xformat("%s · %s", panel->name, about);
        label_draw(svg, (struct label){{room.x, room.y + 13}, room.width, FONT_HEADING}, heading);
        room.y += HEADING_HEIGHT;
        free(heading);
        free(about);
    }
    char *root = call_scene_describe(&panel->scene, 0);
    svg_open_region(svg, "bar", (struct box){room.x, room.y, room.width, BAR_HEIGHT});
    label_draw(svg, (struct label){{room.x, room.y + 16}, room.width, FONT_BODY}, root);
    svg_close(svg);
    free(root);

    const struct box area = {room.x, room.y + BAR_HEIGHT, room.width, panel->height};
    draw_area(svg, page, &panel->scene, area);

    struct buffer data = {0};
    call_scene_write(&(struct json){.out = &data}, &panel->scene);
    svg_data(svg, buffer_text(&data));
    buffer_free(&data);
    svg_close(svg);
    return area.y + area.height;
}

static void add_scripts(struct svg *svg, const struct call_picture *picture)
{
    struct strlist sources = {0};
    strlist_add_array(&sources, (const char *[]){embedded_src_picture_call_scene_js,
                                                 embedded_src_picture_slices_js,
                                                 embedded_src_picture_call_panel_js, NULL});
    strlist_add_array(&sources, picture->scripts);
    svg_script(svg, strlist_array(&sources));
    strlist_free(&sources);
}

static int draw_page(struct buffer *out, struct page *page, const struct view_settings *settings)
{
    const bool is_alone = page->count == 1;
    char *title =
        is_alone ? xstrdup(page->panels[0].name) : xformat("%zu call trees", page->wanted_count);
    char *subtitle = is_alone ? describe_panel(&page->panels[0]) : NULL;
    char *style = xformat("%s%s", embedded_src_picture_calls_css, page->picture->style);
    struct document document = {.width = settings->width ? (double)settings->width : DEFAULT_WIDTH,
                                .height = (double)settings->height,
                                .theme = style_theme(settings),
                                .title = settings->title ? settings->title : title,
                                .subtitle = subtitle,
                                .style = style};
    if (page->wanted_count > page->count)
        strlist_take(
            &document.notices,
            xformat("only the first %zu are drawn; choose others with --job", page->count));
    for (size_t i = 0; i < page->count; i++)
        add_notices(&document.notices, &page->panels[i], page);
    choose_sizes(page, &document);

    struct svg svg = {.out = out};
    struct box room = document_open(&svg, &document);
    for (size_t i = 0; i < page->count; i++)
        room.y = draw_panel(&svg, page, &page->panels[i], room) + PANEL_GAP;
    add_scripts(&svg, page->picture);

    strlist_free(&document.notices);
    free(style);
    free(subtitle);
    free(title);
    return document_close(&svg);
}

int call_picture_draw(struct buffer *out, const struct view_input *input,
                      const struct call_picture *picture)
{
    struct page page = {picture};
    find_panels(&page, input);
    if (!page.count)
        return error_set("there is no call tree to draw");
    for (size_t i = 0; i < page.count; i++)
        build_scene(&page.panels[i], &page);
    const int result = draw_page(out, &page, input->settings);
    for (size_t i = 0; i < page.count; i++) {
        call_scene_free(&page.panels[i].scene);
        call_tree_free(&page.panels[i].single_calls);
        call_changes_free(&page.panels[i].changes);
        free(page.panels[i].name);
    }
    return result;
}

void call_cell_open(struct svg *svg, const struct call_scene *scene, uint32_t call, struct box box,
                    const char *classes)
{
    char *description = call_scene_describe(scene, call);
    svg_open(svg, "g", classes);
    svg_tooltip(svg, description);
    svg_rect(svg, NULL, box);
    free(description);
}

void call_cell_mark(struct svg *svg, struct box box)
{
    const double size = fmin(MARK_SIZE, fmin(box.width, box.height) - 1);
    const struct point corner = {box.x + box.width - 0.5, box.y + box.height - 0.5};
    if (size < 2)
        return;
    struct svg_path path = {svg};
    svg_path_to(&path, corner);
    svg_path_to(&path, (struct point){corner.x - size, corner.y});
    svg_path_to(&path, (struct point){corner.x, corner.y - size});
    svg_path_end(&path, "more");
}

void call_cell_key(struct svg *svg, struct point end)
{
    static const char *const texts[] = {"enlarged to be seen", "holds more than is drawn"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        end.x -= label_width(FONT_SMALL, texts[i]);
        label_draw(svg, (struct label){end, .font = FONT_SMALL, .classes = "muted"}, texts[i]);
        const struct box sample = {end.x - 21, end.y - 10, 16, 12};
        svg_open(svg, "g", i ? "sample" : "sample enlarged");
        svg_rect(svg, NULL, sample);
        if (i)
            call_cell_mark(svg, sample);
        svg_close(svg);
        end.x = sample.x - 8;
    }
}
