#include "cli/collect_report.h"

#include <stdlib.h>

#include "cli/report.h"
#include "cli/report_json.h"
#include "cli/results.h"
#include "tasks/faults.h"
#include "util/error.h"
#include "util/table.h"
#include "util/text.h"

static const char *const state_names[] = {
    [TASK_TO_DO] = "run",
    [TASK_STORED] = "stored",
    [TASK_STORED_OTHERWISE] = "stored",
    [TASK_FAILED_BEFORE] = "failed",
    [TASK_UNTOUCHED] = "untouched",
    [TASK_TOO_OLD] = "too-old",
};

static const char *const state_remarks[] = {
    [TASK_TO_DO] = "",
    [TASK_STORED] = "  (skipped: stored)",
    [TASK_STORED_OTHERWISE] = "  (skipped: stored)",
    [TASK_FAILED_BEFORE] = "  (skipped: failed before)",
    [TASK_UNTOUCHED] = "  (skipped: touches none of its paths)",
    [TASK_TOO_OLD] = "  (skipped: older than its 'since')",
};

static void add_planned_json(struct json *json, const struct task *task,
                             const struct profile_header *header)
{
    const struct size_list *sizes = &task->job->definition->sizes;
    json_open_object(json, NULL);
    json_text(json, "commit", task->target->name);
    json_text(json, "job", header->job);
    json_text(json, "collector", header->collector);
    json_text(json, "state", state_names[task->state]);
    json_text(json, "build", header->build);
    json_text(json, "setup", header->setup);
    json_text(json, "command", header->command);
    json_open_array(json, "sizes");
    for (size_t i = 0; i < sizes->count; i++)
        json_int(json, NULL, sizes->items[i]);
    json_close_array(json);
    json_close_object(json);
}

static void add_planned_text(struct table *table, const struct task *task,
                             const struct profile_header *header)
{
    const bool will_run = task->state == TASK_TO_DO;
    const char *const details[][2] = {
        {"source", header->method}, {"build", header->build},
        {"setup", header->setup},   {"command", header->command},
        {"input", header->input},   {"sizes", strlist_lookup(&header->options, "size")},
    };
    table_add_line(table, STYLE_PLAIN, "%s  %s  %s%s", task->target->label, header->job,
                   header->collector, state_remarks[task->state]);
    for (size_t i = 0; will_run && i < COUNT_OF(details); i++)
        if (details[i][1])
            table_add_line(table, STYLE_PLAIN, "    %-8s %s", details[i][0], details[i][1]);
}

void collect_report_plan(struct output *output, const struct task_list *tasks)
{
    struct table table = {0};
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        json_open_array(&output->json, "tasks");
    }
    for (size_t i = 0; i < tasks->count; i++) {
        struct profile_header header = {0};
        job_describe(&header, tasks->items[i].job, NULL);
        if (tasks->items[i].job->collector->needs_no_command) {
            replace_string(&header.command, NULL);
            replace_string(&header.input, NULL);
        }
        if (output->is_json)
            add_planned_json(&output->json, &tasks->items[i], &header);
        else
            add_planned_text(&table, &tasks->items[i], &header);
        profile_header_free(&header);
    }
    if (output->is_json) {
        json_close_array(&output->json);
        json_close_object(&output->json);
    }
    table_render(&output->text, &table);
}

void collect_report_begin(struct collect_report *report, struct output *output,
                          struct project *project, bool is_detailed)
{
    *report = (struct collect_report){.output = output,
                                      .project = project,
                                      .is_detailed = is_detailed,
                                      .use_colour = output_wants_colour(output)};
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        json_open_array(&output->json, "profiles");
    }
}

/* Jobs that share a build would each repeat its failure, which their own rows name too. */
static void say_failure(struct collect_report *report, const struct task *task,
                        const struct profile *profile)
{
    const struct outcome *outcome = &profile->outcome;
    const bool is_repeated =
        outcome->output && text_equal(outcome->output, report->last_failure.output);
    if (is_repeated && outcome->kind == OUTCOME_BUILD_FAILED &&
        task->target == report->last_failed && task->state == TASK_TO_DO &&
        !report->output->is_json)
        return;
    struct buffer tail = {0};
    report->last_failed = task->target;
    if (outcome->output && !is_repeated)
        text_add_clean_lines(&tail, outcome->output, "    | ");
    terminal_say("error: %s at %s: %s%s\n%s", profile->header.job, task->target->label,
                 outcome->reason,
                 task->state == TASK_FAILED_BEFORE ? " (earlier; --force tries again)" : "",
                 buffer_text(&tail));
    outcome_set(&report->last_failure, outcome->kind, outcome->reason, outcome->output);
    buffer_free(&tail);
}

static void add_result_lines(struct collect_report *report, const struct source *source,
                             const struct task *task, const struct profile *profile)
{
    struct buffer *out = &report->output->text;
    if (task->target != report->target) {
        terminal_add(out, report->use_colour, STYLE_YELLOW, source->label);
        terminal_addf(out, false, STYLE_PLAIN, " %s",
                      source->commit.subject ? source->commit.subject : "(uncommitted)");
        buffer_add_char(out, '\n');
        report->target = task->target;
    }
    struct commit_summary summary;
    const struct results_style style = {.machine = report->project->machine,
                                        .use_colour = report->use_colour};
    summary_make(&summary, profile, 1);
    results_add_lines(out, &(struct results){&summary, NULL, &style});
    summary_free(&summary);
}

static int print_text(struct collect_report *report, const struct task *task,
                      const struct profile *profile)
{
    struct source source;
    const bool is_work = text_equal(task->target->name, PROFILE_WORK);
    int result = source_init(&source, report->project,
                             is_work ? &(struct object_id){""} : &task->target->head);
    if (!result && !report->is_detailed) {
        add_result_lines(report, &source, task, profile);
    } else if (!result && profile->series_count) {
        profile_copy(profile_list_add(&source.profiles), profile);
        result = report_summary(report->output, &source);
    }
    source_free(&source);
    return result;
}

static void warn_of_faults(const struct profile *profile)
{
    struct fault_list faults;
    task_faults_find(&faults, profile->graph);
    for (size_t i = 0; i < faults.count && i < FAULTS_LISTED_MAX; i++) {
        char *text = fault_describe(&faults.items[i], profile->graph);
        warn_user("%s: %s", profile->header.job, text);
        free(text);
    }
    if (faults.count > FAULTS_LISTED_MAX)
        warn_user("%s: and %zu more; 'perf show --verbose' lists them", profile->header.job,
                  faults.count - FAULTS_LISTED_MAX);
    fault_list_free(&faults);
}

static int print_profile(struct collect_report *report, const struct task *task,
                         const struct profile *profile)
{
    int result = 0;
    if (report->output->is_json)
        report_profile_json(&report->output->json, profile);
    else if (task->state == TASK_TO_DO)
        result = print_text(report, task, profile);
    output_flush(report->output);
    for (size_t i = 0;
         task->state == TASK_TO_DO && (report->output->is_json || !report->is_detailed) &&
         i < profile->warnings.count;
         i++)
        warn_user("%s: %s", profile->header.job, profile->warnings.items[i]);
    if (profile->graph && task->state == TASK_TO_DO && !report->output->is_json &&
        !report->is_detailed)
        warn_of_faults(profile);
    if (profile->outcome.kind != OUTCOME_OK) {
        say_failure(report, task, profile);
        report->failed++;
    }
    return result;
}

static int print_stored(struct collect_report *report, const struct task *task)
{
    struct profile_list profiles = {0};
    struct strlist names = {0};
    strlist_add(&names, task->job->full_name);
    const uint64_t key = job_key(task->job, report->project->machine);
    const uint64_t fallback = job_fallback_key(task->job, report->project->machine);
    int result = history_load(&profiles, &report->project->history, task->target->name,
                              HISTORY_CONFIGURED, &names);
    const size_t failed = report->failed;
    for (size_t i = 0; i < profiles.count && result >= 0; i++)
        if (profile_key(&profiles.items[i].header) == key ||
            profile_key(&profiles.items[i].header) == fallback)
            result = print_profile(report, task, &profiles.items[i]);
    report->failed = failed + (task->state == TASK_FAILED_BEFORE);
    profile_list_free(&profiles);
    strlist_free(&names);
    return result < 0 ? result : 0;
}

int collect_report_task(void *context, const struct task *task, const struct profile *profile)
{
    struct collect_report *report = context;
    report->measured += profile && profile->outcome.kind == OUTCOME_OK;
    report->stored += task->state == TASK_STORED || task->state == TASK_STORED_OTHERWISE;
    report->stored_otherwise += task->state == TASK_STORED_OTHERWISE;
    report->untouched += task->state == TASK_UNTOUCHED;
    report->too_old += task->state == TASK_TOO_OLD;
    if (profile)
        return print_profile(report, task, profile);
    return report->output->is_json || task->state == TASK_FAILED_BEFORE ? print_stored(report, task)
                                                                        : 0;
}

int collect_report_end(struct collect_report *report, int result)
{
    struct output *output = report->output;
    outcome_clear(&report->last_failure);
    if (output->is_json) {
        json_close_array(&output->json);
        json_int(&output->json, "measured", (int64_t)report->measured);
        json_int(&output->json, "skipped", (int64_t)report->stored);
        json_int(&output->json, "untouched", (int64_t)report->untouched);
        json_int(&output->json, "too_old", (int64_t)report->too_old);
        json_int(&output->json, "failed", (int64_t)report->failed);
        json_close_object(&output->json);
    }
    if (result == ERROR_INTERRUPTED && !report->measured)
        return error_set("interrupted; nothing was measured to the end");
    if (result == ERROR_INTERRUPTED)
        return error_set("interrupted; the %zu finished job%s stored", report->measured,
                         report->measured == 1 ? " is" : "s are");
    if (report->stored)
        terminal_say("skipped %zu job%s already stored%s; --force measures again", report->stored,
                     text_plural(report->stored),
                     report->stored_otherwise ? ", though with other options or sizes" : "");
    if (report->too_old)
        terminal_say("skipped %zu job%s whose 'since' is after the commit", report->too_old,
                     text_plural(report->too_old));
    if (report->untouched)
        terminal_say(
            "skipped %zu job%s whose paths the commit does not touch; --force measures anyway",
            report->untouched, text_plural(report->untouched));
    return result < 0 ? result : report->failed ? EXIT_ERROR : EXIT_FINE;
}
