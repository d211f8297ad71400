#include "site/commit_causes.h"

#include <math.h>
#include <stdlib.h>

#include "causes/causes.h"
#include "site/forge.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum { SHOWN_MAX = 3 };

/* The step in a series that the profile's tree accounts for, or NULL. */
static const struct timeline_point *find_step(const struct site *site, size_t commit,
                                              const struct series_summary *series,
                                              const struct profile *profile)
{
    const struct timeline_point *point =
        timeline_point_at(timeline_find(&site->commits.timeline, series), commit);
    const enum scope scope = series->traits.scope;
    return point && point->change.base && policy_is_change(point->change.verdict) &&
                   (scope == SCOPE_RUN || scope == SCOPE_ALLOCATIONS) &&
                   text_equal(series->metric, profile->tree.metric)
               ? point
               : NULL;
}

/* Regressions come first, and then the larger change. */
static int compare_steps(const void *left, const void *right)
{
    const struct timeline_change *one = &(*(const struct timeline_point *const *)left)->change;
    const struct timeline_change *other = &(*(const struct timeline_point *const *)right)->change;
    if (one->verdict != other->verdict)
        return one->verdict == VERDICT_REGRESSION ? -1 : 1;
    const double lead = fabs(log(one->ratio)) - fabs(log(other->ratio));
    return (lead < 0) - (lead > 0);
}

static void add_place(struct page *page, const struct code_place *place, const char *commit)
{
    const struct site *site = page->site;
    char *path = path_join(site->request->prefix, place->file);
    char *address = site->forge && *place->file != '/'
                        ? forge_line_address(site->forge, commit, path, place->line)
                        : NULL;
    char *text = xformat("%s:%u", place->file, place->line);
    svg_open(&page->html, address ? "a" : "span", NULL);
    if (address)
        svg_attribute(&page->html, "href", address);
    svg_content(&page->html, text);
    page_close(page);
    free(text);
    free(address);
    free(path);
}

static void add_cause(struct page *page, const struct cause *cause, const struct profile *profile)
{
    char *quote = strlist_join(&cause->quote, "\n");
    svg_open(&page->html, "p", NULL);
    page_textf(page, "span", NULL, "%.0f%% of the change is %sin %s, %s → %s", 100 * cause->share,
               cause->is_guessed ? "probably " : "", cause->place.function,
               number_human(cause->old_cost, profile->tree.unit).text,
               number_human(cause->new_cost, profile->tree.unit).text);
    if (cause->place.file) {
        svg_content(&page->html, "at ");
        add_place(page, &cause->place, profile->header.commit);
    }
    if (cause->origin.file) {
        svg_content(&page->html, cause->is_origin_indirect ? "· probably from the change at "
                                                           : "· from the change at ");
        add_place(page, &cause->origin, profile->header.commit);
    }
    page_close(page);
    if (*quote && page->site->request->read_file)
        page_preformatted(page, quote);
    free(quote);
}

static void add_causes(struct page *page, const struct profile *old, const struct profile *new,
                       const struct timeline_point *point)
{
    const struct site_request *request = page->site->request;
    const struct series like = {
        .name = (char *)point->series->name, .metric = new->tree.metric, .unit = new->tree.unit};
    const struct series *old_series = profile_find_series(old, &like);
    const struct series *new_series = profile_find_series(new, &like);
    struct size_median from, to;
    struct object_id old_tree, new_tree;
    struct source_change change = {0};
    struct cause_list causes = {0};
    struct profile old_part, new_part;
    old = profile_focus(&old_part, old, like.name, NAN);
    const struct profile *focused = profile_focus(&new_part, new, like.name, NAN);
    if (old_series && new_series && series_shared_medians(&from, &to, old_series, new_series) &&
        object_id_parse(&old_tree, old->header.commit) &&
        object_id_parse(&new_tree, new->header.commit) &&
        source_change_read(&change, &(struct scratch){request->range.repo}, request->prefix,
                           &old_tree, &new_tree) == 0)
        causes_find(&causes, &(struct cause_request){old, focused, &change, from.median, to.median,
                                                     to.median > from.median});
    if (causes.count && focused != new)
        page_textf(page, "h3", NULL, "Why %s changed", like.name);
    for (size_t i = 0; i < causes.count && i < SHOWN_MAX; i++)
        add_cause(page, &causes.items[i], new);
    cause_list_free(&causes);
    profile_free(&new_part);
    profile_free(&old_part);
    source_change_free(&change);
}

static void explain_step(struct page *page, const struct profile *profile,
                         const struct timeline_point *point)
{
    struct profile_list bases = {0};
    struct strlist jobs = {0};
    strlist_add(&jobs, point->profile->job);
    if (history_load(&bases, page->site->request->range.history, point->change.base->id,
                     HISTORY_CONFIGURED, &jobs) >= 0)
        for (size_t i = 0; i < bases.count; i++)
            if (profile_key(&bases.items[i].header) == profile_key(&profile->header))
                add_causes(page, &bases.items[i], profile, point);
    strlist_free(&jobs);
    profile_list_free(&bases);
}

void commit_causes_add(struct page *page, size_t commit, const struct profile_summary *job,
                       const struct profile *profile)
{
    const struct timeline_point **steps =
        xcalloc(job->series_count, sizeof(const struct timeline_point *));
    size_t count = 0;
    for (size_t i = 0; i < job->series_count && profile->tree.count; i++)
        if ((steps[count] = find_step(page->site, commit, &job->series[i], profile)))
            count++;
    qsort((void *)steps, count, sizeof(const struct timeline_point *), compare_steps);
    /* Only the cases of a benchmark program have a tree each. */
    for (size_t i = 0; i < count && i < (profile->cases.count ? SHOWN_MAX : 1); i++)
        explain_step(page, profile, steps[i]);
    free((void *)steps);
}
