/* Running the other commands as steps of `perf ci`, and taking their results. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/why.h"
#include "cli/arguments.h"
#include "cli/check.h"
#include "cli/ci.h"
#include "cli/revision_pair.h"
#include "run/environment.h"
#include "run/test_jobs.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/terminal.h"
#include "verdict/causes.h"

enum { RETRY_FACTOR = 8, USUAL_BUDGET_SECONDS = 8 };

void ci_log_text(const struct ci *ci, char *text)
{
    file_write_fd(ci->log_fd, text, strlen(text));
    free(text);
}

/* The reports are posted where the service does not mask secrets. */
void ci_note_error(struct ci *ci)
{
    char *message = xstrdup(error_message());
    environment_hide_secrets(&message);
    if (!strlist_has(&ci->errors, message)) {
        strlist_add(&ci->errors, message);
        terminal_say("perf: %s", message);
    }
    free(message);
}

/* `arguments` starts with the command's name. End the step whatever the result. */
static int step_begin(struct invocation *step, const struct ci *ci, const char *const *arguments)
{
    const struct command *command = command_find(*arguments);
    struct strlist all = {0};
    strlist_add(&all, "--color=never");
    for (size_t i = 0; options_find(command->options, "job") && i < ci->options->jobs.count; i++)
        strlist_take(&all, xformat("--job=%s", ci->options->jobs.items[i]));
    strlist_add_array(&all, arguments + 1);
    const int result = arguments_parse(step, command, strlist_array(&all));
    output_init(&step->output, step->common.values);
    step->output.fd = ci->log_fd;
    strlist_free(&all);
    return result < 0 ? result : interrupt_check();
}

static int step_end(struct invocation *step, int result)
{
    const int closed = output_close(&step->output);
    invocation_free(step);
    return closed < 0 ? closed : result;
}

int ci_run_step(const struct ci *ci, const char *const *arguments)
{
    struct invocation step;
    const int result = step_begin(&step, ci, arguments);
    return step_end(&step, result < 0 ? result : step.command->run(&step));
}

static bool lacks_causes(const struct comparison *comparison, const struct job *job)
{
    bool is_worse = false;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (!job_covers(job, change->job))
            continue;
        if (causes_belong_in_verdict(change))
            return false;
        is_worse |= change->verdict == VERDICT_REGRESSION && !change->accepted;
    }
    return is_worse;
}

/* Runs `perf why` on the jobs that got worse without naming a line. It changes no verdict. */
static void explain(struct comparison *out, struct invocation *check,
                    const struct comparison *comparison)
{
    struct project *project = &check->project;
    const struct run_context context = project_run_context(project);
    const struct job **jobs = xcalloc(project->jobs.count, sizeof(const struct job *));
    struct revision_pair pair;
    struct live_request request = {&context, &pair.old, &pair.new, jobs,
                                   .gate = &check->gate_options};
    for (size_t i = 0; i < project->jobs.count; i++)
        if (lacks_causes(comparison, &project->jobs.items[i]))
            jobs[request.job_count++] = &project->jobs.items[i];
    if (request.job_count && (revision_pair_find(&pair, check, false) < 0 ||
                              why_compare(out, &request, &plugin_registry) < 0))
        warn_user("cannot find the cause: %s", error_message());
    free(jobs);
}

/* A slow job takes longer than its budget, so the time of the first try counts too. */
static int64_t find_retry_budget(const struct ci *ci, const struct comparison *comparison)
{
    const struct job_list *jobs = &ci->check->project.jobs;
    int64_t largest = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        struct options gate;
        job_gate(&gate, &jobs->items[i], &ci->check->gate_options);
        const int64_t given = ((const struct gate_settings *)gate.values)->budget_ns;
        const int64_t budget = given ? given : USUAL_BUDGET_SECONDS * NS_PER_SECOND;
        for (size_t j = 0; j < comparison->change_count && budget > largest; j++)
            if (comparison->changes[j].verdict == VERDICT_UNKNOWN &&
                !comparison->changes[j].is_excused &&
                job_covers(&jobs->items[i], comparison->changes[j].job))
                largest = budget;
        options_free(&gate);
    }
    const int64_t taken = clock_steady_ns() - ci->check_start_ns;
    const int64_t budget = largest < INT64_MAX / RETRY_FACTOR ? RETRY_FACTOR * largest : largest;
    return largest && 2 * taken > budget ? 2 * taken : budget;
}

void ci_begin_json(struct output *output)
{
    if (!output->is_json)
        return;
    buffer_resize(&output->text, 0);
    output->json.needs_comma = false;
    json_open_object(&output->json, NULL);
}

static int take_verdict(void *payload, const struct verdict_report *verdict)
{
    struct ci *ci = payload;
    struct output *output = &ci->invocation->output;
    struct comparison explanation = {0};
    struct buffer causes = {0};
    const bool is_gate = !ci->event.is_recorded;
    ci->retry_budget_ns = find_retry_budget(ci, verdict->comparison);
    /* The log holds what a comment has no room for. */
    struct verdict_report logged = *verdict;
    logged.lists_all = true;
    verdict_report_add(&ci->check->output.text, &logged, false);
    output_flush(&ci->check->output);
    if (is_gate)
        explain(&explanation, ci->check, verdict->comparison);
    if (ci_explanation_add(&causes, &explanation))
        ci_log_text(ci, xformat("\n%s", buffer_text(&causes)));
    ci_begin_json(output);
    if (output->is_json)
        verdict_report_add_json(&output->json, verdict);
    annotations_free(&ci->reports.annotations);
    annotations_add_verdict(&ci->reports.annotations, verdict->comparison, &explanation,
                            ci->project->prefix, is_gate);
    const int result = ci_reports_set_verdict(&ci->reports, verdict, &explanation);
    comparison_free(&explanation);
    buffer_free(&causes);
    return result;
}

int ci_run_check(struct ci *ci, const char *const *arguments, int64_t budget_ns)
{
    struct invocation step;
    int result = step_begin(&step, ci, arguments);
    options_override(&step.gate_options, &ci->invocation->gate_options);
    if (!result && budget_ns) {
        char *budget = xformat("%" PRId64 "ms", budget_ns / 1000000 + 1);
        result =
            options_set(&step.gate_options, options_find(&gate_settings_table, "budget"), budget);
        free(budget);
    }
    ci->check = &step;
    ci->check_start_ns = clock_steady_ns();
    result = step_end(&step, result < 0 ? result : check_run(&step, take_verdict, ci));
    ci->check = NULL;
    return result;
}

int ci_end_with_note(struct ci *ci, char *note)
{
    ci_reports_set_note(&ci->reports, note);
    ci_log_text(ci, xformat("%s\n", note));
    free(note);
    return EXIT_FINE;
}

void ci_pull(const struct ci *ci)
{
    if (ci_run_step(ci, GIT_ARGS("pull", "--", ci->options->remote)) < 0)
        warn_user("%s", error_message());
}

bool ci_may_use_since(const struct ci *ci, const struct object_id *base)
{
    static const char pattern[] = "since[\"']? *:";
    char *path = path_join(ci->project->prefix, PROJECT_CONFIG);
    const struct repo *repo = ci->clone.repo;
    const bool is_found =
        repo_git(NULL, repo, NULL, GIT_ARGS("grep", "-qiE", "--untracked", pattern, "--", path)) ==
            0 ||
        repo_git(NULL, repo, NULL, GIT_ARGS("grep", "-qiE", pattern, base->hex, "--", path)) == 0;
    free(path);
    return is_found;
}
