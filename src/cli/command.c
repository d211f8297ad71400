#include "cli/command.h"

#include "cli/linux_perf.h"
#include "util/file.h"
#include "util/text.h"

extern const struct command init_command, collect_command, postprocess_command, show_command,
    log_command, status_command, check_command, compare_command, bisect_command, accept_command,
    import_command, export_command, site_command, push_command, pull_command, rm_command,
    mark_command, fsck_command, gc_command, help_command, hook_command, worker_command,
    complete_command, manual_command;
extern const struct command links_command, why_command, hunt_command, ci_command;

const struct command *const commands[] = {
    &init_command, &collect_command, &postprocess_command, &show_command,
    &log_command,  &status_command,  &check_command,       &compare_command,
    &why_command,  &bisect_command,  &hunt_command,        &accept_command,
    &ci_command,   &import_command,  &export_command,      &site_command,
    &push_command, &pull_command,    &rm_command,          &mark_command,
    &fsck_command, &gc_command,      &help_command,        &links_command,
    &hook_command, &worker_command,  &complete_command,    &manual_command,
    NULL,
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

const struct command *command_for_plugins(enum plugin_kind kind)
{
    const struct command *const *command = commands;
    while (!(*command)->plugin || (*command)->plugin->kind != kind)
        command++;
    return *command;
}

void command_list_names(struct strlist *names)
{
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            strlist_add(names, (*command)->name);
}

#define LINK_PREFIX "perf-"

static bool has_link(const struct command *command)
{
    const char *const alone[] = {command->name, NULL};
    return command->summary && !text_equal(command->name, "help") && !linux_perf_owns(alone);
}

const struct command *links_find_command(const char *program)
{
    const char *name = text_after(path_base(program), LINK_PREFIX);
    const struct command *command = name ? command_find(name) : NULL;
    return command && has_link(command) ? command : NULL;
}

static int run_links(struct invocation *invocation)
{
    for (const struct command *const *command = commands; *command; command++)
        if (has_link(*command))
            buffer_printf(&invocation->output.text, LINK_PREFIX "%s\n", (*command)->name);
    return EXIT_FINE;
}

const struct command links_command = {
    .name = "links",
    .usage = "",
    .description = "Lists the links to the program that an installation makes.",
    .run = run_links,
};
