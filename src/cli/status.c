#include <stdlib.h>

#include "cli/command.h"
#include "cli/doctor.h"
#include "cli/status_report.h"
#include "run/measure_lock.h"
#include "run/queue.h"
#include "run/worker.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/terminal.h"

enum {
    POLL_MS = 20,
    START_POLLS = 250, /* how long a new worker gets to show itself */
    STARTS_MAX = 3,    /* for one state of the queue */
};

struct status_options {
    bool wait, cancel, doctor;
    int64_t limit;
};

static void show_waiting(const struct project *project, size_t length)
{
    char *commit = NULL;
    char *job = NULL;
    const bool is_running =
        terminal_is_interactive(2) && measure_lock_read_announcement(&commit, &job, project->state);
    char *line = xformat("%zu in the queue%s%.7s %s", length, is_running ? ", measuring " : "",
                         commit ? commit : "", job ? job : "");
    terminal_show_progress(line);
    free(line);
    free(commit);
    free(job);
}

/* Returns when the new worker runs, or has been and gone. */
static int start_worker(const struct project *project, size_t length)
{
    queue_set_trouble(project->state, NULL);
    if (project_start_worker(project) < 0)
        return ERROR_FAILED;
    for (size_t polls = 0; polls < START_POLLS; polls++) {
        char *trouble = queue_read_trouble(project->state);
        const bool has_run = trouble || queue_length(project->state) != length ||
                             measure_lock_has_worker(project->state);
        free(trouble);
        if (has_run)
            break;
        clock_sleep_ms(POLL_MS);
    }
    return 0;
}

static int give_up(const struct project *project)
{
    char *trouble = queue_read_trouble(project->state);
    error_record(
        "%s\nThe commits stay queued; 'perf status --wait' tries again, and --cancel drops them",
        trouble ? trouble
                : "the background worker keeps ending early; run 'perf worker' to see why");
    free(trouble);
    return ERROR_FAILED;
}

/* Starts a worker whenever there is none, as after a reboot. */
static int wait_for_queue(const struct project *project)
{
    size_t starts = 0;
    size_t last_length = 0;
    int result = 0;
    while (!result) {
        const size_t length = queue_length(project->state);
        const bool has_worker = measure_lock_has_worker(project->state);
        if (!length && !has_worker)
            break;
        starts = length == last_length ? starts : 0;
        last_length = length;
        if (!has_worker)
            result = starts++ < STARTS_MAX ? start_worker(project, length) : give_up(project);
        show_waiting(project, length);
        clock_sleep_ms(POLL_MS);
    }
    terminal_show_progress("");
    return result;
}

static int run_doctor(struct output *output, const struct status_options *options)
{
    if (options->wait || options->cancel)
        return error_set("--doctor changes nothing; run it apart from --wait and --cancel");
    struct checkup checkup = {0};
    doctor_examine(&checkup);
    doctor_report(output, &checkup);
    const bool has_fault = checkup_count(&checkup, CHECKUP_FAULT) > 0;
    checkup_free(&checkup);
    return has_fault ? EXIT_ERROR : 0;
}

static int run_status(struct invocation *invocation)
{
    const struct status_options *options = invocation->options.values;
    if (options->doctor)
        return run_doctor(&invocation->output, options);
    struct project *project = &invocation->project;
    if (project_find(project, &plugin_registry) < 0)
        return ERROR_FAILED;
    const size_t cancelled = options->cancel ? worker_cancel(project->state) : 0;
    if (options->wait && wait_for_queue(project) < 0)
        return ERROR_FAILED;
    return status_report(&invocation->output, project, options->limit, cancelled);
}

static const struct option_spec specs[] = {
    {"wait", OPTION_FLAG, offsetof(struct status_options, wait),
     .help = "return when the queue is empty"},
    {"cancel", OPTION_FLAG, offsetof(struct status_options, cancel),
     .help = "empty the queue, and stop the job that runs"},
    {"doctor", OPTION_FLAG, offsetof(struct status_options, doctor),
     .help = "say what makes measurements noisy or impossible here"},
    {"max-count", OPTION_INT, offsetof(struct status_options, limit), 'n', .value_name = "N",
     .fallback = "20", .most = INT32_MAX,
     .help = "look this many commits back for failures and gaps"},
};
static const struct option_table table = OPTION_TABLE(specs, struct status_options);

const struct command status_command = {
    .name = "status",
    .usage = "[--wait] [--cancel] [--doctor]",
    .summary = "show what is queued, running, failed or unprofiled",
    .description =
        "The hooks queue each new commit, and a worker measures them in the background,\n"
        "one at a time. If the worker has died, --wait or the next commit starts another.\n"
        "\n"
        "--doctor examines the machine, the installation and the project, and gives a\n"
        "cure for what it finds. It changes nothing, and exits with 2 on a fault.\n",
    .options = &table,
    .run = run_status,
};
