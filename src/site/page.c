#include "site/page.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

struct page_path page_path_format(const char *format, ...)
{
    struct page_path path;
    va_list values;
    va_start(values, format);
    vsnprintf(path.text, sizeof(path.text), format, values);
    va_end(values);
    return path;
}

struct page_path page_of_series(uint64_t id)
{
    return page_path_format(PAGE_SERIES_FOLDER "/%016" PRIx64 ".html", id);
}

struct page_path page_of_commit(const char *commit)
{
    return page_path_format(PAGE_COMMITS_FOLDER "/%s/index.html", commit);
}

struct page_path page_of_job(const char *commit, const struct profile_summary *job)
{
    if (!job)
        return page_of_commit(commit);
    const uint64_t id = site_job_id(job->job, job->collector, job->machine);
    return page_path_format("%s#%s", page_of_commit(commit).text, page_anchor(id).text);
}

struct page_path page_address(const char *from, const char *path)
{
    struct page_path address = page_path_format("%s", path);
    for (const char *at = strchr(from, '/'); at; at = strchr(at + 1, '/'))
        address = page_path_format("../%s", address.text);
    return address;
}

struct page_path page_anchor(uint64_t job_id)
{
    return page_path_format("job-%016" PRIx64, job_id);
}

void page_close(struct page *page)
{
    svg_content(&page->html, "");
    svg_close(&page->html);
}

void page_text(struct page *page, const char *tag, const char *classes, const char *text)
{
    svg_open(&page->html, tag, classes);
    svg_content(&page->html, text ? text : "");
    svg_close(&page->html);
}

void page_textf(struct page *page, const char *tag, const char *classes, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    page_text(page, tag, classes, buffer_text(&text));
    buffer_free(&text);
}

void page_link(struct page *page, const char *classes, const char *path, const char *text)
{
    svg_open(&page->html, "a", classes);
    svg_attribute(&page->html, "href", page_address(page->path.text, path).text);
    svg_content(&page->html, text);
    svg_close(&page->html);
}

void page_preformatted(struct page *page, const char *text)
{
    struct strlist lines = {0};
    strlist_split(&lines, text, strlen(text), '\n');
    svg_open(&page->html, "pre", NULL);
    for (size_t i = 0; i < lines.count; i++) {
        svg_content(&page->html, lines.items[i]);
        buffer_add_char(&page->text, '\n');
    }
    page_close(page);
    strlist_free(&lines);
}

/* `attributes` holds names and values in turn, and ends in NULL. */
static void open_with(struct page *page, const char *tag, const char *const *attributes)
{
    svg_open(&page->html, tag, NULL);
    for (; *attributes; attributes += 2)
        svg_attribute(&page->html, attributes[0], attributes[1]);
}

#define OPEN_WITH(page, tag, ...) open_with(page, tag, (const char *const[]){__VA_ARGS__, NULL})

void page_search(struct page *page, const char *hint, bool offers_commits)
{
    OPEN_WITH(page, "p", "class", "search", "hidden", "");
    OPEN_WITH(page, "input", "class", "field", "type", "search", "placeholder", hint, "aria-label",
              hint, "autocomplete", "off");
    svg_close(&page->html);
    OPEN_WITH(page, "span", "class", "grey", "role", "status");
    page_close(page);
    if (offers_commits)
        page_link(page, NULL, PAGE_COMMITS, "Search all commits");
    page_close(page);
}

void page_open_fold(struct page *page, const char *classes, const char *summary, bool is_open)
{
    svg_open(&page->html, "details", classes);
    if (is_open)
        svg_attribute(&page->html, "open", "");
    page_text(page, "summary", NULL, summary);
}

void page_open_table(struct page *page, const char *classes, const char *const *headings)
{
    svg_open(&page->html, "div", "scroll");
    svg_open(&page->html, "table", classes);
    svg_open(&page->html, "thead", "grey");
    svg_open(&page->html, "tr", NULL);
    for (; *headings; headings++) {
        const char *number = text_after(*headings, ">");
        page_text(page, "th", number ? "number" : NULL, number ? number : *headings);
    }
    page_close(page);
    page_close(page);
    svg_open(&page->html, "tbody", NULL);
}

void page_close_table(struct page *page)
{
    page_close(page);
    page_close(page);
    page_close(page);
}

static void add_head(struct page *page, const char *title)
{
    svg_open(&page->html, "head", NULL);
    OPEN_WITH(page, "meta", "charset", "utf-8");
    svg_close(&page->html);
    OPEN_WITH(page, "meta", "name", "viewport", "content", "width=device-width, initial-scale=1");
    svg_close(&page->html);
    page_textf(page, "title", NULL, "%s%s%s", title ? title : "", title ? " · " : "",
               page->site->request->title);
    OPEN_WITH(page, "link", "rel", "stylesheet", "href",
              page_address(page->path.text, PAGE_STYLE).text);
    svg_close(&page->html);
    OPEN_WITH(page, "script", "defer", "", "src", page_address(page->path.text, PAGE_SCRIPT).text);
    page_close(page);
    OPEN_WITH(page, "link", "rel", "icon", "href", "data:,"); /* or browsers ask the host for one */
    svg_close(&page->html);
    page_close(page);
}

void page_open(struct page *page, const struct site *site, struct site_files *files,
               const char *path, const char *title)
{
    *page = (struct page){.site = site, .files = files, .path = page_path_format("%s", path)};
    page->html.out = &page->text;
    buffer_add_text(&page->text, "<!DOCTYPE html>\n");
    OPEN_WITH(page, "html", "lang", "en");
    add_head(page, title);
    svg_open(&page->html, "body", NULL);
    svg_open(&page->html, "nav", NULL);
    page_link(page, NULL, SITE_FRONT_PAGE, site->request->title);
    page_link(page, NULL, SITE_FRONT_PAGE, "Overview");
    page_link(page, NULL, PAGE_COMMITS, "Commits");
    page_close(page);
    svg_open(&page->html, "main", NULL);
}

int page_save(struct page *page)
{
    while (page->html.depth && !page->html.failure)
        page_close(page);
    int result = page->has_failed ? ERROR_FAILED : svg_finish(&page->html);
    if (!result)
        result = site_files_put(page->files, page->path.text, &page->text);
    page_discard(page);
    return result;
}

void page_discard(struct page *page)
{
    buffer_free(&page->text);
    names_free(&page->needs);
}
