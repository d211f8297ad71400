/*
 * One HTML page, written with the SVG writer, which escapes all text. Paths are relative to the
 * site's folder; the page turns them into relative addresses, so the site works from anywhere.
 *
 *     struct page page;
 *     page_open(&page, site, files, "series/1.html", name);
 *     page_text(&page, "h1", NULL, name);
 *     return page_save(&page);
 */
#ifndef PERF_SITE_PAGE_H
#define PERF_SITE_PAGE_H

#include "site/files.h"
#include "site/model.h"
#include "svg/writer.h"

#define PAGE_COMMITS "commits.html"
#define PAGE_STYLE "site.css"
#define PAGE_SCRIPT "site.js"
#define PAGE_SERIES_FOLDER "series"
#define PAGE_COMMITS_FOLDER "commits"
#define PAGE_SCRIPTS_FOLDER "scripts"

/* Returned by value, so that it can be an argument. */
struct page_path {
    char text[128];
};

struct page_path page_path_format(const char *format, ...) PRINTF_LIKE(1, 2);
struct page_path page_of_series(uint64_t id);
struct page_path page_of_commit(const char *commit);
/* The same with the job's anchor, unless `job` is NULL. */
struct page_path page_of_job(const char *commit, const struct profile_summary *job);
/* The address of `path` as seen from the file `from`. */
struct page_path page_address(const char *from, const char *path);
/* The place of a job in a commit's page. */
struct page_path page_anchor(uint64_t job_id);

struct page {
    const struct site *site;
    struct site_files *files;
    struct page_path path;
    struct buffer text;
    struct svg html;
    struct names needs; /* the paths of its pictures, and of their scripts and styles */
    bool has_failed;    /* one of those could not be written, which page_save then reports */
};

/* `title` may be NULL, for the site's own. */
void page_open(struct page *page, const struct site *site, struct site_files *files,
               const char *path, const char *title);
/* Closes what is open, writes the page and frees it. */
int page_save(struct page *page);
void page_discard(struct page *page);

/* Closes an element that may be empty, which HTML does not let end in "/>". */
void page_close(struct page *page);
/* A whole element. */
void page_text(struct page *page, const char *tag, const char *classes, const char *text);
void page_textf(struct page *page, const char *tag, const char *classes, const char *format, ...)
    PRINTF_LIKE(4, 5);
void page_link(struct page *page, const char *classes, const char *path, const char *text);
/* Text whose lines and spaces count. */
void page_preformatted(struct page *page, const char *text);
/* A search box for the page's tables. `offers_commits` adds a link to search all commits. */
void page_search(struct page *page, const char *hint, bool offers_commits);

/* Opens a part that a click on its summary shows or hides. */
void page_open_fold(struct page *page, const char *classes, const char *summary, bool is_open);

/* `headings` ends in NULL. One that starts with '>' is set to the right, for numbers. */
void page_open_table(struct page *page, const char *classes, const char *const *headings);
void page_close_table(struct page *page);

#endif
