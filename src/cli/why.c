#include <math.h>
#include <stdlib.h>

#include "check/why.h"
#include "cli/measuring.h"
#include "cli/revision_pair.h"
#include "plugin/view.h"
#include "run/pairs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"
#include "verdict/causes.h"
#include "verdict/report.h"

struct why_options {
    struct strlist jobs;
    bool force;
    char *flame;
};

static const struct change *find_change(const struct comparison *comparison, const char *job,
                                        const char *metric)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (text_equal(comparison->changes[i].job, job) &&
            text_equal(comparison->changes[i].metric, metric))
            return &comparison->changes[i];
    return NULL;
}

static void add_part(struct buffer *out, const char *name, double old, double new, double whole)
{
    if (fabs((new - old) / whole) >= 0.05)
        buffer_printf(out, "  %.0f%% in %s: %s -> %s\n", 100 * (new - old) / whole, name,
                      number_human(old, "ns").text, number_human(new, "ns").text);
}

static void add_time_parts(struct buffer *out, const struct comparison *comparison,
                           const struct change *wall)
{
    const struct change *cpu = find_change(comparison, wall->job, "cpu");
    const struct change *count = find_change(comparison, wall->job, "instructions");
    const double whole = wall->new_value - wall->old_value;
    if (count && count->verdict != wall->verdict)
        buffer_printf(out, "  time moved, and the count of instructions %s (%s)\n",
                      policy_is_change(count->verdict) ? "went the other way" : "did not",
                      number_change(count->ratio).text);
    if (!cpu)
        return;
    add_part(out, "waiting", fmax(wall->old_value - cpu->old_value, 0),
             fmax(wall->new_value - cpu->new_value, 0), whole);
    if (isnan(cpu->old_system) || isnan(cpu->new_system))
        return;
    add_part(out, "the kernel, as for system calls and page faults", cpu->old_system,
             cpu->new_system, whole);
    add_part(out, "user time, as for cache misses, missed branches and uncounted libraries",
             fmax(cpu->old_value - cpu->old_system, 0), fmax(cpu->new_value - cpu->new_system, 0),
             whole);
}

static void add_change(struct buffer *out, const struct comparison *comparison,
                       const struct change *change, bool colour)
{
    char *subject = verdict_subject(change);
    char *classes = change->is_of_growth ? verdict_classes(change, "->") : NULL;
    const enum style style = change->verdict == VERDICT_IMPROVEMENT ? STYLE_GREEN : STYLE_RED;
    terminal_addf(out, colour, style, "%s: %s -> %s, %s", subject,
                  number_human(change->old_value, change->unit).text,
                  number_human(change->new_value, change->unit).text,
                  number_change(change->ratio).text);
    if (!isnan(change->size))
        terminal_addf(out, colour, style, " at n = %s", number_exact(change->size).text);
    if (classes)
        terminal_addf(out, colour, style, ", %s", classes);
    if (change->note)
        terminal_addf(out, colour, style, "; %s", change->note);
    if (change->breach)
        terminal_addf(out, colour, STYLE_RED, "; %s", change->breach);
    buffer_add_char(out, '\n');
    causes_add_text(out, change, SIZE_MAX, colour);
    if (text_equal(change->metric, "wall"))
        add_time_parts(out, comparison, change);
    buffer_add_char(out, '\n');
    free(classes);
    free(subject);
}

static void add_text(struct buffer *out, const struct verdict_report *report, bool colour)
{
    const struct comparison *comparison = report->comparison;
    struct strlist cautions = {0};
    size_t moved = 0;
    for (size_t i = 0; i < comparison->change_count; i++) {
        if (!policy_is_change(comparison->changes[i].verdict) && !comparison->changes[i].breach)
            continue;
        add_change(out, comparison, &comparison->changes[i], colour);
        moved++;
    }
    for (size_t i = 0; i < comparison->remark_count; i++) {
        char *remark = verdict_remark(&comparison->remarks[i]);
        terminal_add(out, colour, STYLE_YELLOW, remark);
        buffer_add_char(out, '\n');
        if (verdict_shows_output(comparison, i))
            text_add_clean_lines(out, comparison->remarks[i].output, "    | ");
        free(remark);
    }
    verdict_list_cautions(&cautions, comparison);
    for (size_t i = 0; i < cautions.count; i++) {
        terminal_addf(out, colour, STYLE_YELLOW, "note: %s", cautions.items[i]);
        buffer_add_char(out, '\n');
    }
    strlist_free(&cautions);
    if (!moved && comparison->change_count)
        buffer_printf(out, "Nothing moved %sbetween %s and %s.\n",
                      comparison_verdict(comparison) == VERDICT_UNKNOWN ? "clearly " : "",
                      report->old_label, report->new_label);
    buffer_trim(out);
    buffer_add_char(out, '\n');
}

/* A collector that the user did not ask for may fail, as long as another measured the job. */
static bool has_unmeasured_job(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->remark_count; i++) {
        const enum job_fate fate = comparison->remarks[i].fate;
        bool is_measured =
            !job_fate_is_error(fate) && !(fate == JOB_NEW && !comparison->change_count);
        for (size_t j = 0; j < comparison->change_count; j++)
            is_measured |= text_equal(comparison->changes[j].job, comparison->remarks[i].job);
        if (!is_measured)
            return true;
    }
    return false;
}

static int print_report(struct output *output, const struct comparison *comparison,
                        const struct revision_pair *pair)
{
    const struct verdict_report report = {comparison, pair->old.label, pair->new.label,
                                          pair->old.name, pair->new.name};
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        verdict_report_add_json(&output->json, &report);
        json_close_object(&output->json);
    } else {
        add_text(&output->text, &report, output_wants_colour(output));
    }
    return has_unmeasured_job(comparison) ? EXIT_ERROR : EXIT_FINE;
}

static int write_flame(const char *path, const struct profile_list kept[SIDES],
                       const struct revision_pair *pair)
{
    if (!kept->count)
        return error_set("no job gave a call tree on both sides, so there is no flame graph");
    const struct view *view =
        (const struct view *)plugin_find(&plugin_registry, PLUGIN_VIEW, "flame");
    const struct view_source sources[SIDES] = {
        {pair->old.label, .profiles = kept[SIDE_OLD].items, .profile_count = kept[SIDE_OLD].count},
        {pair->new.label, .profiles = kept[SIDE_NEW].items, .profile_count = kept[SIDE_NEW].count}};
    struct options options;
    struct buffer picture = {0};
    options_init(&options, view->about.options);
    int result = view->draw(
        &picture, &(struct view_input){sources, SIDES, &(struct view_settings){0}}, options.values);
    if (result == 0)
        result = file_write(path, picture.data, picture.length);
    buffer_free(&picture);
    options_free(&options);
    return result;
}

static int explain(struct invocation *invocation, struct project *project)
{
    const struct why_options *options = invocation->options.values;
    struct revision_pair pair;
    if (project_open_store(project) < 0 || revision_pair_find(&pair, invocation, false) < 0)
        return ERROR_FAILED;
    if (!*pair.old.name)
        return error_set("%s is the first commit, so there is nothing to compare it with",
                         pair.new.label);
    const struct run_context context = project_run_context(project);
    struct comparison comparison = {0};
    size_t reused = 0;
    struct profile_list kept[SIDES] = {0};
    struct live_request request = {&context,
                                   &pair.old,
                                   &pair.new,
                                   .gate = &invocation->gate_options,
                                   .reused_count = options->force ? NULL : &reused,
                                   .kept = options->flame ? kept : NULL};
    const struct job **jobs = project_select_jobs(&request.job_count, project, &options->jobs);
    struct side_configs configs;
    side_configs_load(&configs,
                      &(struct side_configs_request){&context, &plugin_registry, &project->jobs,
                                                     NULL, &pair.old, &pair.new});
    request.jobs = jobs;
    request.configs = &configs;
    int result = why_compare(&comparison, &request, &plugin_registry);
    if (!result && !comparison.change_count && !comparison.remark_count)
        result = error_set("none of these jobs has a command to measure");
    if (!result)
        result = print_report(&invocation->output, &comparison, &pair);
    if (!result && options->flame)
        result = write_flame(options->flame, kept, &pair);
    for (enum side side = 0; side < SIDES; side++)
        profile_list_free(&kept[side]);
    comparison_free(&comparison);
    side_configs_free(&configs);
    free(jobs);
    return result;
}

static int run_why(struct invocation *invocation)
{
    const struct why_options *options = invocation->options.values;
    return measuring_run(invocation, &options->jobs, explain);
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct why_options),
    {"flame", OPTION_TEXT, offsetof(struct why_options, flame), .value_name = "FILE",
     .help = "also write a differential flame graph, as SVG"},
    {"force", OPTION_FLAG, offsetof(struct why_options, force), 'f',
     .help = "run the jobs even where profiles of these two commits are stored"},
};
static const struct option_table table = OPTION_TABLE(specs, struct why_options);

const struct command why_command = {
    .name = "why",
    .usage = "[BASE [REV]] [OPTIONS]\nBASE...REV [OPTIONS]",
    .summary = "name the functions, lines and hunks behind a change",
    .description =
        "Counts the instructions of each line on both sides, whichever collectors a job\n"
        "has, and matches the lines through the diff. For each job that moved, for better\n"
        "or worse, it lists the functions whose cost changed and the changed lines that\n"
        "led there. Where the count did not move, it looks at time and memory.\n"
        "Revisions are as for 'perf check'.\n"
        "\n"
        "Exits with 0 whatever it finds, and with 2 if a job cannot be measured.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .most_words = 2,
    .run = run_why,
};
