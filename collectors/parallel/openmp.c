#include "collectors/parallel/openmp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collectors/runtime/parallel/events.h"
#include "util/file.h"
#include "util/text.h"

#ifdef PERF_HAS_OMPT
static const bool has_tool = true;
#else
static const bool has_tool = false;
#endif

static const struct option_spec specs[] = {
    {"threads", OPTION_INT, offsetof(struct openmp_options, threads), .value_name = "N",
     .fallback = "64", .least = 2, .most = 1024,
     .help = "the size of OpenMP's teams, and so the most parts of a static loop"},
    {"libomp", OPTION_TEXT, offsetof(struct openmp_options, libomp), .value_name = "PATH",
     .help = "LLVM's OpenMP library, in place of the program's own or the system's"},
};
const struct option_table openmp_option_table = OPTION_TABLE(specs, struct openmp_options);

static const char *const settings[] = {
    "OMP_TOOL=enabled",
    "OMP_DYNAMIC=false",
    "OMP_THREAD_LIMIT=4096",
    /* The threads share one processor, so none may spin or be bound to another. */
    "KMP_BLOCKTIME=0",
    "KMP_AFFINITY=disabled",
    "KMP_WARNINGS=false",
    "LIBOMP_USE_HIDDEN_HELPER_TASK=false",
};

static const char *const gap_texts[OPENMP_GAP_KINDS] = {
    [OPENMP_DEPEND] = "depend is not modelled, so the span may be too short",
    [OPENMP_LOCK] = "waiting for a lock is not modelled, so the span may be too short",
    [OPENMP_CRITICAL] = "waiting for a critical section is not modelled, so the span may be too "
                        "short",
    [OPENMP_ORDERED] = "ordered is not modelled, so the span may be too short",
    [OPENMP_DETACH] = "detach is not modelled: the task ends with its body, so the span may be too "
                      "short",
    [OPENMP_TARGET] = "target is not modelled: only what it runs on the host is recorded",
    [OPENMP_TEAMS] = "teams is not modelled: only the first team is recorded",
    [OPENMP_CANCEL] = "cancel is not modelled: how much work it spares depends on the schedule",
    [OPENMP_NESTED] = "this region is inside another and had one thread, so it counts as serial; "
                      "use tasks, or set OMP_MAX_ACTIVE_LEVELS",
    [OPENMP_THREAD] = "a thread is started outside OpenMP, and what it does is left out",
    [OPENMP_EARLY_EXIT] = "the program exited inside this construct, so a run in parallel may do "
                          "other work than was recorded",
};

/* Or NULL. */
static char *find_libomp(const struct openmp_options *options)
{
    if (options->libomp)
        return access(options->libomp, R_OK) == 0 ? realpath(options->libomp, NULL) : NULL;
    struct utsname system = {0};
    uname(&system);
    char *debian = xformat("/usr/lib/%s-linux-gnu/libomp.so.5", system.machine);
    const char *const paths[] = {debian, "/usr/lib64/libomp.so", "/usr/lib/libomp.so",
                                 "/usr/local/lib/libomp.so"};
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(paths); i++)
        found = access(paths[i], R_OK) == 0 ? xstrdup(paths[i]) : NULL;
    free(debian);
    return found;
}

void openmp_prepare(struct supervised_command *command, const struct openmp_options *options)
{
    if (!has_tool)
        return;
    char *libomp = find_libomp(options);
    if (libomp && options->libomp)
        supervised_command_preload(command, libomp);
    else
        strlist_take(&command->env, xformat(EVENTS_LIBOMP_VARIABLE "=%s", libomp ? libomp : ""));
    free(libomp);
    /* A list turns nesting on, unless the job or the program says how deep it goes. */
    if (!strlist_lookup(&command->env, "OMP_MAX_ACTIVE_LEVELS"))
        strlist_add(&command->env, "OMP_MAX_ACTIVE_LEVELS=1");
    strlist_take(&command->env, xformat("OMP_NUM_THREADS=%" PRId64 ",2", options->threads));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        strlist_add(&command->env, settings[i]);
}

const char *openmp_obstacle(const struct openmp_options *options)
{
    if (!has_tool)
        return "; for OpenMP, install libomp-dev and build perf again";
    char *libomp = find_libomp(options);
    const bool is_found = libomp != NULL;
    free(libomp);
    return is_found ? ""
                    : "; gcc's OpenMP needs libomp, which was not found: install libomp-dev, or "
                      "give its "
                      "path with --libomp";
}

void openmp_examine(struct checkup *out, const void *options, bool has_build)
{
    (void)has_build;
    char *libomp = find_libomp(options);
    if (!has_tool)
        checkup_add(out, "libomp", CHECKUP_NOTE, "install libomp-dev and build perf again",
                    "this perf was built without libomp, so it cannot record OpenMP programs");
    else if (!libomp)
        checkup_add(out, "libomp", CHECKUP_NOTE,
                    "install libomp-dev, or give its path with the option libomp",
                    "not found, so OpenMP programs that gcc built cannot be recorded");
    else
        checkup_add(out, "libomp", CHECKUP_OK, NULL, "%s", libomp);
    free(libomp);
}

void openmp_tell_gap(struct profile *profile, enum openmp_gap gap, const struct task_graph *graph,
                     uint32_t site)
{
    const struct task_site *at = &graph->sites[site];
    if (at->line)
        profile_warn(profile, "%s:%" PRIu32 ": %s", task_graph_name(graph, at->file), at->line,
                     gap_texts[gap]);
    else
        profile_warn(profile, "in %s: %s", task_graph_name(graph, at->function), gap_texts[gap]);
}

bool openmp_tell_no_lines(struct profile *profile, const char *module)
{
    if (text_after(module, "/usr/lib"))
        return false;
    profile_warn(profile,
                 "%s has no debug information, so its tasks have no lines; build it with -g",
                 path_base(module));
    return true;
}
