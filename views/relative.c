/* The relative view: one series against another at equal sizes, around the line y = x. */
#include <math.h>
#include <stdlib.h>

#include "picture/series_group.h"
#include "picture/sheet.h"
#include "picture/style.h"
#include "svg/palette.h"
#include "svg/placer.h"
#include "svg/plot.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

enum {
    PANEL_WIDTH = 420,
    PANEL_HEIGHT = 400,
    LONE_WIDTH = 680,
    LONE_HEIGHT = 580,
    PANEL_GAP = 20,
    MARGINS = 40,
    PADDING = 10,
    HEADING_BASELINE = 14,
    HEADING_HEIGHT = 22,
    DOT_RADIUS = 4,
    LABEL_SPACING = 18, /* between labelled points, so that it is clear whose label is whose */
    LOG_RATIO = 30,
};

#define KEY \
    "A dot is the two medians at one size. Whiskers cover the middle half of each side's samples."

/* The first side is on the x axis. */
struct series_pair {
    const struct group_member *sides[2];
    struct levels levels[2];
};

struct series_pairs {
    struct series_pair *items;
    size_t count, capacity;
    struct strlist failures;
};

static void add_pair(struct series_pairs *pairs, const struct group_member *first,
                     const struct group_member *second)
{
    struct series_pair pair = {{first, second}};
    if (first->series->sizes)
        levels_share(pair.levels, &first->levels, &second->levels);
    if (!pair.levels[0].count) {
        strlist_take(&pairs->failures,
                     xformat("%s and %s share no size", first->label, second->label));
        return;
    }
    levels_thin(&pair.levels[0]);
    levels_thin(&pair.levels[1]);
    *ARRAY_PUSH(pairs->items, pairs->count, pairs->capacity) = pair;
}

/* The first member that is the same thing in another source, or NULL. */
static const struct group_member *find_counterpart(const struct series_group *group, size_t index)
{
    for (size_t i = 0; i < group->count; i++)
        if (members_correspond(&group->items[i], &group->items[index]))
            return &group->items[i];
    return NULL;
}

/* Each series meets itself in the first source. Where none can, each meets the first series. */
static void add_series_group(struct series_pairs *pairs, const struct series_group *group)
{
    bool has_counterparts = false;
    for (size_t i = 0; i < group->count; i++)
        has_counterparts = has_counterparts || find_counterpart(group, i);
    for (size_t i = 0; i < group->count; i++) {
        const struct group_member *member = &group->items[i];
        const struct group_member *rival =
            has_counterparts ? find_counterpart(group, i) : group->items;
        if (!rival || group->count == 1)
            strlist_take(
                &pairs->failures,
                xformat("no other series shares a size and a metric with %s", member->label));
        else if (rival < member)
            add_pair(pairs, rival, member);
    }
}

/* Both axes get the same scale, so that y = x is the diagonal. */
static struct scale choose_scale(const struct series_pair *pair)
{
    struct extent extent = {0};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < pair->levels[side].count; i++) {
            const struct level *level = &pair->levels[side].items[i];
            extent_add(&extent, (double[]){level->low, level->high}, 2);
        }
    }
    const bool is_log = extent.min > 0 && extent_ratio(&extent) >= LOG_RATIO;
    /* The margin keeps the points out of the corners, where the sides are named. */
    const double margin = is_log ? pow(extent_ratio(&extent), 0.06) : 1.08;
    extent_add(&extent, (double[]){is_log ? extent.min / margin : 0, extent.max * margin}, 2);
    return scale_around(&extent, is_log ? SCALE_LOG : SCALE_LINEAR);
}

/* Tints one half of the plot, and says in its corner who is better there. */
static void draw_half(struct svg *svg, const struct series_pair *pair, struct placer *placer,
                      bool is_upper)
{
    const struct box area = placer->area;
    const size_t winner = is_upper == pair->sides[0]->series->traits.higher_is_better;
    const struct point corner = {is_upper ? area.x : area.x + area.width,
                                 is_upper ? area.y : area.y + area.height};
    sheet_open_series(svg, winner, is_upper ? "upper" : "lower");
    struct svg_path half = {svg};
    svg_path_to(&half, (struct point){area.x, area.y + area.height});
    svg_path_to(&half, corner);
    svg_path_to(&half, (struct point){area.x + area.width, area.y});
    svg_path_end(&half, "side");

    char *name = label_shorten(FONT_HEADING, pair->sides[winner]->label, area.width * 0.85 - 100);
    char *text = xformat("%s is %s", name, member_better_word(pair->sides[0]));
    const double width = label_width(FONT_HEADING, text);
    const struct point at = {corner.x + (is_upper ? PADDING : -PADDING),
                             corner.y + (is_upper ? 2 * PADDING : -PADDING)};
    label_draw(svg, (struct label){at, 0, FONT_HEADING, is_upper ? ANCHOR_START : ANCHOR_END},
               text);
    placer_reserve(placer, (struct box){is_upper ? at.x : at.x - width, at.y - 13, width, 17});
    svg_close(svg);
    free(text);
    free(name);
}

static struct point point_of(const struct series_pair *pair, const struct plot *plot, size_t index)
{
    return plot_point(plot, pair->levels[0].items[index].median,
                      pair->levels[1].items[index].median);
}

static void draw_point(struct svg *svg, const struct series_pair *pair, const struct plot *plot,
                       size_t index)
{
    const struct level *x = &pair->levels[0].items[index];
    const struct level *y = &pair->levels[1].items[index];
    struct buffer details = {0};
    buffer_printf(&details, "size %s; %s against %s", number_exact(x->size).text,
                  number_human(y->median, plot->y.unit).text,
                  number_human(x->median, plot->x.unit).text);
    if (x->median > 0 && y->median > 0)
        buffer_printf(&details, " (%s)", number_change(y->median / x->median).text);
    const bool is_second_better =
        (y->median > x->median) == pair->sides[0]->series->traits.higher_is_better;
    svg_open(svg, "g", x->median == y->median ? "grey" : palette_hue(is_second_better));
    svg_line(svg, "line", plot_point(plot, x->low, y->median),
             plot_point(plot, x->high, y->median));
    svg_line(svg, "line", plot_point(plot, x->median, y->low),
             plot_point(plot, x->median, y->high));
    sheet_open_tip(svg, xformat("%s against %s", pair->sides[1]->label, pair->sides[0]->label),
                   buffer_detach(&details));
    svg_circle(svg, "target", point_of(pair, plot, index), 2 * DOT_RADIUS);
    svg_circle(svg, "fill", point_of(pair, plot, index), DOT_RADIUS);
    svg_close(svg);
    svg_close(svg);
}

static void draw_points(struct svg *svg, const struct series_pair *pair, const struct plot *plot,
                        struct placer *placer)
{
    const struct levels *levels = &pair->levels[0];
    struct svg_path trail = {svg};
    for (size_t i = 0; i < levels->count; i++) {
        const struct point at = point_of(pair, plot, i);
        svg_path_to(&trail, at);
        const struct level *x = &levels->items[i];
        placer_reserve_dot(placer, at, DOT_RADIUS);
        placer_reserve_line(placer, (struct point){scale_place(&plot->x.scale, x->low), at.y},
                            (struct point){scale_place(&plot->x.scale, x->high), at.y});
        placer_reserve_line(placer, point_of(pair, plot, i ? i - 1 : 0), at);
    }
    svg_path_end(&trail, "axis");
    for (size_t i = 0; i < levels->count; i++)
        draw_point(svg, pair, plot, i);
}

static void label_points(struct svg *svg, const struct series_pair *pair, const struct plot *plot,
                         struct placer *placer)
{
    const struct levels *levels = &pair->levels[0];
    bool is_first = true;
    struct point latest = {0};
    for (size_t i = levels->count; i-- > 0;) {
        const struct point at = point_of(pair, plot, i);
        if (!is_first && hypot(at.x - latest.x, at.y - latest.y) < LABEL_SPACING)
            continue;
        const double value = levels->items[i].size;
        const bool is_short = number_is_whole(value) && value < 1e6;
        const struct number_text text =
            is_short ? number_exact(value) : number_human(value, "count");
        char *size = xformat("%s%s", is_first ? "size " : "", text.text);
        if (placer_draw(svg, placer, at, FONT_SMALL, size)) {
            is_first = false;
            latest = at;
        }
        free(size);
    }
}

/* The job and the series that both sides measure, or NULL if they differ in the series. */
static char *name_subject(const struct series_pair *pair)
{
    const struct group_member *first = pair->sides[0];
    const struct group_member *second = pair->sides[1];
    const char *job = first->profile->header.job;
    if (!text_equal(first->series->name, second->series->name))
        return NULL;
    return job && text_equal(job, second->profile->header.job)
               ? caption_name_series(job, first->profile, first->series)
               : xstrdup(first->series->name);
}

/* Returns what is left of `box`. */
static struct box draw_heading(struct svg *svg, const struct series_pair *pair, struct box box)
{
    char *subject = name_subject(pair);
    if (!subject)
        return box;
    label_draw(svg, (struct label){{box.x, box.y + HEADING_BASELINE}, box.width, FONT_HEADING},
               subject);
    free(subject);
    return (struct box){box.x, box.y + HEADING_HEIGHT, box.width, box.height - HEADING_HEIGHT};
}

static void draw_pair(struct svg *svg, const struct series_pair *pair, struct box box)
{
    const struct series *series = pair->sides[0]->series;
    const struct scale scale = choose_scale(pair);
    char *across = xformat("%s: %s", pair->sides[0]->label, style_metric_title(series->metric));
    char *up = xformat("%s: %s", pair->sides[1]->label, style_metric_title(series->metric));
    struct plot plot = {{scale, across, series->unit}, {scale, up, series->unit}};
    svg_open(svg, "g", "duel");
    plot_place(&plot, draw_heading(svg, pair, box));
    struct placer placer = {plot.area};
    const struct point from = plot_point(&plot, scale.low, scale.low);
    const struct point to = plot_point(&plot, scale.high, scale.high);
    plot_draw_axes(svg, &plot);
    draw_half(svg, pair, &placer, true);
    draw_half(svg, pair, &placer, false);
    svg_line(svg, "line dashed grey", from, to);
    placer_reserve_line(&placer, from, to);
    draw_points(svg, pair, &plot, &placer);
    label_points(svg, pair, &plot, &placer);
    placer_draw(svg, &placer, (struct point){to.x - 24, to.y + 24}, FONT_SMALL, "y = x");
    svg_close(svg);
    placer_free(&placer);
    free(up);
    free(across);
}

static double lay_out(struct svg *svg, const void *content, struct box room)
{
    const struct series_pairs *pairs = content;
    const double columns = fmin(
        fmax(floor((room.width + PANEL_GAP) / (PANEL_WIDTH + PANEL_GAP)), 1), (double)pairs->count);
    const double pitch = (room.width + PANEL_GAP) / columns;
    for (size_t i = 0; svg && i < pairs->count; i++)
        draw_pair(svg, &pairs->items[i],
                  (struct box){room.x + fmod((double)i, columns) * pitch,
                               room.y + floor((double)i / columns) * (room.height + PANEL_GAP),
                               pitch - PANEL_GAP, room.height});
    return ceil((double)pairs->count / columns) * (room.height + PANEL_GAP) - PANEL_GAP;
}

static int refuse(const char *failure)
{
    struct buffer clean = {0};
    text_add_clean(&clean, failure);
    const int result = error_set("%s; 'relative' needs two series that were measured at equal "
                                 "sizes, and 'absolute' draws any",
                                 buffer_text(&clean));
    buffer_free(&clean);
    return result;
}

static int draw_groups(struct buffer *out, const struct view_input *input,
                       struct series_groups *groups)
{
    struct series_pairs pairs = {0};
    for (size_t i = 0; i < groups->count; i++)
        add_series_group(&pairs, &groups->items[i]);
    strlist_add_list(&groups->caption.notices, &pairs.failures);
    struct sheet sheet = {&groups->caption, LONE_WIDTH, LONE_HEIGHT, lay_out, &pairs, KEY};
    if (pairs.count > 1) {
        const double columns = pairs.count == 2 || pairs.count == 4 ? 2 : 3;
        sheet.width = columns * (PANEL_WIDTH + PANEL_GAP) + MARGINS;
        sheet.plot_height = PANEL_HEIGHT;
    }
    const int result =
        pairs.count ? sheet_draw(out, input, &sheet) : refuse(strlist_array(&pairs.failures)[0]);
    for (size_t i = 0; i < pairs.count; i++) {
        free(pairs.items[i].levels[0].items);
        free(pairs.items[i].levels[1].items);
    }
    free(pairs.items);
    strlist_free(&pairs.failures);
    return result;
}

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    (void)options;
    struct series_groups groups;
    const int result =
        series_groups_gather(&groups, input) < 0 ? ERROR_FAILED : draw_groups(out, input, &groups);
    series_groups_free(&groups);
    return result;
}

const struct view relative_view = {
    .about = {.name = "relative",
              .summary = "two series against each other at equal sizes",
              .description =
                  "Draws a point for each size that two series share, with one median on each\n"
                  "axis. On the line y = x they are equal, and each side says who wins there.\n"
                  "\n"
                  "Between two revisions, each series meets itself. Otherwise each meets the\n"
                  "first. Only the first metric is drawn, unless --metric names others."},
    .extension = "svg",
    .needs = "samples with sizes",
    .fits = profile_has_sizes,
    .draw = draw,
};
