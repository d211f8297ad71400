#include "hunt/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "instrument/counting.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/self.h"

enum { WORKERS_MAX = 16, LOOK_MS = 2, START_SECONDS = 10, PROBE_COST = 100000000 };

/* What is being confirmed when the budget ends gets this long. */
enum { OVERRUN_SECONDS = 15 };

/* A run that waits, or works in code that is not counted, gets a second and this much time. */
static const double NS_FOR_EACH_INSTRUCTION = 10;

struct mapping {
    void *bytes;
    size_t length;
};

struct worker {
    char *folder, *input_path;
    int input, requests, replies;
    struct keepers keepers;
    pid_t server;
    struct mapping notes, ledger, *modules;
    struct trial *trial; /* the one that is running */
    int64_t started_ns, looked_ns;
};

static int map_file(struct mapping *out, const char *folder, const char *name, size_t length)
{
    char *path = path_join(folder, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    const bool is_long = fd >= 0 && fstat(fd, &status) == 0 &&
                         (status.st_size >= (off_t)length || ftruncate(fd, (off_t)length) == 0);
    void *bytes =
        is_long ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    const int result = bytes == MAP_FAILED ? error_set_errno("cannot map %s", path) : 0;
    if (result == 0) {
        *out = (struct mapping){bytes, length};
        madvise(bytes, length, MADV_RANDOM);
    }
    file_close(&fd);
    free(path);
    return result;
}

static void unmap(const struct mapping *mapping)
{
    if (mapping->bytes)
        munmap(mapping->bytes, mapping->length);
}

static int map_counters(struct worker *worker, const struct counted_program *program)
{
    int result =
        map_file(&worker->ledger, worker->folder, COUNTS_LEDGER_FILE, sizeof(struct counts_ledger));
    worker->modules = xcalloc(program->map.count, sizeof(*worker->modules));
    for (size_t i = 0; i < program->map.count && !result; i++) {
        const size_t pages = (program->starts[i + 1] - program->starts[i]) / COUNTS_PER_PAGE;
        char *name = xformat(COUNTS_MODULE_FILE "%016" PRIx64, program->map.modules[i].id);
        result = map_file(&worker->modules[i], worker->folder, name,
                          COUNTS_PAGE_BYTES + pages * COUNTS_STRIDE_BYTES);
        free(name);
    }
    return result;
}

/* Sums the slots that are in use. With `clears`, the counters start from zero again. */
static void read_counters(struct trial *trial, const struct worker *worker,
                          const struct counted_program *program, bool clears)
{
    trial->hits.count = 0;
    trial->cost = 0;
    if (!worker->modules)
        return;
    const struct counts_ledger *ledger = worker->ledger.bytes;
    size_t slots = 1;
    while (slots < COUNTS_SLOTS && ledger->slots[slots].owner)
        slots++;
    for (size_t module = 0, first = 0; module < program->map.count; module++) {
        uint64_t *page = (uint64_t *)worker->modules[module].bytes + COUNTS_PER_PAGE;
        for (; first < program->starts[module + 1];
             first += COUNTS_PER_PAGE, page += (size_t)COUNTS_SLOTS * COUNTS_PER_PAGE) {
            static const uint64_t zeros[COUNTS_PER_PAGE];
            uint64_t sums[COUNTS_PER_PAGE];
            bool is_used = false;
            for (uint64_t *slot = page; slot < page + slots * COUNTS_PER_PAGE;
                 slot += COUNTS_PER_PAGE) {
                if (memcmp(slot, zeros, sizeof(zeros)) == 0)
                    continue;
                for (size_t i = 0; i < COUNTS_PER_PAGE; i++)
                    sums[i] = (is_used ? sums[i] : 0) + slot[i];
                is_used = true;
                if (clears)
                    memset(slot, 0, sizeof(zeros));
            }
            for (size_t i = 0; is_used && i < COUNTS_PER_PAGE; i++) {
                if ((int64_t)sums[i] <= 0) /* a kill may fall within a `rep` */
                    continue;
                struct hits *hits = &trial->hits;
                *ARRAY_PUSH(hits->items, hits->count, hits->capacity) =
                    (struct hit){(uint32_t)(first + i), sums[i]};
                trial->cost += (double)sums[i] * program->counters[first + i].weight;
            }
        }
    }
}

static void stop_server(struct worker *worker)
{
    file_close(&worker->requests);
    file_close(&worker->replies);
    keepers_end(&worker->keepers);
}

static int open_fifo(const char *folder, const char *name, int flags)
{
    char *path = path_join(folder, name);
    mkfifo(path, 0600);
    const int fd = open(path, flags | O_NONBLOCK | O_CLOEXEC);
    free(path);
    return fd;
}

static int plan_server(struct supervised_command *command, const struct pool *pool,
                       struct worker *worker)
{
    static const char *const wrapper[] = {"/bin/sh", "-c", "exec \"$@\"", "sh", NULL};
    char *library = NULL;
    if (measurement_plan_run(command, pool->measurement, worker->input_path, 0) < 0 ||
        (pool->is_counted && counting_prepare_run(command, worker->folder) < 0) ||
        self_find_preload(&library, "libperf-hunt.so", worker->folder) < 0)
        return ERROR_FAILED;
    supervised_command_preload(command, library);
    free(library);
    /* A static program loads no library, so a shell goes first. */
    struct strlist argv = {0};
    strlist_add_array(&argv, wrapper);
    strlist_add_list(&argv, &command->argv);
    strlist_free(&command->argv);
    command->argv = argv;
    strlist_take(&command->env, xformat(HUNT_FOLDER_VARIABLE "=%s", worker->folder));
    strlist_take(&command->env, xformat(COUNTS_FOLDER_VARIABLE "=%s", worker->folder));
    strlist_take(&command->env, xformat("TMPDIR=%s/tmp", worker->folder));
    command->timeout_ns = START_SECONDS * NS_PER_SECOND;
    command->keepers = &worker->keepers;
    command->tick = NULL;
    return 0;
}

/* ERROR_NOT_FOUND if the command ended without coming to that point. */
static int start_server(const struct pool *pool, struct worker *worker, enum hunt_fork_point point)
{
    stop_server(worker);
    worker->requests = open_fifo(worker->folder, HUNT_REQUESTS_FILE, O_RDWR);
    worker->replies = open_fifo(worker->folder, HUNT_REPLIES_FILE, O_RDONLY);
    if (worker->requests < 0 || worker->replies < 0)
        return error_set_errno("cannot make a pipe in %s", worker->folder);
    struct hunt_notes *notes = worker->notes.bytes;
    struct supervised_command command;
    struct supervised_result ended = {0};
    struct hunt_reply reply;
    notes->fork_point = (int32_t)point;
    int result = plan_server(&command, pool, worker);
    /* Or each run would look up its libraries' functions anew. */
    if (point == HUNT_FORK_AT_PROGRAM)
        strlist_add(&command.env, "LD_BIND_NOW=1");
    if (result == 0)
        result = supervise_run(&ended, &command);
    if (result == 0 &&
        (!worker->keepers.count || notes->fork_point != HUNT_FORK_NOWHERE ||
         poll(&(struct pollfd){worker->replies, POLLIN}, 1, START_SECONDS * 1000) <= 0 ||
         read(worker->replies, &reply, sizeof(reply)) != sizeof(reply)))
        result = error_set_code(ERROR_NOT_FOUND, "the fork server did not start: its command %s",
                                ended.reason ? ended.reason : "ended");
    if (result == 0) {
        struct trial unused = {0};
        worker->server = reply.server;
        read_counters(&unused, worker, &pool->program, true);
        trials_free(&unused, 1);
    }
    supervised_result_free(&ended);
    supervised_command_free(&command);
    return result;
}

/* The servers keep it open as stdin, so it is replaced only if a run has removed it. */
static int write_input(struct worker *worker, const struct buffer *bytes)
{
    struct stat status;
    if (worker->input < 0 || fstat(worker->input, &status) < 0 || !status.st_nlink) {
        file_close(&worker->input);
        worker->input = open(worker->input_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    if (pwrite(worker->input, buffer_text(bytes), bytes->length, 0) != (ssize_t)bytes->length ||
        ftruncate(worker->input, (off_t)bytes->length) < 0)
        return error_set_errno("cannot write %s", worker->input_path);
    return 0;
}

static int start_trial(struct pool *pool, struct worker *worker, struct trial *trial)
{
    buffer_resize(&pool->input, 0);
    pattern_write(&pool->input, trial->pattern, trial->size);
    if (write_input(worker, &pool->input) < 0)
        return ERROR_FAILED;
    memset(worker->notes.bytes, 0, offsetof(struct hunt_notes, frames));
    ((struct hunt_notes *)worker->notes.bytes)->sample_ns = trial->sample_ns;
    trial->bytes = (double)pool->input.length;
    trial->is_over = false;
    worker->trial = trial;
    worker->started_ns = worker->looked_ns = clock_steady_ns();
    pool->runs++;
    return write(worker->requests, "", 1) == 1 ? 0 : error_set_errno("cannot start a run");
}

static int end_trial(struct pool *pool, struct worker *worker)
{
    struct trial *trial = worker->trial;
    worker->trial = NULL;
    if (read(worker->replies, &trial->usage, sizeof(trial->usage)) != sizeof(trial->usage))
        return error_set("the fork server was killed, perhaps by the program");
    const int status = trial->usage.wait_status;
    read_counters(trial, worker, &pool->program, true);
    trial->notes = *(const struct hunt_notes *)worker->notes.bytes;
    trial->is_over |= trial->cost > trial->cost_limit;
    pool->work += POOL_START_COST + (trial->is_over ? trial->cost_limit : trial->cost);
    trial->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    trial->signal = trial->is_over        ? 0
                    : WIFSIGNALED(status) ? WTERMSIG(status)
                                          : trial->notes.signal;
    return 0;
}

/* Stopping by the count, and not by the clock, makes the result the same on a busy machine. */
static void look_at_trial(const struct pool *pool, struct worker *worker)
{
    struct trial *trial = worker->trial;
    const int64_t now = clock_steady_ns();
    if (now - worker->looked_ns < LOOK_MS * (NS_PER_SECOND / 1000))
        return;
    worker->looked_ns = now;
    read_counters(trial, worker, &pool->program, false);
    trial->is_over = trial->is_over || trial->cost > trial->cost_limit ||
                     (double)(now - worker->started_ns - NS_PER_SECOND) >
                         trial->cost_limit * NS_FOR_EACH_INSTRUCTION;
    if (trial->is_over)
        kill(worker->server, HUNT_STOP_SIGNAL);
}

bool pool_is_late(const struct pool *pool, int seconds)
{
    return pool->deadline_ns && clock_steady_ns() > pool->deadline_ns + seconds * NS_PER_SECOND;
}

int pool_run(struct pool *pool, struct trial *trials, size_t count)
{
    int result = 0;
    for (size_t started = 0, ended = 0; ended < count && !result;) {
        struct pollfd fds[WORKERS_MAX];
        for (size_t i = 0; i < pool->count; i++) {
            struct worker *worker = &pool->workers[i];
            if (!worker->trial && started < count && !result)
                result = start_trial(pool, worker, &trials[started++]);
            fds[i] = (struct pollfd){worker->trial ? worker->replies : -1, POLLIN};
        }
        poll(fds, pool->count, LOOK_MS);
        for (size_t i = 0; i < pool->count && !result; i++) {
            ended += fds[i].revents != 0;
            if (fds[i].revents)
                result = end_trial(pool, &pool->workers[i]);
            else if (pool->workers[i].trial)
                look_at_trial(pool, &pool->workers[i]);
        }
        if (result == 0)
            result = pool_is_late(pool, OVERRUN_SECONDS) ? POOL_OUT_OF_TIME : interrupt_check();
    }
    return result;
}

static int make_worker(struct worker *worker, const char *parent, size_t number, const char *suffix)
{
    *worker = (struct worker){xformat("%s/%02zu", parent, number), NULL, -1, -1, -1};
    worker->input_path = xformat("%s/input%s", worker->folder, suffix);
    char *temporary = path_join(worker->folder, "tmp");
    const bool is_made =
        counted_run_prepare(worker->folder, false) == 0 && folder_make(temporary) == 0 &&
        map_file(&worker->notes, worker->folder, HUNT_NOTES_FILE, sizeof(struct hunt_notes)) == 0;
    free(temporary);
    return is_made ? write_input(worker, &(struct buffer){0}) : ERROR_FAILED;
}

/* A server that forks within the program must find an empty input, and not the last run's. */
static int start_servers(struct pool *pool, enum hunt_fork_point point)
{
    int result = 0;
    for (size_t i = 0; i < pool->count && !result; i++)
        if ((result = write_input(&pool->workers[i], &(struct buffer){0})) == 0)
            result = start_server(pool, &pool->workers[i], point);
    return result;
}

/* What each probe costs more than the last one. */
static int weigh_probes(double *costs, struct pool *pool, const struct pattern *probes,
                        size_t count)
{
    struct trial *trials = xcalloc(count, sizeof(*trials));
    for (size_t i = 0; i < count; i++)
        trials[i] = (struct trial){&probes[i], 2, PROBE_COST};
    const int result = pool_run(pool, trials, count);
    for (size_t i = 0; i < count; i++)
        costs[i] = trials[i].is_over || trials[count - 1].is_over
                       ? 0
                       : trials[i].cost - trials[count - 1].cost;
    trials_free(trials, count);
    free(trials);
    return result;
}

/* Forking within the program is far quicker, but a script around it may change what it gets. */
static int choose_fork_point(struct pool *pool, const struct pattern *probes, size_t count)
{
    static const double tolerance = 0.05;
    double *whole = xcalloc(2 * count, sizeof(*whole)), *quick = whole + count;
    int result = weigh_probes(whole, pool, probes, count);
    if (result == 0 && (result = start_servers(pool, HUNT_FORK_AT_PROGRAM)) == 0)
        result = weigh_probes(quick, pool, probes, count);
    for (size_t i = 0; i < count && !result; i++)
        result = fabs(quick[i] - whole[i]) > tolerance * fabs(whole[i]) ? ERROR_NOT_FOUND : 0;
    free(whole);
    return result == ERROR_NOT_FOUND ? start_servers(pool, HUNT_FORK_AT_COMMAND) : result;
}

int pool_open(struct pool *out, const struct measurement *measurement, bool is_counted,
              const struct pattern *probes, size_t probe_count, const char *suffix)
{
    cpu_set_t cores;
    const size_t core_count = is_counted && sched_getaffinity(0, sizeof(cores), &cores) == 0
                                  ? (size_t)CPU_COUNT(&cores)
                                  : 1;
    *out = (struct pool){.measurement = measurement,
                         .is_counted = is_counted,
                         .workers = xcalloc(WORKERS_MAX, sizeof(*out->workers))};
    int result = 0;
    for (; out->count < core_count && out->count < WORKERS_MAX && !result; out->count++)
        result = make_worker(&out->workers[out->count], measurement->scratch, out->count, suffix);
    if (result < 0 || (result = start_servers(out, HUNT_FORK_AT_COMMAND)) < 0 || !is_counted)
        return result;
    struct trial first = {probes, 2, PROBE_COST};
    result = pool_run(out, &first, 1);
    trials_free(&first, 1);
    if (result == 0)
        result = counted_program_read(&out->program, out->workers->folder,
                                      measurement->collection.folder);
    for (size_t i = 0; i < out->count && !result; i++)
        result = map_counters(&out->workers[i], &out->program);
    if (result == 0)
        read_counters(&first, out->workers, &out->program, true);
    trials_free(&first, 1);
    return result < 0 ? result : choose_fork_point(out, probes, probe_count);
}

void pool_close(struct pool *pool)
{
    for (struct worker *worker = pool->workers; worker < pool->workers + pool->count; worker++) {
        stop_server(worker);
        file_close(&worker->input);
        for (size_t i = 0; worker->modules && i < pool->program.map.count; i++)
            unmap(&worker->modules[i]);
        unmap(&worker->ledger);
        unmap(&worker->notes);
        free(worker->modules);
        free(worker->input_path);
        free(worker->folder);
    }
    free(pool->workers);
    buffer_free(&pool->input);
    counted_program_free(&pool->program);
    *pool = (struct pool){0};
}

double trial_length(const struct trial *trial)
{
    return trial->bytes - pattern_bytes(trial->pattern, 0);
}

bool trial_has_overflowed(const struct trial *trial)
{
    return trial->signal && trial->notes.stack_bytes >= HUNT_STACK_BYTES;
}

void trials_free(struct trial *trials, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(trials[i].hits.items);
        trials[i].hits = (struct hits){0};
    }
}
