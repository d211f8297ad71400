#include "timeline/levels.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"
#include "util/text.h"

/* A ratio that is worked out from others must be this many of their joint 95% errors from 1. */
static const double DERIVED_ERRORS = 1.5;
/* The error of a step in stored values, and the least share of a drift that a commit takes. */
static const double STORED_ERROR = 0.1, WEIGHT_MIN = 0.001;
/* A tie that saw less than this share of a drift came before it. */
static const double DRIFT_SHARE_BEFORE = 0.15;

enum {
    BASE_REACH = 1000,   /* points that are searched for a pairing's base */
    STORED_RUN_MAX = 64, /* stored values that share one level, so that it follows slow change */
};

/* A logarithm of a ratio, with the square of its error. */
struct move {
    double size, variance;
};

/* From one point to the next. */
struct link {
    struct move move;  /* of the level; its size is NaN if the two levels have no ratio */
    double measured;   /* the logarithm of the paired ratio, even if it was too small to count */
    bool is_identical; /* so it has no part in any drift */
};

struct line {
    struct timeline_point *points;
    struct link *links; /* each ends at the point of its number */
    size_t count;
};

static bool find_base(size_t *base, const struct line *line, size_t at,
                      const struct pairing_summary *pairing)
{
    for (*base = at; *base > 0 && at - *base < BASE_REACH;)
        if (text_equal(line->points[--*base].id, pairing->base))
            return true;
    return false;
}

static struct move sum_moves(const struct line *line, size_t from, size_t to)
{
    struct move sum = {0};
    for (size_t i = from + 1; i <= to; i++) {
        sum.size += line->links[i].move.size;
        sum.variance += line->links[i].move.variance;
    }
    return sum;
}

/* The part of a pairing's ratio that some known moves do not explain. */
static struct move subtract(const struct pairing_summary *pairing, struct move known)
{
    return (struct move){log(pairing->ratio) - known.size,
                         (double)pairing->error * pairing->error + known.variance};
}

static bool is_clear(struct move move)
{
    return fabs(move.size) > DERIVED_ERRORS * sqrt(move.variance);
}

/* The verdict was reached with the threshold of its day, which a rule may have changed since. */
static enum verdict judge_paired(const struct traits *traits, const struct pairing_summary *pairing)
{
    const bool is_exact = traits_are_exact(traits) && pairing->error == 0;
    const double threshold =
        is_exact ? policy_threshold(traits, EVIDENCE_EXACT, NULL) : traits->ruling.threshold;
    if (!(threshold > 0) || (float)threshold == pairing->threshold || isnan(pairing->ratio) ||
        (pairing->verdict == VERDICT_UNCHANGED && threshold > pairing->threshold))
        return pairing->verdict;
    const double spread = pairing->error > 0 ? exp((double)pairing->error) : NAN;
    return policy_judge_interval(traits, pairing->ratio, pairing->ratio / spread,
                                 pairing->ratio * spread, threshold);
}

static enum verdict judge_derived(const struct traits *traits, struct move move,
                                  const struct pairing_summary *pairing)
{
    const double threshold = pairing->threshold > 0 && !(traits->ruling.threshold > 0)
                                 ? pairing->threshold
                                 : policy_threshold(traits, EVIDENCE_PAIRED, NULL);
    const enum verdict verdict = policy_judge(traits, exp(move.size), threshold);
    return policy_is_change(verdict) && !is_clear(move) ? VERDICT_UNKNOWN : verdict;
}

static void link_by_values(struct line *line, size_t at)
{
    const struct timeline_point *point = &line->points[at];
    const double error = point->own.evidence == EVIDENCE_EXACT ? 0 : STORED_ERROR;
    if (point->is_break)
        line->links[at].move.size = NAN;
    else if (point->marks.is_step)
        line->links[at].move = (struct move){log(point->marks.step_ratio), error * error};
}

/* The line is of the largest size, so such a pairing says nothing of its level. */
static bool is_at_smaller_size(const struct timeline_point *point,
                               const struct pairing_summary *pairing)
{
    return point->series->point_count > 1 && pairing->size < point->series->points[0].size;
}

static bool is_trade(const struct series_summary *old, const struct series_summary *new)
{
    return policy_is_trade(&new->traits, policy_class_order(old->class_name, old->exponent),
                           policy_class_order(new->class_name, new->exponent),
                           summary_ratio(old, new));
}

/* Where commits between the two were measured later, this one made what they did not. */
static void link_by_pairing(struct line *line, size_t at, size_t base,
                            const struct pairing_summary *pairing)
{
    struct timeline_point *point = &line->points[at];
    const struct traits *traits = &point->series->traits;
    const struct move known = sum_moves(line, base, at - 1);
    const bool is_aside = is_at_smaller_size(point, pairing);
    if (!isfinite(known.size) ||
        (is_aside && (base + 1 < at || is_trade(point[-1].series, point->series))))
        return;
    const struct move move = subtract(pairing, known);
    const enum verdict verdict =
        known.size == 0 ? judge_paired(traits, pairing) : judge_derived(traits, move, pairing);
    const bool is_step = policy_is_change(verdict);
    point->own = (struct timeline_change){is_step ? TIMELINE_STEP : TIMELINE_PLAIN,
                                          verdict,
                                          policy_evidence(traits, true),
                                          point->own.unmeasured,
                                          pairing->ratio / exp(known.size),
                                          point - 1,
                                          is_aside ? &pairing->size : NULL};
    point->marks.is_step = is_step;
    point->marks.is_stray = false;
    point->marks.step_ratio = is_step ? point->own.ratio : 0;
    if (!is_step && point->own.evidence == EVIDENCE_PAIRED)
        point->old_class = NULL;
    if (!is_aside)
        line->links[at] = (struct link){is_step ? move : (struct move){0}, move.size,
                                        pairing->is_identical && known.size == 0};
}

/* Stored values cannot show a drift across commits that were measured in pairs. */
static void drop_stored_drift(struct timeline_point *point)
{
    for (size_t back = 0; back < point->marks.drift_span; back++)
        if ((point - back)->own.evidence != point->drift_evidence)
            point->marks.drift_span = 0;
    if (!point->marks.drift_span)
        point->drift_verdict = VERDICT_UNCHANGED;
}

/* The commits whose own ratios lean the same way take most of a drift. */
static double weigh(const struct link *link, double drift)
{
    return link->is_identical ? 0 : fmax(drift > 0 ? link->measured : -link->measured, WEIGHT_MIN);
}

static void mark_drift(struct line *line, size_t from, size_t to, double drift,
                       enum verdict verdict)
{
    struct timeline_point *point = &line->points[to];
    while (from + 1 < to && line->links[from + 1].is_identical)
        from++;
    double total = 0;
    for (size_t i = from + 1; i <= to; i++)
        total += weigh(&line->links[i], drift);
    if (!(total > 0))
        return;
    for (size_t i = from + 1; i <= to; i++)
        line->links[i].move.size += drift * weigh(&line->links[i], drift) / total;
    point->marks.drift_span = (uint32_t)(to - from);
    point->marks.drift_ratio = exp(drift);
    point->drift_verdict = verdict;
    point->drift_evidence = EVIDENCE_PAIRED;
}

/* Each step takes a share of the difference as large as its own doubt, so errors do not add up. */
static void correct_steps(struct line *line, size_t from, size_t to, struct move rest)
{
    for (size_t i = from + 1; i <= to && rest.variance > 0; i++)
        line->links[i].move.size += rest.size * line->links[i].move.variance / rest.variance;
}

/* Ties keep their base until one finds a change. It began after the last that saw little of it. */
static size_t find_drift_start(const struct line *line, size_t from, size_t at,
                               const struct pairing_summary *tie, double drift)
{
    for (size_t i = at - 1; i > from; i--) {
        const struct series_summary *series = line->points[i].series;
        for (size_t j = 0; j < series->pairing_count; j++)
            if (series->pairings[j].is_tie && text_equal(series->pairings[j].base, tie->base) &&
                subtract(&series->pairings[j], sum_moves(line, from, i)).size / drift <
                    DRIFT_SHARE_BEFORE)
                return i;
    }
    return from;
}

static void follow_tie(struct line *line, size_t at, const struct pairing_summary *tie)
{
    size_t base = 0;
    const bool has_base = find_base(&base, line, at, tie);
    const struct move known = sum_moves(line, base, at);
    const struct move rest = subtract(tie, known);
    /* A base beyond the line's start will do, as long as nothing else has moved the line. */
    if (!isfinite(rest.size) || (!has_base && known.size != 0))
        return;
    const struct traits *traits = &line->points[at].series->traits;
    const enum verdict verdict =
        known.size == 0 ? judge_paired(traits, tie) : judge_derived(traits, rest, tie);
    if (policy_is_change(verdict))
        mark_drift(line, find_drift_start(line, base, at, tie, rest.size), at, rest.size, verdict);
    else
        correct_steps(line, base, at, rest);
}

static void link_point(struct line *line, size_t at)
{
    struct timeline_point *point = &line->points[at];
    const struct series_summary *series = point->series;
    const size_t count = traits_are_judged(&series->traits) ? series->pairing_count : 0;
    size_t base = 0;
    link_by_values(line, at);
    for (size_t i = 0; i < count; i++)
        if (!series->pairings[i].is_tie && find_base(&base, line, at, &series->pairings[i]))
            link_by_pairing(line, at, base, &series->pairings[i]);
    drop_stored_drift(point);
    for (size_t back = 0; back < point->marks.drift_span; back++)
        if (!(point - back)->marks.is_step)
            line->links[at - back].move.size +=
                log(point->marks.drift_ratio) / (double)point->marks.drift_span;
    /* Counts lose nothing, so they need no ties. */
    for (size_t i = 0; i < count && point->own.evidence != EVIDENCE_EXACT; i++)
        if (series->pairings[i].is_tie && !is_at_smaller_size(point, &series->pairings[i]))
            follow_tie(line, at, &series->pairings[i]);
}

/* The points' levels hold their shape. This puts it where half of the values lie above it. */
static void place_run(struct timeline_point *points, size_t count, double *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = points[i].value / points[i].level;
    const double scale = order_quantile(scratch, count, 0.5);
    for (size_t i = 0; i < count; i++)
        points[i].level =
            isfinite(points[i].level * scale) ? points[i].level * scale : points[i].value;
}

/* A run is a stretch whose levels are tied to each other by known ratios. */
static void set_levels(struct line *line)
{
    double *scratch = xcalloc(line->count, sizeof(*scratch));
    size_t start = 0;
    size_t stored = 0;
    line->points[0].level = 1;
    for (size_t i = 1; i < line->count; i++) {
        struct timeline_point *point = &line->points[i];
        const bool is_stored = point->own.evidence == EVIDENCE_STORED;
        stored += is_stored;
        point->level = point[-1].level * exp(line->links[i].move.size);
        if (isnormal(point->level) && !point->is_break && point->own.evidence != EVIDENCE_EXACT &&
            !(is_stored && (point->marks.is_step ||
                            (stored >= STORED_RUN_MAX && line->count - i >= STORED_RUN_MAX / 2))))
            continue;
        place_run(line->points + start, i - start, scratch);
        point->level = 1;
        start = i;
        stored = 0;
    }
    place_run(line->points + start, line->count - start, scratch);
    free(scratch);
}

void levels_follow(struct timeline_series *series)
{
    struct line line = {series->points, xcalloc(series->count, sizeof(struct link)), series->count};
    for (size_t i = 1; i < line.count; i++)
        link_point(&line, i);
    set_levels(&line);
    free(line.links);
    /* Nothing says when such a series has moved, so its values are all that there is. */
    for (size_t i = 0; i < line.count; i++)
        if (!traits_are_judged(&line.points[i].series->traits))
            line.points[i].level = line.points[i].value;
}
