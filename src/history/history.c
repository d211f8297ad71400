#include "history/history.h"

#include <stdlib.h>

#include "formats/benchmark_regroup.h"
#include "history/former_names.h"
#include "policy/bent_classes.h"
#include "profile/one_off.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"

const struct pipeline *history_pipeline(const struct history *history, const char *full_name)
{
    const size_t length = strcspn(full_name, "[");
    for (size_t i = 0; i < history->job_names.count; i++) {
        const char *name = history->job_names.items[i];
        if (strlen(name) == length && strncmp(name, full_name, length) == 0)
            return &history->pipelines[i];
    }
    return NULL;
}

const struct rule_set *history_rules(const struct history *history, const char *full_name)
{
    const struct pipeline *pipeline = history_pipeline(history, full_name);
    return pipeline && history->rule_sets ? &history->rule_sets[pipeline - history->pipelines]
                                          : NULL;
}

uint64_t history_hash_pipelines(uint64_t hash, const struct history *history)
{
    struct strlist lines = {0};
    for (size_t i = 0; i < history->job_names.count; i++) {
        strlist_add(&lines, history->job_names.items[i]);
        pipeline_describe(&lines, &history->pipelines[i]);
    }
    for (size_t i = 0; i < lines.count; i++)
        hash = hash_text(hash, lines.items[i]);
    strlist_free(&lines);
    return former_names_hash(hash, history->config);
}

static bool was_made_by(const struct profile_header *header, const struct pipeline *pipeline)
{
    struct strlist steps = {0};
    pipeline_describe(&steps, pipeline);
    bool is_same = steps.count == header->postprocessors.count;
    for (size_t i = 0; is_same && i < steps.count; i++)
        is_same = text_equal(steps.items[i], header->postprocessors.items[i]);
    strlist_free(&steps);
    return is_same;
}

/* The id of the stored form that serves, or NULL. */
static const char *find_derived(const struct catalog *catalog, const char *collected,
                                const struct pipeline *pipeline, enum history_form form)
{
    const char *trial = NULL;
    const char *configured = NULL;
    for (size_t i = 0; i < catalog->count && form != HISTORY_COLLECTED; i++) {
        const struct profile_header *header = &catalog->items[i].profile.header;
        if (!text_equal(header->parent, collected))
            continue;
        if (header->is_trial)
            trial = header->id;
        else if (!pipeline || was_made_by(header, pipeline))
            configured = header->id;
    }
    return trial && form == HISTORY_NEWEST ? trial : configured;
}

static int load_form(struct profile *out, const struct history *history,
                     const struct catalog *catalog, const struct profile_header *collected,
                     enum history_form form)
{
    const struct pipeline *pipeline = history_pipeline(history, collected->job);
    const char *derived = find_derived(catalog, collected->id, pipeline, form);
    int result = store_read(out, history->store, derived ? derived : collected->id);
    if (!result && benchmark_regroup(out) && derived && pipeline && form == HISTORY_CONFIGURED) {
        profile_free(out);
        derived = NULL; /* its models are of other series */
        result = store_read(out, history->store, collected->id);
        benchmark_regroup(out);
    }
    if (result || derived || !pipeline || form == HISTORY_COLLECTED ||
        pipeline_apply(out, pipeline) == 0)
        return result;
    char *cause = xstrdup(error_message());
    profile_free(out);
    result = store_read(out, history->store, collected->id);
    profile_warn(out, "shown as collected, since postprocessing failed: %s", cause);
    free(cause);
    return result;
}

/* A form that was stored long ago may hold a class that its samples do not carry. */
static void mark_profile(struct profile *profile, const struct history *history)
{
    former_names_apply(profile, history->config);
    bent_classes_withhold(profile);
    rule_set_mark(profile, history_rules(history, profile->header.job));
    for (size_t i = 0; i < profile->series_count; i++)
        profile->series[i].traits.is_detail &= !profile->series[i].traits.ruling.is_named;
}

static int compare_subjects(const struct profile_header *a, const struct profile_header *b)
{
    int order = strverscmp(a->job, b->job);
    order = order ? order : strcmp(a->collector, b->collector);
    return order ? order : strcmp(a->machine ? a->machine : "", b->machine ? b->machine : "");
}

/* Among equals the newest comes first; the catalog has them oldest first. */
static int compare_items(const void *left, const void *right)
{
    const struct catalog_item *a = *(const struct catalog_item *const *)left;
    const struct catalog_item *b = *(const struct catalog_item *const *)right;
    const int order = compare_subjects(&a->profile.header, &b->profile.header);
    return order ? order : (a < b) - (a > b);
}

static bool is_hidden(const struct history *history, const struct profile_header *header)
{
    return history->hides_private && one_off_is_private(header, &history->configured);
}

int history_load(struct profile_list *out, const struct history *history, const char *commit,
                 enum history_form form, const struct strlist *job_globs)
{
    struct catalog catalog;
    catalog_read(&catalog, history->store, commit);
    const struct catalog_item **chosen = xcalloc(catalog.count, sizeof(struct catalog_item *));
    size_t count = 0;
    size_t damaged = catalog.damaged;
    for (size_t i = 0; i < catalog.count && form != HISTORY_COLLECTED; i++)
        former_names_apply(&catalog.items[i].profile, history->config);
    for (size_t i = 0; i < catalog.count; i++)
        if (catalog.items[i].counts && !is_hidden(history, &catalog.items[i].profile.header) &&
            job_is_selected(job_globs, catalog.items[i].profile.header.job))
            chosen[count++] = &catalog.items[i];
    qsort(chosen, count, sizeof(struct catalog_item *), compare_items);
    for (size_t i = 0; i < count; i++) {
        const struct profile_header *header = &chosen[i]->profile.header;
        if (i && compare_subjects(&chosen[i - 1]->profile.header, header) == 0)
            continue; /* of a job whose definition has changed since */
        struct profile *profile = profile_list_add(out);
        if (load_form(profile, history, &catalog, header, form) < 0) {
            store_warn_once(history->store);
            profile_free(profile);
            out->count--;
            damaged++;
        } else if (form != HISTORY_COLLECTED) {
            mark_profile(profile, history);
        }
    }
    free(chosen);
    catalog_free(&catalog);
    return (int)damaged;
}
