#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/report.h"
#include "util/error.h"
#include "util/text.h"

struct show_options {
    char *job;
    char *output;
    bool raw;
    struct format_options file;
};

static int show_source(struct invocation *invocation, struct source *source)
{
    const struct show_options *options = invocation->options.values;
    struct json *json = &invocation->output.json;
    char *path = NULL;
    const int result = report_view(&path, invocation, source, 1, options->output);
    if (!result && invocation->output.is_json) {
        json_open_object(json, NULL);
        report_profiles_json(json, source, invocation->plugin_settings.values);
        if (path)
            json_text(json, "path", path);
        json_close_object(json);
    }
    free(path);
    return result;
}

static int run_show(struct invocation *invocation)
{
    const struct show_options *options = invocation->options.values;
    const struct source_request request = {
        invocation_word(invocation, 0, "HEAD"), options->raw ? HISTORY_COLLECTED : HISTORY_NEWEST,
        options->job, &options->file,
        .prints_warnings =
            invocation->output.is_json || !text_equal(invocation->plugin->name, "summary")};
    struct project project = {0};
    struct source source;
    int result = source_load(&source, &project, &request);
    if (result == ERROR_NOT_FOUND)
        result = source_suggest_plugin(invocation, request.word);
    result = result ? result : show_source(invocation, &source);
    source_free(&source);
    project_free(&project);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct show_options),
    {"output", OPTION_TEXT, offsetof(struct show_options, output), 'o', .value_name = "FILE",
     .help = "where to write; - for stdout"},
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
        "A picture goes to a file, whose path is printed.\n",
    .options = &table,
    .plugin = &takes_view,
    .most_words = 1,
    .run = run_show,
};
