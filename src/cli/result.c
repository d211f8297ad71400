#include "cli/result.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

const struct previous_profile *results_previous(const struct results *results, size_t profile)
{
    static const struct previous_profile none;
    return results->context ? &results->context->previous.profiles[profile] : &none;
}

static const struct series_summary *find_old(const struct results *results, size_t profile,
                                             const struct series_summary *series)
{
    const struct previous_profile *older = results_previous(results, profile);
    const struct profile_summary *newer = &results->summary->profiles[profile];
    if (!series || !older->profile || older->difference)
        return NULL;
    return summary_find_series(older->profile, series, (size_t)(series - newer->series));
}

struct result result_at(const struct results *results, size_t profile, size_t series)
{
    static const struct timeline_point unmarked;
    struct result result = {.profile = &results->summary->profiles[profile], .point = &unmarked};
    result.series = &result.profile->series[series];
    result.old = find_old(results, profile, result.series);
    const char *base = results_previous(results, profile)->commit.hex;
    for (size_t i = 0; i < result.series->pairing_count; i++) {
        const struct pairing_summary *pairing = &result.series->pairings[i];
        if (!pairing->is_tie && (!results->context || text_equal(pairing->base, base)))
            result.pairing = pairing;
    }

    const struct window_view *view = results->context ? &results->context->view : NULL;
    const struct timeline_series *line =
        view && view->timeline ? timeline_find(view->timeline, result.series) : NULL;
    const struct timeline_point *point = line ? timeline_point_at(line, view->commit) : NULL;
    if (point) {
        result.line = line;
        result.point = point;
    }
    return result;
}

bool results_want_profile(const struct results *results, const struct profile_summary *profile)
{
    const struct strlist *machines = results->style->machine_globs;
    return job_is_selected(results->style->job_globs, profile->job) &&
           (!machines || !machines->count || strlist_matches(machines, profile->machine));
}

bool results_has_any(const struct results *results)
{
    for (size_t i = 0; i < results->summary->count; i++)
        if (results_want_profile(results, &results->summary->profiles[i]))
            return true;
    return false;
}

bool results_lack_context(const struct results *results)
{
    const struct window_view *view = &results->context->view;
    for (size_t i = 0; i < results->summary->count; i++) {
        const struct previous_profile *older = results_previous(results, i);
        bool is_held = !older->profile;
        for (size_t back = 1; view->timeline && back <= view->commit && !is_held; back++)
            is_held =
                text_equal(view->timeline->commits[view->commit - back].id, older->commit.hex);
        if (!is_held)
            return true;
    }
    return false;
}

bool results_want_series(const struct results *results, const struct series_summary *series)
{
    const struct strlist *metrics = results->style->metrics;
    return metrics && metrics->count ? strlist_matches(metrics, series->metric)
                                     : !series->traits.is_detail;
}

/* Takes the note over. */
static void add_note(struct strlist *notes, char *note)
{
    if (!strlist_has(notes, note))
        strlist_add(notes, note);
    free(note);
}

static void note_change(struct strlist *notes, const char *what, const char *old, const char *new)
{
    if (*old && *new && !text_equal(old, new))
        add_note(notes, xformat("the %s changed from %s to %s", what, old, new));
}

void results_list_notes(struct strlist *notes, const struct results *results)
{
    for (size_t i = 0; i < results->summary->count; i++) {
        const struct profile_summary *profile = &results->summary->profiles[i];
        const struct previous_profile *older = results_previous(results, i);
        if (!older->profile || !results_want_profile(results, profile))
            continue;
        note_change(notes, "compiler", older->profile->compiler, profile->compiler);
        note_change(notes, "kernel", older->profile->kernel, profile->kernel);
        if (older->difference)
            add_note(notes, xformat("%s changed since %.*s was measured, so it is not compared",
                                    older->difference, SHORT_ID_LENGTH, older->commit.hex));
    }
}

bool results_want_acceptance(const struct results *results, const struct acceptance *acceptance)
{
    bool bears = acceptance_bears_on(acceptance, results->style->job_globs);
    for (size_t i = 0; i < results->summary->count && !bears; i++) {
        const struct profile_summary *profile = &results->summary->profiles[i];
        bears = results_want_profile(results, profile) &&
                job_name_matches(acceptance->job_glob, profile->job);
    }
    return bears;
}

/* The full height stands for at least this share of the levels, so that a small change looks it. */
static const double SPAN_MIN = 0.25;

struct sparkline sparkline_of(const struct timeline_series *series,
                              const struct timeline_point *last)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t highest = COUNT_OF(blocks) - 1;
    struct sparkline line = {""};
    const struct timeline_point *first = last;
    double low = last->level;
    double high = last->level;
    while (first > series->points && !first->is_break && last - first + 1 < SPARKLINE_VALUES) {
        first--;
        low = fmin(low, first->level);
        high = fmax(high, first->level);
    }
    const double span = fmax(high - low, SPAN_MIN * fabs(high));
    char *end = line.text;
    for (const struct timeline_point *point = first; first < last && point <= last; point++) {
        const double share = isnormal(span) ? (point->level - low) / span : 0;
        end = stpcpy(end, blocks[lround(share * (double)highest)]);
    }
    return line;
}

bool sparkline_suits_terminal(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    if (text_equal(getenv("TERM"), "dumb"))
        return false;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return true;
}
