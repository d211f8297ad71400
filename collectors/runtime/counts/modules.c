/* SPDX-License-Identifier: MIT */
/* The ledger, and the modules whose counters go into files. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "collectors/runtime/counts/runtime.h"
#include "collectors/runtime/loaded.h"

enum { MODULES_MAX = 256 };

struct module {
    const char *counters;
    const char *name;
    uintptr_t bias, start, end;
    uint64_t id;
    size_t counter_bytes;
};

static struct module modules[MODULES_MAX];
static _Atomic size_t module_count; /* only the loader adds to it, under its own lock */
static char folder[PATH_MAX];       /* the program may clear its environment before a dlopen */
static struct counts_ledger own_ledger;
static struct counts_ledger *ledger = &own_ledger;

int counts_open_file(const char *name, int flags)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    return open(path, O_RDWR | O_CLOEXEC | flags, 0600);
}

static void open_ledger(void)
{
    const char *given = getenv(COUNTS_FOLDER_VARIABLE);
    snprintf(folder, sizeof(folder), "%s", given ? given : "");
    const int fd = *folder ? counts_open_file(COUNTS_LEDGER_FILE, 0) : -1;
    if (fd < 0)
        return;
    void *shared = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ledger = shared == MAP_FAILED ? ledger : shared;
    close(fd);
}

struct counts_ledger *counts_ledger(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_ledger);
    return ledger;
}

static int find_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct module *module = context;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t from = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        start = from < start ? from : start;
        end = from + segment->p_memsz > end ? from + segment->p_memsz : end;
    }
    if ((uintptr_t)module->counters < start || (uintptr_t)module->counters >= end)
        return 0;
    *module =
        (struct module){module->counters, *loaded_name(info) ? info->dlpi_name : "/proc/self/exe",
                        info->dlpi_addr, start, end};
    return 1;
}

/* All processes that load one file share its counters, each in slots of its own. */
static bool map_counters(struct module *module, char *counters, size_t length)
{
    char path[PATH_MAX];
    char name[NAME_MAX];
    struct stat status;
    if (!module->name || !realpath(module->name, path) || stat(path, &status) < 0)
        return false;
    module->id = (uint64_t)status.st_dev << 48 ^ status.st_ino;
    snprintf(name, sizeof(name), COUNTS_MODULE_FILE "%016" PRIx64, module->id);
    module->counter_bytes = length;
    const int fd = counts_open_file(name, O_CREAT);
    const bool is_mapped = fd >= 0 && ftruncate(fd, (off_t)(COUNTS_PAGE_BYTES + length)) == 0 &&
                           pwrite(fd, path, strlen(path) + 1, 0) > 0 &&
                           mmap(counters, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                fd, COUNTS_PAGE_BYTES) != MAP_FAILED;
    if (is_mapped) /* reading ahead would fill the other threads' pages with zeros */
        madvise(counters, length, MADV_RANDOM);
    if (fd >= 0)
        close(fd);
    return is_mapped;
}

void perf_counts_attach(char *counters, const char *end)
{
    const int saved = errno;
    struct module module = {counters};
    dl_iterate_phdr(find_module, &module);
    if (counts_ledger() != &own_ledger &&
        !map_counters(&module, counters, (size_t)(end - counters)))
        ledger->has_failed = true;
    if (module_count < MODULES_MAX) {
        modules[module_count] = module;
        module_count++;
    }
    counts_ensure_slot();
    if (module_count == 1)
        counts_start_sampling();
    errno = saved;
}

bool counts_describe_module(uint64_t *id, size_t *counter_bytes, size_t number)
{
    if (number >= module_count)
        return false;
    *id = modules[number].id;
    *counter_bytes = modules[number].counter_bytes;
    return true;
}

uint64_t perf_counts_clock(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < module_count; i++)
        __asm__ volatile("addq %%gs:(%1), %0"
                         : "+r"(sum)
                         : "r"(modules[i].counters)
                         : "cc", "memory");
    return sum;
}

static void take_sample(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    const uintptr_t address = (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    const uint32_t number = info->si_code == SI_TIMER ? ledger->sample_count++ : COUNTS_SAMPLES_MAX;
    if (number >= COUNTS_SAMPLES_MAX)
        return;
    struct counts_sample sample = {.ticks = 1 + (uint64_t)info->si_overrun};
    for (size_t i = 0; i < module_count; i++)
        if (address >= modules[i].start && address < modules[i].end)
            sample = (struct counts_sample){modules[i].id, address - modules[i].bias, sample.ticks};
    ledger->samples[number] = sample;
}

/* SIGURG does nothing by default, and few programs use it. Unlike setitimer's, this timer ends at
 * an exec. */
void counts_start_sampling(void)
{
    static const struct itimerspec period = {{0, COUNTS_SAMPLE_NS}, {0, COUNTS_SAMPLE_NS}};
    const struct sigaction action = {.sa_sigaction = take_sample,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct sigaction old;
    timer_t timer;
    if (!module_count || !ledger->wants_samples || sigaction(SIGURG, NULL, &old) < 0 ||
        (old.sa_handler != SIG_DFL && old.sa_sigaction != take_sample))
        return;
    if (sigaction(SIGURG, &action, NULL) == 0 &&
        timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &period, NULL);
}
