#include "views/history/chart.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

static bool is_in_focus(const char *wanted, const char *name)
{
    return !wanted || text_equal(wanted, name);
}

static bool wants_profile(const struct view_input *input, const struct profile_summary *profile)
{
    return is_in_focus(input->focus.job, profile->job) &&
           is_in_focus(input->focus.collector, profile->collector);
}

static bool wants_series(const struct view_input *input, const struct series_summary *series)
{
    return is_in_focus(input->focus.name, series->name) &&
           is_in_focus(input->focus.metric, series->metric) &&
           (input->focus.metric ||
            view_wants_named(input->settings, series->name, series->metric, &series->traits));
}

/* The number of the name that these parts make. */
static size_t intern_parts(struct names *names, const char *const *parts, size_t count)
{
    struct buffer name = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&name, parts[i]);
        buffer_add_char(&name, '\x1f');
    }
    const size_t number = names_intern(names, buffer_text(&name));
    buffer_free(&name);
    return number;
}

static struct chart_job *find_job(struct chart *chart, const struct profile_summary *profile)
{
    const char *const parts[] = {profile->job, profile->collector};
    const size_t number = intern_parts(&chart->job_names, parts, COUNT_OF(parts));
    return number < chart->job_count
               ? &chart->jobs[number]
               : ARRAY_PUSH(chart->jobs, chart->job_count, chart->job_capacity);
}

static void add_outcome(struct chart *chart, const struct profile_summary *profile, size_t commit)
{
    struct chart_job *job = find_job(chart, profile);
    if (profile->outcome == OUTCOME_OK)
        *ARRAY_PUSH(job->successes, job->success_count, job->success_capacity) = commit;
    else
        *ARRAY_PUSH(job->failures, job->failure_count, job->failure_capacity) =
            (struct chart_failure){commit, profile};
}

static struct chart_line *find_line(struct chart *chart, struct chart_panel *panel,
                                    const char *machine_name)
{
    const size_t machine = names_intern(&chart->machines, machine_name);
    for (size_t i = 0; i < panel->line_count; i++)
        if (panel->lines[i].machine == machine)
            return &panel->lines[i];
    struct chart_line *line = ARRAY_PUSH(panel->lines, panel->line_count, panel->line_capacity);
    line->machine = machine;
    return line;
}

static int compare_points(const void *left, const void *right)
{
    const struct timeline_point *a = *(const struct timeline_point *const *)left;
    const struct timeline_point *b = *(const struct timeline_point *const *)right;
    return (a->commit > b->commit) - (a->commit < b->commit);
}

/* A job that was defined anew has several series in the timeline, and they share one line. */
static void add_series(struct chart *chart, const struct timeline_series *series, bool *is_measured)
{
    const struct timeline_point *newest = timeline_newest(series);
    const char *const parts[] = {series->profile->job, series->profile->collector,
                                 newest->series->name, newest->series->metric,
                                 newest->series->unit};
    const size_t number = intern_parts(&chart->panel_names, parts, COUNT_OF(parts));
    if (number >= CHART_PANELS_MAX)
        return;
    chart->panel_count += number == chart->panel_count;
    struct chart_panel *panel = &chart->panels[number];
    panel->job = find_job(chart, series->profile);
    if (!panel->newest || newest->commit > panel->newest->commit)
        panel->newest = newest;
    struct chart_line *line = find_line(chart, panel, series->profile->machine);
    line->points = array_reserve(line->points, &line->capacity, line->count + series->count,
                                 sizeof(struct timeline_point *));
    for (const struct timeline_point *point = series->points; point <= newest; point++) {
        line->points[line->count++] = point;
        chart->measured_count += !is_measured[point->commit];
        is_measured[point->commit] = true;
    }
    qsort(line->points, line->count, sizeof(struct timeline_point *), compare_points);
}

void history_chart_init(struct chart *chart, const struct view_input *input)
{
    const struct timeline *timeline = input->timeline;
    *chart = (struct chart){.input = input};
    /* The jobs come first, as the panels point into their array. */
    for (size_t commit = 0; commit < input->source_count; commit++)
        for (size_t i = 0; i < timeline->commits[commit].count; i++)
            if (wants_profile(input, &timeline->commits[commit].profiles[i]))
                add_outcome(chart, &timeline->commits[commit].profiles[i], commit);
    bool *is_measured = xcalloc(input->source_count, sizeof(*is_measured));
    for (size_t i = 0; i < timeline->count; i++) {
        const struct timeline_series *series = &timeline->series[i];
        if (wants_profile(input, series->profile) &&
            wants_series(input, timeline_newest(series)->series))
            add_series(chart, series, is_measured);
    }
    free(is_measured);
}

void history_chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->panel_count; i++) {
        for (size_t j = 0; j < chart->panels[i].line_count; j++)
            free(chart->panels[i].lines[j].points);
        free(chart->panels[i].lines);
    }
    for (size_t i = 0; i < chart->job_count; i++) {
        free(chart->jobs[i].failures);
        free(chart->jobs[i].successes);
    }
    free(chart->jobs);
    names_free(&chart->panel_names);
    names_free(&chart->job_names);
    names_free(&chart->machines);
}

bool chart_is_break(const struct chart_line *line, size_t point)
{
    return point && (line->points[point]->is_break ||
                     line->points[point]->profile->key != line->points[point - 1]->profile->key);
}

double chart_joined(const struct timeline_point *point, double value)
{
    const double joined = value * (point->value / point->series->points[0].median);
    return isfinite(joined) ? joined : value;
}
