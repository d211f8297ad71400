#include "views/history/marks.h"

#include <math.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "stats/model.h"
#include "svg/label.h"
#include "timeline/change_words.h"

enum { ROWS_MAX = 3, MARKS_MAX = 100, WORDED_MAX = 10, SIGN_RADIUS = 6, WORDS_GAP = 3 };

/* Steps and drifts weigh the logarithm of their ratio, up to 1. */
static const double WEIGHT_CLASS = 3;
static const double WEIGHT_ACCEPTED = 0.2;
static const double WEIGHT_BREAK = 0.15;

static const struct {
    const char *outline; /* around the origin */
    const char *classes;
    const char *hue;
} signs[SIGN_COUNT] = {
    [SIGN_RISE] = {"M0-5L5 4H-5Z", "fill step", "grey"},
    [SIGN_FALL] = {"M0 5L5-4H-5Z", "fill step", "grey"},
    [SIGN_DRIFT] = {"M-5 1Q-2.5-4 0 0T5-1", "line strong drift", "grey"},
    [SIGN_CLASS] = {"M0-5.5L5.5 0L0 5.5L-5.5 0Z", "fill class-change", "purple"},
    [SIGN_ACCEPTED] = {"M-4.5 0L-1.5 3.5L4.5-4", "line strong accepted", "blue"},
    [SIGN_BREAK] = {"M-4 4L-1-4M1 4L4-4", "line strong rupture", "grey"},
    [SIGN_FAILED] = {"M-3-3L3 3M-3 3L3-3", "line strong failed", "vermilion"},
};

void sign_draw(struct svg *svg, enum sign sign, enum verdict verdict, struct point centre)
{
    const char *const hues[VERDICT_COUNT] = {[VERDICT_UNCHANGED] = signs[sign].hue,
                                             [VERDICT_REGRESSION] = "vermilion",
                                             [VERDICT_IMPROVEMENT] = "green"};
    char *classes = xformat("%s %s", signs[sign].classes, hues[verdict]);
    svg_open(svg, "path", classes);
    svg_numbers(svg, "transform", "translate(# #)", (double[]){centre.x, centre.y});
    svg_attribute(svg, "d", signs[sign].outline);
    svg_close(svg);
    free(classes);
}

static struct mark mark_of_ratio(enum sign sign, enum verdict verdict,
                                 const struct timeline_point *point, double ratio)
{
    return (struct mark){sign, verdict, point->commit, point, fmin(fabs(log(ratio)), 1)};
}

/* Returns how many marks the point has. */
static size_t list_marks(struct mark out[SIGN_COUNT], const struct chart_line *line, size_t number)
{
    const struct timeline_point *point = line->points[number];
    const struct timeline_change *change = &point->change;
    size_t count = 0;
    if (change->kind == TIMELINE_STEP)
        out[count++] = mark_of_ratio(change->ratio > 1 ? SIGN_RISE : SIGN_FALL, change->verdict,
                                     point, change->ratio);
    if (point->marks.drift_span)
        out[count++] =
            mark_of_ratio(SIGN_DRIFT, point->drift_verdict, point, point->marks.drift_ratio);
    if (point->old_class)
        out[count++] =
            (struct mark){SIGN_CLASS, VERDICT_UNCHANGED, point->commit, point, WEIGHT_CLASS};
    if (chart_is_break(line, number))
        out[count++] = (struct mark){SIGN_BREAK, VERDICT_UNCHANGED, point->commit,
                                     point,      WEIGHT_BREAK,      line->points[number - 1]};
    return count;
}

static char *explain_break(const struct profile_summary *old, const struct profile_summary *new)
{
    char *difference = conditions_difference(old->conditions, new->conditions);
    char *text = xformat("%s changed", old->key != new->key ? "job"
                                       : difference         ? difference
                                                            : "sizes");
    free(difference);
    return text;
}

static struct change_words change_of(const struct mark *mark)
{
    const struct timeline_change change =
        mark->sign == SIGN_DRIFT ? timeline_drift(mark->point) : mark->point->own;
    return change_words_at(mark->point, &change);
}

static char *words_of(const struct mark *mark)
{
    if (!mark->point)
        return xstrdup("accepted");
    const struct timeline_point *point = mark->point;
    if (mark->sign == SIGN_BREAK)
        return explain_break(mark->before->profile, point->profile);
    if (mark->sign == SIGN_CLASS)
        return xformat("%s, was %s",
                       model_class_text(point->series->class_name, point->series->exponent).text,
                       model_class_text(point->old_class, point->old_exponent).text);
    const struct change_words words = change_of(mark);
    return xformat("%s%s%s", words.amount, *words.place ? " " : "", words.place);
}

void marks_describe(struct strlist *lines, const struct chart_line *line, size_t point)
{
    static const char *const openings[SIGN_COUNT] = {[SIGN_RISE] = "step: ",
                                                     [SIGN_FALL] = "step: ",
                                                     [SIGN_DRIFT] = "drift: ",
                                                     [SIGN_CLASS] = "class: ",
                                                     [SIGN_BREAK] = "not comparable: "};
    const struct timeline_point *at = line->points[point];
    struct mark marks[SIGN_COUNT];
    const size_t count = list_marks(marks, line, point);
    for (size_t i = 0; i < count; i++) {
        const bool is_step = marks[i].sign == SIGN_RISE || marks[i].sign == SIGN_FALL;
        char *words = words_of(&marks[i]);
        strlist_take(lines, xformat("%s%s%s",
                                    is_step && at->own.evidence == EVIDENCE_STORED ? "likely " : "",
                                    openings[marks[i].sign], words));
        free(words);
    }
    if (at->change.verdict == VERDICT_UNCHANGED)
        return;
    const struct change_words words = change_words_of(at);
    if (at->change.verdict == VERDICT_UNKNOWN && *words.amount)
        strlist_add(lines, "whether it changed is not known");
    if (*words.command)
        strlist_take(lines, xformat("to tell more: %s", words.command));
}

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (a->commit != b->commit)
        return a->commit < b->commit ? 1 : -1;
    if (a->sign != b->sign || !a->point)
        return (int)a->sign - (int)b->sign;
    return (a->point->profile->key > b->point->profile->key) -
           (a->point->profile->key < b->point->profile->key);
}

void lane_init(struct lane *lane, const struct chart *chart, const struct chart_panel *panel)
{
    *lane = (struct lane){0};
    for (size_t i = 0; i < panel->line_count; i++) {
        for (size_t j = 0; j < panel->lines[i].count; j++) {
            lane->marks = array_reserve(lane->marks, &lane->capacity, lane->count + SIGN_COUNT,
                                        sizeof(*lane->marks));
            lane->count += list_marks(lane->marks + lane->count, &panel->lines[i], j);
        }
    }
    for (size_t commit = 0; commit < chart->input->source_count; commit++)
        if (view_find_acceptance(&chart->input->sources[commit], panel->newest->profile->job))
            *ARRAY_PUSH(lane->marks, lane->count, lane->capacity) =
                (struct mark){SIGN_ACCEPTED, VERDICT_UNCHANGED, commit, NULL, WEIGHT_ACCEPTED};
    if (lane->count)
        qsort(lane->marks, lane->count, sizeof(*lane->marks), compare_marks);
    lane->count = lane->count < MARKS_MAX ? lane->count : MARKS_MAX;
}

static bool is_clear(const struct lane *lane, const struct mark *mark)
{
    for (const struct mark *other = lane->marks; other < mark; other++)
        if (other->is_placed && other->row == mark->row && other->from < mark->to + WORDS_GAP &&
            mark->from < other->to + WORDS_GAP)
            return false;
    return true;
}

/* Tries the words to the right of the sign and then to its left, in each row. */
static bool find_room(const struct lane *lane, struct mark *mark, const struct commit_axis *axis,
                      double words_width, size_t rows)
{
    const double x = commit_axis_place(axis, (double)mark->commit);
    for (mark->row = 0; mark->row < rows; mark->row++) {
        for (int is_left = 0; is_left <= 1; is_left++) {
            mark->from = x - SIGN_RADIUS - (is_left ? words_width : 0);
            mark->to = x + SIGN_RADIUS + (is_left ? 0 : words_width);
            if (mark->from >= axis->left - SIGN_RADIUS &&
                mark->to <= axis->left + axis->width + SIGN_RADIUS && is_clear(lane, mark))
                return true;
        }
    }
    return false;
}

void lane_place(struct lane *lane, const struct commit_axis *axis)
{
    lane->row_count = 0;
    for (size_t i = 0; i < lane->count; i++) {
        struct mark *mark = &lane->marks[i];
        const bool is_weighty = i < WORDED_MAX;
        char *words = words_of(mark);
        const double width = label_width(FONT_SMALL, words) + WORDS_GAP;
        free(words);
        mark->has_words = is_weighty && find_room(lane, mark, axis, width, ROWS_MAX);
        mark->is_placed = mark->has_words ||
                          find_room(lane, mark, axis, 0, is_weighty ? ROWS_MAX : lane->row_count);
        if (mark->is_placed && mark->row >= lane->row_count)
            lane->row_count = mark->row + 1;
    }
}

void lane_draw(struct svg *svg, const struct lane *lane, const struct commit_axis *axis,
               double bottom)
{
    svg_open(svg, "g", "lane");
    for (const struct mark *mark = lane->marks; mark < lane->marks + lane->count; mark++) {
        if (!mark->is_placed)
            continue;
        const struct point centre = {commit_axis_place(axis, (double)mark->commit),
                                     bottom - ((double)mark->row + 0.5) * LANE_ROW_HEIGHT};
        sign_draw(svg, mark->sign, mark->verdict, centre);
        if (!mark->has_words)
            continue;
        const bool is_left = centre.x - mark->from > mark->to - centre.x;
        const double offset = (is_left ? -1 : 1) * (SIGN_RADIUS + WORDS_GAP);
        const struct label label = {{centre.x + offset, centre.y + 4},
                                    .anchor = is_left ? ANCHOR_END : ANCHOR_START};
        char *words = words_of(mark);
        label_draw(svg, label, words);
        free(words);
    }
    svg_close(svg);
}
