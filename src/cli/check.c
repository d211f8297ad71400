#include "cli/check.h"

#include <stdlib.h>

#include "check/accepted.h"
#include "check/breaches.h"
#include "check/live.h"
#include "check/stored_revisions.h"
#include "cli/revision_pair.h"
#include "run/measure_lock.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/text.h"
#include "verdict/report.h"

struct check_options {
    struct strlist jobs;
    bool stored, across_keys, force;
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
    bool lacks_damaged; /* a job is on one side only, and the other has damage */
};

static int compare_stored(struct check *check, struct strlist *imported_jobs)
{
    const struct run_context context = project_run_context(check->project);
    const struct revisions_request request = {
        .context = &context,
        .history = &check->project->history,
        .old = &check->pair.old,
        .new = &check->pair.new,
        .job_globs = &check->options->jobs,
        .rules = {.jobs = &check->project->jobs,
                  .gate = &check->invocation->gate_options,
                  .crosses_keys = check->options->across_keys},
        .imported_jobs = imported_jobs,
    };
    return stored_revisions_compare(&check->comparison, &check->lacks_damaged, &request);
}

static int compare_live(struct check *check)
{
    const struct strlist *globs = &check->options->jobs;
    struct strlist imported = {0};
    const bool is_sound = compare_stored(check, &imported) == 0 &&
                          project_check_job_globs(check->project, globs, &imported) == 0;
    strlist_free(&imported);
    if (!is_sound)
        return ERROR_FAILED;
    const struct run_context context = project_run_context(check->project);
    struct live_request request = {&context, &check->pair.old, &check->pair.new,
                                   .gate = &check->invocation->gate_options};
    const struct job **jobs = project_select_jobs(&request.job_count, check->project, globs);
    size_t reused = 0;
    request.jobs = jobs;
    request.reused_count = check->options->force ? NULL : &reused;
    const int result = request.job_count ? live_compare(&check->comparison, &request) : 0;
    if (reused)
        terminal_say("took the stored verdict of %zu job%s; --force measures again", reused,
                     text_plural(reused));
    free(jobs);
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
    int result = 0;
    if (!*check->pair.old.name)
        comparison_warn(&check->comparison,
                        "%s is the first commit, so there is nothing to compare it with",
                        check->pair.new.label);
    else if (check->options->stored || !check->project->jobs.count)
        result = compare_stored(check, NULL);
    else
        result = compare_live(check);
    breaches_enforce(&check->comparison);
    breaches_warn_of_idle_rules(&check->comparison);
    if (result < 0 ||
        accepted_apply(&check->comparison, &check->project->repo, check->project->store,
                       check->pair.old.name, check->pair.new.name) < 0)
        return ERROR_FAILED;
    const struct verdict_report report = {
        &check->comparison,          *check->pair.old.label ? check->pair.old.label : NULL,
        check->pair.new.label,       commit_of(&check->pair.old),
        commit_of(&check->pair.new), check->options->format};
    if (check->reporter(check->payload, &report) < 0)
        return ERROR_FAILED;
    const int code = verdict_exit_code(&check->comparison);
    return check->lacks_damaged && code != EXIT_REGRESSION ? EXIT_ERROR : code;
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
     .help = "run the jobs even where a verdict on these two commits is stored"},
    {"across-keys", OPTION_FLAG, offsetof(struct check_options, across_keys),
     .help = "with --stored, also compare other machines and job definitions"},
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
        "Exits with 1 for a regression, 2 if a job fails, and 3 if nothing could be\n"
        "compared or noise hid the answer.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .most_words = 2,
    .run = run_check,
};
