/* perf ci: runs the other commands as a CI event needs them, and reports to the service. */
#include "cli/ci.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/text.h"

static int handle_event(struct ci *ci)
{
    const struct ci_options *options = ci->options;
    struct object_id head;
    if (project_find(ci->project, &plugin_registry) < 0 ||
        repo_resolve(&head, &ci->project->repo, "HEAD") < 0 ||
        commit_read(&ci->head, &ci->project->repo, &head) < 0)
        return ERROR_FAILED;
    if (options->base && !*options->base)
        return error_set("--base is empty; name the branch or commit that the change is to join");
    if (options->base || options->record)
        ci->event = (struct ci_event){options->record, xstrdup(options->base)};
    else if (ci_event_read(&ci->event, ci->service, &options->branches) < 0)
        return ERROR_FAILED;
    return ci->event.is_recorded ? ci_record_commits(ci) : ci_check_change(ci);
}

/* Returns the folder of the files, or NULL if there is none. */
static char *write_reports(struct ci *ci)
{
    const char *summary = ci->service == CI_GITHUB ? getenv("GITHUB_STEP_SUMMARY") : NULL;
    char *folder = ci->options->output  ? xstrdup(ci->options->output)
                   : ci->project->state ? path_join(ci->project->state, "ci")
                                        : NULL;
    for (size_t i = 0; i < ci->errors.count; i++)
        ci_reports_add_error(&ci->reports, ci->errors.items[i]);
    if (summary && *summary && ci_reports_append_summary(&ci->reports, summary) < 0)
        ci_note_error(ci);
    if (folder && ci_reports_write(&ci->reports, folder) < 0)
        ci_note_error(ci);
    else if (folder)
        terminal_say("wrote comment.md, junit.xml and code-quality.json to %s", folder);
    return folder;
}

static void end_json(struct output *output, const struct ci *ci, const char *folder)
{
    char *errors = strlist_join(&ci->errors, "\n");
    json_text(&output->json, "event", ci->event.is_recorded ? "record" : "check");
    json_text(&output->json, "reports", folder);
    if (ci->errors.count)
        json_text(&output->json, "error", errors);
    json_close_object(&output->json);
    free(errors);
    /* GitHub takes "##[" anywhere in a line for a command. In JSON it can only be in a string. */
    char *document = buffer_detach(&output->text);
    for (const char *at = document; *at; at++)
        buffer_printf(&output->text, text_after(at, "#[") ? "\\u%04x" : "%c", *at);
    free(document);
}

static int run_ci(struct invocation *invocation)
{
    struct output *output = &invocation->output;
    const struct ci_options *options = invocation->options.values;
    struct ci ci = {.invocation = invocation,
                    .options = options,
                    .project = &invocation->project,
                    .service = ci_service_find(),
                    .clone = {&invocation->project.repo, options->remote},
                    .log_fd = output->is_json ? STDERR_FILENO : STDOUT_FILENO};
    /*
     * Subjects, names and the output of builds reach the log, so GitHub is told to obey nothing
     * until a word that they cannot know. It keeps the order of lines only within one stream.
     */
    uint64_t word = 0;
    if (ci.service == CI_GITHUB) {
        if (getentropy(&word, sizeof(word)) < 0 || dup2(ci.log_fd, STDERR_FILENO) < 0)
            return error_set_errno("cannot guard the log");
        ci_log_text(&ci, xformat("::stop-commands::%016" PRIx64 "\n", word));
    }
    interrupt_catch();
    ci_begin_json(output);
    int code = handle_event(&ci);
    if (code < 0)
        ci_note_error(&ci);
    char *folder = write_reports(&ci);
    if (ci.errors.count && code != EXIT_REGRESSION)
        code = EXIT_ERROR;
    if (output->is_json)
        end_json(output, &ci, folder);
    if (ci.service == CI_GITHUB) {
        struct buffer lines = {0};
        buffer_printf(&lines, "::%016" PRIx64 "::\n", word);
        annotations_add_workflow_commands(&lines, &ci.reports.annotations);
        ci_log_text(&ci, buffer_detach(&lines));
    }
    free(folder);
    strlist_free(&ci.errors);
    ci_reports_free(&ci.reports);
    commit_free(&ci.head);
    ci_event_free(&ci.event);
    return code;
}

static const struct option_spec specs[] = {
    {"base", OPTION_TEXT, offsetof(struct ci_options, base), .value_name = "REV",
     .help = "check HEAD as a change to this; with --record, the tip before the push"},
    {"record", OPTION_FLAG, offsetof(struct ci_options, record),
     .help = "measure the new commits and push their results, whatever the event"},
    {"branch", OPTION_TEXTS, offsetof(struct ci_options, branches), .value_name = "GLOB",
     .help = "record these branches too, like the default one"},
    {"max-count", OPTION_INT, offsetof(struct ci_options, limit), 'n', .value_name = "N",
     .fallback = "10", .least = 1, .most = 1000000, .help = "record at most N new commits"},
    {"site", OPTION_TEXT, offsetof(struct ci_options, site), .value_name = "DIR",
     .help = "after recording, write the site there"},
    {"output", OPTION_TEXT, offsetof(struct ci_options, output), 'o', .value_name = "DIR",
     .help = "the folder for the reports, instead of .git/perf/ci"},
    {"remote", OPTION_TEXT, offsetof(struct ci_options, remote), .value_name = "REMOTE",
     .fallback = "origin", .help = "where the commits and the history are"},
    {"retry", OPTION_FLAG, offsetof(struct ci_options, retry), .fallback = "true",
     .help = "check once more, for longer, if noise hid the answer"},
    JOB_OPTION(struct ci_options),
};
static const struct option_table table = OPTION_TABLE(specs, struct ci_options);

const struct command ci_command = {
    .name = "ci",
    .usage = "[OPTIONS]",
    .summary = "do what this CI event needs: check a change, or record new commits",
    .description =
        "Reads the event of GitHub Actions or GitLab CI; elsewhere, give --base or --record.\n"
        "A pull request, a merge queue or another branch is checked against its merge base,\n"
        "which a shallow clone is deepened to. That needs no write access, and exits as\n"
        "'perf check' does. On the default branch or a tag, it pulls the history, measures\n"
        "the new commits and pushes; a regression there is only a warning.\n"
        "\n"
        "It writes comment.md, junit.xml and code-quality.json, and on GitHub also the\n"
        "step's summary and annotations.\n",
    .options = &table,
    .gate_options = &gate_settings_table,
    .run = run_ci,
};
