#include "views/history/axis.h"

#include <math.h>

#include "svg/label.h"

enum {
    LABEL_ROOM = 112,
    LABEL_GAP = 12,
    LABEL_DROP = 17,
    TAG_ROOM = 130,
    TAG_DROP = 31,
    OVERHANG = 12,
    DATED_COMMITS_MIN = 60,
    DATED_SECONDS_MIN = 30 * 86400,
};

double commit_axis_place(const struct commit_axis *axis, double commit)
{
    return axis->left + (commit + 0.5) * axis->width / (double)axis->count;
}

size_t commit_axis_bin(const struct commit_axis *axis, size_t commit)
{
    return commit * axis->bin_count / axis->count;
}

size_t commit_axis_bin_start(const struct commit_axis *axis, size_t bin)
{
    return (bin * axis->count + axis->bin_count - 1) / axis->bin_count;
}

struct number_text commit_date(const struct view_source *source)
{
    return source->time > 0 ? number_date(source->time) : (struct number_text){""};
}

/* A row of labels, which is filled from the right so that the newest commit has one. */
struct row {
    struct label label;
    double left, free_end;
};

static struct row start_row(const struct commit_axis *axis, struct label label)
{
    label.anchor = ANCHOR_MIDDLE;
    return (struct row){label, axis->left - OVERHANG, axis->left + axis->width + OVERHANG};
}

/* The newest label is moved to fit into the picture. Any other that does not fit is left out. */
static bool add_to_row(struct svg *svg, struct row *row, double x, const char *text)
{
    const double half = fmin(label_width(row->label.font, text), row->label.room) / 2;
    const double middle = fmax(x, row->left + half);
    if (row->label.at.x != 0 && middle + half > row->free_end)
        return false;
    row->label.at.x = fmin(middle, row->free_end - half);
    row->free_end = row->label.at.x - half - LABEL_GAP;
    label_draw(svg, row->label, text);
    return true;
}

static void add_upright(struct svg_path *path, double x, double from, double to)
{
    svg_path_lift(path);
    svg_path_to(path, (struct point){floor(x) + 0.5, from});
    svg_path_to(path, (struct point){floor(x) + 0.5, to});
}

/* Over a long time, dates say more than ids. */
static bool wants_dates(const struct commit_axis *axis)
{
    const int64_t first = axis->sources[0].time;
    const int64_t last = axis->sources[axis->count - 1].time;
    return axis->count >= DATED_COMMITS_MIN && first > 0 && last > first &&
           last - first >= DATED_SECONDS_MIN;
}

static void draw_labels(struct svg *svg, const struct commit_axis *axis, double bottom)
{
    const size_t stride = (size_t)ceil(LABEL_ROOM * (double)axis->count / axis->width);
    const double room = axis->width * (double)stride / (double)axis->count - LABEL_GAP;
    struct row row =
        start_row(axis, (struct label){{0, bottom + LABEL_DROP}, room, .classes = "muted"});
    struct svg_path ticks = {svg};
    svg_path_to(&ticks, (struct point){axis->left, bottom + 0.5});
    svg_path_to(&ticks, (struct point){axis->left + axis->width, bottom + 0.5});
    for (size_t back = 0; back < axis->count; back += stride) {
        const size_t commit = axis->count - 1 - back;
        const struct view_source *source = &axis->sources[commit];
        const double x = commit_axis_place(axis, (double)commit);
        if (add_to_row(svg, &row, x, wants_dates(axis) ? commit_date(source).text : source->label))
            add_upright(&ticks, x, bottom, bottom + 5);
    }
    svg_path_end(&ticks, "axis");
}

static void draw_tags(struct svg *svg, const struct commit_axis *axis, struct box area)
{
    const double bottom = area.y + area.height;
    struct row row = start_row(
        axis, (struct label){{0, bottom + TAG_DROP}, TAG_ROOM, FONT_SMALL_BOLD, .classes = "tag"});
    struct svg_path lines = {svg};
    for (size_t commit = axis->count; commit-- > 0;) {
        const double x = commit_axis_place(axis, (double)commit);
        if (axis->sources[commit].tags && add_to_row(svg, &row, x, axis->sources[commit].tags))
            add_upright(&lines, x, area.y, bottom);
    }
    svg_path_end(&lines, "axis dotted");
}

void commit_axis_draw(struct svg *svg, const struct commit_axis *axis, struct box area)
{
    svg_open(svg, "g", "x-axis");
    draw_labels(svg, axis, area.y + area.height);
    draw_tags(svg, axis, area);
    svg_close(svg);
}
