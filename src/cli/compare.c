#include <stdlib.h>

#include "check/accepted.h"
#include "check/breaches.h"
#include "check/narrow.h"
#include "cli/arguments.h"
#include "cli/opener.h"
#include "cli/report.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "verdict/report.h"

enum { OLD, NEW, SOURCES };

struct compare_options {
    struct strlist jobs;
    char *output;
    bool open;
    enum verdict_format format;
    struct format_options file;
};

struct compare {
    struct invocation *invocation;
    const struct compare_options *options;
    struct project *project;
    struct source sources[SOURCES];
    struct comparison comparison;
};

static bool narrows_table(const char *option)
{
    return text_equal(option, "series") || text_equal(option, "metric");
}

static int check_invocation(const struct invocation *invocation)
{
    const struct strlist *words = &invocation->words;
    const struct options *settings = &invocation->plugin_settings;
    if (words->count < SOURCES)
        return error_set("name two revisions or files, as in: perf compare HEAD~ HEAD");
    if (text_equal(words->items[OLD], "-") && text_equal(words->items[NEW], "-"))
        return error_set("only one side can be read from stdin; give the other as a file");
    if (invocation->plugin && options_given(&invocation->options, "format"))
        return error_set("--format is for the table, not for a view; a file's is --input-format");
    for (size_t i = 0; !invocation->plugin && i < settings->table->count; i++)
        if (options_given(settings, settings->table->specs[i].name) &&
            !narrows_table(settings->table->specs[i].name))
            return error_set("--%s is for a view; name one after the two sides",
                             settings->table->specs[i].name);
    return 0;
}

static int load_sources(struct compare *compare)
{
    const struct invocation *invocation = compare->invocation;
    char *const *words = invocation->words.items;
    struct source *sources = compare->sources;
    bool is_file[SOURCES];
    if (source_names_file(&is_file[OLD], words[OLD]) < 0 ||
        source_names_file(&is_file[NEW], words[NEW]) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < SOURCES; i++) {
        const struct source_request request = {words[i],
                                               invocation->plugin ? HISTORY_NEWEST
                                                                  : HISTORY_CONFIGURED,
                                               &compare->options->jobs,
                                               &compare->options->file,
                                               .prints_warnings = true,
                                               .keeps_lone_job = is_file[OLD] != is_file[NEW]};
        if (source_load(&sources[i], compare->project, &request) < 0)
            return ERROR_FAILED;
    }
    /* As with old/times.csv and new/times.csv. */
    if (is_file[OLD] && text_equal(sources[OLD].label, sources[NEW].label))
        for (size_t i = 0; i < SOURCES; i++)
            replace_string(&sources[i].label, words[i]);
    return 0;
}

static int judge(struct compare *compare)
{
    struct project *project = compare->project;
    const struct source *old = &compare->sources[OLD];
    const struct source *new = &compare->sources[NEW];
    const bool has_file = old->is_file || new->is_file;
    const struct view_settings *settings = compare->invocation->plugin_settings.values;
    const struct stored_request request = {&old->profiles,
                                           &new->profiles,
                                           &project->jobs,
                                           &compare->invocation->gate_options,
                                           .crosses_keys = true,
                                           .ignores_names = has_file,
                                           .metrics = &settings->metrics};
    stored_compare(&compare->comparison, &request);
    breaches_enforce(&compare->comparison);
    if (settings->series.count || settings->metrics.count) {
        comparison_narrow(&compare->comparison, &request, settings);
        if (!compare->comparison.change_count && !compare->comparison.remark_count &&
            !compare->invocation->plugin)
            return error_set("no compared series matches; without --series and --metric, the table "
                             "lists them all");
    }
    if (has_file)
        return 0;
    const struct run_context context = project_run_context(project);
    const struct gate_request gate = {&context,
                                      &project->history,
                                      &plugin_registry,
                                      &project->jobs,
                                      .gate = request.gate,
                                      .is_stored = true,
                                      .crosses_keys = true,
                                      .keeps_rules = true};
    return accepted_apply(&compare->comparison, &gate, source_stored_name(old),
                          source_stored_name(new));
}

static struct verdict_report report_of(const struct compare *compare)
{
    const struct view_source old = source_as_view(&compare->sources[OLD]);
    const struct view_source new = source_as_view(&compare->sources[NEW]);
    return (struct verdict_report){&compare->comparison, old.label,  new.label,
                                   old.commit,           new.commit, compare->options->format,
                                   .lists_all = true};
}

/* To `path`, or to stdout if that is NULL and not taken by JSON. */
static int print_table(struct compare *compare, const char *path)
{
    struct output *output = &compare->invocation->output;
    const struct verdict_report report = report_of(compare);
    if (!path)
        return output->is_json
                   ? 0
                   : verdict_report_add(&output->text, &report, output_wants_colour(output));

    struct buffer text = {0};
    int result = verdict_report_add(&text, &report, output->settings->colour == COLOUR_ALWAYS);
    if (result == 0)
        result = file_write(path, buffer_text(&text), text.length);
    buffer_free(&text);
    if (!result && !output->is_json)
        buffer_printf(&output->text, "%s\n", path);
    return result;
}

static void add_json(struct compare *compare, const char *path)
{
    struct json *json = &compare->invocation->output.json;
    const struct verdict_report report = report_of(compare);
    json_open_object(json, NULL);
    verdict_report_add_json(json, &report);
    if (path)
        json_text(json, "path", path);
    json_close_object(json);
}

static int compare_sources(struct compare *compare)
{
    struct invocation *invocation = compare->invocation;
    const char *destination = compare->options->output;
    const bool is_json = invocation->output.is_json;
    char *path = NULL;
    if (load_sources(compare) < 0 || ((!invocation->plugin || is_json) && judge(compare) < 0))
        return ERROR_FAILED;
    if (!invocation->plugin && !text_equal(destination, "-"))
        path = xstrdup(destination);
    int result = invocation->plugin
                     ? report_view(&path, invocation, compare->sources, SOURCES, destination)
                     : print_table(compare, path);
    if (!result && is_json)
        add_json(compare, path);
    if (!result && compare->options->open)
        result = opener_open(path);
    free(path);
    return result;
}

static int run_compare(struct invocation *invocation)
{
    struct compare compare = {.invocation = invocation,
                              .options = invocation->options.values,
                              .project = &invocation->project};
    const struct view *view = (const struct view *)invocation->plugin;
    if (check_invocation(invocation) < 0 ||
        (compare.options->open &&
         opener_check(compare.options->output, view && view->extension) < 0))
        return ERROR_FAILED;
    const int result = compare_sources(&compare);
    comparison_free(&compare.comparison);
    for (size_t i = 0; i < SOURCES; i++)
        source_free(&compare.sources[i]);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct compare_options),
    {"output", OPTION_TEXT, offsetof(struct compare_options, output), 'o', .value_name = "FILE",
     .help = "where to write; - for stdout"},
    OPEN_OPTION(struct compare_options),
    {"format", OPTION_CHOICE, offsetof(struct compare_options, format), .value_name = "NAME",
     .choices = verdict_format_names, .help = "how to print the table"},
    FORMAT_OPTIONS_NAMED("input-format", struct compare_options, file),
};
static const struct option_table table = OPTION_TABLE(specs, struct compare_options);
static const struct command_plugin takes_view = {PLUGIN_VIEW, NULL, &view_settings_table};

const struct command compare_command = {
    .name = "compare",
    .usage = "A B [VIEW] [OPTIONS]",
    .summary = "put two revisions or files side by side",
    .description =
        "A is the old side and B the new. Each is a revision with stored profiles, WORK, or\n"
        "a file of measurements. It runs nothing, and exits with 0 whatever the verdict;\n"
        "'perf check' gates a merge. With a VIEW, both sides are drawn in it.\n"
        "--series and --metric narrow the table as they do a view.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .plugin = &takes_view,
    .most_words = SOURCES,
    .run = run_compare,
};
