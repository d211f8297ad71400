/* A commit's page: what it changed, and for each profile its values and the views that fit. */
#include <inttypes.h>
#include <stdlib.h>

#include "history/acceptance.h"
#include "site/cells.h"
#include "site/commit_causes.h"
#include "site/figure.h"
#include "site/pages.h"
#include "site/workers.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/number.h"
#include "util/self.h"
#include "util/text.h"

/* The attribute that holds the page's stamp, and then the paths of the files that it needs. */
#define STAMP_ATTRIBUTE "data-stamp"
#define STAMP_START " " STAMP_ATTRIBUTE "=\""

enum { OPEN_CHANGES = 10 };

static const struct figure parts[] = {
    {.view = "lines", .heading = "Costly lines"},
    /* Curves are most of a scatter's cost, and a click on its legend draws the others. */
    {.view = "scatter", .heading = "Samples", .option = "models", .value = "class"},
    {.view = "table", .heading = "Functions"},
    {.view = "treemap", .heading = "Treemap"},
    {.view = "flame", .heading = "Flame graph"},
    {.view = "timeline", .heading = "Simulated schedule"},
    /* A site has these for many commits, so they keep a tenth of their usual detail. */
    {.view = "graph", .heading = "Trace graph", .option = "limit", .value = "2000"},
    {.view = "scheme", .heading = "Scheme", .option = "limit", .value = "2000"},
};

struct stale_page {
    size_t commit;
    uint64_t stamp;
};

/* The commits whose pages are missing or out of date. */
struct stale_pages {
    const struct site *site;
    struct stale_page *pages;
    size_t count, capacity;
};

/* The hash covers the program, as another build may draw differently whatever its version says. */
static int stamp_site(uint64_t *out, const struct site *site)
{
    char *path = NULL;
    struct buffer program = {0};
    int result = self_path(&path);
    if (!result)
        result = file_read(&program, path, INT32_MAX);
    *out = hash_bytes(HASH_START, program.data, program.length);
    *out = history_hash_pipelines(*out, site->request->range.history);
    *out = hash_text(*out, site->request->read_file ? "with source" : "");
    buffer_free(&program);
    free(path);
    return result;
}

/* If the page has this stamp and all its pictures, keeps them and returns true. */
static bool keep_page(struct site_files *files, const char *commit, uint64_t stamp)
{
    const struct page_path path = page_of_commit(commit);
    const struct page_path start = page_path_format(STAMP_START "%016" PRIx64, stamp);
    struct buffer page = {0};
    struct strlist needs = {0};
    const char *list =
        site_files_read(&page, files, path.text) ? strstr(buffer_text(&page), start.text) : NULL;
    bool is_whole = list != NULL;
    if (list) {
        list += strlen(start.text);
        strlist_split(&needs, list, strcspn(list, "\""), ' ');
        strlist_add(&needs, path.text);
    }
    for (size_t i = 0; i < needs.count && is_whole; i++)
        is_whole = site_files_has(files, needs.items[i]);
    for (size_t i = 0; i < needs.count && is_whole; i++)
        names_intern(&files->kept, needs.items[i]);
    strlist_free(&needs);
    buffer_free(&page);
    return is_whole;
}

static void add_stamp(struct page *page, uint64_t stamp)
{
    char *needs = strlist_join(&page->needs.list, " ");
    char *value = xformat("%016" PRIx64 " %s", stamp, needs);
    svg_open(&page->html, "div", NULL);
    svg_attribute(&page->html, STAMP_ATTRIBUTE, value);
    page_close(page);
    free(value);
    free(needs);
}

static void add_neighbour(struct page *page, const char *relation, const char *word, size_t commit)
{
    if (commit == SIZE_MAX)
        return;
    const struct view_source *source = &page->site->pages[commit].source;
    svg_open(&page->html, "a", NULL);
    svg_attribute(&page->html, "rel", relation);
    svg_attribute(&page->html, "href",
                  page_address(page->path.text, page_of_commit(source->commit).text).text);
    page_textf(page, "span", NULL, "%s: %s", word,
               *source->subject ? source->subject : source->label);
    page_close(page);
}

static void add_facts(struct page *page, const struct view_source *source)
{
    page_text(page, "h1", NULL, *source->subject ? source->subject : source->label);
    svg_open(&page->html, "p", "grey");
    if (source->tags)
        page_textf(page, "b", NULL, "(%s)", source->tags);
    page_text(page, "span", "id", source->commit);
    page_textf(page, "span", NULL, "· %.*s · %s", (int)strcspn(source->author, "<"), source->author,
               number_date(source->time).text);
    if (page->site->forge) {
        char *address = xformat("%s%s", page->site->forge, source->commit);
        svg_content(&page->html, "· ");
        svg_open(&page->html, "a", "forge");
        svg_attribute(&page->html, "href", address);
        svg_content(&page->html, "See the change");
        page_close(page);
        free(address);
    }
    page_close(page);
}

static void add_acceptances(struct page *page, const struct view_source *source)
{
    for (size_t i = 0; i < source->acceptance_count; i++) {
        const struct view_acceptance *acceptance = &source->acceptances[i];
        const bool is_for_all = text_equal(acceptance->job_glob, ACCEPTANCE_EVERY_JOB);
        page_textf(page, "p", NULL, "Accepted%s%s%s%s", is_for_all ? "" : " for ",
                   is_for_all ? "" : acceptance->job_glob, *acceptance->reason ? ": " : "",
                   acceptance->reason);
    }
}

static const struct timeline_point *point_of(const struct site *site, size_t commit,
                                             const struct series_summary *series)
{
    return timeline_point_at(timeline_find(&site->commits.timeline, series), commit);
}

/* What the commit's series come to, besides their events. */
struct tally {
    size_t failed, unchanged, unknown, new;
};

static struct tally tally_commit(const struct site *site, size_t commit)
{
    const struct commit_summary *summary = site->pages[commit].summary;
    struct tally tally = {0};
    for (size_t i = 0; i < summary->count; i++) {
        const struct profile_summary *profile = &summary->profiles[i];
        tally.failed += profile->outcome != OUTCOME_OK;
        for (size_t j = 0; j < profile->series_count; j++) {
            const struct timeline_point *point = point_of(site, commit, &profile->series[j]);
            if (!point || point->series->traits.is_detail)
                continue;
            tally.new += !point->change.base;
            tally.unknown += point->change.base && point->change.verdict == VERDICT_UNKNOWN;
            tally.unchanged += point->change.base && point->change.verdict == VERDICT_UNCHANGED;
        }
    }
    return tally;
}

static void add_tally(struct page *page, struct tally tally)
{
    struct strlist words = {0};
    if (tally.failed)
        page_textf(page, "p", "worse", "%zu job%s failed.", tally.failed,
                   text_plural(tally.failed));
    if (tally.unchanged)
        strlist_take(&words, xformat("%zu unchanged", tally.unchanged));
    if (tally.unknown)
        strlist_take(&words, xformat("%zu not known", tally.unknown));
    if (tally.new)
        strlist_take(&words, xformat("%zu with nothing to compare with", tally.new));
    char *text = strlist_join(&words, ", ");
    if (words.count)
        page_textf(page, "p", "grey", "Series: %s.", text);
    free(text);
    strlist_free(&words);
}

static void add_merge(struct page *page, const struct site_commit *own)
{
    svg_open(&page->html, "p", NULL);
    svg_content(&page->html, "It is on a branch that was merged by ");
    link_commit(page, own->merge, NULL);
    page_textf(page, "span", NULL, "%s. 'perf log %s' shows its changes within that branch.",
               page->site->pages[own->merge].source.subject, own->source.label);
    page_close(page);
}

static void add_merged(struct page *page, const struct site_commit *own)
{
    page_text(page, "h2", NULL, "Merged commits");
    page_open_table(page, "commits", (const char *const[]){"Commit", "Subject", NULL});
    for (size_t i = own->first_merged + own->merged_count; i-- > own->first_merged;) {
        cell_open_commit_row(page, i);
        cell_commit(page, i, NULL);
        page_text(page, "td", "name", page->site->pages[i].source.subject);
        page_close(page);
    }
    page_close_table(page);
}

static void add_changes(struct page *page, size_t commit)
{
    const struct site_commit *own = &page->site->pages[commit];
    page_text(page, "h2", NULL, "What changed");
    for (size_t i = 0; i < own->event_count; i++) {
        if (i == OPEN_CHANGES) {
            page_close_table(page);
            page_open_fold(page, NULL, page_path_format("%zu more", own->event_count - i).text,
                           false);
        }
        if (i == 0 || i == OPEN_CHANGES)
            events_open_table(page, EVENTS_OF_COMMIT);
        events_add_row(page, own->events[i], EVENTS_OF_COMMIT);
    }
    if (own->event_count)
        page_close_table(page);
    if (own->event_count > OPEN_CHANGES)
        page_close(page);
    add_tally(page, tally_commit(page->site, commit));
}

static void add_values(struct page *page, size_t commit, const struct profile_summary *profile)
{
    page_open_table(page, "values",
                    (const char *const[]){"Series", ">Value", "", ">Change", "", NULL});
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series_summary *series = &profile->series[i];
        const struct timeline_point *point = point_of(page->site, commit, series);
        if (series->traits.is_detail)
            continue;
        svg_open(&page->html, "tr", NULL);
        cell_series(page, profile, series);
        cell_value(page, series);
        if (point)
            cell_change(page, point);
        page_close(page);
    }
    page_close_table(page);
}

static const struct profile *find_profile(const struct profile_list *profiles, uint64_t job_id)
{
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile_header *header = &profiles->items[i].header;
        if (site_job_id(header->job, header->collector, header->machine) == job_id)
            return &profiles->items[i];
    }
    return NULL;
}

/* Only the first part is open, so that a job's page is short and loads one picture at most. */
static void add_figures(struct page *page, struct view_source source, const struct profile *profile,
                        uint64_t job_id)
{
    const struct page_path stem =
        page_path_format(PAGE_COMMITS_FOLDER "/%s/%016" PRIx64, source.commit, job_id);
    source.profiles = profile;
    source.profile_count = 1;
    source.read_file = page->site->request->read_file;
    source.owner = &(struct site_file_owner){page->site->request->owner, source.commit};
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct figure figure = parts[i];
        figure.stem = stem.text;
        figure.is_open = !has_any;
        figure.input = (struct view_input){.sources = &source, .source_count = 1};
        has_any |= figure_add(page, &figure);
    }
}

/* The job with the heaviest change, or else the first. Its counts lead, as they name causes. */
static const struct profile_summary *leading_job(const struct site *site, size_t commit)
{
    const struct site_commit *own = &site->pages[commit];
    for (size_t i = 0; i < own->event_count; i++) {
        const struct timeline_point *point = own->events[i]->point;
        if (point->change.base && point->change.evidence == EVIDENCE_EXACT &&
            point->change.verdict == own->events[0]->point->change.verdict &&
            text_equal(point->profile->job, own->events[0]->point->profile->job))
            return point->profile;
    }
    return own->event_count ? own->events[0]->point->profile : own->summary->profiles;
}

static void open_job(struct page *page, size_t commit, const struct profile_summary *job,
                     uint64_t id)
{
    svg_open(&page->html, "details", "job");
    svg_attribute(&page->html, "id", page_anchor(id).text);
    if (job == leading_job(page->site, commit))
        svg_attribute(&page->html, "open", "");
    svg_open(&page->html, "summary", NULL);
    page_text(page, "b", NULL, job->job);
    page_textf(page, "span", "grey", "%s%s%s", job->collector, *job->machine ? " on " : "",
               job->machine);
    if (job->outcome != OUTCOME_OK)
        page_textf(page, "span", "worse", "Failed: %s", job_failure(job));
    page_close(page);
}

/* Without `profiles`, it writes all of the page but its figures. */
static void fill_page(struct page *page, size_t commit, const struct profile_list *profiles)
{
    const struct view_source *source = &page->site->pages[commit].source;
    const struct commit_summary *summary = page->site->pages[commit].summary;
    const struct site_commit *own = &page->site->pages[commit];
    add_facts(page, source);
    add_acceptances(page, source);
    svg_open(&page->html, "p", "neighbours");
    add_neighbour(page, "prev", "Older", own->older);
    add_neighbour(page, "next", "Newer", own->newer);
    page_close(page);
    if (own->merge == SIZE_MAX)
        add_changes(page, commit);
    else
        add_merge(page, own);
    if (own->merged_count)
        add_merged(page, own);
    page_text(page, "h2", NULL, "Jobs");
    if (memchr(own->has_pictures, false, summary->count))
        page_textf(page, "p", "grey",
                   "An older commit has pictures only next to a change. 'perf show %s scatter', "
                   "or another view, draws the others.",
                   source->label);
    for (size_t i = 0; i < summary->count; i++) {
        const struct profile_summary *job = &summary->profiles[i];
        const uint64_t id = site_job_id(job->job, job->collector, job->machine);
        open_job(page, commit, job, id);
        if (job->series_count && job->outcome == OUTCOME_OK)
            add_values(page, commit, job);
        const struct profile *profile =
            profiles && own->has_pictures[i] ? find_profile(profiles, id) : NULL;
        if (profile) {
            commit_causes_add(page, commit, job, profile);
            add_figures(page, *source, profile, id);
        }
        page_close(page);
    }
}

static void open_page(struct page *page, struct site_files *files, const struct site *site,
                      size_t commit)
{
    const struct view_source *source = &site->pages[commit].source;
    page_open(page, site, files, page_of_commit(source->commit).text, source->label);
}

/* A page lasts while its text, the choice of its pictures and the profiles behind those do. */
static uint64_t stamp_page(const struct site *site, size_t commit, uint64_t stamp)
{
    const struct commit_summary *summary = site->pages[commit].summary;
    struct page page;
    open_page(&page, NULL, site, commit);
    fill_page(&page, commit, NULL);
    stamp = hash_bytes(stamp, page.text.data, page.text.length);
    page_discard(&page);
    for (size_t i = 0; i < summary->count; i++)
        stamp = hash_bytes(stamp, &summary->profiles[i].stamp, sizeof(stamp));
    return hash_bytes(stamp, site->pages[commit].has_pictures, summary->count);
}

/* Reads only the profiles that get pictures. */
static int load_profiles(struct profile_list *out, const struct site *site, size_t commit)
{
    const struct commit_range_request *range = &site->request->range;
    const struct commit_summary *summary = site->pages[commit].summary;
    struct strlist jobs = {0};
    for (size_t i = 0; i < summary->count; i++)
        if (site->pages[commit].has_pictures[i])
            strlist_add(&jobs, summary->profiles[i].job);
    int result = 0;
    if (jobs.count)
        result =
            history_load(out, range->history, site->pages[commit].source.commit, HISTORY_CONFIGURED,
                         jobs.count == summary->count ? range->job_globs : &jobs);
    strlist_free(&jobs);
    return result;
}

static int draw_page(struct site_files *files, size_t number, const void *context)
{
    const struct stale_pages *stale = context;
    const struct stale_page *own = &stale->pages[number];
    struct profile_list profiles = {0};
    int result = load_profiles(&profiles, stale->site, own->commit);
    if (result >= 0) {
        struct page page;
        open_page(&page, files, stale->site, own->commit);
        fill_page(&page, own->commit, &profiles);
        add_stamp(&page, own->stamp);
        result = page_save(&page);
    }
    profile_list_free(&profiles);
    return result;
}

int commit_pages_write(size_t *drawn_count, struct site_files *files, const struct site *site)
{
    struct stale_pages stale = {site};
    uint64_t site_stamp = 0;
    if (stamp_site(&site_stamp, site) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < site->page_count; i++) {
        if (!site_has_page(site, i))
            continue;
        const uint64_t stamp = stamp_page(site, i, site_stamp);
        if (!keep_page(files, site->pages[i].source.commit, stamp))
            *ARRAY_PUSH(stale.pages, stale.count, stale.capacity) = (struct stale_page){i, stamp};
    }
    *drawn_count = stale.count;
    const int result = site_workers_run(files, draw_page, stale.count, &stale);
    free(stale.pages);
    return result;
}
