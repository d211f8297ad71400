#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "cli/command.h"
#include "cli/result.h"
#include "cli/results.h"
#include "history/lineage.h"
#include "run/queue.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "vcs/commit_walk.h"

enum { FLUSH_BYTES = 1 << 14 };

struct log_options {
    int64_t limit;
    struct strlist jobs;
    struct strlist metrics;
    struct strlist machines;
    bool measured;
    bool oneline;
    bool first_parent;
    bool sparklines;
};

struct log {
    const struct log_options *options;
    struct output *output;
    struct results_style style;
    struct previous_search search;
    struct store *store;
    struct windows *windows;
    int64_t limit; /* of commits shown; negative for none */
    size_t walked, shown, with_results;
};

/* The date is in the author's own zone, as git prints it. */
static void add_date(struct buffer *out, const struct commit *commit)
{
    enum { YEARS_MAX = 100000, YEAR_SECONDS = 366 * 86400 };
    const int zone = commit->author_zone_minutes;
    const bool is_sane = commit->author_time > 0 && commit->author_time / YEAR_SECONDS < YEARS_MAX;
    const time_t local = (time_t)((is_sane ? commit->author_time : 0) + zone * INT64_C(60));
    struct tm parts = {0};
    char month[16];
    gmtime_r(&local, &parts);
    strftime(month, sizeof(month), "%a %b", &parts);
    buffer_printf(out, "\nDate:   %s %d %02d:%02d:%02d %d %c%02d%02d\n\n    ", month, parts.tm_mday,
                  parts.tm_hour, parts.tm_min, parts.tm_sec, parts.tm_year + 1900,
                  zone < 0 ? '-' : '+', abs(zone) / 60, abs(zone) % 60);
}

static void add_decorations(const struct log *log, const char *decorations)
{
    if (*decorations)
        terminal_addf(&log->output->text, log->style.use_colour, STYLE_GREEN, " (%s)", decorations);
}

static void add_full(struct log *log, const struct commit *commit, const char *decorations,
                     const struct results *results)
{
    struct buffer *out = &log->output->text;
    buffer_add_text(out, log->shown ? "\n" : "");
    terminal_addf(out, log->style.use_colour, STYLE_YELLOW, "commit %s", commit->id.hex);
    add_decorations(log, decorations);
    if (*commit->merged_parent.hex)
        buffer_printf(out, "\nMerge: %.*s %.*s", SHORT_ID_LENGTH, commit->parent.hex,
                      SHORT_ID_LENGTH, commit->merged_parent.hex);
    buffer_add_text(out, "\nAuthor: ");
    terminal_add(out, false, STYLE_PLAIN, commit->author);
    add_date(out, commit);
    terminal_add(out, false, STYLE_PLAIN, commit->subject);
    buffer_add_text(out, "\n\n");
    const size_t before = out->length;
    results_add_lines(out, results);
    log->with_results += out->length > before;
    results_add_acceptances(out, results, false);
    if (out->length == before)
        buffer_resize(out, before - 1);
}

static void add_oneline(struct log *log, const struct commit *commit, const char *decorations,
                        const struct results *results)
{
    struct buffer *out = &log->output->text;
    terminal_addf(out, log->style.use_colour, STYLE_YELLOW, "%.*s", SHORT_ID_LENGTH,
                  commit->id.hex);
    add_decorations(log, decorations);
    terminal_addf(out, false, STYLE_PLAIN, " %s", commit->subject);
    const size_t before = out->length;
    results_add_brief(out, results);
    log->with_results += out->length > before;
    results_add_acceptances(out, results, true);
    buffer_add_char(out, '\n');
}

static void add_json(struct json *json, const struct commit *commit, const struct results *results)
{
    json_open_object(json, NULL);
    json_text(json, "commit", commit->id.hex);
    json_text(json, "subject", commit->subject);
    json_text(json, "author", commit->author);
    json_int(json, "time", commit->author_time);
    results_add_json(json, results);
    json_close_object(json);
}

/* A job that is measured far less often than the others needs a timeline of its own. */
static int read_context(struct results_context *out, struct lineage *lineage, struct log *log,
                        const struct commit *commit, const struct commit_summary *summary)
{
    acceptance_read(&out->acceptances, log->store, commit);
    if (!summary->count)
        return 0;
    if (previous_find(&out->previous, &log->search, commit, summary) < 0 ||
        windows_view(&out->view, log->windows, &commit->id) < 0)
        return ERROR_FAILED;
    if (!results_lack_context(&(struct results){summary, out, &log->style}))
        return 0;
    const int result = lineage_load(lineage, &log->search, &commit->id);
    out->view = lineage_view(lineage);
    return result;
}

static int add_commit(struct log *log, struct commit_walk *walk)
{
    struct commit commit;
    struct commit_summary summary = {0};
    struct results_context context = {0};
    struct lineage lineage = {0};
    const struct results results = {&summary, &context, &log->style};
    commit_walk_read(&commit, walk);
    log->walked++;
    int result = summary_cache_get(&summary, log->search.cache, commit.id.hex);
    if (result < 0 || (log->options->measured && !results_has_any(&results)))
        goto done;
    result = read_context(&context, &lineage, log, &commit, &summary);
    if (result < 0)
        goto done;
    if (log->output->is_json)
        add_json(&log->output->json, &commit, &results);
    else
        (log->options->oneline ? add_oneline : add_full)(log, &commit, walk->decorations, &results);
    log->shown++;
done:
    lineage_free(&lineage);
    acceptance_list_free(&context.acceptances);
    previous_free(&context.previous);
    summary_free(&summary);
    commit_free(&commit);
    return result;
}

static int add_commits(struct log *log, struct commit_walk *walk)
{
    struct output *output = log->output;
    int result = commit_walk_next(walk);
    if (result > 0)
        output_start_pager(output);
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        json_open_array(&output->json, "commits");
    }
    while (result > 0 && !output->is_closed && (int64_t)log->shown != log->limit) {
        result = add_commit(log, walk) < 0 ? ERROR_FAILED : commit_walk_next(walk);
        if (output->text.length >= FLUSH_BYTES)
            output_flush(output);
    }
    if (output->is_json) {
        json_close_array(&output->json);
        json_close_object(&output->json);
    }
    return result < 0 ? result : 0;
}

static void hint_if_empty(const struct log *log, const struct project *project)
{
    if (!log->walked || log->with_results || log->output->is_json || log->output->pager)
        return;
    output_flush(log->output);
    if (log->options->machines.count)
        terminal_say("hint: none of these commits has such a profile from a machine %s",
                     strlist_quote_choices(&log->options->machines).text);
    else if (log->options->jobs.count)
        terminal_say("hint: none of these commits has a profile of a job %s",
                     strlist_quote_choices(&log->options->jobs).text);
    else if (queue_length(project->state))
        terminal_say("hint: none of these commits has a profile yet; 'perf status --wait' waits "
                     "for those that are queued");
    else
        terminal_say("hint: none of these commits has a profile; %s",
                     project_has_config(project) ? "'perf collect RANGE' measures them, and "
                                                   "'perf pull' gets those that others have shared"
                                                 : "start with 'perf init'");
}

static bool wants_sparklines(const struct invocation *invocation)
{
    const struct log_options *options = invocation->options.values;
    return options->sparklines && !invocation->output.is_json &&
           (options_given(&invocation->options, "sparklines") || sparkline_suits_terminal());
}

static int run_log(struct invocation *invocation)
{
    const struct log_options *options = invocation->options.values;
    const int64_t limit = options_given(&invocation->options, "max-count") ? options->limit : -1;
    const struct walk_spec spec = {
        .revisions = strlist_array(&invocation->words),
        .limit = options->measured ? -1 : limit,
        .first_parent = options->first_parent,
        .wants_decorations = !invocation->output.is_json,
        .wants_facts = true,
    };
    struct project *project = &invocation->project;
    struct commit_walk walk = {0};
    output_ask_colour(&invocation->output);
    int result = ERROR_FAILED;
    if (project_find(project, &plugin_registry) == 0 &&
        commit_walk_start(&walk, &project->repo, &spec) == 0 &&
        project_open_history(project) == 0) {
        char *folder = path_join(project->state, "cache");
        struct log log = {
            .options = options,
            .output = &invocation->output,
            .style = {&options->jobs, &options->metrics, project->machine,
                      output_wants_colour(&invocation->output), wants_sparklines(invocation),
                      &options->machines},
            .limit = limit,
            .store = project->store,
            .search = {&project->repo, project->store,
                       summary_cache_open(&project->history, folder)},
        };
        log.windows = windows_open(&log.search);
        result = add_commits(&log, &walk);
        windows_close(log.windows);
        if (!result)
            hint_if_empty(&log, project);
        summary_cache_close(log.search.cache);
        free(folder);
    }
    commit_walk_end(&walk);
    return result;
}

static const struct option_spec specs[] = {
    {"max-count", OPTION_INT, offsetof(struct log_options, limit), 'n', .value_name = "N",
     .most = INT32_MAX, .help = "at most this many commits"},
    JOB_OPTION(struct log_options),
    {"metric", OPTION_LIST, offsetof(struct log_options, metrics), .value_name = "GLOB",
     .help = "a line for each of these metrics; '*' includes details such as cpu"},
    {"machine", OPTION_LIST, offsetof(struct log_options, machines), .value_name = "GLOB",
     .help = "only the results of these machines"},
    {"measured", OPTION_FLAG, offsetof(struct log_options, measured),
     .help = "only commits with results"},
    {"oneline", OPTION_FLAG, offsetof(struct log_options, oneline), .help = "one line a commit"},
    {"first-parent", OPTION_FLAG, offsetof(struct log_options, first_parent),
     .help = "leave out the commits of merged branches"},
    {"sparklines", OPTION_FLAG, offsetof(struct log_options, sparklines), .fallback = "true",
     .help = "draw each row's last ten levels in block characters"},
};
static const struct option_table table = OPTION_TABLE(specs, struct log_options);

const struct command log_command = {
    .name = "log",
    .usage = "[RANGE] [OPTIONS]",
    .summary = "list commits with their values, changes and growth classes",
    .description =
        "A value is the median, at the largest size if there are sizes. Its change is from\n"
        "the nearest measured first-parent ancestor, and is a number only for a count, or\n"
        "for timings taken in pairs. Timings taken at different moments are held against\n"
        "the level of several commits, and at most look worse or better.\n"
        "\n"
        "'step' marks a change, and 'drift' many small ones that add up. Where the log\n"
        "cannot tell, or commits were not measured, it gives the command that would.\n",
    .options = &table,
    .most_words = SIZE_MAX,
    .run = run_log,
};
