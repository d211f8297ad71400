#include "cli/linux_perf.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/child.h"
#include "util/error.h"
#include "util/text.h"

/* Lists the files that have passed this very process on, so that two copies of us cannot loop. */
#define PASSED_VARIABLE "PERF_HISTORY_PASSED"

static const char *const subcommands[] = {
    "annotate",  "archive", "bench",  "buildid-cache", "buildid-list", "c2c",    "config",
    "daemon",    "data",    "diff",   "evlist",        "ftrace",       "inject", "iostat",
    "kallsyms",  "kmem",    "kvm",    "kwork",         "list",         "lock",   "mem",
    "probe",     "record",  "report", "sched",         "script",       "stat",   "test",
    "timechart", "top",     "trace",  "version",       NULL,
};

bool linux_perf_owns(const char *const *arguments)
{
    /* What its completion scripts ask. */
    if (text_equal(arguments[0], "--list-cmds") || text_equal(arguments[0], "--list-opts"))
        return true;
    if (text_equal(arguments[0], "help") && arguments[1])
        return text_is_one_of(arguments[1], subcommands) && !text_equal(arguments[1], "config");
    if (text_equal(arguments[0], "check"))
        return text_equal(arguments[1], "feature") && arguments[2] && *arguments[2] != '-' &&
               !text_equal(arguments[2], "HEAD") && !text_equal(arguments[2], "WORK");
    return arguments[0] && text_is_one_of(arguments[0], subcommands);
}

static char *identify(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return xformat("<%ld:%llx:%llx>", (long)getpid(), (unsigned long long)status.st_dev,
                   (unsigned long long)status.st_ino);
}

int linux_perf_exec(const char *const *arguments)
{
    struct strlist candidates = {0};
    struct strlist argv = {0};
    const char *before = getenv(PASSED_VARIABLE);
    char *self = identify("/proc/self/exe");
    char *passed = xformat("%s%s", before ? before : "", self);
    int result = error_set_code(ERROR_NOT_FOUND,
                                "'perf %s' belongs to Linux perf, and no other perf is on PATH; "
                                "install it (on Debian, linux-perf), or see 'perf help' for ours",
                                arguments[0]);
    strlist_add(&argv, "perf");
    strlist_add_array(&argv, arguments);
    child_find_programs(&candidates, "perf");
    setenv(PASSED_VARIABLE, passed, 1);
    for (size_t i = 0; i < candidates.count && result == ERROR_NOT_FOUND; i++) {
        char *identity = identify(candidates.items[i]);
        if (!strstr(passed, identity) && execv(candidates.items[i], argv.items) < 0)
            result = error_set_errno("cannot run %s", candidates.items[i]);
        free(identity);
    }
    strlist_free(&candidates);
    strlist_free(&argv);
    free(passed);
    free(self);
    return result;
}
