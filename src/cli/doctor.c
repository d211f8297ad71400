#include "cli/doctor.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/command.h"
#include "project/project.h"
#include "run/noise.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"
#include "util/text.h"
#include "vcs/hooks.h"
#include "vcs/projects.h"

/* Tests name a folder with a proc and a sys of their own here. */
static const char TEST_SETTING[] = "PERF_TEST_SYSTEM_ROOT";

enum { GIT_MAJOR_LEAST = 2, GIT_MINOR_LEAST = 31 };

static bool has_program(const char *name)
{
    char *path = child_find_program(name);
    const bool is_found = path != NULL;
    free(path);
    return is_found;
}

/* Returns whether there is a git at all. */
static bool examine_git(struct checkup *out)
{
    struct buffer answer = {0};
    child_run(&answer, NULL, &(struct child_spec){.argv = GIT_ARGS("git", "--version")});
    buffer_trim(&answer);
    const char *version = text_after(buffer_text(&answer), "git version ");
    const bool is_found = version != NULL;
    char *end = NULL;
    const long major = strtol(is_found ? version : "", &end, 10);
    const long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    if (!is_found)
        checkup_add(out, "git", CHECKUP_FAULT, "install it, as with apt install git",
                    "no git on PATH runs");
    else if (major < GIT_MAJOR_LEAST || (major == GIT_MAJOR_LEAST && minor < GIT_MINOR_LEAST))
        checkup_add(out, "git", CHECKUP_FAULT, "put a newer git first on PATH",
                    "%s is older than the %d.%d that perf needs", version, GIT_MAJOR_LEAST,
                    GIT_MINOR_LEAST);
    else
        checkup_add(out, "git", CHECKUP_OK, NULL, "%s", version);
    buffer_free(&answer);
    return is_found;
}

static void examine_path(struct checkup *out, const char *self)
{
    char *first = child_find_program("perf");
    char *cure =
        xformat("put a link called perf to %s first on PATH, or call it by that path", self);
    if (!first)
        checkup_add(out, "path", CHECKUP_NOTE, cure, "there is no 'perf' on PATH");
    else if (!text_equal(first, self))
        checkup_add(out, "path", CHECKUP_NOTE, cure,
                    "'perf' on PATH is %s: Linux perf, or another copy of this program", first);
    else
        checkup_add(out, "path", CHECKUP_OK, NULL, "'perf' is this program");
    free(cure);
    free(first);
}

static void examine_support(struct checkup *out)
{
    static const char *const names[] = {
        "perf-runner",           "perf-shim",
        "libperf-runtime.so",    "libperf-runtime.a",
        "libperf-memory.so",     "libperf-parallel.so",
        "include/perf_size.h",   "include/perf_parallel.h",
        "include/profile_api.h", "include/macro_profiler.h",
        "include/perf_region.h", "perf-assembler",
    };
    struct strlist missing = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = NULL;
        if (self_find_support(&path, names[i]) < 0)
            strlist_add(&missing, names[i]);
        free(path);
    }
    char *list = strlist_join(&missing, ", ");
    if (missing.count)
        checkup_add(out, "support", CHECKUP_FAULT,
                    "build or install perf again; the program does not work when copied alone",
                    "missing: %s", list);
    else
        checkup_add(out, "support", CHECKUP_OK, NULL, "the runtimes and headers are in place");
    free(list);
    strlist_free(&missing);
}

static void examine_disk(struct checkup *out, const char *folder, const char *cure)
{
    struct statvfs disk;
    if (access(folder, W_OK) < 0)
        checkup_add(out, "disk", CHECKUP_FAULT, cure, "cannot write in %s", folder);
    else if (statvfs(folder, &disk) == 0 && disk.f_blocks)
        noise_judge_disk(out, folder, (uint64_t)disk.f_bavail * disk.f_frsize);
}

static void examine_hook(struct checkup *out, const struct hook *hook, const char *self)
{
    const char *renew = hook->is_on_request ? "perf init --on-merge" : "perf init";
    if (hook->state == HOOK_MANAGED) {
        char *line = hook_line(hook, self);
        char *cure = xformat("see that it runs %s", line);
        checkup_add(out, "hook", CHECKUP_NOTE, cure, "%s belongs to %s", hook->name, hook->manager);
        free(cure);
        free(line);
    } else if (hook->state == HOOK_IN_CONFIG) {
        checkup_add(out, "hook", CHECKUP_OK, NULL, "%s is hook.%s in git's config", hook->name,
                    hook->entry);
    } else if (hook->state == HOOK_ABSENT) {
        checkup_add(out, "hook", CHECKUP_NOTE, renew,
                    "%s is not installed, so its commits are not measured", hook->name);
    } else if (!file_is_program(hook->path)) {
        checkup_add(out, "hook", CHECKUP_FAULT, renew, "git skips %s, which is not executable",
                    hook->path);
    } else if (hook->program && !file_is_program(hook->program)) {
        const bool has_fallback = has_program("perf-history");
        checkup_add(out, "hook", has_fallback ? CHECKUP_NOTE : CHECKUP_FAULT, renew,
                    "%s calls %s, which is gone%s", hook->name, hook->program,
                    has_fallback ? "; perf-history on PATH stands in" : "");
    } else {
        checkup_add(out, "hook", CHECKUP_OK, NULL, "%s is installed", hook->name);
    }
}

static void examine_hooks(struct checkup *out, const struct repo *repo, const char *self)
{
    struct hooks hooks;
    const int result = hooks_inspect(&hooks, repo);
    for (size_t i = 0; i < HOOK_COUNT && !result; i++)
        if (hook_is_wanted(&hooks.items[i], false))
            examine_hook(out, &hooks.items[i], self);
    hooks_free(&hooks);
    if (text_equal(getenv("PERF_HOOK"), "0"))
        checkup_add(out, "hook", CHECKUP_NOTE, "unset PERF_HOOK",
                    "PERF_HOOK=0 turns the hooks off");
}

/* A build is any shell text, so only the tools that it plainly starts with are looked for. */
static void examine_build(struct checkup *out, const struct job *job)
{
    static const char *const compilers[] = {"cc", "gcc", "clang", "c++", "g++", "clang++", NULL};
    static const char *const builders[] = {"make", "cmake", "ninja", "meson", NULL};
    static const char cure[] = "install it; on Debian, build-essential has make and the compilers";
    const struct config_job *definition = job->definition;
    if (!definition->build || strlist_lookup(&definition->env, "PATH"))
        return;
    char *tool = xstrndup(definition->build, strcspn(definition->build, " \t\n;&"));
    bool has_compiler = getenv("CC") || strlist_lookup(&definition->env, "CC");
    for (const char *const *name = compilers; *name && !has_compiler; name++)
        has_compiler = has_program(*name);
    if ((text_is_one_of(tool, compilers) || text_is_one_of(tool, builders)) && !has_program(tool))
        checkup_add(out, "build", CHECKUP_FAULT, cure, "%s is not on PATH", tool);
    else if (job->collector->describe_build && !has_compiler)
        checkup_add(out, "build", CHECKUP_FAULT, cure, "no C or C++ compiler is on PATH");
    free(tool);
}

static void examine_jobs(struct checkup *out, const struct job_list *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = &jobs->items[i];
        out->job = job->definition->name;
        examine_build(out, job);
        if (job->collector->examine)
            job->collector->examine(out, job->options.values, job->definition->build != NULL);
    }
    out->job = NULL;
    bool has_build = false;
    for (size_t i = 0; i < jobs->count; i++)
        has_build |= jobs->items[i].definition->build != NULL;
    if (has_build && !has_program("ccache"))
        checkup_add(out, "ccache", CHECKUP_NOTE, "install ccache, which perf then uses by itself",
                    "each commit is compiled from scratch");
}

static void examine_project(struct checkup *out, struct project *project, const char *self)
{
    examine_disk(out, project->repo.common_dir, "work in a clone of your own");
    if (project_load_config(project) == 0) {
        checkup_add(out, "config", CHECKUP_OK, NULL, "%s has %zu job%s", project->config.path,
                    project->config.job_count, text_plural(project->config.job_count));
        examine_jobs(out, &project->jobs);
    } else if (project_has_config(project)) {
        checkup_add(out, "config", CHECKUP_FAULT, "mend it; 'perf help config' lists the keys",
                    "%s", error_message());
    } else {
        checkup_add(out, "config", CHECKUP_NOTE, NULL, "%s", error_message());
        return;
    }
    examine_hooks(out, &project->repo, self);
    if (!projects_have(&project->repo, project->prefix))
        checkup_add(out, "hook", CHECKUP_NOTE, "perf init",
                    "the hooks do not know of the project in %s", project->prefix);
}

void doctor_examine(struct checkup *out)
{
    const char *root = getenv(TEST_SETTING);
    const char *temporary = getenv("TMPDIR");
    char *self = NULL;
    noise_examine(out, root ? root : "");
    examine_disk(out, temporary && *temporary ? temporary : "/tmp",
                 "set TMPDIR to a folder of your own");
    if (self_path(&self) < 0) {
        checkup_add(out, "support", CHECKUP_FAULT, "mount /proc", "%s", error_message());
        return;
    }
    examine_support(out);
    examine_path(out, self);
    if (examine_git(out)) {
        struct project project;
        const int result = project_find(&project, &plugin_registry);
        if (result < 0)
            checkup_add(out, "project", result == ERROR_NOT_FOUND ? CHECKUP_NOTE : CHECKUP_FAULT,
                        NULL, "%s", error_message());
        else
            examine_project(out, &project, self);
        project_free(&project);
    }
    free(self);
}
