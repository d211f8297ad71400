#include <math.h>
#include <stdlib.h>

#include "check/bisect.h"
#include "check/bisect_log.h"
#include "cli/measuring.h"
#include "util/error.h"
#include "util/terminal.h"
#include "verdict/causes.h"
#include "verdict/report.h"

struct bisect_options {
    struct strlist jobs;
    bool restart, better;
};

static void add_commit(struct buffer *out, struct repo *repo, const char *lead, const char *id)
{
    struct object_id parsed;
    struct commit commit = {0};
    const bool is_known = object_id_parse(&parsed, id) && commit_read(&commit, repo, &parsed) == 0;
    terminal_addf(out, false, STYLE_PLAIN, "%s%s %s", lead, id, is_known ? commit.subject : "");
    buffer_add_char(out, '\n');
    commit_free(&commit);
}

static void add_commits(struct buffer *out, struct repo *repo, const char *heading,
                        const struct strlist *ids)
{
    if (ids->count)
        buffer_printf(out, "%s\n", heading);
    for (size_t i = 0; i < ids->count; i++)
        add_commit(out, repo, "    ", ids->items[i]);
}

static void add_steps(struct buffer *out, struct repo *repo, const struct bisect_result *result)
{
    buffer_add_text(out, "It changed in several steps, each with its share of the whole:\n");
    for (size_t i = 0; i < result->step_count; i++) {
        const struct bisect_step *step = &result->steps[i];
        char *lead = isnan(step->share) ? xstrdup("       -  ")
                                        : xformat("    %3.0f%%  ", 100 * step->share);
        add_commit(out, repo, lead, step->commit.hex);
        free(lead);
    }
}

static void print_json(struct json *json, const struct bisect_result *result,
                       const struct verdict_report *report)
{
    json_open_object(json, NULL);
    json_text(json, "commit", *result->culprit.hex ? result->culprit.hex : NULL);
    json_open_array(json, "steps");
    for (size_t i = 0; i < result->step_count; i++) {
        json_open_object(json, NULL);
        json_text(json, "commit", result->steps[i].commit.hex);
        json_number(json, "ratio", result->steps[i].ratio);
        json_number(json, "share", result->steps[i].share);
        json_close_object(json);
    }
    json_close_array(json);
    json_strings(json, "skipped", &result->skipped);
    json_strings(json, "candidates", &result->candidates);
    json_text(json, "reason", result->reason);
    causes_add_json(json, report->comparison);
    json_open_object(json, "comparison");
    verdict_report_add_json(json, report);
    json_close_object(json);
    json_close_object(json);
}

static void print_result(struct output *output, struct repo *repo,
                         const struct bisect_result *result, bool is_better)
{
    char before[SHORT_ID_LENGTH + 1] = "";
    char after[SHORT_ID_LENGTH + 1] = "";
    memcpy(before, result->before.hex, SHORT_ID_LENGTH);
    memcpy(after, result->after.hex, SHORT_ID_LENGTH);
    const struct verdict_report report = {&result->comparison, before, after, result->before.hex,
                                          result->after.hex};
    struct buffer *out = &output->text;
    if (output->is_json) {
        print_json(&output->json, result, &report);
        return;
    }
    if (result->candidates.count <= 1) {
        verdict_report_add(&output->text, &report, output_wants_colour(output));
        buffer_add_char(out, '\n');
    }
    add_commits(out, repo, "Skipped:", &result->skipped);
    if (result->step_count > 1)
        add_steps(out, repo, result);
    else if (*result->culprit.hex)
        add_commit(out, repo,
                   is_better ? "The first commit that made it better: "
                             : "The first commit that made it worse: ",
                   result->culprit.hex);
    else
        buffer_printf(out, "No commit found: %s.\n", result->reason);
    add_commits(out, repo, "Candidates:", &result->candidates);
}

static int find_ends(struct bisect_request *request, const struct strlist *words)
{
    const struct repo *repo = request->context->repo;
    if (repo_resolve(&request->good, repo, words->items[0]) < 0 ||
        repo_resolve(&request->bad, repo, words->items[1]) < 0)
        return ERROR_FAILED;
    if (repo_git(NULL, repo, NULL,
                 GIT_ARGS("merge-base", "--is-ancestor", request->bad.hex, request->good.hex)) == 0)
        return error_set("%s has no commit that %s lacks; name the older, good commit first",
                         words->items[1], words->items[0]);
    return 0;
}

static int bisect_project(struct invocation *invocation, struct project *project)
{
    const struct bisect_options *options = invocation->options.values;
    if (project_open_store(project) < 0)
        return ERROR_FAILED;
    const struct run_context context = project_run_context(project);
    struct bisect_request request = {&context,
                                     &project->history,
                                     &plugin_registry,
                                     .all_jobs = &project->jobs,
                                     .gate = &invocation->gate_options,
                                     .seeks_better = options->better};
    struct bisect_result found = {0};
    const struct job **jobs = project_select_jobs(&request.job_count, project, &options->jobs);
    request.jobs = jobs;
    if (options->restart)
        bisect_log_discard(project->state);
    int result =
        find_ends(&request, &invocation->words) < 0 ? ERROR_FAILED : bisect_run(&found, &request);
    if (result == 0)
        print_result(&invocation->output, &project->repo, &found, options->better);
    if (result == ERROR_INTERRUPTED)
        error_record("interrupted; the same command goes on from here");
    else if (!result && !*found.culprit.hex)
        result = !found.candidates.count && comparison_has_error(&found.comparison)
                     ? EXIT_ERROR
                     : EXIT_NO_VERDICT;
    bisect_result_free(&found);
    free(jobs);
    return result;
}

static int run_bisect(struct invocation *invocation)
{
    if (invocation->words.count < 2)
        return error_set("name a good commit and a bad one, as in: perf bisect v1.0 HEAD");
    const struct bisect_options *options = invocation->options.values;
    return measuring_run(invocation, &options->jobs, bisect_project);
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct bisect_options),
    {"better", OPTION_FLAG, offsetof(struct bisect_options, better),
     .help = "find the commit that made it better; name the older commit first"},
    {"restart", OPTION_FLAG, offsetof(struct bisect_options, restart),
     .help = "forget an interrupted search"},
};
static const struct option_table table = OPTION_TABLE(specs, struct bisect_options);

const struct command bisect_command = {
    .name = "bisect",
    .usage = "GOOD BAD [OPTIONS]",
    .summary = "find the commit that made a job worse",
    .description =
        "Searches the commits that BAD has and GOOD lacks, merged branches too, and confirms\n"
        "the culprit against its parent. Commits that do not build are skipped. It works in\n"
        "scratch checkouts, and after an interruption the same command resumes.\n"
        "\n"
        "Exits with 0 if it found the commit, and with 3 if it could not.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .most_words = 2,
    .run = run_bisect,
};
