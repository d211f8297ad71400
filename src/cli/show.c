#include <ctype.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/report.h"
#include "plugin/call_root.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

struct show_options {
    char *job;
    char *output;
    bool raw;
    struct format_options file;
};

static char *default_path(const struct source *source, const struct view *view)
{
    char *stem = source->is_file ? format_job_name(source->label) : xstrdup(source->label);
    char *path = xformat("perf-%s-%s.%s", stem, view->about.name, view->extension);
    free(stem);
    for (char *at = path; *at; at++)
        if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !strchr("-_.", *at))
            *at = '_';
    return path;
}

/* The file to write, or NULL for stdout. */
static char *choose_path(const struct show_options *options, const struct source *source,
                         const struct view *view)
{
    if (options->output)
        return text_equal(options->output, "-") ? NULL : xstrdup(options->output);
    return view->extension ? default_path(source, view) : NULL;
}

static int show_source(struct invocation *invocation, const struct source *source)
{
    const struct show_options *options = invocation->options.values;
    struct output *output = &invocation->output;
    const struct view *view = (const struct view *)invocation->plugin;
    char *path = choose_path(options, source, view);
    const bool is_for_terminal = !path && !view->extension && !output->is_json;
    const struct drawing drawing = {view, invocation->plugin_options.values,
                                    invocation->plugin_settings.values,
                                    is_for_terminal && output_wants_colour(output)};
    struct buffer drawn = {0};
    int result = 0;
    if (output->is_json && !path && view->extension)
        result = error_set("--json and '-o -' both want stdout; give -o a file");
    result = result ? result : report_draw(&drawn, &drawing, source, 1);
    if (!result && path)
        result = file_write(path, buffer_text(&drawn), drawn.length);
    if (!result && output->is_json) {
        json_open_object(&output->json, NULL);
        report_profiles_json(&output->json, source, drawing.settings);
        if (path)
            json_text(&output->json, "path", path);
        json_close_object(&output->json);
    } else if (!result && path) {
        buffer_printf(&output->text, "%s\n", path);
    } else if (!result) {
        if (is_for_terminal)
            output_start_pager(output);
        buffer_add(&output->text, drawn.data, drawn.length);
    }
    buffer_free(&drawn);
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
    const struct view_settings *settings = invocation->plugin_settings.values;
    if (!result && settings->root)
        result = call_root_apply(&source.profiles, settings->root);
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
