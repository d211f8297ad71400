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

const struct series *profile_find_series(const struct profile *profile, const struct series *like)
{
    char *subject = subject_of(like->name, like->metric, like->unit);
    size_t number = 0;
    const bool found = names_find(&number, &profile->series_index, subject);
    free(subject);
    return found ? &profile->series[number] : NULL;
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
}

void profile_reindex(struct profile *profile)
{
    struct series *old = profile->series;
    const size_t count = profile->series_count;
    names_free(&profile->series_index);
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
    for (size_t i = 0; i < profile->series_count; i++)
        series_free(&profile->series[i]);
    free(profile->series);
    names_free(&profile->series_index);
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
