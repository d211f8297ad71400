#include "site/site.h"

#include <stdlib.h>

#include "site/pages.h"
#include "site/workers.h"
#include "util/error.h"
#include "util/file.h"

extern const char embedded_src_site_site_css[];
extern const char embedded_src_site_site_js[];
extern const char embedded_src_svg_light_css[];
extern const char embedded_src_svg_dark_css[];

/* Only these names can clash with the user's files, as all others are hashes. */
static int check_folder(const struct site_files *files)
{
    static const char *const names[] = {SITE_FRONT_PAGE, PAGE_COMMITS, PAGE_STYLE, PAGE_SCRIPT};
    if (file_exists(files->folder) && !file_is_folder(files->folder))
        return error_set("%s is not a folder; choose one with -o", files->folder);
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(names) && !result; i++)
        result = site_files_check(files, names[i]);
    return result;
}

static int draw_series(struct site_files *files, size_t number, const void *context)
{
    const struct site *site = context;
    return series_page_write(files, site, &site->series[number]);
}

static int write_assets(struct site_files *files)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s@media (prefers-color-scheme: dark) {\n%s}\n%s",
                  embedded_src_svg_light_css, embedded_src_svg_dark_css,
                  embedded_src_site_site_css);
    int result = site_files_put(files, PAGE_STYLE, &text);
    buffer_resize(&text, 0);
    buffer_add_text(&text, embedded_src_site_site_js);
    if (!result)
        result = site_files_put(files, PAGE_SCRIPT, &text);
    buffer_free(&text);
    return result;
}

static int sweep_commits(struct site_files *files)
{
    char *folder = path_join(files->folder, PAGE_COMMITS_FOLDER);
    struct strlist commits = {0};
    int result = folder_list(&commits, folder);
    for (size_t i = 0; i < commits.count && !result; i++) {
        char *subfolder = path_join(PAGE_COMMITS_FOLDER, commits.items[i]);
        struct object_id id;
        if (object_id_parse(&id, commits.items[i]))
            result = site_files_sweep(files, subfolder);
        free(subfolder);
    }
    strlist_free(&commits);
    free(folder);
    return result;
}

static int refuse_empty(const struct site_request *request)
{
    if (request->range.job_globs->count)
        return error_set("none of these commits has a profile of a job %s; 'perf log' lists the "
                         "jobs that they have",
                         strlist_quote_choices(request->range.job_globs).text);
    return error_set("none of these commits has a profile; 'perf collect RANGE' measures them");
}

/* The front page comes after what it links to, and old files go when nothing links to them. */
static int write_pages(size_t *drawn_commits, struct site_files *files, const struct site *site)
{
    if (!site->measured_count)
        return refuse_empty(site->request);
    if (commit_pages_write(drawn_commits, files, site) < 0 || write_assets(files) < 0 ||
        site_workers_run(files, draw_series, site->series_count, site) < 0 ||
        commit_list_write(files, site) < 0 || overview_write(files, site) < 0 ||
        sweep_commits(files) < 0 || site_files_sweep(files, PAGE_SERIES_FOLDER) < 0)
        return ERROR_FAILED;
    return site_files_sweep(files, PAGE_SCRIPTS_FOLDER);
}

int site_write(struct site_report *out, const struct site_request *request)
{
    struct site_files files = {.folder = request->folder};
    struct site site;
    size_t drawn_commits = 0;
    if (check_folder(&files) < 0)
        return ERROR_FAILED;
    int result = site_open(&site, request);
    if (!result)
        result = write_pages(&drawn_commits, &files, &site);
    *out = (struct site_report){.commits = site.measured_count,
                                .drawn_commits = drawn_commits,
                                .series = site.series_count,
                                .written = files.written,
                                .removed = files.removed};
    site_free(&site);
    names_free(&files.kept);
    return result;
}
