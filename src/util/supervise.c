#include "util/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/runner/counter.h"
#include "util/runner/protocol.h"
#include "util/self.h"

enum {
    TAIL_BYTES = 4096,
    TAIL_LINES = 30,
    PIPE_BYTES = 1 << 20, /* so that a talkative command rarely waits for us */
    READ_BYTES = 1 << 16,
    POLL_MS = 250,
    SUSPENDED_NS = 10000000, /* the two clocks are not read at the same instant */
    FROZEN_MS = 2000,        /* a turn of our loop that takes this long was not merely slow */
    ATTEMPTS_MAX = 3,
};

/* A signal handler has nowhere else to write. */
static volatile sig_atomic_t is_asked_to_pause, has_resumed;

static void note_pause(int signal_number)
{
    if (signal_number == SIGTSTP)
        is_asked_to_pause = true;
    else
        has_resumed = true;
}

/* The terminal's signal reaches neither the runner nor the command, which have their own groups. */
static void pause_with(pid_t runner)
{
    is_asked_to_pause = false;
    kill(runner, SIGTSTP);
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    kill(runner, SIGCONT);
}

static int64_t suspended_ns(void)
{
    /* Being preempted between the readings makes one too small, so take the larger of two. */
    int64_t most = INT64_MIN;
    for (int i = 0; i < 2; i++) {
        const int64_t since_boot = clock_read_ns(CLOCK_BOOTTIME);
        const int64_t difference = since_boot - clock_steady_ns();
        most = difference > most ? difference : most;
    }
    return most;
}

static void keep_last(struct buffer *tail, size_t length)
{
    if (tail->length <= length)
        return;
    memmove(tail->data, tail->data + tail->length - length, length);
    buffer_resize(tail, length);
}

static bool has_too_much(const struct supervised_result *result)
{
    return result->kept[OUTPUT_STDOUT].length > OUTPUT_KEPT_MAX ||
           result->kept[OUTPUT_STDERR].length > OUTPUT_KEPT_MAX;
}

/* Returns what read did. */
static ssize_t drain(struct supervised_result *result, const struct supervised_command *command,
                     enum output_stream stream, int fd)
{
    struct buffer *tail = &result->tail;
    char *room = buffer_reserve(tail, READ_BYTES);
    const ssize_t got = read(fd, room, READ_BYTES);
    if (got > 0) {
        result->printed_bytes += command->keeps[stream] ? 0 : (size_t)got;
        if (command->keeps[stream] && !has_too_much(result))
            buffer_add(&result->kept[stream], room, (size_t)got);
        buffer_resize(tail, tail->length + (size_t)got);
        keep_last(tail, TAIL_BYTES);
    }
    return got;
}

static void tidy_tail(struct buffer *tail)
{
    buffer_trim(tail);
    size_t lines = 0;
    for (size_t at = tail->length; at-- > 0;) {
        if (tail->data[at] == '\0')
            tail->data[at] = ' ';
        if (tail->data[at] == '\n' && ++lines == TAIL_LINES) {
            keep_last(tail, tail->length - at - 1);
            break;
        }
    }
}

/*
 * Reads output until the runner reports, and not to its end: a server may hold the pipe open.
 * Returns whether we were frozen meanwhile, as a paused container is, without any signal.
 */
static bool watch(struct supervised_result *result, const struct supervised_command *command,
                  pid_t runner, const int output_fds[OUTPUT_STREAMS], int report_fd)
{
    struct pollfd fds[] = {{output_fds[OUTPUT_STDOUT], POLLIN, 0},
                           {output_fds[OUTPUT_STDERR], POLLIN, 0},
                           {report_fd, POLLIN, 0}};
    int64_t last_tick = clock_steady_ns();
    bool is_stopping = false;
    bool was_frozen = false;
    for (int64_t turn = last_tick; !fds[OUTPUT_STREAMS].revents;) {
        if (is_asked_to_pause)
            pause_with(runner);
        if ((interrupt_pending() || has_too_much(result)) && !is_stopping)
            is_stopping = kill(runner, SIGTERM) == 0 && kill(runner, SIGCONT) == 0;
        const bool is_ready = poll(fds, COUNT_OF(fds), POLL_MS) > 0;
        for (enum output_stream stream = 0; is_ready && stream < OUTPUT_STREAMS; stream++)
            if (fds[stream].revents && drain(result, command, stream, fds[stream].fd) == 0)
                fds[stream].fd = -1;
        if (command->tick && clock_steady_ns() - last_tick >= NS_PER_SECOND) {
            command->tick(command->tick_context);
            last_tick = clock_steady_ns();
        }
        const int64_t now = clock_steady_ns();
        was_frozen |= now - turn > FROZEN_MS * (NS_PER_SECOND / 1000);
        turn = now;
    }
    for (enum output_stream stream = 0; stream < OUTPUT_STREAMS; stream++)
        for (size_t reads = 0; fds[stream].fd >= 0 && reads <= PIPE_BYTES / READ_BYTES; reads++)
            if (drain(result, command, stream, fds[stream].fd) <= 0)
                break;
    tidy_tail(&result->tail);
    return was_frozen;
}

static void fail_with(struct supervised_result *result, enum supervised_end end, char *reason)
{
    result->end = end;
    result->reason = reason;
}

static void read_report(struct supervised_result *result, const struct supervised_command *command,
                        const struct runner_report *report)
{
    const int status = report->wait_status;
    result->wall_ns = report->wall_ns;
    result->user_ns = report->user_ns;
    result->system_ns = report->system_ns;
    result->rss_bytes = report->rss_bytes;
    result->count = report->count;
    result->pid = report->pid;
    if (report->start_errno)
        fail_with(result, SUPERVISED_FAILED,
                  xformat("could not start %s (%s)", command->argv.items[0],
                          strerror(report->start_errno)));
    else if (report->stopped_by == SIGALRM)
        fail_with(
            result, SUPERVISED_TIMEOUT,
            xformat("timed out after %s", number_human((double)command->timeout_ns, "ns").text));
    else if (WIFSIGNALED(status))
        fail_with(
            result, SUPERVISED_SIGNAL,
            xformat("was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status))));
    else if (WEXITSTATUS(status))
        fail_with(result, SUPERVISED_FAILED, xformat("exited with %d", WEXITSTATUS(status)));
}

static int start_runner(pid_t *pid, const struct supervised_command *command,
                        const int fds[CHILD_FDS])
{
    char *runner = NULL;
    if (self_find_support(&runner, "perf-runner") < 0)
        return ERROR_FAILED;
    struct strlist argv = {0};
    strlist_take(&argv, runner);
    strlist_take(&argv,
                 xformat("%d", (command->has_low_priority ? RUNNER_LOW_PRIORITY : 0) |
                                   (command->has_fixed_addresses ? RUNNER_FIXED_ADDRESSES : 0) |
                                   (command->keepers ? RUNNER_KEEP_LEFTOVERS : 0) |
                                   (command->is_measured ? 0 : RUNNER_ASK_LEFTOVERS)));
    strlist_take(&argv, xformat("%lld", (long long)command->timeout_ns));
    strlist_take(&argv, command->counter ? xformat("%u:%llu", command->counter->type,
                                                   (unsigned long long)command->counter->config)
                                         : xstrdup("-"));
    strlist_take(&argv, xformat("%zu", command->env.count + 1));
    strlist_take(&argv, xformat("PWD=%s", command->folder));
    strlist_add_list(&argv, &command->env);
    strlist_add_list(&argv, &command->argv);
    const int result = child_spawn(
        pid, &(struct child_spec){.argv = strlist_array(&argv), .folder = command->folder}, fds);
    strlist_free(&argv);
    return result;
}

static int open_input(struct supervised_result *result, const struct supervised_command *command)
{
    if (!command->input)
        return CHILD_FD_NULL;
    char *path = path_join(command->folder, command->input);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fail_with(result, SUPERVISED_FAILED,
                  xformat("could not read its input %s (%s)", command->input, strerror(errno)));
    free(path);
    return fd;
}

static bool open_output_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return true;
}

static bool is_discarded(const struct supervised_command *command, enum output_stream stream)
{
    return command->discards[stream] && !command->keeps[stream];
}

/* What is not measured has only its timeout to lose by a pause. */
static bool is_spoilt(const struct supervised_command *command, const struct runner_report *report,
                      bool were_we_paused)
{
    const bool has_paused = were_we_paused || report->was_paused ||
                            (report->command_paused && !command->may_pause_itself);
    return has_paused && (command->is_measured || report->stopped_by == SIGALRM);
}

static int refuse_spoilt(const struct supervised_command *command)
{
    error_record("%s was paused each time that it ran; let it run undisturbed",
                 command->argv.items[0]);
    return SUPERVISED_SPOILT;
}

static int run_once(struct supervised_result *result, const struct supervised_command *command)
{
    const int64_t suspended_before = suspended_ns();
    has_resumed = false;
    *result = (struct supervised_result){0};
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    /* In one pipe, a message could land in the middle of a line of results. */
    const bool is_split = command->keeps[OUTPUT_STDOUT] || command->keeps[OUTPUT_STDERR];
    int reports[2] = {-1, -1};
    int input = open_input(result, command);
    int status = interrupt_check();
    pid_t runner = 0;
    if (status < 0 || result->end != SUPERVISED_OK)
        goto done;
    if (!open_output_pipe(output) || (is_split && !open_output_pipe(errors)) ||
        pipe2(reports, O_CLOEXEC) < 0) {
        status = error_set_errno("cannot make a pipe");
        goto done;
    }
    const int error_fd = is_split ? errors[1] : output[1];
    status = start_runner(
        &runner, command,
        (const int[]){input, is_discarded(command, OUTPUT_STDOUT) ? CHILD_FD_NULL : output[1],
                      is_discarded(command, OUTPUT_STDERR) ? CHILD_FD_NULL : error_fd, reports[1]});
    if (status < 0)
        goto done;
    file_close(&output[1]);
    file_close(&reports[1]);
    file_close(&errors[1]);
    const bool was_frozen =
        watch(result, command, runner, (const int[]){output[0], errors[0]}, reports[0]);

    struct runner_report report;
    const bool has_report = read(reports[0], &report, sizeof(report)) == sizeof(report);
    const bool were_we_paused =
        was_frozen || has_resumed || suspended_ns() - suspended_before > SUSPENDED_NS;
    struct keepers *keepers = command->keepers;
    if (has_report && report.keeps_leftovers)
        *ARRAY_PUSH(keepers->pids, keepers->count, keepers->capacity) = runner;
    else
        child_wait(runner);
    if (has_too_much(result) && !interrupt_pending())
        fail_with(result, SUPERVISED_FAILED,
                  xformat("printed more than the limit of %d MiB; have it print less",
                          OUTPUT_KEPT_MAX >> 20));
    else if (interrupt_pending() ||
             (has_report && report.stopped_by && report.stopped_by != SIGALRM))
        status = error_set_code(ERROR_INTERRUPTED, "interrupted");
    else if (has_report && is_spoilt(command, &report, were_we_paused))
        status = refuse_spoilt(command);
    else if (has_report)
        read_report(result, command, &report);
    else
        status = error_set("perf-runner was killed while it ran %s", command->argv.items[0]);
done:
    for (size_t i = 0; i < 2; i++) {
        file_close(&output[i]);
        file_close(&errors[i]);
        file_close(&reports[i]);
    }
    file_close(&input);
    return status;
}

int supervise_run(struct supervised_result *result, const struct supervised_command *command)
{
    const struct sigaction noting = {.sa_handler = note_pause, .sa_flags = SA_RESTART};
    struct sigaction on_stop, on_continue;
    sigaction(SIGCONT, &noting, &on_continue);
    sigaction(SIGTSTP, NULL, &on_stop);
    if (on_stop.sa_handler != SIG_IGN)
        sigaction(SIGTSTP, &noting, NULL);

    struct supervised_command attempt = *command;
    int status = run_once(result, &attempt);
    for (int count = 2;
         status == SUPERVISED_SPOILT && !command->is_measured && count <= ATTEMPTS_MAX; count++) {
        supervised_result_free(result);
        attempt.may_pause_itself = true;
        status = run_once(result, &attempt);
    }
    if (command->trace)
        *command->trace = (struct supervised_trace){is_discarded(command, OUTPUT_STDOUT) ||
                                                        is_discarded(command, OUTPUT_STDERR),
                                                    result->printed_bytes};

    sigaction(SIGTSTP, &on_stop, NULL);
    sigaction(SIGCONT, &on_continue, NULL);
    if (is_asked_to_pause) {
        is_asked_to_pause = false;
        raise(SIGTSTP);
    }
    return status;
}

void keepers_end(struct keepers *keepers)
{
    for (size_t i = 0; i < keepers->count; i++) {
        kill(keepers->pids[i], SIGTERM);
        kill(keepers->pids[i], SIGCONT);
    }
    for (size_t i = 0; i < keepers->count; i++)
        child_wait(keepers->pids[i]);
    free(keepers->pids);
    *keepers = (struct keepers){0};
}

void supervised_result_free(struct supervised_result *result)
{
    free(result->reason);
    buffer_free(&result->tail);
    for (enum output_stream stream = 0; stream < OUTPUT_STREAMS; stream++)
        buffer_free(&result->kept[stream]);
    *result = (struct supervised_result){0};
}

static void prepend_to_variable(struct strlist *env, const char *name, const char *value)
{
    const char *old = strlist_lookup(env, name) ? strlist_lookup(env, name) : getenv(name);
    strlist_take(env, xformat("%s=%s%s%s", name, value, old && *old ? ":" : "", old ? old : ""));
}

void supervised_command_preload(struct supervised_command *command, const char *library)
{
    prepend_to_variable(&command->env, "LD_PRELOAD", library);
    prepend_to_variable(&command->env, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

void supervised_command_free(struct supervised_command *command)
{
    strlist_free(&command->argv);
    strlist_free(&command->env);
    replace_string(&command->input, NULL);
}
