#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/opener.h"
#include "cli/report.h"
#include "cli/report_json.h"
#include "cli/source.h"
#include "history/commit_range.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static void add_json(struct invocation *invocation, const struct source *source, const char *path)
{
    struct json *json = &invocation->output.json;
    json_open_object(json, NULL);
    report_profiles_json(json, source, invocation->plugin_settings.values);
    if (path)
        json_text(json, "path", path);
    json_close_object(json);
}

static int load_commits(struct commit_range *out, struct project *project,
                        const struct invocation *invocation, const struct source_request *request)
{
    const struct view_history_options *options = invocation->plugin_options.values;
    const bool is_range = strstr(request->word, "..") != NULL;
    struct object_id id;
    if (project_find(project, &plugin_registry) < 0 || project_open_history(project) < 0 ||
        (!is_range && repo_resolve(&id, &project->repo, request->word) < 0))
        return ERROR_FAILED;
    char *cache_folder = path_join(project->state, "cache");
    const struct commit_range_request range = {
        .repo = &project->repo,
        .history = &project->history,
        .cache_folder = cache_folder,
        .revisions = (const char *[]){is_range ? request->word : id.hex, NULL},
        .limit = options->max_count,
        .job_globs = request->job_globs,
        .settings = invocation->plugin_settings.values,
        .is_raw = request->form == HISTORY_COLLECTED,
        .starts_at_measured = !is_range && !options->max_count,
    };
    const int result = commit_range_load(out, &range);
    free(cache_folder);
    return result;
}

/* The newest commit that has a profile without a failure; or NULL, with the error set. */
static const char *find_measured(const struct commit_range *commits,
                                 const struct source_request *request)
{
    const char *failed = NULL;
    for (size_t i = commits->count; i-- > 0;) {
        const struct view_source *source = &commits->sources[i];
        const struct commit_summary *summary = &commits->summaries[i];
        for (size_t j = 0; j < summary->count; j++)
            if (summary->profiles[j].outcome == OUTCOME_OK)
                return source->commit;
        failed = !failed && summary->count ? source->label : failed;
    }
    if (failed)
        error_record("every measurement in %s failed; 'perf show %s' has the details",
                     request->word, failed);
    else if (request->job_globs->count)
        error_record("no commit of %s has a profile of a job %s; 'perf log' lists those there are",
                     request->word, strlist_quote_choices(request->job_globs).text);
    else
        error_record("no commit of %s has a profile; 'perf collect RANGE' measures them",
                     request->word);
    return NULL;
}

static int draw(char **path, struct invocation *invocation, const struct commit_range *commits,
                const char *destination)
{
    const struct view *view = (const struct view *)invocation->plugin;
    const struct view_input input = {commits->sources, commits->count,
                                     invocation->plugin_settings.values,
                                     .timeline = &commits->timeline};
    struct buffer *text = &invocation->output.text;
    if (text_equal(destination, "-"))
        return view->draw(text, &input, invocation->plugin_options.values);
    *path = destination ? xstrdup(destination)
                        : xformat("perf-%s-%s.%s", commits->sources[commits->count - 1].label,
                                  view->about.name, view->extension);
    struct buffer drawn = {0};
    int result = view->draw(&drawn, &input, invocation->plugin_options.values);
    if (!result)
        result = file_write(*path, buffer_text(&drawn), drawn.length);
    if (!result && !invocation->output.is_json)
        buffer_printf(text, "%s\n", *path);
    buffer_free(&drawn);
    return result;
}

/*
 * Draws the commits of a range, or those up to a revision. `destination` and `*path` are as for
 * report_view. Under --json it writes the document, with the newest measured commit's profiles.
 */
static int show_history(char **path, struct invocation *invocation,
                        const struct source_request *request, const char *destination)
{
    const bool is_json = invocation->output.is_json;
    if (is_json && text_equal(destination, "-"))
        return error_set("--json and '-o -' both want stdout; give -o a file");
    struct commit_range commits = {0};
    struct source_request newest = {.form = request->form == HISTORY_COLLECTED ? HISTORY_COLLECTED
                                                                               : HISTORY_CONFIGURED,
                                    .job_globs = request->job_globs};
    if (load_commits(&commits, &invocation->project, invocation, request) == 0)
        newest.word = find_measured(&commits, request);
    int result = newest.word ? draw(path, invocation, &commits, destination) : ERROR_FAILED;
    struct source source = {0};
    if (!result && is_json && (result = source_load(&source, &invocation->project, &newest)) == 0)
        add_json(invocation, &source, *path);
    source_free(&source);
    commit_range_free(&commits);
    return result;
}

struct show_options {
    struct strlist jobs;
    char *output;
    bool open;
    bool raw;
    struct format_options file;
};

static int show_one(char **path, struct invocation *invocation,
                    const struct source_request *request, const char *destination)
{
    struct source source;
    int result = source_load(&source, &invocation->project, request);
    if (result == ERROR_NOT_FOUND)
        result = source_suggest_plugin(invocation, request->word);
    if (result == 0)
        result = report_view(path, invocation, &source, 1, destination);
    if (!result && invocation->output.is_json)
        add_json(invocation, &source, *path);
    source_free(&source);
    return result;
}

static int run_show(struct invocation *invocation)
{
    const struct show_options *options = invocation->options.values;
    const struct view *view = (const struct view *)invocation->plugin;
    const struct source_request request = {
        invocation_word(invocation, 0, "HEAD"), options->raw ? HISTORY_COLLECTED : HISTORY_NEWEST,
        &options->jobs, &options->file,
        .prints_warnings = invocation->output.is_json || !text_equal(view->about.name, "summary")};
    bool is_file = false;
    if ((options->open && opener_check(options->output, view->extension != NULL) < 0) ||
        (view->wants_history && source_names_file(&is_file, request.word) < 0))
        return ERROR_FAILED;
    char *path = NULL;
    int result = view->wants_history && !is_file && !text_equal(request.word, PROFILE_WORK)
                     ? show_history(&path, invocation, &request, options->output)
                     : show_one(&path, invocation, &request, options->output);
    if (!result && options->open)
        result = opener_open(path);
    free(path);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct show_options),
    {"output", OPTION_TEXT, offsetof(struct show_options, output), 'o', .value_name = "FILE",
     .help = "where to write; - for stdout"},
    OPEN_OPTION(struct show_options),
    {"raw", OPTION_FLAG, offsetof(struct show_options, raw),
     .help = "the samples as collected, before any postprocessor"},
    FORMAT_OPTIONS(struct show_options, file),
};
static const struct option_table table = OPTION_TABLE(specs, struct show_options);
static const struct command_plugin takes_view = {PLUGIN_VIEW, "summary", &view_settings_table};

const struct command show_command = {
    .name = "show",
    .usage = "[REV|FILE] [VIEW] [OPTIONS]",
    .summary = "summarise or draw the profiles of a commit or a file",
    .description =
        "REV is anything that git accepts, or WORK for uncommitted work; HEAD by default.\n"
        "FILE is a file of measurements, such as CSV, or - for stdin; it needs no repository.\n"
        "The history view also takes a range in place of REV, such as v1.0..HEAD.\n"
        "A picture goes to a file, whose path is printed.\n",
    .options = &table,
    .plugin = &takes_view,
    .most_words = 1,
    .run = run_show,
};
