/* A commit's page: for each profile, every view that fits it. */
#include <inttypes.h>
#include <stdlib.h>

#include "site/figure.h"
#include "site/page.h"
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

static const struct figure parts[] = {
    /* Curves are most of a scatter's cost, and a click on its legend draws the others. */
    {.view = "scatter", .option = "models", .value = "class"},
    {.view = "table", .heading = "Functions"},
    {.view = "treemap", .heading = "Treemap"},
    {.view = "flame", .heading = "Flame graph"},
    {.view = "timeline", .heading = "Simulated schedule"},
    /* A site has these for every commit, so they keep a tenth of their usual detail. */
    {.view = "graph", .heading = "Trace graph", .option = "limit", .value = "2000"},
    {.view = "scheme", .heading = "Scheme", .option = "limit", .value = "2000"},
};

/* The commits whose pages are missing or out of date. */
struct stale_pages {
    const struct site *site;
    uint64_t site_stamp;
    size_t *commits;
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
    *out = hash_text(hash_text(*out, site->request->title), site->forge);
    *out = history_hash_pipelines(*out, site->request->range.history);
    buffer_free(&program);
    free(path);
    return result;
}

/* A page says nothing of other commits, so it lasts while the site's stamp and its profiles do. */
static uint64_t stamp_page(const struct commit_summary *summary, uint64_t stamp)
{
    for (size_t i = 0; i < summary->count; i++)
        stamp = hash_bytes(stamp, &summary->profiles[i].stamp, sizeof(stamp));
    return stamp;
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
    char *needs = strlist_join(&page->needs, " ");
    char *value = xformat("%016" PRIx64 " %s", stamp, needs);
    svg_open(&page->html, "div", NULL);
    svg_attribute(&page->html, STAMP_ATTRIBUTE, value);
    page_close(page);
    free(value);
    free(needs);
}

static void add_facts(struct page *page, const struct view_source *source)
{
    page_text(page, "h1", NULL, *source->subject ? source->subject : source->label);
    svg_open(&page->html, "p", "grey");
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

/* Each series leads back to its history. A profile that failed has no part in one. */
static void add_values(struct page *page, const struct profile_summary *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series_summary *series = &profile->series[i];
        if (series->traits.is_detail)
            continue;
        char *name = site_series_name(profile, series);
        svg_open(&page->html, "tr", NULL);
        svg_open(&page->html, "td", "name");
        page_text(page, "span", NULL, name);
        page_text(page, "span", "grey", series->metric);
        page_close(page);
        cell_value(page, series);
        svg_open(&page->html, "td", NULL);
        page_link(page, NULL, page_of_series(site_series_id(profile, series)).text, "History");
        page_close(page);
        page_close(page);
        free(name);
    }
}

static uint64_t job_id_of(const struct profile_header *header)
{
    return site_job_id(header->job, header->collector, header->machine);
}

static void add_contents(struct page *page, const struct view_source *source)
{
    svg_open(&page->html, "ul", "jobs");
    for (size_t i = 0; i < source->profile_count; i++) {
        const struct profile *profile = &source->profiles[i];
        const struct page_path anchor = page_anchor(job_id_of(&profile->header));
        svg_open(&page->html, "li", NULL);
        svg_open(&page->html, "a", NULL);
        svg_attribute(&page->html, "href", page_path_format("#%s", anchor.text).text);
        svg_content(&page->html, profile->header.job);
        page_close(page);
        if (profile->outcome.kind == OUTCOME_OK)
            page_text(page, "span", "grey", profile->header.collector);
        else
            page_text(page, "span", "worse", "failed");
        page_close(page);
    }
    page_close(page);
}

static void add_heading(struct page *page, const struct profile *profile)
{
    const struct profile_header *header = &profile->header;
    page_text(page, "h2", NULL, header->job);
    page_textf(page, "p", "grey", "%s%s%s", header->collector, header->machine ? " on " : "",
               header->machine ? header->machine : "");
    if (profile->outcome.kind != OUTCOME_OK)
        page_textf(page, "p", "worse", "Failed: %s",
                   profile->outcome.reason ? profile->outcome.reason
                                           : outcome_name(profile->outcome.kind));
}

static void add_profile(struct page *page, struct view_source source, const struct profile *profile)
{
    const uint64_t id = job_id_of(&profile->header);
    source.profiles = profile;
    source.profile_count = 1;
    const struct page_path stem =
        page_path_format(PAGE_COMMITS_FOLDER "/%s/%016" PRIx64, source.commit, id);

    svg_open(&page->html, "section", NULL);
    svg_attribute(&page->html, "id", page_anchor(id).text);
    add_heading(page, profile);
    struct commit_summary summary;
    summary_make(&summary, profile, 1);
    if (summary.profiles->series_count && profile->outcome.kind == OUTCOME_OK) {
        page_open_table(page, "values", (const char *const[]){"Series", ">Value", "", "", NULL});
        add_values(page, summary.profiles);
        page_close_table(page);
    }
    summary_free(&summary);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct figure figure = parts[i];
        figure.stem = stem.text;
        figure.input = (struct view_input){.sources = &source, .source_count = 1};
        figure_add(page, &figure);
    }
    page_close(page);
}

static int write_page(struct site_files *files, const struct site *site,
                      const struct view_source *source, uint64_t stamp)
{
    struct page page;
    page_open(&page, site, files, page_of_commit(source->commit).text, source->label);
    add_facts(&page, source);
    if (source->profile_count > 1)
        add_contents(&page, source);
    for (size_t i = 0; i < source->profile_count; i++)
        add_profile(&page, *source, &source->profiles[i]);
    add_stamp(&page, stamp);
    return page_save(&page);
}

static int draw_page(struct site_files *files, size_t number, const void *context)
{
    const struct stale_pages *stale = context;
    const struct site *site = stale->site;
    const struct commit_range_request *range = &site->request->range;
    const size_t commit = stale->commits[number];
    struct view_source source = site->commits.sources[commit];
    struct profile_list profiles = {0};
    int result = history_load(&profiles, range->history, source.commit, HISTORY_CONFIGURED,
                              range->job_globs);
    source.profiles = profiles.items;
    source.profile_count = profiles.count;
    if (result >= 0)
        result = write_page(files, site, &source,
                            stamp_page(&site->commits.summaries[commit], stale->site_stamp));
    profile_list_free(&profiles);
    return result;
}

int commit_pages_write(size_t *drawn_count, struct site_files *files, const struct site *site)
{
    struct stale_pages stale = {site};
    if (stamp_site(&stale.site_stamp, site) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < site->commits.count; i++) {
        const struct commit_summary *summary = &site->commits.summaries[i];
        if (summary->count && !keep_page(files, site->commits.sources[i].commit,
                                         stamp_page(summary, stale.site_stamp)))
            *ARRAY_PUSH(stale.commits, stale.count, stale.capacity) = i;
    }
    *drawn_count = stale.count;
    const int result = site_workers_run(files, draw_page, stale.count, &stale);
    free(stale.commits);
    return result;
}
