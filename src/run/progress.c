#include "run/progress.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/clock.h"
#include "util/terminal.h"

enum { REDRAW_NS = 100000000, SETTLING_SECONDS = 1 };

void progress_start(struct progress *progress, size_t total)
{
    *progress = (struct progress){.total = total, .started_ns = clock_steady_ns()};
}

static void add_estimate(struct buffer *line, const struct progress *progress)
{
    const double elapsed = (double)(clock_steady_ns() - progress->started_ns) / 1e9;
    const double done = (double)progress->done + progress->share;
    if (done < 0.05 || elapsed < SETTLING_SECONDS)
        return;
    const double left = elapsed / done * ((double)progress->total - done) + 0.5;
    if (left < 90)
        buffer_printf(line, ", about %.0f s left", left);
    else if (left < 90 * 60)
        buffer_printf(line, ", about %.0f min left", left / 60);
    else
        buffer_printf(line, ", about %.1f h left", left / 3600);
}

void progress_tick(void *progress)
{
    struct progress *shown = progress;
    struct buffer line = {0};
    buffer_printf(&line, "[%zu/%zu", shown->done + 1, shown->total);
    add_estimate(&line, shown);
    buffer_printf(&line, "] %s: %s", shown->task, shown->step);
    terminal_show_progress(line.data);
    buffer_free(&line);
    shown->drawn_ns = clock_steady_ns();
}

void progress_begin_task(struct progress *progress, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(progress->task, sizeof(progress->task), format, values);
    va_end(values);
    progress->drawn_ns = 0;
}

void progress_step(struct progress *progress, double share, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(progress->step, sizeof(progress->step), format, values);
    va_end(values);
    progress->share = share < 1 ? share : 1;
    if (share == 0 || clock_steady_ns() - progress->drawn_ns >= REDRAW_NS)
        progress_tick(progress);
}

void progress_end_task(struct progress *progress)
{
    progress->done++;
    progress->share = 0;
    terminal_show_progress("");
}
