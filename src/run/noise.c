#include "run/noise.h"

#include <math.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define CPU_FOLDER "/sys/devices/system/cpu"
#define CLOCK_FOLDER "/sys/devices/system/clocksource/clocksource0"
#define POWER_FOLDER "/sys/class/power_supply"
#define OR_COUNT "; or use the instructions collector, which this does not disturb"

static const double BUSY_SHARE = 0.5, STOLEN_SHARE = 0.01, SCARCE_SHARE = 0.1;
static const double STALLED_PERCENT = 1;
enum { DISK_FULL_BYTES = 16 << 20, DISK_LOW_BYTES = 1 << 30, STEAL_COLUMN = 7, KIB = 1024 };

struct system {
    struct checkup *checkup;
    const char *root;
    size_t processors;
    struct strlist texts; /* owns what read_text returns */
};

/* "" for a file that is missing. */
PRINTF_LIKE(2, 3) static const char *read_text(struct system *system, const char *format, ...)
{
    struct buffer path = {0};
    va_list values;
    buffer_add_text(&path, system->root);
    va_start(values, format);
    buffer_vprintf(&path, format, values);
    va_end(values);
    char *text = file_read_trimmed(buffer_text(&path));
    buffer_free(&path);
    if (!text)
        return "";
    strlist_take(&system->texts, text);
    return text;
}

static void list_folder(struct strlist *names, const struct system *system, const char *folder)
{
    char *path = xformat("%s%s", system->root, folder);
    folder_list(names, path);
    free(path);
}

/* NAN, which fails every comparison, if there is none. */
static double number_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    if (!at)
        return NAN;
    char *end = NULL;
    at += strlen(key);
    const double number = strtod(at, &end);
    return end > at ? number : NAN;
}

static size_t count_processors(const char *stat)
{
    size_t count = 0;
    for (const char *at = strstr(stat, "\ncpu"); at; at = strstr(at + 1, "\ncpu"))
        count++;
    return count ? count : 1;
}

static void examine_load(struct system *system)
{
    const double load = number_after(read_text(system, "/proc/loadavg"), "");
    if (isnan(load))
        return;
    const bool is_busy = load > BUSY_SHARE * (double)system->processors;
    checkup_add(system->checkup, "load", is_busy ? CHECKUP_NOISE : CHECKUP_OK,
                is_busy ? "stop other work, which 'top' shows" OR_COUNT : NULL,
                "%.2f over the last minute, on %zu processor%s", load, system->processors,
                text_plural(system->processors));
}

static void examine_governors(struct system *system)
{
    struct strlist policies = {0};
    const char *scaling = NULL;
    bool is_known = false;
    list_folder(&policies, system, CPU_FOLDER "/cpufreq");
    for (size_t i = 0; i < policies.count; i++) {
        const char *governor =
            read_text(system, CPU_FOLDER "/cpufreq/%s/scaling_governor", policies.items[i]);
        is_known |= *governor != '\0';
        if (*governor && !text_equal(governor, "performance") && !text_equal(governor, "userspace"))
            scaling = governor;
    }
    strlist_free(&policies);
    if (scaling)
        checkup_add(system->checkup, "frequency", CHECKUP_NOISE,
                    "sudo cpupower frequency-set --governor performance",
                    "the governor '%s' changes the processor's speed with the load", scaling);
    else if (is_known)
        checkup_add(system->checkup, "frequency", CHECKUP_OK, NULL, "does not follow the load");
}

static void examine_turbo(struct system *system)
{
    static const struct {
        const char *path, *off;
    } switches[] = {{CPU_FOLDER "/intel_pstate/no_turbo", "1"}, {CPU_FOLDER "/cpufreq/boost", "0"}};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *state = read_text(system, "%s", switches[i].path);
        if (!*state)
            continue;
        char *cure = xformat("echo %s | sudo tee %s", switches[i].off, switches[i].path);
        if (text_equal(state, switches[i].off))
            checkup_add(system->checkup, "turbo", CHECKUP_OK, NULL, "off");
        else
            checkup_add(system->checkup, "turbo", CHECKUP_NOISE, cure,
                        "on, so the speed depends on heat and on the other cores");
        free(cure);
        return;
    }
}

static void examine_power(struct system *system)
{
    struct strlist supplies = {0};
    bool has_battery = false;
    bool is_draining = false;
    list_folder(&supplies, system, POWER_FOLDER);
    for (size_t i = 0; i < supplies.count; i++) {
        const char *name = supplies.items[i];
        /* A wireless mouse has a battery too, whose scope is "Device". */
        if (!text_equal(read_text(system, POWER_FOLDER "/%s/type", name), "Battery") ||
            text_equal(read_text(system, POWER_FOLDER "/%s/scope", name), "Device"))
            continue;
        has_battery = true;
        is_draining |=
            text_equal(read_text(system, POWER_FOLDER "/%s/status", name), "Discharging");
    }
    strlist_free(&supplies);
    if (is_draining)
        checkup_add(system->checkup, "power", CHECKUP_NOISE, "plug the machine in",
                    "on battery, which may slow the processor");
    else if (has_battery)
        checkup_add(system->checkup, "power", CHECKUP_OK, NULL, "plugged in");
}

static void examine_steal(struct system *system, const char *stat)
{
    const char *at = text_after(stat, "cpu ");
    double total = 0;
    double ticks = 0;
    for (size_t column = 0; at && column <= STEAL_COLUMN; column++) {
        char *end = NULL;
        ticks = strtod(at, &end);
        total += ticks;
        at = end;
    }
    if (ticks <= 0)
        return;
    const bool is_much = ticks / total >= STOLEN_SHARE;
    checkup_add(system->checkup, "steal", is_much ? CHECKUP_NOISE : CHECKUP_OK,
                is_much ? "take a machine with dedicated cores" OR_COUNT : NULL,
                "the host has taken %.1f%% of this virtual machine's time since it started",
                100 * ticks / total);
}

/* The tightest quota, in processors, of our control group and those above it; or NAN. */
static double read_quota(struct system *system)
{
    const double first_version =
        number_after(read_text(system, "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"), "") /
        number_after(read_text(system, "/sys/fs/cgroup/cpu/cpu.cfs_period_us"), "");
    double quota = first_version > 0 ? first_version : NAN;
    const char *line = strstr(read_text(system, "/proc/self/cgroup"), "0::/");
    const char *group = line ? strchr(line, '/') : "";
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        if (group[length] && !strchr("/\n", group[length]))
            continue;
        const char *limit = read_text(system, "/sys/fs/cgroup%.*s/cpu.max", length, group);
        quota = fmin(quota, number_after(limit, "") / number_after(limit, " "));
    }
    return quota;
}

static void examine_quota(struct system *system)
{
    const double quota = read_quota(system);
    if (quota < (double)system->processors)
        checkup_add(system->checkup, "quota", CHECKUP_NOISE,
                    "give the container whole cores, as with docker's --cpuset-cpus in place of "
                    "--cpus" OR_COUNT,
                    "programs are paused once they use more than %.3g of the %zu processors", quota,
                    system->processors);
}

static void examine_clock(struct system *system)
{
    static const char *const poor[] = {"hpet",    "acpi_pm",         "pit",
                                       "jiffies", "refined-jiffies", NULL};
    const char *source = read_text(system, CLOCK_FOLDER "/current_clocksource");
    const char *others = read_text(system, CLOCK_FOLDER "/available_clocksource");
    struct strlist available = {0};
    strlist_split(&available, others, strlen(others), ' ');
    if (text_is_one_of(source, poor))
        checkup_add(system->checkup, "clock", CHECKUP_NOISE,
                    strlist_has(&available, "tsc")
                        ? "echo tsc | sudo tee " CLOCK_FOLDER "/current_clocksource"
                        : "see why the kernel has no better one, with 'dmesg | grep clocksource'",
                    "the source '%s' is slow to read or coarse, which blurs short calls", source);
    else if (*source)
        checkup_add(system->checkup, "clock", CHECKUP_OK, NULL, "%s", source);
    strlist_free(&available);
}

static void examine_memory(struct system *system)
{
    static const char cure[] = "close other programs, or measure smaller sizes";
    const char *facts = read_text(system, "/proc/meminfo");
    const double available = KIB * number_after(facts, "MemAvailable:");
    const double total = KIB * number_after(facts, "MemTotal:");
    const double swapped =
        KIB * (number_after(facts, "SwapTotal:") - number_after(facts, "SwapFree:"));
    const double stalled = number_after(read_text(system, "/proc/pressure/memory"), "avg60=");
    if (stalled >= STALLED_PERCENT)
        checkup_add(system->checkup, "memory", CHECKUP_NOISE, cure,
                    "programs waited for memory or swap %.0f%% of the last minute", stalled);
    else if (available < SCARCE_SHARE * total)
        checkup_add(system->checkup, "memory", CHECKUP_NOISE, cure, "only %s is available%s",
                    number_human(available, "B").text,
                    swapped > 0 ? ", and the machine has begun to swap" : "");
    else if (available > 0)
        checkup_add(system->checkup, "memory", CHECKUP_OK, NULL, "%s is available",
                    number_human(available, "B").text);
}

void noise_examine(struct checkup *out, const char *root)
{
    struct system system = {.checkup = out, .root = root};
    const char *stat = read_text(&system, "/proc/stat");
    system.processors = count_processors(stat);
    examine_load(&system);
    examine_governors(&system);
    examine_turbo(&system);
    examine_power(&system);
    examine_steal(&system, stat);
    examine_quota(&system);
    examine_clock(&system);
    examine_memory(&system);
    strlist_free(&system.texts);
}

void noise_judge_disk(struct checkup *out, const char *folder, uint64_t free_bytes)
{
    const enum checkup_level level = free_bytes < DISK_FULL_BYTES  ? CHECKUP_FAULT
                                     : free_bytes < DISK_LOW_BYTES ? CHECKUP_NOTE
                                                                   : CHECKUP_OK;
    checkup_add(out, "disk", level,
                level == CHECKUP_OK ? NULL : "make room; 'perf gc' trims checkouts and the store",
                "%s is free in %s", number_human((double)free_bytes, "B").text, folder);
}
