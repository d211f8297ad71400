#include "profile/profile.h"

#include <stdlib.h>

#include "util/hash.h"
#include "util/text.h"

/* Names that JSON cannot tell apart are one, or the profile could not be read back. */
static char *subject_of(const char *name, const char *metric, const char *unit)
{
    const char *const parts[] = {name, metric, unit};
    struct buffer subject = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add_valid(&subject, parts[i]);
        buffer_add_char(&subject, '\xFF'); /* it is in no UTF-8 */
    }
    return buffer_detach(&subject);
}

struct series *profile_series(struct profile *profile, const char *name, const char *metric,
                              const char *unit)
{
    unit = unit ? unit : "";
    char *subject = subject_of(name, metric, unit);
    const size_t number = names_intern(&profile->series_index, subject);
    free(subject);
    if (number < profile->series_count)
        return &profile->series[number];
    struct series *series =
        ARRAY_PUSH(profile->series, profile->series_count, profile->series_capacity);
    series->name = xstrdup(name);
    series->metric = xstrdup(metric);
    series->unit = xstrdup(unit);
    return series;
}

void profile_set_alias(struct profile *profile, struct series *series, const char *alias)
{
    if (!alias)
        return;
    replace_string(&series->alias, alias);
    char *subject = subject_of(series->alias, series->metric, series->unit);
    const size_t number = names_intern(&profile->alias_index, subject);
    free(subject);
    profile->alias_places = array_reserve(profile->alias_places, &profile->alias_capacity,
                                          number + 1, sizeof(*profile->alias_places));
    profile->alias_places[number] = (size_t)(series - profile->series);
}

static const struct series *find_named(const struct profile *profile, const char *name,
                                       const struct series *like, bool is_alias)
{
    char *subject = subject_of(name, like->metric, like->unit);
    size_t number = 0;
    const bool is_found =
        names_find(&number, is_alias ? &profile->alias_index : &profile->series_index, subject);
    free(subject);
    return is_found ? &profile->series[is_alias ? profile->alias_places[number] : number] : NULL;
}

/* BM_sort may be the name of one benchmark, and the alias of BM_sort/$size beside it. */
static bool agrees_in_sizes(const struct series *series, const struct series *like)
{
    return series && (!like->count || !series->sizes == !like->sizes);
}

const struct series *profile_find_series(const struct profile *profile, const struct series *like)
{
    const struct series *named = find_named(profile, like->name, like, false);
    if (agrees_in_sizes(named, like))
        return named;
    const struct series *candidates[] = {
        profile->alias_places ? find_named(profile, like->name, like, true) : NULL,
        like->alias ? find_named(profile, like->alias, like, false) : NULL,
        like->alias ? find_named(profile, like->alias, like, true) : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (agrees_in_sizes(candidates[i], like))
            return candidates[i];
    return named;
}

struct series *profile_metric_series(struct profile *profile, const char *name,
                                     const struct metric *metric)
{
    struct series *series = profile_series(profile, name, metric->name, metric->unit);
    series->traits = metric->traits;
    return series;
}

const struct series *profile_find_sibling(const struct profile *profile,
                                          const struct series *series, const char *metric)
{
    const struct series like = {series->name, (char *)metric, series->unit};
    return *metric ? profile_find_series(profile, &like) : NULL;
}

/* Moves `series` into the profile. Where two came to share a subject, the later one stays. */
static void adopt_series(struct profile *profile, struct series *series)
{
    struct series *place = profile_series(profile, series->name, series->metric, series->unit);
    series_free(place);
    *place = *series;
    profile_set_alias(profile, place, place->alias);
}

void profile_reindex(struct profile *profile)
{
    struct series *old = profile->series;
    const size_t count = profile->series_count;
    names_free(&profile->series_index);
    names_free(&profile->alias_index);
    profile->series = NULL;
    profile->series_count = profile->series_capacity = 0;
    for (size_t i = 0; i < count; i++) {
        if (old[i].count)
            adopt_series(profile, &old[i]);
        else
            series_free(&old[i]);
    }
    free(old);
}

bool profile_has_samples(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].count)
            return true;
    return false;
}

bool profile_has_sizes(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].sizes)
            return true;
    return false;
}

bool profile_has_one_name(const struct profile *profile)
{
    for (size_t i = 1; i < profile->series_count; i++)
        if (!text_equal(profile->series[i].name, profile->series[0].name))
            return false;
    return true;
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    strlist_add_once(&profile->warnings, format, values);
    va_end(values);
}

void profile_merge_remarks(struct profile *profile, const struct profile *other)
{
    for (size_t i = 0; i < other->warnings.count; i++)
        profile_warn(profile, "%s", other->warnings.items[i]);
    struct names cases = {0};
    for (size_t i = 0; i < profile->failed_cases.count; i++)
        names_intern(&cases, profile->failed_cases.items[i]);
    for (size_t i = 0; i < other->failed_cases.count; i++)
        if (!names_has(&cases, other->failed_cases.items[i]))
            strlist_add(&profile->failed_cases, other->failed_cases.items[i]);
    names_free(&cases);
}

const char *profile_explain_failed_case(const struct profile *profile, const char *name)
{
    char *start = xformat("'%s' failed", name);
    const char *found = NULL;
    for (size_t i = 0; i < profile->warnings.count && !found; i++)
        if (text_after(profile->warnings.items[i], start))
            found = profile->warnings.items[i];
    free(start);
    return found;
}

uint64_t profile_key(const struct profile_header *header)
{
    const char *const fields[] = {header->job,   header->command,   header->build,  header->input,
                                  header->setup, header->collector, header->machine};
    uint64_t key = HASH_START;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        key = hash_text(key, fields[i]);
    if (header->method)
        key = hash_text(key, header->method);
    struct strlist env = {0};
    strlist_add_list(&env, &header->env);
    strlist_sort(&env);
    for (size_t i = 0; i < env.count; i++)
        key = hash_text(key, env.items[i]);
    strlist_free(&env);
    return key;
}

bool job_name_matches(const char *glob, const char *full_name)
{
    if (!glob || text_matches(glob, full_name))
        return true;
    char *name = xstrndup(full_name, strcspn(full_name, "["));
    const bool matches = text_matches(glob, name);
    free(name);
    return matches;
}

bool job_is_selected(const struct strlist *globs, const char *full_name)
{
    for (size_t i = 0; globs && i < globs->count; i++)
        if (job_name_matches(globs->items[i], full_name))
            return true;
    return !globs || !globs->count;
}

#define HEADER_STRINGS(h)                                                                        \
    {                                                                                            \
        &(h)->id, &(h)->parent, &(h)->commit, &(h)->tree, &(h)->job, &(h)->command, &(h)->build, \
            &(h)->input, &(h)->setup, &(h)->collector, &(h)->method, &(h)->machine,              \
            &(h)->compiler, &(h)->kernel                                                         \
    }
#define HEADER_LISTS(h)                                                                   \
    {                                                                                     \
        &(h)->env, &(h)->variables, &(h)->options, &(h)->conditions, &(h)->postprocessors \
    }

void profile_header_copy(struct profile_header *out, const struct profile_header *header)
{
    *out = *header;
    char **const strings[] = HEADER_STRINGS(out);
    struct strlist *const lists[] = HEADER_LISTS(out);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = xstrdup(*strings[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct strlist shared = *lists[i];
        *lists[i] = (struct strlist){0};
        strlist_add_list(lists[i], &shared);
    }
}

void profile_header_free(struct profile_header *header)
{
    char **const strings[] = HEADER_STRINGS(header);
    struct strlist *const lists[] = HEADER_LISTS(header);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(*strings[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_free(lists[i]);
    *header = (struct profile_header){0};
}

void profile_copy(struct profile *out, const struct profile *profile)
{
    *out = (struct profile){0};
    profile_header_copy(&out->header, &profile->header);
    outcome_set(&out->outcome, profile->outcome.kind, profile->outcome.reason,
                profile->outcome.output);
    strlist_add_list(&out->warnings, &profile->warnings);
    strlist_add_list(&out->failed_cases, &profile->failed_cases);
    call_tree_copy(&out->tree, &profile->tree);
    line_table_merge(&out->lines, &profile->lines);
    case_list_merge(&out->cases, &profile->cases);
    call_log_copy(&out->calls, &profile->calls);
    out->graph = task_graph_share(profile->graph);
    simulation_copy(&out->simulation, &profile->simulation);
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series copy;
        series_copy(&copy, &profile->series[i]);
        adopt_series(out, &copy);
    }
}

void profile_free(struct profile *profile)
{
    profile_header_free(&profile->header);
    outcome_clear(&profile->outcome);
    strlist_free(&profile->warnings);
    strlist_free(&profile->failed_cases);
    for (size_t i = 0; i < profile->series_count; i++)
        series_free(&profile->series[i]);
    free(profile->series);
    names_free(&profile->series_index);
    names_free(&profile->alias_index);
    free(profile->alias_places);
    call_tree_free(&profile->tree);
    line_table_free(&profile->lines);
    case_list_free(&profile->cases);
    call_log_free(&profile->calls);
    task_graph_release(profile->graph);
    simulation_free(&profile->simulation);
    *profile = (struct profile){0};
}

struct profile *profile_list_add(struct profile_list *list)
{
    return ARRAY_PUSH(list->items, list->count, list->capacity);
}

void profile_list_free(struct profile_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        profile_free(&list->items[i]);
    free(list->items);
    *list = (struct profile_list){0};
}

static const char *const outcome_names[] = {
    [OUTCOME_OK] = "ok",           [OUTCOME_BUILD_FAILED] = "build-failed",
    [OUTCOME_FAILED] = "failed",   [OUTCOME_SIGNAL] = "signal",
    [OUTCOME_TIMEOUT] = "timeout",
};

const char *outcome_name(enum outcome_kind kind)
{
    return outcome_names[kind];
}

bool outcome_parse(enum outcome_kind *kind, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++) {
        if (text_equal(name, outcome_names[i])) {
            *kind = (enum outcome_kind)i;
            return true;
        }
    }
    return false;
}

void outcome_set(struct outcome *outcome, enum outcome_kind kind, const char *reason,
                 const char *output)
{
    outcome->kind = kind;
    replace_string(&outcome->reason, reason);
    replace_string(&outcome->output, output);
}

void outcome_clear(struct outcome *outcome)
{
    outcome_set(outcome, OUTCOME_OK, NULL, NULL);
}
