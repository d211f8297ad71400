#include "timeline/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "timeline/levels.h"
#include "util/text.h"

/* The series that has this id, unless it has a point at the commit already. */
static struct timeline_series *find_open(struct timeline *timeline, const char *id, size_t commit)
{
    size_t number = 0;
    if (!names_find(&number, &timeline->ids, id))
        return NULL;
    struct timeline_series *series = &timeline->series[timeline->places[number]];
    return timeline_newest(series)->commit == commit ? NULL : series;
}

static void set_id(struct timeline *timeline, const char *id, const struct timeline_series *series)
{
    const size_t number = names_intern(&timeline->ids, id);
    timeline->places = array_reserve(timeline->places, &timeline->place_capacity, number + 1,
                                     sizeof(*timeline->places));
    timeline->places[number] = (size_t)(series - timeline->series);
}

static bool agrees_in_sizes(const struct timeline_series *series, const struct series_summary *like)
{
    return isnan(timeline_newest(series)->series->points->size) == isnan(like->points->size);
}

/* BM_sort/$size takes the name BM_sort when the plain benchmark of that name goes. */
static struct timeline_series *prefer_alias(struct timeline *timeline,
                                            struct timeline_series *named,
                                            const struct series_summary *like, size_t commit)
{
    for (size_t i = 0; i < timeline->count && !agrees_in_sizes(named, like); i++) {
        struct timeline_series *series = &timeline->series[i];
        const struct timeline_point *newest = timeline_newest(series);
        if (newest->commit != commit && text_equal(newest->series->alias_id, like->id) &&
            agrees_in_sizes(series, like)) {
            set_id(timeline, like->id, series);
            return series;
        }
    }
    return named;
}

static struct timeline_series *find_or_add(struct timeline *timeline,
                                           const struct series_summary *summary, size_t commit)
{
    struct timeline_series *series = find_open(timeline, summary->id, commit);
    if (series)
        return prefer_alias(timeline, series, summary, commit);
    series = *summary->alias_id ? find_open(timeline, summary->alias_id, commit) : NULL;
    if (!series || !agrees_in_sizes(series, summary))
        series = ARRAY_PUSH(timeline->series, timeline->count, timeline->capacity);
    set_id(timeline, summary->id, series);
    if (*summary->alias_id && !names_has(&timeline->ids, summary->alias_id))
        set_id(timeline, summary->alias_id, series);
    return series;
}

static void add_points(struct timeline *timeline, const struct profile_summary *profile,
                       size_t commit, bool has_alias)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series_summary *summary = &profile->series[i];
        if (!isfinite(summary->points[0].median) || has_alias != (*summary->alias_id != '\0'))
            continue;
        struct timeline_series *series = find_or_add(timeline, summary, commit);
        series->profile = profile;
        *ARRAY_PUSH(series->points, series->count, series->capacity) =
            (struct timeline_point){.commit = commit,
                                    .id = timeline->commits[commit].id,
                                    .profile = profile,
                                    .series = summary,
                                    .value = summary->points[0].median,
                                    .own.ratio = NAN};
    }
}

/* Aliases come first, as another series may since have taken one for its name. */
static void add_profile(struct timeline *timeline, const struct profile_summary *profile,
                        size_t commit)
{
    add_points(timeline, profile, commit, true);
    add_points(timeline, profile, commit, false);
}

/* Where the largest size changes, the older values follow the ratio at a size that both have. */
static void join_sizes(struct timeline_series *series)
{
    double scale = 1;
    for (size_t i = series->count - 1; i > 0; i--) {
        struct timeline_point *new = &series->points[i];
        struct timeline_point *old = new - 1;
        const double old_size = old->series->points[0].size;
        const double new_size = new->series->points[0].size;
        if (summary_is_unlike(old->profile, new->profile)) {
            new->is_break = true;
            scale = 1;
        } else if (old_size != new_size && !(isnan(old_size) && isnan(new_size))) {
            scale = new->value / summary_ratio(old->series, new->series) / old->value;
            new->is_break = !isnormal(scale) || !isfinite(scale * old->value);
            scale = new->is_break ? 1 : scale;
        }
        old->value *= scale;
    }
}

static void mark_steps(struct timeline_series *series)
{
    double *values = xcalloc(series->count, sizeof(*values));
    struct step_marks *marks = xcalloc(series->count, sizeof(*marks));
    struct traits traits = series->points[0].series->traits;
    for (size_t i = 1; i < series->count; i++) {
        struct traits later = series->points[i].series->traits;
        policy_share_noise(&traits, &later);
    }
    const struct step_rules rules = policy_step_rules(&traits);
    for (size_t start = 0, end = 1; end <= series->count; end++) {
        values[end - 1] = series->points[end - 1].value;
        if (end < series->count && !series->points[end].is_break)
            continue;
        const bool is_exact = steps_find(marks + start, values + start, end - start, rules);
        for (; start < end; start++) {
            struct timeline_point *point = &series->points[start];
            point->marks = marks[start];
            point->own.evidence = point->drift_evidence =
                is_exact ? EVIDENCE_EXACT : EVIDENCE_STORED;
        }
    }
    free(values);
    free(marks);
}

static double class_order(const struct timeline_point *point)
{
    return policy_class_order(point->series->class_name, point->series->exponent);
}

static bool classes_differ(const struct timeline_point *old, const struct timeline_point *new)
{
    return policy_classes_differ(class_order(old), class_order(new));
}

/*
 * Noise can flip a class for one commit. So a new class is marked only if the next commit does not
 * go back to the old one or, where no next commit has a class, if the value has clearly moved too.
 */
static void mark_classes(struct timeline_series *series)
{
    const struct timeline_point *end = series->points + series->count;
    const struct timeline_point *settled = NULL; /* the latest point of the class that holds */
    bool is_repeated = false;
    for (struct timeline_point *point = series->points; point < end; point++) {
        if (point->is_break && summary_is_unlike(point[-1].profile, point->profile))
            settled = NULL;
        if (!*point->series->class_name)
            continue;
        if (!settled || !classes_differ(settled, point)) {
            is_repeated = settled != NULL;
            settled = point;
            continue;
        }
        const bool has_moved = policy_confirms_class(point->value / settled->value);
        const bool is_sure = has_moved && point->own.evidence == EVIDENCE_EXACT;
        const bool lasts = !is_sure && point + 1 < end && *point[1].series->class_name
                               ? classes_differ(settled, point + 1)
                               : has_moved;
        if (!lasts)
            continue;
        point->old_class = is_repeated || has_moved ? settled->series->class_name : NULL;
        point->old_exponent = settled->series->exponent;
        settled = point;
        is_repeated = false;
    }
}

/* A function that is too small to matter at both ends of a change is timed mostly by noise. */
static void unmark_slight(struct timeline_series *series)
{
    for (size_t i = 1; i < series->count; i++) {
        struct timeline_point *point = &series->points[i];
        if (!point->series->is_slight)
            continue;
        if (point[-1].series->is_slight) {
            point->marks.is_step = point->marks.is_stray = false;
            point->old_class = NULL;
        }
        if ((point - point->marks.drift_span)->series->is_slight)
            point->marks.drift_span = 0;
    }
}

/* The ratio of the followed series over the last `back` points, or NaN if that is unknown. */
static double leader_ratio(const struct timeline_series *leader, const struct timeline_point *point,
                           size_t back)
{
    const struct timeline_point *new = timeline_point_at(leader, point->commit);
    const struct timeline_point *old = timeline_point_at(leader, (point - back)->commit);
    if (!old || !new)
        return NAN;
    return back == 1 && new->marks.is_step ? new->marks.step_ratio : new->value / old->value;
}

/* By the values alone. Where there are pairings, levels_follow has the last word. */
static void judge_changes(struct timeline_series *series, const struct timeline *timeline,
                          const size_t *depths)
{
    const struct series_summary *like =
        summary_find_leader(series->points[0].profile, series->points[0].series);
    const struct timeline_series *leader = like ? timeline_find(timeline, like) : NULL;
    for (size_t i = 1; i < series->count; i++) {
        struct timeline_point *point = &series->points[i];
        struct timeline_change *own = &point->own;
        const struct step_marks *marks = &point->marks;
        const struct traits *traits = &point->series->traits;
        own->unmeasured = (uint32_t)(depths[point->commit] - depths[point[-1].commit] - 1);
        if (point->is_break)
            continue;
        own->base = point - 1;
        own->ratio =
            marks->is_step ? marks->step_ratio : summary_ratio(point[-1].series, point->series);
        own->verdict = marks->is_stray ? VERDICT_UNKNOWN : VERDICT_UNCHANGED;
        if (marks->is_step) {
            own->kind = TIMELINE_STEP;
            own->verdict =
                policy_judge_stored(traits, own->ratio, 0, leader_ratio(leader, point, 1));
        }
        if (marks->drift_span)
            point->drift_verdict = policy_judge_stored(
                traits, marks->drift_ratio, 0, leader_ratio(leader, point, marks->drift_span));
    }
}

struct timeline_change timeline_drift(const struct timeline_point *point)
{
    const size_t span = point->marks.drift_span;
    return (struct timeline_change){TIMELINE_DRIFT, point->drift_verdict, point->drift_evidence,
                                    .ratio = point->marks.drift_ratio,
                                    .base = span ? point - span : NULL};
}

static void choose_changes(struct timeline_series *series)
{
    for (struct timeline_point *point = series->points; point < series->points + series->count;
         point++)
        point->change =
            point->marks.drift_span && !point->marks.is_step ? timeline_drift(point) : point->own;
}

/* A count that crosses a limit has changed, however little. A timing may cross it by chance. */
static void mark_breaches(struct timeline_series *series)
{
    for (struct timeline_point *point = series->points; point < series->points + series->count;
         point++) {
        const struct limit_facts facts = summary_limit_facts(point->series);
        struct timeline_change *own = &point->own;
        point->breach = limits_find_breach(&facts);
        if (!own->base || own->evidence != EVIDENCE_EXACT || point->breach == own->base->breach)
            continue;
        if (point->breach > own->base->breach)
            own->verdict = VERDICT_REGRESSION;
        else if (own->verdict == VERDICT_UNCHANGED && own->ratio != 1)
            own->verdict = VERDICT_IMPROVEMENT;
        own->kind = policy_is_change(own->verdict) ? TIMELINE_STEP : own->kind;
    }
}

/* As in the gate, a count whose class got worse has regressed, even if these sizes got cheaper. */
static void mark_worse_classes(struct timeline_series *series)
{
    for (struct timeline_point *point = series->points; point < series->points + series->count;
         point++)
        if (point->old_class && point->own.evidence == EVIDENCE_EXACT &&
            point->own.verdict == VERDICT_IMPROVEMENT && !point->series->traits.higher_is_better &&
            !text_equal(point->old_class, "constant") &&
            class_order(point) > policy_class_order(point->old_class, point->old_exponent))
            point->own.verdict = VERDICT_REGRESSION;
}

/* How many commits, listed or left out, lie before each. */
static size_t *list_depths(const struct commit_summary *summaries, size_t count)
{
    size_t *depths = xcalloc(count, sizeof(*depths));
    for (size_t i = 1; i < count; i++)
        depths[i] = depths[i - 1] + 1 + summaries[i].left_out;
    return depths;
}

void timeline_build(struct timeline *out, const struct commit_summary *summaries, size_t count)
{
    *out = (struct timeline){.commits = summaries};
    for (size_t commit = 0; commit < count; commit++)
        for (size_t i = 0; i < summaries[commit].count; i++)
            if (summaries[commit].profiles[i].outcome == OUTCOME_OK)
                add_profile(out, &summaries[commit].profiles[i], commit);
    for (size_t i = 0; i < out->count; i++) {
        const struct series_summary *first = out->series[i].points[0].series;
        join_sizes(&out->series[i]);
        for (size_t j = 0; j < out->series[i].count; j++)
            out->series[i].points[j].own.evidence = policy_evidence(&first->traits, false);
        if (!traits_are_judged(&first->traits))
            continue;
        mark_steps(&out->series[i]);
        mark_classes(&out->series[i]);
        unmark_slight(&out->series[i]);
    }
    size_t *depths = list_depths(summaries, count);
    for (size_t i = 0; i < out->count; i++)
        judge_changes(&out->series[i], out, depths);
    free(depths);
    for (size_t i = 0; i < out->count; i++) {
        levels_follow(&out->series[i]);
        mark_worse_classes(&out->series[i]);
        mark_breaches(&out->series[i]);
        choose_changes(&out->series[i]);
    }
}

struct usual_level timeline_usual_level(const struct timeline_series *series,
                                        const struct timeline_point *last)
{
    double values[STEPS_DRIFT_SPAN_MAX];
    const struct timeline_point *first = last;
    /* A step that is known, and not merely likely, makes the older values irrelevant. */
    while (first > series->points && (size_t)(last - first) + 1 < COUNT_OF(values) &&
           !first->is_break && !(first->marks.is_step && first->own.evidence != EVIDENCE_STORED))
        first--;
    for (const struct timeline_point *point = first; point <= last; point++)
        values[point - first] = point->value;
    return steps_usual_level(values, (size_t)(last - first) + 1,
                             policy_step_rules(&last->series->traits));
}

const struct series_summary *timeline_usual_class(const struct timeline_series *series,
                                                  const struct timeline_point *last)
{
    enum { VOTERS_MAX = 9 };
    const struct timeline_point *first = last, *usual = last;
    while (first > series->points && last - first + 1 < VOTERS_MAX &&
           first->own.evidence == EVIDENCE_PAIRED && first->own.kind == TIMELINE_PLAIN)
        first--;
    size_t most = 0;
    for (ptrdiff_t back = 0; back <= last - first; back++) {
        const struct timeline_point *point = last - back;
        size_t votes = 0;
        for (const struct timeline_point *voter = first; voter <= last; voter++)
            votes += text_equal(voter->series->class_name, point->series->class_name);
        if (votes > most &&
            (point == last || (*point->series->class_name && *last->series->class_name &&
                               !classes_differ(point, last)))) {
            most = votes;
            usual = point;
        }
    }
    return usual->series;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        free(timeline->series[i].points);
    free(timeline->series);
    names_free(&timeline->ids);
    free(timeline->places);
    *timeline = (struct timeline){0};
}

const struct timeline_series *timeline_find(const struct timeline *timeline,
                                            const struct series_summary *like)
{
    size_t number = 0;
    return names_find(&number, &timeline->ids, like->id)
               ? &timeline->series[timeline->places[number]]
               : NULL;
}

const struct timeline_point *timeline_newest(const struct timeline_series *series)
{
    return &series->points[series->count - 1];
}

static int compare_with_point(const void *key, const void *item)
{
    const size_t commit = *(const size_t *)key;
    const struct timeline_point *point = item;
    return (commit > point->commit) - (commit < point->commit);
}

const struct timeline_point *timeline_point_at(const struct timeline_series *series, size_t commit)
{
    return series ? bsearch(&commit, series->points, series->count, sizeof(*series->points),
                            compare_with_point)
                  : NULL;
}
