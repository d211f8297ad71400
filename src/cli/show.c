#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/opener.h"
#include "cli/report.h"
#include "cli/report_json.h"
#include "cli/show_history.h"
#include "util/error.h"
#include "util/text.h"

struct show_options {
    struct strlist jobs;
    char *output;
    bool open;
    bool raw;
    struct format_options file;
};

static int show_source(char **path, struct invocation *invocation, struct source *source)
{
    const struct show_options *options = invocation->options.values;
    struct json *json = &invocation->output.json;
    const int result = report_view(path, invocation, source, 1, options->output);
    if (!result && invocation->output.is_json) {
        json_open_object(json, NULL);
        report_profiles_json(json, source, invocation->plugin_settings.values);
        if (*path)
            json_text(json, "path", *path);
        json_close_object(json);
    }
    return result;
}

static int show_one(char **path, struct invocation *invocation,
                    const struct source_request *request)
{
    struct source source;
    int result = source_load(&source, &invocation->project, request);
    if (result == ERROR_NOT_FOUND)
        result = source_suggest_plugin(invocation, request->word);
    if (result == 0)
        result = show_source(path, invocation, &source);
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
                     : show_one(&path, invocation, &request);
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
