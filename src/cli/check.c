#include "cli/check.h"

#include <stdlib.h>

#include "check/gate.h"
#include "cli/revision_pair.h"
#include "run/measure_lock.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/text.h"
#include "verdict/report.h"

struct check_options {
    struct strlist jobs;
    bool stored, across_keys, force, all;
    enum verdict_format format;
};

struct check {
    struct invocation *invocation;
    const struct check_options *options;
    struct project *project;
    check_reporter *reporter;
    void *payload;
    struct revision_pair pair;
    struct comparison comparison;
    struct gate_tally tally;
};

static int check_job_globs(const struct check *check, const struct gate_request *request)
{
    struct strlist imported = {0};
    const bool is_sound =
        request->is_stored || !request->jobs->count || !request->job_globs->count ||
        (revisions_list_imported(&imported, request, &check->pair.old, &check->pair.new) == 0 &&
         project_check_job_globs(check->project, request->job_globs, &imported) == 0);
    strlist_free(&imported);
    return is_sound ? 0 : ERROR_FAILED;
}

static int judge(struct check *check)
{
    const struct run_context context = project_run_context(check->project);
    const struct gate_request request = {
        .context = &context,
        .history = &check->project->history,
        .registry = &plugin_registry,
        .jobs = &check->project->jobs,
        .job_globs = &check->options->jobs,
        .gate = &check->invocation->gate_options,
        .is_stored = check->options->stored,
        .crosses_keys = check->options->across_keys,
        .is_forced = check->options->force,
        .tally = &check->tally,
    };
    if (check_job_globs(check, &request) < 0)
        return ERROR_FAILED;
    const int result = gate_judge(&check->comparison, &request, &check->pair.old, &check->pair.new);
    if (check->tally.reused)
        terminal_say("took the stored verdict of %zu job%s; --force measures again",
                     check->tally.reused, text_plural(check->tally.reused));
    return result;
}

static const char *commit_of(const struct target *target)
{
    return strlen(target->name) == OBJECT_ID_LENGTH ? target->name : NULL;
}

/* A regression goes before an error, and an error before the lack of a verdict. */
static int verdict_exit_code(const struct comparison *comparison)
{
    const enum verdict verdict = comparison_verdict(comparison);
    if (verdict == VERDICT_REGRESSION)
        return EXIT_REGRESSION;
    if (comparison_has_error(comparison))
        return EXIT_ERROR;
    return verdict == VERDICT_UNKNOWN ? EXIT_NO_VERDICT : EXIT_FINE;
}

static int print_report(void *payload, const struct verdict_report *report)
{
    struct output *output = payload;
    if (!output->is_json)
        return verdict_report_add(&output->text, report, output_wants_colour(output));
    json_open_object(&output->json, NULL);
    verdict_report_add_json(&output->json, report);
    json_close_object(&output->json);
    return 0;
}

static int compare_and_report(struct check *check)
{
    if (project_open_store(check->project) < 0 ||
        revision_pair_find(&check->pair, check->invocation, check->options->stored) < 0)
        return ERROR_FAILED;
    if (!*check->pair.old.name)
        comparison_warn(&check->comparison,
                        "%s is the first commit, so there is nothing to compare it with",
                        check->pair.new.label);
    else if (judge(check) < 0)
        return ERROR_FAILED;
    const struct verdict_report report = {
        &check->comparison,          *check->pair.old.label ? check->pair.old.label : NULL,
        check->pair.new.label,       commit_of(&check->pair.old),
        commit_of(&check->pair.new), check->options->format,
        check->options->all};
    if (check->reporter(check->payload, &report) < 0)
        return ERROR_FAILED;
    const int code = verdict_exit_code(&check->comparison);
    return check->tally.lacks_damaged && code != EXIT_REGRESSION ? EXIT_ERROR : code;
}

int check_run(struct invocation *invocation, check_reporter *reporter, void *payload)
{
    struct check check = {.invocation = invocation,
                          .options = invocation->options.values,
                          .project = &invocation->project,
                          .reporter = reporter,
                          .payload = payload};

    if (project_find(check.project, &plugin_registry) < 0 ||
        (project_has_config(check.project) && project_load_config(check.project) < 0))
        return ERROR_FAILED;
    if (!check.project->jobs.count && !check.options->stored)
        comparison_warn(&check.comparison, "no job is configured ('perf init' makes a config), so "
                                           "only what is stored is compared");
    interrupt_catch();
    struct measure_lock lock = {-1, -1};
    int result = ERROR_FAILED;
    if (check.options->stored || measure_lock_take(&lock, check.project->state, false) == 0)
        result = compare_and_report(&check);

    measure_lock_release(&lock);
    comparison_free(&check.comparison);
    return result;
}

static int run_check(struct invocation *invocation)
{
    return check_run(invocation, print_report, &invocation->output);
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct check_options),
    {"stored", OPTION_FLAG, offsetof(struct check_options, stored),
     .help = "run nothing, and compare the stored profiles"},
    {"force", OPTION_FLAG, offsetof(struct check_options, force), 'f',
     .help = "run the jobs in pairs even where a verdict is stored, or the builds are identical"},
    {"across-keys", OPTION_FLAG, offsetof(struct check_options, across_keys),
     .help = "with --stored, also compare other machines and job definitions"},
    {"all", OPTION_FLAG, offsetof(struct check_options, all),
     .help = "list every series, also in a long table"},
    {"format", OPTION_CHOICE, offsetof(struct check_options, format), .value_name = "NAME",
     .choices = verdict_format_names, .help = "how to print the verdict"},
};
static const struct option_table table = OPTION_TABLE(specs, struct check_options);

const struct command check_command = {
    .name = "check",
    .usage = "[BASE [REV]] [OPTIONS]\nBASE...REV [OPTIONS]",
    .summary = "tell whether a change made things worse, to gate a merge",
    .description =
        "Builds both revisions and runs each job on both, in pairs, until the answer is\n"
        "clear. It needs no stored profile. By default it judges HEAD against its first\n"
        "parent; BASE...REV starts from their merge base, and WORK is uncommitted work.\n"
        "Results of 'perf import' are compared as stored.\n"
        "\n"
        "Exits with 1 for a regression, a broken limit or a weakened config, 2 if a job\n"
        "fails, and 3 if nothing could be compared or noise hid all of a job.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .most_words = 2,
    .run = run_check,
};
