#include "site/site.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/opener.h"
#include "cli/source.h"
#include "cli/source_file.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"

struct site_options {
    char *output;
    int64_t limit;
    struct strlist jobs;
    char *title;
    bool all_pictures;
    bool source;
    bool open;
};

static void print_report(struct output *output, const char *path, const struct site_report *report)
{
    if (!output->is_json) {
        terminal_say("%zu commit%s and %zu series: wrote %zu file%s, removed %zu", report->commits,
                     text_plural(report->commits), report->series, report->written,
                     text_plural(report->written), report->removed);
        terminal_add(&output->text, false, STYLE_PLAIN, path);
        buffer_add_char(&output->text, '\n');
        return;
    }
    struct json *json = &output->json;
    json_open_object(json, NULL);
    json_text(json, "path", path);
    json_int(json, "commits", (int64_t)report->commits);
    json_int(json, "drawn_commits", (int64_t)report->drawn_commits);
    json_int(json, "series", (int64_t)report->series);
    json_int(json, "written", (int64_t)report->written);
    json_int(json, "removed", (int64_t)report->removed);
    json_close_object(json);
}

static bool read_file(struct buffer *out, const void *owner, const struct profile *profile,
                      const char *path)
{
    const struct site_file_owner *asker = owner;
    struct source source = {0};
    struct object_id id;
    const bool is_read = object_id_parse(&id, asker->commit) &&
                         source_init(&source, asker->owner, &id) == 0 &&
                         source_read_file(out, &source, profile, path);
    source_free(&source);
    return is_read;
}

static int write_site(struct invocation *invocation, struct project *project)
{
    const struct site_options *options = invocation->options.values;
    char *cache_folder = path_join(project->state, "cache");
    project->history.hides_private = true;
    const struct site_request request = {
        .folder = options->output,
        .title = options->title ? options->title : path_base(project->root),
        .range = {.repo = &project->repo,
                  .history = &project->history,
                  .cache_folder = cache_folder,
                  .revisions = strlist_array(&invocation->words),
                  .limit = options->limit,
                  .job_globs = &options->jobs,
                  .settings = &(const struct view_settings){0},
                  .keeps_judged = true,
                  .starts_at_measured = true},
        .registry = &plugin_registry,
        .draws_all = options->all_pictures,
        .read_file = options->source ? read_file : NULL,
        .owner = project,
        .prefix = project_run_context(project).prefix,
    };
    struct site_report report;
    int result = site_write(&report, &request);
    free(cache_folder);
    if (result)
        return result;
    char *path = path_join(options->output, SITE_FRONT_PAGE);
    print_report(&invocation->output, path, &report);
    result = options->open ? opener_open(path) : 0;
    free(path);
    return result;
}

static int run_site(struct invocation *invocation)
{
    const struct site_options *options = invocation->options.values;
    if (!*options->output || text_equal(options->output, "-"))
        return error_set("a site is many files, so -o needs the name of a folder");
    struct project *project = &invocation->project;
    if (project_find(project, &plugin_registry) < 0 || project_open_history(project) < 0)
        return ERROR_FAILED;
    return write_site(invocation, project);
}

static const struct option_spec specs[] = {
    {"output", OPTION_TEXT, offsetof(struct site_options, output), 'o', .value_name = "DIR",
     .fallback = "perf-site", .help = "the folder to write"},
    {"max-count", OPTION_INT, offsetof(struct site_options, limit), 'n', .value_name = "N",
     .least = 1, .most = INT32_MAX, .help = "only the newest N commits"},
    JOB_OPTION(struct site_options),
    {"title", OPTION_TEXT, offsetof(struct site_options, title), .value_name = "TEXT",
     .help = "the site's name, instead of the project folder's"},
    {"source", OPTION_FLAG, offsetof(struct site_options, source),
     .help = "publish the source code around costly lines"},
    {"all-pictures", OPTION_FLAG, offsetof(struct site_options, all_pictures),
     .help = "draw pictures also for old commits where nothing changed"},
    OPEN_OPTION(struct site_options),
};
static const struct option_table table = OPTION_TABLE(specs, struct site_options);

const struct command site_command = {
    .name = "site",
    .usage = "[RANGE] [OPTIONS]",
    .summary = "write the history as a static web site",
    .description =
        "The front page says what is worse now, and since which commit. Each series and\n"
        "each measured commit has a page. It works from the disk and on any pages host.\n"
        "\n"
        "A second run rewrites only what has changed. Files that it did not write itself\n"
        "are never replaced or removed.\n",
    .options = &table,
    .most_words = SIZE_MAX,
    .run = run_site,
};
