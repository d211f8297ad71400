#include "views/history/hover.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "svg/script.h"
#include "util/json.h"

extern const char embedded_views_history_history_js[];

enum { SUBJECT_PIXELS = 1600, NOTE_PIXELS = 480, MERGED_NOTES_MAX = 8 };

/* A bin shows its most interesting commit. Among marked commits, the heavier mark wins. */
enum { INTEREST_MEASURED = 1, INTEREST_TAGGED, INTEREST_FAILED, INTEREST_MARKED };

struct hover {
    struct json json;
    const struct commit_axis *axis;
    size_t *stops; /* the commit that stands for each bin */
};

static void raise_to(double *interest, double least)
{
    *interest = fmax(*interest, least);
}

static void weigh_commits(double *interest, const struct panel *panel)
{
    const struct chart_panel *data = panel->data;
    const struct chart_job *job = data->job;
    for (size_t i = 0; i < data->line_count; i++)
        for (size_t j = 0; j < data->lines[i].count; j++)
            raise_to(&interest[data->lines[i].points[j]->commit], INTEREST_MEASURED);
    for (size_t i = 0; i < job->failure_count; i++)
        raise_to(&interest[job->failures[i].commit], INTEREST_FAILED);
    for (size_t i = 0; i < panel->lane.count; i++)
        raise_to(&interest[panel->lane.marks[i].commit],
                 INTEREST_MARKED + panel->lane.marks[i].weight);
}

static size_t *choose_stops(const struct panel *panels, size_t count,
                            const struct commit_axis *axis)
{
    double *interest = xcalloc(axis->count, sizeof(*interest));
    size_t *stops = xcalloc(axis->bin_count, sizeof(*stops));
    for (size_t i = 0; i < count; i++)
        weigh_commits(interest, &panels[i]);
    for (size_t commit = 0; commit < axis->count; commit++) {
        const size_t bin = commit_axis_bin(axis, commit);
        raise_to(&interest[commit], axis->sources[commit].tags ? INTEREST_TAGGED : 0);
        if (commit == commit_axis_bin_start(axis, bin) || interest[commit] >= interest[stops[bin]])
            stops[bin] = commit;
    }
    free(interest);
    return stops;
}

static void write_shortened(struct json *json, const char *text, double room)
{
    char *shortened = label_shorten(FONT_BODY, text ? text : "", room);
    json_text(json, NULL, shortened);
    free(shortened);
}

/* [x, label, subject, date, tags, link] */
static void write_commit(struct hover *hover, size_t commit)
{
    struct json *json = &hover->json;
    const struct view_source *source = &hover->axis->sources[commit];
    json_open_array(json, NULL);
    json_number(json, NULL, round(commit_axis_place(hover->axis, (double)commit) * 10) / 10);
    write_shortened(json, source->label, NOTE_PIXELS);
    write_shortened(json, source->subject, SUBJECT_PIXELS);
    json_text(json, NULL, commit_date(source).text);
    write_shortened(json, source->tags, NOTE_PIXELS);
    json_text(json, NULL, source->link);
    json_close_array(json);
}

/* Opens an array that starts with the commit's stop, if it is one. */
static bool open_at_stop(struct hover *hover, size_t commit)
{
    const size_t bin = commit_axis_bin(hover->axis, commit);
    if (hover->stops[bin] != commit)
        return false;
    json_open_array(&hover->json, NULL);
    json_int(&hover->json, NULL, (int64_t)bin);
    return true;
}

/* [stop, machine, median, lower quartile, upper quartile, size, what its marks mean...] */
static void write_value(struct hover *hover, const struct chart_line *line, size_t number)
{
    const struct timeline_point *point = line->points[number];
    struct json *json = &hover->json;
    const struct series_summary *series = point->series;
    if (!open_at_stop(hover, point->commit))
        return;
    json_int(json, NULL, (int64_t)line->machine);
    json_text(json, NULL, number_human(series->points->median, series->unit).text);
    json_text(json, NULL, number_human(series->lower_quartile, series->unit).text);
    json_text(json, NULL, number_human(series->upper_quartile, series->unit).text);
    json_number(json, NULL, series->points->size);
    struct strlist marks = {0};
    marks_describe(&marks, line, number);
    for (size_t i = 0; i < marks.count; i++)
        json_text(json, NULL, marks.items[i]);
    strlist_free(&marks);
    json_close_array(json);
}

/* [stop, text] */
static void write_note(struct hover *hover, size_t commit, const char *word, const char *reason)
{
    if (!open_at_stop(hover, commit))
        return;
    char *text = reason && *reason ? xformat("%s: %s", word, reason) : xstrdup(word);
    write_shortened(&hover->json, text, NOTE_PIXELS);
    free(text);
    json_close_array(&hover->json);
}

/* A collector that keeps only the costliest functions leaves a series out of some commits. */
static void write_absences(struct hover *hover, const struct chart_panel *data,
                           const struct chart_job *job)
{
    bool *is_told = xcalloc(hover->axis->count, sizeof(*is_told));
    for (size_t i = 0; i < data->line_count; i++)
        for (size_t j = 0; j < data->lines[i].count; j++)
            is_told[data->lines[i].points[j]->commit] = true;
    for (size_t i = 0; i < job->success_count; i++) {
        if (!is_told[job->successes[i]])
            write_note(hover, job->successes[i], "measured, but without this series", NULL);
        is_told[job->successes[i]] = true;
    }
    free(is_told);
}

/* A merge's note names the newest commits of its branch, and the command that lists them all. */
static void write_merged(struct hover *hover, const struct panel *panel)
{
    const struct rings *rings = &panel->rings;
    const char *unit = panel->data->newest->series->unit;
    for (size_t start = 0, end = 1; end <= rings->count; end++) {
        const size_t merge = rings->items[start].commit->merge;
        if (end < rings->count && rings->items[end].commit->merge == merge)
            continue;
        const bool is_stop = hover->stops[commit_axis_bin(hover->axis, merge)] == merge;
        for (size_t i = end - start > MERGED_NOTES_MAX ? end - MERGED_NOTES_MAX : start;
             is_stop && i < end; i++) {
            const struct ring *ring = &rings->items[i];
            char *text = xformat("%s at %.7s %s", number_human(ring->value, unit).text,
                                 ring->commit->summary.id, ring->commit->subject);
            write_note(hover, merge, "merged", text);
            free(text);
        }
        const char *label = hover->axis->sources[merge].label;
        char *command = xformat("perf log %s^..%s", label, label);
        write_note(hover, merge, "the whole branch", command);
        free(command);
        start = end;
    }
}

static void write_panel(struct hover *hover, const struct panel *panel)
{
    struct json *json = &hover->json;
    const struct chart_panel *data = panel->data;
    const struct chart_job *job = data->job;
    json_open_object(json, NULL);
    json_open_array(json, "values");
    for (size_t i = 0; i < data->line_count; i++)
        for (size_t j = 0; j < data->lines[i].count; j++)
            write_value(hover, &data->lines[i], j);
    json_close_array(json);
    json_open_array(json, "notes");
    write_absences(hover, data, job);
    write_merged(hover, panel);
    for (size_t i = 0; i < job->failure_count; i++)
        write_note(hover, job->failures[i].commit, "failed", job->failures[i].profile->reason);
    for (size_t bin = 0; bin < hover->axis->bin_count; bin++) {
        const struct view_acceptance *acceptance = view_find_acceptance(
            &hover->axis->sources[hover->stops[bin]], data->newest->profile->job);
        if (acceptance)
            write_note(hover, hover->stops[bin], "accepted", acceptance->reason);
    }
    json_close_array(json);
    json_close_object(json);
}

void history_hover_write(struct svg *svg, const struct panel *panels, size_t count,
                         const struct commit_axis *axis)
{
    struct buffer text = {0};
    struct hover hover = {{.out = &text}, axis, choose_stops(panels, count, axis)};
    struct json *json = &hover.json;
    json_open_object(json, NULL);
    json_strings(json, "machines", &panels->chart->machines.list);
    json_open_array(json, "commits");
    for (size_t bin = 0; bin < axis->bin_count; bin++)
        write_commit(&hover, hover.stops[bin]);
    json_close_array(json);
    json_open_array(json, "panels");
    for (size_t i = 0; i < count; i++)
        write_panel(&hover, &panels[i]);
    json_close_array(json);
    json_close_object(json);
    svg_data(svg, buffer_text(&text));
    svg_script(svg, (const char *[]){embedded_views_history_history_js, NULL});
    buffer_free(&text);
    free(hover.stops);
}
