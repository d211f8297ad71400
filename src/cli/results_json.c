/* A commit's results as `log --json` prints them. */
#include <math.h>

#include "cli/result.h"

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void open_entry(struct json *json, const struct profile_summary *profile)
{
    json_open_object(json, NULL);
    json_text(json, "job", profile->job);
    json_text(json, "collector", profile->collector);
    json_text(json, "machine", or_null(profile->machine));
    json_text(json, "outcome", outcome_name(profile->outcome));
}

/* Opens an object, or else writes null. */
static bool open_if(struct json *json, const char *key, bool is_present)
{
    (is_present ? json_open_object : json_null)(json, key);
    return is_present;
}

static void add_change_json(struct json *json, const struct result *result)
{
    const struct timeline_change *own = &result->point->own;
    const bool has_verdict = own->base && traits_are_judged(&result->series->traits);
    /* The ratio of a step in stored values is that of two levels, which "step" has. */
    json_number(json, "ratio",
                !own->base ? NAN
                : own->evidence == EVIDENCE_PAIRED
                    ? own->ratio
                    : summary_ratio(own->base->series, result->series));
    json_text(json, "previous", own->base ? own->base->id : NULL);
    json_text(json, "verdict", has_verdict ? verdict_name(own->verdict) : NULL);
    json_text(
        json, "basis",
        evidence_name(own->base ? own->evidence : policy_evidence(&result->series->traits, false)));
    json_int(json, "unmeasured", own->base ? (int64_t)own->unmeasured : 0);
}

static void add_marks_json(struct json *json, const struct result *result)
{
    if (open_if(json, "step", result->point->marks.is_step)) {
        json_number(json, "ratio", result->point->marks.step_ratio);
        json_close_object(json);
    }
    if (open_if(json, "drift", result->point->marks.drift_span > 0)) {
        json_number(json, "ratio", result->point->marks.drift_ratio);
        json_int(json, "commits", (int64_t)result->point->marks.drift_span);
        json_close_object(json);
    }
    json_text(json, "breach", or_null(change_words_breach(result->point).text));
    if (open_if(json, "class_change", result->point->old_class != NULL)) {
        json_text(json, "from", result->point->old_class);
        json_text(json, "to", result->series->class_name);
        json_close_object(json);
    }
}

static void add_profile_json(struct json *json, const struct results *results, size_t index)
{
    const struct profile_summary *profile = &results->summary->profiles[index];
    const struct strlist *metrics = results->style->metrics;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct result result = result_at(results, index, i);
        if (metrics && metrics->count && !results_want_series(results, result.series))
            continue;
        open_entry(json, profile);
        json_text(json, "name", result.series->name);
        json_text(json, "metric", result.series->metric);
        json_text(json, "unit", result.series->unit);
        json_number(json, "median", result.series->points[0].median);
        json_number(json, "size", result.series->points[0].size);
        json_text(json, "class", or_null(result.series->class_name));
        json_number(json, "exponent", result.series->exponent);
        add_change_json(json, &result);
        add_marks_json(json, &result);
        json_close_object(json);
    }
}

static void add_acceptances_json(struct json *json, const struct results *results)
{
    json_open_array(json, "accepted");
    for (size_t i = 0; results->context && i < results->context->acceptances.count; i++) {
        const struct acceptance *acceptance = &results->context->acceptances.items[i];
        if (!results_want_acceptance(results, acceptance))
            continue;
        json_open_object(json, NULL);
        json_text(json, "job", acceptance->job_glob);
        json_text(json, "reason", acceptance->reason);
        json_close_object(json);
    }
    json_close_array(json);
}

void results_add_json(struct json *json, const struct results *results)
{
    const struct commit_summary *summary = results->summary;
    struct strlist notes = {0};
    json_open_array(json, "results");
    for (size_t i = 0; i < summary->count; i++)
        if (results_want_profile(results, &summary->profiles[i]))
            add_profile_json(json, results, i);
    json_close_array(json);
    json_open_array(json, "failures");
    for (size_t i = 0; i < summary->count; i++) {
        if (summary->profiles[i].outcome == OUTCOME_OK ||
            !results_want_profile(results, &summary->profiles[i]))
            continue;
        open_entry(json, &summary->profiles[i]);
        json_text(json, "reason", summary->profiles[i].reason);
        json_close_object(json);
    }
    json_close_array(json);
    results_list_notes(&notes, results);
    json_strings(json, "notes", &notes);
    add_acceptances_json(json, results);
    strlist_free(&notes);
}
