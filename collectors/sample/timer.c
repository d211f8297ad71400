#include "collectors/sample/timer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"

enum {
    REGISTER_BYTES = REGISTERS * sizeof(uint64_t),
    RECORD_BYTES_MAX = REGISTER_BYTES + SAMPLED_STACK_BYTES,
};

static int64_t tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return clock_ns_of(tick);
}

int64_t timer_period(int64_t wanted_ns)
{
    return wanted_ns > tick_ns() ? wanted_ns : tick_ns();
}

int timer_open(struct timer *out, struct supervised_command *command, const char *scratch,
               int64_t period_ns)
{
    *out = (struct timer){-1, 0, xmalloc(RECORD_BYTES_MAX + 1)};
    char *library = NULL;
    if (self_find_preload(&library, TIMER_LIBRARY, scratch) < 0)
        return ERROR_FAILED;
    char *path = path_join(scratch, "samples");
    unlink(path);
    out->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const int status = out->fd < 0 ? error_set_errno("cannot make %s", path) : 0;
    /* A timer that is always due fires at every tick, and so reaches the shortest thread too. */
    const long long interval = period_ns > tick_ns() ? period_ns : period_ns / 100;
    strlist_take(&command->env,
                 xformat(TIMER_VARIABLE "=%lld:%lld:%s", interval / 2, interval, path));
    supervised_command_preload(command, library);
    free(path);
    free(library);
    return status;
}

static char *skip_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* A line is "START-END r-xp OFFSET DEVICE INODE PATH". */
static void take_maps(struct stacks *stacks, uint32_t pid, char *text)
{
    for (char *line = NULL; (line = strsep(&text, "\n"));) {
        char *rights = skip_field(line);
        if (strlen(rights) < strlen("r-x") || rights[2] != 'x')
            continue;
        const uint64_t start = strtoull(line, &line, 16);
        char *offset = skip_field(rights);
        stacks_note_mapping(stacks, pid, start, strtoull(line + 1, NULL, 16),
                            strtoull(offset, NULL, 16), skip_field(skip_field(skip_field(offset))));
    }
}

void timer_read(struct timer *timer, struct stacks *stacks)
{
    const int64_t before = timer->taken;
    struct timer_record header;
    while (pread(timer->fd, &header, sizeof(header), timer->taken) == sizeof(header) &&
           header.bytes <= RECORD_BYTES_MAX &&
           pread(timer->fd, timer->record, header.bytes, timer->taken + (off_t)sizeof(header)) ==
               (ssize_t)header.bytes) {
        timer->taken += (int64_t)(sizeof(header) + header.bytes);
        timer->record[header.bytes] = '\0';
        if (header.kind == TIMER_MAPS) {
            take_maps(stacks, header.pid, timer->record);
        } else if (header.bytes >= REGISTER_BYTES) {
            struct unwinding sample = {.stack = timer->record + REGISTER_BYTES,
                                       .stack_bytes = header.bytes - REGISTER_BYTES};
            memcpy(sample.registers, timer->record, REGISTER_BYTES);
            stacks_add(stacks, header.pid, &sample);
        }
    }
    /* What was read gives its room back, so that a long run does not fill the disk. */
    if (timer->taken >> 20 != before >> 20)
        fallocate(timer->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, timer->taken);
}

void timer_close(struct timer *timer)
{
    file_close(&timer->fd);
    free(timer->record);
}
