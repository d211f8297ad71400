#include "site/workers.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "util/bytes.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"

enum { WORKERS_MAX = 16, TASKS_PER_WORKER_MIN = 4 };

struct work {
    site_task *task;
    const void *context;
    size_t count, workers;
};

struct worker {
    pid_t pid;
    int report; /* a file in memory: the error or "", the count written, and the paths kept */
};

static size_t count_workers(size_t tasks)
{
    cpu_set_t cores;
    size_t count = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    count = count < WORKERS_MAX ? count : WORKERS_MAX;
    count = count < tasks / TASKS_PER_WORKER_MIN ? count : tasks / TASKS_PER_WORKER_MIN;
    return count ? count : 1;
}

static int do_share(struct site_files *files, const struct work *work, size_t first)
{
    int result = 0;
    for (size_t i = first; i < work->count && !result; i += work->workers)
        result = work->task(files, i, work->context);
    return result;
}

static bool do_share_and_report(int fd, const char *folder, const struct work *work, size_t first)
{
    struct site_files files = {.folder = folder};
    struct buffer report = {0};
    bytes_add_string(&report, do_share(&files, work, first) ? error_message() : "");
    bytes_add_varint(&report, files.written);
    for (size_t i = 0; i < files.kept.list.count; i++)
        bytes_add_string(&report, files.kept.list.items[i]);
    const bool is_sent = file_write_fd(fd, report.data, report.length);
    buffer_free(&report);
    names_free(&files.kept);
    return is_sent;
}

static int start_worker(struct worker *out, const char *folder, const struct work *work,
                        size_t first)
{
    out->report = memfd_create("report", MFD_CLOEXEC);
    out->pid = out->report < 0 ? -1 : fork();
    if (out->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit(do_share_and_report(out->report, folder, work, first) ? 0 : 1);
    }
    return out->pid < 0 ? error_set_errno("cannot start a process to draw pages") : 0;
}

static int take_report(struct site_files *files, const struct buffer *report)
{
    struct byte_reader reader = bytes_reader(buffer_text(report), report->length);
    const char *failure = bytes_read_string(&reader);
    files->written += bytes_read_varint(&reader);
    while (reader.left && !reader.failed)
        names_intern(&files->kept, bytes_read_string(&reader));
    return *failure ? error_set("%s", failure) : 0;
}

static int finish_worker(struct site_files *files, const struct worker *worker)
{
    const int status = child_wait(worker->pid);
    if (status != 0)
        return error_set("a process that drew pages ended with status %d", status);
    struct buffer report = {0};
    lseek(worker->report, 0, SEEK_SET);
    int result = file_read_fd(&report, worker->report, "the list of pages", PTRDIFF_MAX);
    if (!result)
        result = take_report(files, &report);
    buffer_free(&report);
    return result;
}

static int share_work(struct site_files *files, const struct work *work)
{
    struct worker workers[WORKERS_MAX];
    size_t started = 0;
    int result = 0;
    for (; started < work->workers && !result; started++)
        result = start_worker(&workers[started], files->folder, work, started);
    for (size_t i = 0; i < started; i++) {
        if (workers[i].pid > 0 && finish_worker(files, &workers[i]) < 0)
            result = ERROR_FAILED;
        file_close(&workers[i].report);
    }
    return result;
}

int site_workers_run(struct site_files *files, site_task *task, size_t count, const void *context)
{
    const struct work work = {task, context, count, count_workers(count)};
    return work.workers == 1 ? do_share(files, &work, 0) : share_work(files, &work);
}
