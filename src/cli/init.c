#include <stdlib.h>

#include "cli/command.h"
#include "cli/initial_config.h"
#include "project/approve.h"
#include "project/maintenance.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/self.h"
#include "util/terminal.h"
#include "vcs/hooks.h"
#include "vcs/projects.h"

struct init_options {
    char *build;
    bool here;
    bool hook;
    bool on_merge;
    bool remove_hook;
};

struct init {
    struct project project;
    struct hooks hooks;
    char *program;
    char *config_path; /* as shown */
    bool is_config_new;
    bool has_jobs;
    bool on_merge;
};

static int write_files(struct init *init, const struct invocation *invocation)
{
    const struct init_options *options = invocation->options.values;
    const struct project *project = &init->project;
    init->is_config_new = !project_has_config(project);
    if (init->is_config_new) {
        struct buffer text = {0};
        int result = initial_config_write(&text, project->root, project->here, options->build,
                                          &invocation->program);
        if (result == 0)
            result = folder_create_file(project->root, PROJECT_CONFIG, "%s", buffer_text(&text));
        buffer_free(&text);
        if (result < 0)
            return result;
    } else if (options->build || invocation->program.count) {
        warn_user("%s exists and is kept; edit it to change the build or the command",
                  init->config_path);
    }
    if (folder_has(project->root, ".perf/.gitignore"))
        return 0;
    return folder_write(project->root, ".perf/.gitignore", "/store\n");
}

static void print_hooks(struct buffer *out, const struct init *init)
{
    for (size_t i = 0; i < HOOK_COUNT; i++) {
        const struct hook *hook = &init->hooks.items[i];
        if (!hook_is_wanted(hook, init->on_merge))
            continue;
        char *path = project_show_path(&init->project, hook->path);
        if (hook->state == HOOK_MANAGED) {
            char *line = hook_line(hook, init->program);
            buffer_printf(
                out,
                "The %s hook belongs to %s, so it is left alone. Have it run this line:\n    %s\n",
                hook->name, hook->manager, line);
            free(line);
        } else if (hook->state == HOOK_IN_CONFIG) {
            terminal_addf(out, false, STYLE_PLAIN,
                          "Kept the %s hook, which is hook.%s in git's config", hook->name,
                          hook->entry);
            buffer_add_char(out, '\n');
        } else {
            terminal_addf(out, false, STYLE_PLAIN, "Installed the hook %s", path);
            buffer_add_char(out, '\n');
        }
        free(path);
    }
}

static void print_next_steps(struct buffer *out, const struct init *init, bool has_hooks)
{
    buffer_add_text(out, "\nNext:\n");
    if (!init->has_jobs)
        buffer_printf(out, "    edit %s, and add a job: a command to measure\n", init->config_path);
    buffer_add_text(out, "    perf collect --dry-run     see what will run\n"
                         "    perf collect               measure the latest commit now\n");
    if (has_hooks)
        buffer_add_text(
            out, "    git commit                 each new commit is measured in the background\n");
    buffer_add_text(out, "    perf log                   see the history\n");
    if (init->is_config_new)
        buffer_add_text(out,
                        "Commit .perf to share the config. The store inside it stays ignored.\n");
}

static void print_json(struct json *json, const struct init *init)
{
    static const char *const states[] = {"absent", "installed", "managed"};
    json_open_object(json, NULL);
    json_text(json, "config", init->config_path);
    json_bool(json, "created", init->is_config_new);
    json_open_array(json, "hooks");
    for (size_t i = 0; i < HOOK_COUNT; i++) {
        const struct hook *hook = &init->hooks.items[i];
        if (!hook_is_wanted(hook, init->on_merge))
            continue;
        char *line = hook_line(hook, init->program);
        json_open_object(json, NULL);
        json_text(json, "name", hook->name);
        json_text(json, "path", hook->path);
        json_text(json, "state", states[hook->state]);
        json_text(json, "line", line);
        json_close_object(json);
        free(line);
    }
    json_close_array(json);
    json_close_object(json);
}

static int set_up(struct init *init, const struct invocation *invocation, struct buffer *report)
{
    const struct init_options *options = invocation->options.values;
    if (options->on_merge && !options->hook)
        return error_set("--on-merge installs a hook, so it cannot go with --no-hook");
    init->on_merge = options->on_merge;
    struct project *project = &init->project;
    if (project_check_not_left_out(project) < 0 || write_files(init, invocation) < 0 ||
        (options->hook && projects_add(&project->repo, project->prefix) < 0))
        return ERROR_FAILED;
    if (!options->on_merge && options_given(&invocation->options, "on-merge") &&
        hook_remove(&init->hooks.items[HOOK_POST_MERGE]) < 0)
        return ERROR_FAILED;
    if (project_prepare_store(project) < 0 || store_begin(project->store) < 0 ||
        store_commit(project->store) < 0)
        return ERROR_FAILED;
    if (options->hook && hooks_install(&init->hooks, init->program, options->on_merge) < 0)
        return error_prefix(
            "the config is ready, but the hooks are not ('perf init --no-hook' does without)");
    if (project_load_config(&init->project) < 0)
        warn_user("%s", error_message());
    else
        approve_config(&init->project);
    init->has_jobs = init->project.jobs.count > 0;
    buffer_printf(report, "%s %s\n", init->is_config_new ? "Wrote" : "Kept", init->config_path);
    if (options->hook)
        print_hooks(report, init);
    print_next_steps(report, init, options->hook);
    return 0;
}

static int remove_hooks(struct init *init, struct buffer *report)
{
    bool had_any = false;
    init->on_merge = init->hooks.items[HOOK_POST_MERGE].state == HOOK_INSTALLED;
    for (size_t i = 0; i < HOOK_COUNT; i++)
        had_any |= init->hooks.items[i].state == HOOK_INSTALLED;
    buffer_add_text(report,
                    had_any ? "Removed perf from the hooks. The config and the store are kept.\n"
                            : "No hook was installed by perf.\n");
    for (size_t i = 0; i < HOOK_COUNT; i++) {
        if (!init->hooks.items[i].entry)
            continue;
        terminal_addf(
            report, false, STYLE_PLAIN,
            "hook.%s in git's config still calls perf; take it out with 'git config --edit'.",
            init->hooks.items[i].entry);
        buffer_add_char(report, '\n');
    }
    return hooks_remove(&init->hooks);
}

static int run_init(struct invocation *invocation)
{
    const struct init_options *options = invocation->options.values;
    struct output *output = &invocation->output;
    struct buffer report = {0};
    struct init init = {0};
    int result = ERROR_FAILED;
    if (project_find(&init.project, &plugin_registry) < 0 || self_path(&init.program) < 0 ||
        hooks_inspect(&init.hooks, &init.project.repo) < 0)
        goto done;
    if (options->here)
        project_set_root(&init.project, init.project.here);
    char *config = path_join(init.project.root, PROJECT_CONFIG);
    init.config_path = project_show_path(&init.project, config);
    free(config);
    result =
        options->remove_hook ? remove_hooks(&init, &report) : set_up(&init, invocation, &report);
    if (!result && output->is_json)
        print_json(&output->json, &init);
    else if (!result)
        buffer_add_text(&output->text, buffer_text(&report));
done:
    buffer_free(&report);
    free(init.config_path);
    free(init.program);
    hooks_free(&init.hooks);
    maintenance_start_if_due(&init.project);
    project_free(&init.project);
    return result;
}

static const struct option_spec specs[] = {
    {"build", OPTION_TEXT, offsetof(struct init_options, build), .value_name = "CMD",
     .help = "the build command (default: as CMake, Make or Meson files suggest)"},
    {"here", OPTION_FLAG, offsetof(struct init_options, here),
     .help = "make the project in this folder, as in a monorepo, and not at the top"},
    {"hook", OPTION_FLAG, offsetof(struct init_options, hook), .fallback = "true",
     .help = "install the hooks that measure each commit"},
    {"on-merge", OPTION_FLAG, offsetof(struct init_options, on_merge),
     .help = "also measure after each merge and pull; --no-on-merge stops that"},
    {"remove-hook", OPTION_FLAG, offsetof(struct init_options, remove_hook),
     .help = "take perf out of the hooks again, and do nothing else"},
};
static const struct option_table table = OPTION_TABLE(specs, struct init_options);

const struct command init_command = {
    .name = "init",
    .usage = "[--no-hook] [--on-merge] [--build CMD] [-- CMD...]\n--remove-hook",
    .summary = "set up a repository: the config, the store and the hooks",
    .description =
        "Makes .perf at the top of the repository, and adds post-commit and post-rewrite\n"
        "hooks beside any that exist. It is safe to repeat, and keeps a config that exists.\n"
        "It proposes jobs for Google Benchmark and Catch2 programs, or else for CTest's tests.\n"
        "CMD becomes the first job; write '$size' where it takes the input size:\n"
        "\n"
        "    perf init --build make -- ./sort '$size'\n",
    .options = &table,
    .takes_program = true,
    .run = run_init,
};
