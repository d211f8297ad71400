#include <stdlib.h>

#include "cli/measuring.h"
#include "cli/revision_pair.h"
#include "hunt/hunt.h"
#include "hunt/save.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"
#include "verdict/findings.h"

enum hunt_format { HUNT_TEXT, HUNT_MARKDOWN };
static const char *const format_names[] = {"text", "markdown", NULL};

enum { SEEDS = 1000000000 };

struct hunt_options {
    struct strlist jobs;
    int64_t budget_ns, runs, seed;
    bool save;
    enum hunt_format format;
};

/* One revision stands alone, where for `perf check` it would be the base. */
static int find_targets(struct revision_pair *out, struct invocation *invocation)
{
    struct strlist *words = &invocation->words;
    const char *first = invocation_word(invocation, 0, "HEAD");
    if (words->count == 2 || (strstr(first, "..") && !text_after(first, ":/")))
        return revision_pair_find(out, invocation, false);
    *out = (struct revision_pair){0};
    return revision_find(&out->new, invocation, first);
}

static struct search_limits find_limits(const struct invocation *invocation)
{
    const struct hunt_options *options = invocation->options.values;
    const bool is_timed = !options->runs || options_given(&invocation->options, "budget");
    return (struct search_limits){(uint64_t)(options_given(&invocation->options, "seed")
                                                 ? options->seed
                                                 : clock_epoch_ns() % SEEDS),
                                  is_timed ? options->budget_ns : 0, (size_t)options->runs};
}

/* Several collectors of a job, and the jobs saved from it, all run one command. */
static bool is_hunted_already(const struct job *job, const struct findings *done, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (job_is_hunted_with(job, done[i].job))
            return true;
    return false;
}

static int print_report(struct invocation *invocation, const struct hunt_report *report)
{
    const struct hunt_options *options = invocation->options.values;
    struct output *output = &invocation->output;
    size_t refused = 0;
    for (const struct findings *job = report->jobs; job < report->jobs + report->job_count; job++)
        if (job->refusal && ++refused < report->job_count)
            terminal_say("job '%s' was not hunted: %s", job->job->full_name, job->refusal);
    const struct findings *last = &report->jobs[report->job_count - 1];
    if (refused == report->job_count && !hunt_report_count(report))
        return error_set("job '%s' cannot be hunted: %s", last->job->full_name, last->refusal);
    if (output->is_json)
        hunt_report_add_json(&output->json, report);
    else
        hunt_report_add_text(&output->text, report, options->format == HUNT_MARKDOWN,
                             options->format == HUNT_TEXT && output_wants_colour(output));
    return hunt_report_count(report) ? EXIT_REGRESSION : EXIT_FINE;
}

static int hunt(struct invocation *invocation, struct project *project)
{
    const struct hunt_options *options = invocation->options.values;
    struct revision_pair pair;
    if (find_targets(&pair, invocation) < 0)
        return ERROR_FAILED;
    const struct run_context context = project_run_context(project);
    struct workspaces own = {&context, &pair.new, "ab"}, base = {&context, &pair.old, "ba", &own};
    own.partner = &base;
    own.takes_kept = base.takes_kept = true;
    struct hunt_request request = {NULL,
                                   &plugin_registry,
                                   &own,
                                   *pair.old.name ? &base : NULL,
                                   find_limits(invocation),
                                   options_given(&invocation->options, "seed")};
    size_t job_count = 0, count = 0;
    const struct job **jobs = project_select_jobs(&job_count, project, &options->jobs);
    struct findings *found = xcalloc(job_count, sizeof(*found));
    int result = 0;
    for (size_t i = 0; i < job_count && !result; i++) {
        if (is_hunted_already(request.job = jobs[i], found, count))
            continue;
        progress_start(context.progress, 1);
        progress_begin_task(context.progress, "hunting in %s", jobs[i]->full_name);
        result = hunt_job(&found[count++], &request);
        progress_end_task(context.progress);
    }
    char *path = path_join(project->root, PROJECT_CONFIG);
    int saved = 0;
    for (size_t i = 0; i < count && options->save && !saved; i++)
        saved = findings_save(&found[i], &project->config, path);
    const int status = print_report(
        invocation, &(struct hunt_report){found, count, &pair.new, request.base ? &pair.old : NULL,
                                          request.limits.seed});
    for (size_t i = 0; i < count; i++)
        findings_free(&found[i]);
    workspaces_free(&own);
    workspaces_free(&base);
    free(path);
    free(found);
    free(jobs);
    return saved < 0 ? saved : status;
}

static int run_hunt(struct invocation *invocation)
{
    const struct hunt_options *options = invocation->options.values;
    return measuring_run(invocation, &options->jobs, hunt);
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct hunt_options),
    {"budget", OPTION_DURATION, offsetof(struct hunt_options, budget_ns), .value_name = "TIME",
     .fallback = "30s", .least = 1, .help = "how long to search each job, apart from its builds"},
    {"runs", OPTION_INT, offsetof(struct hunt_options, runs), .value_name = "N", .least = 1,
     .help = "stop after about this many runs, and not by the clock"},
    {"seed", OPTION_INT, offsetof(struct hunt_options, seed), .value_name = "N",
     .help = "make the search repeatable; it then starts without earlier hunts' patterns"},
    {"save", OPTION_FLAG, offsetof(struct hunt_options, save),
     .help = "add a job that watches each finding to the config"},
    {"format", OPTION_CHOICE, offsetof(struct hunt_options, format), .value_name = "NAME",
     .choices = format_names, .help = "how to print the findings"},
};
static const struct option_table table = OPTION_TABLE(specs, struct hunt_options);

const struct command hunt_command = {
    .name = "hunt",
    .usage = "[REV] [OPTIONS]\nBASE...REV [OPTIONS]",
    .summary = "search for inputs whose cost grows too fast",
    .description =
        "Gives a job's program many inputs with repeated parts, on its standard input and\n"
        "as $input, and looks for a line whose cost grows faster than n log n. It also\n"
        "finds memory that grows too fast, and recursion that overflows the stack. Each\n"
        "finding is shrunk, and confirmed by counts and on the plain build.\n"
        "With BASE, it steers towards the changed lines, and reports only what is new.\n"
        "\n"
        "Exits with 1 if it found such an input, and with 2 if no job can be hunted.\n",
    .options = &table,
    .most_words = 2,
    .run = run_hunt,
};
