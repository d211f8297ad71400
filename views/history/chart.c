#include "views/history/chart.h"

#include <math.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "util/text.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool is_in_focus(const char *wanted, const char *name)
{
    return !wanted || text_equal(wanted, name);
}

static bool wants_series(const struct view_input *input, const struct series *series)
{
    const struct view_focus *focus = &input->focus;
    return series->count && is_in_focus(focus->name, series->name) &&
           is_in_focus(focus->metric, series->metric) && view_wants_series(input->settings, series);
}

/* The number of the name that these parts make. */
static size_t intern_parts(struct names *names, const char *const *parts, size_t count)
{
    struct buffer name = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&name, or_empty(parts[i]));
        buffer_add_char(&name, '\x1f');
    }
    const size_t number = names_intern(names, buffer_text(&name));
    buffer_free(&name);
    return number;
}

static size_t find_job(struct chart *chart, const struct profile_header *header)
{
    const char *const parts[] = {header->job, header->collector};
    const size_t number = intern_parts(&chart->job_names, parts, COUNT_OF(parts));
    if (number == chart->job_count)
        (void)ARRAY_PUSH(chart->jobs, chart->job_count, chart->job_capacity);
    return number;
}

/* NULL beyond the limit. */
static struct chart_panel *find_panel(struct chart *chart, const struct profile_header *header,
                                      const struct series *series)
{
    const char *const parts[] = {header->job, header->collector, series->name, series->metric,
                                 series->unit};
    const size_t number = intern_parts(&chart->panel_names, parts, COUNT_OF(parts));
    if (number >= CHART_PANELS_MAX)
        return NULL;
    chart->panel_count += number == chart->panel_count;
    return &chart->panels[number];
}

static struct chart_line *find_line(struct chart *chart, struct chart_panel *panel,
                                    const char *machine_name)
{
    const size_t machine = names_intern(&chart->machines, or_empty(machine_name));
    for (size_t i = 0; i < panel->line_count; i++)
        if (panel->lines[i].machine == machine)
            return &panel->lines[i];
    struct chart_line *line = ARRAY_PUSH(panel->lines, panel->line_count, panel->line_capacity);
    line->machine = machine;
    return line;
}

/* Adds the profile's points, and their series to `drawn`, which borrows them. */
static void add_points(struct chart *chart, struct profile *drawn, const struct profile *profile,
                       size_t commit)
{
    const size_t job = find_job(chart, &profile->header);
    struct chart_job *facts = &chart->jobs[job];
    if (profile->outcome.kind != OUTCOME_OK) {
        *ARRAY_PUSH(facts->failures, facts->failure_count, facts->failure_capacity) =
            (struct chart_failure){commit, profile};
        return;
    }
    *ARRAY_PUSH(facts->successes, facts->success_count, facts->success_capacity) = commit;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        struct chart_panel *panel =
            wants_series(chart->input, series) ? find_panel(chart, &profile->header, series) : NULL;
        if (!panel)
            continue;
        const struct spread spread = series_spread(series);
        if (!isfinite(spread.median))
            continue;
        panel->profile = profile;
        panel->series = series;
        panel->job = job;
        struct chart_line *line = find_line(chart, panel, profile->header.machine);
        *ARRAY_PUSH(line->points, line->count, line->capacity) =
            (struct chart_point){commit, profile_key(&profile->header), spread};
        *ARRAY_PUSH(drawn->series, drawn->series_count, drawn->series_capacity) = *series;
    }
}

/* A series that follows another is judged by it, even where that one has no panel. */
static void add_leaders(struct profile *drawn, const struct profile *profile)
{
    for (size_t i = 0, count = drawn->series_count; i < count; i++) {
        for (size_t j = 0; *drawn->series[i].traits.follows && j < profile->series_count; j++) {
            const struct series *leader = &profile->series[j];
            bool is_needed = text_equal(leader->metric, drawn->series[i].traits.follows) &&
                             text_equal(leader->name, drawn->series[i].name);
            for (size_t k = 0; k < count && is_needed; k++)
                is_needed = !series_same_subject(&drawn->series[k], leader);
            if (is_needed)
                *ARRAY_PUSH(drawn->series, drawn->series_count, drawn->series_capacity) = *leader;
        }
    }
}

static void add_commit(struct chart *chart, size_t commit)
{
    const struct view_source *source = &chart->input->sources[commit];
    const struct view_focus *focus = &chart->input->focus;
    struct profile *drawn = xcalloc(source->profile_count, sizeof(*drawn));
    size_t count = 0;
    for (size_t i = 0; i < source->profile_count; i++) {
        const struct profile *profile = &source->profiles[i];
        if (!is_in_focus(focus->job, profile->header.job) ||
            !is_in_focus(focus->collector, profile->header.collector))
            continue;
        drawn[count].header = profile->header;
        drawn[count].tree = profile->tree;
        add_points(chart, &drawn[count], profile, commit);
        add_leaders(&drawn[count], profile);
        count += drawn[count].series_count > 0;
    }
    struct buffer bytes = {0};
    summary_encode(&bytes, drawn, count);
    summary_decode(&chart->summaries[commit], bytes.data, bytes.length);
    buffer_free(&bytes);
    chart->measured_count += count > 0;
    for (size_t i = 0; i < count; i++)
        free(drawn[i].series);
    free(drawn);
}

static char *explain_break(const struct timeline_point *point)
{
    char *difference =
        conditions_difference(point[-1].profile->conditions, point->profile->conditions);
    char *text = xformat("%s changed", difference ? difference : "sizes");
    free(difference);
    return text;
}

static void join_line(const struct chart *chart, const struct series *series,
                      struct chart_line *line)
{
    const struct series_summary like = {or_empty(series->name), or_empty(series->metric),
                                        or_empty(series->unit)};
    const struct timeline_series *run = NULL;
    for (size_t i = 0; i < line->count; i++) {
        struct chart_point *point = &line->points[i];
        const bool is_redefined = i && point->key != point[-1].key;
        if (!i || is_redefined)
            run = timeline_find(&chart->timeline, point->key, &like);
        point->joined = timeline_point_at(run, point->commit);
        if (is_redefined)
            point->rupture = xstrdup("job changed");
        else if (point->joined->is_break)
            point->rupture = explain_break(point->joined);
    }
}

void history_chart_init(struct chart *chart, const struct view_input *input)
{
    *chart = (struct chart){.input = input};
    chart->summaries = xcalloc(input->source_count, sizeof(*chart->summaries));
    for (size_t i = 0; i < input->source_count; i++)
        add_commit(chart, i);
    timeline_build(&chart->timeline, chart->summaries, input->source_count);
    size_t kept = 0;
    for (size_t i = 0; i < chart->panel_count; i++) {
        const struct chart_panel panel = chart->panels[i];
        for (size_t j = 0; j < panel.line_count; j++)
            join_line(chart, panel.series, &panel.lines[j]);
        if (panel.line_count)
            chart->panels[kept++] = panel;
    }
    chart->panel_count = kept;
}

void history_chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->panel_count; i++) {
        for (size_t j = 0; j < chart->panels[i].line_count; j++) {
            const struct chart_line *line = &chart->panels[i].lines[j];
            for (size_t k = 0; k < line->count; k++)
                free(line->points[k].rupture);
            free(line->points);
        }
        free(chart->panels[i].lines);
    }
    for (size_t i = 0; i < chart->job_count; i++) {
        free(chart->jobs[i].failures);
        free(chart->jobs[i].successes);
    }
    free(chart->jobs);
    timeline_free(&chart->timeline);
    for (size_t i = 0; i < chart->input->source_count; i++)
        summary_free(&chart->summaries[i]);
    free(chart->summaries);
    names_free(&chart->panel_names);
    names_free(&chart->job_names);
    names_free(&chart->machines);
}

const struct view_acceptance *chart_acceptance(const struct chart *chart,
                                               const struct chart_panel *panel, size_t commit)
{
    const struct view_source *source = &chart->input->sources[commit];
    for (size_t i = 0; i < source->acceptance_count; i++)
        if (job_name_matches(source->acceptances[i].job_glob, panel->profile->header.job))
            return &source->acceptances[i];
    return NULL;
}

double chart_joined(const struct chart_point *point, double value)
{
    const double joined = value * (point->joined->value / point->spread.median);
    return isfinite(joined) ? joined : value;
}
