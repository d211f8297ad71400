#include <stdlib.h>

#include "check/accepted.h"
#include "check/inherited_profiles.h"
#include "check/live.h"
#include "check/stored.h"
#include "cli/arguments.h"
#include "project/project.h"
#include "run/measure_lock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "verdict/report.h"

struct check_options {
    struct strlist jobs;
    bool stored, across_keys;
    enum verdict_format format;
};

struct check {
    const struct invocation *invocation;
    const struct check_options *options;
    struct project project;
    struct target old, new; /* the old one has no name if there is nothing before the new */
    struct comparison comparison;
    bool lacks_damaged; /* a job is on one side only, and the other has damage */
};

static int find_target(struct target *out, struct check *check, const char *word)
{
    const struct run_context context = project_run_context(&check->project);
    struct object_id id;
    if (text_equal(word, PROFILE_WORK) && check->options->stored) {
        *out = (struct target){.name = PROFILE_WORK, .label = PROFILE_WORK};
        return 0;
    }
    if (text_equal(word, PROFILE_WORK))
        return target_of_work(out, &context);
    const int result = repo_resolve(&id, context.repo, *word ? word : "HEAD");
    return result ? result : target_of_commit(out, &context, &id);
}

static int find_merge_base(struct check *check)
{
    const struct repo *repo = &check->project.repo;
    char *base =
        repo_git_line(repo, GIT_ARGS("merge-base", check->old.head.hex, check->new.head.hex));
    const int result =
        base ? find_target(&check->old, check, base)
             : error_set("%s and %s have no common ancestor%s", check->old.label, check->new.label,
                         folder_has(repo->common_dir, "shallow")
                             ? " in this shallow clone; run 'git fetch --unshallow'"
                             : "");
    free(base);
    return result;
}

static int find_first_parent(struct check *check)
{
    const struct run_context context = project_run_context(&check->project);
    struct commit commit;
    int result = commit_read(&commit, context.repo, &check->new.head);
    if (!result && *commit.parent.hex &&
        target_of_commit(&check->old, &context, &commit.parent) < 0)
        result =
            error_set("this shallow clone lacks the parent of HEAD; run 'git fetch --deepen=1'");
    commit_free(&commit);
    return result;
}

static int find_targets(struct check *check)
{
    const struct strlist *words = &check->invocation->words;
    if (!words->count)
        return find_target(&check->new, check, "HEAD") < 0 ? ERROR_FAILED
                                                           : find_first_parent(check);
    const char *first = words->items[0];
    const char *dots = words->count == 1 && !text_after(first, ":/") ? strstr(first, "..") : NULL;
    const bool is_only_work = words->count == 1 && text_equal(first, PROFILE_WORK);
    const char *second = dots
                             ? dots + strspn(dots, ".")
                             : invocation_word(check->invocation, 1, is_only_work ? first : "HEAD");
    char *base =
        dots ? xstrndup(first, (size_t)(dots - first)) : xstrdup(is_only_work ? "HEAD" : first);
    int result = find_target(&check->old, check, base);
    result = result ? result : find_target(&check->new, check, second);
    free(base);
    return !result && dots && text_after(dots, "...") ? find_merge_base(check) : result;
}

static void compare_sides(struct check *check, const struct profile_list sides[2],
                          const bool is_damaged[2])
{
    const struct stored_request request = {&sides[0], &sides[1], &check->project.jobs,
                                           &check->invocation->gate_options,
                                           check->options->across_keys};
    stored_compare(&check->comparison, &request);
    for (size_t i = 0; i < check->comparison.remark_count; i++) {
        const struct job_remark *remark = &check->comparison.remarks[i];
        if ((remark->fate == JOB_NEW && is_damaged[0]) ||
            (remark->fate == JOB_GONE && is_damaged[1])) {
            comparison_warn(&check->comparison,
                            "%s was not compared, and its profile may be the damaged one",
                            remark->job);
            check->lacks_damaged = true;
        }
    }
}

static int compare_stored(struct check *check)
{
    const struct run_context context = project_run_context(&check->project);
    struct profile_list sides[2] = {{0}};
    bool is_damaged[2] = {false};
    const struct target *targets[] = {&check->old, &check->new};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(sides) && result >= 0; i++) {
        result = history_load(&sides[i], &check->project.history, targets[i]->name,
                              HISTORY_CONFIGURED, &check->options->jobs);
        is_damaged[i] = result > 0;
        if (result >= 0)
            result = inherited_profiles_add(&sides[i], &context, &check->project.history,
                                            &check->project.jobs, targets[i]->name,
                                            &check->options->jobs);
        if (!sides[i].count)
            comparison_warn(&check->comparison,
                            "%s has no stored profile; 'perf collect %s' makes one",
                            targets[i]->label, targets[i]->label);
    }
    if (result >= 0)
        compare_sides(check, sides, is_damaged);
    profile_list_free(&sides[0]);
    profile_list_free(&sides[1]);
    return result < 0 ? result : 0;
}

/* Keeps the profiles that came from `perf import`, and that no job can measure again. */
static void keep_imported(struct profile_list *profiles, const struct job_list *jobs)
{
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile_header *header = &profiles->items[i].header;
        bool is_imported = text_equal(header->collector, "import");
        for (size_t j = 0; j < jobs->count && is_imported; j++)
            is_imported = !text_equal(jobs->items[j].full_name, header->job) ||
                          !text_equal(jobs->items[j].collector->about.name, header->collector);
        if (is_imported)
            profiles->items[kept++] = profiles->items[i];
        else
            profile_free(&profiles->items[i]);
    }
    profiles->count = kept;
}

/* Adds the names of their jobs to `names`. */
static int compare_imported(struct strlist *names, struct check *check)
{
    struct profile_list sides[2] = {{0}};
    bool is_damaged[2] = {false};
    const struct target *targets[] = {&check->old, &check->new};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(sides) && result >= 0; i++) {
        result = history_load(&sides[i], &check->project.history, targets[i]->name,
                              HISTORY_CONFIGURED, &check->options->jobs);
        is_damaged[i] = result > 0;
        keep_imported(&sides[i], &check->project.jobs);
        for (size_t j = 0; j < sides[i].count; j++)
            strlist_add(names, sides[i].items[j].header.job);
    }
    if (result >= 0)
        compare_sides(check, sides, is_damaged);
    profile_list_free(&sides[0]);
    profile_list_free(&sides[1]);
    return result < 0 ? result : 0;
}

static int compare_live(struct check *check)
{
    const struct strlist *globs = &check->options->jobs;
    struct strlist imported = {0};
    const bool is_sound = compare_imported(&imported, check) == 0 &&
                          project_check_job_globs(&check->project, globs, &imported) == 0;
    strlist_free(&imported);
    if (!is_sound)
        return ERROR_FAILED;
    const struct run_context context = project_run_context(&check->project);
    struct live_request request = {&context, &check->old, &check->new,
                                   .gate = &check->invocation->gate_options};
    const struct job **jobs = project_select_jobs(&request.job_count, &check->project, globs);
    request.jobs = jobs;
    const int result = request.job_count ? live_compare(&check->comparison, &request) : 0;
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

static int print_report(struct output *output, const struct verdict_report *report)
{
    if (!output->is_json)
        return verdict_report_add(&output->text, report, output_wants_colour(output));
    json_open_object(&output->json, NULL);
    verdict_report_add_json(&output->json, report);
    json_close_object(&output->json);
    return 0;
}

static int compare_and_report(struct check *check, struct output *output)
{
    int result = find_targets(check);
    if (!result && !*check->old.name)
        comparison_warn(&check->comparison,
                        "%s is the first commit, so there is nothing to compare it with",
                        check->new.label);
    else if (!result)
        result = check->options->stored || !check->project.jobs.count ? compare_stored(check)
                                                                      : compare_live(check);
    if (!result)
        result = accepted_apply(&check->comparison, &check->project.repo, check->project.store,
                                check->old.name, check->new.name);
    const struct verdict_report report = {
        &check->comparison,     *check->old.label ? check->old.label : NULL,
        check->new.label,       commit_of(&check->old),
        commit_of(&check->new), check->options->format};
    result = result ? result : print_report(output, &report);
    if (result)
        return result;
    const int code = verdict_exit_code(&check->comparison);
    return check->lacks_damaged && code != EXIT_REGRESSION ? EXIT_ERROR : code;
}

static int run_check(struct invocation *invocation)
{
    struct check check = {.invocation = invocation, .options = invocation->options.values};
    struct measure_lock lock = {-1, -1};
    int result = project_find(&check.project, &plugin_registry);
    if (!result && project_has_config(&check.project))
        result = project_load_config(&check.project);
    if (!result && !check.project.jobs.count && !check.options->stored)
        comparison_warn(&check.comparison, "no job is configured ('perf init' makes a config), so "
                                           "only what is stored is compared");
    interrupt_catch();
    if (!result && !check.options->stored)
        result = measure_lock_take(&lock, check.project.state, false);
    result = result ? result : project_open_store(&check.project);
    result = result ? result : compare_and_report(&check, &invocation->output);
    measure_lock_release(&lock);
    comparison_free(&check.comparison);
    project_free(&check.project);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct check_options),
    {"stored", OPTION_FLAG, offsetof(struct check_options, stored),
     .help = "run nothing, and compare the stored profiles"},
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
