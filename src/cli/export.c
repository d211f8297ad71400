#include <stdlib.h>
#include <strings.h>

#include "cli/arguments.h"
#include "cli/source.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

struct export_options {
    struct strlist jobs;
    char *output;
    char *format;
    bool raw;
    struct format_options file;
};

/* The longest ending wins, so that a.trace.json is a trace. */
static const struct format *format_for_path(const char *path)
{
    const struct format *best = NULL;
    for (const struct format *const *format = format_table; path && *format; format++) {
        const char *ending = (*format)->ending;
        if (ending && strlen(path) >= strlen(ending) &&
            strcasecmp(path + strlen(path) - strlen(ending), ending) == 0 &&
            (!best || strlen(ending) > strlen(best->ending)))
            best = *format;
    }
    return best ? best : format_require("json");
}

static const struct format *choose_format(const struct export_options *options)
{
    if (!options->format)
        return format_for_path(options->output);
    const struct format *named = format_require(options->format);
    if (named && named->write)
        return named;
    struct strlist names = {0};
    for (const struct format *const *format = format_table; *format; format++)
        if ((*format)->write)
            strlist_add(&names, (*format)->name);
    char *suggestion = text_suggest(options->format, strlist_array(&names));
    error_record("perf writes no format '%s'; %s", options->format, suggestion);
    free(suggestion);
    strlist_free(&names);
    return NULL;
}

static int load_range(struct profile_list *out, struct project *project,
                      const struct source_request *request)
{
    const struct walk_spec spec = {
        .revisions = (const char *[]){request->word, NULL}, .limit = -1, .oldest_first = true};
    const enum history_form form =
        request->form == HISTORY_COLLECTED ? HISTORY_COLLECTED : HISTORY_CONFIGURED;
    struct commit_walk walk;
    if (project_find(project, &plugin_registry) < 0 || project_open_history(project) < 0 ||
        commit_walk_start(&walk, &project->repo, &spec) < 0)
        return ERROR_FAILED;
    int result = 0;
    while (result >= 0 && (result = commit_walk_next(&walk)) > 0)
        result = history_load(out, &project->history, walk.id.hex, form, request->job_globs);
    commit_walk_end(&walk);
    if (!result && !out->count)
        return error_set("no commit of %s has a profile%s; 'perf log' lists those there are",
                         request->word, request->job_globs->count ? " of that job" : "");
    return result;
}

static int load(struct source *out, struct project *project, const struct invocation *invocation,
                const struct format *format)
{
    const struct export_options *options = invocation->options.values;
    const struct source_request request = {invocation_word(invocation, 0, "HEAD"),
                                           options->raw ? HISTORY_COLLECTED : HISTORY_NEWEST,
                                           &options->jobs, &options->file, .prints_warnings = true};
    const bool is_range = strstr(request.word, "..") && !text_after(request.word, ":/") &&
                          !strstr(request.word, "../") && !file_exists(request.word);
    if (is_range && !format->holds_commits)
        return error_set("the format %s holds one commit; name a revision, or write the range as "
                         "json or csv",
                         format->name);
    const int result = is_range ? load_range(&out->profiles, project, &request)
                                : source_load(out, project, &request);
    for (size_t i = 1; !result && !format->holds_commits && i < out->profiles.count; i++)
        if (!text_equal(out->profiles.items[i].header.commit, out->profiles.items->header.commit))
            return error_set("the format %s holds one commit, and %s has several; import it, and "
                             "name a revision",
                             format->name, request.word);
    return result;
}

static void report_file(struct output *output, const char *path, const struct format *format)
{
    if (!output->is_json) {
        buffer_printf(&output->text, "%s\n", path);
        return;
    }
    json_open_object(&output->json, NULL);
    json_text(&output->json, "path", path);
    json_text(&output->json, "format", format->name);
    json_close_object(&output->json);
}

static int write_profiles(struct output *output, const char *path, const struct format *format,
                          const struct profile_list *profiles)
{
    struct buffer text = {0};
    int result = format->write(&text, profiles);
    if (result < 0)
        goto done;
    if (path) {
        result = file_write(path, buffer_text(&text), text.length);
        if (result == 0)
            report_file(output, path, format);
    } else if (output->is_json && !text_after(buffer_text(&text), "{")) {
        result =
            error_set("--json and the format %s both want stdout; give -o a file", format->name);
    } else {
        buffer_free(&output->text);
        output->text = text;
        return 0;
    }
done:
    buffer_free(&text);
    return result;
}

static int run_export(struct invocation *invocation)
{
    const struct export_options *options = invocation->options.values;
    const char *path = text_equal(options->output, "-") ? NULL : options->output;
    const struct format *format = choose_format(options);
    if (!format)
        return ERROR_FAILED;
    struct source source = {0};
    int result = load(&source, &invocation->project, invocation, format);
    if (result == 0)
        result = write_profiles(&invocation->output, path, format, &source.profiles);
    source_free(&source);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct export_options),
    {"format", OPTION_TEXT, offsetof(struct export_options, format), .value_name = "NAME",
     .help = "what to write; by default what the ending of -o says, or json"},
    {"output", OPTION_TEXT, offsetof(struct export_options, output), 'o', .value_name = "FILE",
     .help = "where to write, in place of stdout"},
    {"raw", OPTION_FLAG, offsetof(struct export_options, raw),
     .help = "the samples as collected, before any postprocessor"},
    FORMAT_OPTIONS_NAMED("input-format", struct export_options, file),
};
static const struct option_table table = OPTION_TABLE(specs, struct export_options);

const struct command export_command = {
    .name = "export",
    .usage = "[REV|RANGE|FILE] [OPTIONS]",
    .summary = "write profiles for other tools, or for another repository",
    .description = "Writes what 'perf show' shows, with every sample. The formats:\n"
                   "\n"
                   "  json         everything; 'perf import' reads it back without loss\n"
                   "  csv          a row for each sample\n"
                   "  perun        a profile for Perun\n"
                   "  folded       stacks, for flame graph tools\n"
                   "  callgrind    lines or calls, for callgrind_annotate and KCachegrind\n"
                   "  profile-log  single calls, where they were kept\n"
                   "  chrome       trace events, for Perfetto\n"
                   "  dot          a task graph and its scheme, for Graphviz\n"
                   "\n"
                   "A RANGE needs json or csv. A FILE is converted, and needs no repository.\n",
    .options = &table,
    .most_words = 1,
    .run = run_export,
};
