#include "cli/command.h"

#include "util/text.h"

extern const struct command init_command, collect_command, postprocess_command, show_command,
    log_command, status_command, check_command, compare_command, bisect_command, accept_command,
    import_command, export_command, site_command, push_command, pull_command, rm_command,
    mark_command, fsck_command, gc_command, help_command, hook_command, worker_command,
    complete_command, manual_command;
extern const struct command links_command;

const struct command *const commands[] = {
    &init_command,        &collect_command,
    &postprocess_command, &show_command,
    &log_command,         &status_command,
    &check_command,       &compare_command,
    &bisect_command,      &accept_command,
    &import_command,      &export_command,
    &site_command,        &push_command,
    &pull_command,        &rm_command,
    &mark_command,        &fsck_command,
    &gc_command,          &help_command,
    &links_command,       &hook_command,
    &worker_command,      &complete_command,
    &manual_command,      NULL,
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
