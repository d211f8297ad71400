#include "history/import_batch.h"

#include <math.h>
#include <stdlib.h>

#include "profile/call_summary.h"
#include "profile/task_builder.h"
#include "store/catalog.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"

/* The store keeps microseconds. */
enum { TICK_NS = 1000 };

static char *place_of(const struct profile_header *header)
{
    return xformat("%s\n%zu:%s%zu:%s%s", header->commit, strlen(header->job), header->job,
                   strlen(header->collector), header->collector,
                   header->machine ? header->machine : "");
}

static uint64_t hash_number(uint64_t hash, double number)
{
    unsigned char bytes[sizeof(number)];
    number += 0.0; /* makes -0 the 0 that the store gives back */
    memcpy(bytes, &number, sizeof(bytes));
    return hash_bytes(hash, bytes, sizeof(bytes));
}

static uint64_t hash_graph(uint64_t hash, const struct task_graph *graph)
{
    for (size_t i = 0; i < graph->site_count; i++) {
        const struct task_site *site = &graph->sites[i];
        hash = hash_text(hash, task_graph_name(graph, site->function));
        hash = hash_number(hash_text(hash, task_graph_name(graph, site->file)), site->line);
    }
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_step step = task_graph_step(graph, vertex);
        const struct task_access *access = &step.access;
        hash =
            hash_number(hash_number(hash_number(hash, step.kind), step.site), (double)step.value);
        if (step.kind < VERTEX_ALLOCATE)
            continue;
        hash = hash_number(hash_number(hash, access->block), (double)access->offset);
        hash = hash_number(hash_number(hash, access->element_size), (double)access->count);
    }
    return hash;
}

static uint64_t hash_lines(uint64_t hash, const struct line_table *table)
{
    size_t *order = line_table_order(table);
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[order[i]];
        hash = hash_number(hash_text(hash, table->files.list.items[line->file]), line->number);
        hash = hash_text(hash, table->functions.list.items[line->function]);
        for (size_t j = 0; j < table->size_count; j++)
            hash = hash_number(hash, line_table_costs(table, order[i])[j]);
    }
    free(order);
    return hash;
}

/* The hash covers what was measured, but not the time, the file or the models. */
static uint64_t hash_content(const struct profile *profile)
{
    const struct call_tree *tree = &profile->tree;
    uint64_t hash = hash_text(HASH_START, outcome_name(profile->outcome.kind));
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        hash = hash_text(hash_text(hash_text(hash, series->name), series->metric), series->unit);
        hash = hash_number(hash_number(hash, series->traits.higher_is_better), series->is_summary);
        for (size_t j = 0; j < series->count; j++)
            hash = hash_number(hash_number(hash, series->sizes ? series->sizes[j] : -1),
                               series->values[j]);
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        hash = hash_number(hash_text(hash, call_tree_name(tree, i)), node->parent);
        hash = hash_number(hash_number(hash, node->calls), node->self);
    }
    for (size_t i = 0; i < profile->failed_cases.count; i++)
        hash = hash_text(hash, profile->failed_cases.items[i]);
    hash = hash_lines(hash, &profile->lines);
    return profile->graph ? hash_graph(hash, profile->graph) : hash;
}

static int check_joinable(const struct import_batch_item *item, const struct profile *more,
                          const char *file)
{
    const struct profile *profile = &item->profile;
    const char *what = NULL;
    if (profile->tree.count && more->tree.count &&
        (!text_equal(profile->tree.metric, more->tree.metric) ||
         !text_equal(profile->tree.unit, more->tree.unit)))
        what = "their call trees have different costs";
    /* Cachegrind writes a file for each process, and those add up. */
    const bool are_flat = profile->tree.lacks_calls && more->tree.lacks_calls &&
                          profile->lines.size_count == 1 && more->lines.size_count == 1 &&
                          isnan(*profile->lines.sizes) && isnan(*more->lines.sizes);
    if (profile->tree.count && more->tree.count && (profile->lines.count || more->lines.count) &&
        !are_flat)
        what = "the counts by line of one run cannot be added to another run";
    if (profile->graph && more->graph)
        what = "each has a task graph";
    for (size_t i = 0; i < more->series_count; i++) {
        const struct series *known = profile_find_series(profile, &more->series[i]);
        if (known && series_same_subject(known, &more->series[i]) &&
            !known->sizes != !more->series[i].sizes)
            what = "a series has sizes in only one of them";
    }
    return what ? error_set("%s cannot join %s in the job %s, as %s; import it with another --job",
                            file, item->files.items[0], profile->header.job, what)
                : 0;
}

/* An alias that both files use, for different benchmarks, says nothing any more. */
static void drop_shared_aliases(struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        struct series like = *series;
        like.name = series->alias;
        const struct series *owner = like.name ? profile_find_series(profile, &like) : series;
        if (owner && owner != series) {
            replace_string(&profile->series[owner - profile->series].alias, NULL);
            replace_string(&series->alias, NULL);
        }
    }
    profile_reindex(profile);
}

static void join(struct profile *profile, const struct profile *more)
{
    for (size_t i = 0; i < more->series_count; i++) {
        const struct series *from = &more->series[i];
        struct series *series = profile_series(profile, from->name, from->metric, from->unit);
        if (!series->count) {
            series_free(series);
            series_copy(series, from);
            profile_set_alias(profile, series, from->alias);
            continue;
        }
        series->is_summary |= from->is_summary;
        growth_clear(&series->growth);
        for (size_t j = 0; j < from->count; j++)
            series_add_from(series, from, j);
    }
    drop_shared_aliases(profile);
    if (more->tree.count) {
        profile_merge_calls(profile, more);
        line_table_merge(&profile->lines, &more->lines);
        call_tree_set_cost(&profile->tree, more->tree.metric, more->tree.unit);
        profile->tree.lacks_calls |= more->tree.lacks_calls;
    }
    if (!profile->graph)
        profile->graph = task_graph_share(more->graph);
    profile_merge_remarks(profile, more);
    if (more->outcome.kind != OUTCOME_OK)
        outcome_set(&profile->outcome, more->outcome.kind, more->outcome.reason,
                    more->outcome.output);
    strlist_free(&profile->header.postprocessors); /* so that the whole is fitted anew */
}

static void add_part(struct import_batch_item *item, struct profile *profile, const char *file)
{
    const uint64_t hash = hash_content(profile);
    if (!strlist_has(&item->files, file))
        strlist_add(&item->files, file);
    for (size_t i = 0; i < item->part_count; i++)
        if (item->parts[i] == hash)
            return;
    *ARRAY_PUSH(item->parts, item->part_count, item->part_capacity) = hash;
    if (item->part_count > 1) {
        join(&item->profile, profile);
        return;
    }
    item->profile = *profile;
    *profile = (struct profile){0};
}

static int check_file(const struct import_batch *batch, const struct profile_list *profiles,
                      const char *file)
{
    struct names places = {0};
    int result = 0;
    for (size_t i = 0; i < profiles->count && !result; i++) {
        char *place = place_of(&profiles->items[i].header);
        size_t number = 0;
        if (names_intern(&places, place) != i)
            result = error_set("%s has two profiles of the job %s for one commit, collector and "
                               "machine; keep one",
                               file, profiles->items[i].header.job);
        else if (names_find(&number, &batch->places, place))
            result = check_joinable(&batch->items[number], &profiles->items[i], file);
        free(place);
    }
    names_free(&places);
    return result;
}

int import_batch_add(struct import_batch *batch, struct profile_list *profiles, const char *file)
{
    if (check_file(batch, profiles, file) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < profiles->count; i++) {
        char *place = place_of(&profiles->items[i].header);
        const size_t number = names_intern(&batch->places, place);
        add_part(number < batch->count ? &batch->items[number]
                                       : ARRAY_PUSH(batch->items, batch->count, batch->capacity),
                 &profiles->items[i], file);
        free(place);
    }
    return 0;
}

/* The collected profile that commands show in the place of `header`, or NULL. */
static const struct profile_header *find_rival(const struct catalog *catalog,
                                               const struct profile_header *header)
{
    for (size_t i = catalog->count; i-- > 0;) {
        const struct profile_header *stored = &catalog->items[i].profile.header;
        if (catalog->items[i].counts && text_equal(stored->job, header->job) &&
            text_equal(stored->collector, header->collector) &&
            text_equal(stored->machine, header->machine))
            return stored;
    }
    return NULL;
}

/* Takes the stored profile, if the rival or a postprocessed form of it has the same content. */
static bool adopt_stored(struct profile *profile, struct store *store,
                         const struct catalog *catalog, const struct profile_header *rival)
{
    const uint64_t hash = hash_content(profile);
    const uint64_t key = profile_key(&profile->header);
    bool is_known = false;
    for (size_t i = catalog->count; i-- > 0 && !is_known;) {
        const struct catalog_item *item = &catalog->items[i];
        const struct profile_header *header = &item->profile.header;
        /* A failure never counts beside a success, and must still be stored only once. */
        const bool is_like_failure = item->key == key && item->profile.outcome.kind != OUTCOME_OK &&
                                     profile->outcome.kind != OUTCOME_OK;
        if (header != rival && !text_equal(header->parent, rival->id) && !is_like_failure)
            continue;
        struct profile stored;
        is_known = store_read(&stored, store, header->id) == 0 && hash_content(&stored) == hash;
        profile_free(is_known ? profile : &stored);
        if (is_known)
            *profile = stored;
    }
    return is_known;
}

/* One that was postprocessed elsewhere stands as its own result, so that no step runs twice. */
static int put_with_models(struct profile *profile, struct store *store,
                           const struct pipeline *pipeline)
{
    const bool is_processed = profile->header.postprocessors.count > 0;
    int result = store_put(store, profile, NULL);
    if (result < 0 || (!is_processed && !pipeline_affects(pipeline, profile)))
        return result;
    struct profile derived;
    profile_copy(&derived, profile);
    if (!is_processed && pipeline_apply(&derived, pipeline) < 0) {
        warn_user("%s is kept as imported: %s", profile->header.job, error_message());
        profile_free(&derived);
        return 0;
    }
    result = store_put(store, &derived, profile);
    profile_free(profile);
    *profile = derived;
    return result;
}

static int store_item(struct import_batch_item *item, struct store *store,
                      const struct catalog *catalog, const struct pipeline *pipeline)
{
    struct profile_header *header = &item->profile.header;
    const struct profile_header *rival = find_rival(catalog, header);
    if (rival && adopt_stored(&item->profile, store, catalog, rival)) {
        item->state = IMPORT_BATCH_KNOWN;
        return 0;
    }
    const struct profile *same_key = catalog_find(catalog, profile_key(header));
    const bool is_overruled = same_key && same_key->outcome.kind == OUTCOME_OK &&
                              item->profile.outcome.kind != OUTCOME_OK &&
                              !text_equal(header->commit, PROFILE_WORK);
    item->state = rival && !is_overruled ? IMPORT_BATCH_REPLACES : IMPORT_BATCH_NEW;
    header->is_trial = false;
    if (!header->time_ns)
        header->time_ns = clock_epoch_ns();
    if (rival && header->time_ns < rival->time_ns + TICK_NS)
        header->time_ns = rival->time_ns + TICK_NS;
    return put_with_models(&item->profile, store, pipeline);
}

int import_batch_store(struct import_batch *batch, const struct history *history,
                       const struct pipeline *fallback)
{
    struct catalog catalog = {0};
    int result = store_begin(history->store);
    if (result < 0)
        return result;
    for (size_t i = 0; i < batch->count && !result; i++) {
        struct import_batch_item *item = &batch->items[i];
        const struct profile_header *header = &item->profile.header;
        const struct pipeline *pipeline = history_pipeline(history, header->job);
        if (!i || !text_equal(header->commit, item[-1].profile.header.commit)) {
            catalog_free(&catalog);
            catalog_read(&catalog, history->store, header->commit);
        }
        result = store_item(item, history->store, &catalog, pipeline ? pipeline : fallback);
    }
    catalog_free(&catalog);
    return store_end(history->store, result);
}

void import_batch_free(struct import_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        profile_free(&batch->items[i].profile);
        strlist_free(&batch->items[i].files);
        free(batch->items[i].parts);
    }
    free(batch->items);
    names_free(&batch->places);
    *batch = (struct import_batch){0};
}

static int find_commit(struct commit *out, struct repo *repo, const char *word)
{
    struct object_id id;
    *out = (struct commit){0};
    if (text_equal(word, PROFILE_WORK))
        return 0;
    if (repo_resolve(&id, repo, word) < 0 || commit_read(out, repo, &id) < 0)
        return ERROR_FAILED;
    commit_free(out);
    return 0;
}

/* A file may name a commit by its id only, since a branch means nothing in another clone. */
static bool find_named_commit(struct commit *out, struct repo *repo, const char *word)
{
    const bool is_id = !word[strspn(word, "0123456789abcdefABCDEF")];
    return (is_id || text_equal(word, PROFILE_WORK)) && find_commit(out, repo, word) == 0;
}

int import_target_find(struct import_target *out, struct repo *repo, const char *rev)
{
    *out = (struct import_target){repo, rev};
    return find_commit(&out->commit, repo, rev ? rev : "HEAD");
}

void import_drop_lost_commits(struct profile_list *profiles, struct repo *repo, const char *file)
{
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        struct commit commit;
        const char *id = profiles->items[i].header.commit;
        if (!id || find_named_commit(&commit, repo, id))
            profiles->items[kept++] = profiles->items[i];
        else
            profile_free(&profiles->items[i]);
    }
    const size_t lost = profiles->count - kept;
    if (lost)
        warn_user("%s: skipped %zu profile%s of commits that this repository lacks", file, lost,
                  text_plural(lost));
    profiles->count = kept;
}

int import_assign_commits(struct profile_list *profiles, const struct import_target *target,
                          const char *file)
{
    bool has_several = false;
    for (size_t i = 1; i < profiles->count; i++)
        has_several |=
            !text_equal(profiles->items[i].header.commit, profiles->items->header.commit);
    if (has_several && target->rev)
        return error_set("%s holds several commits, which cannot all be %s; leave --rev out", file,
                         target->rev);
    for (size_t i = 0; i < profiles->count; i++) {
        struct profile_header *header = &profiles->items[i].header;
        struct commit commit = target->commit;
        if (header->commit && !target->rev &&
            !find_named_commit(&commit, target->repo, header->commit)) {
            if (has_several)
                return error_set("%s holds the commit %s, which this repository lacks; fetch it, "
                                 "or export a range without it",
                                 file, header->commit);
            commit = target->commit;
            if (i == 0)
                warn_user("%s was measured at %.12s, which this repository lacks, so it goes to "
                          "HEAD; --rev names another commit",
                          file, header->commit);
        }
        replace_string(&header->commit, *commit.id.hex ? commit.id.hex : PROFILE_WORK);
        replace_string(&header->tree, *commit.tree.hex ? commit.tree.hex : NULL);
        header->commit_time = commit.commit_time;
    }
    return 0;
}
