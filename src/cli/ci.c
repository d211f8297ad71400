/* perf ci: runs the other commands as a CI event needs them, and reports to the service. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "check/why.h"
#include "ci/clone.h"
#include "ci/event.h"
#include "ci/reports.h"
#include "cli/arguments.h"
#include "cli/check.h"
#include "cli/revision_pair.h"
#include "run/test_jobs.h"
#include "store/catalog.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/commit.h"
#include "vcs/range.h"
#include "verdict/causes.h"

enum {
    RETRY_FACTOR = 8,
    USUAL_BUDGET_SECONDS = 8,
    PAIRED_DEPTH = 200, /* how far behind a new commit its pairings may reach */
};

struct ci_options {
    char *base, *remote, *output, *site;
    struct strlist branches, jobs;
    int64_t limit;
    bool record, retry;
};

struct ci {
    struct invocation *invocation;
    const struct ci_options *options;
    struct project *project;
    enum ci_service service;
    struct ci_event event;
    struct clone clone;
    struct commit head;
    int log_fd;
    struct ci_reports reports;
    struct strlist errors;

    struct invocation *check; /* the one that is running */
    int64_t check_start_ns;
    int64_t retry_budget_ns; /* 0 unless more time could decide it */
};

/* Takes `text`. */
static void log_text(const struct ci *ci, char *text)
{
    file_write_fd(ci->log_fd, text, strlen(text));
    free(text);
}

/* Reports the latest error, and lets the run go on. */
static void note_error(struct ci *ci)
{
    if (strlist_has(&ci->errors, error_message()))
        return;
    strlist_add(&ci->errors, error_message());
    terminal_say("perf: %s", error_message());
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

static int run_step(const struct ci *ci, const char *const *arguments)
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

/* A second try replaces what the first one gave. */
static void begin_json(struct output *output)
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
        log_text(ci, xformat("\n%s", buffer_text(&causes)));
    begin_json(output);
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

/* A `budget_ns` of 0 leaves the budget as it is set. */
static int run_check(struct ci *ci, const char *const *arguments, int64_t budget_ns)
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

/* Takes `note`. */
static int end_with_note(struct ci *ci, char *note)
{
    ci_reports_set_note(&ci->reports, note);
    log_text(ci, xformat("%s\n", note));
    free(note);
    return EXIT_FINE;
}

/* The history only adds acceptances and earlier results, so the work goes on without it. */
static void pull(const struct ci *ci)
{
    if (run_step(ci, GIT_ARGS("pull", "--", ci->options->remote)) < 0)
        warn_user("%s", error_message());
}

/* Whether HEAD is the service's own merge of a pull request into the base. */
static bool is_trial_merge(const struct ci *ci)
{
    const struct ci_event *event = &ci->event;
    const struct commit *head = &ci->head;
    return *head->merged_parent.hex && !text_equal(head->id.hex, event->proposed.hex) &&
           (text_equal(head->merged_parent.hex, event->proposed.hex) ||
            text_equal(head->id.hex, event->merged.hex));
}

static int find_base(struct object_id *out, const struct ci *ci)
{
    /* The event's own base may be older than the one that was merged, by others' changes. */
    if (is_trial_merge(ci)) {
        *out = ci->head.parent;
        return 0;
    }
    return ci->event.base ? clone_find_revision(out, &ci->clone, ci->event.base)
                          : clone_find_branch(out, &ci->clone, ci->event.base_branch);
}

static int find_merge_base(struct object_id *out, const struct ci *ci)
{
    struct object_id base;
    if (find_base(&base, ci) < 0 || clone_fetch_range(&ci->clone, &base, &ci->head.id) < 0)
        return ERROR_FAILED;
    char *line = repo_git_line(ci->clone.repo, GIT_ARGS("merge-base", base.hex, ci->head.id.hex));
    const bool is_found = line && object_id_parse(out, line);
    free(line);
    return is_found ? 0
                    : error_set("HEAD and its base %.*s have no common ancestor", SHORT_ID_LENGTH,
                                base.hex);
}

/*
 * Whether the config in the working tree, or at `base`, may count from a tag, which a CI clone
 * lacks. A match in a comment costs only a larger fetch.
 */
static bool may_use_since(const struct ci *ci, const struct object_id *base)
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

static int check_change(struct ci *ci)
{
    const struct object_id *head = &ci->head.id;
    const struct object_id *proposed = &ci->event.proposed;
    struct object_id base;
    if (find_merge_base(&base, ci) < 0)
        return ERROR_FAILED;
    if (text_equal(base.hex, head->hex) && *proposed->hex && !text_equal(proposed->hex, head->hex))
        return error_set("HEAD is a commit of the base; check out the pull request, %.*s",
                         SHORT_ID_LENGTH, proposed->hex);
    if (text_equal(base.hex, head->hex))
        return end_with_note(ci,
                             xformat("The base has %.*s already, so there is no change to check.",
                                     SHORT_ID_LENGTH, head->hex));
    if (may_use_since(ci, &base) && clone_fetch_all(&ci->clone, head) < 0)
        return ERROR_FAILED;
    clone_fetch_submodules(&ci->clone, &base);
    pull(ci);
    terminal_say("checking %.*s against %.*s", SHORT_ID_LENGTH, head->hex, SHORT_ID_LENGTH,
                 base.hex);
    const char *const *arguments = GIT_ARGS("check", base.hex, head->hex);
    int code = run_check(ci, arguments, 0);
    if (code == EXIT_NO_VERDICT && ci->options->retry && ci->retry_budget_ns) {
        terminal_say("trying again with a budget of %s",
                     number_human((double)ci->retry_budget_ns, "ns").text);
        code = run_check(ci, arguments, ci->retry_budget_ns);
    }
    if (code == EXIT_NO_VERDICT)
        annotations_add(&ci->reports.annotations, false, "No verdict on performance",
                        "The change was not judged; the summary says why.");
    /* The forge shows the files of the pull request's own branch. */
    if (is_trial_merge(ci))
        annotations_move(&ci->reports.annotations, ci->clone.repo, head, &ci->head.merged_parent);
    return code;
}

static bool is_measured(const struct ci *ci, const struct object_id *commit)
{
    struct catalog catalog = {0};
    bool is_found = false;
    catalog_read(&catalog, ci->project->store, commit->hex);
    for (size_t i = 0; i < catalog.count; i++) {
        const struct profile *profile = &catalog.items[i].profile;
        is_found |= profile->outcome.kind == OUTCOME_OK &&
                    text_equal(profile->header.machine, ci->project->machine) &&
                    job_is_selected(&ci->options->jobs, profile->header.job);
    }
    catalog_free(&catalog);
    return is_found;
}

/*
 * Where in `line`, the first parents of HEAD, the work starts. Going back to a measured commit
 * catches up with runs that were cancelled, and needs no old tip, which a force push takes away.
 */
static size_t find_start(const struct ci *ci, const struct range *line)
{
    const size_t limit = (size_t)ci->options->limit;
    const size_t end = line->count < limit + PAIRED_DEPTH ? line->count : limit + PAIRED_DEPTH;
    struct object_id before = {""};
    size_t start = 0;
    if (ci->event.base && !object_id_parse(&before, ci->event.base))
        clone_find_revision(&before, &ci->clone, ci->event.base);
    for (size_t i = 1; i < end && !start; i++)
        start = is_measured(ci, &line->commits[i]) ? i : 0;
    for (size_t i = start + 1; i < end; i++)
        start = text_equal(line->commits[i].hex, before.hex) ? i : start;
    const size_t guess = ci->event.base ? limit : 1;
    return start ? start : guess < end ? guess : end - 1;
}

/*
 * Past the limit, the start is still measured, so that the change over the gap is seen. An older
 * commit that fails is no fault of this push, so only HEAD decides the result.
 */
static int collect(const struct ci *ci, const struct range *line, size_t start)
{
    const char *head = ci->head.id.hex;
    const size_t limit = (size_t)ci->options->limit;
    const size_t count = start > limit ? limit : start + 1;
    for (size_t i = 1; i <= start; i++)
        if (i < count || i == start)
            clone_fetch_submodules(&ci->clone, &line->commits[i]);
    if (start > limit) {
        warn_user("leaving out %zu commit%s after %.*s; --max-count raises the limit of %zu",
                  start - limit, text_plural(start - limit), SHORT_ID_LENGTH,
                  line->commits[start].hex, limit);
        if (run_step(ci, GIT_ARGS("collect", line->commits[start].hex)) < 0)
            return ERROR_FAILED;
    }
    char *range =
        count < line->count ? xformat("%s..%s", line->commits[count].hex, head) : xstrdup(head);
    int code = run_step(ci, GIT_ARGS("collect", "--first-parent", range));
    free(range);
    if (code == EXIT_ERROR)
        code = run_step(ci, GIT_ARGS("collect", head));
    return code == EXIT_ERROR
               ? error_set("a job fails at %.*s; the log has its output", SHORT_ID_LENGTH, head)
               : code;
}

static int push(const struct ci *ci)
{
    static const char *const cures[] = {
        [CI_OTHER] = "give the job credentials that may push",
        [CI_GITHUB] = "give the job 'permissions: {contents: write}'",
        [CI_GITLAB] = "let the job's token push, under Settings > CI/CD > Job token permissions",
    };
    const int result = run_step(ci, GIT_ARGS("push", "--", ci->options->remote));
    return result == ERROR_FAILED
               ? error_set("%s\nif access was denied, %s", error_message(), cures[ci->service])
               : result;
}

static int write_site(const struct ci *ci)
{
    char *output = xformat("--output=%s", ci->options->site);
    const int result = run_step(ci, GIT_ARGS("site", output));
    free(output);
    return result;
}

/* Each step runs even if the one before it failed, so that no result is lost. */
static int record_commits(struct ci *ci)
{
    const struct ci_options *options = ci->options;
    const char *head = ci->head.id.hex;
    const bool wants_site = options->site && *options->site;
    struct range line = {0};
    if (project_load_config(ci->project) < 0 ||
        (wants_site || may_use_since(ci, &ci->head.id)
             ? clone_fetch_all(&ci->clone, &ci->head.id)
             : clone_fetch_history(&ci->clone, &ci->head.id, options->limit + PAIRED_DEPTH)) < 0)
        return ERROR_FAILED;
    pull(ci);
    if (project_open_store(ci->project) < 0 ||
        range_list(&line, ci->clone.repo, head, &(struct thinning){.first_parent = true}) < 0) {
        free(line.commits);
        return ERROR_FAILED;
    }
    const size_t start = find_start(ci, &line);
    const bool is_collected = collect(ci, &line, start) == 0;
    if (!is_collected)
        note_error(ci);
    if (push(ci) < 0)
        note_error(ci);
    if (start && run_check(ci, GIT_ARGS("check", "--stored", line.commits[start].hex, head), 0) < 0)
        note_error(ci);
    if (!start && is_collected)
        end_with_note(ci, xformat("Measured %.*s, the first commit.", SHORT_ID_LENGTH, head));
    if (wants_site && write_site(ci) < 0)
        note_error(ci);
    free(line.commits);
    return ci->errors.count ? EXIT_ERROR : EXIT_FINE;
}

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
    return ci->event.is_recorded ? record_commits(ci) : check_change(ci);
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
        note_error(ci);
    if (folder && ci_reports_write(&ci->reports, folder) < 0)
        note_error(ci);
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
        log_text(&ci, xformat("::stop-commands::%016" PRIx64 "\n", word));
    }
    interrupt_catch();
    begin_json(output);
    int code = handle_event(&ci);
    if (code < 0)
        note_error(&ci);
    char *folder = write_reports(&ci);
    if (ci.errors.count && code != EXIT_REGRESSION)
        code = EXIT_ERROR;
    if (output->is_json)
        end_json(output, &ci, folder);
    if (ci.service == CI_GITHUB) {
        struct buffer lines = {0};
        buffer_printf(&lines, "::%016" PRIx64 "::\n", word);
        annotations_add_workflow_commands(&lines, &ci.reports.annotations);
        log_text(&ci, buffer_detach(&lines));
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
